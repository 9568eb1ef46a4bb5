package tree

import (
	"bytes"
	"fmt"
	"iter"
	"maps"
	"slices"
)

// Limits on one connection's state.
const (
	maxStateRefs  = 1 << 18
	maxStateSlots = 1 << 20
	maxStateWork  = 1 << 26 // slots and holders that one message may move or search

	// A server may still send changes to a ref that it has removed. This many
	// are remembered, so that such changes can be read and passed over.
	retiredRefs = 4096
)

// A ref is an object or a collection, which messages name by its id.
type ref struct {
	id    uint32
	name  []byte      // "#" and the id
	class *stateType  // of an object
	field *stateField // that declares a collection

	slots   []slot          // an object's fields, or an array's elements
	entries map[uint32]slot // any other collection's
	holders []holder        // one for each slot that has this ref; its path goes through the first

	epoch    int
	written  bool   // it has had an operation
	holes    bool   // an array has empty slots to close up
	blind    bool   // operations on this collection were lost, so positions mean nothing
	unplaced bool   // it may have holders that were lost
	lastName string // what it was called before that
}

// A slot holds a primitive or a ref. Its kind is Null if it is empty.
type slot struct {
	kind   Kind
	narrow bool
	ref    uint32 // 0 for a primitive, and for the root, whose path is fixed
	bits   uint64
	text   []byte
	name   []byte // never written to; nil if it is named by its index
}

type holder struct {
	parent uint32
	name   []byte
}

// A refTable holds a state's refs, and knows the path of each.
type refTable struct {
	all   map[uint32]*ref
	epoch int // counts losses; a ref catches up when it is next used
	slots int
	work  int

	orphans []uint32 // lost their last holder in this message
	moved   []uint32 // got another path in this message
	retired []uint32 // the oldest first
}

func (t *refTable) reset(root *stateType) {
	*t = refTable{all: map[uint32]*ref{}}
	t.create(0, root, nil)
}

func (t *refTable) clone() refTable {
	clone := refTable{all: make(map[uint32]*ref, len(t.all)), epoch: t.epoch, slots: t.slots, retired: slices.Clone(t.retired)}
	for id, original := range t.all {
		r := *original
		r.slots, r.entries, r.holders = slices.Clone(r.slots), maps.Clone(r.entries), slices.Clone(r.holders)
		for i := range r.slots {
			r.slots[i].text = bytes.Clone(r.slots[i].text)
		}
		for i, s := range r.entries {
			s.text = bytes.Clone(s.text)
			r.entries[i] = s
		}
		clone.all[id] = &r
	}
	return clone
}

func (t *refTable) lose() {
	t.epoch++
	t.orphans, t.moved = t.orphans[:0], t.moved[:0]
}

func (t *refTable) create(id uint32, class *stateType, field *stateField) *ref {
	r := &ref{id: id, name: fmt.Appendf(nil, "#%d", id), class: class, field: field, epoch: t.epoch}
	if class != nil {
		t.grow(r, len(class.fields))
	}
	t.all[id] = r
	return r
}

// get returns nil for an unknown id. After a loss only a ref's type still
// holds, since a server never uses an id for a second thing.
func (t *refTable) get(id uint32) *ref {
	r := t.all[id]
	if r != nil && r.epoch != t.epoch {
		if len(r.holders) > 0 {
			r.lastName = string(r.holders[0].name)
		}
		t.empty(r)
		r.epoch, r.holders, r.unplaced, r.blind = t.epoch, nil, true, true
	}
	return r
}

// grow gives a ref at least count slots.
func (t *refTable) grow(r *ref, count int) {
	if more := count - len(r.slots); more > 0 {
		r.slots = append(r.slots, make([]slot, more)...)
		t.slots += more
		t.work += more
	}
}

// empty forgets a ref's contents, without a word to the refs among them.
func (t *refTable) empty(r *ref) {
	r.written = false
	if clear(r.slots); r.class == nil {
		t.slots -= len(r.slots) + len(r.entries)
		r.slots, r.entries = nil, nil
	}
}

