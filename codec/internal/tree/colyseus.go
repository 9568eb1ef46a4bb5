package tree

import (
	"bytes"
	"slices"
)

// Colyseus reads one connection's state, as @colyseus/schema 1 to 5 encode it.
// The zero value waits for Reflection.
//
// The tree of a message holds what it changed, each change under its whole
// path from the root. As it is in wire order, a path may come more than once.
// Every collection is a Map, whose Type is "map", "array", "set" and so on.
// Outside a map, an object's key is its ref's id, as in "#17", which stays the
// same when it changes position; a primitive's key is its index. A removal is
// Null of Type "deleted", and takes all that was below it. An object that is
// held in several places changes under one, a map's if there is one. When that
// path changes, its known values follow under the new path, implied.
type Colyseus struct {
	types  map[uint64]*stateType
	arrays arrayRule
	refs   refTable
	lost   bool

	b         builder
	writer    pathWriter
	displaced []slot // from the array being read; they may turn up at another position
}

// Operations. An object's has the field's index in its low six bits.
const (
	opReplace       = 0
	opClear         = 10
	opReverse       = 15
	opMove          = 32
	opDeleteByRef   = 33
	opDelete        = 64
	opDeleteAndMove = opDelete | opMove
	opAdd           = 128
	opAddByRef      = 129
	opDeleteAndAdd  = opDelete | opAdd

	switchToRef = 255
	subtypeMark = 213
)

// Clone returns an independent copy.
func (c *Colyseus) Clone() *Colyseus {
	return &Colyseus{types: c.types, arrays: c.arrays, refs: c.refs.clone(), lost: c.lost}
}

// Lose says that messages were lost, as does any error from Decode. They may
// have moved anything, so until a message puts a ref somewhere again its
// changes come under the root's Map "unplaced", of that Type, keyed by its id
// and with its last name as Label.
func (c *Colyseus) Lose() {
	c.lost = true
	c.refs.lose()
}

// Decode implements Decoder, for a full state or a patch without the protocol's header.
func (c *Colyseus) Decode(nodes []Node, data []byte) ([]Node, int, error) {
	c.b.begin(nodes, data)
	if c.types == nil {
		c.b.fail(0, "the state's types are unknown: the capture began after the join, or lost it; record from before the client joins the room")
	} else if c.operations(); c.b.err != nil {
		c.Lose()
	}
	return c.b.finish()
}

func (c *Colyseus) operations() {
	b, w := &c.b, &c.writer
	c.refs.work = 0
	w.begin(b, &c.refs)
	r := c.refs.get(0)
	for b.more() {
		start := b.at
		switch {
		case b.data[start] == switchToRef:
			c.settle(r)
			b.at++
			if r = c.known(c.id(), start); r != nil {
				w.enter(r, start)
			}
			c.checkLimits(start)
			continue
		case r.class != nil:
			c.objectOperation(r)
		case r.field.collection == "array" && c.arrays != keepsIndexes:
			c.arrayOperation(r)
		default:
			c.entryOperation(r)
		}
		r.written = true
		c.checkLimits(start)
	}
	if b.err == nil {
		c.settle(r)
		c.refs.collect()
		w.restateMoved()
		c.checkLimits(b.at)
	}
	c.displaced = c.displaced[:0]
	w.closeTo(0)
}

func (c *Colyseus) known(id uint32, offset int) *ref {
	r := c.refs.get(id)
	switch {
	case r != nil:
	case c.lost:
		c.b.fail(offset, "ref %d is unknown: the message that added it was lost, or the capture began after the join", id)
	default:
		c.b.fail(offset, "ref %d is unknown: the capture began after the join, or lacks the full state", id)
	}
	return r
}

