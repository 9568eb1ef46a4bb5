package browse

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/job"
	"bitlens/inspector/internal/simulate"
	"bitlens/scenes"
)

// Traffic is what a flow cost, and the settings under which a simulation sends as it did.
type Traffic struct {
	Kbps     float64 // with 28 bytes of IP and UDP a packet
	Settings simulate.Settings
	// Unresolved counts the records whose baseline is missing. Their entities are left out meanwhile.
	Unresolved int
}

const wireOverhead = 28

// Motion returns the work that turns the flow on show into a trace.
func (b *Capture) Motion(name string) func(context.Context, *job.Progress) (scenes.Source, Traffic, error) {
	messages, shown, count := b.messages, b.messages.FlowOf(b.index), b.Len()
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
		traffic, recording := sent.traffic(), &scenes.Recording{Name: name, Changes: true}
		times, n := sent.evenTimes(traffic.Settings.Rate), 0
		each(ctx, progress, 1, func(m *flow.Message) {
			if moves(m) {
				traffic.Unresolved += record(recording, m, times[sent.tickOf[n]])
				n++
			}
		})
		source, err := recording.Source()
		if err != nil {
			err = fmt.Errorf("%w (only packets that fit the schema count)", err)
		}
		return source, traffic, err
	}
}

func moves(m *flow.Message) bool {
	return m.Fault == nil && slices.ContainsFunc(m.Entities, func(e int) bool { return e >= 0 })
}

// sending works out how a flow was sent, from how it arrived.
type sending struct {
	ticks       []float64 // when each began
	tickOf      []int     // of each message that moves something
	inTick      map[int]bool
	ages        []float64 // of baselines, in packets
	bytes, last int
	start, end  float64
}

func (s *sending) add(m *flow.Message) {
	at := m.Seconds()
	if s.end = at; s.bytes == 0 {
		s.start = at
	}
	if m.N != s.last {
		s.bytes, s.last = s.bytes+len(m.Header)+len(m.Data)+wireOverhead, m.N
	}
	if !moves(m) {
		return
	}
	const burst = 0.004 // seconds within which the packets of one tick arrive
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

// record adds what the receiver now holds of each entity in the packet,
// and counts those that it cannot know.
func record(recording *scenes.Recording, m *flow.Message, at float64) (unresolved int) {
	state, unknown := m.Replay.State(), map[int]bool{}
	for i, entity := range m.Entities {
		if entity >= 0 && m.Values.Entries[i].Kind == schema.Unresolved {
			unknown[entity] = true
			recording.Remove(at, m.Replay.ID(entity))
		}
	}
	recording.Tick(at)
	for i, entity := range m.Entities {
		e := &m.Values.Entries[i]
		if entity < 0 || unknown[entity] || e.Kind != schema.Value {
			continue
		}
		id := m.Replay.ID(entity)
		column, moves := m.Replay.Column(e.Field)
		switch {
		case !state.Live[entity]:
			recording.Remove(at, id)
		case e.Field.Shape == schema.Rotation && moves:
			for c := scenes.QX; c <= scenes.QW; c++ {
				recording.Add(at, id, c.String(), state.Columns[c][entity])
			}
		case moves && column < scenes.FirstExtra:
			recording.Add(at, id, column.String(), state.Columns[column][entity])
		case e.Field.Shape == schema.Number && e.Field.Role == "" && e.Field.Holds != schema.Flags:
			recording.Add(at, id, strings.ToLower(e.Field.Name), e.Number)
		}
	}
	return len(unknown)
}
