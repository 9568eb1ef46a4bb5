package browse

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/job"
	"bitlens/inspector/internal/simulate"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

// Traffic is what a flow cost, and the settings under which a simulation sends as it did.
type Traffic struct {
	Kbps     float64 // with the headers that were captured, or else those of IP and UDP
	Settings simulate.Settings
	// Unresolved counts the records whose baseline is missing. Their entities are left out meanwhile.
	Unresolved int
	// Roles are those of motion that it carries.
	Roles []string
}

const wireOverhead = 28

// Motion returns the work that turns the flow on show into a trace.
func (b *Capture) Motion(name string) func(context.Context, *job.Progress) (scenes.Source, Traffic, error) {
	store, messages, shown, count := b.store, b.messages, b.messages.FlowOf(b.index), b.Len()
	each := func(ctx context.Context, progress *job.Progress, pass float64, visit func(*flow.Message)) {
		var m flow.Message
		for i, to := 0, messages.Start(shown); i < count && ctx.Err() == nil; i++ {
			if progress.Set((pass + float64(i)/float64(count)) / 2); messages.FlowOf(i) == shown && messages.Read(&m, i, to) {
				visit(&m)
			}
		}
	}
	return func(ctx context.Context, progress *job.Progress) (scenes.Source, Traffic, error) {
		var sent sending
		each(ctx, progress, 0, sent.add)
		sent.countBytes(store, shown)
		traffic, recording := sent.traffic(), &scenes.Recording{Name: name, Changes: true}
		var replay *replication.Replay
		times, n := sent.evenTimes(traffic.Settings.Rate), 0
		each(ctx, progress, 1, func(m *flow.Message) {
			if moves(m) {
				replay = m.Replay
				traffic.Unresolved += record(recording, m, times[sent.tickOf[n]])
				n++
			}
		})
		for _, c := range []scenes.Column{scenes.X, scenes.Y, scenes.Z, scenes.Heading, scenes.QW} {
			if replay != nil && replay.Sends(c) {
				traffic.Roles = append(traffic.Roles, c.String())
			}
		}
		source, err := recording.Source()
		if err != nil {
			err = fmt.Errorf("%w (only packets that fit the schema count)", err)
		}
		return source, traffic, err
	}
}

func moves(m *flow.Message) bool {
	return m.Fault == nil && m.Replay != nil && (len(m.Replay.Changed()) > 0 || m.Unresolved >= 0)
}

// sending works out how a flow was sent, from how it arrived.
type sending struct {
	ticks      []float64 // when each began
	tickOf     []int     // of each message that moves something
	inTick     map[int]bool
	ages       []float64 // of baselines, in packets
	bytes      int
	start, end float64
}

// countBytes counts every packet of the flow, with or without a message in it.
func (s *sending) countBytes(store *capture.Store, of int) {
	var m flow.Message
	wire := 0
	for i := range store.Len() {
		if store.FlowOf(i) == of && store.At(i, &m.Packet) == nil {
			if s.end = m.Seconds(); s.bytes == 0 {
				s.start = s.end
			}
			s.bytes, wire = s.bytes+len(m.Data)+m.Missing+wireOverhead, wire+m.Wire
		}
	}
	s.bytes = cmp.Or(wire, s.bytes)
}

func (s *sending) add(m *flow.Message) {
	at := m.Seconds()
	if !moves(m) {
		return
	}
	if n := len(s.ticks); n == 0 || at-s.ticks[n-1] > burst || slices.ContainsFunc(m.Entities, func(e int) bool { return s.inTick[e] }) {
		s.ticks, s.inTick = append(s.ticks, at), map[int]bool{}
	}
	s.tickOf = append(s.tickOf, len(s.ticks)-1)
	var seq *schema.Entry
	for i, entity := range m.Entities {
		if s.inTick[entity] = entity >= 0; m.Values.Entries[i].Field != nil && m.Values.Entries[i].Field.Role == "seq" {
			seq = &m.Values.Entries[i]
		} else if d, ok := m.Values.Delta(i); ok && seq != nil {
			s.ages, seq = append(s.ages, float64((seq.Code-d.Baseline)&seq.Field.Top)), nil
		}
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func (s *sending) traffic() (t Traffic) {
	if len(s.ticks) < 2 || s.end <= s.start {
		return t
	}
	var gaps []float64
	for i, at := range s.ticks[1:] {
		gaps = append(gaps, at-s.ticks[i])
	}
	// Jitter lengthens one gap and shortens the next, so their mean holds, once losses and silences are left out.
	usual, sum, n := max(median(gaps), 1e-3), 0.0, 0.0
	for _, gap := range gaps {
		if ticks := math.Round(gap / usual); ticks <= 3 {
			sum, n = sum+gap, n+ticks
		}
	}
	rate := min(max(n, 1)/max(sum, 1e-3), 1000)
	if t.Settings.Rate = math.Round(rate*100) / 100; math.Abs(math.Round(rate)-rate) < rate/50 {
		t.Settings.Rate = math.Round(rate)
	}
	if t.Kbps = float64(s.bytes) * 8 / 1000 / (s.end - s.start + 1/rate); len(s.ages) > 0 {
		roundTrip := time.Duration((median(s.ages) - 0.5) / rate * float64(time.Second))
		t.Settings.Latency = new(min(roundTrip/2, time.Second).Round(time.Millisecond))
	}
	return t
}

// evenTimes puts the ticks back on the sender's beat, so that jitter does not make a simulation skip any.
func (s *sending) evenTimes(rate float64) []float64 {
	if rate == 0 {
		return s.ticks
	}
	times, beat := make([]float64, len(s.ticks)), -1.0
	for i, at := range s.ticks {
		beat = max(beat+1, math.Floor((at-s.ticks[0])*rate+0.25))
		times[i] = beat / rate
	}
	return times
}

// record adds what the receiver now holds of each entity that a message
// changes, and counts those that it cannot know.
func record(recording *scenes.Recording, m *flow.Message, at float64) (unresolved int) {
	r, unknown := m.Replay, map[int]bool{}
	recording.Tick(at)
	for i, entity := range m.Entities {
		if entity >= 0 && m.Values.Entries[i].Kind == schema.Unresolved {
			unknown[entity] = true
			recording.Remove(at, r.ID(entity))
		}
	}
	for _, entity := range r.Changed() {
		if unknown[entity] || !r.State().Live[entity] {
			recording.Remove(at, r.ID(entity))
			continue
		}
		for c := range scenes.FirstExtra {
			if v, known := r.Value(entity, c); known && r.Sends(c) {
				recording.Add(at, r.ID(entity), c.String(), v)
			}
		}
	}
	for i, entity := range m.Entities { // the rest of a record, such as health, also costs bytes
		if e := &m.Values.Entries[i]; entity >= 0 && !unknown[entity] && r.State().Live[entity] && e.Kind == schema.Value && !m.Schema.Connected() &&
			e.Field.Shape == schema.Number && e.Field.Role == "" && e.Field.Holds != schema.Flags {
			recording.Add(at, r.ID(entity), strings.ToLower(e.Field.Name), e.Number)
		}
	}
	return len(unknown)
}