// contents yields the slots in use, in order, with their indexes.
func (r *ref) contents() iter.Seq2[uint32, slot] {
	return func(yield func(uint32, slot) bool) {
		for i, s := range r.slots {
			if s.kind != Null && !yield(uint32(i), s) {
				return
			}
		}
		if len(r.entries) == 0 {
			return
		}
		for _, i := range slices.Sorted(maps.Keys(r.entries)) {
			if !yield(i, r.entries[i]) {
				return
			}
		}
	}
}

// member returns an object's field, which is empty if there is none of that name.
func (r *ref) member(name string) slot {
	for i := 0; r.class != nil && i < len(r.slots); i++ {
		if string(r.class.fields[i].name) == name {
			return r.slots[i]
		}
	}
	return slot{}
}

// elements returns the refs in the collection that a slot holds.
func (t *refTable) elements(collection slot) (all []*ref) {
	if collection.ref != 0 {
		for _, s := range t.get(collection.ref).contents() {
			all = append(all, t.get(s.ref))
		}
	}
	return all
}

// link notes that a slot of parent has taken a ref.
func (t *refTable) link(parent *ref, s slot) {
	if s.ref == 0 {
		return
	}
	r := t.get(s.ref)
	r.holders = append(r.holders, holder{parent.id, s.name})
	if last := len(r.holders) - 1; last == 0 || parent.rank() > t.get(r.holders[0].parent).rank() && t.leadsToRoot(parent, r) {
		t.promote(r, last)
	}
}

// unlink notes that a slot of parent has let a ref go.
func (t *refTable) unlink(parent *ref, s slot) {
	i := t.holding(parent, s)
	if i < 0 {
		return
	}
	r := t.get(s.ref)
	switch r.holders = slices.Delete(r.holders, i, i+1); {
	case len(r.holders) == 0:
		t.orphans = append(t.orphans, r.id)
	case i == 0:
		t.choosePath(r)
	}
}

// holding returns the last of a ref's holders that stands for s in parent, or -1.
func (t *refTable) holding(parent *ref, s slot) int {
	if r := t.get(s.ref); s.ref != 0 && r != nil {
		t.work += len(r.holders)
		for i, h := range slices.Backward(r.holders) {
			if h.parent == parent.id && bytes.Equal(h.name, s.name) {
				return i
			}
		}
	}
	return -1
}

// rank is highest for the likeliest home of an entity that is held in several
// places: a player belongs to the map of players, not to the field "leader".
func (r *ref) rank() int {
	switch {
	case r.class != nil:
		return 0
	case r.field.collection == "map":
		return 2
	}
	return 1
}

func (t *refTable) choosePath(r *ref) {
	best, rank := -1, -1
	for i, h := range r.holders {
		if parent := t.get(h.parent); parent.rank() > rank && t.leadsToRoot(parent, r) {
			best, rank = i, parent.rank()
		}
	}
	if t.work += len(r.holders); best >= 0 {
		t.promote(r, best)
	}
}

func (t *refTable) promote(r *ref, index int) {
	r.holders[0], r.holders[index] = r.holders[index], r.holders[0]
	if r.written {
		t.moved = append(t.moved, r.id)
	}
}

// leadsToRoot reports whether r has a path that does not go through avoid.
func (t *refTable) leadsToRoot(r, avoid *ref) bool {
	for depth := 0; depth <= maxDepth && r != avoid; depth++ {
		if t.work++; r.id == 0 || len(r.holders) == 0 {
			return r.id == 0 || r.unplaced
		}
		r = t.get(r.holders[0].parent)
	}
	return false
}

// collect retires the refs that ended a message with no holder.
func (t *refTable) collect() {
	for i := 0; i < len(t.orphans) && t.work <= maxStateWork; i++ {
		if r := t.get(t.orphans[i]); r != nil && len(r.holders) == 0 && !r.unplaced {
			for _, s := range r.contents() {
				t.unlink(r, s)
			}
			t.empty(r)
			t.retired = append(t.retired, r.id)
		}
	}
	t.orphans = t.orphans[:0]
	for ; len(t.retired) > retiredRefs; t.retired = t.retired[1:] {
		if r := t.get(t.retired[0]); r != nil && len(r.holders) == 0 && !r.unplaced {
			for _, s := range r.contents() { // from changes that came late
				t.unlink(r, s)
			}
			t.slots -= len(r.slots) + len(r.entries)
			delete(t.all, r.id)
		}
	}
}
