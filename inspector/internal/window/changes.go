package window

import (
	"fmt"
	"math"
	"slices"

	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
)

type changesPanel struct {
	*frame
	scroll ui.Scroll
	anchor int // the bit where a drag began
}

func init() {
	register(func(f *frame) panel { return &changesPanel{frame: f} }, kind{
		name: "changes", label: "Changes", hint: "How often each bit changes from one packet to the next.",
		slot: stageSlot, order: 4, stage: workspace.ChangeMap, applies: captureStage(workspace.ChangeMap),
	})
}

// heat runs from dark blue for a bit that never changes to yellow for one that always does.
func heat(rate float64) ui.Colour {
	stops := []ui.Colour{ui.RGB(0x1c2540), ui.RGB(0x3f6fb5), mint, yellow}
	at := math.Sqrt(ui.Clamp(rate, 0, 1)) * float64(len(stops)-1)
	i := min(int(at), len(stops)-2)
	c := stops[i]
	for k := range 3 {
		c[k] += (stops[i+1][k] - c[k]) * float32(at-float64(i))
	}
	return c
}

// show draws a bar for each bit of the flow, in wire order. A field shows as
// a slope from its busy low bit down to its quiet high one.
func (p *changesPanel) show(_, b ui.Box) {
	c, v := p.Capture, &p.View
	plot := c.Plot()
	if !v.Present {
		p.Notice(b, ui.Muted, p.whyNoWorld())
		return
	}
	if plot == nil {
		return
	} else if plot.Packets < 2 {
		p.Notice(b, ui.Muted, "The map of changing bits needs two packets or more in one flow.")
		return
	}
	b = b.Inset(ui.Pad, 4)
	p.Paragraph(&b, ui.Small, ui.Muted, fmt.Sprintf(
		"How often each bit changes, over %s. Flat is a constant. A slope is a number, tallest at its low bit; a cliff is where the next field starts. Drag over bars to read them.",
		describe.Count(plot.Packets, "packet")))
	const cell, rowHeight, barHeight = 8, 62, 42
	perRow := max(1, int((b.W-ui.ScrollbarWidth)/(8*cell+2)))
	bytes := len(plot.Rates) / 8
	for bytes > len(v.Data) && slices.Max(plot.Rates[bytes*8-8:bytes*8]) == 0 { // the tail of one long packet
		bytes--
	}
	p.List("changes", &p.scroll, b, (bytes+perRow-1)/perRow, rowHeight, func(row int, area ui.Box) {
		for i := row * perRow; i < min(bytes, (row+1)*perRow); i++ {
			x := area.X + float64(i%perRow)*(8*cell+2)
			p.Fill(ui.Rect(x, area.Y+4+barHeight, 8*cell, 1), ui.Faint)
			p.Text(ui.Rect(x, area.Y+5+barHeight, 8*cell, 13), ui.Small, ui.Faint, fmt.Sprint("byte ", i+v.Skip))
			for bit := i * 8; bit < i*8+8; bit++ {
				p.changeBar(ui.Rect(x+float64(bit%8)*cell, area.Y+4, cell, barHeight), bit, c.ChangeRate(v, bit))
			}
		}
	})
}

func (p *changesPanel) changeBar(b ui.Box, bit int, rate float64) {
	if p.Capture.Range.Has(bit) {
		p.Fill(b, ui.Accent.Alpha(0.35))
	}
	h := math.Ceil(math.Sqrt(rate) * b.H) // so that rare changes still show
	p.Fill(ui.Rect(b.X, b.Bottom()-h, b.W-1, h), heat(rate))
	if p.Hovering(b) {
		p.Hint = fmt.Sprintf("Bit %d changes in %s%% of packets.", bit, describe.Number(rate*100))
	}
	if p.Clicked(b) {
		p.In.Dragging, p.anchor = "changes range", bit
		p.do(workspace.Between(bit, bit))
	} else if p.In.Dragging == "changes range" && b.Inset(-1, -10).Has(p.In.At) {
		p.do(workspace.Between(p.anchor, bit))
	}
}
