package browse

import (
	"context"
	"math"
	"slices"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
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
	titles   []string // of the first messages, if a format may need those before to name its fields
	flows    []motion // the first MaxFlows
	jump     Jump
}

const maxTitles = 200_000

// A Jump is the furthest that an entity moves in one packet.
type Jump struct {
	Size        float64
	Index, Axis int
	ID          string
}

// A motion is how the entities of one flow move.
type motion struct {
	lo, hi [3]float64
	fits   bool // the bounds are those of messages that fit
	moves  int
	first  int // the first message that moves anything, or else the first
	bytes  int
}

func noMotion() motion {
	inf := math.Inf(1)
	return motion{lo: [3]float64{inf, inf, inf}, hi: [3]float64{-inf, -inf, -inf}}
}

func (s *scan) motionOf(flow int) motion {
	if flow < 0 || flow >= len(s.flows) {
		return noMotion()
	}
	return s.flows[flow]
}

type scanner struct {
	scan
	exam      doctor.Exam
	positions [flow.MaxFlows][][3]float64 // by flow and entity, as of the packet before
}

// scanMessages lists those that match the filter, in one flow or with -1 in all.
func scanMessages(ctx context.Context, messages *flow.Stored, only int, publish func(*scan)) {
	s := &scanner{}
	titled := messages.Schema != nil && slices.ContainsFunc(messages.Schema.Fields, (*schema.Field).SelfDescribing)
	messages.Scan(ctx, func(index int, m *flow.Message) {
		status, of := m.Status(), messages.FlowOf(index)
		if messages.Schema == nil && status != flow.Failed {
			status = flow.Unchecked
		}
		if s.statuses = append(s.statuses, status); titled && index < maxTitles {
			s.titles = append(s.titles, describe.Summary(&m.Values))
		}
		m.Matches = m.Matches && (only < 0 || of == only)
		if s.exam.Add(m); !m.Matches {
			return
		}
		if only >= 0 || messages.Filter != "" {
			s.rows = append(s.rows, int32(index))
		}
		if of >= 0 && of < flow.MaxFlows {
			s.track(of, index, m, status == flow.Fits)
		}
	}, func() {
		shown := s.scan
		shown.Counts, shown.sample = Counts{s.exam.Summary, s.exam.Sequence.Total()}, s.exam.Sample
		shown.flows = slices.Clone(s.flows)
		publish(&shown)
	})
}

// track looks for a jump among the entities that a message changes, and widens its flow's bounds by them.
func (s *scanner) track(of, index int, m *flow.Message, fits bool) {
	for len(s.flows) <= of {
		s.flows = append(s.flows, noMotion())
	}
	f, positions := &s.flows[of], &s.positions[of]
	if f.bytes == 0 {
		f.first = index
	}
	if f.bytes += len(m.Data) + 1; m.Replay == nil {
		return
	}
	for _, e := range m.Replay.Changed() {
		if fits && !f.fits { // the bounds of misread messages serve only until one fits
			f.lo, f.hi, f.fits = noMotion().lo, noMotion().hi, true
		}
		for len(*positions) <= e {
			*positions = append(*positions, [3]float64{math.NaN(), math.NaN(), math.NaN()})
		}
		state := m.Replay.State()
		if state.Live[e] {
			if f.moves++; f.moves == 1 {
				f.first = index
			}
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
			if (*positions)[e][axis] = v; fits || !f.fits {
				f.lo[axis], f.hi[axis] = min(f.lo[axis], v), max(f.hi[axis], v)
			}
		}
	}
}
