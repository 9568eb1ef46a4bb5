package tune

import (
	"fmt"
	"math"
	"slices"

	"bitlens/scenes/replication"
)

// An effort is how hard one search tries.
type effort struct {
	samples    int // that the model steps through while it wanders
	runs       int // that take the place of those where there is no model
	candidates int // layouts of the model's that get a real run
}

var (
	thorough = effort{samples: 60e6, runs: 60, candidates: 4}
	quick    = effort{samples: 4e6, candidates: 1}
)

// A solver searches one quantity, with the quantities before it settled.
type solver struct {
	*tuner
	quantity *quantity
	model    *model // nil if only real runs can evaluate the quantity
	// floor is the least error of position in reach.
	floor float64
	// trials are all the real runs so far, and byEdits finds them again. It has
	// nil for a layout that the schema or the run refused.
	trials  []*trial
	byEdits map[string]*trial
}

// newSolver eases the limits of fields that are out of reach to the best possible.
func (t *tuner) newSolver(a *quantity) *solver {
	s := &solver{tuner: t, quantity: a, model: t.newModel(a), trials: []*trial{t.current}, byEdits: map[string]*trial{}}
	best := t.current
	if finest := s.run(a.even(maxWidths)); finest != nil && s.keepsSettled(finest) && s.finer(finest, best) {
		best = finest
	}
	s.floor = best.error()
	for _, d := range a.variables {
		d.limit = ease(d.limit, d.errorIn(best.report))
	}
	return s
}

// finer tells whether a is nearer than b to the limits of fields, or else has less error of position.
func (s *solver) finer(a, b *trial) bool {
	if over, other := s.quantity.excess(a.report), s.quantity.excess(b.report); over != other {
		return over < other
	}
	return a.error() <= b.error()
}

// ease returns a limit, or if that is out of reach the least that is not, in
// few enough digits that no bits are spent on the rest.
func ease(limit, least float64) float64 {
	if limit >= least {
		return limit
	}
	return roundUp(least, 3)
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
	edited, err := s.start.schema.Apply(edits...)
	if err != nil {
		return nil
	}
	report, err := replication.Measure(s.ctx, s.source, edited, s.settings, nil)
	if err != nil {
		return nil
	}
	l = l.clone()
	made := &trial{layout: &l, edits: edits, schema: edited, report: report}
	s.byEdits[key], s.trials = made, append(s.trials, made)
	return made
}

func (s *solver) keepsSettled(t *trial) bool {
	return !slices.ContainsFunc(s.settled, func(a *quantity) bool { return a.excess(t.report) > 0 })
}

func (s *solver) fits(t *trial) bool {
	return t != nil && s.quantity.excess(t.report) == 0 && s.keepsSettled(t)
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
	best := s.current
	for _, t := range s.trials {
		if s.fits(t) && (!s.fits(best) || t.cost() < best.cost()) {
			best = t
		}
	}
	return best
}

// cheapest searches for the fewest bytes within an error of position.
func (s *solver) cheapest(limit float64, e effort) *trial {
	s.quantity.limit = ease(limit, s.floor)
	if s.model == nil || !s.propose(e) {
		newAnnealer(s.quantity, s.evaluate).search(e.runs)
	}
	s.fitDifferences()
	return s.best()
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
				excess = min(excess, s.quantity.excess(t.report))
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
	for i, d := range s.quantity.variables {
		for _, change := range []int{-1, 1} {
			for last := (*trial)(nil); d.tunesDifference() && s.best() != last && s.best().layout != nil; {
				last = s.best()
				l := last.layout.clone()
				l.differences[i] += change
				s.run(l)
			}
		}
	}
}

// mostExact searches for the least error of position within a bandwidth, and
// returns the cheapest layout if there is none within it.
func (s *solver) mostExact(kbps float64) *trial {
	best := s.cheapest(math.Inf(1), quick)
	try := func(limit float64, e effort) bool {
		t := s.cheapest(limit, e)
		better := t.report.Kbps <= kbps && t.error() < best.error()
		if better {
			best = t
		}
		return better
	}
	if best.report.Kbps > kbps || try(s.floor, quick) {
		return best
	}
	for low := max(s.floor, best.error()*1e-10); best.error() > low*1.01 && s.ctx.Err() == nil; {
		if middle := math.Sqrt(low * best.error()); !try(middle, quick) {
			low = middle
		}
	}
	for _, gain := range []float64{0.03, 0.01} {
		for i := 0; i < 3 && try(best.error()*(1-gain), effort{thorough.samples / 4, thorough.runs / 4, thorough.candidates}); {
			i++
		}
	}
	s.quantity.limit = best.error()
	return s.best()
}

// tidy shortens a trial's numbers wherever that costs no bytes. If the search
// was for the least error, it costs none of that either.
func (s *solver) tidy(best *trial) *trial {
	if best.layout == nil {
		return best
	}
	if _, limited := s.goal.MaxError[""]; !limited && s.goal.MaxKbps > 0 && s.quantity == s.position {
		s.quantity.limit = best.error()
	}
	try := func(change func(layout)) bool {
		l := best.layout.clone()
		change(l)
		t := s.run(l)
		free := s.fits(t) && t.bytes() <= best.bytes()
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
		for _, v := range []float64{0, given, round(found, 1), round(found, 2)} {
			if try(func(l layout) { l.thresholds[i] = v }) {
				break
			}
		}
	}
	return best
}
