package tune

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"bitlens/scenes/internal/decimal"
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
	// tried is by layout.key. A third of a search's steps come back to a layout.
	tried map[string]scored
}

func newAnnealer(q *quantity, evaluate objective) *annealer {
	a := &annealer{quantity: q, evaluate: evaluate, random: rand.New(rand.NewPCG(1, 1)), tried: map[string]scored{}}
	for i, g := range q.gates {
		if a.ceilings = append(a.ceilings, q.ceiling(g)); a.ceilings[i] > 0 {
			a.free = append(a.free, i)
		}
	}
	return a
}

// search returns the cheapest layouts that fit, after wandering for some tries.
func (a *annealer) search(tries int) []scored {
	a.descend()
	if tries >= maxWidths*len(a.quantity.variables) && a.best != nil {
		a.sweep()
	}
	if a.free == nil {
		tries = min(tries, 100*len(a.quantity.variables)) // there are only so many widths
	}
	for i := 0; i < coolings && a.best != nil; i++ {
		a.anneal(tries / coolings)
	}
	return a.best
}

func (a *annealer) try(l layout) scored {
	a.tries++
	key := l.key()
	s, known := a.tried[key]
	if !known {
		s = a.score(l.clone())
		a.tried[key] = s
	}
	copy(l.differences, s.differences) // which the objective may have fitted
	return s
}

// score evaluates a layout, and keeps it if it is among the best.
func (a *annealer) score(l layout) scored {
	cost, fits := a.evaluate(l)
	if !fits {
		return scored{l, math.Inf(1)}
	}
	i, tied := slices.BinarySearchFunc(a.best, cost, func(s scored, cost float64) int { return cmp.Compare(s.cost, cost) })
	if !tied && i < maxCandidates {
		a.best = slices.Insert(a.best, i, scored{l, cost})
		a.best = a.best[:min(len(a.best), maxCandidates)]
	}
	return scored{l, cost}
}

func (a *annealer) descend() {
	width := sort.Search(maxWidths, func(width int) bool { return a.try(a.quantity.even(width)).fits() })
	if width == maxWidths {
		return
	}
	fewest := a.coarsen(a.quantity.even(width))
	// One axis may have taken so much of the error that the others pay more than it saves.
	for i := range a.quantity.variables {
		if l := fewest.clone(); len(l.choices) > 1 && a.quantity.widen(l, i, 1) {
			a.coarsen(l, i)
		}
	}
	if a.free == nil {
		return
	}
	for range spareBits {
		a.raise(fewest.clone(), a.free...)
		a.quantity.widenAll(fewest)
	}
	a.coarsen(a.best[0].clone())
	for _, g := range a.free {
		a.raise(a.best[0].clone(), g)
	}
}

// sweep tries every width below the best. Values that lie on a grid of their
// own, as tiles do, can be exact in far fewer bits than a descent reaches.
func (a *annealer) sweep() {
	for i := range a.quantity.variables {
		l := a.best[0].clone()
		for a.quantity.widen(l, i, -1) {
			a.try(l)
		}
	}
}

func (a *annealer) coarsen(l layout, spared ...int) layout {
	return a.quantity.coarsen(l, func(l layout) bool { return a.try(l).fits() }, spared...)
}

// raise bisects for the highest thresholds that fit at some gates, and returns the cheapest on the way.
func (a *annealer) raise(l layout, gates ...int) scored {
	best := scored{l, math.Inf(1)}
	for low, high, share := 0.0, 1.0, 1.0; high-low > 1.0/64; share = (low + high) / 2 {
		next := l.clone()
		for _, g := range gates {
			a.setThreshold(next, g, share*a.ceilings[g])
		}
		s := a.try(next)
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

func (a *annealer) setThreshold(l layout, gate int, v float64) {
	l.thresholds[gate] = min(decimal.Round(max(0, v), thresholdDigits), a.ceilings[gate])
}

func (a *annealer) anneal(tries int) {
	at := a.best[0]
	for end := a.tries + tries; a.tries < end; {
		temperature := heat * a.best[0].cost * float64(end-a.tries) / float64(tries)
		if next := a.step(at.clone()); next.cost <= at.cost+temperature*a.random.ExpFloat64() {
			at = next
		}
	}
}

// step tries a neighbour: mostly other thresholds, and now and then other grids.
func (a *annealer) step(l layout) scored {
	if a.free != nil && a.random.IntN(8) > 0 {
		for _, g := range a.free {
			if a.random.IntN(3) > 0 {
				reach := a.ceilings[g] * math.Exp2(-2-6*a.random.Float64())
				a.setThreshold(l, g, l.thresholds[g]+reach*a.random.NormFloat64())
			}
		}
		return a.try(l)
	}
	for range 1 + a.random.IntN(2) {
		i := a.random.IntN(len(l.choices))
		a.quantity.widen(l, i, a.random.IntN(3)-1)
		l.choices[i].variant = a.random.IntN(len(variantDigits))
	}
	if a.free == nil {
		return a.try(l)
	}
	if g := a.anyGate(); a.random.IntN(2) == 0 {
		a.setThreshold(l, g, a.ceilings[g]*a.random.Float64())
	}
	return a.raise(l, a.anyGate())
}

func (a *annealer) anyGate() int { return a.free[a.random.IntN(len(a.free))] }
