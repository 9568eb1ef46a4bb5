package window

import (
	"image"
	"math"
)

// A point and a box are in layout units: pixels at a scale of 1.
type point struct{ x, y float64 }

func (p point) add(q point) point     { return point{p.x + q.x, p.y + q.y} }
func (p point) sub(q point) point     { return point{p.x - q.x, p.y - q.y} }
func (p point) times(k float64) point { return point{p.x * k, p.y * k} }
func (p point) length() float64       { return math.Sqrt(p.x*p.x + p.y*p.y) }

// toward returns the point a share t of the way to q.
func (p point) toward(q point, t float64) point { return p.add(q.sub(p).times(t)) }

type box struct{ x, y, w, h float64 }

func boxOf(r image.Rectangle) box {
	return box{float64(r.Min.X), float64(r.Min.Y), float64(r.Dx()), float64(r.Dy())}
}

func around(p point, radius float64) box {
	return box{p.x - radius, p.y - radius, 2 * radius, 2 * radius}
}

func (b box) right() float64  { return b.x + b.w }
func (b box) bottom() float64 { return b.y + b.h }
func (b box) centre() point   { return point{b.x + b.w/2, b.y + b.h/2} }

func (b box) has(p point) bool {
	return p.x >= b.x && p.x < b.right() && p.y >= b.y && p.y < b.bottom()
}

func (b box) inset(dx, dy float64) box { return box{b.x + dx, b.y + dy, b.w - 2*dx, b.h - 2*dy} }

func (b box) within(c box) box {
	x, y := max(b.x, c.x), max(b.y, c.y)
	return box{x, y, max(0, min(b.right(), c.right())-x), max(0, min(b.bottom(), c.bottom())-y)}
}

// The cut methods take a strip off one side of a box, and return it.

func (b *box) cutTop(h float64) box {
	b.y, b.h = b.y+h, b.h-h
	return box{b.x, b.y - h, b.w, h}
}

func (b *box) cutBottom(h float64) box {
	b.h -= h
	return box{b.x, b.bottom(), b.w, h}
}

func (b *box) cutLeft(w float64) box {
	b.x, b.w = b.x+w, b.w-w
	return box{b.x - w, b.y, w, b.h}
}

func (b *box) cutRight(w float64) box {
	b.w -= w
	return box{b.right(), b.y, w, b.h}
}

func clamp[T int | float64](v, lo, hi T) T { return max(lo, min(v, hi)) }
