package window

import (
	"fmt"
	"image"
	"slices"

	"github.com/ebitengine/debugui"
	"github.com/hajimehoshi/ebiten/v2"

	"bitlens/inspector/internal/workspace"
)

// debugui's windows float, take their bounds once, and always have a title bar
// and a resize corner. To dock one, it is made so large that both are off
// screen, and holds a Panel that is sized on every frame.

type dockState struct {
	tab int
	// picks changes the identity of every dropdown after a choice, which closes
	// it. debugui's own timer for that needs a fixed tick rate.
	picks int
	// source and capture are what was open when the tab was last chosen for the user.
	source  int
	capture bool
	flows   []string // the labels of the flows of flowsOf
	flowsOf *workspace.Browser
}

// Sizes that debugui uses and does not export.
const (
	uiTitle   = 24
	uiPadding = 5
	uiSpacing = 4
	uiRow     = 18
	offScreen = 20000
)

// docked shows contents in an area that touches the top of the screen, and
// either its bottom or its right. If layer is set, it is drawn beneath them.
func (g *game) docked(area box, tall bool, layer *canvas, contents func()) {
	bounds := image.Rect(int(area.x), -uiTitle-uiSpacing-1, offScreen, int(area.bottom()))
	if tall {
		bounds.Max = image.Pt(int(area.right()), offScreen)
	}
	g.ctx.IDScope(fmt.Sprint(bounds), func() {
		g.ctx.Window("", bounds, func(debugui.ContainerLayout) {
			g.ctx.SetGridLayout([]int{int(area.w) - 2*uiPadding}, []int{1, int(area.h) - 2*uiPadding})
			g.ctx.DrawOnlyWidget(func(screen *ebiten.Image) {
				if layer != nil {
					layer.draw(screen)
				}
			})
			contents()
		})
	})
}

// cell takes the next place in debugui's layout, for us to draw in.
func (g *game) cell() (b box) {
	g.ctx.GridCell(func(bounds image.Rectangle) { b = boxOf(bounds) })
	return b
}

// row starts a row of columns. A negative width is a share of what is left.
func (g *game) row(widths ...int) { g.ctx.SetGridLayout(widths, nil) }

// widget names the next place in the layout, and lets debugui fill it.
func (g *game) widget(name, hint string, add func() debugui.EventHandler) (acted bool) {
	g.ctx.GridCell(func(bounds image.Rectangle) {
		g.ctx.IDScope(name, func() { add().On(func() { acted = g.dialog == nil }) })
		g.spot(name, boxOf(bounds))
		g.explain(boxOf(bounds), hint)
	})
	return acted
}

func (g *game) button(label, hint string) bool {
	return g.widget(label, hint, func() debugui.EventHandler { return g.ctx.Button(label) })
}

func (g *game) checkbox(name, label, hint string, on bool) (toggled bool) {
	return g.widget(name, hint, func() debugui.EventHandler { return g.ctx.Checkbox(&on, label) })
}

// dropdown is a labelled row. If current is not among the options, it is shown first.
func (g *game) dropdown(label, hint, current string, options []string) (picked string, ok bool) {
	g.row(sliderLabel-uiSpacing, -1)
	g.text(g.cell(), control, ink, label)
	if !slices.Contains(options, current) {
		options = slices.Insert(slices.Clone(options), 0, current)
	}
	index := slices.Index(options, current)
	g.ctx.GridCell(func(bounds image.Rectangle) {
		shown := make([]string, len(options))
		for i, option := range options {
			shown[i] = g.shorten(control, option, float64(bounds.Dx()-30))
		}
		g.ctx.IDScope(fmt.Sprint(label, g.dock.picks), func() {
			g.ctx.Dropdown(&index, shown).On(func() { ok, g.dock.picks = g.dialog == nil, g.dock.picks+1 })
		})
		g.spot(label, boxOf(bounds))
		g.explain(boxOf(bounds), hint)
	})
	return options[index], ok
}

// note is wrapped text among the controls.
func (g *game) note(tint colour, text string) {
	for _, line := range g.wrap(control, text, g.area.w-4*uiPadding-4) {
		g.ctx.SetGridLayout(nil, []int{11})
		g.text(g.cell(), control, tint, line)
	}
}

func (g *game) gap(height int) {
	g.ctx.SetGridLayout(nil, []int{height})
	g.cell()
}

// sliderRow puts a slider on a row of its own.
func (g *game) sliderRow(s slider) (float64, bool) {
	g.row(-1)
	return g.slider(g.cell(), s)
}
