package window

import (
	"cmp"
	"math"

	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/view"
)

// A camera is the part of the world on show. The zero value fits it all.
type camera struct {
	zoom float64  // over what fits; 0 means 1
	pan  ui.Point // in world units
	// lo and hi are what fits. They follow the motion's bounds unless frozen.
	lo, hi ui.Point
	frozen bool
}

// A projection maps the world into a box on screen. The world's second axis points up.
type projection struct {
	area   ui.Box
	centre ui.Point
	scale  float64 // layout units to a world unit
}

func (proj projection) place(x, y float64) ui.Point {
	return proj.area.Centre().Add(ui.Pt(x-proj.centre.X, proj.centre.Y-y).Times(proj.scale))
}

func (proj projection) world(pt ui.Point) ui.Point {
	d := pt.Sub(proj.area.Centre()).Times(1 / proj.scale)
	return ui.Pt(proj.centre.X+d.X, proj.centre.Y-d.Y)
}

func (c *camera) projection(area ui.Box, w *view.World) projection {
	if !c.frozen {
		c.lo, c.hi = ui.Pt(w.Min[0], w.Min[1]), ui.Pt(w.Max[0], w.Max[1])
	}
	span := c.hi.Sub(c.lo)
	least := cmp.Or(max(span.X, span.Y)/8, 10)
	scale := max(1, min(area.W-20, (area.H-20)*max(span.X, least)/max(span.Y, least))) / max(span.X, least)
	return projection{area, c.lo.Toward(c.hi, 0.5).Add(c.pan), scale * cmp.Or(c.zoom, 1)}
}

// steerCamera pans with a drag and zooms about the mouse with the wheel.
func (p *worldPanel) steerCamera(id string, proj projection) {
	c := &p.camera
	if p.Dragged(id, proj.area) && p.In.At.Sub(p.In.PressAt).Length() > 3 {
		c.pan = c.pan.Add(ui.Pt(-p.In.Moved.X, p.In.Moved.Y).Times(1 / proj.scale))
	}
	if p.Hovering(proj.area) && p.In.Wheel != 0 {
		before := cmp.Or(c.zoom, 1)
		c.zoom = ui.Clamp(before*math.Pow(1.2, p.In.Wheel), 1e-3, 1e6)
		c.pan = c.pan.Add(proj.world(p.In.At).Sub(proj.centre).Times(1 - before/c.zoom))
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
