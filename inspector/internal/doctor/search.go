package doctor

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"bitlens/codec/schema"
)

const (
	// Every candidate is screened on a few packets, and the best are scored on many.
	screenBytes = 8 << 10
	finalBytes  = 96 << 10
	finalists   = 12

	// workLimit bounds one round of candidates, in bytes decoded. Parsing a
	// byte of a schema's text takes as long as decoding parseWork bytes.
	workLimit = 14 << 20
	parseWork = 8

	maxSuggestions = 3
)

// A trial is a change that has been made and scored.
type trial struct {
	change
	layout
	score *score
	// evidence, if set, stands in for smoothness as the reason.
	evidence string
}

type search struct {
	ctx           context.Context
	now           layout
	packets       []Packet
	screen, final [][][]byte
	scorer        scorer
	before        *score // of now, on the final packets
	work          int    // left in this round
	cutShort      bool
}

func newSearch(ctx context.Context, now layout, packets []Packet) *search {
	flows := byFlow(packets)
	s := &search{ctx: ctx, now: now, packets: packets, screen: excerpt(flows, screenBytes), final: excerpt(flows, finalBytes)}
	s.before = s.scorer.measure(now, s.final)
	if s.before.explained == s.before.packets {
		s.scorer.opaqueHeader = true
		s.before = s.scorer.measure(now, s.final)
	}
	return s
}

// run returns the fixes worth suggesting, best first.
func (s *search) run() []*trial {
	if s.before.packets < 2 {
		return nil
	}
	start := &trial{layout: s.now, score: s.before}
	s.work = workLimit
	trials := s.round(start)
	fixes := s.choose(trials)
	if len(fixes) > 0 && !fixes[0].score.settled() || len(fixes) == 0 && !s.before.settled() {
		leads := s.leads(trials)
		for _, lead := range leads {
			s.work = workLimit / len(leads)
			trials = append(trials, s.round(lead)...)
		}
		fixes = s.choose(trials)
	}
	if len(fixes) == 0 {
		return s.reinterpret(start)
	}
	return fixes
}

// settled tells whether a second fix would have nothing left to mend.
func (s *score) settled() bool { return 50*s.fitting >= 49*s.packets && s.smooth() }

// round tries every candidate on top of an earlier trial, and returns the best with their final scores.
func (s *search) round(base *trial) []*trial {
	var trials []*trial
	for _, c := range candidates(base.layout, s.packets) {
		if s.work <= 0 {
			s.cutShort = true
			break
		}
		if base.overlaps(c) {
			continue
		}
		if t := s.try(base, c, s.screen); t != nil {
			trials = append(trials, t)
		}
	}
	// Some are picked without regard to fit, since one of two fixes seldom makes packets fit.
	slices.SortStableFunc(trials, byTotal)
	if len(trials) > finalists {
		slices.SortStableFunc(trials[finalists*2/3:], byCost)
		trials = trials[:finalists]
	}
	for _, t := range trials {
		runtime.Gosched()
		t.score = s.scorer.measure(t.layout, s.final)
	}
	return trials
}

func byTotal(a, b *trial) int { return cmp.Compare(a.score.total(), b.score.total()) }
func byCost(a, b *trial) int  { return cmp.Compare(a.score.cost, b.score.cost) }

// try makes a change and scores it. It returns nil if that gives no valid schema.
func (s *search) try(base *trial, c change, flows [][][]byte) *trial {
	runtime.Gosched()
	if s.ctx.Err() != nil {
		return nil
	}
	if len(c.edits) > 0 {
		s.work -= parseWork * len(base.schema.Text()) * (1 + len(c.edits))
	}
	edited, err := base.schema.Apply(c.edits...)
	if err != nil {
		return nil
	}
	t := &trial{change: base.and(c), layout: layout{edited, base.skip + c.moreSkip}}
	t.score = s.scorer.measure(t.layout, flows)
	s.work -= int(t.score.raw / 8)
	return t
}

// leads returns the trials that help enough to try a second fix on.
func (s *search) leads(trials []*trial) (leads []*trial) {
	helpful := slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool {
		return s.before.cost-t.score.cost < significant(s.before)
	})
	for _, order := range []func(a, b *trial) int{byCost, byTotal} {
		if len(helpful) > 0 {
			slices.SortStableFunc(helpful, order)
			leads, helpful = append(leads, helpful[0]), helpful[1:]
		}
	}
	return leads
}

// significant is the fewest bits saved that cannot be put down to the luck of many tries.
func significant(s *score) float64 { return 48 + float64(s.packets) }

