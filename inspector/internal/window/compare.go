package window

import (
	"fmt"
	"math"

	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/workspace"
)

// compare sets the packet on show against the marked one: fields first, then the bytes that differ.
func (g *game) compare(title, b box) {
	if g.chipRight(&title, chip{label: "Mark this packet", hint: "Compare other packets with the one on show. (M)"}) {
		g.Mark()
	}
	c, v := g.Compare(), &g.View
	if c == nil {
		g.notice(b, muted, "Mark a packet, then select another in the list to see what differs.")
		return
	}
	columns := func(row box, s style, name, marked, shown string, tint colour) box {
		row = row.inset(pad, 0)
		third := math.Floor(row.w / 3)
		g.text(row.cutLeft(third), body, muted, name)
		g.text(row.cutLeft(third), s, pinnedColour.alpha(float64(tint[3])), marked)
		g.text(row, s, tint, shown)
		return row
	}
	head := b.cutTop(24)
	head.cutRight(scrollbarWidth)
	columns(head, strong, fmt.Sprintf("%s, %s differ", describe.Count(c.Fields, "field"), describe.Count(c.Bits, "bit")),
		fmt.Sprint("packet ", c.Marked.Number, ", marked"), fmt.Sprint("packet ", v.Number), receivedColour)
	byteText := func(of *workspace.View, i int) string {
		if i >= len(of.Data) {
			return "(ends before)"
		}
		return fmt.Sprintf("%08b %02[1]x", of.Data[i])
	}
	g.rows("compare", &g.scrolls.compare, b, len(c.Lines)+len(c.Bytes), fieldRow, func(i int, row box) {
		if i < len(c.Lines) {
			line, tint := c.Lines[i], receivedColour
			if g.listRow(row, line.Entry >= 0 && line.Entry == g.Selection.Entry) && line.Entry >= 0 {
				g.SelectEntry(line.Entry)
			}
			if line.Marked == line.Shown {
				tint = ink.alpha(0.4)
			} else {
				g.fill(box{row.x + 2, row.y + 3, 3, row.h - 6}, tint)
			}
			columns(row, body, line.Name, line.Marked, line.Shown, tint)
			return
		}
		at := c.Bytes[i-len(c.Lines)]
		if g.listRow(row, false) {
			g.SelectBit(at * 8)
		}
		shown := columns(row, mono, fmt.Sprint("byte ", at+v.Skip), byteText(&c.Marked, at), byteText(v, at), receivedColour)
		for column := 0; at < min(len(v.Data), len(c.Marked.Data)) && column < 8; column++ {
			if width := g.measure(mono, "0"); (v.Data[at]^c.Marked.Data[at])&(0x80>>column) != 0 {
				g.fill(box{shown.x + float64(column)*width, shown.bottom() - 3, width - 1, 2}, ink)
			}
		}
	})
}
