package window

import (
	"fmt"
	"math"

	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/view"
	"bitlens/inspector/internal/workspace"
)

type comparePanel struct {
	*frame
	scroll ui.Scroll
}

func init() {
	register(func(f *frame) panel { return &comparePanel{frame: f} }, kind{
		name: "compare", label: "Compare", hint: "Two packets, field by field and bit by bit.",
		slot: stageSlot, buttons: true, order: 5, stage: workspace.Difference, applies: captureStage(workspace.Difference),
	})
}

// show sets the packet on show against the marked one: fields first, then the bytes that differ.
func (p *comparePanel) show(title, b ui.Box) {
	if p.ButtonRight(&title, ui.Button{Label: "Mark this packet", Hint: "Compare other packets with the one on show. (M)"}) {
		p.do(workspace.Mark{})
	}
	c, v := p.Capture.Compare(&p.View), &p.View
	if c == nil {
		p.Notice(b, ui.Muted, "Mark a packet, then select another in the list to see what differs.")
		return
	}
	columns := func(row ui.Box, s ui.Style, name, marked, shown string, tint ui.Colour) ui.Box {
		row = row.Inset(ui.Pad, 0)
		third := math.Floor(row.W / 3)
		p.Text(row.CutLeft(third), ui.Body, ui.Muted, name)
		p.Text(row.CutLeft(third), s, pinnedColour.Alpha(float64(tint[3])), marked)
		p.Text(row, s, tint, shown)
		return row
	}
	head := b.CutTop(24)
	head.CutRight(ui.ScrollbarWidth)
	columns(head, ui.Strong, fmt.Sprintf("%s, %s differ", describe.Count(c.Fields, "field"), describe.Count(c.Bits, "bit")),
		fmt.Sprint("packet ", c.Marked.Number, ", marked"), fmt.Sprint("packet ", v.Number), receivedColour)
	byteText := func(of *view.Packet, i int) string {
		if i >= len(of.Data) {
			return "(ends before)"
		}
		return fmt.Sprintf("%08b %02[1]x", of.Data[i])
	}
	p.List("compare", &p.scroll, b, len(c.Lines)+len(c.Bytes), fieldRow, func(i int, row ui.Box) {
		if i < len(c.Lines) {
			line, tint := c.Lines[i], receivedColour
			if p.ListRow(row, line.Entry >= 0 && line.Entry == p.Selection.Entry) && line.Entry >= 0 {
				p.do(workspace.SelectEntry(line.Entry))
			}
			if line.Marked == line.Shown {
				tint = ui.Ink.Alpha(0.4)
			} else {
				p.Fill(ui.Rect(row.X+2, row.Y+3, 3, row.H-6), tint)
			}
			columns(row, ui.Body, line.Name, line.Marked, line.Shown, tint)
			return
		}
		at := c.Bytes[i-len(c.Lines)]
		if p.ListRow(row, false) {
			p.do(workspace.SelectBit(at * 8))
		}
		shown := columns(row, ui.Mono, fmt.Sprint("byte ", at+v.Skip), byteText(&c.Marked, at), byteText(v, at), receivedColour)
		for column := 0; at < min(len(v.Data), len(c.Marked.Data)) && column < 8; column++ {
			if width := p.Measure(ui.Mono, "0"); (v.Data[at]^c.Marked.Data[at])&(0x80>>column) != 0 {
				p.Fill(ui.Rect(shown.X+float64(column)*width, shown.Bottom()-3, width-1, 2), ui.Ink)
			}
		}
	})
}
