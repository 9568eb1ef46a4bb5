package replication

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/internal/tracefile"
)

// A Replay is the receiver of one flow of captured packets. It finds entities
// in records whose fields have roles, in what a schema's `entity` keys mark,
// and by their names in formats that describe themselves.
type Replay struct {
	binding *binding // replaced, never changed, when a new column turns up
	population
	order sequence
	shown *scenes.State
	drawn bool // shown is up to date
	time  float64

	byRecords bool // the binding's records are entities
	marked    marked
	named     named
	err       error
	doubt     string // why the entities may not be the game's
	places    int    // how many records with no id the last packet had

	records  []record
	entities []int
}

// NewReplay returns a Replay with no entities, or nil if the schema can have
// neither position nor velocity. Speed or heading alone is no velocity.
func NewReplay(s *schema.Schema) *Replay {
	if s == nil {
		return nil
	}
	r := &Replay{binding: bind(s, nil, true)}
	r.byRecords = r.binding != nil && !slices.ContainsFunc(s.Fields, func(f *schema.Field) bool {
		return f.Entity() != nil && motionColumn(f) >= scenes.X && motionColumn(f) <= scenes.Z
	})
	if !r.byRecords {
		r.binding = &binding{sends: make([]bool, scenes.FirstExtra)}
	}
	r.binding.orientByAxes()
	for _, f := range s.Fields {
		r.named.wanted = r.named.wanted || holdsPositions(f)
		if first := motionColumn(f); first != unbound && f.Entity() != nil {
			for k := range scenes.Column(columnCount(f)) {
				r.carry(first + k)
			}
		}
	}
	if b := r.binding; !r.named.wanted && (b.axes == nil || b.polar && b.sends[scenes.Speed] != b.sends[scenes.Heading]) {
		return nil
	}
	r.named.mapping, r.err = tracefile.NewMapping(s.Map)
	r.shown, r.timed = r.binding.newState(0), s.Connected()
	return r
}

// carry notes that the packets have a column.
func (r *Replay) carry(c scenes.Column) {
	if r.binding.sends[c] {
		return
	}
	b := *r.binding
	b.sends, b.carried, b.axes = slices.Clone(b.sends), append(slices.Clip(b.carried), c), nil
	b.sends[c] = true
	b.orientByAxes()
	r.binding = &b
}

// orientByAxes takes the ground to be XY, or XZ if there is z and no y.
func (b *binding) orientByAxes() {
	ground := [2]scenes.Column{scenes.X, scenes.Y}
	if b.sends[scenes.Z] && !b.sends[scenes.Y] {
		ground[1] = scenes.Z
	}
	b.orient(ground)
}

// Apply takes a decoded packet, already resolved against its History, that was
// captured at a time in seconds. It returns the entity of each entry, or -1;
// the next call reuses that slice.
func (r *Replay) Apply(p *schema.Packet, time float64) (entities []int) {
	if elapsed := time - r.time; elapsed > 0 && r.binding.integrates {
		r.binding.integrate(r.State(), elapsed, indices(len(r.all)))
	}
	r.entities = extend(r.entities[:0], len(p.Entries), -1)
	r.begin(time, r.order.newest, p.Whole())
	if p.Context.Restart {
		r.removeAll(func(*entity) bool { return true })
		r.order, r.marked = sequence{newest: r.order.newest}, marked{}
	}
	if p.Context.AfterLoss {
		r.lose()
		r.marked.allDefaults = false
	}
	if !p.Context.Late {
		r.takePacket(p, time)
	}
	r.time, r.drawn = max(r.time, time), false
	return r.entities
}

