package tune

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
)

// The largest error is a ragged function of bits and thresholds: a layout can
// fit when a slightly finer one does not, since the worst moments of its axes
// happen not to coincide. So an annealer first descends as if it were smooth, and
// then wanders from there by simulated annealing.

// An objective says whether a layout is within its quantity's limits, and if so what it costs.
type objective func(layout) (cost float64, fits bool)

// costOf is a number of bytes, and a fraction so that of two layouts that are
// padded to the same size the one with fewer bits is cheaper.
func costOf(bytes, bits int64) float64 { return float64(bytes) + float64(bits)/float64(8*bytes+1) }

type scored struct {
	layout
	cost float64 // infinite if it does not fit
}

func (s scored) fits() bool { return !math.IsInf(s.cost, 1) }

const (
	maxCandidates = 8
	// thresholdDigits keeps thresholds short, at a cost of well under 1%.
	thresholdDigits = 3
	// spareBits are tried on top of the fewest, to leave more of the error to thresholds.
	spareBits = 4
	// heat is the share of the cost that an annealing step may lose at first.
	heat = 0.02
	// coolings is how often the annealer goes back to its best and heats up again.
	coolings = 6
)

// An annealer is one search among the layouts of a quantity.
type annealer struct {
	quantity *quantity
	evaluate objective
	ceilings []float64 // by gate
	free     []int     // the gates that have a threshold to tune
	random   *rand.Rand
	tries    int
	best     []scored // cheapest first
}

func newAnnealer(q *quantity, j objective) *annealer {
	w := &annealer{quantity: q, evaluate: j, random: rand.New(rand.NewPCG(1, 1))}
	for i, g := range q.gates {
		if w.ceilings = append(w.ceilings, q.ceiling(g)); w.ceilings[i] > 0 {
			w.free = append(w.free, i)
		}
	}
	return w
}

// search returns the cheapest layouts that fit, after wandering for some tries.
func (w *annealer) search(tries int) []scored {
	w.descend()
	if tries >= maxWidths*len(w.quantity.variables) && w.best != nil {
		w.sweep()
	}
	if w.free == nil {
		tries = min(tries, 100*len(w.quantity.variables)) // there are only so many widths
	}
	for i := 0; i < coolings && w.best != nil; i++ {
		w.anneal(tries / coolings)
	}
	return w.best
}

func (w *annealer) try(l layout) scored {
	w.tries++
	cost, fits := w.evaluate(l)
	if !fits {
		return scored{l, math.Inf(1)}
	}
	i, known := slices.BinarySearchFunc(w.best, cost, func(s scored, cost float64) int { return cmp.Compare(s.cost, cost) })
	if !known && i < maxCandidates {
		w.best = slices.Insert(w.best, i, scored{l.clone(), cost})
		w.best = w.best[:min(len(w.best), maxCandidates)]
	}
	return scored{l, cost}
}

func (w *annealer) descend() {
	width := sort.Search(maxWidths, func(width int) bool { return w.try(w.quantity.even(width)).fits() })
	if width == maxWidths {
		return
	}
	fewest := w.coarsen(w.quantity.even(width))
	// One axis may have taken so much of the error that the others pay more than it saves.
	for i := range w.quantity.variables {
		if l := fewest.clone(); len(l.choices) > 1 && w.quantity.widen(l, i, 1) {
			w.coarsen(l, i)
		}
	}
	if w.free == nil {
		return
	}
	for range spareBits {
		w.raise(fewest.clone(), w.free...)
		w.quantity.widenAll(fewest)
	}
	w.coarsen(w.best[0].clone())
	for _, g := range w.free {
		w.raise(w.best[0].clone(), g)
	}
}

// sweep tries every width below the best. Values that lie on a grid of their
// own, as tiles do, can be exact in far fewer bits than a descent reaches.
func (w *annealer) sweep() {
	for i := range w.quantity.variables {
		l := w.best[0].clone()
		for w.quantity.widen(l, i, -1) {
			w.try(l)
		}
	}
}

func (w *annealer) coarsen(l layout, spared ...int) layout {
	return w.quantity.coarsen(l, func(l layout) bool { return w.try(l).fits() }, spared...)
}

// raise bisects for the highest thresholds that fit at some gates, and returns the cheapest on the way.
func (w *annealer) raise(l layout, gates ...int) scored {
	best := scored{l, math.Inf(1)}
	for low, high, share := 0.0, 1.0, 1.0; high-low > 1.0/64; share = (low + high) / 2 {
		next := l.clone()
		for _, g := range gates {
			w.setThreshold(next, g, share*w.ceilings[g])
		}
		s := w.try(next)
		if s.cost < best.cost {
			best = s
		}
		if s.fits() {
			low = share
		} else {
			high = share
		}
	}
	return best
}

func (w *annealer) setThreshold(l layout, gate int, v float64) {
	l.thresholds[gate] = min(round(max(0, v), thresholdDigits), w.ceilings[gate])
}

func (w *annealer) anneal(tries int) {
	at := w.best[0]
	for end := w.tries + tries; w.tries < end; {
		temperature := heat * w.best[0].cost * float64(end-w.tries) / float64(tries)
		if next := w.step(at.clone()); next.cost <= at.cost+temperature*w.random.ExpFloat64() {
			at = next
		}
	}
}

// step tries a neighbour: mostly other thresholds, and now and then other grids.
func (w *annealer) step(l layout) scored {
	if w.free != nil && w.random.IntN(8) > 0 {
		for _, g := range w.free {
			if w.random.IntN(3) > 0 {
				reach := w.ceilings[g] * math.Exp2(-2-6*w.random.Float64())
				w.setThreshold(l, g, l.thresholds[g]+reach*w.random.NormFloat64())
			}
		}
		return w.try(l)
	}
	for range 1 + w.random.IntN(2) {
		i := w.random.IntN(len(l.choices))
		w.quantity.widen(l, i, w.random.IntN(3)-1)
		l.choices[i].variant = w.random.IntN(len(variantDigits))
	}
	if w.free == nil {
		return w.try(l)
	}
	if g := w.anyGate(); w.random.IntN(2) == 0 {
		w.setThreshold(l, g, w.ceilings[g]*w.random.Float64())
	}
	return w.raise(l, w.anyGate())
}

func (w *annealer) anyGate() int { return w.free[w.random.IntN(len(w.free))] }
