package window

import (
	"fmt"
	"math"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/document"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/view"
	"bitlens/inspector/internal/workspace"
)

// A row of the bit view is a line of hex, a line of bits and a line of names.
const (
	packetRow   = 50
	offsetWidth = 40
	byteGap     = 6
	textCell    = 7
)

// A bitGrid places a packet's bits on screen.
type bitGrid struct {
	contents ui.Box
	perRow   int // bytes
	cell     float64
	reversed bool // the stream runs right to left within a byte
}

func (g bitGrid) byteBox(i int) ui.Box {
	return ui.Rect(
		g.contents.X+offsetWidth+float64(i%g.perRow)*(8*g.cell+byteGap),
		g.contents.Y+float64(i/g.perRow)*packetRow+17, 8*g.cell, 17,
	)
}

// run returns the box of some bits of the stream that lie within one byte.
func (g bitGrid) run(bit, count int) ui.Box {
	b, column := g.byteBox(bit/8), bit%8
	if g.reversed {
		column = 8 - column - count
	}
	return ui.Rect(b.X+float64(column)*g.cell, b.Y, float64(count)*g.cell, b.H)
}

// bitAt returns the bit nearest to a point, and whether the point is on it.
func (g bitGrid) bitAt(pt ui.Point, bits int) (int, bool) {
	row := int(math.Floor((pt.Y - g.contents.Y) / packetRow))
	i := row*g.perRow + ui.Clamp(int((pt.X-g.contents.X-offsetWidth+byteGap/2)/(8*g.cell+byteGap)), 0, g.perRow-1)
	b := g.byteBox(max(i, 0))
	column := ui.Clamp(int((pt.X-b.X)/g.cell), 0, 7)
	if g.reversed {
		column = 7 - column
	}
	return ui.Clamp(i*8+column, 0, bits-1), i >= 0 && i*8 < bits && b.Inset(-byteGap/2, -2).Has(pt)
}

func (p *packetPanel) packetByte(grid bitGrid, i int) {
	v, b := &p.View, grid.byteBox(i)
	written := v.Bits()
	if step, ok := p.CurrentStep(); ok {
		written = step.Written
	}
	if i%grid.perRow == 0 {
		offset := ui.Rect(grid.contents.X, b.Y, offsetWidth-6, b.H)
		p.Fill(ui.Rect(grid.contents.X, b.Y-17+packetRow-1, grid.contents.W-8, 1), ui.Raised)
		p.TextRight(offset, ui.Small, ui.Faint, fmt.Sprint(i+v.Skip))
		p.Tip(offset, "The offset of this row's first byte.")
	}
	hex := "··"
	if (i+1)*8 <= written {
		hex = fmt.Sprintf("%02x", v.Data[i])
	}
	p.TextCentred(ui.Rect(b.X, b.Y-15, b.W, 15), ui.Mono, ui.Muted, hex)
	for bit := i * 8; bit < i*8+8; {
		entry, count := v.SpanAt(bit), i*8+8-bit
		if entry >= 0 {
			e := &v.Values.Entries[entry]
			count = min(count, e.Bit+e.Width-bit)
		}
		p.piece(grid, entry, bit, count, written)
		bit += count
	}
}

// piece draws the bits that one entry has in one byte, and its name.
func (p *packetPanel) piece(grid bitGrid, entry, first, count, written int) {
	v, b := &p.View, grid.run(first, count)
	tint, strength, digit, name := ui.Muted, 0.1, ui.Ink, ""
	if entry >= 0 {
		e := &v.Values.Entries[entry]
		tint, strength, name = fieldColour(e.Field), 0.26, p.pieceName(grid, entry, first, count)
		switch {
		case e.Kind == schema.Invalid || e.Kind == schema.Unread && v.Err != nil:
			tint = ui.Warning
		case e.Kind == schema.Padding || e.Kind == schema.Unread || e.Kind == schema.Framing:
			strength, digit = 0.08, ui.Muted
		case e.Kind == schema.Presence || e.Kind == schema.DeltaFlag:
			tint = structureColour
		}
		switch {
		case entry == p.Selection.Entry:
			strength, digit = 1, ui.Black
		case entry == p.hovered, v.Entities[entry] >= 0 && v.Entities[entry] == p.Selection.Entity:
			strength = 0.55
		}
		if tint == structureColour { // masks and flags are also told by their frame
			p.Outline(b, 1, tint)
		}
	}
	if first >= written {
		strength = 0.08
	}
	p.Fill(b, tint.Alpha(strength))
	under := ui.Rect(b.X+1, b.Bottom()+1, b.W-2, 2)
	if entry >= 0 {
		p.Fill(under, tint)
		p.TextCentred(ui.Rect(b.X-2, under.Bottom(), b.W+4, 13), ui.Small, tint, name)
	}
	if c := v.Values.Classed(entry); c != nil && first < written { // a line over the prefix of its size class
		if prefix := min(count, v.Values.Entries[entry].Bit+len(c.Class.Prefix)-first); prefix > 0 {
			over := grid.run(first, prefix)
			p.Fill(over.CutTop(2), ui.Ink.Alpha(0.8))
		}
	}
	for bit := first; bit < first+count; bit++ {
		p.bit(grid.run(bit, 1), bit, bit < written, digit)
	}
}