func (r *Replay) takePacket(p *schema.Packet, time float64) {
	b := r.binding
	if r.records = r.records[:0]; r.byRecords {
		if r.records = b.appendRecords(r.records, p); b.records == nil && !r.records[0].removed && !b.moves(p) {
			r.records = r.records[:0] // a message of another kind
		}
	}
	if len(r.records) > 0 || len(p.Mentions()) > 0 || r.byRecords && b.listed(p) {
		r.stamp = r.order.place(sequenceEntry(p), time)
	}
	age, builds := buildsOn(p)
	if builds && r.stamp < r.order.newest {
		return // a late snapshot
	}
	if r.marked.rebased, r.marked.baseMissing = builds, builds && !r.restore(age); builds && p.Whole() {
		defer r.keepSnapshot()
	}
	r.takeRecords(p)
	r.takeMentions(p)
	if r.named.wanted && p.Whole() {
		r.takeTrees(p)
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

func (r *Replay) takeRecords(p *schema.Packet) {
	b, at := r.binding, -1
	var values motionValues
	for place, rec := range r.records {
		id := rec.id
		if id == nil && b.id != nil {
			continue
		} else if id == nil {
			id = textID(p, rec)
		}
		key := entityKey{number: int64(place)}
		if id != nil {
			key.number = p.ID(id)
		} else if place == 0 {
			r.countPlaces(len(r.records))
		}
		if at = r.lookup(key, at+1); at < 0 {
			if at = r.add(key, label(p, id, key.number)); at < 0 {
				continue
			}
		}
		if r.mark(rec.from, rec.to, at); r.met(at) && p.Whole() && !rec.removed && r.all[at].live {
			r.doubt = fmt.Sprintf("the id %s comes twice in one packet, so two entities may be drawn as one; check the id field's width", r.all[at].id)
		}
		if rec.removed {
			r.remove(at)
			continue
		} else if !rec.silent {
			r.revive(at)
		}
		var given columnSet
		for i := rec.from; i < rec.to; i++ {
			if e := &p.Entries[i]; (e.Kind == schema.Value || e.Kind == schema.Unresolved) && b.meaning[e.Field.Index] >= 0 {
				given |= values.read(e, b.meaning[e.Field.Index])
			}
		}
		r.setAll(at, given, &values)
	}
}

func (r *Replay) countPlaces(n int) {
	if n < r.places && r.binding.removed == nil {
		r.doubt = "the records have no id and their number changes, so each is known only by its place; give the field that tells them apart role: id"
	}
	r.places = n
}

// textID returns a record's string named id, or nil.
func textID(p *schema.Packet, rec record) *schema.Entry {
	for i := rec.from; i < rec.to; i++ {
		if e := &p.Entries[i]; e.Kind == schema.Value && e.Field.Holds == schema.Text && e.Field.Node == nil && strings.EqualFold(e.Field.Name, "id") {
			return e
		}
	}
	return nil
}

// label spells an id, or without one a number.
func label(p *schema.Packet, id *schema.Entry, number int64) string {
	switch {
	case id == nil:
		return fmt.Sprint(number)
	case id.Field.Holds == schema.Text:
		return string(p.Bytes(id))
	}
	return string(p.AppendValue(nil, id))
}

func (r *Replay) mark(from, to, entity int) { record{from: from, to: to}.mark(r.entities, entity) }

// State returns the entities as they would be drawn, in the order in which they
// first appeared. One whose position is not known is not live. Without positions
// in the packets, each starts at the origin. The State is reused.
func (r *Replay) State() *scenes.State {
	if b := r.binding; !r.drawn {
		b.growState(r.shown, len(r.all))
		// A flat game never sends its height. If the data name their own axes, each entity may have two or three.
		optional := ^r.sent
		if r.named.wanted {
			optional = ^columnSet(0)
		}
		for at := range r.all {
			e := &r.all[at]
			r.shown.Live[at] = e.live && (b.integrates || e.drawable(b.axes, optional))
			for _, c := range b.carried {
				r.shown.Columns[c][at] = e.values[c]
			}
		}
		b.complete(r.shown, r.shown, r.live) // a speed or heading that the packets lack stays 0
		r.drawn = true
	}
	return r.shown
}

// Changed returns the entities whose motion the last packet set, or that it
// removed, in the order of the packet. The next packet reuses the slice.
func (r *Replay) Changed() []int { return r.changed }

// Removed tells whether an entity has been removed.
func (r *Replay) Removed(entity int) bool { return !r.all[entity].live }

// Value returns a column of an entity as the packets gave it. It fails if they have not,
// or only as a difference from what is missing, or in a packet that did not fit its schema.
func (r *Replay) Value(entity int, c scenes.Column) (v float64, known bool) {
	e := &r.all[entity]
	return e.values[c], e.live && (e.known &^ e.doubtful).has(c)
}

// Err reports that the flow has more than the limit of 65,536 entities, or that
// the schema's map is wrong. The Replay goes on with the entities that it has.
func (r *Replay) Err() error {
	if r.full {
		return fmt.Errorf("the flow is past the limit of %d entities, so later ones are not shown; check the id field", maxReplayEntities)
	}
	return r.err
}

// Doubt says why the entities may not be the game's, as when ids collide, or is empty.
func (r *Replay) Doubt() string { return cmp.Or(r.doubt, r.named.doubt()) }

// Hidden counts the entities that exist and are not drawn, since their positions are not known.
func (r *Replay) Hidden() (hidden int) {
	for _, at := range r.live {
		if e := &r.all[at]; e.placed && !r.State().Live[at] {
			hidden++
		}
	}
	return hidden
}

// ID returns an entity's id, or its place in the packet if the schema has no id.
func (r *Replay) ID(entity int) string {
	if entity < 0 || entity >= len(r.all) {
		return ""
	}
	return r.all[entity].id
}

// Sends tells whether the schema has a field for a column or, if the data name their own, whether one has been met.
func (r *Replay) Sends(c scenes.Column) bool { return r.binding.carries(c) }

// Column returns the column that a field sets: QX for a whole rotation.
func (r *Replay) Column(f *schema.Field) (scenes.Column, bool) {
	switch {
	case f == nil:
		return 0, false
	case f.Node != nil:
		c, ok := r.named.columns[fieldName{f.Parent.Name, f.Name}]
		return c, ok
	case f.Entity() != nil && !r.byRecords:
		return max(0, motionColumn(f)), motionColumn(f) != unbound
	}
	return r.binding.column(f)
}

// Clone returns a Replay that can go its own way.
func (r *Replay) Clone() *Replay {
	c := *r
	c.population, c.shown, c.named = r.clone(), cloneState(r.shown), r.named.clone()
	c.marked, c.records, c.entities = r.marked.clone(), nil, nil
	return &c
}
