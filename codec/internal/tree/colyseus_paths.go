package tree

import (
	"bytes"
	"slices"
)

// A pathWriter adds the nodes for changes to a state. It keeps open the path
// to the ref that is being changed.
type pathWriter struct {
	b     *builder
	refs  *refTable
	open  []pathStep
	next  []pathStep
	muted bool // the ref has been removed from the state
}

type pathStep struct {
	ref  *ref
	name []byte
	node int
}

// The Types of two nodes that stand for no value of the game's.
const (
	Deleted  = "deleted"
	Unplaced = "unplaced"
)

// unplacedRefs stands for the parent of each ref whose holders were lost.
var unplacedRefs = &ref{name: []byte(Unplaced), field: &stateField{collection: Unplaced}}

func (w *pathWriter) begin(b *builder, refs *refTable) {
	w.b, w.refs = b, refs
	w.enter(refs.get(0), b.at)
}

// enter opens the path to r at an offset, keeping what it shares with the last path.
func (w *pathWriter) enter(r *ref, offset int) {
	t, b := w.refs, w.b
	if !t.leadsToRoot(r, nil) {
		t.choosePath(r)
	}
	end := b.at
	b.at = offset
	defer func() { b.at = end }()
	if w.muted = !t.leadsToRoot(r, nil); w.muted {
		w.closeTo(1)
		return
	}
	path := w.next[:0]
	for ; r.id != 0 && len(r.holders) > 0; r = t.get(r.holders[0].parent) {
		path = append(path, pathStep{ref: r, name: r.holders[0].name})
	}
	if r.id != 0 {
		path = append(path, pathStep{ref: r, name: r.name}, pathStep{ref: unplacedRefs, name: unplacedRefs.name})
	}
	path = append(path, pathStep{ref: t.get(0)})
	slices.Reverse(path)
	w.next = path

	shared := 0
	for shared < min(len(path), len(w.open)) && path[shared].ref == w.open[shared].ref && bytes.Equal(path[shared].name, w.open[shared].name) {
		shared++
	}
	w.closeTo(shared)
	for i, step := range path[shared:] {
		step.node = w.openRef(b.here(step.name), step.ref)
		if shared+i == 2 && path[1].ref == unplacedRefs && step.node >= 0 {
			b.nodes[step.node].Label = step.ref.lastName
		}
		w.open = append(w.open, step)
	}
}

func (w *pathWriter) closeTo(depth int) {
	for ; len(w.open) > depth; w.open = w.open[:len(w.open)-1] {
		w.b.close(w.open[len(w.open)-1].node)
	}
}

func (w *pathWriter) openRef(p place, r *ref) int {
	if r.class != nil {
		return w.b.open(p, Object, "")
	}
	return w.b.open(p, Map, r.field.collection)
}

func (w *pathWriter) place(index uint32, s slot, start int) place {
	if s.name == nil {
		return place{w.b.decimal(uint64(index)), start}
	}
	return place{s.name, start}
}

// value adds what a slot now holds. A ref's contents come with its own operations.
func (w *pathWriter) value(index uint32, s slot, start int) {
	if w.muted {
		return
	}
	switch b, p := w.b, w.place(index, s, start); {
	case s.kind == Object:
		b.close(w.openRef(p, w.refs.get(s.ref)))
	case s.kind == Text:
		b.text(p, s.text)
	case s.kind == Bool:
		b.boolean(p, s.bits != 0)
	case s.narrow:
		b.float(p, s.bits, 4)
	case s.kind == Float:
		b.float(p, s.bits, 8)
	default:
		b.integer(p, s.kind, s.bits)
	}
}

func (w *pathWriter) deleted(index uint32, s slot, start int) {
	if !w.muted {
		w.b.leaf(w.place(index, s, start), Null).Type = Deleted
	}
}

// restateMoved adds the values of each ref that has a new path, since the server does not send them again.
func (w *pathWriter) restateMoved() {
	t, b := w.refs, w.b
	for i := 0; i < len(t.moved) && b.err == nil && t.work <= maxStateWork; i++ {
		r := t.get(t.moved[i])
		if r == nil {
			continue
		}
		if w.enter(r, b.at); w.muted {
			continue
		}
		for index, s := range r.contents() {
			w.value(index, s, b.at)
			if s.ref != 0 && t.holding(r, s) == 0 {
				t.moved = append(t.moved, s.ref)
			}
		}
	}
	t.moved = t.moved[:0]
}
