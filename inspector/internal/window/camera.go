package window

import (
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

func (l projection) place(x, y float64) ui.Point {
	return l.area.Centre().Add(ui.Pt(x-l.centre.X, l.centre.Y-y).Times(l.scale))
}

func (l projection) world(pt ui.Point) ui.Point {
	d := pt.Sub(l.area.Centre()).Times(1 / l.scale)
	return ui.Pt(l.centre.X+d.X, l.centre.Y-d.Y)
}

func (c *camera) projection(area ui.Box, w *view.World) projection {
	if !c.frozen {
		c.lo, c.hi = ui.Pt(w.Min[0], w.Min[1]), ui.Pt(w.Max[0], w.Max[1])
	}
	span := c.hi.Sub(c.lo)
	least := max(span.X, span.Y) / 8
	if least == 0 {
		least = 10
	}
	scale := max(1, min(area.W-20, (area.H-20)*max(span.X, least)/max(span.Y, least))) / max(span.X, least)
	if c.zoom != 0 {
		scale *= c.zoom
	}
	return projection{area, c.lo.Toward(c.hi, 0.5).Add(c.pan), scale}
}

// steerCamera pans with a drag and zooms about the mouse with the wheel.
func (p *worldPanel) steerCamera(id string, l projection) {
	c := &p.camera
	if p.Dragged(id, l.area) && p.In.At.Sub(p.In.PressAt).Length() > 3 {
		c.pan = c.pan.Add(ui.Pt(-p.In.Moved.X, p.In.Moved.Y).Times(1 / l.scale))
	}
	if p.Hovering(l.area) && p.In.Wheel != 0 {
		before := c.zoom
		if before == 0 {
			before = 1
		}
		c.zoom = ui.Clamp(before*math.Pow(1.2, p.In.Wheel), 1e-3, 1e6)
		c.pan = c.pan.Add(l.world(p.In.At).Sub(l.centre).Times(1 - before/c.zoom))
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
