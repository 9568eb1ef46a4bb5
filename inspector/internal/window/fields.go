package window

import (
	"fmt"
	"slices"

	"bitlens/codec"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/workspace"
)

type fieldsPanel struct {
	scroller
	lines    []workspace.Line
	followed workspace.Selection
	room     float64 // the height that it was scrolled into
	bound    float64 // the range that dragged bits are tried as quantized over
	name     string  // for a field made of them
}

const (
	fieldRow     = 18
	detailHeight = 94
)

func (g *game) fieldsPanel(b box) {
	title, rest := g.panel("fields", b)
	if g.Capture != nil && g.Capture.Range.Width > 0 {
		g.readings(title, rest)
		return
	}
	g.write(&title, strong, ink, "Fields")
	switch e := g.Selection.Entity; {
	case g.Concealed():
		g.notice(rest, muted, "Hidden while you predict.")
		return
	case g.View.Schema == nil:
		g.notice(rest, muted, "There is no schema. Drag over some bits of the packet to read them as a number, and to make a field of them.")
		return
	case e >= 0 && g.World != nil:
		g.write(&title, body, accent, "entity "+g.EntityName(e))
	}
	g.textRight(title, small, muted, "bits")
	g.detail(&rest)

	p := &g.fields
	p.lines = g.Lines(p.lines[:0])
	selected := slices.IndexFunc(p.lines, func(line workspace.Line) bool {
		if g.Motion != nil && line.Field != nil {
			return line.Field.Path == g.Selection.Field
		}
		return line.Entry == g.Selection.Entry
	})
	if p.followed != g.Selection && (!g.Playing || p.followed.Field != g.Selection.Field) || p.room != rest.h {
		p.room = rest.h
		if record := g.View.RecordOf(g.Selection.Entity); selected < 0 && record >= 0 {
			p.reveal(float64(slices.IndexFunc(p.lines, func(line workspace.Line) bool { return line.Entry == record }))*fieldRow, 4*fieldRow, rest.h)
		} else if selected >= 0 {
			p.reveal(float64(selected)*fieldRow, fieldRow, rest.h-4)
		}
		p.followed = g.Selection
	}
	g.rows("fields", &p.scroller, rest.inset(0, 2), len(p.lines), fieldRow, func(i int, row box) { g.fieldLine(row, p.lines[i], i == selected) })
}

func (g *game) fieldLine(row box, line workspace.Line, selected bool) {
	if g.listRow(row, selected) {
		if line.Entry >= 0 {
			g.SelectEntry(line.Entry)
		} else {
			g.SelectField(line.Field)
		}
	}
	g.spots["field "+line.Name] = row
	value, tint, bits := g.LineValue(line), ink, fmt.Sprint(line.Bits)
	if line.Entry < 0 {
		tint, bits = faint, "–"
		g.explain(row, "Not in this packet. The receiver keeps what it had.")
	} else {
		g.explain(row, line.Name+" = "+value)
	}
	row = row.inset(pad, 0)
	row.cutLeft(float64(min(line.Depth, 6)) * 9)
	g.fill(row.cutLeft(4).inset(0, 3), fieldColour(line.Field))
	row.cutLeft(5)
	g.textRight(row.cutRight(34), small, muted, bits)
	g.write(&row, body, tint, line.Name)
	g.textRight(row, body, tint, value)
}

// detail takes the foot of the panel, for all that is known of the selection.
func (g *game) detail(rest *box) {
	title, facts := g.Detail()
	if title == "" && g.Capture != nil {
		return
	}
	b := rest.cutBottom(detailHeight)
	g.fill(b, raised)
	b = b.inset(pad, 3)
	row := b.cutTop(19)
	g.explain(row, title)
	g.text(row, body, accent, g.pathEnd(body, title, row.w))
	for _, fact := range facts {
		tint := ink
		if fact.Warn {
			tint = warning
		}
		if fact.Label == "" {
			g.paragraph(&b, body, tint, fact.Text)
			continue
		}
		row := b.cutTop(body.lineHeight())
		g.explain(row, fact.Label+": "+fact.Text)
		g.text(row.cutLeft(60), body, muted, fact.Label)
		face := body
		if g.measure(body, fact.Text) > row.w {
			face = small
		}
		g.text(row, face, tint, fact.Text)
	}
}

// readings takes the place of the tree while some bits are dragged over.
func (g *game) readings(title, rest box) {
	p, r := &g.fields, g.Capture.Range
	if g.chipRight(&title, chip{label: "Close", hint: "Let go of these bits. (Esc)"}) {
		g.Capture.Range = workspace.BitRange{}
		return
	}
	g.text(title, strong, ink, fmt.Sprintf("%s from bit %d", describe.Count(r.Width, "bit"), r.Start))
	rest = rest.inset(pad, 4)
	readings := g.Readings(p.bound)
	if len(readings) == 0 {
		g.paragraph(&rest, body, muted, "A number is at most 64 bits, all within the packet. Drag over fewer.")
		return
	}
	row := rest.cutTop(24)
	g.text(row.cutLeft(50), body, muted, "order")
	for _, order := range []codec.Order{codec.LSB, codec.MSB} {
		hint := "Take each byte from its " + [...]string{"least", "most"}[order] + " significant bit. This is the schema's bit_order."
		if g.chip(&row, chip{label: order.String() + " first", hint: hint, on: g.View.Order == order}) {
			g.SetOrder(order)
		}
	}
	row = rest.cutTop(24)
	g.text(row.cutLeft(50), body, muted, "name")
	if text, ok := g.textBox(row.inset(0, 2), textBox{id: "field name", value: p.name, placeholder: fmt.Sprint("field_", r.Start), style: body}); ok {
		p.name = text
	}
	for _, reading := range readings {
		row := rest.cutTop(24)
		if g.chipRight(&row, chip{label: "Add", hint: "Add these bits to the schema as a field of this kind."}) {
			g.AddField(p.name, reading)
			p.name = ""
			return
		}
		g.spots["Add "+reading.Name] = g.spots["Add"]
		g.write(&row, body, muted, reading.Name)
		g.textRight(row.inset(4, 0), body, ink, reading.Value)
	}
	if r.Width <= 32 {
		bound := slider{id: "bound", label: "range ±", hint: "The range to try these bits as quantized over.", value: p.bound, lo: 0.1, hi: 1e4, log: true}
		if v, ok := g.slider(rest.cutTop(24).inset(0, 3), bound); ok && v > 0 {
			p.bound = v
		}
	}
}
