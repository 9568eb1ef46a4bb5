package browse

import (
	"context"
	"math"

	"bitlens/inspector/internal/doctor"
	"bitlens/inspector/internal/flow"
	"bitlens/scenes"
)

// A scan is one pass over a capture under one schema, filter and flow.
type scan struct {
	Counts
	// Slices only grow, so a copy of this is a consistent view.
	statuses []flow.Status
	rows     []int32 // the messages that are listed; nil when all are
	sample   []doctor.Packet
	lo, hi   [3]float64
	jump     Jump
}

// A Jump is the furthest that an entity moves in one packet.
type Jump struct {
	Size        float64
	Index, Axis int
	ID          string
}

type scanner struct {
	scan
	exam      doctor.Exam
	positions [flow.MaxFlows][][3]float64 // by flow and entity, as of the packet before
}

// scanMessages lists those that match the filter, in one flow or with -1 in all.
func scanMessages(ctx context.Context, messages *flow.Stored, only int, publish func(*scan)) {
	s := &scanner{}
	s.forgetBounds()
	messages.Scan(ctx, func(index int, m *flow.Message) {
		status, of := m.Status(), messages.FlowOf(index)
		if messages.Schema == nil && status != flow.Failed {
			status = flow.Unchecked
		}
		s.statuses = append(s.statuses, status)
		m.Matches = m.Matches && (only < 0 || of == only)
		if s.exam.Add(m); !m.Matches {
			return
		}
		if only >= 0 || messages.Filter != "" {
			s.rows = append(s.rows, int32(index))
		}
		fitting := s.exam.With[flow.Fits]
		if status == flow.Fits && fitting == 1 {
			s.forgetBounds() // those of misread packets serve only until one fits
		}
		if m.Replay != nil && of >= 0 && of < flow.MaxFlows {
			s.track(&s.positions[of], index, m, status == flow.Fits || fitting == 0)
		}
	}, func() {
		shown := s.scan
		shown.Counts, shown.sample = Counts{s.exam.Summary, s.exam.Sequence.Total()}, s.exam.Sample
		publish(&shown)
	})
}

func (s *scanner) forgetBounds() {
	inf := math.Inf(1)
	s.lo, s.hi = [3]float64{inf, inf, inf}, [3]float64{-inf, -inf, -inf}
}

// track looks for a jump among the entities of a packet, and may widen the bounds by them.
func (s *scanner) track(positions *[][3]float64, index int, m *flow.Message, widen bool) {
	state, last := m.Replay.State(), -1
	for _, e := range m.Entities {
		if e < 0 || e == last {
			continue
		}
		for last = e; len(*positions) <= e; {
			*positions = append(*positions, [3]float64{math.NaN(), math.NaN(), math.NaN()})
		}
		for axis := range 3 {
			v := state.Columns[scenes.X+scenes.Column(axis)][e]
			if !state.Live[e] || !(math.Abs(v) < 1e30) {
				(*positions)[e][axis] = math.NaN()
				continue
			}
			if size := math.Abs(v - (*positions)[e][axis]); size > s.jump.Size {
				s.jump = Jump{size, index, min(axis, 1), m.Replay.ID(e)}
			}
			if (*positions)[e][axis] = v; widen {
				s.lo[axis], s.hi[axis] = min(s.lo[axis], v), max(s.hi[axis], v)
			}
		}
	}
}
