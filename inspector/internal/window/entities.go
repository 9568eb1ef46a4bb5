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

// ground returns where an entity is along the world's two axes, and position where that is on screen.
func ground(w *view.World, s *scenes.State, entity int) ui.Point {
	return ui.Pt(s.Columns[w.Axes[0]][entity], s.Columns[w.Axes[1]][entity])
}

func position(proj projection, w *view.World, s *scenes.State, entity int) ui.Point {
	at := ground(w, s, entity)
	return proj.place(at.X, at.Y)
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

func (p *worldPanel) entities(proj projection, s side) {
	w := s.world
	count := len(w.Shown.Live)
	radius := math.Round(ui.Clamp(min(proj.area.W, proj.area.H)/math.Sqrt(float64(count))/5*max(1, p.camera.zoom), 1, 4)*2) / 2
	moves := w.Sends(w.Axes[0]+scenes.VX) || w.Sends(scenes.Speed) || w.Sends(scenes.Heading) && w.Fields[0] == nil
	truth := entityStyle{proj, w, w.Truth, w.TruthTrails, trueColour, radius + 1, true, p.arrows && (!s.received || moves)}
	shown := entityStyle{proj, w, w.Shown, w.ShownTrails, s.tint, radius, false, p.arrows && moves}
	p.solid = p.solid || w.Truth != nil && tumbles(w.Truth)
	if s.truth {
		p.trailLines(truth)
	}
	if s.received {
		p.trailLines(shown)
	}
	for e := 0; s.truth && s.received && e < count; e++ {
		if w.Truth.Live[e] && w.Shown.Live[e] {
			p.Line(position(proj, w, w.Truth, e), position(proj, w, w.Shown, e), 1, ui.Warning)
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

func (p *worldPanel) trailLines(style entityStyle) {
	if !p.trails {
		return
	}
	for e, live := range style.state.Live {
		selected := e == p.Selection.Entity
		if !live || !selected && len(style.state.Live) > mostArrows {
			continue
		}
		from, strength := position(style.projection, style.world, style.state, e), 0.55
		if selected {
			strength = 1
		}
		for age, pt := range style.trails.Of(e) {
			to, tint := style.place(pt.X, pt.Y), style.tint.Alpha(strength*(1-age*0.85))
			p.Line(from, to, 1, tint)
			if !style.hollow && p.Capture != nil && to != from {
				p.Disc(to, 1.5, tint)
			}
			if from = to; pt.Jumped && p.Capture == nil {
				break
			}
		}
	}
}

// bodies tells whether the entities are drawn as cubes.
func (p *worldPanel) bodies(style entityStyle) bool {
	return (p.solid || style.world.Sends(scenes.QW) || style.world.Sends(scenes.SX)) && len(style.state.Live) <= mostBodies
}

func (p *worldPanel) marks(style entityStyle) {
	w, count := style.world, len(style.state.Live)
	bodies := p.bodies(style)
	faces := w.Sends(scenes.Heading) && w.Fields[0] != nil && count <= mostBodies
	dot := p.Dot(style.radius, 0)
	if style.hollow && style.radius > 2 {
		dot = p.Dot(style.radius, style.radius-1.5)
	} else if style.hollow {
		dot = p.Dot(style.radius-1, 0)
	}
	visible := style.area.Inset(-20, -20)
	for e, live := range style.state.Live {
		at := position(style.projection, w, style.state, e)
		if live && !style.hollow && !style.area.Has(at) && count <= mostArrows && p.camera.zoom <= 1 && !math.IsNaN(at.X+at.Y) {
			p.offView(style, at)
		}
		if !live || !visible.Has(at) {
			continue
		}
		if bodies {
			p.cube(style, e, at)
		}
		if !bodies || style.radius > 3 {
			p.Sprite(dot, at, style.tint)
		}
		if faces {
			sin, cos := math.Sincos(style.state.Columns[scenes.Heading][e] * math.Pi / 180)
			p.Line(at, at.Add(ui.Pt(cos, -sin).Times(style.radius+6)), 2, style.tint)
		}
		if style.arrows && (count <= mostArrows || e == p.Selection.Entity) {
			p.velocity(style, e, at, style.tint.Alpha(0.7))
		}
		if w.Clamped(e) && count <= mostBodies {
			p.Outline(ui.Around(ui.Pt(math.Round(at.X), math.Round(at.Y)), math.Round(style.radius+4)), 1, ui.Warning)
		} else if w.Clamped(e) {
			p.Fill(ui.Around(at, style.radius), ui.Warning)
		}
	}
}

// offView points from the edge of the picture at an entity that is beyond it.
func (p *worldPanel) offView(style entityStyle, at ui.Point) {
	tip := style.area.Inset(2, 2).Nearest(at)
	d := ui.Pt(ui.Clamp(at.X-tip.X, -1, 1), ui.Clamp(at.Y-tip.Y, -1, 1))
	base, side := tip.Sub(d.Times(7)), ui.Pt(-d.Y, d.X).Times(4)
	p.Triangle(tip, base.Add(side), base.Sub(side), style.tint)
}

func (p *worldPanel) velocity(style entityStyle, e int, at ui.Point, tint ui.Colour) {
	axes := style.world.Axes
	v := ui.Pt(style.state.Columns[scenes.VX+axes[0]][e], -style.state.Columns[scenes.VX+axes[1]][e]).Times(style.scale)
	if length := v.Length(); length > style.radius+3 {
		p.Arrow(at.Add(v.Times(style.radius/length)), at.Add(v.Times(min(1, 80/length))), 1, tint)
	}
}

// cube draws a box that shows rotation and scale, seen from above. Its front has a thicker edge.
func (p *worldPanel) cube(style entityStyle, e int, at ui.Point) {
	c := style.state.Columns
	x, y, z, w := c[scenes.QX][e], c[scenes.QY][e], c[scenes.QZ][e], c[scenes.QW][e]
	rotated := [3][3]float64{ // where each of the body's axes points
		{1 - 2*(y*y+z*z), 2 * (x*y + z*w), 2 * (x*z - y*w)},
		{2 * (x*y - z*w), 1 - 2*(x*x+z*z), 2 * (y*z + x*w)},
		{2 * (x*z + y*w), 2 * (y*z - x*w), 1 - 2*(x*x+y*y)},
	}
	unit := style.radius
	if style.hollow {
		unit--
	}
	if unit > 3 {
		unit = ui.Clamp(min(style.area.W, style.area.H)/80*max(1, p.camera.zoom), 2, 12)
	}
	var arms [3]ui.Point
	for i, axis := range rotated {
		size := unit * ui.Clamp(c[scenes.SX+scenes.Column(i)][e], -8, 8)
		if style.world.Sends(scenes.QW) && !style.world.Sends(scenes.SX) && len(style.state.Live) <= mostArrows {
			size = unit * 3 // alike on both sides, since it is the rotation that is compared
		}
		arms[i] = ui.Pt(axis[style.world.Axes[0]], -axis[style.world.Axes[1]]).Times(size)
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
				p.Line(corner(n), corner(n|1<<i), 1.5, style.tint)
			} else if n>>i&1 == 0 {
				p.Line(corner(n), corner(n|1<<i), 1, style.tint.Alpha(0.55))
			}
		}
	}
}

// landings shows where flipped bits put each entity that they move.
func (p *worldPanel) landings(style entityStyle) {
	w := style.world
	if w.Landed == nil {
		return
	}
	style.state, style.tint = w.Landed, ui.Accent
	for e, live := range w.Landed.Live {
		if !live || !w.Moved(e) {
			continue
		}
		to := position(style.projection, w, w.Landed, e)
		inside := style.area.Inset(10, 10).Nearest(to)
		if math.IsNaN(to.X + to.Y) {
			continue
		}
		if e < len(w.Shown.Live) && w.Shown.Live[e] {
			p.Arrow(position(style.projection, w, w.Shown, e), inside, 1.5, ui.Accent)
		}
		p.Triangle(inside.Add(ui.Pt(0, -7)), inside.Add(ui.Pt(7, 0)), inside.Add(ui.Pt(-7, 0)), ui.Accent)
		p.Triangle(inside.Add(ui.Pt(0, 7)), inside.Add(ui.Pt(7, 0)), inside.Add(ui.Pt(-7, 0)), ui.Accent)
		p.velocity(style, e, inside, ui.Accent)
		if w.Sends(scenes.QW) || w.Sends(scenes.SX) {
			p.cube(style, e, inside)
		}
		if e == p.Selection.Entity && inside == to {
			p.tag(style.area, inside.Add(ui.Pt(0, 24)), ui.Accent, "with the flip")
		} else if e == p.Selection.Entity {
			p.tag(style.area, inside.Add(ui.Pt(0, 24)), ui.Accent, "with the flip: out of view")
		}
	}
}

// label rings and names the selected entity.
func (p *worldPanel) label(style entityStyle) {
	p.nameAll(style)
	e := p.Selection.Entity
	if e < 0 || e >= len(style.state.Live) || !style.state.Live[e] {
		return
	}
	if at := position(style.projection, style.world, style.state, e); style.area.Has(at) {
		p.Places["selected"] = ui.Around(at, 4)
		p.Ring(at, 11, 1.5, ui.Accent)
		p.tag(style.area, at.Add(ui.Pt(0, -4)), ui.Accent, "entity "+p.EntityName(e))
	}
}

// nameAll gives a capture's entities their ids, if there are few enough to read.
func (p *worldPanel) nameAll(style entityStyle) {
	if p.Capture == nil || len(style.state.Live) > mostArrows {
		return
	}
	gap := 8.0
	if p.bodies(style) {
		gap = 20
	}
	var taken []ui.Box
	for e, live := range style.state.Live {
		if !live || len(taken) == mostNames {
			continue
		}
		at, name := position(style.projection, style.world, style.state, e), p.EntityName(e)
		b := ui.Rect(at.X+gap, at.Y+2, min(90, p.Measure(ui.Small, name)), 14)
		if b.Right() > style.area.Right() {
			b.X = at.X - gap - b.W
		}
		b.Y = min(b.Y, style.area.Bottom()-b.H)
		if e != p.Selection.Entity && style.area.Has(at) && !slices.ContainsFunc(taken, b.Overlaps) {
			taken = append(taken, b)
			p.Text(b, ui.Small, ui.Muted, name)
		}
	}
}

// tag writes a label above and beside a point, inside a view and clear of the loupe.
func (p *worldPanel) tag(area ui.Box, at ui.Point, tint ui.Colour, text string) {
	b := ui.Rect(at.X+9, ui.Clamp(at.Y-20, area.Y, area.Bottom()-15), min(140, p.Measure(ui.Small, text))+6, 15)
	if b.Right() > area.Right() || b.Overlaps(p.loupeArea) {
		b.X = max(area.X, at.X-9-b.W)
	}
	p.Fill(b, ui.Background.Alpha(0.75))
	p.Text(b.Inset(3, 0), ui.Small, tint, text)
}
