package window

import (
	"image"
	"math"

	"github.com/hajimehoshi/ebiten/v2"
)

// A canvas is a list of triangles. Panels fill it during Update, and Draw only
// plays it back. Its buffers are reused, so a frame does not allocate.
type canvas struct {
	atlas    *atlas
	vertices []ebiten.Vertex
	indices  []uint32 // the same two triangles for every quad
	sections []section
	area     box // what is drawn is cut to this
}

type section struct {
	area  box
	first int // vertex
}

func (c *canvas) reset(a *atlas, area box) {
	c.atlas, c.vertices, c.sections = a, c.vertices[:0], c.sections[:0]
	c.clip(area)
}

func (c *canvas) clip(area box) {
	c.area = area
	c.sections = append(c.sections, section{area, len(c.vertices)})
}

func (c *canvas) draw(screen *ebiten.Image) {
	for n := uint32(len(c.indices) / 6 * 4); int(n) < len(c.vertices); n += 4 {
		c.indices = append(c.indices, n, n+1, n+2, n+1, n+3, n+2)
	}
	options := &ebiten.DrawTrianglesOptions{Filter: ebiten.FilterLinear, DisableMipmaps: true}
	for i, s := range c.sections {
		end := len(c.vertices)
		if i+1 < len(c.sections) {
			end = c.sections[i+1].first
		}
		k := c.atlas.scale
		area := image.Rect(int(s.area.x*k), int(s.area.y*k), int(s.area.right()*k), int(s.area.bottom()*k))
		if end > s.first && area.Overlaps(screen.Bounds()) {
			screen.SubImage(area).(*ebiten.Image).DrawTriangles32(c.vertices[s.first:end], c.indices[:(end-s.first)/4*6], c.atlas.image, options)
		}
	}
}

// quad takes its corners in reading order.
func (c *canvas) quad(corners [4]point, source box, tint colour) {
	k := c.atlas.scale
	for i, p := range corners {
		c.vertices = append(c.vertices, ebiten.Vertex{
			DstX: float32(p.x * k), DstY: float32(p.y * k),
			SrcX: float32(source.x + source.w*float64(i&1)), SrcY: float32(source.y + source.h*float64(i>>1)),
			ColorR: tint[0], ColorG: tint[1], ColorB: tint[2], ColorA: tint[3],
		})
	}
}

func (b box) corners() [4]point {
	return [4]point{{b.x, b.y}, {b.right(), b.y}, {b.x, b.bottom()}, {b.right(), b.bottom()}}
}

var solid = box{4, 4, 1, 1}

func (c *canvas) fill(b box, tint colour) {
	if b = b.within(c.area); b.w > 0 && b.h > 0 {
		c.quad(b.corners(), solid, tint)
	}
}

func (c *canvas) outline(b box, width float64, tint colour) {
	c.fill(b.cutTop(width), tint)
	c.fill(b.cutBottom(width), tint)
	c.fill(b.cutLeft(width), tint)
	c.fill(b.cutRight(width), tint)
}

func (c *canvas) triangle(a, b, d point, tint colour) { c.quad([4]point{a, b, d, d}, solid, tint) }

func (c *canvas) sprite(s *sprite, at point, tint colour) {
	c.quad(box{at.x + s.offset.x, at.y + s.offset.y, s.size.x, s.size.y}.corners(), s.source, tint)
}

func (c *canvas) disc(at point, radius float64, tint colour) { c.ring(at, radius, radius, tint) }

func (c *canvas) ring(at point, radius, width float64, tint colour) {
	if c.area.inset(-radius, -radius).has(at) {
		c.sprite(c.atlas.ring(radius, radius-width), at, tint)
	}
}

// line is smooth because it is a stretched slice through a small disc.
func (c *canvas) line(a, b point, width float64, tint colour) {
	a, b, visible := cutLine(a, b, c.area.inset(-4, -4))
	d := b.sub(a)
	length := d.length()
	if !visible || length < 1e-3 {
		return
	}
	s := c.atlas.ring(width/2+0.25, 0)
	n := point{-d.y, d.x}.times(s.size.y / 2 / length)
	c.quad([4]point{a.sub(n), b.sub(n), a.add(n), b.add(n)}, box{s.source.centre().x, s.source.y, 0, s.source.h}, tint)
}

// cutLine returns the part of a line inside a box. It also keeps the wild
// positions of a misread packet, NaN among them, away from the GPU.
func cutLine(a, b point, area box) (from, to point, visible bool) {
	if area.has(a) && area.has(b) {
		return a, b, true
	}
	d := b.sub(a)
	enter, leave := 0.0, 1.0
	for _, edge := range [4][2]float64{{-d.x, a.x - area.x}, {d.x, area.right() - a.x}, {-d.y, a.y - area.y}, {d.y, area.bottom() - a.y}} {
		switch toward, room := edge[0], edge[1]; {
		case math.IsNaN(toward+room) || math.IsInf(toward+room, 0) || toward == 0 && room < 0:
			return a, b, false
		case toward < 0:
			enter = max(enter, room/toward)
		case toward > 0:
			leave = min(leave, room/toward)
		}
	}
	from, to = a.toward(b, enter), a.toward(b, leave)
	near := area.inset(-8, -8) // rounding can throw the ends of a very long line far off
	return from, to, enter < leave && near.has(from) && near.has(to)
}

func (c *canvas) arrow(from, to point, width float64, tint colour) {
	d := to.sub(from)
	length := d.length()
	if !(length > 3) {
		return
	}
	d = d.times(min(5, length/2) / length)
	c.line(from, to, width, tint)
	c.line(to, to.sub(d).add(point{-d.y, d.x}.times(0.55)), width, tint)
	c.line(to, to.sub(d).sub(point{-d.y, d.x}.times(0.55)), width, tint)
}

func (c *canvas) dashes(b box, tint colour) {
	const dash = 4
	visible := b.within(c.area.inset(-dash, -dash))
	for x := visible.x; x < visible.right(); x += 2 * dash {
		c.fill(box{x, b.y, min(dash, visible.right()-x), 1}, tint)
		c.fill(box{x, b.bottom(), min(dash, visible.right()-x), 1}, tint)
	}
	for y := visible.y; y < visible.bottom(); y += 2 * dash {
		c.fill(box{b.x, y, 1, min(dash, visible.bottom()-y)}, tint)
		c.fill(box{b.right(), y, 1, min(dash, visible.bottom()-y)}, tint)
	}
}
