package workspace

import (
	"context"
	"math"
	"slices"
	"sync"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/doctor"
	"bitlens/scenes"
)

// Fit is how a packet went through the schema.
type Fit uint8

// The outcomes, from the best to the worst.
const (
	Unchecked  Fit = iota // not reached yet, or there is no schema
	Fits                  // ends with nothing but padding left
	LeftOver              // whole bytes are unread
	NoBaseline            // a difference from a packet that is not in the capture
	Cut                   // the capture did not keep all of it
	Failed
)

// A scan is one pass over a capture under one schema, filter and flow.
type scan struct {
	// Slices only grow, so a copy of this is a consistent view.
	fits     []Fit
	rows     []int32 // the packets that are listed; nil when all are
	failures int
	fitting  int
	leftOver int
	sequence doctor.Sequence
	lo, hi   [3]float64
	jump     jump
	marks    *checkpoints
}

// A jump is the furthest that an entity moves in one packet.
type jump struct {
	size                float64
	index, entity, axis int
}

// checkpoints let a seek start near its packet. Each flow keeps a bounded
// number, and spaces them out further as the capture grows.
type checkpoints struct {
	sync.Mutex
	byFlow map[int][]checkpoint
}

type checkpoint struct {
	next int // the first packet that the receiver has not had
	receiver
}

const (
	maxCheckpoints = 64
	// maxReplayedFlows bounds the receivers kept during a scan. Later flows are
	// decoded a packet at a time.
	maxReplayedFlows = 4096
)

// before returns the latest checkpoint of a flow that is not past a packet.
func (c *checkpoints) before(flow, index int) (checkpoint, bool) {
	if c == nil {
		return checkpoint{}, false
	}
	c.Lock()
	defer c.Unlock()
	for _, mark := range slices.Backward(c.byFlow[flow]) {
		if mark.next <= index {
			return checkpoint{mark.next, mark.clone()}, true
		}
	}
	return checkpoint{}, false
}

type scanFlow struct {
	receiver
	packets, spacing int
	positions        [][3]float64 // by entity, as of the packet before
}

type scanner struct {
	reading
	scan
	filter   *schema.Filter
	flow     int
	flows    map[int]*scanFlow
	sequence doctor.SequenceCounter
	d        decoded
}

func (r reading) scan(ctx context.Context, filter *schema.Filter, flow int, publish func(*scan)) {
	s := &scanner{reading: r, filter: filter, flow: flow, flows: map[int]*scanFlow{}}
	s.marks = &checkpoints{byFlow: map[int][]checkpoint{}}
	s.forgetBounds()
	r.each(ctx, s.visit, func() {
		view := s.scan
		if view.sequence = s.sequence.Total(); flow >= 0 {
			view.sequence, _ = s.sequence.Flow(flow)
		}
		publish(&view)
	})
}

func (s *scanner) forgetBounds() {
	inf := math.Inf(1)
	s.lo, s.hi = [3]float64{inf, inf, inf}, [3]float64{-inf, -inf, -inf}
}

func (s *scanner) visit(index int) {
	flow := s.store.FlowOf(index)
	f := s.flows[flow]
	if f == nil {
		if f = (&scanFlow{receiver: s.newReceiver(), spacing: 256}); len(s.flows) < maxReplayedFlows {
			s.flows[flow] = f
		}
	}
	d, fit := &s.d, Unchecked
	if !s.read(d, index, f.receiver) {
		return
	}
	if s.schema != nil {
		fit = d.fit()
		s.sequence.Add(flow, &d.packet)
		s.mark(flow, f, index)
	}
	s.fits = append(s.fits, fit)
	if s.flow >= 0 && flow != s.flow || s.filter != nil && !s.filter.Match(&d.packet, Envelope(&d.raw, d.payload)) {
		return
	}
	if s.flow >= 0 || s.filter != nil {
		s.rows = append(s.rows, int32(index))
	}
	switch fit {
	case Failed:
		s.failures++
	case LeftOver:
		s.leftOver++
	case Fits:
		if s.fitting++; s.fitting == 1 {
			s.forgetBounds() // those of misread packets serve only until one fits
		}
	}
	if f.replay != nil {
		s.track(f, d, fit == Fits || s.fitting == 0)
	}
}

func (d *decoded) fit() Fit {
	switch {
	case d.raw.Missing > 0:
		return Cut
	case d.err != nil:
		return Failed
	case slices.ContainsFunc(d.packet.Entries, func(e schema.Entry) bool { return e.Kind == schema.Unresolved }):
		return NoBaseline
	case d.packet.Unread() > 0:
		return LeftOver
	}
	return Fits
}

// Envelope returns what a filter knows of a packet besides its values. The
// payload is its data after any skipped header.
func Envelope(p *capture.Packet, payload []byte) schema.Envelope {
	e := schema.Envelope{N: p.N, Len: len(payload), Time: p.Time, Transport: p.Transport}
	if p.Src.IsValid() {
		e.Src, e.Dst = p.Src.String(), p.Dst.String()
	}
	return e
}

func (s *scanner) mark(flow int, f *scanFlow, index int) {
	if f.packets++; f.packets%f.spacing != 0 {
		return
	}
	s.marks.Lock()
	defer s.marks.Unlock()
	marks := s.marks.byFlow[flow]
	marks = append(marks, checkpoint{index + 1, f.clone()})
	if len(marks) == maxCheckpoints {
		for i := range maxCheckpoints / 2 {
			marks[i] = marks[2*i+1]
		}
		marks, f.spacing = slices.Delete(marks, maxCheckpoints/2, maxCheckpoints), f.spacing*2
	}
	s.marks.byFlow[flow] = marks
}

// track looks for a jump among the entities of a packet, and may widen the bounds by them.
func (s *scanner) track(f *scanFlow, d *decoded, widen bool) {
	state, last := f.replay.State(), -1
	for _, e := range d.entities {
		if e < 0 || e == last {
			continue
		}
		for last = e; len(f.positions) <= e; {
			f.positions = append(f.positions, [3]float64{math.NaN(), math.NaN(), math.NaN()})
		}
		for axis := range 3 {
			v := state.Columns[scenes.X+scenes.Column(axis)][e]
			if !state.Live[e] || !(math.Abs(v) < 1e30) {
				f.positions[e][axis] = math.NaN()
				continue
			}
			if size := math.Abs(v - f.positions[e][axis]); size > s.jump.size {
				s.jump = jump{size, d.index, e, min(axis, 1)}
			}
			if f.positions[e][axis] = v; widen {
				s.lo[axis], s.hi[axis] = min(s.lo[axis], v), max(s.hi[axis], v)
			}
		}
	}
}
