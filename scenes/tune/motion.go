package tune

import (
	"cmp"
	"math"
	"slices"

	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

// maxSamples is about how many positions a motion holds. Of a larger source it
// takes only some entities, and real runs make up for what it misses.
const maxSamples = 1 << 16

// A motion is the positions that a run sent, and the bits that it spent on all else.
type motion struct {
	tracks    []*track
	samples   int
	keyframes []bool // by tick
	// otherBits, by tick, are sent wherever the entities are: headers, other
	// fields, and the ids and masks of the records that hold those.
	otherBits []int
	// recordBits is what a record takes besides position, when it is sent for that alone.
	recordBits int
}

// A track is one entity from when it appears until it goes, a sample a tick.
type track struct {
	firstTick  int
	values     [][]float64 // by variable
	sentAnyway []bool      // its record is sent anyway
	// decoded is what the values of a variable come back as, on each grid that was tried.
	decoded map[*grid][]float64
}

// A recorder makes a motion by watching a run.
type recorder struct {
	motion
	quantity   *quantity
	stride     int      // between the entities that are taken
	open       []*track // by entity
	sentAnyway []bool   // by entity, on this tick
	packet     schema.Packet
	keyframe   func(time float64) int // counts them
	lastTime   float64
}

// record returns nil if the search is cancelled.
func (t *tuner) record(a *quantity) *motion {
	info := t.source.Info()
	r := &recorder{
		quantity: a, stride: 1 + (t.start.report.Ticks*info.Entities-1)/maxSamples,
		open: make([]*track, info.Entities), sentAnyway: make([]bool, info.Entities),
	}
	interval := cmp.Or(t.settings.Keyframe.Seconds(), math.Inf(1))
	// A frame that is a little early still takes its keyframe.
	early := t.start.report.Seconds / float64(info.Frames) / 4
	r.keyframe = func(time float64) int { return int((time + early) / interval) }
	if _, err := replication.Measure(t.ctx, t.source, t.current.schema, t.settings, r.watch); err != nil {
		return nil
	}
	return &r.motion
}

func (r *recorder) watch(run *replication.Run) {
	truth, tick := run.Truth(), run.Tick()
	for e, live := range truth.Live {
		if !live {
			r.open[e] = nil
		}
	}
	if tick.Frame != run.Frame() || r.samples >= 2*maxSamples {
		return
	}
	r.keyframes = append(r.keyframes, r.keyframe(tick.Time) != r.keyframe(r.lastTime))
	r.lastTime = tick.Time
	clear(r.sentAnyway)
	bits := 0
	for i, d := range tick.Packets {
		if entities, _, err := run.Inspect(i, d.Data, &r.packet); err == nil {
			bits += r.otherBitsOf(run, entities)
		}
	}
	r.otherBits = append(r.otherBits, bits/r.stride)
	for e := 0; e < len(r.open); e += r.stride {
		if truth.Live[e] {
			r.sample(truth, e, tick.Index)
		}
	}
}

func (r *recorder) sample(truth *scenes.State, entity, tick int) {
	if r.open[entity] == nil {
		r.open[entity] = &track{firstTick: tick, values: make([][]float64, len(r.quantity.variables)), decoded: map[*grid][]float64{}}
		r.tracks = append(r.tracks, r.open[entity])
	}
	t := r.open[entity]
	for i, d := range r.quantity.variables {
		t.values[i] = append(t.values[i], truth.Columns[d.column][entity])
	}
	t.sentAnyway = append(t.sentAnyway, r.sentAnyway[entity])
	r.samples++
}

// otherBitsOf counts a decoded packet's part of otherBits, and marks the entities that are sent anyway.
func (r *recorder) otherBitsOf(run *replication.Run, entities []int) (bits int) {
	entries := r.packet.Entries
	for from, to := 0, 0; from < len(entries); from = to {
		entity := entities[from]
		for to < len(entries) && entities[to] == entity {
			to++
		}
		frame, gated := r.bitsBesidesPosition(entries[from:to])
		if entity >= 0 {
			r.recordBits, r.sentAnyway[entity] = max(r.recordBits, frame), r.hasOtherReason(run, entries[from:to])
		}
		if entity < 0 || r.sentAnyway[entity] {
			bits += frame + gated
		}
	}
	return bits
}

// bitsBesidesPosition counts apart the values that a gate can leave out.
func (r *recorder) bitsBesidesPosition(entries []schema.Entry) (frame, gated int) {
	for i := range entries {
		switch e := &entries[i]; {
		case !e.IsSpan() || e.Field == nil:
		case e.Kind == schema.Presence:
			frame += e.Width
		case r.quantity.variableOf(e.Field) >= 0:
		case e.Field.Gated():
			gated += e.Width
		default:
			frame += e.Width
		}
	}
	return frame, gated
}

// hasOtherReason tells whether a record has another reason to be sent than position.
func (r *recorder) hasOtherReason(run *replication.Run, record []schema.Entry) bool {
	named := slices.ContainsFunc(record, func(e schema.Entry) bool { return e.Field != nil && e.Field.Role == "id" })
	return !named || slices.ContainsFunc(record, func(e schema.Entry) bool {
		if e.Kind != schema.Value || r.quantity.variableOf(e.Field) >= 0 {
			return false
		}
		column, bound := run.Column(e.Field)
		return e.Field.Gated() || bound && column < scenes.FirstExtra || e.Field.Role == "removed" && e.Code != 0
	})
}

func (t *track) decode(variable int, g *grid) []float64 {
	decoded, ok := t.decoded[g]
	if !ok {
		decoded = make([]float64, len(t.sentAnyway))
		for i, v := range t.values[variable] {
			code, _ := g.field.Coding.Encode(v)
			decoded[i] = g.field.Coding.Decode(code)
		}
		t.decoded[g] = decoded
	}
	return decoded
}
