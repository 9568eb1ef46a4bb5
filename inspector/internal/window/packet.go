package window

import (
	"fmt"
	"math"

	"bitlens/codec"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/workspace"
)

type packetPanel struct {
	scroller
	grid      bitGrid
	wireOrder bool // each byte's bits run in the order they are sent, not as its hex reads
	followed  workspace.Selection
	anchor    int // the bit where a drag began
	hovered   int // the entry under the mouse on the last frame, or -1
}

func (g *game) packetPanel(b box) {
	title, rest := g.panel("packet", b)
	v, p := &g.View, &g.packet
	if !v.Present {
		g.text(title, strong, ink, "Packet")
		return
	}
	g.packetTitle(title)
	if len(v.Data) == 0 {
		g.notice(rest, muted, "This packet is empty.")
		return
	}
	room := rest.w - offsetWidth - scrollbarWidth - pad + byteGap
	grid := bitGrid{perRow: max(1, int(room/(8*9+byteGap))), reversed: v.Order == codec.LSB && !p.wireOrder}
	if g.Motion == nil { // in a run the length changes all the time, and the bits must keep still
		grid.perRow = min(grid.perRow, max(len(v.Data), int(room/(8*18+byteGap)), 1))
	}
	grid.cell = min(18, math.Floor((room/float64(grid.perRow)-byteGap)/8))
	rows := (len(v.Data) + grid.perRow - 1) / grid.perRow
	rest.cutTop(2)
	g.followSelection(grid, rest.h)
	grid.contents = g.scroll("bits", &p.scroller, rest, float64(rows)*packetRow)
	grid.contents.x += 4
	p.grid = grid
	g.pickBit(grid)

	first := int(p.offset/packetRow) * grid.perRow
	end := min(len(v.Data), first+(int(rest.h/packetRow)+2)*grid.perRow)
	for i := first; i < end; i++ {
		g.packetByte(grid, i)
	}
}

func (g *game) packetTitle(title box) {
	v, p := &g.View, &g.packet
	order := chip{label: "Byte order", hint: "Each byte reads as its hex does, high bit first. Click for wire order, in which fields run unbroken. (B)"}
	if p.wireOrder {
		order = chip{label: "Wire order", hint: "Bits run in the order they are written. Click for byte order, which reads as the hex does. (B)"}
	}
	if g.chipRight(&title, order) {
		p.wireOrder = !p.wireOrder
	}
	if len(v.Flipped) > 0 && g.chipRight(&title, chip{label: "Unflip", hint: "Put the flipped bits back. (Esc)", on: true}) {
		g.Unflip()
	} else if g.Capture != nil && g.Selection.Bit >= 0 && len(v.Flipped) == 0 &&
		g.chipRight(&title, chip{label: "Flip", hint: "Invert the selected bit, and see what the packet would say. (X)"}) {
		g.Flip(g.Selection.Bit)
	}
	if m := g.Motion; m != nil {
		if shown, count := m.Datagrams(); count > 1 {
			hint := "This tick did not fit in one packet. Show another of its packets."
			if g.chipRight(&title, chip{label: "›", hint: hint}) {
				g.TurnDatagram(1)
			}
			title.cutRight(g.textRight(title.inset(3, 0), body, muted, fmt.Sprintf("%d of %d", shown+1, count)) + 9)
			if g.chipRight(&title, chip{label: "‹", hint: hint}) {
				g.TurnDatagram(-1)
			}
		}
	}
	g.write(&title, strong, ink, fmt.Sprint("Packet ", v.Number))
	g.write(&title, body, ink, describe.Count(len(v.Data), "byte"))
	if tint, remark := g.packetRemark(); g.measure(body, remark) <= title.w || tint == warning {
		g.text(title, body, tint, remark)
		g.explain(title, remark)
	}
}

func (g *game) packetRemark() (colour, string) {
	switch v := &g.View; {
	case v.Missing > 0:
		return warning, "the capture cut off " + describe.Count(v.Missing, "more byte")
	case v.Err != nil:
		return warning, v.Err.Error()
	case v.Lost:
		return warning, "lost on the way"
	case g.Stage == workspace.StepByStep:
	case v.Skip > 0:
		return muted, fmt.Sprintf("after a header of %d", v.Skip)
	case g.Capture != nil:
		return muted, "drag over bits to read them"
	case g.Playing:
		return faint, "pause to flip a bit"
	default:
		return muted, "click a bit to flip it"
	}
	return muted, ""
}

// followSelection scrolls to the selection when it changes, or moves in a new packet.
func (g *game) followSelection(grid bitGrid, height float64) {
	p, v := &g.packet, &g.View
	if p.followed == g.Selection || g.hovering(g.area) && g.Playing || g.in.dragging == "bits range" {
		return
	}
	p.followed = g.Selection
	entry, bit := g.Selection.Entry, g.Selection.Bit
	if entry < 0 {
		entry = v.RecordOf(g.Selection.Entity)
	}
	if bit < 0 && entry >= 0 {
		bit = v.Packet.Entries[entry].Bit
	}
	if bit >= 0 {
		p.reveal(float64(bit/8/grid.perRow)*packetRow, packetRow, height)
	}
}

func (g *game) pickBit(grid bitGrid) {
	p, v := &g.packet, &g.View
	p.hovered = -1
	bit, on := grid.bitAt(g.in.at, v.Bits())
	if on = on && g.hovering(g.area) && !g.Concealed(); on {
		p.hovered = v.SpanAt(bit)
		g.hint = g.DescribeBit(bit)
	}
	if on && g.in.secondary {
		g.SelectBit(bit)
	}
	if pressed, on := grid.bitAt(g.in.pressAt, v.Bits()); on && !g.Concealed() && g.clicked(g.area) {
		switch {
		case g.Stage == workspace.StepByStep:
			g.StepToBit(pressed)
		case g.Capture != nil:
			g.in.dragging, p.anchor, g.Capture.Range = "bits range", pressed, workspace.BitRange{}
			g.SelectBit(pressed)
		case g.Playing:
			g.SelectBit(pressed)
		default:
			g.Flip(pressed)
		}
	}
	if g.in.dragging == "bits range" && g.Capture != nil && (bit != p.anchor || v.Schema == nil || g.Capture.Range.Width > 0) {
		g.SelectRange(min(p.anchor, v.Bits()-1), bit)
	}
}
