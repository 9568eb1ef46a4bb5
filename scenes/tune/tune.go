// Package tune searches for the cheapest layout that sends some motion within
// an error, or for the most exact one within a bandwidth.
//
// [Search] changes the bits, bounds, thresholds and difference widths of the
// fields that a [Goal] limits, and nothing else. [Frontier] shows what other
// errors would cost. Both give the same answer every time.
//
// A cheap model of the replication rule proposes layouts for position. Real
// runs through the codec confirm them, and evaluate all that the model leaves out,
// so every figure reported is one that [replication.Measure] gives.
package tune

import (
	"cmp"
	"context"
	"errors"
	"math"

	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

// A Goal says what a layout must achieve, and what may change to get there.
// With a limit on position the search is for the fewest bytes. With MaxKbps and
// no such limit it is for the least error of position.
type Goal struct {
	// MaxError limits the error of position, under the key "", and of fields by
	// name. Other fields are left alone.
	MaxError map[string]float64
	// MaxKbps limits the bandwidth to one client. 0 is no limit.
	MaxKbps float64
	// Headroom is the percentage by which fitted bounds are wider than the data,
	// half of it on each side.
	Headroom float64
	// Keep names what must not change: a field or a group; one of its keys, as in
	// x.range, x.bits, x.threshold, x.step, x.type or x.relative.bits; or such a
	// key alone, for every field. Unless kept, a float or a two-byte decimal
	// becomes quantized, or an angle if it is a heading.
	Keep []string
}

// A Point is a layout and what it cost in a real run.
type Point struct {
	// Edits apply, all together, to the schema that was given.
	Edits []schema.Edit
	// Error is the largest error of position.
	Error, Kbps float64
}

// A Result is the layout that a search chose.
type Result struct {
	Point
	Schema        *schema.Schema
	Before, After *replication.Report
	// Met is false if the goal is out of reach. The layout then has the least
	// error possible where an error is out of reach, and else the fewest bytes.
	Met bool
}

// Search returns the best layout that it finds for a goal. If the given one
// meets the goal, the result is no worse.
func Search(ctx context.Context, src scenes.Source, s *schema.Schema, set replication.Settings, goal Goal) (*Result, error) {
	if len(goal.MaxError) == 0 && goal.MaxKbps == 0 {
		return nil, errors.New("there is no goal to tune for; give --max-error, --max-kbps or both")
	}
	limit, limited := goal.MaxError[""]
	t, err := newTuner(ctx, src, s, set, goal, limited || goal.MaxKbps > 0)
	if err != nil {
		return nil, err
	}
	t.settleFields()
	leastError := !limited && goal.MaxKbps > 0
	switch {
	case leastError:
		t.settleWithin(goal.MaxKbps)
	case limited:
		t.settle(t.position, limit)
	case t.position != nil:
		t.settle(t.position, math.Inf(1))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	best := t.current
	asGood := t.start.bytes() <= best.bytes()
	if leastError {
		asGood = cmp.Or(cmp.Compare(t.start.error(), best.error()), cmp.Compare(t.start.bytes(), best.bytes())) <= 0
	}
	if t.meets(t.start) && (asGood || !t.meets(best)) {
		best = t.start
	}
	return &Result{Point: best.point(), Schema: best.schema, Before: t.start.report, After: best.report, Met: t.meets(best)}, nil
}

// The frontier's errors are a factor of √2 apart, and half lie below the goal's.
const frontierPoints = 12

// Frontier calls each with up to a dozen layouts, as it finds them. Each has
// more error and less bandwidth than the one before. They lie around the goal's
// error of position or its bandwidth, or without either around the error of the
// given layout, and they keep to the goal's limits on fields where they can.
func Frontier(ctx context.Context, src scenes.Source, s *schema.Schema, set replication.Settings, goal Goal, each func(Point)) error {
	t, err := newTuner(ctx, src, s, set, goal, true)
	if err != nil {
		return err
	}
	t.settleFields()
	solver := t.newSolver(t.position)
	middle, limited := goal.MaxError[""]
	switch {
	case limited:
	case goal.MaxKbps > 0:
		middle = solver.mostExact(goal.MaxKbps).error()
	default:
		middle = t.start.error()
	}
	lowest := max(cmp.Or(middle, t.position.span()/1000)/8, solver.floor)
	var last *trial
	for i := range frontierPoints {
		found := solver.cheapest(lowest*math.Exp2(float64(i)/2), quick)
		found = solver.tidy(found)
		if err := ctx.Err(); err != nil {
			return err
		}
		if last == nil || found.error() > last.error() && found.bytes() < last.bytes() {
			last = found
			each(found.point())
		}
	}
	return nil
}
