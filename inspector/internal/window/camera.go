package window

import (
	"math"

	"bitlens/inspector/internal/workspace"
)

// A camera is the part of the world on show. The zero value fits it all.
type camera struct {
	zoom float64 // over what fits; 0 means 1
	pan  point   // in world units
	// lo and hi are what fits. They follow the motion's bounds unless frozen.
	lo, hi point
	frozen bool
}

// A lens maps the world into a box on screen. The world's second axis points up.
type lens struct {
	view   box
	centre point
	scale  float64 // layout units to a world unit
}

func (l lens) place(x, y float64) point {
	return l.view.centre().add(point{x - l.centre.x, l.centre.y - y}.times(l.scale))
}

func (l lens) world(p point) point {
	d := p.sub(l.view.centre()).times(1 / l.scale)
	return point{l.centre.x + d.x, l.centre.y - d.y}
}

func (c *camera) lens(view box, w *workspace.World) lens {
	if !c.frozen {
		c.lo, c.hi = point{w.Min[0], w.Min[1]}, point{w.Max[0], w.Max[1]}
	}
	span := c.hi.sub(c.lo)
	least := max(span.x, span.y) / 8
	if least == 0 {
		least = 10
	}
	scale := max(1, min(view.w-20, (view.h-20)*max(span.x, least)/max(span.y, least))) / max(span.x, least)
	if c.zoom != 0 {
		scale *= c.zoom
	}
	return lens{view, c.lo.toward(c.hi, 0.5).add(c.pan), scale}
}

// steer pans with a drag and zooms about the mouse with the wheel.
func (g *game) steerCamera(id string, l lens) {
	c := &g.world.camera
	if g.dragged(id, l.view) && g.in.at.sub(g.in.pressAt).length() > 3 {
		c.pan = c.pan.add(point{-g.in.moved.x, g.in.moved.y}.times(1 / l.scale))
	}
	if g.hovering(l.view) && g.in.wheel != 0 {
		before := c.zoom
		if before == 0 {
			before = 1
		}
		c.zoom = clamp(before*math.Pow(1.2, g.in.wheel), 1e-3, 1e6)
		c.pan = c.pan.add(l.world(g.in.at).sub(l.centre).times(1 - before/c.zoom))
	}
}

// roundLength returns 1, 2 or 5 times a power of ten, up to a length.
func roundLength(most float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(most)))
	for _, k := range []float64{5, 2} {
		if k*power <= most {
			return k * power
		}
	}
	return power
}
