package window

import (
	"math"
	"slices"

	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/view"
	"bitlens/scenes"
)

// Above these numbers of entities, detail would only hide them.
const (
	mostNames  = 24
	mostArrows = 128
	mostBodies = 1000
)

func position(l projection, w *view.World, s *scenes.State, entity int) ui.Point {
	return l.place(s.Columns[w.Axes[0]][entity], s.Columns[w.Axes[1]][entity])
}

// An entityStyle is how one state's entities are drawn.
type entityStyle struct {
	projection
	world  *view.World
	state  *scenes.State
	trails *view.Trails
	tint   ui.Colour
	radius float64
	hollow bool
	arrows bool
}

func (p *worldPanel) entities(l projection, s side) {
	w := s.world
	count := len(w.Shown.Live)
	radius := math.Round(ui.Clamp(min(l.area.W, l.area.H)/math.Sqrt(float64(count))/5*max(1, p.camera.zoom), 1, 4)*2) / 2
	moves := w.Sends(w.Axes[0]+scenes.VX) || w.Sends(scenes.Speed) || w.Sends(scenes.Heading) && w.Fields[0] == nil
	truth := entityStyle{l, w, w.Truth, w.TruthTrails, trueColour, radius + 1, true, p.arrows && (!s.received || moves)}
	shown := entityStyle{l, w, w.Shown, w.ShownTrails, s.tint, radius, false, p.arrows && moves}
	p.solid = p.solid || w.Truth != nil && tumbles(w.Truth)
	if s.truth {
		p.trailLines(truth)
	}
	if s.received {
		p.trailLines(shown)
	}
	for e := 0; s.truth && s.received && e < count; e++ {
		if w.Truth.Live[e] && w.Shown.Live[e] {
			p.Line(position(l, w, w.Truth, e), position(l, w, w.Shown, e), 1, ui.Warning)
		}
	}
	if s.received {
		p.marks(shown)
		p.landings(shown)
	}
	if s.truth {
		p.marks(truth)
	}
	if s.received {
		p.label(shown)
	} else {
		p.label(truth)
	}
}

func tumbles(s *scenes.State) bool {
	return s.Live[0] && math.Abs(s.Columns[scenes.QX][0]*s.Columns[scenes.QZ][0]) > 1e-3
}

func (p *worldPanel) trailLines(k entityStyle) {
	if !p.trails {
		return
	}
	for e, live := range k.state.Live {
		selected := e == p.Selection.Entity
		if !live || !selected && len(k.state.Live) > mostArrows {
			continue
		}
		from, strength := position(k.projection, k.world, k.state, e), 0.55
		if selected {
			strength = 1
		}
		for age, pt := range k.trails.Of(e) {
			to, tint := k.place(pt.X, pt.Y), k.tint.Alpha(strength*(1-age*0.85))
			p.Line(from, to, 1, tint)
			if !k.hollow && p.Capture != nil && to != from {
				p.Disc(to, 1.5, tint)
			}
			if from = to; pt.Jumped && p.Capture == nil {
				break
			}
		}
	}
}

func (p *worldPanel) marks(k entityStyle) {
	w, count := k.world, len(k.state.Live)
	bodies := (p.solid || w.Sends(scenes.QW) || w.Sends(scenes.SX)) && count <= mostBodies
	faces := w.Sends(scenes.Heading) && w.Fields[0] != nil && count <= mostBodies
	dot := p.Dot(k.radius, 0)
	if k.hollow && k.radius > 2 {
		dot = p.Dot(k.radius, k.radius-1.5)
	} else if k.hollow {
		dot = p.Dot(k.radius-1, 0)
	}
	visible := k.area.Inset(-20, -20)
	for e, live := range k.state.Live {
		at := position(k.projection, w, k.state, e)
		if live && !k.hollow && !k.area.Has(at) && count <= mostArrows && p.camera.zoom <= 1 && !math.IsNaN(at.X+at.Y) {
			p.offView(k, at)
		}
		if !live || !visible.Has(at) {
			continue
		}
		if bodies {
			p.cube(k, e, at)
		}
		if !bodies || k.radius > 3 {
			p.Sprite(dot, at, k.tint)
		}
		if faces {
			sin, cos := math.Sincos(k.state.Columns[scenes.Heading][e] * math.Pi / 180)
			p.Line(at, at.Add(ui.Pt(cos, -sin).Times(k.radius+6)), 2, k.tint)
		}
		if k.arrows && (count <= mostArrows || e == p.Selection.Entity) {
			p.velocity(k, e, at, k.tint.Alpha(0.7))
		}
		if w.Clamped(e) && count <= mostBodies {
			p.Outline(ui.Around(ui.Pt(math.Round(at.X), math.Round(at.Y)), math.Round(k.radius+4)), 1, ui.Warning)
		} else if w.Clamped(e) {
			p.Fill(ui.Around(at, k.radius), ui.Warning)
		}
	}
}

