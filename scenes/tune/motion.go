package tune

import (
	"cmp"
	"math"
	"slices"

	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

// maxSamples is about how many ticks of entities a motion holds. Of a larger source it
// takes only some entities, and real runs make up for what it misses.
const maxSamples = 1 << 16

// A motion is the values of a quantity that a run sent, and the bits that it spent on all else.
type motion struct {
	tracks    []*track
	samples   int
	keyframes []bool // by tick
	// otherBits, by tick, are sent wherever the entities are: headers, other
	// fields, and the ids and masks of the records that hold those.
	otherBits []int
	// recordBits is what a record takes besides the quantity, when it is sent for that alone.
	recordBits int
}

// A track is one entity from when it appears until it goes, a sample a tick.
type track struct {
	entity, firstTick int
	values            [][]float64 // by variable
	sentAnyway        []bool      // its record is sent anyway
	// decoded is what the values of a variable come back as, on each grid that was tried.
	decoded map[*grid][]float64
}

// A recorder makes a quantity's motion by watching a run.
type recorder struct {
	motion
	quantity *quantity
	run      *replication.Run
	interval float64  // between keyframes
	stride   int      // between the entities that are taken
	open     []*track // by entity: its latest track

	// On this tick: the entities whose records are sent anyway, and the other bits.
	sentAnyway map[int]bool
	bits       int
	lastTime   float64
}

func newRecorder(q *quantity, run *replication.Run, set replication.Settings) *recorder {
	return &recorder{
		quantity: q, run: run, interval: cmp.Or(set.Keyframe.Seconds(), math.Inf(1)), stride: 1,
		open: make([]*track, len(run.Truth().Live)), sentAnyway: map[int]bool{},
	}
}

// endTick takes the tick whose packets it has seen.
func (r *recorder) endTick() {
	if r.samples > maxSamples {
		if r.stride >= len(r.open) {
			return
		}
		r.thin()
	}
	tick := r.run.Tick()
	early := tick.Time / float64(max(1, tick.Frame)) / 4 // a frame that is a little early still takes its keyframe
	r.keyframes = append(r.keyframes, int((tick.Time+early)/r.interval) != int((r.lastTime+early)/r.interval))
	r.otherBits, r.bits, r.lastTime = append(r.otherBits, r.bits), 0, tick.Time
	for e := 0; e < len(r.open); e += r.stride {
		if tick.Truth.Live[e] && r.run.Relevant(e) {
			r.sample(tick.Truth, e, len(r.otherBits)-1)
		}
	}
	clear(r.sentAnyway)
}

// thin drops every other entity.
func (r *recorder) thin() {
	r.stride *= 2
	r.tracks, r.samples = slices.DeleteFunc(r.tracks, func(t *track) bool { return t.entity%r.stride != 0 }), 0
	for _, t := range r.tracks {
		r.samples += len(t.sentAnyway)
	}
}

func (r *recorder) finish() *motion {
	for i := range r.otherBits {
		r.otherBits[i] /= r.stride
	}
	return &r.motion
}

func (r *recorder) sample(truth *scenes.State, entity, tick int) {
	if t := r.open[entity]; t == nil || t.firstTick+len(t.sentAnyway) != tick {
		r.open[entity] = &track{entity: entity, firstTick: tick, values: make([][]float64, len(r.quantity.variables)), decoded: map[*grid][]float64{}}
		r.tracks = append(r.tracks, r.open[entity])
	}
	t := r.open[entity]
	for i, v := range r.quantity.variables {
		t.values[i] = append(t.values[i], truth.Columns[v.column][entity])
	}
	t.sentAnyway = append(t.sentAnyway, r.sentAnyway[entity])
	r.samples++
}

// packet counts a packet's part of otherBits, and marks the entities that are sent anyway.
func (r *recorder) packet(p *schema.Packet, entities []int) {
	for from, to := 0, 0; from < len(entities); from = to {
		entity := entities[from]
		for to < len(entities) && entities[to] == entity {
			to++
		}
		frame, gated := r.bitsBesides(p.Entries[from:to])
		if entity >= 0 {
			r.recordBits = max(r.recordBits, frame)
		}
		if entity < 0 || r.hasOtherReason(p.Entries[from:to]) {
			if r.bits += frame + gated; entity%r.stride == 0 {
				r.sentAnyway[entity] = true
			}
		}
	}
}

// bitsBesides counts apart the values that a gate can leave out.
func (r *recorder) bitsBesides(entries []schema.Entry) (frame, gated int) {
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

// hasOtherReason tells whether a record has another reason to be sent than the quantity.
func (r *recorder) hasOtherReason(record []schema.Entry) bool {
	named := slices.ContainsFunc(record, func(e schema.Entry) bool { return e.Field != nil && e.Field.Role == "id" })
	return !named || slices.ContainsFunc(record, func(e schema.Entry) bool {
		if e.Kind != schema.Value || r.quantity.variableOf(e.Field) >= 0 {
			return false
		}
		column, bound := r.run.Column(e.Field)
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