// choose ranks the trials that are clearly better than no change, and drops those far behind the best.
func (s *search) choose(trials []*trial) (fixes []*trial) {
	trials = slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool {
		return !t.score.credible() || !t.score.clearlyBeats(s.before)
	})
	slices.SortStableFunc(trials, byTotal)
	if len(trials) == 0 {
		return nil
	}
	best := trials[0].score
	farBehind := best.total() + min(0.1*best.cost, 0.2*(s.before.total()-best.total()))
	for len(trials) > 0 && len(fixes) < maxSuggestions && trials[0].score.total() <= farBehind {
		pick := smallestOfNearTie(trials)
		fix := trials[pick]
		fixes = append(fixes, fix)
		trials = slices.DeleteFunc(trials, func(t *trial) bool { return t.includes(fix.change) })
	}
	return fixes
}

// smallestOfNearTie picks from trials that are sorted by total.
func smallestOfNearTie(trials []*trial) (pick int) {
	best := trials[0].score
	for i, t := range trials {
		gain, of := best.gainOver(t.score)
		near := t.score.total()-best.total() <= 16+0.01*best.cost && gain <= 16+0.05*of
		if near && t.size < trials[pick].size {
			pick = i
		}
	}
	return pick
}

// credible tells whether a layout shows structure that chance would not.
func (s *score) credible() bool {
	// Fitting many different lengths is evidence enough, even if values jump.
	fitsAllSizes := 20*s.fitting >= 19*s.packets && s.lengths >= 5
	return 4*s.explained >= s.packets && s.raw-s.cost >= significant(s) && (s.smooth() || fitsAllSizes)
}

func (s *score) clearlyBeats(before *score) bool {
	gain, of := s.gainOver(before)
	switch mended := s.fitting - before.fitting; {
	case mended < -s.packets/50:
		return false
	case mended >= max(3, s.packets/20) && gain > -0.02*before.cost:
		return true
	}
	return gain >= significant(s) && gain >= 0.12*of
}

// byFlow returns the payloads of each flow, the flow with the most bytes first.
func byFlow(packets []Packet) (flows [][][]byte) {
	places := map[int]int{}
	for _, p := range packets {
		if _, ok := places[p.Flow]; !ok {
			places[p.Flow], flows = len(flows), append(flows, nil)
		}
		flows[places[p.Flow]] = append(flows[places[p.Flow]], p.Data)
	}
	slices.SortStableFunc(flows, func(a, b [][]byte) int { return cmp.Compare(bytesIn(b), bytesIn(a)) })
	return flows
}

func bytesIn(flow [][]byte) (n int) {
	for _, data := range flow {
		n += len(data)
	}
	return n
}

// excerpt takes about limit bytes from the starts of flows. It prefers long
// runs from a few, since smoothness shows only within a flow.
func excerpt(flows [][][]byte, limit int) (taken [][][]byte) {
	const shortestRun = 4
	left := limit
	for i, flow := range flows {
		share := left
		if i == 0 && len(flows) > 1 {
			share = limit * 3 / 4
		}
		n := 0
		for ; n < len(flow) && left > -finalBytes && (share > 0 || n < shortestRun); n++ {
			share, left = share-len(flow[n]), left-len(flow[n])
		}
		if taken = append(taken, flow[:n]); left <= 0 {
			break
		}
	}
	return taken
}

// A change is one mistake, or two, and what undoes it.
type change struct {
	claim    string // completes "it looks as if"
	edits    []schema.Edit
	moreSkip int
	// size orders changes from the smallest: by their edits, then by how far those go.
	size int
}

const editSize = 100

func (c change) and(d change) change {
	if c.claim == "" {
		return d
	}
	return change{c.claim + ", and " + d.claim, slices.Concat(c.edits, d.edits), c.moreSkip + d.moreSkip, c.size + d.size}
}

// overlaps tells whether two changes set the same thing.
func (c change) overlaps(d change) bool {
	return c.moreSkip != 0 && d.moreSkip != 0 || slices.ContainsFunc(c.edits, func(e schema.Edit) bool {
		return slices.ContainsFunc(d.edits, func(f schema.Edit) bool { return e.Path == f.Path })
	})
}

// includes tells whether c does all that d does.
func (c change) includes(d change) bool {
	return (d.moreSkip == 0 || c.moreSkip == d.moreSkip) &&
		!slices.ContainsFunc(d.edits, func(e schema.Edit) bool { return !slices.Contains(c.edits, e) })
}