// offView points from the edge of the picture at an entity that is beyond it.
func (p *worldPanel) offView(k entityStyle, at ui.Point) {
	edge := k.area.Inset(2, 2)
	tip := ui.Pt(ui.Clamp(at.X, edge.X, edge.Right()), ui.Clamp(at.Y, edge.Y, edge.Bottom()))
	d := ui.Pt(ui.Clamp(at.X-tip.X, -1, 1), ui.Clamp(at.Y-tip.Y, -1, 1))
	base, side := tip.Sub(d.Times(7)), ui.Pt(-d.Y, d.X).Times(4)
	p.Triangle(tip, base.Add(side), base.Sub(side), k.tint)
}

func (p *worldPanel) velocity(k entityStyle, e int, at ui.Point, tint ui.Colour) {
	axes := k.world.Axes
	v := ui.Pt(k.state.Columns[scenes.VX+axes[0]][e], -k.state.Columns[scenes.VX+axes[1]][e]).Times(k.scale)
	if length := v.Length(); length > k.radius+3 {
		p.Arrow(at.Add(v.Times(k.radius/length)), at.Add(v.Times(min(1, 80/length))), 1, tint)
	}
}

// cube draws a box that shows rotation and scale, seen from above. Its front has a thicker edge.
func (p *worldPanel) cube(k entityStyle, e int, at ui.Point) {
	c := k.state.Columns
	x, y, z, w := c[scenes.QX][e], c[scenes.QY][e], c[scenes.QZ][e], c[scenes.QW][e]
	rotated := [3][3]float64{ // where each of the body's axes points
		{1 - 2*(y*y+z*z), 2 * (x*y + z*w), 2 * (x*z - y*w)},
		{2 * (x*y - z*w), 1 - 2*(x*x+z*z), 2 * (y*z + x*w)},
		{2 * (x*z + y*w), 2 * (y*z - x*w), 1 - 2*(x*x+y*y)},
	}
	unit := k.radius
	if k.hollow {
		unit--
	}
	if unit > 3 {
		unit = ui.Clamp(min(k.area.W, k.area.H)/80*max(1, p.camera.zoom), 2, 12)
	}
	var arms [3]ui.Point
	for i, axis := range rotated {
		size := unit * ui.Clamp(c[scenes.SX+scenes.Column(i)][e], -8, 8)
		if k.world.Sends(scenes.QW) && !k.world.Sends(scenes.SX) && len(k.state.Live) <= mostArrows {
			size = unit * 3 // alike on both sides, since it is the rotation that is compared
		}
		arms[i] = ui.Pt(axis[k.world.Axes[0]], -axis[k.world.Axes[1]]).Times(size)
	}
	corner := func(n int) ui.Point {
		pt := at
		for i, arm := range arms {
			pt = pt.Add(arm.Times(float64(n>>i&1*2 - 1)))
		}
		return pt
	}
	for n := range 8 {
		for i := range arms {
			if n>>i&1 == 0 && n&1 == 1 {
				p.Line(corner(n), corner(n|1<<i), 1.5, k.tint)
			} else if n>>i&1 == 0 {
				p.Line(corner(n), corner(n|1<<i), 1, k.tint.Alpha(0.55))
			}
		}
	}
}

