package ui

import (
	"fmt"
	"image"
	"slices"

	"github.com/ebitengine/debugui"
	"github.com/hajimehoshi/ebiten/v2"
)

// debugui's windows float, take their bounds once, and always have a title bar
// and a resize corner. To dock one, it is made so large that both are off
// screen, and holds a Panel that is sized on every frame.

// Sizes that debugui uses and does not export.
const (
	uiTitle   = 24
	uiPadding = 5
	uiSpacing = 4
	uiRow     = 18
	offScreen = 20000
)

// A Form lays out rows of controls with debugui.
type Form struct {
	ui  *Context
	ctx *debugui.Context
}

// Dock shows contents in an area that touches the top of the screen, and
// either its bottom or its right.
func (c *Context) Dock(area Box, tall bool, contents func(*Form)) {
	c.Canvas = &c.layers.dock
	defer func() { c.Canvas = &c.layers.panels }()
	c.Clip(area)
	bounds := image.Rect(int(area.X), -uiTitle-uiSpacing-1, offScreen, int(area.Bottom()))
	if tall {
		bounds.Max = image.Pt(int(area.Right()), offScreen)
	}
	c.ctx.IDScope(fmt.Sprint(bounds), func() {
		c.ctx.Window("", bounds, func(debugui.ContainerLayout) {
			c.ctx.SetGridLayout([]int{int(area.W) - 2*uiPadding}, []int{1, int(area.H) - 2*uiPadding})
			c.ctx.DrawOnlyWidget(func(screen *ebiten.Image) {
				if tall {
					c.layers.dock.draw(screen)
				}
			})
			contents(&Form{c, c.ctx})
		})
	})
}

// Cell takes the next place in debugui's layout, for us to draw in.
func (f *Form) Cell() (b Box) {
	f.ctx.GridCell(func(bounds image.Rectangle) { b = boxOf(bounds) })
	return b
}

// Row starts a row of columns. A negative width is a share of what is left.
func (f *Form) Row(widths ...int) { f.ctx.SetGridLayout(widths, nil) }

// widget names the next place in the layout, and lets debugui fill it.
func (f *Form) widget(name, hint string, add func() debugui.EventHandler) (acted bool) {
	f.ctx.GridCell(func(bounds image.Rectangle) {
		f.ctx.IDScope(name, func() { add().On(func() { acted = !f.ui.Modal }) })
		f.ui.Name(name, boxOf(bounds))
		f.ui.Tip(boxOf(bounds), hint)
	})
	return acted
}

// Button fills the next place, and tells whether it was clicked.
func (f *Form) Button(label, hint string) bool {
	return f.widget(label, hint, func() debugui.EventHandler { return f.ctx.Button(label) })
}

// Checkbox fills the next place.
func (f *Form) Checkbox(name, label, hint string, on bool) (toggled bool) {
	return f.widget(name, hint, func() debugui.EventHandler { return f.ctx.Checkbox(&on, label) })
}

// Dropdown is a labelled row. If current is not among the options, it is shown first.
func (f *Form) Dropdown(label, hint, current string, options []string) (picked string, ok bool) {
	f.Row(sliderLabel-uiSpacing, -1)
	f.ui.Text(f.Cell(), Control, Ink, label)
	if !slices.Contains(options, current) {
		options = slices.Insert(slices.Clone(options), 0, current)
	}
	index := slices.Index(options, current)
	f.ctx.GridCell(func(bounds image.Rectangle) {
		shown := make([]string, len(options))
		for i, option := range options {
			shown[i] = f.ui.Shorten(Control, option, float64(bounds.Dx()-30))
		}
		f.ctx.IDScope(fmt.Sprint(label, f.ui.picks), func() {
			f.ctx.Dropdown(&index, shown).On(func() { ok, f.ui.picks = !f.ui.Modal, f.ui.picks+1 })
		})
		f.ui.Name(label, boxOf(bounds))
		f.ui.Tip(boxOf(bounds), hint)
	})
	return options[index], ok
}

// Note is wrapped text among the controls.
func (f *Form) Note(tint Colour, text string) {
	for _, line := range f.ui.Wrap(Control, text, f.ui.Area.W-4*uiPadding-4) {
		f.ui.Text(f.Space(11), Control, tint, line)
	}
}

// Slider puts a slider on a row of its own.
func (f *Form) Slider(s Slider) (float64, bool) {
	f.Row(-1)
	return f.ui.Slider(f.Cell(), s)
}

// Space takes a row of some height.
func (f *Form) Space(height int) Box {
	f.ctx.SetGridLayout(nil, []int{height})
	return f.Cell()
}

// Columns starts a row of some height.
func (f *Form) Columns(height int, widths ...int) { f.ctx.SetGridLayout(widths, []int{height}) }

// Labelled starts a row with a label, and returns the place beside that.
func (f *Form) Labelled(label string) Box {
	f.Row(sliderLabel-uiSpacing, -1)
	f.ui.Text(f.Cell(), Control, Ink, label)
	return f.Cell()
}

// Bar lays out one row of columns, over all that is left.
func (f *Form) Bar(widths []int, contents func()) {
	f.ctx.GridCell(func(bounds image.Rectangle) {
		f.Columns(bounds.Dy(), widths...)
		contents()
	})
}

// Scrolled lays out contents that scroll, down to the bottom of an area.
func (f *Form) Scrolled(id string, area Box, contents func()) {
	f.Columns(int(area.Bottom()-f.Space(1).Y) - 2*uiPadding)
	f.ctx.IDScope(id, func() {
		f.ctx.Panel(func(layout debugui.ContainerLayout) {
			f.ui.Clip(boxOf(layout.BodyBounds))
			contents()
		})
	})
}
