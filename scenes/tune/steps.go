package tune

import (
	"math"
	"slices"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/internal/decimal"
)

// This file gives a redesigned layout its steps. With classes, a value costs by
// its step and hardly by its bounds, so the step need be no power of two of
// those, and they can stay wide.

const (
	// leastShare keeps an axis that hardly moves in this motion from being dear in other motion.
	leastShare = 0.25
	// wideHeadroom is the percentage by which bounds that the schema cannot give are wider than the data.
	wideHeadroom = 300
	// slack keeps the rounding of arithmetic from passing a limit.
	slack = 1 - 1e-6
)

// coarsestSteps returns the edits that give a quantity the coarsest steps within its limits, and no thresholds.
func (q *quantity) coarsestSteps() (edits []schema.Edit) {
	for i, allowed := range q.allowances() {
		v := q.variables[i]
		if v.hasFreeStep() && allowed > 0 && !math.IsInf(allowed, 1) {
			edits = append(edits, v.stepWithin(allowed*slack, q.span())...)
		}
		if v.field.Threshold > 0 && v.kept&keptThreshold == 0 {
			edit := v.schema.Set(v.field, "threshold", 0)
			if v.field.Parent.Threshold == 0 {
				edit.Value = ""
			}
			edits = append(edits, edit)
		}
	}
	return edits
}

func (v *variable) hasFreeStep() bool {
	f := v.field
	retypes := !f.Takes("resolution") && !f.Takes("steps")
	return (f.Holds == schema.Reals || f.Holds == schema.Rotations) && v.kept&(keptBits|keptStep) == 0 &&
		(!retypes || v.kept&keptType == 0 && (f.Step > 0 || v.kept&keptRange == 0))
}

// allowances shares a quantity's limits among its variables, as the most that each may be rounded by.
func (q *quantity) allowances() (allowed []float64) {
	left, shares, total := q.limit*q.limit, q.activity(), 0.0
	for i, v := range q.variables {
		if v.hasFreeStep() {
			total += shares[i]
		} else {
			left -= math.Pow(v.rounding(v.field), 2)
		}
	}
	for i, v := range q.variables {
		limit := v.limit
		if isPosition(v.column) {
			limit = min(limit, math.Sqrt(max(0, left)*shares[i]/total))
		} else if isComponent(v.column) && v.field.Shape == schema.Number {
			chord := math.Sin(min(limit, 180) * degree / 2)
			if !q.sends(scenes.QW) {
				chord = chord * chord / (2 + 2*chord)
			}
			limit = chord / math.Sqrt(float64(len(q.variables)))
		}
		allowed = append(allowed, limit)
	}
	return allowed
}

// activity says how often each axis moves, as a share of the busiest. The fewest
// bits come of giving each that share of the squared error.
func (q *quantity) activity() []float64 {
	moves := slices.Repeat([]float64{1}, len(q.variables))
	for i := 0; q.motion != nil && i < len(moves); i++ {
		for _, t := range q.motion.tracks {
			for at, values := 1, t.values[i]; at < len(values); at++ {
				moves[i] += min(1, math.Abs(values[at]-values[at-1])/max(q.limit, math.SmallestNonzeroFloat64))
			}
		}
	}
	busiest := slices.Max(moves)
	for i := range moves {
		moves[i] = max(leastShare, moves[i]/busiest)
	}
	return moves
}

// stepWithin returns the edits that round a variable by at most some error. A
// value that never moved gets bounds by the span of those that did.
func (v *variable) stepWithin(allowed, span float64) (edits []schema.Edit) {
	f := v.field
	text := func(key, value string) {
		edits = append(edits, schema.Edit{Path: v.schema.ShortName(f) + "." + key, Value: value})
	}
	switch {
	case f.Shape == schema.Rotation:
		firstOrder := (math.Sqrt(1+4*allowed*degree) - 1) / 2 // radians; the inverse of rounding
		edits = v.set(edits, "steps", min(2*math.Ceil(math.Sqrt(6)/firstOrder), 1<<16-2))
	case v.column == scenes.Heading && (f.Takes("steps") || v.kept&keptType == 0):
		if !f.Takes("steps") {
			text("type", "angle")
		}
		edits = v.set(edits, "steps", max(2, min(math.Ceil(180/allowed), 1<<32)))
	default:
		if !f.Takes("resolution") {
			text("type", "quantized")
		} else if f.Coding.(*codec.Quantizer).Rounding == codec.Down {
			text("rounding", "")
		}
		var bounds extent
		edits, bounds = v.wideBounds(edits, allowed, span)
		edits = v.set(edits, "resolution", resolution(bounds, 2*allowed, bounds.low == -bounds.high && !isPosition(v.column)))
		text("arithmetic", "float64")
	}
	if f.Bits%8 == 0 {
		text("endian", "")
	}
	return edits
}

// maxSteps is the most that a quantized field can count in float32 without rounding past 32 bits.
const maxSteps = 1<<32 - 1<<10

// wideBounds keeps a field's bounds if they hold the motion.
func (v *variable) wideBounds(edits []schema.Edit, allowed, span float64) ([]schema.Edit, extent) {
	f := v.field
	bounds := extent{f.Min, f.Max}
	given := f.Step > 0 && bounds.width() < 2*allowed*maxSteps
	switch {
	case given && (v.kept&keptRange != 0 || f.Min <= v.seen.low && v.seen.high <= f.Max || v.column == scenes.Heading):
		if f.Takes("range") {
			return edits, bounds
		}
	case isComponent(v.column):
		bounds = extent{-1, 1}
	default:
		margin := max(v.seen.width(), span/10, 100*allowed) * wideHeadroom / 200
		wide := extent{v.seen.low - margin, v.seen.high + margin}.outward(2)
		if isVelocity(v.column) {
			wide = extent{-wide.reach(), wide.reach()}
		}
		if given {
			wide = extent{min(wide.low, f.Min), max(wide.high, f.Max)}
		}
		bounds = wide
	}
	return append(edits, v.schema.Set(f, "min", bounds.low), v.schema.Set(f, "max", bounds.high)), bounds
}

// resolution returns a short number that makes steps of at most a size, and if asked a code for the middle.
func resolution(bounds extent, size float64, middle bool) float64 {
	size = max(size, bounds.width()/maxSteps)
	if !middle {
		return decimal.Floor(size, decimal.LastPlace(size, 3))
	}
	steps := 2 * math.Ceil(bounds.width()/size/2)
	for digits := 3; ; digits++ {
		r := decimal.RoundUp(bounds.width()/steps, digits)
		if digits == 8 || codec.QuantizeByResolution(bounds.low, bounds.high, r).Steps == steps {
			return r
		}
	}
}
