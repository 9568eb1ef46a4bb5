package window

import (
	"fmt"
	"math"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/workspace"
)

// A row of the bit view is a line of hex, a line of bits and a line of names.
const (
	packetRow   = 50
	offsetWidth = 40
	byteGap     = 6
)

// A bitGrid places a packet's bits on screen.
type bitGrid struct {
	contents box
	perRow   int // bytes
	cell     float64
	reversed bool // the stream runs right to left within a byte
}

func (k bitGrid) byteBox(i int) box {
	return box{
		k.contents.x + offsetWidth + float64(i%k.perRow)*(8*k.cell+byteGap),
		k.contents.y + float64(i/k.perRow)*packetRow + 17, 8 * k.cell, 17,
	}
}

// run returns the box of some bits of the stream that lie within one byte.
func (k bitGrid) run(bit, count int) box {
	b, column := k.byteBox(bit/8), bit%8
	if k.reversed {
		column = 8 - column - count
	}
	return box{b.x + float64(column)*k.cell, b.y, float64(count) * k.cell, b.h}
}

// bitAt returns the bit nearest to a point, and whether the point is on it.
func (k bitGrid) bitAt(p point, bits int) (int, bool) {
	row := int(math.Floor((p.y - k.contents.y) / packetRow))
	i := row*k.perRow + clamp(int((p.x-k.contents.x-offsetWidth+byteGap/2)/(8*k.cell+byteGap)), 0, k.perRow-1)
	b := k.byteBox(max(i, 0))
	column := clamp(int((p.x-b.x)/k.cell), 0, 7)
	if k.reversed {
		column = 7 - column
	}
	return clamp(i*8+column, 0, bits-1), i >= 0 && i*8 < bits && b.inset(-byteGap/2, -2).has(p)
}

func (g *game) packetByte(grid bitGrid, i int) {
	v, b := &g.View, grid.byteBox(i)
	written := v.Bits()
	if step, ok := g.CurrentStep(); ok {
		written = step.Written
	}
	if i%grid.perRow == 0 {
		offset := box{grid.contents.x, b.y, offsetWidth - 6, b.h}
		g.fill(box{grid.contents.x, b.y - 17 + packetRow - 1, grid.contents.w - 8, 1}, raised)
		g.textRight(offset, small, faint, fmt.Sprint(i+v.Skip))
		g.explain(offset, "The offset of this row's first byte.")
	}
	hex := "··"
	if (i+1)*8 <= written {
		hex = fmt.Sprintf("%02x", v.Data[i])
	}
	g.textCentred(box{b.x, b.y - 15, b.w, 15}, mono, muted, hex)
	for bit := i * 8; bit < i*8+8; {
		entry, count := v.SpanAt(bit), i*8+8-bit
		if entry >= 0 {
			e := &v.Packet.Entries[entry]
			count = min(count, e.Bit+e.Width-bit)
		}
		g.piece(grid, entry, bit, count, written)
		bit += count
	}
}

// piece draws the bits that one entry has in one byte, and its name.
func (g *game) piece(grid bitGrid, entry, first, count, written int) {
	v, b := &g.View, grid.run(first, count)
	tint, strength, digit, name := muted, 0.1, ink, ""
	if entry >= 0 {
		e := &v.Packet.Entries[entry]
		tint, strength, name = fieldColour(e.Field), 0.26, g.pieceName(grid, entry, first, count)
		switch {
		case e.Kind == schema.Invalid || e.Kind == schema.Unread && v.Err != nil:
			tint = warning
		case e.Kind == schema.Padding || e.Kind == schema.Unread:
			strength, digit = 0.08, muted
		case e.Kind == schema.Presence || e.Kind == schema.DeltaFlag:
			tint = structureColour
		}
		switch {
		case entry == g.Selection.Entry:
			strength, digit = 1, black
		case entry == g.packet.hovered, v.Entities[entry] >= 0 && v.Entities[entry] == g.Selection.Entity:
			strength = 0.55
		}
		if tint == structureColour { // masks and flags are also told by their frame
			g.outline(b, 1, tint)
		}
	}
	if first >= written {
		strength = 0.08
	}
	g.fill(b, tint.alpha(strength))
	under := box{b.x + 1, b.bottom() + 1, b.w - 2, 2}
	if entry >= 0 {
		g.fill(under, tint)
		g.textCentred(box{b.x - 2, under.bottom(), b.w + 4, 13}, small, tint, name)
	}
	for bit := first; bit < first+count; bit++ {
		g.bit(grid.run(bit, 1), bit, bit < written, digit)
	}
}

// pieceName says which part of a field a piece is, where bytes cut the field up.
func (g *game) pieceName(grid bitGrid, entry, first, count int) string {
	v := &g.View
	e, room := &v.Packet.Entries[entry], float64(count)*grid.cell-3 // leaves a gap between neighbouring names
	switch e.Kind {
	case schema.Padding:
		return g.fitting(small, room, "padding", "pad", "")
	case schema.Unread:
		return g.fitting(small, room, "unread", "")
	case schema.Presence, schema.DeltaFlag:
		return "" // one bit has no room for a name; its frame marks it
	}
	name := e.Field.Name
	short := g.fitting(small, room, name, g.shorten(small, name, room))
	if short == "…" || g.measure(small, short) > room {
		short = string([]rune(name)[:1])
	}
	if d, ok := v.Packet.Delta(entry); ok && !g.Concealed() {
		return g.fitting(small, room, fmt.Sprintf("%s Δ%+d", name, d.Difference), fmt.Sprintf("Δ%+d", d.Difference), short)
	}
	switch {
	case e.Field.Type == "mask":
		return g.fitting(small, room, name+" mask", name, "mask", "m")
	case count == e.Width || e.Field.Shape == schema.Data || e.Field.Varint != 0:
		return short
	}
	a, b := workspace.CodePlace(v.Order, e, first-e.Bit), workspace.CodePlace(v.Order, e, first+count-1-e.Bit)
	if grid.reversed {
		a, b = b, a
	}
	if a == b {
		return g.fitting(small, room, fmt.Sprintf("%s[%d]", name, a), short)
	}
	return g.fitting(small, room, fmt.Sprintf("%s[%d:%d]", name, a, b), short)
}

var bitDigits = map[bool]string{false: "0", true: "1"}

func (g *game) bit(b box, bit int, written bool, digit colour) {
	v := &g.View
	if c := g.Capture; c != nil {
		if v.Schema == nil {
			g.fill(b, heat(c.ChangeRate(v, bit)).alpha(0.6))
		}
		if bit >= c.Range.Start && bit < c.Range.Start+c.Range.Width {
			g.fill(b, accent)
			digit = black
		}
		if compared := g.Compare(); g.Stage == workspace.Difference && compared != nil && compared.Differs(v, bit) {
			g.fill(box{b.x, b.y - 3, b.w, 3}, receivedColour)
		}
	}
	if v.IsFlipped(bit) || g.Steps.Guess.Made && g.Steps.Guess.WrongBit == bit {
		g.fill(b.inset(0, -2), warning)
		digit = black
	}
	if bit == g.Selection.Bit {
		g.outline(b.inset(-1, -2), 1, ink)
	}
	if written {
		g.textCentred(b, mono, digit, bitDigits[v.Bit(bit)])
	}
}
