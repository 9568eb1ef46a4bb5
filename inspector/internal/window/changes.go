package window

import (
	"fmt"
	"math"
	"slices"

	"bitlens/inspector/internal/describe"
)

// heat runs from dark blue for a bit that never changes to yellow for one that always does.
func heat(rate float64) colour {
	stops := []colour{rgb(0x1c2540), rgb(0x3f6fb5), mint, yellow}
	at := math.Sqrt(clamp(rate, 0, 1)) * float64(len(stops)-1)
	i := min(int(at), len(stops)-2)
	c := stops[i]
	for k := range 3 {
		c[k] += (stops[i+1][k] - c[k]) * float32(at-float64(i))
	}
	return c
}

// changes draws a bar for each bit of the flow, in wire order. A field shows as
// a slope from its busy low bit down to its quiet high one.
func (g *game) changes(b box) {
	c, v := g.Capture, &g.View
	plot := c.Plot()
	if !v.Present {
		g.notice(b, muted, g.whyNoWorld())
		return
	}
	if plot == nil || plot.Packets < 2 {
		g.notice(b, muted, "The map of changing bits needs two packets or more in one flow.")
		return
	}
	b = b.inset(pad, 4)
	g.paragraph(&b, small, muted, fmt.Sprintf(
		"How often each bit changes, over %s. Flat is a constant. A slope is a number, tallest at its low bit; a cliff is where the next field starts. Drag over bars to read them.",
		describe.Count(plot.Packets, "packet")))
	const cell, rowHeight, barHeight = 8, 62, 42
	perRow := max(1, int((b.w-scrollbarWidth)/(8*cell+2)))
	bytes := len(plot.Rates) / 8
	for bytes > len(v.Data) && slices.Max(plot.Rates[bytes*8-8:bytes*8]) == 0 { // the tail of one long packet
		bytes--
	}
	g.rows("changes", &g.scrolls.changes, b, (bytes+perRow-1)/perRow, rowHeight, func(row int, area box) {
		for i := row * perRow; i < min(bytes, (row+1)*perRow); i++ {
			x := area.x + float64(i%perRow)*(8*cell+2)
			g.fill(box{x, area.y + 4 + barHeight, 8 * cell, 1}, faint)
			g.text(box{x, area.y + 5 + barHeight, 8 * cell, 13}, small, faint, fmt.Sprint("byte ", i+c.Skip))
			for bit := i * 8; bit < i*8+8; bit++ {
				g.changeBar(box{x + float64(bit%8)*cell, area.y + 4, cell, barHeight}, bit, c.ChangeRate(v, bit))
			}
		}
	})
}

func (g *game) changeBar(b box, bit int, rate float64) {
	if r := g.Capture.Range; bit >= r.Start && bit < r.Start+r.Width {
		g.fill(b, accent.alpha(0.35))
	}
	h := math.Ceil(math.Sqrt(rate) * b.h) // so that rare changes still show
	g.fill(box{b.x, b.bottom() - h, b.w - 1, h}, heat(rate))
	if g.hovering(b) {
		g.hint = fmt.Sprintf("Bit %d changes in %s%% of packets.", bit, describe.Number(rate*100))
	}
	if g.clicked(b) {
		g.in.dragging, g.packet.anchor = "changes range", bit
		g.SelectRange(bit, bit)
	} else if g.in.dragging == "changes range" && b.inset(-1, -10).has(g.in.at) {
		g.SelectRange(g.packet.anchor, bit)
	}
}
