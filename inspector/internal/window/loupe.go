package window

import (
	"math"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/view"
	"bitlens/inspector/internal/workspace"
)

// loupeBox returns where the loupe goes: at the foot of the line between two
// sides, or in a corner of one. It is empty if there is no loupe.
func (p *worldPanel) loupeBox(stage ui.Box) ui.Box {
	e, w := p.Selection.Entity, p.World
	if !p.loupe || w.Sent == nil || e < 0 || !w.Sent.Live[e] || !w.Held.Live[e] || stage.H < 150 {
		return ui.Box{}
	}
	side := math.Round(ui.Clamp(stage.H*0.36, 118, 220))
	b := ui.Rect(math.Round(stage.Centre().X-side/2), stage.Bottom()-side-4, side, side)
	if p.Stage == workspace.Overlay {
		b.X = stage.Right() - side - 4
	}
	return b
}

// magnify shows the selected entity as of the last packet: its true position,
// what the receiver holds, the values that can be sent, and the threshold.
func (p *worldPanel) magnify(b ui.Box, w *view.World) {
	p.Clip(b)
	p.Fill(b, ui.Black)
	p.Outline(b, 1, ui.Accent.Alpha(0.6))
	p.Name("loupe", b.Inset(2, 2))
	p.Tip(b, "The selected entity in the last packet. Only the crossings of the grid can be sent; nothing is sent while the true value stays in the box.")
	b = b.Inset(1, 1)
	title, foot := b.CutTop(15).Inset(4, 0), b.CutBottom(15).Inset(4, 0)

	e := p.Selection.Entity
	truth, held := ground(w, w.Sent, e), ground(w, w.Held, e)
	if w.Fields[0] == nil { // positions come from adding up velocities
		truth, held = ground(w, w.Truth, e), ground(w, w.Shown, e)
	}
	var step, threshold [2]float64
	for i, f := range w.Fields {
		if f != nil {
			step[i], threshold[i] = f.Step, f.Threshold
		}
	}
	off := held.Sub(truth)
	span := max(2.6*max(step[0], step[1]), 3.2*max(threshold[0], threshold[1]), 1e-6)
	for span < 1.5*max(math.Abs(off.X), math.Abs(off.Y)) && span < 1e30 {
		span *= 2
	}
	proj := projection{b, truth.Toward(held, 0.5), b.H / span}
	p.Text(title, ui.Small, ui.Accent, "loupe")
	p.TextRight(title, ui.Small, ui.Ink, "off by "+describe.Number(off.Length()))

	p.Clip(b)
	gridded := p.grid(proj, w.Fields[0], 0, 0.55)
	gridded = p.grid(proj, w.Fields[1], 1, 0.55) || gridded
	at := proj.place(held.X, held.Y)
	boxed := max(threshold[0], threshold[1])*proj.scale > 3
	if boxed {
		size := ui.Pt(threshold[0], threshold[1]).Times(proj.scale)
		zone := ui.Rect(math.Round(at.X-size.X), math.Round(at.Y-size.Y), math.Round(2*size.X), math.Round(2*size.Y))
		p.Fill(zone, receivedColour.Alpha(0.1))
		p.Dashes(zone, receivedColour.Alpha(0.8))
	}
	p.Line(at, proj.place(truth.X, truth.Y), 1.5, ui.Warning)
	p.Disc(at, 4, receivedColour)
	p.Ring(proj.place(truth.X, truth.Y), 5, 1.5, trueColour)

	p.Clip(foot)
	if gridded {
		p.Write(&foot, ui.Small, ui.Muted, p.Fitting(ui.Small, foot.W-60, "grid: steps", "steps"))
	}
	if boxed {
		p.TextRight(foot, ui.Small, receivedColour, p.Fitting(ui.Small, foot.W, "box: threshold", "threshold"))
	} else {
		p.TextRight(foot, ui.Small, ui.Muted, p.Fitting(ui.Small, foot.W, describe.Number(span)+" units high", ""))
	}
}

// grid draws a line at each value that a field can send, if they can be told apart.
func (p *worldPanel) grid(proj projection, f *schema.Field, axis int, strength float64) bool {
	if f == nil || f.Step*proj.scale < 4 {
		return false
	}
	centre, reach := [2]float64{proj.centre.X, proj.centre.Y}[axis], max(proj.area.W, proj.area.H)/proj.scale
	nearest, _ := f.Coding.Encode(centre)
	origin, lines := f.Coding.Decode(nearest), int(min(reach/f.Step, 2000))+1
	for i := -lines; i <= lines; i++ {
		v := origin + float64(i)*f.Step
		switch at := proj.place(v, v); {
		case v < f.Min-f.Step/2 || v > f.Max+f.Step/2:
		case axis == 0:
			p.Fill(ui.Rect(math.Round(at.X), proj.area.Y, 1, proj.area.H), fieldColour(f).Alpha(strength))
		default:
			p.Fill(ui.Rect(proj.area.X, math.Round(at.Y), proj.area.W, 1), fieldColour(f).Alpha(strength))
		}
	}
	return true
}
