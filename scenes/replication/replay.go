package replication

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/scenes"
)

const (
	maxReplayEntities = 65_536
	// restartSeconds is how long after the newest packet an older number stops
	// being a late packet, and means that the sender began counting again.
	restartSeconds = 2
)

// A Replay is the receiver of one flow of captured packets.
type Replay struct {
	binding  *binding
	held     *receiver
	shown    *scenes.State
	drawn    bool // shown is up to date
	time     float64
	order    sequence
	ids      []string
	entityOf map[int64]int // by id, or by place if there are no ids
	err      error

	records  []record
	updates  []update
	entities []int
}

// NewReplay returns a Replay with no entities, or nil if the schema has neither
// position nor velocity. Speed or heading alone is no velocity.
func NewReplay(s *schema.Schema) *Replay {
	if s == nil {
		return nil
	}
	b := bind(s, nil, true)
	if b == nil {
		return nil
	}
	ground := [2]scenes.Column{scenes.X, scenes.Y}
	if b.sends[scenes.Z] && !b.sends[scenes.Y] {
		ground[1] = scenes.Z
	}
	b.orient(ground)
	if b.axes == nil || b.polar && b.sends[scenes.Speed] != b.sends[scenes.Heading] {
		return nil
	}
	return &Replay{binding: b, held: b.newReceiver(0), shown: b.newState(0), entityOf: map[int64]int{}}
}

// Apply takes a decoded packet, already resolved against its History, that was
// captured at a time in seconds. It returns the entity of each entry, or -1;
// the next call reuses that slice.
func (r *Replay) Apply(p *schema.Packet, time float64) (entities []int) {
	b := r.binding
	if elapsed := time - r.time; elapsed > 0 && b.integrates {
		b.integrate(r.State(), elapsed, indices(len(r.ids)))
	}
	r.entities, r.updates = extend(r.entities[:0], len(p.Entries), -1), r.updates[:0]
	r.records = b.appendRecords(r.records[:0], p)
	for place, rec := range r.records {
		if b.records == nil && !rec.removed && !b.moves(p) {
			continue // a message of another kind
		}
		if entity := r.entity(rec, place); entity >= 0 {
			r.updates = b.appendUpdates(r.updates, p, rec, entity, 1)
			rec.mark(r.entities, entity)
		}
	}
	if seq := sequenceEntry(p); len(r.updates) > 0 || seq != nil && b.records != nil && len(r.records) == 0 && b.listed(p) {
		r.held.apply(r.updates, r.order.place(seq, time))
	}
	r.time, r.drawn = max(r.time, time), false
	return r.entities
}

func (r record) mark(entities []int, entity int) {
	for i := r.from; i < r.to; i++ {
		entities[i] = entity
	}
}

// moves tells whether a packet has a field of motion.
func (b *binding) moves(p *schema.Packet) bool {
	return slices.ContainsFunc(p.Entries, func(e schema.Entry) bool { return e.Field != nil && b.meaning[e.Field.Index] >= 0 })
}

// listed tells whether a packet has the list of records, even if that is empty.
// Other kinds of message may count on their own.
func (b *binding) listed(p *schema.Packet) bool {
	return slices.ContainsFunc(p.Entries, func(e schema.Entry) bool { return e.Kind == schema.List && b.isRecord[e.Field.Index] })
}

// entity finds or adds the entity of a record. It is -1 if that cannot be known.
func (r *Replay) entity(rec record, place int) int {
	key := int64(place)
	if rec.id != nil {
		key = rec.id.Field.Coding.(schema.Integer).Int(rec.id.Code)
	} else if r.binding.id != nil {
		return -1
	}
	if entity, ok := r.entityOf[key]; ok {
		return entity
	}
	if len(r.ids) == maxReplayEntities {
		if r.err == nil {
			r.err = fmt.Errorf("the flow is past the limit of %d entities, so later ones are not shown; check the id field", maxReplayEntities)
		}
		return -1
	}
	id := strconv.FormatInt(key, 10)
	if rec.id != nil && rec.id.Number > 0 {
		id = strconv.FormatUint(uint64(key), 10)
	}
	r.entityOf[key], r.ids = len(r.ids), append(r.ids, id)
	r.binding.growReceiver(r.held, len(r.ids))
	r.binding.growState(r.shown, len(r.ids))
	return len(r.ids) - 1
}

// State returns the entities as they would be drawn, in the order in which they
// first appeared. Without positions in the packets, each starts at the origin.
// The State is reused.
func (r *Replay) State() *scenes.State {
	if !r.drawn {
		all := indices(len(r.ids))
		r.binding.copyCarried(r.shown, r.held.state, all)
		r.binding.complete(r.shown, nil, all)
		r.drawn = true
	}
	return r.shown
}

// Err reports that the flow has more than the limit of 65,536 entities. The
// Replay goes on with those it has.
func (r *Replay) Err() error { return r.err }

// ID returns an entity's id, or its place in the packet if the schema has no id.
func (r *Replay) ID(entity int) string {
	if entity < 0 || entity >= len(r.ids) {
		return ""
	}
	return r.ids[entity]
}

// Sends tells whether the schema has a field for a column.
func (r *Replay) Sends(c scenes.Column) bool { return r.binding.carries(c) }

// Column returns the column that a field sets: QX for a whole rotation.
func (r *Replay) Column(f *schema.Field) (scenes.Column, bool) { return r.binding.column(f) }

// Clone returns a Replay that can go its own way.
func (r *Replay) Clone() *Replay {
	c := *r
	c.held, c.shown = r.held.clone(), cloneState(r.shown)
	c.ids, c.entityOf = slices.Clone(r.ids), maps.Clone(r.entityOf)
	c.records, c.updates, c.entities = nil, nil, nil
	return &c
}

// sequenceEntry returns a packet's sequence number, or nil.
func sequenceEntry(p *schema.Packet) *schema.Entry {
	for i := range p.Entries {
		if e := &p.Entries[i]; e.Kind == schema.Value && e.Field.Role == "seq" && e.Field.Record() == nil {
			return e
		}
	}
	return nil
}

// A sequence counts packets on past the wrap of their numbers.
type sequence struct {
	newest  int64
	code    uint64  // the newest packet's number on the wire
	time    float64 // when that came
	started bool
}

// place returns where a packet belongs. One without a number is the newest.
func (s *sequence) place(seq *schema.Entry, time float64) int64 {
	if seq == nil {
		return s.newest
	}
	ahead := codec.Signed(seq.Code-s.code, seq.Field.Bits)
	if period := int64(seq.Field.Top) + 1; period > 0 && period&(period-1) != 0 {
		ahead = (int64(seq.Code)-int64(s.code)+period+period/2)%period - period/2
	}
	if !s.started || ahead < 0 && time-s.time > restartSeconds {
		ahead = 1
	}
	if ahead <= 0 {
		return s.newest + ahead
	}
	s.newest, s.code, s.time, s.started = s.newest+ahead, seq.Code, time, true
	return s.newest
}
