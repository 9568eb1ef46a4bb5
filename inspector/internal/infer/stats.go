package infer

import (
	"cmp"
	"math"
	"slices"
)

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

// excerpt takes about n items, in four runs from the start to the end.
func excerpt[T any](items []T, n int) (taken []T) {
	const runs = 4
	if len(items) <= n {
		return items
	}
	for i := range runs {
		taken = append(taken, items[i*(len(items)-n/runs)/(runs-1):][:n/runs]...)
	}
	return taken
}

func log2(n int) float64 { return math.Log2(float64(max(1, n))) }

// entropy is the bits that it takes to say which k of n.
func entropy(k, n int) float64 {
	if k <= 0 || k >= n {
		return 0
	}
	p := float64(k) / float64(n)
	return -float64(n) * (p*math.Log2(p) + (1-p)*math.Log2(1-p))
}

// A regression fits a straight line by least squares.
type regression struct{ n, x, y, xx, xy, yy float64 }

// add keeps means and sums about them, so that large values lose nothing.
func (r *regression) add(x, y float64) {
	r.n++
	dx, dy := x-r.x, y-r.y
	r.x, r.y = r.x+dx/r.n, r.y+dy/r.n
	r.xx, r.xy, r.yy = r.xx+dx*(x-r.x), r.xy+dx*(y-r.y), r.yy+dy*(y-r.y)
}

func (r *regression) correlation() float64 {
	if c := r.xy / math.Sqrt(r.xx*r.yy); r.n >= 8 && !math.IsNaN(c-c) {
		return c
	}
	return 0
}

// unexplained is the share of the variance of y that the line leaves.
func (r *regression) unexplained() float64 { return max(0, 1-r.correlation()*r.correlation()) }

func (r *regression) line() (slope, intercept float64) {
	slope = r.xy / r.xx
	return slope, r.y - slope*r.x
}
