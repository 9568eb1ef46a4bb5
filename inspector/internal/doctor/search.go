package doctor

import (
	"cmp"
	"context"
	"slices"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/score"
)

const (
	// Every candidate is scored on a small or medium sample, and the finalists on a large one.
	smallBytes  = 1 << 10
	mediumBytes = 6 << 10
	largeBytes  = 96 << 10
	finalists   = 9

	// workLimit bounds one round of candidates, in bytes decoded. An edit counts
	// as parseWork bytes for each byte of the schema's text, which it may have to parse.
	workLimit = 12 << 20
	parseWork = 9
)

// apply takes a good part of a search, so tests that repeat one put a cache in front of it.
var apply = (*schema.Schema).Apply

// A trial is a change that has been made and scored.
type trial struct {
	change
	flow.Layout
	score  *score.Score
	sample [][]score.Packet // that the score is of
	// evidence, if set, stands in for smoothness as the reason.
	evidence string
}

type search struct {
	ctx                  context.Context
	now                  flow.Layout
	packets              []Packet
	small, medium, large [][]score.Packet
	scorer               score.Scorer
	before               *score.Score                     // of now, on the large sample
	tracks               map[*schema.Field][]*score.Track // likewise
	work                 int                              // left in this round
	cutShort             bool
}

func newSearch(ctx context.Context, now flow.Layout, packets []Packet) *search {
	packets = slices.DeleteFunc(slices.Clone(packets), func(p Packet) bool { return p.Missing > 0 })
	flows := byFlow(packets)
	s := &search{ctx: ctx, now: now, packets: packets}
	s.small, s.medium, s.large = excerpt(flows, smallBytes), excerpt(flows, mediumBytes), excerpt(flows, largeBytes)
	s.before = s.scorer.MeasureWithTracks(now, s.large)
	s.tracks = s.before.Tracks
	if s.scorer.OpaqueHeader = s.before.Explained == s.before.Packets; s.scorer.OpaqueHeader && now.Skip > 0 {
		s.before = s.scorer.Measure(now, s.large)
	}
	return s
}

// run returns the fixes worth suggesting, best first.
func (s *search) run() []*trial {
	if s.before.Packets < 2 {
		return nil
	}
	start := &trial{Layout: s.now, score: s.before}
	if fix := s.floats(start); fix != nil {
		return []*trial{fix} // or widths would be traded to explain the sign bit
	}
	s.work = workLimit
	trials := s.round(start)
	fixes := s.choose(trials)
	switch {
	case len(fixes) > 0 && faultless(fixes[0].score):
		trials = append(trials, s.secondFixes(fixes[:1])...) // a small fault can hide behind a large one
	case len(fixes) > 0 || !faultless(s.before):
		trials = append(trials, s.secondFixes(s.partialFixes(trials))...)
	}
	if fixes = s.choose(trials); !faultless(s.before) && (len(fixes) == 0 || fixes[0].moreSkip != 0 || len(fixes[0].edits) > 1) {
		trials = append(trials, s.pairs(start, fixes)...)
		fixes = s.choose(trials)
	}
	if len(fixes) == 0 {
		return s.reinterpret(start)
	}
	return fixes
}

// faultless tells whether a layout shows no plain sign of a fault.
func faultless(s *score.Score) bool { return 50*s.Fitting >= 49*s.Packets && s.Smooth() }

// secondFixes returns what clearly improves on each first fix.
func (s *search) secondFixes(firsts []*trial) (trials []*trial) {
	for _, first := range firsts {
		s.work = workLimit / 2 / len(firsts)
		trials = append(trials, beating(first, s.round(first))...)
	}
	return trials
}

// pairs tries a wrong width together with a short header or the other bit order.
// With no seq or count, neither half need help alone, and some wrong header may.
func (s *search) pairs(start *trial, fixes []*trial) (trials []*trial) {
	s.work = workLimit / 4
	partners := slices.DeleteFunc(headers(start.Layout), func(c change) bool {
		return !slices.Contains([]int{0, 1, 2, 3, 4, 6, 8, 12, 16}, start.Skip+c.moreSkip)
	})
	partners = append(partners, otherBitOrder(start.Schema))
	for _, c := range resizes(widthsOf(start.Schema, fieldSets(start.Schema, start.reads)), 1, 2) {
		if s.work <= 0 {
			break
		}
		if resized := s.try(start, c, nil); resized != nil {
			trials = append(trials, s.tryAll(resized, partners, s.medium)...)
		}
	}
	if trials = s.shortlist(trials); len(fixes) > 0 {
		return beating(fixes[0], trials)
	}
	return trials
}

func beating(rival *trial, trials []*trial) []*trial {
	return slices.DeleteFunc(trials, func(t *trial) bool { return !clearlyBeats(t.score, rival.score) })
}

