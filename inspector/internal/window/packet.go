package window

import (
	"fmt"
	"math"
	"strings"

	"bitlens/codec"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/view"
	"bitlens/inspector/internal/workspace"
)

func init() {
	register(func(f *frame) panel { return &packetPanel{frame: f} }, kind{name: "packet", tab: "Bits", slot: packetSlot})
}

type packetPanel struct {
	*frame
	scroll   ui.Scroll
	grid     bitGrid
	followed view.Selection
	anchor   int // the bit where a drag began
	hovered  int // the entry under the mouse on the last frame, or -1
}

func (p *packetPanel) show(title, rest ui.Box) {
	v := &p.View
	if !v.Present {
		p.Text(title, ui.Strong, ui.Ink, "Packet")
		return
	}
	p.packetTitle(title)
	if len(v.Path) > 0 {
		p.path(rest.CutTop(p.RowHeight() + 3))
	}
	if len(v.Data) == 0 {
		p.Notice(rest, ui.Muted, "This packet is empty.")
		return
	}
	room := rest.W - offsetWidth - ui.ScrollbarWidth - ui.Pad + byteGap
	gap := float64(byteGap)
	if captured(p.Tab) { // for the text column
		room, gap = room-ui.Pad, byteGap+textCell
	}
	grid := bitGrid{perRow: max(1, int(room/(8*9+gap))), reversed: v.Order == codec.LSB && !p.wireOrder}
	if p.Motion == nil { // in a run the length changes all the time, and the bits must keep still
		grid.perRow = min(grid.perRow, max(len(v.Data), int(room/(8*18+gap)), 1))
	}
	grid.cell = min(18, math.Floor((room/float64(grid.perRow)-gap)/8))
	rows := (len(v.Data) + grid.perRow - 1) / grid.perRow
	rest.CutTop(2)
	p.followSelection(grid, rest.H)
	grid.contents = p.Scroll("bits", &p.scroll, rest, float64(rows)*packetRow)
	grid.contents.X += 4
	p.grid = grid
	p.pickBit(grid)

	first := int(p.scroll.Offset/packetRow) * grid.perRow
	end := min(len(v.Data), first+(int(rest.H/packetRow)+2)*grid.perRow)
	for i := first; i < end; i++ {
		if p.packetByte(grid, i); captured(p.Tab) {
			p.character(grid, i)
		}
	}
}

func (p *packetPanel) packetTitle(title ui.Box) {
	v := &p.View
	order := ui.Button{Label: "Byte order", Hint: "Each byte reads as its hex does, high bit first. Click for wire order, in which fields run unbroken. (B)"}
	if p.wireOrder {
		order = ui.Button{Label: "Wire order", Hint: "Bits run in the order they are written. Click for byte order, which reads as the hex does. (B)"}
	}
	if order.Quiet = true; p.ButtonRight(&title, order) {
		p.wireOrder = !p.wireOrder
	}
	if len(v.Flipped) > 0 && p.ButtonRight(&title, ui.Button{Label: "Unflip", Hint: "Put the flipped bits back. (Esc)", On: true}) {
		p.do(workspace.Unflip{})
	} else if p.Capture != nil && p.Selection.Bit >= 0 && len(v.Flipped) == 0 &&
		p.ButtonRight(&title, ui.Button{Label: "Flip", Hint: "Invert the selected bit, and see what the packet would say. (X)"}) {
		p.do(workspace.Flip(p.Selection.Bit))
	}
	if m := p.Motion; m != nil {
		if shown, count := m.Datagrams(); count > 1 {
			hint := "This tick did not fit in one packet. Show another of its packets."
			if p.ButtonRight(&title, ui.Button{Label: "›", Hint: hint}) {
				p.do(workspace.TurnDatagram(1))
			}
			title.CutRight(p.TextRight(title.Inset(3, 0), ui.Body, ui.Muted, fmt.Sprintf("%d of %d", shown+1, count)) + 9)
			if p.ButtonRight(&title, ui.Button{Label: "‹", Hint: hint}) {
				p.do(workspace.TurnDatagram(-1))
			}
		}
	}
	p.Write(&title, ui.Strong, ui.Ink, fmt.Sprint("Packet ", v.Number))
	p.Write(&title, ui.Body, ui.Ink, describe.Count(len(v.Data), "byte"))
	if tint, remark := p.packetRemark(); p.Measure(ui.Body, remark) <= title.W || tint == ui.Warning {
		p.Text(title, ui.Body, tint, remark)
		p.Tip(title, remark)
	}
}

