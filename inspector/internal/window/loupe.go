package window

import (
	"math"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/workspace"
)

// loupeBox returns where the loupe goes: at the foot of the line between two
// sides, or in a corner of one. It is empty if there is no loupe.
func (g *game) loupeBox(stage box) box {
	e, w := g.Selection.Entity, g.World
	if !g.world.loupe || w.Sent == nil || e < 0 || !w.Sent.Live[e] || !w.Held.Live[e] || stage.h < 150 {
		return box{}
	}
	side := math.Round(clamp(stage.h*0.36, 118, 220))
	b := box{math.Round(stage.centre().x - side/2), stage.bottom() - side - 4, side, side}
	if g.Stage == workspace.Overlay {
		b.x = stage.right() - side - 4
	}
	return b
}

// loupe magnifies the selected entity as of the last packet: its true position,
// what the receiver holds, the values that can be sent, and the threshold.
func (g *game) loupe(b box, w *workspace.World) {
	g.clip(b)
	g.fill(b, black)
	g.outline(b, 1, accent.alpha(0.6))
	g.spot("loupe", b.inset(2, 2))
	g.explain(b, "The selected entity in the last packet. Only the crossings of the grid can be sent; nothing is sent while the true value stays in the box.")
	b = b.inset(1, 1)
	title, foot := b.cutTop(15).inset(4, 0), b.cutBottom(15).inset(4, 0)

	e := g.Selection.Entity
	truth := point{w.Sent.Columns[w.Axes[0]][e], w.Sent.Columns[w.Axes[1]][e]}
	held := point{w.Held.Columns[w.Axes[0]][e], w.Held.Columns[w.Axes[1]][e]}
	if w.Fields[0] == nil { // positions come from adding up velocities
		truth = point{w.Truth.Columns[w.Axes[0]][e], w.Truth.Columns[w.Axes[1]][e]}
		held = point{w.Shown.Columns[w.Axes[0]][e], w.Shown.Columns[w.Axes[1]][e]}
	}
	var step, threshold [2]float64
	for i, f := range w.Fields {
		if f != nil {
			step[i], threshold[i] = f.Step, f.Threshold
		}
	}
	off := held.sub(truth)
	span := max(2.6*max(step[0], step[1]), 3.2*max(threshold[0], threshold[1]), 1e-6)
	for span < 1.5*max(math.Abs(off.x), math.Abs(off.y)) && span < 1e30 {
		span *= 2
	}
	l := lens{b, truth.toward(held, 0.5), b.h / span}
	g.text(title, small, accent, "loupe")
	g.textRight(title, small, ink, "off by "+describe.Number(off.length()))

	g.clip(b)
	gridded := g.grid(l, w.Fields[0], 0, 0.55)
	gridded = g.grid(l, w.Fields[1], 1, 0.55) || gridded
	at := l.place(held.x, held.y)
	boxed := max(threshold[0], threshold[1])*l.scale > 3
	if boxed {
		size := point{threshold[0], threshold[1]}.times(l.scale)
		zone := box{math.Round(at.x - size.x), math.Round(at.y - size.y), math.Round(2 * size.x), math.Round(2 * size.y)}
		g.fill(zone, receivedColour.alpha(0.1))
		g.dashes(zone, receivedColour.alpha(0.8))
	}
	g.line(at, l.place(truth.x, truth.y), 1.5, warning)
	g.disc(at, 4, receivedColour)
	g.ring(l.place(truth.x, truth.y), 5, 1.5, trueColour)

	g.clip(foot)
	if gridded {
		g.write(&foot, small, muted, g.fitting(small, foot.w-60, "grid: steps", "steps"))
	}
	if boxed {
		g.textRight(foot, small, receivedColour, g.fitting(small, foot.w, "box: threshold", "threshold"))
	} else {
		g.textRight(foot, small, muted, g.fitting(small, foot.w, describe.Number(span)+" units high", ""))
	}
}

// grid draws a line at each value that a field can send, if they can be told apart.
func (g *game) grid(l lens, f *schema.Field, axis int, strength float64) bool {
	if f == nil || f.Step*l.scale < 4 {
		return false
	}
	centre, reach := [2]float64{l.centre.x, l.centre.y}[axis], max(l.view.w, l.view.h)/l.scale
	nearest, _ := f.Coding.Encode(centre)
	origin, lines := f.Coding.Decode(nearest), int(min(reach/f.Step, 2000))+1
	for i := -lines; i <= lines; i++ {
		v := origin + float64(i)*f.Step
		switch at := l.place(v, v); {
		case v < f.Min-f.Step/2 || v > f.Max+f.Step/2:
		case axis == 0:
			g.fill(box{math.Round(at.x), l.view.y, 1, l.view.h}, fieldColour(f).alpha(strength))
		default:
			g.fill(box{l.view.x, math.Round(at.y), l.view.w, 1}, fieldColour(f).alpha(strength))
		}
	}
	return true
}
