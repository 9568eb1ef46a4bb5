package window

import (
	"math"

	"bitlens/inspector/internal/ui"
)

// A dialog asks one thing, over everything else. Escape cancels it.
type dialog struct {
	title, text string
	// With enter set there is a text box, which starts as value.
	value string
	enter func(text string)
	items []item
	// buttons run from the right. The first is what Enter does, if there is a text box.
	buttons []item
	scroll  ui.Scroll
}

// An item is a button, or a row of a list. A row without run is only to be read.
type item struct {
	name, about, mark string
	run               func()
}

func (f *frame) open(d *dialog) {
	f.dialog, f.Modal = d, true
	f.Interrupt()
	if d.enter != nil {
		f.Edit("dialog", d.value, true)
	}
}

func (f *frame) showDialog(whole ui.Box) {
	d := f.dialog
	if d == nil {
		return
	}
	const width, itemRow = 560, 22
	text := f.Wrap(ui.Body, d.text, width-4*ui.Pad)
	height := 96 + float64(len(text))*ui.Body.LineHeight() + float64(len(d.items))*itemRow
	if d.enter != nil {
		height += 32
	}
	height = min(height, whole.H-2*statusRow-8)
	b := ui.Rect(math.Round((whole.W-width)/2), math.Round((whole.H-height)/2), width, height)
	f.Clip(whole)
	escaped := f.Key("Escape") || d.enter == nil && f.Key("?")
	f.Fill(whole, ui.Black.Alpha(0.6))
	f.Fill(b, ui.Raised)
	f.Outline(b, 1, ui.Accent.Alpha(0.6))
	outside := f.In.Pressed && !b.Has(f.In.PressAt)

	b = b.Inset(2*ui.Pad, 12)
	f.Text(b.CutTop(30), ui.Heading, ui.Ink, d.title)
	f.Paragraph(&b, ui.Body, ui.Muted, d.text)
	b.CutTop(6)
	chosen := f.dialogButtons(b.CutBottom(30), d)
	if d.enter != nil {
		if text, ok := f.TextBox(b.CutTop(26), ui.TextBox{ID: "dialog", Value: d.value, Style: ui.Body}); ok {
			chosen = func() { d.enter(text) }
		}
	}
	names := 0.0
	for _, it := range d.items {
		names = max(names, f.Measure(ui.Strong, it.name)+14)
	}
	f.List("dialog list", &d.scroll, b, len(d.items), itemRow, func(i int, row ui.Box) {
		it := d.items[i]
		if f.Places["item "+it.name] = row; it.run != nil && f.ListRow(row, false) {
			chosen = it.run
		}
		row = row.Inset(4, 0)
		f.Text(row.CutLeft(names), ui.Strong, ui.Accent, it.name)
		row.CutRight(f.TextRight(row, ui.Small, ui.Good, it.mark))
		f.Text(row, ui.Body, ui.Ink, it.about)
	})
	if chosen != nil || outside || escaped {
		f.dialog, f.Modal = nil, false
	}
	if chosen != nil {
		chosen()
	}
}

func (f *frame) dialogButtons(row ui.Box, d *dialog) (chosen func()) {
	for i, it := range d.buttons {
		if f.ButtonRight(&row, ui.Button{Label: it.name, Primary: i == 0}) {
			if chosen = it.run; chosen == nil {
				text := f.Typed()
				chosen = func() { d.enter(text) }
			}
		}
	}
	label := "Cancel"
	if len(d.buttons) == 0 {
		label = "Close"
	}
	if f.ButtonRight(&row, ui.Button{Label: label}) {
		return func() {}
	}
	return chosen
}
