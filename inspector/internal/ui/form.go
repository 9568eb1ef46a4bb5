package ui

import (
	"cmp"
	"image"
	"strings"

	"github.com/ebitengine/debugui"
)

// A Form is rows of controls. debugui lays them out, and takes the clicks on
// their buttons and checkboxes. Its look cannot be changed, so the theme draws them.
type Form struct {
	ui     *Context
	ctx    *debugui.Context
	width  float64
	bottom float64
}

const (
	// debugui's windows float, and always have a title bar and a resize corner.
	// A form's reaches this far each way, so that neither is ever on screen.
	offScreen = 1 << 22
	// gridSpacing is the gap between debugui's cells, which it does not export.
	gridSpacing = 4
)

// Form lays out controls from the top of an area, and takes their height off it.
func (c *Context) Form(id string, area *Box, contents func(*Form)) {
	if c.forms[id] == nil {
		c.forms[id] = &debugui.DebugUI{}
	}
	_, err := c.forms[id].Update(func(ctx *debugui.Context) error {
		ctx.SetScale(int(c.scale))
		ctx.Window("", image.Rect(-offScreen, -offScreen, offScreen, offScreen), func(debugui.ContainerLayout) {
			f := &Form{ui: c, ctx: ctx, width: area.W}
			corner := f.Space(1)
			ctx.SetGridLayout([]int{int(area.X-corner.X) - gridSpacing, int(area.W)}, []int{int(area.Y-corner.Bottom()) - 2*gridSpacing, 1})
			for range 3 { // those above the area, and the one beside it
				f.Cell()
			}
			ctx.GridCell(func(image.Rectangle) { contents(f) })
			area.CutTop(f.bottom - area.Y)
		})
		return nil
	})
	c.Err = cmp.Or(c.Err, err)
}

// ScrollForm is a Form that scrolls in a view.
func (c *Context) ScrollForm(id string, s *Scroll, view Box, contents func(*Form)) {
	c.Flow(id, s, view, func(area *Box) {
		area.CutTop(2)
		c.Form(id, area, contents)
	})
}

// Row starts a row of columns. A negative width is a share of what is left.
func (f *Form) Row(widths ...int) { f.ctx.SetGridLayout(widths, []int{int(f.ui.RowHeight())}) }

// Cell takes the next place, for the caller to draw in.
func (f *Form) Cell() Box {
	b, _ := f.place("", nil)
	return b
}

// place takes the next cell. If add is set, debugui puts a widget there.
func (f *Form) place(name string, add func() debugui.EventHandler) (b Box, acted bool) {
	f.ctx.GridCell(func(bounds image.Rectangle) {
		if b = boxOf(bounds); add != nil {
			f.ctx.SetGridLayout(nil, []int{bounds.Dy()})
			f.ctx.IDScope(name, func() { add().On(func() { acted = f.ui.Reachable(b, f.ui.In.At) }) })
		}
	})
	if f.bottom = b.Bottom(); add != nil && f.ui.In.Touched { // debugui acts as a finger lands, when it may be about to scroll
		acted = f.ui.Clicked(b)
	}
	return b, acted
}

// Space takes a row of some height.
func (f *Form) Space(height int) Box {
	f.ctx.SetGridLayout(nil, []int{height})
	return f.Cell()
}

// Button fills the next place, and tells whether it was clicked.
func (f *Form) Button(t Button) bool {
	b, clicked := f.place(t.Label, func() debugui.EventHandler { return f.ctx.Button("") })
	f.ui.drawButton(b, t)
	return clicked && !t.Disabled
}

// Checkbox fills the next place, and tells whether it was clicked.
func (f *Form) Checkbox(name, label, hint string, on bool) bool {
	c := f.ui
	b, toggled := f.place(name, func() debugui.EventHandler { return f.ctx.Checkbox(new(on), "") })
	c.Name(name, b)
	c.Tip(b, hint)
	at := b.CutLeft(20).Centre().Sub(Pt(3, 0))
	if !on {
		c.Round(Around(at, 7), Face)
	} else {
		c.Round(Around(at, 7), Accent)
		c.Tick(at, 0.7, Black)
	}
	c.Text(b, Body, Ink, label)
	return toggled
}

// Labelled starts a row with a label, and returns the place beside that.
func (f *Form) Labelled(label, hint string) Box {
	f.Row(-1)
	row := f.Cell()
	f.ui.Tip(row, hint)
	f.ui.Text(row.CutLeft(labelWidth), Body, Muted, label)
	return row
}

// Dropdown is a labelled row that offers some options.
func (f *Form) Dropdown(label, hint, current string, options []string) (picked string, ok bool) {
	return f.ui.Dropdown(label, f.Labelled(label, hint), current, options)
}

// TextBox is a labelled row to type in.
func (f *Form) TextBox(label, hint, value, placeholder string) (text string, entered bool) {
	return f.ui.TextBox(f.Labelled(label, hint), TextBox{ID: label, Value: value, Placeholder: placeholder})
}

// Slider puts a slider on a row of its own. It returns the value, new or not.
func (f *Form) Slider(s Slider) (float64, bool) {
	f.Row(-1)
	return f.ui.Slider(f.Cell(), s)
}

// Note is wrapped text among the controls.
func (f *Form) Note(tint Colour, text string) {
	area := f.Space(int(f.ui.TextHeight(Small, text, f.width)))
	f.ui.Paragraph(&area, Small, tint, text)
}

// Heading starts a group of controls.
func (f *Form) Heading(text string) {
	row := f.Space(22)
	f.ui.Text(row.CutBottom(16), Small, Faint, strings.ToUpper(text))
}
