package window

import (
	"fmt"
	"math"
	"slices"

	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/view"
	"bitlens/inspector/internal/workspace"
)

func init() {
	register(func(f *frame) panel { return &fieldsPanel{frame: f, bound: 100, count: "end"} }, kind{name: "fields", tab: "Fields", slot: fieldsSlot})
}

type fieldsPanel struct {
	*frame
	scroll      ui.Scroll
	lines       []view.Line
	followed    view.Selection
	room        float64 // the height that it was scrolled into
	bound       float64 // the range that dragged bits are tried as quantized over
	editing     bool
	count       string // of a record made of them
	rangeScroll ui.Scroll
	name        string // for a field made of them
}

const (
	fieldRow     = 18
	detailHeight = 94
)

func (p *fieldsPanel) show(title, rest ui.Box) {
	if p.Capture != nil && p.Capture.Range.Width > 0 {
		p.readings(title, rest)
		return
	}
	p.Write(&title, ui.Strong, ui.Ink, "Fields")
	switch {
	case p.Concealed():
		p.Notice(rest, ui.Muted, "Hidden while you predict.")
		return
	case p.View.Schema == nil:
		p.Notice(rest, ui.Muted, "There is no schema. Drag over some bits of the packet to read them as a number, and to make a field of them.")
		return
	}
	if p.Toggle(&title, "Edit", "Rename, retype, move or delete the selected field.", &p.editing); p.EntityName(p.Selection.Entity) != "" {
		p.Text(title, ui.Body, ui.Accent, "entity "+p.EntityName(p.Selection.Entity))
	}
	if p.editing {
		p.editField(&rest)
	} else {
		p.detail(&rest)
	}

	p.lines = p.Lines(p.lines[:0])
	selected := slices.IndexFunc(p.lines, func(line view.Line) bool {
		if p.Motion != nil && line.Field != nil {
			return line.Field.Path == p.Selection.Field
		}
		return line.Entry == p.Selection.Entry
	})
	if p.followed != p.Selection && (!p.Playing || p.followed.Field != p.Selection.Field) || p.room != rest.H {
		p.room = rest.H
		if record := p.View.RecordOf(p.Selection.Entity); selected < 0 && record >= 0 {
			p.scroll.Reveal(float64(slices.IndexFunc(p.lines, func(line view.Line) bool { return line.Entry == record }))*fieldRow, 4*fieldRow, rest.H)
		} else if selected >= 0 {
			p.scroll.Reveal(float64(selected)*fieldRow, fieldRow, rest.H-4)
		}
		p.followed = p.Selection
	}
	p.List("fields", &p.scroll, rest.Inset(0, 2), len(p.lines), fieldRow, func(i int, row ui.Box) { p.fieldLine(row, p.lines[i], i == selected) })
}

func (p *fieldsPanel) fieldLine(row ui.Box, line view.Line, selected bool) {
	if p.ListRow(row, selected) {
		if line.Entry >= 0 {
			p.do(workspace.SelectEntry(line.Entry))
		} else {
			p.do(workspace.SelectField{Field: line.Field})
		}
	}
	p.Places["field "+line.Name] = row
	value, tint, bits := p.LineValue(line), ui.Ink, fmt.Sprint(line.Bits)
	if line.Entry < 0 {
		tint, bits = ui.Faint, "–"
		p.Tip(row, "Not in this packet. The receiver keeps what it had.")
	} else {
		p.Tip(row, line.Name+" = "+value)
	}
	row = row.Inset(ui.Pad, 0)
	row.CutLeft(float64(min(line.Depth, 12)) * 7)
	p.Fill(row.CutLeft(4).Inset(0, 3), fieldColour(line.Field))
	row.CutLeft(5)
	p.Tip(ui.Rect(row.Right()-34, row.Y, 34, row.H), "The bits that it takes.")
	p.TextRight(row.CutRight(34), ui.Small, ui.Faint, bits)
	p.Write(&row, ui.Body, tint, line.Name)
	p.TextRight(row, ui.Body, tint, value)
}

// detail takes the foot of the panel, for all that is known of the selection.
func (p *fieldsPanel) detail(rest *ui.Box) {
	title, facts := p.Detail()
	if title == "" && p.Capture != nil {
		return
	}
	if rest.H < detailHeight+2*fieldRow {
		return
	}
	b := rest.CutBottom(detailHeight)
	p.Fill(b, ui.Raised)
	b = b.Inset(ui.Pad, 3)
	row := b.CutTop(19)
	p.Tip(row, title)
	p.Text(row, ui.Body, ui.Accent, p.PathEnd(ui.Body, title, row.W))
	for _, fact := range facts {
		tint := ui.Ink
		if fact.Warn {
			tint = ui.Warning
		}
		if fact.Label == "" {
			p.Paragraph(&b, ui.Body, tint, fact.Text)
			continue
		}
		row := b.CutTop(ui.Body.LineHeight())
		p.Tip(row, fact.Label+": "+fact.Text)
		p.Text(row.CutLeft(60), ui.Body, ui.Muted, fact.Label)
		if fact.Baseline != nil {
			p.baselineLink(&row, *fact.Baseline)
		}
		face := ui.Body
		if p.Measure(ui.Body, fact.Text) > row.W {
			face = ui.Small
		}
		p.Text(row, face, tint, fact.Text)
	}
}

// height is all that a simulation's lines need. They keep still, so Cost can have the rest.
func (p *fieldsPanel) height(float64) float64 {
	if p.Motion == nil {
		return math.Inf(1)
	}
	return p.HeaderHeight() + float64(max(len(p.lines), 4))*fieldRow + 4 + detailHeight
}

func (p *fieldsPanel) baselineLink(row *ui.Box, seq uint64) {
	text := fmt.Sprint("from packet ", seq)
	b := row.CutRight(p.Measure(ui.Small, text))
	p.Text(b, ui.Small, ui.Accent, text)
	p.Fill(ui.Rect(b.X, b.Bottom()-2, b.W, 1), ui.Accent.Alpha(0.6))
	p.Name("baseline link", b)
	if p.Tip(b, "Go to the packet that this is a difference from."); p.Clicked(b) {
		p.do(workspace.SeekBaseline(seq))
	}
}
