package ui

import (
	"image"
	"math"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"
)

// A Canvas is a list of triangles. Panels fill it during Update, and Draw only
// plays it back. Its buffers are reused, so a frame does not allocate.
type Canvas struct {
	atlas    *atlas
	vertices []ebiten.Vertex
	indices  []uint32 // the same two triangles for every quad
	sections []section
	before   []ebiten.Vertex
	Area     Box // what is drawn is cut to this
}

type section struct {
	area  Box
	first int // vertex
}

func (c *Canvas) reset(a *atlas, area Box) {
	c.atlas, c.vertices, c.sections = a, c.vertices[:0], c.sections[:0]
	c.Clip(area)
}

// Clip cuts what is drawn from now on to an area.
func (c *Canvas) Clip(area Box) {
	c.Area = area
	c.sections = append(c.sections, section{area, len(c.vertices)})
}

// remember keeps the triangles, and tells whether they are those that it kept last.
func (c *Canvas) remember() (same bool) {
	if same = slices.Equal(c.vertices, c.before); !same {
		c.before = append(c.before[:0], c.vertices...)
	}
	return same
}

func (c *Canvas) draw(screen *ebiten.Image) {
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
		area := image.Rect(int(s.area.X*k), int(s.area.Y*k), int(s.area.Right()*k), int(s.area.Bottom()*k))
		if end > s.first {
			screen.SubImage(area).(*ebiten.Image).DrawTriangles32(c.vertices[s.first:end], c.indices[:(end-s.first)/4*6], c.atlas.image, options)
		}
	}
}

// quad takes its corners in reading order.
func (c *Canvas) quad(corners [4]Point, source Box, tint Colour) {
	k := c.atlas.scale
	for i, p := range corners {
		c.vertices = append(c.vertices, ebiten.Vertex{
			DstX: float32(p.X * k), DstY: float32(p.Y * k),
			SrcX: float32(source.X + source.W*float64(i&1)), SrcY: float32(source.Y + source.H*float64(i>>1)),
			ColorR: tint[0], ColorG: tint[1], ColorB: tint[2], ColorA: tint[3],
		})
	}
}

func (b Box) corners() [4]Point {
	return [4]Point{{b.X, b.Y}, {b.Right(), b.Y}, {b.X, b.Bottom()}, {b.Right(), b.Bottom()}}
}

var solid = Rect(4, 4, 1, 1)

// Fill paints a box.
func (c *Canvas) Fill(b Box, tint Colour) {
	if b = b.Within(c.Area); b.W > 0 && b.H > 0 {
		c.quad(b.corners(), solid, tint)
	}
}

// Outline draws just inside the edge of a box.
func (c *Canvas) Outline(b Box, width float64, tint Colour) {
	c.Fill(b.CutTop(width), tint)
	c.Fill(b.CutBottom(width), tint)
	c.Fill(b.CutLeft(width), tint)
	c.Fill(b.CutRight(width), tint)
}

// Triangle paints one.
func (c *Canvas) Triangle(a, b, d Point, tint Colour) { c.quad([4]Point{a, b, d, d}, solid, tint) }

// Sprite draws one about a point.
func (c *Canvas) Sprite(s *Sprite, at Point, tint Colour) {
	c.quad(Rect(at.X+s.offset.X, at.Y+s.offset.Y, s.size.X, s.size.Y).corners(), s.source, tint)
}

// Dot returns a ring, or a disc if inner is 0, for Sprite.
func (c *Canvas) Dot(outer, inner float64) *Sprite { return c.atlas.ring(outer, inner) }

// Disc paints one.
func (c *Canvas) Disc(at Point, radius float64, tint Colour) { c.Ring(at, radius, radius, tint) }

// Ring draws one, with radius for its outer edge.
func (c *Canvas) Ring(at Point, radius, width float64, tint Colour) {
	if c.Area.Inset(-radius, -radius).Has(at) {
		c.Sprite(c.atlas.ring(radius, radius-width), at, tint)
	}
}

// Line is smooth because it is a stretched slice through a small disc.
func (c *Canvas) Line(a, b Point, width float64, tint Colour) {
	a, b, visible := cutLine(a, b, c.Area.Inset(-4, -4))
	d := b.Sub(a)
	length := d.Length()
	if !visible || length < 1e-3 {
		return
	}
	s := c.atlas.ring(width/2+0.25, 0)
	n := Pt(-d.Y, d.X).Times(s.size.Y / 2 / length)
	c.quad([4]Point{a.Sub(n), b.Sub(n), a.Add(n), b.Add(n)}, Rect(s.source.Centre().X, s.source.Y, 0, s.source.H), tint)
}

