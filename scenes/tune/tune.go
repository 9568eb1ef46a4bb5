// Package tune searches for the cheapest layout that sends some motion within
// an error, or for the most exact one within a bandwidth.
//
// [Search] changes the bits, bounds, thresholds and difference widths of the
// fields that a [Goal] limits, or if asked redesigns the records. [Frontier]
// shows what other errors would cost. Both give the same answer every time.
//
// A cheap model of the replication rule proposes layouts. Real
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
	// MaxKbps limits the bandwidth to one client, and MaxPeakKbps that of its
	// busiest second. 0 is no limit.
	MaxKbps, MaxPeakKbps float64
	// Headroom is the percentage by which fitted bounds are wider than the data,
	// half of it on each side. Above 0, MaxError holds for all motion within the
	// bounds. At 0 the layout is fitted to this source alone, which takes longer.
	Headroom float64
	// Keep names what must not change: a field or a group; one of its keys, as in
	// x.range, x.bits, x.threshold, x.step, x.type or x.relative.bits; or such a
	// key alone, for every field. Unless kept, a float or a two-byte decimal
	// becomes quantized, or an angle if it is a heading.
	// With Redesign, the Name of a [Change] keeps that out.
	Keep []string
	// Redesign may change the structure of the records too, and keeps the bounds
	// that hold the motion. It needs MaxError, and bandwidth is then only checked.
	Redesign bool
	// Progress, if set, is given the best result so far after each real run.
	Progress func(best *Result)
}

func (g Goal) limitsBandwidth() bool { return g.MaxKbps > 0 || g.MaxPeakKbps > 0 }

func (g Goal) wantsLeastError() bool {
	_, limited := g.MaxError[""]
	return !limited && g.limitsBandwidth()
}

func (g Goal) affords(r *replication.Report) bool {
	return (g.MaxKbps == 0 || r.Kbps <= g.MaxKbps) && (g.MaxPeakKbps == 0 || r.PeakKbps <= g.MaxPeakKbps)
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
	// Guarantees has, under the keys of the goal's MaxError, the most error that
	// any motion within the bounds can have. What was only fitted has no entry.
	Guarantees map[string]float64
	// Notes say which bounds were narrowed, and what is not guaranteed.
	Notes []string
	// Ladder has the changes of a redesign, in order. Its tables were fitted to
	// the ticks of Trained, and never saw those of HeldOut.
	Ladder           []Change
	Trained, HeldOut Part
}

// Search returns the best layout that it finds for a goal. If the given one
// meets the goal, the result is no worse.
func Search(ctx context.Context, src scenes.Source, s *schema.Schema, set replication.Settings, goal Goal) (*Result, error) {
	if len(goal.MaxError) == 0 && goal.MaxKbps == 0 && goal.MaxPeakKbps == 0 {
		return nil, errors.New("there is no goal to tune for; give --max-error, --max-kbps or both")
	}
	if goal.Redesign && len(goal.MaxError) == 0 {
		return nil, errors.New("--redesign needs an error to keep within; give --max-error")
	}
	limit, limited := goal.MaxError[""]
	t, err := newTuner(ctx, src, s, set, goal, limited || goal.limitsBandwidth())
	if err != nil {
		return nil, err
	}
	if goal.Redesign {
		return t.redesign()
	}
	t.settleFields()
	switch {
	case goal.wantsLeastError():
		t.settleWithin()
	case limited:
		t.settle(t.position, limit)
	case t.position != nil:
		t.settle(t.position, math.Inf(1))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if t.prefers(t.start, t.current) {
		return t.result(t.start), nil
	}
	return t.result(t.current), nil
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
	solver.easeLimits()
	middle, limited := goal.MaxError[""]
	switch {
	case limited:
	case goal.limitsBandwidth():
		middle = t.position.positionError(solver.mostExact())
	default:
		middle = t.start.report.Error.Max
	}
	lowest := max(cmp.Or(middle, t.position.span()/1000)/8, solver.floor)
	var last *trial
	for i := range frontierPoints {
		found := solver.cheapest(lowest*math.Exp2(float64(i)/2), quick)
		found = solver.tidy(found)
		if err := ctx.Err(); err != nil {
			return err
		}
		if last == nil || found.report.Error.Max > last.report.Error.Max && found.bytes() < last.bytes() {
			last = found
			each(found.point())
		}
	}
	return nil
}