func (p *packetPanel) packetRemark() (ui.Colour, string) {
	switch v := &p.View; {
	case v.Missing > 0:
		return ui.Warning, "the capture cut off " + describe.Count(v.Missing, "more byte")
	case v.Err != nil:
		return ui.Warning, v.Err.Error()
	case v.Lost:
		return ui.Warning, "lost on the way"
	case p.Stage == workspace.StepByStep:
	case v.Skip > 0:
		return ui.Muted, fmt.Sprintf("after a header of %d", v.Skip)
	case p.Capture != nil:
		return ui.Muted, "drag over bits to read them"
	case p.Playing:
		return ui.Faint, "pause to flip a bit"
	default:
		return ui.Muted, "click a bit to flip it"
	}
	return ui.Muted, ""
}

// followSelection scrolls to the selection when it changes, or moves in a new packet.
func (p *packetPanel) followSelection(grid bitGrid, height float64) {
	v := &p.View
	if p.followed == p.Selection || p.Hovering(p.Area) && p.Playing || p.In.Dragging == "bits range" {
		return
	}
	p.followed = p.Selection
	entry, bit := p.Selection.Entry, p.Selection.Bit
	if entry < 0 {
		entry = v.RecordOf(p.Selection.Entity)
	}
	if bit < 0 && entry >= 0 {
		bit = v.Values.Entries[entry].Bit
	}
	if bit >= 0 {
		p.scroll.Reveal(float64(bit/8/grid.perRow)*packetRow, packetRow, height)
	}
}

func (p *packetPanel) pickBit(grid bitGrid) {
	v := &p.View
	p.hovered = -1
	bit, on := grid.bitAt(p.In.At, v.Bits())
	if on = on && p.Hovering(p.Area) && !p.Concealed(); on {
		p.hovered = v.SpanAt(bit)
		p.Hint = p.DescribeBit(bit)
	}
	if on && p.In.Secondary {
		p.do(workspace.SelectBit(bit))
	}
	if pressed, on := grid.bitAt(p.In.PressAt, v.Bits()); on && !p.Concealed() && p.Clicked(p.Area) {
		switch {
		case p.Stage == workspace.StepByStep:
			p.do(workspace.GoToStep(p.StepOfBit(pressed)))
		case p.Capture != nil:
			p.In.Dragging, p.anchor = "bits range", pressed
			p.do(workspace.SelectRange{})
			p.do(workspace.SelectBit(pressed))
		case p.Playing:
			p.do(workspace.SelectBit(pressed))
		default:
			p.do(workspace.Flip(pressed))
		}
	}
	if p.In.Dragging == "bits range" && p.Capture != nil && (bit != p.anchor || v.Schema == nil || p.Capture.Range.Width > 0 && p.In.At != p.In.PressAt) {
		p.do(workspace.Between(min(p.anchor, v.Bits()-1), bit))
	}
}

// path shows the layers from the datagram to the message. Each opens its own bytes.
func (p *packetPanel) path(row ui.Box) {
	v := &p.View
	row = row.Inset(4, 0)
	for i, name := range v.Path {
		if i > 0 {
			p.TextCentred(row.CutLeft(10), ui.Body, ui.Faint, "›")
		}
		room := row.W - 70*float64(len(v.Path)-1-i) - 14
		step := ui.Button{Label: p.Shorten(ui.Body, strings.ReplaceAll(name, ">", "›"), room), Hint: "Show the bytes of " + name + ".", On: i == v.Step, Quiet: true}
		if p.Button(&row, step) {
			p.do(workspace.ShowLayer(i + 1))
		}
		p.Places[fmt.Sprint("layer ", i+1)] = p.Places[step.Label]
	}
}