// round tries every candidate on top of an earlier trial, and returns the best with their final scores.
func (s *search) round(base *trial) []*trial {
	changes := candidates(base, s.packets)
	if !faultless(base.score) {
		return s.shortlist(s.tryAll(base, changes, s.medium))
	}
	// Nearly every change to a sound layout is for the worse, which a few packets show.
	trials := s.tryAll(base, changes, s.small)
	trials = within(trials, 1.03*s.scorer.Measure(base.Layout, s.small).Total()+32)
	for _, t := range trials {
		s.measure(t, s.medium)
	}
	return s.shortlist(within(trials, s.scorer.Measure(base.Layout, s.medium).Total()+8))
}

func within(trials []*trial, total float64) []*trial {
	return slices.DeleteFunc(trials, func(t *trial) bool { return t.score.Total() > total })
}

func (s *search) tryAll(base *trial, changes []change, flows [][]score.Packet) (trials []*trial) {
	for _, c := range changes {
		if s.work <= 0 {
			s.cutShort = true
			break
		}
		if base.overlaps(c) {
			continue
		}
		if t := s.try(base, c, flows); t != nil {
			trials = append(trials, t)
		}
	}
	return trials
}

func (s *search) shortlist(trials []*trial) []*trial {
	// Some are picked without regard to fit, since one of two fixes seldom makes packets fit.
	slices.SortStableFunc(trials, byTotal)
	if len(trials) > finalists {
		slices.SortStableFunc(trials[finalists*2/3:], byCost)
		trials = trials[:finalists]
	}
	for _, t := range trials {
		if s.ctx.Err() != nil {
			return nil
		}
		s.measure(t, s.large)
	}
	return trials
}

func byTotal(a, b *trial) int { return cmp.Compare(a.score.Total(), b.score.Total()) }
func byCost(a, b *trial) int  { return cmp.Compare(a.score.Cost, b.score.Cost) }

// try makes a change and scores it. It returns nil if that gives no valid schema.
func (s *search) try(base *trial, c change, flows [][]score.Packet) *trial {
	if s.ctx.Err() != nil {
		return nil
	}
	s.work -= parseWork * textSize(base.Schema) * len(c.edits)
	edited, err := apply(base.Schema, c.edits...)
	if c.swap != 0 && err == nil {
		s.work -= parseWork * len(edited.Text())
		edited, err = swapped(edited, c.swap)
	}
	if err != nil {
		return nil
	}
	t := &trial{change: base.and(c), Layout: flow.Layout{Schema: edited, Skip: base.Skip + c.moreSkip}}
	s.measure(t, flows)
	s.work -= int(t.score.Raw / 8)
	return t
}

// measure scores a trial, unless it has been on the same packets: of a short capture or long packets, two samples are one.
func (s *search) measure(t *trial, sample [][]score.Packet) {
	if t.score == nil || !slices.EqualFunc(t.sample, sample, func(a, b []score.Packet) bool { return len(a) == len(b) }) {
		t.score, t.sample = s.scorer.Measure(t.Layout, sample), sample
	}
}

func textSize(s *schema.Schema) int {
	if s == nil {
		return 0
	}
	return len(s.Text()) + textSize(s.Over())
}

// partialFixes returns the trials that help enough to try a second fix on.
func (s *search) partialFixes(trials []*trial) (firsts []*trial) {
	helpful := slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool {
		return s.before.Cost-t.score.Cost < significant(s.before)
	})
	for _, order := range []func(a, b *trial) int{byCost, byTotal} {
		if len(helpful) > 0 {
			slices.SortStableFunc(helpful, order)
			firsts, helpful = append(firsts, helpful[0]), helpful[1:]
		}
	}
	return firsts
}

// byFlow returns the payloads of each flow, the flow with the most bytes first.
func byFlow(packets []Packet) (flows [][]score.Packet) {
	places := map[int]int{}
	for _, p := range packets {
		if _, ok := places[p.Flow]; !ok {
			places[p.Flow], flows = len(flows), append(flows, nil)
		}
		flows[places[p.Flow]] = append(flows[places[p.Flow]], score.Packet{Data: p.Data, Context: p.Context})
	}
	slices.SortStableFunc(flows, func(a, b []score.Packet) int { return cmp.Compare(bytesIn(b), bytesIn(a)) })
	return flows
}

func bytesIn(flow []score.Packet) (n int) {
	for _, p := range flow {
		n += len(p.Data)
	}
	return n
}

// excerpt takes about limit bytes from the starts of flows. It prefers long
// runs from a few, since smoothness shows only within a flow.
func excerpt(flows [][]score.Packet, limit int) (taken [][]score.Packet) {
	const shortestRun = 4
	left := limit
	for i, flow := range flows {
		share := left
		if i == 0 && len(flows) > 1 {
			share = limit * 3 / 4
		}
		n := 0
		for ; n < len(flow) && left > -largeBytes && (share > 0 || n < shortestRun); n++ {
			share, left = share-len(flow[n].Data), left-len(flow[n].Data)
		}
		if taken = append(taken, flow[:n]); left <= 0 {
			break
		}
	}
	return taken
}
