package window

import (
	"math"

	"bitlens/inspector/internal/workspace"
	"bitlens/scenes"
)

// Above these numbers of entities, detail would only hide them.
const (
	mostArrows = 128
	mostBodies = 1000
)

func position(l lens, w *workspace.World, s *scenes.State, entity int) point {
	return l.place(s.Columns[w.Axes[0]][entity], s.Columns[w.Axes[1]][entity])
}

// A look is how one state's entities are drawn.
type look struct {
	lens
	world  *workspace.World
	state  *scenes.State
	trails *workspace.Trails
	tint   colour
	radius float64
	hollow bool
	arrows bool
}

func (g *game) entities(l lens, s side) {
	w := s.world
	count := len(w.Shown.Live)
	radius := math.Round(clamp(min(l.view.w, l.view.h)/math.Sqrt(float64(count))/5*max(1, g.world.camera.zoom), 1, 4)*2) / 2
	moves := w.Sends(w.Axes[0]+scenes.VX) || w.Sends(scenes.Speed) || w.Sends(scenes.Heading) && w.Fields[0] == nil
	truth := look{l, w, w.Truth, w.TruthTrails, trueColour, radius + 1, true, g.world.arrows && (!s.received || moves)}
	shown := look{l, w, w.Shown, w.ShownTrails, s.tint, radius, false, g.world.arrows && moves}
	g.world.solid = g.world.solid || w.Truth != nil && tumbles(w.Truth)
	if s.truth {
		g.trailLines(truth)
	}
	if s.received {
		g.trailLines(shown)
	}
	for e := 0; s.truth && s.received && e < count; e++ {
		if w.Truth.Live[e] && w.Shown.Live[e] {
			g.line(position(l, w, w.Truth, e), position(l, w, w.Shown, e), 1, warning)
		}
	}
	if s.received {
		g.marks(shown)
		g.landings(shown)
	}
	if s.truth {
		g.marks(truth)
	}
	if s.received {
		g.label(shown)
	} else {
		g.label(truth)
	}
}

func tumbles(s *scenes.State) bool {
	return s.Live[0] && math.Abs(s.Columns[scenes.QX][0]*s.Columns[scenes.QZ][0]) > 1e-3
}

func (g *game) trailLines(k look) {
	if !g.world.trails {
		return
	}
	for e, live := range k.state.Live {
		selected := e == g.Selection.Entity
		if !live || !selected && len(k.state.Live) > mostArrows {
			continue
		}
		from, strength := position(k.lens, k.world, k.state, e), 0.55
		if selected {
			strength = 1
		}
		for age, p := range k.trails.Of(e) {
			to, tint := k.place(p.X, p.Y), k.tint.alpha(strength*(1-age*0.85))
			g.line(from, to, 1, tint)
			if !k.hollow && g.Capture != nil && to != from {
				g.disc(to, 1.5, tint)
			}
			if from = to; p.Jumped && g.Capture == nil {
				break
			}
		}
	}
}

func (g *game) marks(k look) {
	w, count := k.world, len(k.state.Live)
	bodies := (g.world.solid || w.Sends(scenes.QW) || w.Sends(scenes.SX)) && count <= mostBodies
	faces := w.Sends(scenes.Heading) && w.Fields[0] != nil && count <= mostBodies
	dot := g.atlas.ring(k.radius, 0)
	if k.hollow && k.radius > 2 {
		dot = g.atlas.ring(k.radius, k.radius-1.5)
	} else if k.hollow {
		dot = g.atlas.ring(k.radius-1, 0)
	}
	visible := k.view.inset(-20, -20)
	for e, live := range k.state.Live {
		at := position(k.lens, w, k.state, e)
		if live && !k.hollow && !k.view.has(at) && count <= mostArrows && g.world.camera.zoom <= 1 && !math.IsNaN(at.x+at.y) {
			g.offView(k, at)
		}
		if !live || !visible.has(at) {
			continue
		}
		if bodies {
			g.body(k, e, at)
		}
		if !bodies || k.radius > 3 {
			g.sprite(dot, at, k.tint)
		}
		if faces {
			sin, cos := math.Sincos(k.state.Columns[scenes.Heading][e] * math.Pi / 180)
			g.line(at, at.add(point{cos, -sin}.times(k.radius+6)), 2, k.tint)
		}
		if k.arrows && (count <= mostArrows || e == g.Selection.Entity) {
			g.velocity(k, e, at, k.tint.alpha(0.7))
		}
		if w.Clamped(e) && count <= mostBodies {
			g.outline(around(point{math.Round(at.x), math.Round(at.y)}, math.Round(k.radius+4)), 1, warning)
		} else if w.Clamped(e) {
			g.fill(around(at, k.radius), warning)
		}
	}
}

