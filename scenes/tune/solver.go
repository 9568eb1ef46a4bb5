package tune

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"bitlens/scenes/internal/decimal"
)

// An effort is how hard one search tries.
type effort struct {
	samples    int // that the model steps through while it anneals
	runs       int // that take the place of those where there is no model
	candidates int // layouts of the model's that get a real run
}

var (
	thorough = effort{samples: 60e6, runs: 60, candidates: 4}
	quick    = effort{samples: 4e6, candidates: 1}
)

// How many layouts a descent within a guarantee may try, on the model or else in real runs.
const (
	descentPasses = 100
	descentRuns   = 6
)

// A solver searches one quantity, with the quantities before it settled.
type solver struct {
	*tuner
	quantity *quantity
	model    *model // nil if only real runs can evaluate the quantity
	// floor is the least error of position in reach, once eased is set.
	floor float64
	eased bool
	// trials are all the real runs so far, and byEdits finds them again. It has
	// nil for a layout that the schema or the run refused.
	trials  []*trial
	byEdits map[string]*trial
}

func (t *tuner) newSolver(q *quantity) *solver {
	for _, v := range q.variables {
		v.findWidths()
	}
	if !q.guaranteed && q.motion != nil && t.settled != nil {
		_, _ = t.survey(t.current.schema, nil, q) // what the settled quantities send has changed
	}
	s := &solver{tuner: t, quantity: q, model: t.newModel(q), trials: []*trial{t.current}, byEdits: map[string]*trial{}}
	if !q.guaranteed {
		s.easeLimits()
	}
	return s
}

// easeLimits finds the floor, and eases the limits of fields that are out of reach to the best possible.
// It does so only once.
func (s *solver) easeLimits() {
	if s.eased {
		return
	}
	q, best := s.quantity, s.current
	if finest := s.run(q.even(maxWidths)); finest != nil && s.keepsSettled(finest) && s.finer(finest, best) {
		best = finest
	}
	byVariable, position := q.errors(best)
	for i, v := range q.variables {
		v.limit = ease(v.limit, byVariable[i])
	}
	s.floor, s.eased = position, true
}

// finer tells whether a is nearer than b to the limits of fields, or else has less error of position.
func (s *solver) finer(a, b *trial) bool {
	q := s.quantity
	return cmp.Or(cmp.Compare(q.excess(a), q.excess(b)), cmp.Compare(q.positionError(a), q.positionError(b))) <= 0
}

// ease returns a limit, or if that is out of reach the least that is not, in
// few enough digits that no bits are spent on the rest.
func ease(limit, least float64) float64 {
	if limit >= least {
		return limit
	}
	return decimal.RoundUp(least, 3)
}

// run gives a layout a real run. It returns nil if there can be none.
func (s *solver) run(l layout) *trial {
	if s.ctx.Err() != nil {
		return nil
	}
	edits := slices.Concat(s.current.edits, s.quantity.edits(l))
	key := fmt.Sprint(edits)
	if known, ok := s.byEdits[key]; ok {
		return known
	}
	s.byEdits[key] = nil
	made, err := s.try(edits)
	if err != nil {
		return nil
	}
	made.layout = new(l.clone())
	s.byEdits[key], s.trials = made, append(s.trials, made)
	return made
}

func (s *solver) keepsSettled(t *trial) bool {
	return !slices.ContainsFunc(s.settled, func(q *quantity) bool { return q.excess(t) > 0 })
}

func (s *solver) fits(t *trial) bool {
	return t != nil && s.quantity.excess(t) == 0 && s.keepsSettled(t)
}

// evaluate is the objective that makes real runs.
func (s *solver) evaluate(l layout) (cost float64, fits bool) {
	if t := s.run(l); s.fits(t) {
		return t.cost(), true
	}
	return 0, false
}

// best returns the cheapest trial so far that fits. One always does, as limits are eased.
func (s *solver) best() *trial {
	// A layout that fits can be over the limit only by waiting for a full budget, whose bytes tell nothing.
	over := func(t *trial) float64 { return max(t.report.Error.Max, s.quantity.limit) }
	best := s.current
	for _, t := range s.trials {
		if s.fits(t) && (!s.fits(best) || cmp.Or(cmp.Compare(over(t), over(best)), cmp.Compare(t.cost(), best.cost())) < 0) {
			best = t
		}
	}
	return best
}

