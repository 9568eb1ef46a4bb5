package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"bitlens/codec"
	"bitlens/codec/internal/tree"
)

// HistoryDepth is how many packets back a baseline can be.
const HistoryDepth = 1024

// A History holds the recent packets of one flow, under one schema, as the
// baselines of relative fields. The zero value is empty.
//
// A packet stands for a whole snapshot: what it does not carry, it has from
// its own baseline. Snapshots share the pages in which they do not differ.
type History struct {
	// Window, if above 0, is the sender's promise that no baseline is more than
	// that many packets older than one it has named. Older packets are then dropped.
	Window int

	ring    []*snapshot // by sequence number, counted on past any wrap
	newest  int64
	floor   int64 // what lies before it has been dropped
	started bool
	slots   map[int64]int // each entity's first slot

	last  lastValues
	trees map[string]tree.Decoder // of formats that keep state
}

type snapshot struct {
	seq   int64
	pages pages
	// before has the codes of its own baseline, which is age packets older.
	before pages
	age    int64
	// complete is set if no baseline behind it is missing, so that an entity which it lacks is new.
	complete bool
}

const pageSlots = 64

type pages []*page

type page struct {
	owner *snapshot // the only one that may write to it
	known uint64
	codes [pageSlots]uint64
}

// Column returns where a History keeps a field among an entity's values, or -1
// if it does not. The entity is the value of id, or without one the record's place.
func (f *Field) Column() (column int, id *Field) { return f.column, f.id }

// Baseline returns the sequence number of the packet from which each packet has
// the values that it does not carry, or nil if there is none.
func (s *Schema) Baseline() *Expr { return s.baseline }

// Clone returns a History that can go its own way.
func (h *History) Clone() *History {
	c := *h
	c.ring, c.slots, c.last, c.trees = slices.Clone(h.ring), maps.Clone(h.slots), h.last.clone(), maps.Clone(h.trees)
	for name, decoder := range c.trees {
		c.trees[name] = cloneTree(decoder)
	}
	return &c
}

// follow forgets what a loss or a new connection has made untrue. h may be nil.
func (h *History) follow(c Context) {
	if h != nil && c.Restart {
		*h = History{Window: h.Window}
	}
	if h != nil && c.AfterLoss {
		h.last.lose()
		for _, decoder := range h.trees {
			if state, ok := decoder.(*tree.Colyseus); ok {
				state.Lose()
			}
		}
	}
}

// Resolve turns the differences of a decoded packet into values, and keeps the
// packet as a baseline unless it failed. A difference whose baseline is not here
// stays Unresolved. The error is a [*PacketError] for a sum that is no valid code.
func (h *History) Resolve(p *Packet) error {
	s := p.schema
	if s == nil || s.columns == 0 {
		return nil
	}
	if s.last {
		return h.last.resolve(p)
	}
	own := p.values[s.Seq.slot]
	now := &snapshot{seq: h.unwrap(s.Seq, own)}
	if s.baseline != nil {
		if baseline, err := s.baseline.eval(p.values); err == nil {
			now.complete = namesItself(s.Seq, own, baseline)
			if base := h.earlier(s.Seq, own, baseline); base != nil {
				now.pages, now.complete = slices.Clone(base.pages), base.complete
				now.before, now.age = base.pages, now.seq-base.seq
			}
		}
	}
	for _, m := range p.mentions {
		if _, known := h.slots[m.ID]; known && m.Effect == Removes {
			for column := range s.columns {
				h.set(now, s, m.ID, column, &Entry{Kind: Unresolved})
			}
		}
	}
	p.startClasses(s)
	deltas, classed, numbered := p.deltas, p.classed, false
	for i := range p.Entries {
		e := &p.Entries[i]
		numbered = numbered || e.Field == s.Seq && e.Kind == Value
		if e.Kind != Value && e.Kind != Unresolved || e.Field.column < 0 {
			continue
		}
		entity, identified := p.entity(i)
		if len(deltas) > 0 && deltas[0].entry == i {
			d := &deltas[0]
			deltas = deltas[1:]
			if base, ok := h.base(s, p, e.Field, int64(d.Baseline), entity); ok && identified {
				e.resolve(d, base)
			}
		}
		for ; len(classed) > 0 && classed[0].entry <= i; classed = classed[1:] {
			if classed[0].entry == i && e.Field.Relative != nil && identified {
				h.resolveClassed(p, &classed[0], entity)
			}
		}
		if e.Kind == Value && e.Code > e.Field.Top {
			return p.refuseSum(i)
		}
		if identified && !h.set(now, s, entity, e.Field.column, e) {
			return p.errorAt(i, historyFull)
		}
	}
	if p.whole && numbered {
		h.keep(now)
	}
	return nil
}

var historyFull = fmt.Sprintf("the flow is past the limit of %d baseline values", maxHistorySlots)

func (p *Packet) errorAt(i int, message string) error {
	return &PacketError{Path: p.Path(i), Bit: p.Entries[i].Bit, Message: message}
}

// resolve adds a difference to its base, and returns the code.
func (e *Entry) resolve(d *Delta, base uint64) uint64 {
	d.Base, e.Kind, e.Code = base, Value, (base+uint64(d.Difference))&ones(e.Field.Bits)
	if e.Field.Varint == codec.Teeworlds {
		e.Code = uint64(int32(e.Code))
	}
	e.Number = e.Field.Coding.Decode(e.Code)
	return e.Code
}