// cutLine returns the part of a line inside a box. It also keeps the wild
// positions of a misread packet, NaN among them, away from the GPU.
func cutLine(a, b Point, area Box) (from, to Point, visible bool) {
	if area.Has(a) && area.Has(b) {
		return a, b, true
	}
	d := b.Sub(a)
	enter, leave := 0.0, 1.0
	for _, edge := range [4][2]float64{{-d.X, a.X - area.X}, {d.X, area.Right() - a.X}, {-d.Y, a.Y - area.Y}, {d.Y, area.Bottom() - a.Y}} {
		switch toward, room := edge[0], edge[1]; {
		case math.IsNaN(toward+room) || math.IsInf(toward+room, 0) || toward == 0 && room < 0:
			return a, b, false
		case toward < 0:
			enter = max(enter, room/toward)
		case toward > 0:
			leave = min(leave, room/toward)
		}
	}
	from, to = a.Toward(b, enter), a.Toward(b, leave)
	near := area.Inset(-8, -8) // rounding can throw the ends of a very long line far off
	return from, to, enter < leave && near.Has(from) && near.Has(to)
}

// Arrow draws a line with a head.
func (c *Canvas) Arrow(from, to Point, width float64, tint Colour) {
	d := to.Sub(from)
	length := d.Length()
	if !(length > 3) {
		return
	}
	d = d.Times(min(5, length/2) / length)
	c.Line(from, to, width, tint)
	c.Line(to, to.Sub(d).Add(Pt(-d.Y, d.X).Times(0.55)), width, tint)
	c.Line(to, to.Sub(d).Sub(Pt(-d.Y, d.X).Times(0.55)), width, tint)
}

// Dashes draws a dashed outline.
func (c *Canvas) Dashes(b Box, tint Colour) {
	const dash = 4
	visible := b.Within(c.Area.Inset(-dash, -dash))
	for x := visible.X; x < visible.Right(); x += 2 * dash {
		c.Fill(Rect(x, b.Y, min(dash, visible.Right()-x), 1), tint)
		c.Fill(Rect(x, b.Bottom(), min(dash, visible.Right()-x), 1), tint)
	}
	for y := visible.Y; y < visible.Bottom(); y += 2 * dash {
		c.Fill(Rect(b.X, y, 1, min(dash, visible.Bottom()-y)), tint)
		c.Fill(Rect(b.Right(), y, 1, min(dash, visible.Bottom()-y)), tint)
	}
}

// Round paints a box with round corners.
func (c *Canvas) Round(b Box, tint Colour) {
	s := c.atlas.ring(cornerRadius, 0)
	r := s.size.X / 2
	if b = b.Inset(cornerRadius-r, cornerRadius-r); b.Y > c.Area.Bottom() || b.Bottom() < c.Area.Y {
		return
	}
	// Nine patches: the disc's quarters, with its middle stretched between them.
	half := s.source.W / 2
	xs, ys := [4]float64{b.X, b.X + r, b.Right() - r, b.Right()}, [4]float64{b.Y, b.Y + r, b.Bottom() - r, b.Bottom()}
	from, size := [3]float64{0, half, half}, [3]float64{half, 0, half}
	for i := range 9 {
		x, y := i%3, i/3
		c.quad(Rect(xs[x], ys[y], xs[x+1]-xs[x], ys[y+1]-ys[y]).corners(), Rect(s.source.X+from[x], s.source.Y+from[y], size[x], size[y]), tint)
	}
}

// Card is the ground of something that floats.
func (c *Canvas) Card(b Box) {
	c.Round(b.Inset(-1, -1), Faint.Alpha(0.6))
	c.Round(b, Raised)
}

// Tick draws a check mark.
func (c *Canvas) Tick(at Point, size float64, tint Colour) {
	foot := at.Add(Pt(-1, 4).Times(size))
	c.Line(at.Add(Pt(-5, 0).Times(size)), foot, 2*size, tint)
	c.Line(foot, at.Add(Pt(6, -5).Times(size)), 2*size, tint)
}

// Glow draws a frame around a box, to point it out.
func (c *Canvas) Glow(b Box) {
	c.Outline(b.Inset(-3, -3), 1, Accent.Alpha(0.35))
	c.Outline(b.Inset(-2, -2), 2, Accent)
}