// pieceName says which part of a field a piece is, where bytes cut the field up.
func (p *packetPanel) pieceName(grid bitGrid, entry, first, count int) string {
	v := &p.View
	e, room := &v.Values.Entries[entry], float64(count)*grid.cell-3 // leaves a gap between neighbouring names
	switch e.Kind {
	case schema.Padding:
		return p.Fitting(ui.Small, room, "padding", "pad", "")
	case schema.Unread:
		return p.Fitting(ui.Small, room, "unread", "")
	case schema.Framing:
		return ""
	case schema.Presence, schema.DeltaFlag:
		return "" // one bit has no room for a name; its frame marks it
	}
	name := e.Field.Name
	short := p.Shorten(ui.Small, name, room)
	if short == "…" || p.Measure(ui.Small, short) > room {
		short = string([]rune(name + " ")[:1])
	}
	if c := v.Values.Classed(entry); c != nil && (c.Class.Base == schema.NoBase || p.Concealed()) {
		return short
	} else if c != nil {
		by := []string{schema.BasePrevious: "gap ", schema.BaseBaseline: "Δ", schema.BasePrediction: "miss "}[c.Class.Base]
		size := describe.Differences(e.Field, c)
		return p.Fitting(ui.Small, room, name+" "+by+size, name+" "+size, short)
	}
	if d, ok := v.Values.Delta(entry); ok && !p.Concealed() {
		return p.Fitting(ui.Small, room, fmt.Sprintf("%s Δ%+d", name, d.Difference), fmt.Sprintf("Δ%+d", d.Difference), short)
	}
	switch {
	case e.Field.Holds == schema.Flags:
		return p.Fitting(ui.Small, room, name+" mask", name, "mask", "m")
	case count == e.Width || e.Field.Shape == schema.Data || e.Field.Varint != 0 || e.Field.Node != nil:
		return short
	}
	a, b := view.CodePlace(v.Order, e, first-e.Bit), view.CodePlace(v.Order, e, first+count-1-e.Bit)
	if grid.reversed {
		a, b = b, a
	}
	if a == b {
		return p.Fitting(ui.Small, room, fmt.Sprintf("%s[%d]", name, a), short)
	}
	return p.Fitting(ui.Small, room, fmt.Sprintf("%s[%d:%d]", name, a, b), short)
}

var bitDigits = map[bool]string{false: "0", true: "1"}

func (p *packetPanel) bit(b ui.Box, bit int, written bool, digit ui.Colour) {
	v := &p.View
	if c := p.Capture; c != nil {
		if v.Schema == nil || v.Schema == p.Doc.Schema && document.IsBare(v.Schema) {
			p.Fill(b, heat(c.ChangeRate(v, bit)).Alpha(0.6))
		}
		if c.Range.Has(bit) {
			p.Fill(b, ui.Accent)
			digit = ui.Black
		}
		if p.Stage == workspace.Difference && c.Marked >= 0 && c.Compare(v).Differs(v, bit) {
			p.Fill(ui.Rect(b.X, b.Y-3, b.W, 3), receivedColour)
		}
	}
	if v.IsFlipped(bit) || p.Steps.Guess.Made && p.Steps.Guess.WrongBit == bit {
		p.Fill(b.Inset(0, -2), ui.Warning)
		digit = ui.Black
	}
	if bit == p.Selection.Bit {
		p.Outline(b.Inset(-1, -2), 1, ui.Ink)
	}
	if written {
		p.TextCentred(b, ui.Mono, digit, bitDigits[v.Bit(bit)])
	}
}

// character writes a byte in the text column, at the right of its row.
func (p *packetPanel) character(grid bitGrid, i int) {
	v, last := &p.View, grid.byteBox(i-i%grid.perRow+grid.perRow-1)
	b := ui.Rect(last.Right()+ui.Pad+float64(i%grid.perRow)*textCell, last.Y, textCell, last.H)
	text, tint := string(rune(v.Data[i])), ui.Ink
	if v.Data[i] < ' ' || v.Data[i] > '~' || p.Concealed() {
		text, tint = "·", ui.Faint
	}
	if p.Fill(b, ui.Raised); p.Selection.Entry >= 0 && v.SpanAt(i*8) == p.Selection.Entry {
		p.Fill(b, ui.Accent.Alpha(0.3))
	}
	p.Text(b, ui.Mono, tint, text)
	if p.Tip(b, "The bytes of this row as text."); p.Clicked(b) {
		p.do(workspace.SelectBit(i * 8))
	}
}