func (p *Packet) refuseSum(i int) error {
	e := &p.Entries[i]
	e.Kind = Invalid
	return p.errorAt(i, "with its baseline added, "+e.Field.refusal(e.Code))
}

// base returns the code that a field of a packet differs from. h may be nil.
func (h *History) base(s *Schema, p *Packet, f *Field, baseline, entity int64) (uint64, bool) {
	if s.last {
		return cmp.Or(h, &History{}).last.code(f, entity)
	}
	own := p.values[s.Seq.slot]
	earlier := h.earlier(s.Seq, own, baseline)
	if earlier != nil {
		if code, ok := h.code(earlier.pages, f, entity); ok {
			return code, true
		}
	}
	if f.Relative.FromZero && (namesItself(s.Seq, own, baseline) || earlier != nil && earlier.complete) {
		return zeroCode(f), true
	}
	return 0, false
}

func namesItself(seq *Field, own, baseline int64) bool {
	return uint64(own-baseline)&ones(seq.Bits) == 0
}

func zeroCode(f *Field) uint64 {
	code, _ := f.Coding.Encode(0)
	return code
}

// entity returns the id, or else the place, of the record that holds entry i.
// It fails for a part of an entity that was not read to its end.
func (p *Packet) entity(i int) (int64, bool) {
	if p.Entries[i].Field.Entity() == nil {
		return p.recordID(i), true
	} else if m := p.mentionOf(i); m != nil {
		return m.ID, true
	}
	return 0, false
}

func (p *Packet) recordID(i int) int64 {
	f, record := p.Entries[i].Field, i
	for record >= 0 && p.Entries[record].Index < 0 {
		record = p.Entries[record].Parent
	}
	if f.id != nil {
		for j := record + 1; j < i; j++ {
			if e := &p.Entries[j]; e.Field == f.id && e.Kind == Value {
				return f.id.Coding.(Integer).Int(e.Code)
			}
		}
		return 0
	}
	if record < 0 {
		return -1
	}
	return int64(p.Entries[record].Index)
}

// unwrap places a sequence number next to the newest one.
func (h *History) unwrap(seq *Field, v int64) int64 {
	if !h.started {
		return v
	}
	return h.newest + codec.Signed(uint64(v-h.newest), seq.Bits)
}

// earlier returns the snapshot that packet own calls baseline, or nil. A packet
// that names itself has no baseline.
func (h *History) earlier(seq *Field, own, baseline int64) *snapshot {
	age := uint64(own-baseline) & ones(seq.Bits)
	if h == nil || !h.started || age == 0 || age >= HistoryDepth {
		return nil
	}
	want := h.unwrap(seq, own) - int64(age)
	if base := h.ring[want&(HistoryDepth-1)]; base != nil && base.seq == want {
		return base
	}
	return nil
}

func (h *History) keep(now *snapshot) {
	if !h.started {
		h.ring, h.newest, h.floor, h.started = make([]*snapshot, HistoryDepth), now.seq, now.seq, true
	}
	for _, pg := range now.pages {
		if pg != nil && pg.owner == now {
			pg.owner = nil // or a page in use would keep its whole snapshot alive
		}
	}
	h.newest = max(h.newest, now.seq)
	h.ring[now.seq&(HistoryDepth-1)] = now
	if h.Window == 0 || now.age == 0 {
		return
	}
	for h.floor = max(h.floor, h.newest-HistoryDepth); h.floor < now.seq-now.age-int64(h.Window); h.floor++ {
		if old := &h.ring[h.floor&(HistoryDepth-1)]; *old != nil && (*old).seq <= h.floor {
			*old = nil
		}
	}
}

// code returns what some pages have for an entity's field.
func (h *History) code(in pages, f *Field, entity int64) (uint64, bool) {
	first, ok := h.slots[entity]
	slot := first + f.column
	if !ok || slot/pageSlots >= len(in) || in[slot/pageSlots] == nil {
		return 0, false
	}
	pg := in[slot/pageSlots]
	return pg.codes[slot%pageSlots], pg.known>>(slot%pageSlots)&1 != 0
}

// set records an entry in a snapshot, and returns false when there is no room.
func (h *History) set(now *snapshot, s *Schema, entity int64, column int, e *Entry) bool {
	first, ok := h.slots[entity]
	if !ok {
		if first = len(h.slots) * s.columns; first >= maxHistorySlots {
			return false
		}
		if h.slots == nil {
			h.slots = map[int64]int{}
		}
		h.slots[entity] = first
	}
	slot := first + column
	for slot/pageSlots >= len(now.pages) {
		now.pages = append(now.pages, nil)
	}
	pg := now.pages[slot/pageSlots]
	if pg == nil || pg.owner != now {
		own := &page{owner: now}
		if pg != nil {
			own.known, own.codes = pg.known, pg.codes
		}
		pg, now.pages[slot/pageSlots] = own, own
	}
	pg.codes[slot%pageSlots] = e.Code
	pg.known &^= 1 << (slot % pageSlots)
	pg.known |= uint64(truth(e.Kind == Value)) << (slot % pageSlots)
	return true
}