// cheapest searches for the fewest bytes within an error of position.
func (s *solver) cheapest(limit float64, e effort) *trial {
	s.quantity.limit = ease(limit, s.floor)
	switch {
	case s.quantity.guaranteed:
		if s.descend(); !s.fits(s.best()) && !s.eased {
			s.quantity.limit = math.Inf(1)
			s.easeLimits()
			return s.cheapest(limit, e)
		}
		if s.model != nil {
			return s.best()
		}
	case s.model == nil || !s.propose(e):
		newAnnealer(s.quantity, s.evaluate).search(e.runs)
	}
	s.fitDifferences()
	return s.best()
}

// descend runs the cheapest layout that it finds within a guarantee.
func (s *solver) descend() {
	if s.model == nil {
		descend(s.quantity, s.evaluate, descentRuns)
	} else if l, found := descend(s.quantity, s.model.evaluate, descentPasses); found {
		s.run(l)
	}
}

// maxRounds is how often the model may be wrong before real runs take over.
const maxRounds = 8

// propose runs the model's best layouts. If none fits, the model was too
// hopeful, and it tries again within tighter limits.
func (s *solver) propose(e effort) (confirmed bool) {
	s.model.limitScale = 1
	for round := 0; round < maxRounds && !confirmed; round++ {
		candidates := newAnnealer(s.quantity, s.model.evaluate).search(s.model.passes(e.samples >> min(round, 2)))
		excess := math.Inf(1)
		for _, l := range candidates[:min(len(candidates), e.candidates)] {
			if t := s.run(l.layout); t != nil {
				confirmed = confirmed || s.fits(t)
				excess = min(excess, s.quantity.excess(t))
			}
		}
		if math.IsInf(excess, 1) {
			break
		}
		s.model.limitScale /= max(excess, 1+0.005*float64(round+1))
	}
	return confirmed
}

// fitDifferences walks the width of each difference downhill.
func (s *solver) fitDifferences() {
	for i, v := range s.quantity.variables {
		for _, change := range []int{-1, 1} {
			for last := (*trial)(nil); v.tunesDifference() && s.best() != last && s.best().layout != nil; {
				last = s.best()
				l := last.layout.clone()
				l.differences[i] += change
				s.run(l)
			}
		}
	}
}

// mostExact searches for the least error of position within the goal's
// bandwidth, and returns the cheapest layout if there is none within it.
func (s *solver) mostExact() *trial {
	s.easeLimits()
	q := s.quantity
	best := s.cheapest(math.Inf(1), quick)
	try := func(limit float64, e effort) bool {
		t := s.cheapest(limit, e)
		better := s.goal.affords(t.report) && q.positionError(t) < q.positionError(best)
		if better {
			best = t
		}
		return better
	}
	if !s.goal.affords(best.report) || try(s.floor, quick) {
		return best
	}
	for low := max(s.floor, q.positionError(best)*1e-10); q.positionError(best) > low*1.01 && s.ctx.Err() == nil; {
		if middle := math.Sqrt(low * q.positionError(best)); !try(middle, quick) {
			low = middle
		}
	}
	for _, gain := range []float64{0.03, 0.01} {
		for i := 0; i < 3 && !q.guaranteed && try(q.positionError(best)*(1-gain), effort{thorough.samples / 4, thorough.runs / 4, thorough.candidates}); {
			i++
		}
	}
	if q.limit = q.positionError(best); s.goal.affords(s.best().report) {
		return s.best()
	}
	return best
}

// tidy shortens a trial's numbers wherever that costs no bytes. If the search
// was for the least error, it costs none of that either.
func (s *solver) tidy(best *trial) *trial {
	if best.layout == nil || s.quantity.guaranteed {
		return best
	}
	if s.goal.wantsLeastError() && s.quantity == s.position {
		s.quantity.limit = best.report.Error.Max
	}
	try := func(change func(layout)) bool {
		l := best.layout.clone()
		change(l)
		t := s.run(l)
		free := s.fits(t) && t.bytes() <= best.bytes() && (s.goal.affords(t.report) || !s.goal.affords(best.report))
		if free {
			best = t
		}
		return free
	}
	for i := range s.quantity.variables {
		for variant := 0; !try(func(l layout) { l.choices[i].variant = variant }) && variant < best.layout.choices[i].variant; {
			variant++
		}
	}
	for i, g := range s.quantity.gates {
		given, found := s.quantity.variables[g.variables[0]].field.Threshold, best.layout.thresholds[i]
		// 0 comes first: a threshold that saves nothing would only be a finding.
		for _, v := range []float64{0, given, decimal.Round(found, 1), decimal.Round(found, 2)} {
			if try(func(l layout) { l.thresholds[i] = v }) {
				break
			}
		}
	}
	return best
}
