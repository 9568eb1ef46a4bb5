package window

import "math"

// A dialog asks one thing, over everything else. Escape cancels it.
type dialog struct {
	title, text string
	// With enter set there is a text box, which starts as value.
	value string
	enter func(text string)
	items []item
	// buttons run from the right. The first is what Enter does, if there is a text box.
	buttons []item
	scroller
}

// An item is a button, or a row of a list. A row without run is only to be read.
type item struct {
	name, about, mark string
	run               func()
}

func (g *game) open(d *dialog) {
	g.dialog, g.editor.id = d, ""
	g.in.dragging, g.in.waiting, g.in.pressed = "", false, false // the press that opened it is not a click outside it
	if d.enter != nil {
		g.editor.focus("dialog", d.value)
	}
}

func (g *game) showDialog(whole box) {
	d := g.dialog
	if d == nil {
		return
	}
	const width, itemRow = 560, 22
	text := g.wrap(body, d.text, width-4*pad)
	height := 96 + float64(len(text))*body.lineHeight() + float64(len(d.items))*itemRow
	if d.enter != nil {
		height += 32
	}
	height = min(height, whole.h-2*statusRow-8)
	b := box{math.Round((whole.w - width) / 2), math.Round((whole.h - height) / 2), width, height}
	g.clip(whole)
	g.fill(whole, black.alpha(0.6))
	g.fill(b, raised)
	g.outline(b, 1, accent.alpha(0.6))
	outside := g.in.pressed && !b.has(g.in.pressAt)

	b = b.inset(2*pad, 12)
	g.text(b.cutTop(30), heading, ink, d.title)
	g.paragraph(&b, body, muted, d.text)
	b.cutTop(6)
	chosen := g.dialogButtons(b.cutBottom(30), d)
	if d.enter != nil {
		if text, ok := g.textBox(b.cutTop(26), textBox{id: "dialog", value: d.value, style: body}); ok {
			chosen = func() { d.enter(text) }
		}
	}
	names := 0.0
	for _, it := range d.items {
		names = max(names, g.measure(strong, it.name)+14)
	}
	g.rows("dialog list", &d.scroller, b, len(d.items), itemRow, func(i int, row box) {
		it := d.items[i]
		if g.spots["item "+it.name] = row; it.run != nil && g.listRow(row, false) {
			chosen = it.run
		}
		row = row.inset(4, 0)
		g.text(row.cutLeft(names), strong, accent, it.name)
		row.cutRight(g.textRight(row, small, good, it.mark))
		g.text(row, body, ink, it.about)
	})
	if chosen != nil || outside {
		g.dialog = nil
	}
	if chosen != nil {
		chosen()
	}
}

func (g *game) dialogButtons(row box, d *dialog) (chosen func()) {
	for i, it := range d.buttons {
		if g.chipRight(&row, chip{label: it.name, primary: i == 0}) {
			if chosen = it.run; chosen == nil {
				text := string(g.editor.text)
				chosen = func() { d.enter(text) }
			}
		}
	}
	label := "Cancel"
	if len(d.buttons) == 0 {
		label = "Close"
	}
	if g.chipRight(&row, chip{label: label}) {
		return func() {}
	}
	return chosen
}
