package ui

import (
	"image"
	"math"
)

// A Point is in layout units: pixels at a scale of 1.
type Point struct{ X, Y float64 }

// Pt returns a Point.
func Pt(x, y float64) Point { return Point{x, y} }

// Add returns p+q.
func (p Point) Add(q Point) Point { return Pt(p.X+q.X, p.Y+q.Y) }

// Sub returns p-q.
func (p Point) Sub(q Point) Point { return Pt(p.X-q.X, p.Y-q.Y) }

// Times scales p.
func (p Point) Times(k float64) Point { return Pt(p.X*k, p.Y*k) }

// Length returns the distance from the origin.
func (p Point) Length() float64 { return math.Sqrt(p.X*p.X + p.Y*p.Y) }

// Toward returns the point a share t of the way to q.
func (p Point) Toward(q Point, t float64) Point { return p.Add(q.Sub(p).Times(t)) }

// A Box is a rectangle in layout units.
type Box struct{ X, Y, W, H float64 }

// Rect returns a Box.
func Rect(x, y, w, h float64) Box { return Box{x, y, w, h} }

func boxOf(r image.Rectangle) Box {
	return Rect(float64(r.Min.X), float64(r.Min.Y), float64(r.Dx()), float64(r.Dy()))
}

// Around returns the square about a point.
func Around(p Point, radius float64) Box {
	return Rect(p.X-radius, p.Y-radius, 2*radius, 2*radius)
}

// Right returns the right edge.
func (b Box) Right() float64 { return b.X + b.W }

// Bottom returns the bottom edge.
func (b Box) Bottom() float64 { return b.Y + b.H }

// Centre returns the middle.
func (b Box) Centre() Point { return Pt(b.X+b.W/2, b.Y+b.H/2) }

// Has tells whether a point is inside.
func (b Box) Has(p Point) bool {
	return p.X >= b.X && p.X < b.Right() && p.Y >= b.Y && p.Y < b.Bottom()
}

// Inset moves each side inward.
func (b Box) Inset(dx, dy float64) Box { return Rect(b.X+dx, b.Y+dy, b.W-2*dx, b.H-2*dy) }

// Within returns the part that is also in c.
func (b Box) Within(c Box) Box {
	x, y := max(b.X, c.X), max(b.Y, c.Y)
	return Rect(x, y, max(0, min(b.Right(), c.Right())-x), max(0, min(b.Bottom(), c.Bottom())-y))
}

// Overlaps tells whether two boxes share some area.
func (b Box) Overlaps(c Box) bool {
	both := b.Within(c)
	return both.W > 0 && both.H > 0
}

// Nearest returns the point of the box that is closest to p.
func (b Box) Nearest(p Point) Point {
	return Pt(Clamp(p.X, b.X, b.Right()), Clamp(p.Y, b.Y, b.Bottom()))
}

// CutTop takes a strip off the top, and returns it.
func (b *Box) CutTop(h float64) Box {
	b.Y, b.H = b.Y+h, b.H-h
	return Rect(b.X, b.Y-h, b.W, h)
}

// CutBottom is CutTop for the bottom.
func (b *Box) CutBottom(h float64) Box {
	b.H -= h
	return Rect(b.X, b.Bottom(), b.W, h)
}

// CutLeft is CutTop for the left.
func (b *Box) CutLeft(w float64) Box {
	b.X, b.W = b.X+w, b.W-w
	return Rect(b.X-w, b.Y, w, b.H)
}

// CutRight is CutTop for the right.
func (b *Box) CutRight(w float64) Box {
	b.W -= w
	return Rect(b.Right(), b.Y, w, b.H)
}

// Clamp keeps v within bounds; lo wins if they cross.
func Clamp[T int | float64](v, lo, hi T) T { return max(lo, min(v, hi)) }
