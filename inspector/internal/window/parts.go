package window

import (
	"cmp"
	"fmt"
	"strconv"

	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
)

// This file holds what several panels draw alike.

func (f *frame) subtitle(area *ui.Box, text string) {
	area.CutTop(6)
	f.Text(area.CutTop(16), ui.Small, ui.Faint, text)
}

// buttonRow gives a button a row of its own, off the top of an area.
func (f *frame) buttonRow(area *ui.Box, b ui.Button) bool {
	return f.Button(new(area.CutTop(f.HeaderHeight())), b)
}

// setting is a slider for the setting that has its id.
func (f *frame) setting(form *ui.Form, s ui.Slider, unit string) {
	if v, ok := form.Slider(s); ok {
		f.do(workspace.Set{s.ID: strconv.FormatFloat(v, 'f', -1, 64) + unit})
	}
}

func (f *frame) bitOrder(form *ui.Form, label, hint string) {
	order := f.View.Order.String()
	if picked, ok := form.Dropdown(label, hint, order, []string{"lsb", "msb"}); ok && picked != order {
		f.do(workspace.SetOrder(1 - f.View.Order))
	}
}

const axisWidth = 44

// axis takes the left of a plot for its bounds. A unit takes the place of the lower one.
func (f *frame) axis(plot *ui.Box, lo, hi float64, unit string) {
	labels := plot.CutLeft(axisWidth)
	labels.CutRight(4)
	number := func(v float64) string {
		return f.Fitting(ui.Small, labels.W, describe.Number(v), fmt.Sprintf("%.2g", v), fmt.Sprintf("%.0e", v))
	}
	f.TextRight(labels.CutTop(10), ui.Small, ui.Muted, number(hi))
	if labels.H > 12 {
		f.TextRight(labels.CutBottom(10), ui.Small, ui.Faint, cmp.Or(unit, number(lo)))
	}
	f.Fill(ui.Rect(plot.X, plot.Bottom(), plot.W, 1), ui.Rule)
}
