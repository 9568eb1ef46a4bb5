package tune

import (
	"math"
	"slices"
	"sort"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/internal/decimal"
)

// This file works out the errors that a layout can have on any motion within
// its bounds, and searches among the layouts that those allow.

const degree = math.Pi / 180

// rounding is the most that a value within a field's bounds is off by once it is decoded.
func (v *variable) rounding(f *schema.Field) float64 {
	switch q, _ := f.Coding.(*codec.Quantizer); {
	case f.Shape == schema.Rotation:
		// WorstError leaves out the second order, which as a share is under its size in radians.
		return min(180, f.WorstError*(1+f.WorstError*degree))
	case f.Holds == schema.Integers && v.column < scenes.FirstExtra:
		return 0.5
	case f.Holds == schema.Reals && f.Step == 0: // a float has no bounds but the motion's
		return math.Ldexp(v.values.reach(), -map[int]int{16: 11, 32: 24, 64: 1000}[f.Bits])
	case q != nil && q.Float32:
		return f.WorstError + math.Ldexp(math.Abs(f.Min)+math.Abs(f.Max), -21)
	}
	return f.WorstError
}

// worst returns the most that each variable and position can be off by, given
// each variable's field and threshold.
func (q *quantity) worst(of func(variable int) (*schema.Field, float64)) (byVariable []float64, position float64) {
	var squares, rounded, threshold float64
	for i, v := range q.variables {
		f, limit := of(i)
		bound := max(limit, v.rounding(f))
		byVariable, squares = append(byVariable, bound), squares+bound*bound
		rounded, threshold = math.Hypot(rounded, v.rounding(f)), max(threshold, limit)
	}
	if first := q.variables[0]; isPosition(first.column) {
		return byVariable, math.Sqrt(squares)
	} else if isComponent(first.column) && first.field.Shape == schema.Number {
		if !q.sends(scenes.QW) {
			rounded += math.Sqrt(rounded * (2 + rounded)) // a qw near 0 is a square root of the others' error
		}
		for i := range byVariable {
			byVariable[i] = max(threshold, 2*math.Asin(min(1, rounded))/degree)
		}
	}
	return byVariable, 0
}

// worstIn is worst for the quantity's fields as some edit of the schema has them.
func (q *quantity) worstIn(s *schema.Schema) (byVariable []float64, position float64) {
	return q.worst(func(i int) (*schema.Field, float64) {
		f := q.variables[i].in(s)
		return f, f.Threshold
	})
}

// guarantees tells whether a layout keeps all motion within its bounds within the limits.
func (q *quantity) guarantees(l layout) bool {
	byVariable, position := q.worst(func(i int) (*schema.Field, float64) {
		v := q.variables[i]
		return v.grid(l.choices[i]).field, v.threshold(l)
	})
	for i, v := range q.variables {
		if byVariable[i] > v.limit {
			return false
		}
	}
	return position <= q.limit
}

// A descent searches the layouts that a quantity guarantees. A higher threshold
// hardly ever costs bytes, so each layout gets the highest that are allowed, and
// what is left to find is the widths and how the gates share the error.
type descent struct {
	quantity *quantity
	cost     objective
	tries    int // that are left

	best   scored
	shares []float64 // by gate
}

// shareStep is the factor by which one move changes a gate's share of the error.
const shareStep = 1.25

// descend returns the cheapest layout that it finds in some tries, if any is allowed.
func descend(q *quantity, cost objective, tries int) (best layout, found bool) {
	start, ok := q.coarsest()
	if !ok {
		return start, false
	}
	d := &descent{quantity: q, cost: cost, tries: tries, best: scored{start, math.Inf(1)}, shares: slices.Repeat([]float64{1}, len(q.gates))}
	d.try(start, d.shares)
	thresholds := slices.ContainsFunc(q.variables, (*variable).tunesThreshold)
	for before := math.Inf(1); d.best.cost < before; {
		before = d.best.cost
		d.move(func(l layout, _ []float64) bool { return thresholds && q.widenAll(l) })
		if len(q.variables) > 1 {
			d.moveEach(thresholds)
		}
	}
	return d.best.layout, d.best.fits()
}

func (d *descent) moveEach(thresholds bool) {
	q := d.quantity
	for i := range q.variables {
		d.move(func(l layout, _ []float64) bool { return q.widen(l, i, -1) })
		d.move(func(l layout, _ []float64) bool { return thresholds && q.widen(l, i, 1) })
		for j := range q.variables {
			d.move(func(l layout, _ []float64) bool { return i != j && q.widen(l, i, 1) && q.widen(l, j, -1) })
		}
	}
	for g := range q.gates {
		for _, factor := range []float64{shareStep, 1 / shareStep} {
			d.move(func(_ layout, shares []float64) bool { shares[g] *= factor; return thresholds && len(q.gates) > 1 })
		}
	}
}

// move makes a change to the best layout for as long as that makes it cheaper.
func (d *descent) move(change func(l layout, shares []float64) (changed bool)) {
	for cheaper := true; cheaper; {
		l, shares := d.best.clone(), slices.Clone(d.shares)
		cheaper = change(l, shares) && d.try(l, shares)
	}
}

func (d *descent) try(l layout, shares []float64) (cheaper bool) {
	if d.tries == 0 || !d.quantity.raise(l, shares) {
		return false
	}
	d.tries--
	if cost, fits := d.cost(l); fits && cost < d.best.cost {
		d.best, d.shares = scored{l, cost}, shares
		return true
	}
	return false
}

// coarsest returns an allowed layout without thresholds, from which no bit can be taken.
func (q *quantity) coarsest() (layout, bool) {
	width := sort.Search(maxWidths, func(width int) bool { return q.guarantees(q.even(width)) })
	l := q.even(width)
	return q.coarsen(l, q.guarantees), width < maxWidths
}

// raise gives a layout the highest thresholds that are allowed, in proportion
// to the gates' shares. It fails if not even none are.
func (q *quantity) raise(l layout, shares []float64) bool {
	var highest float64
	for g, gate := range q.gates {
		highest = max(highest, q.ceiling(gate)/shares[g])
	}
	set := func(scale float64) bool {
		for g, gate := range q.gates {
			l.thresholds[g] = min(decimal.Round(scale*shares[g], thresholdDigits), q.ceiling(gate))
		}
		return q.guarantees(l)
	}
	if !set(0) {
		return false
	}
	const steps = 1 << 12
	set(highest * float64(sort.Search(steps, func(n int) bool { return !set(highest * float64(n+1) / steps) })) / steps)
	for g, gate := range q.gates {
		if !slices.ContainsFunc(gate.variables, func(i int) bool {
			v := q.variables[i]
			return isComponent(v.column) || l.thresholds[g] > v.grid(l.choices[i]).field.WorstError
		}) {
			l.thresholds[g] = 0 // it would do nothing
		}
	}
	return true
}
