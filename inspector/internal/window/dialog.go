package window

import (
	"math"

	"bitlens/inspector/internal/ui"
)

// A dialog asks one thing, over everything else. Escape cancels it.
type dialog struct {
	title, text string
	// With enter set there is a text box, which starts as value.
	value, placeholder string
	enter              func(text string)
	// list, if set, makes the items again whenever what is typed changes.
	list  func(typed string) []item
	items []item
	// form, if set, adds controls of that many rows.
	form func(*ui.Form)
	rows int
	// buttons run from the right. One without run does as Enter does.
	buttons []item

	scroll ui.Scroll
	listed string // what was typed when the items were made
	chosen int    // the item that the arrow keys are on, from 1
}

// An item is a button, or a row of a list. A row without run is only to be read.
type item struct {
	name, about, mark string
	run               func()
}

func (f *frame) open(d *dialog) {
	f.dialog, f.Modal = d, true
	if f.Interrupt(); d.enter != nil {
		f.Edit("dialog", d.value, true)
	}
	if d.list != nil {
		d.items, d.listed = d.list(""), d.value
	}
}

func (f *frame) showDialog(whole ui.Box) {
	d := f.dialog
	if d == nil {
		return
	}
	row, width := f.RowHeight()+1, min(600, whole.W-16)
	height := 66 + f.HeaderHeight() + f.TextHeight(ui.Body, d.text, width-4*ui.Pad) + float64(len(d.items))*row + float64(d.rows)*(row+3)
	if d.list != nil {
		height = 540 // so that it keeps still as the list changes
	} else if d.enter != nil {
		height += row + 10
	}
	height = min(height, whole.H-2*statusRow-8)
	b := ui.Rect(math.Round((whole.W-width)/2), math.Round((whole.H-height)/2), width, height)
	f.Clip(whole)
	f.Fill(whole, ui.Black.Alpha(0.65))
	f.Card(b)
	outside := f.In.Pressed && !b.Has(f.In.PressAt)

	b = b.Inset(2*ui.Pad, 12)
	f.Text(b.CutTop(30), ui.Heading, ui.Ink, d.title)
	f.Paragraph(&b, ui.Body, ui.Muted, d.text)
	b.CutTop(6)
	chosen := f.dialogButtons(b.CutBottom(f.HeaderHeight()), d)
	if d.form != nil {
		f.Form("dialog", &b, d.form)
	}
	for _, run := range []func(){f.dialogKeys(d, b.H-row-10), f.dialogText(&b, d), f.dialogList(b, d)} {
		if run != nil {
			chosen = run
		}
	}
	if chosen != nil || outside || f.Key("Escape") || f.Key("?") {
		f.dialog, f.Modal = nil, false
		f.Interrupt()
	}
	if chosen != nil {
		chosen()
	}
}

func (f *frame) dialogKeys(d *dialog, view float64) (chosen func()) {
	for key, by := range map[string]int{"Up": -1, "Down": 1} {
		for f.Key(key) {
			d.chosen = ui.Clamp(d.chosen+by, 0, len(d.items))
			d.scroll.Reveal(float64(d.chosen-1)*(f.RowHeight()+1), f.RowHeight()+1, view)
		}
	}
	if d.chosen > 0 && f.Key("Enter") {
		return d.items[d.chosen-1].run
	}
	return nil
}

func (f *frame) dialogText(b *ui.Box, d *dialog) (chosen func()) {
	if d.enter == nil {
		return nil
	}
	text, entered := f.TextBox(b.CutTop(f.RowHeight()+4), ui.TextBox{ID: "dialog", Value: d.value, Placeholder: d.placeholder, Stays: true})
	if b.CutTop(6); entered {
		return func() { d.enter(text) }
	}
	if typed := f.Typed(); d.list != nil && typed != d.listed {
		d.items, d.listed, d.chosen, d.scroll = d.list(typed), typed, 0, ui.Scroll{}
	}
	return nil
}

func (f *frame) dialogList(b ui.Box, d *dialog) (chosen func()) {
	names := 0.0
	for _, it := range d.items {
		names = min(b.W*0.6, max(names, f.Measure(ui.Strong, it.name)+14))
	}
	f.List("dialog list", &d.scroll, b, len(d.items), f.RowHeight()+1, func(i int, row ui.Box) {
		it := d.items[i]
		if f.Places["item "+it.name] = row; it.run != nil && f.ListRow(row, i+1 == d.chosen) {
			chosen = it.run
		}
		row = row.Inset(4, 0)
		f.Text(row.CutLeft(names), ui.Strong, ui.Ink, it.name)
		row.CutRight(f.TextRight(row, ui.Small, ui.Good, it.mark) + 6)
		f.Text(row, ui.Body, ui.Muted, it.about)
	})
	return chosen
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