func (c *Colyseus) checkLimits(offset int) {
	switch t := &c.refs; {
	case len(t.all) > maxStateRefs:
		c.b.fail(offset, "the state has more objects and collections than the limit of %d", maxStateRefs)
	case t.slots > maxStateSlots:
		c.b.fail(offset, "the state has more values than the limit of %d", maxStateSlots)
	case t.work > maxStateWork:
		c.b.fail(offset, "the message moves or searches more values than the limit of %d", maxStateWork)
	}
}

func (c *Colyseus) objectOperation(r *ref) {
	start := c.b.at
	first := c.b.byte()
	op, index := first&0xc0, uint32(first&63)
	if int(index) >= len(r.slots) {
		c.b.fail(start, "ref %d has no field %d: the messages do not match the types sent at the join", r.id, index)
		return
	}
	f := &r.class.fields[index]
	if op == opDelete {
		c.remove(r, index, slot{ref: r.slots[index].ref, name: f.name}, start)
		r.slots[index] = slot{}
		return
	}
	s := c.value(f, f.collection != "", op)
	s.name = f.name
	r.slots[index] = c.replace(r, index, r.slots[index], s, start)
}

// entryOperation reads an operation on a collection whose slots keep their numbers.
func (c *Colyseus) entryOperation(r *ref) {
	b := &c.b
	start := b.at
	op := b.byte()
	if op == opClear {
		c.clear(r, start)
		return
	}
	if op&63 != 0 {
		b.fail(start, "%d is not an operation on a Colyseus %s", op, r.field.collection)
	}
	index := c.id()
	old, held := r.entries[index]
	if op == opDelete {
		if held && b.err == nil {
			c.remove(r, index, old, start)
			delete(r.entries, index)
			c.refs.slots--
		}
		return
	}
	name := old.name
	keyed := r.field.collection == "map"
	if keyed && op&opAdd != 0 {
		if key := c.string(); !held || !bytes.Equal(key, name) {
			name = bytes.Clone(key)
		}
	}
	s := c.value(r.field, false, op)
	switch {
	case b.err != nil, keyed && name == nil: // the key was lost
		return
	case keyed:
		s.name = name
	}
	if r.entries == nil {
		r.entries = map[uint32]slot{}
	}
	if !held {
		c.refs.slots++
	}
	r.entries[index] = c.replace(r, index, old, s, start)
}

func (c *Colyseus) arrayOperation(r *ref) {
	b, t := &c.b, &c.refs
	start := b.at
	op := b.byte()
	switch op {
	case opClear:
		c.clear(r, start)
	case opReverse:
		slices.Reverse(r.slots)
		t.work += len(r.slots)
	case opDeleteByRef:
		if index := c.position(r, c.id()); index < len(r.slots) {
			c.deleteElement(r, index, start)
		}
	case opAddByRef:
		c.setElement(r, c.position(r, c.id()), op, start)
	case opDelete:
		if index := int(c.id()); index < len(r.slots) && (!r.blind || r.field.object == nil) {
			c.deleteElement(r, index, start)
		}
	case opReplace, opMove, opDeleteAndMove, opAdd, opAdd | opMove, opDeleteAndAdd:
		c.setElement(r, int(c.id()), op, start)
	default:
		b.fail(start, "%d is not an operation on a Colyseus array", op)
	}
}

// position returns the index of a ref in an array, or else the array's length.
func (c *Colyseus) position(array *ref, id uint32) int {
	if r := c.refs.get(id); r != nil && c.refs.holding(array, slot{ref: id, name: r.name}) >= 0 {
		for i := range array.slots {
			if c.refs.work++; array.slots[i].ref == id {
				return i
			}
		}
	}
	return len(array.slots)
}

// deleteElement leaves a hole, so that later indexes hold until the array's operations end.
func (c *Colyseus) deleteElement(r *ref, index, start int) {
	if s := r.slots[index]; s.kind != Null && c.b.err == nil {
		c.remove(r, uint32(index), s, start)
		r.slots[index], r.holes = slot{}, true
	}
}