// landings shows where flipped bits put each entity that they move.
func (p *worldPanel) landings(k entityStyle) {
	w, intact := k.world, k
	if w.Landed == nil {
		return
	}
	k.state, k.tint = w.Landed, ui.Accent
	for e, live := range w.Landed.Live {
		if !live || !w.Moved(e) {
			continue
		}
		to := position(k.projection, w, w.Landed, e)
		edge := k.area.Inset(10, 10)
		inside := ui.Pt(ui.Clamp(to.X, edge.X, edge.Right()), ui.Clamp(to.Y, edge.Y, edge.Bottom()))
		if math.IsNaN(to.X + to.Y) {
			continue
		}
		if e < len(w.Shown.Live) && w.Shown.Live[e] {
			p.Arrow(position(k.projection, w, intact.state, e), inside, 1.5, ui.Accent)
		}
		p.Triangle(inside.Add(ui.Pt(0, -7)), inside.Add(ui.Pt(7, 0)), inside.Add(ui.Pt(-7, 0)), ui.Accent)
		p.Triangle(inside.Add(ui.Pt(0, 7)), inside.Add(ui.Pt(7, 0)), inside.Add(ui.Pt(-7, 0)), ui.Accent)
		p.velocity(k, e, inside, ui.Accent)
		if w.Sends(scenes.QW) || w.Sends(scenes.SX) {
			p.cube(k, e, inside)
		}
		if e == p.Selection.Entity && inside == to {
			p.tag(k.area, inside.Add(ui.Pt(0, 24)), ui.Accent, "with the flip")
		} else if e == p.Selection.Entity {
			p.tag(k.area, inside.Add(ui.Pt(0, 24)), ui.Accent, "with the flip: out of view")
		}
	}
}

// label rings and names the selected entity.
func (p *worldPanel) label(k entityStyle) {
	p.nameAll(k)
	e := p.Selection.Entity
	if e < 0 || e >= len(k.state.Live) || !k.state.Live[e] {
		return
	}
	if at := position(k.projection, k.world, k.state, e); k.area.Has(at) {
		p.Places["selected"] = ui.Around(at, 4)
		p.Ring(at, 11, 1.5, ui.Accent)
		p.tag(k.area, at.Add(ui.Pt(0, -4)), ui.Accent, "entity "+p.EntityName(e))
	}
}

// nameAll gives a capture's entities their ids, if there are few enough to read.
func (p *worldPanel) nameAll(k entityStyle) {
	var taken []ui.Box
	for e, live := range k.state.Live {
		if !live || p.Capture == nil || len(k.state.Live) > mostArrows || len(taken) == mostNames {
			continue
		}
		at, name := position(k.projection, k.world, k.state, e), p.EntityName(e)
		b := ui.Rect(at.X+8, at.Y+2, min(90, p.Measure(ui.Small, name)), 14)
		if b.Right() > k.area.Right() {
			b.X = at.X - 8 - b.W
		}
		b.Y = min(b.Y, k.area.Bottom()-b.H)
		if e != p.Selection.Entity && k.area.Has(at) && !slices.ContainsFunc(taken, func(t ui.Box) bool { return t.Within(b).W*t.Within(b).H > 0 }) {
			taken = append(taken, b)
			p.Text(b, ui.Small, ui.Muted, name)
		}
	}
}

// tag writes a label above and beside a point, kept inside a view.
func (p *worldPanel) tag(area ui.Box, at ui.Point, tint ui.Colour, text string) {
	b := ui.Rect(0, ui.Clamp(at.Y-20, area.Y, area.Bottom()-15), min(140, p.Measure(ui.Small, text))+6, 15)
	b.X = ui.Clamp(at.X+9, area.X, area.Right()-b.W)
	p.Fill(b, ui.Background.Alpha(0.75))
	p.Text(b.Inset(3, 0), ui.Small, tint, text)
}