// offView points from the edge of the picture at an entity that is beyond it.
func (g *game) offView(k look, at point) {
	edge := k.view.inset(2, 2)
	tip := point{clamp(at.x, edge.x, edge.right()), clamp(at.y, edge.y, edge.bottom())}
	d := point{clamp(at.x-tip.x, -1, 1), clamp(at.y-tip.y, -1, 1)}
	base, side := tip.sub(d.times(7)), point{-d.y, d.x}.times(4)
	g.triangle(tip, base.add(side), base.sub(side), k.tint)
}

func (g *game) velocity(k look, e int, at point, tint colour) {
	axes := k.world.Axes
	v := point{k.state.Columns[scenes.VX+axes[0]][e], -k.state.Columns[scenes.VX+axes[1]][e]}.times(k.scale)
	if length := v.length(); length > k.radius+3 {
		g.arrow(at.add(v.times(k.radius/length)), at.add(v.times(min(1, 80/length))), 1, tint)
	}
}

// body draws a box that shows rotation and scale, seen from above. Its front has a thicker edge.
func (g *game) body(k look, e int, at point) {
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
		unit = clamp(min(k.view.w, k.view.h)/80*max(1, g.world.camera.zoom), 2, 12)
	}
	var arms [3]point
	for i, axis := range rotated {
		size := unit * clamp(c[scenes.SX+scenes.Column(i)][e], -8, 8)
		if k.world.Sends(scenes.QW) && !k.world.Sends(scenes.SX) && len(k.state.Live) <= mostArrows {
			size = unit * 3 // alike on both sides, since it is the rotation that is compared
		}
		arms[i] = point{axis[k.world.Axes[0]], -axis[k.world.Axes[1]]}.times(size)
	}
	corner := func(n int) point {
		p := at
		for i, arm := range arms {
			p = p.add(arm.times(float64(n>>i&1*2 - 1)))
		}
		return p
	}
	for n := range 8 {
		for i := range arms {
			if n>>i&1 == 0 && n&1 == 1 {
				g.line(corner(n), corner(n|1<<i), 1.5, k.tint)
			} else if n>>i&1 == 0 {
				g.line(corner(n), corner(n|1<<i), 1, k.tint.alpha(0.55))
			}
		}
	}
}

// landings shows where flipped bits put each entity that they move.
func (g *game) landings(k look) {
	w, intact := k.world, k
	if w.Landed == nil {
		return
	}
	k.state, k.tint = w.Landed, accent
	for e, live := range w.Landed.Live {
		if !live || !w.Moved(e) {
			continue
		}
		to := position(k.lens, w, w.Landed, e)
		edge := k.view.inset(10, 10)
		inside := point{clamp(to.x, edge.x, edge.right()), clamp(to.y, edge.y, edge.bottom())}
		if math.IsNaN(to.x + to.y) {
			continue
		}
		if e < len(w.Shown.Live) && w.Shown.Live[e] {
			g.arrow(position(k.lens, w, intact.state, e), inside, 1.5, accent)
		}
		g.triangle(inside.add(point{0, -7}), inside.add(point{7, 0}), inside.add(point{-7, 0}), accent)
		g.triangle(inside.add(point{0, 7}), inside.add(point{7, 0}), inside.add(point{-7, 0}), accent)
		g.velocity(k, e, inside, accent)
		if w.Sends(scenes.QW) || w.Sends(scenes.SX) {
			g.body(k, e, inside)
		}
		if e == g.Selection.Entity && inside == to {
			g.tag(k.view, inside.add(point{0, 24}), accent, "with the flip")
		} else if e == g.Selection.Entity {
			g.tag(k.view, inside.add(point{0, 24}), accent, "with the flip: out of view")
		}
	}
}

// label rings and names the selected entity.
func (g *game) label(k look) {
	e := g.Selection.Entity
	if e < 0 || e >= len(k.state.Live) || !k.state.Live[e] {
		return
	}
	if at := position(k.lens, k.world, k.state, e); k.view.has(at) {
		g.spots["selected"] = around(at, 4)
		g.ring(at, 11, 1.5, accent)
		g.tag(k.view, at.add(point{0, -4}), accent, "entity "+g.EntityName(e))
	}
}

// tag writes a label above and beside a point, kept inside a view.
func (g *game) tag(view box, at point, tint colour, text string) {
	b := box{0, clamp(at.y-20, view.y, view.bottom()-15), min(140, g.measure(small, text)) + 6, 15}
	b.x = clamp(at.x+9, view.x, view.right()-b.w)
	g.fill(b, background.alpha(0.75))
	g.text(b.inset(3, 0), small, tint, text)
}