func (c *Colyseus) setElement(r *ref, index int, op byte, start int) {
	t := &c.refs
	s := c.value(r.field, false, op)
	if r.blind && s.ref != 0 {
		index, op = c.position(r, s.ref), opReplace
	}
	if index-len(r.slots) > maxStateSlots-t.slots {
		c.b.fail(start, "index %d would give the state more values than the limit of %d", index, maxStateSlots)
	}
	if c.b.err != nil {
		return
	}
	r.holes = r.holes || index > len(r.slots)
	t.grow(r, index+1)
	switch old := r.slots[index]; {
	case old.kind == s.kind && old.ref == s.ref && old.bits == s.bits && bytes.Equal(old.text, s.text):
		c.writer.value(uint32(index), s, start) // sent twice, as after a full state
		return
	case op == opAdd && old.kind != Null && (index == 0 || c.arrays == insertsAnywhere):
		r.slots = slices.Insert(r.slots, index, slot{})
		t.slots++
		t.work += len(r.slots)
	case op == opDeleteAndMove && index+1 < len(r.slots):
		c.displaced = append(c.displaced, old)
		r.slots = slices.Delete(r.slots, index, index+1)
		t.slots--
		t.work += len(r.slots)
	}
	old := r.slots[index]
	c.displaced = append(c.displaced, old)
	r.slots[index] = c.replace(r, uint32(index), slot{text: old.text}, s, start)
}

// settle ends a run of operations on one ref.
func (c *Colyseus) settle(r *ref) {
	for i := 0; i < len(c.displaced) && c.refs.work <= maxStateWork; i++ {
		if s := c.displaced[i]; s.ref != 0 {
			c.remove(r, 0, s, c.b.at)
		}
	}
	c.displaced = c.displaced[:0]
	if before := len(r.slots); r.holes {
		r.slots, r.holes = slices.DeleteFunc(r.slots, func(s slot) bool { return s.kind == Null }), false
		c.refs.slots -= before - len(r.slots)
		c.refs.work += before
	}
}

// value reads a primitive, or the id of a ref, which it creates if that is new.
func (c *Colyseus) value(f *stateField, isCollection bool, op byte) slot {
	b := &c.b
	if !isCollection && f.object == nil {
		return c.primitive(f)
	}
	id, class := c.id(), f.object
	if isCollection {
		class = nil
	} else if start := b.at; op&opAdd != 0 && b.skip(subtypeMark) {
		if class = c.types[uint64(c.id())]; class == nil {
			b.fail(start, "this subtype is not among the types sent at the join")
		}
	}
	r := c.refs.get(id)
	if r == nil {
		if c.checkLimits(b.at); b.err != nil {
			return slot{}
		}
		r = c.refs.create(id, class, f)
	}
	return slot{kind: Object, ref: id, name: r.name}
}

// replace shows that s has taken the place of old, and returns what to keep there.
func (c *Colyseus) replace(r *ref, index uint32, old, s slot, start int) slot {
	if c.b.err != nil {
		return old
	}
	if old.kind == Null || old.ref != s.ref || !bytes.Equal(old.name, s.name) {
		if old.kind != Null {
			end := c.b.at
			c.b.at = start // the operation's bytes go to the new value
			c.remove(r, index, old, start)
			c.b.at = end
		}
		c.refs.link(r, s)
	}
	c.writer.value(index, s, start)
	s.text = append(old.text[:0], s.text...)
	return s
}

// remove shows that a slot is gone, unless another of the same name holds the same ref.
func (c *Colyseus) remove(r *ref, index uint32, s slot, start int) {
	if c.refs.unlink(r, s); c.refs.holding(r, s) < 0 {
		c.writer.deleted(index, s, start)
	}
}

func (c *Colyseus) clear(r *ref, start int) {
	for index, s := range r.contents() {
		if c.refs.work > maxStateWork {
			break
		}
		c.remove(r, index, s, start)
		start = c.b.at
	}
	c.refs.work += len(r.slots)
	c.refs.empty(r)
	r.blind = false
}
