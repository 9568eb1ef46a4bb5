package breakdown

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/english"
	"bitlens/inspector/internal/flow"
	"bitlens/scenes"
	"bitlens/scenes/replication"
	"bitlens/scenes/tune"
)

const (
	// A redesign is tried on so many positions, of one of the first few flows that have any.
	motionSamples, motionFlows = 10_000, 16
	// mostSamples bounds the tick that reaches that many, which is otherwise finished.
	mostSamples = 200_000
	// sameTick is the seconds within which packets are taken for one round of sending.
	sameTick = 0.004
	// mostLate is the seconds that a message may have waited for an earlier one.
	mostLate = 1
	// latency is the one-way delay that a Saving assumes, which ages its baselines.
	latency = 50 * time.Millisecond
)

// A motion is the start of the positions that one flow carries, and what they cost.
type motion struct {
	replay         *replication.Replay
	flow           string
	recording      scenes.Recording
	ticks, samples int
	first, latest  float64
	bits           float64 // of positions and ids
	// worst is the most that each axis is off by, or 0 if its field has no step.
	worst [3]float64
	axes  [3]bool
}

// follow records the positions that a message sets. It returns nil if they are not wanted.
func (t *Tally) follow(m *flow.Message) *motion {
	if m.Replay == nil || len(m.Replay.Changed()) == 0 {
		return nil
	}
	i := slices.IndexFunc(t.motions, func(o *motion) bool { return o.replay == m.Replay })
	if i < 0 {
		if i = len(t.motions); i == motionFlows {
			return nil
		}
		recording := scenes.Recording{Numbered: true, Changes: true}
		t.motions = append(t.motions, &motion{replay: m.Replay, flow: m.Flow().String(), recording: recording, first: m.Seconds()})
	}
	own := t.motions[i]
	switch since := m.Seconds() - own.latest; {
	case own.ticks > 0 && since < -mostLate, own.samples >= mostSamples:
		return nil // the clock has gone back or stands still, so these would all pass for one tick
	case own.ticks == 0 || since > sameTick:
		if own.samples >= motionSamples {
			return nil
		}
		own.ticks, own.latest = own.ticks+1, m.Seconds()
	}
	for _, e := range m.Replay.Changed() {
		if m.Replay.Removed(e) {
			own.recording.Remove(float64(own.ticks), m.Replay.ID(e))
		}
		for axis := range scenes.Column(3) {
			if v, known := m.Replay.Value(e, axis); known {
				own.recording.Add(float64(own.ticks), m.Replay.ID(e), axis.String(), v)
				own.axes[axis] = true
			}
		}
		own.samples++
	}
	return own
}

// charge counts a span of an entity, if it is of its position or its id.
func (o *motion) charge(m *flow.Message, f *schema.Field, field *account, bits float64) {
	if c, ok := m.Replay.Column(f); ok && c <= scenes.Z {
		if o.bits += bits; f.Step > 0 && f.Node == nil {
			o.worst[c] = max(o.worst[c], f.WorstError)
		}
	} else if field.history.names {
		o.bits += bits
	}
}

// A Saving is what a redesigned layout would take for the ids and positions of one flow.
type Saving struct {
	Flow    string  `json:"flow"`
	Seconds float64 `json:"seconds"`
	// MaxError is how far it may be from the captured positions.
	MaxError float64 `json:"max_error"`
	// Before is the bytes that they take in the capture. After includes the new packets' own headers.
	Before int64 `json:"before_bytes"`
	After  int64 `json:"after_bytes"`
}

func (s *Saving) String() string {
	now := fmt.Sprintf("Ids and positions take %s in %s s of the busiest flow.", english.Count(int(s.Before), "byte"), describe.Number(s.Seconds))
	if s.After >= s.Before {
		return fmt.Sprintf("%s A redesign within %g of them would save nothing.", now, s.MaxError)
	}
	return fmt.Sprintf("%s Redesigned, and within %g of them, they would take %s: %.0f%% less.",
		now, s.MaxError, english.Thousands(int(s.After)), math.Floor(100-100*float64(s.After)/float64(s.Before)))
}

// Redesign runs the search of tune --redesign on the busiest flow's motion, at the
// capture's own precision. It returns nil if there is too little motion.
func (t *Tally) Redesign(ctx context.Context) (*Saving, error) {
	const fewestTicks = 20
	var o *motion
	for _, each := range t.motions {
		if each.ticks >= fewestTicks && each.axes != [3]bool{} && (o == nil || each.samples > o.samples) {
			o = each
		}
	}
	if o == nil {
		return nil, nil
	}
	source, err := o.recording.Source()
	if err != nil {
		return nil, err
	}
	maxError := o.precision(source.Info())
	if maxError == 0 { // nothing moves
		return nil, nil
	}
	start, err := o.plainSchema()
	if err != nil {
		return nil, err
	}
	seconds := o.latest - o.first
	settings := replication.Settings{Rate: float64(o.ticks-1) / seconds, Baseline: replication.Acked, Link: replication.Link{Latency: latency}}
	result, err := tune.Search(ctx, source, start, settings, tune.Goal{MaxError: map[string]float64{"": maxError}, Headroom: 10, Redesign: true})
	if err != nil || !result.Met {
		return nil, err
	}
	return &Saving{o.flow, seconds, maxError, int64(o.bits / 8), result.After.PayloadBytes}, nil
}

// precision is the error of the fields' steps, or of the rounding of the values.
// For floats it is a power of ten near a ten-thousandth of the world.
func (o *motion) precision(info scenes.Info) float64 {
	squares, world := 0.0, 0.0
	for axis := range 3 {
		worst := max(o.worst[axis], info.Rounding[axis]/2)
		squares, world = squares+worst*worst, max(world, info.Max[axis]-info.Min[axis])
	}
	if world == 0 {
		return 0
	}
	worst := math.Sqrt(squares)
	if o.worst == [3]float64{} && worst < world/1e5 {
		return math.Pow10(int(math.Round(math.Log10(world / 1e4))))
	}
	scale := math.Pow10(1 - int(math.Floor(math.Log10(worst))))
	return math.Ceil(worst*scale) / scale
}

// plainSchema sends the motion's axes as floats.
func (o *motion) plainSchema() (*schema.Schema, error) {
	fields := "{name: id, type: uint, bits: 16}"
	for axis, sent := range o.axes {
		if sent {
			fields += fmt.Sprintf(", {name: %v, type: float}", scenes.Column(axis))
		}
	}
	return schema.Parse("positions", []byte("version: 1\nfields:\n  - name: entities\n    repeat: end\n    fields: ["+fields+"]\n"))
}
