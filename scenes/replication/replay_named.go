package replication

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"bitlens/codec/schema"
	"bitlens/scenes"
)

// This file finds entities in formats that describe themselves.
//
// An entity is an object with an identity and a position. The identity is its
// key in a map, or a member such as id. The position is among its members, or
// in those of an object or a short array within it. Ids are told apart by the
// noun of the list or event that they come in.

type named struct {
	wanted bool
	vocabulary
	columns map[fieldName]scenes.Column // that have been positions
	noted   [3]*schema.Field            // the last of those, by axis
	lists   map[fieldName]list          // by event and name
	listed  []fieldName                 // those of this packet

	// Of the objects that have both an id and another, such as playerId: its
	// name, how many there were, and whether an id has come again with the same one.
	otherID   string
	pairs     int
	idReturns bool
}

// A list is an array of entities, or an object keyed by their ids.
type list struct {
	sent int
	// partial is set once an entity that was left out has come back.
	partial bool
}

// After so many packets, a list that has never been partial is taken to hold all that exist.
const wholeListPackets = 10

// After so many objects whose id never came again, it may be the number of the message.
const unrepeatedIDs = 16

// doubt says so if the member that is taken for the id behaves as a message's number does.
func (n *named) doubt() string {
	if n.pairs < unrepeatedIDs || n.idReturns {
		return ""
	}
	return "no id comes twice with the same " + n.otherID + ", so it may number the messages and not the entities; if so, add --map id=" + n.otherID
}

// A nameContext is what the names on the way to an object say.
type nameContext struct {
	event, name string // the innermost key, or else the event
	noun        string
	removal     bool
	listed      bool // it is an item of an array, and no argument of an event
	tick        *schema.Entry
	argument    *schema.Entry // the event's last one, if that could be an id
}

func holdsPositions(f *schema.Field) bool { return f.SelfDescribing() && f.Role != "" }

func (n named) clone() named {
	n.vocabulary, n.columns, n.lists, n.listed = vocabulary{mapping: n.mapping}, maps.Clone(n.columns), maps.Clone(n.lists), nil
	return n
}

func (n *named) under(s nameContext, name string) nameContext {
	t := n.term(name)
	s.name, s.noun, s.removal, s.listed, s.argument = name, cmp.Or(t.noun, s.noun), s.removal || t.removal, false, nil
	return s
}

// within adds what an object's own members say of those beside them.
func (n *named) within(s nameContext, p *schema.Packet, object int) nameContext {
	for i := object + 1; i < p.Entries[object].End; i = p.Entries[i].End {
		switch e := &p.Entries[i]; {
		case e.Kind != schema.Value:
		case s.event == "" && s.name == "" && e.Field.Holds == schema.Text && slices.Contains(eventNames, e.Field.Name):
			s.event = string(p.Bytes(e))
			s = n.under(s, s.event)
		case s.tick == nil && e.Field.Holds == schema.Integers && (e.Field.Name == "tick" || e.Field.Name == "seq" || e.Field.Name == "frame" || e.Field.Name == n.mapping["frame"]):
			s.tick = e
		}
	}
	return s
}

func (r *Replay) takeTrees(p *schema.Packet) {
	n := &r.named
	n.listed = n.listed[:0]
	for i := 0; i < len(p.Entries); i++ {
		if f := p.Entries[i].Field; f != nil && f.Node != nil {
			if source := f.Node.Source; holdsPositions(source) && source.Entity() == nil {
				r.walk(p, i, nameContext{})
			}
			i = p.Entries[i].End - 1
		}
	}
	for _, name := range n.listed {
		l := n.lists[name]
		l.sent, l.partial = l.sent+1, l.partial || n.term(name.name).changes
		put(&n.lists, name, l)
		r.removeAll(func(e *entity) bool {
			left := e.list == name && e.met != r.packet
			e.missed = e.missed || left
			return left && l.sent > wholeListPackets && !l.partial
		})
	}
}

// walk looks for entities in entry i.
func (r *Replay) walk(p *schema.Packet, i int, s nameContext) {
	e, n := &p.Entries[i], &r.named
	if e.Kind != schema.Record && e.Kind != schema.List || e.Field.Node != nil && e.Field.Node.Unplaced {
		return
	}
	keyed := e.Kind == schema.Record && n.keyed(p, i, s)
	switch {
	case e.Kind == schema.Record && !keyed:
		if !s.listed {
			s = n.within(s, p, i)
		}
		r.takeObject(p, i, s, false)
	case e.Kind == schema.List && n.isTuple(p, i):
		r.takeObject(p, i, s, false)
		return
	case p.Items(i) == 0 && n.lists[fieldName{s.event, s.name}].sent > 0:
		n.list(s)
	}
	s.listed = e.Kind == schema.List
	for at := i + 1; at < e.End; at = p.Entries[at].End {
		switch child := &p.Entries[at]; {
		case child.Kind == schema.Framing:
		case child.Index == 0 && child.Field.Holds == schema.Text && s.name == "":
			s.event = string(p.Bytes(child)) // as Socket.IO sends it
			s = n.under(s, s.event)
		case keyed && child.Kind == schema.Value:
			if child.Field.Holds == schema.Nothing {
				r.removeNamed(s, idOfKey(child.Field.Node.Key))
			}
		case keyed:
			r.takeObject(p, at, s, true)
			for inner := at + 1; inner < child.End; inner = p.Entries[inner].End {
				r.walk(p, inner, n.under(s, p.Entries[inner].Field.Name))
			}
		case child.Field.Node.Deleted:
			r.removeAll(func(e *entity) bool { return e.list.name == child.Field.Name })
		case child.Index < 0:
			if child.Kind != schema.Value {
				r.walk(p, at, n.under(s, child.Field.Name))
			}
		case child.Kind != schema.Value:
			r.walk(p, at, s)
		case isID(child) && s.removal:
			r.removeNamed(s, idOf(p, child))
		case isID(child) && !s.listed:
			s.argument = child
		}
	}
}

// list notes that the packet has the list that a nameContext names.
func (n *named) list(s nameContext) {
	if name := (fieldName{s.event, s.name}); !slices.Contains(n.listed, name) {
		n.listed = append(n.listed, name)
	}
}

// takeObject applies an object, if it is an entity.
func (r *Replay) takeObject(p *schema.Packet, object int, in nameContext, keyed bool) {
	s := r.named.readObject(p, object, in, keyed)
	if !s.identified || s.rank >= 0 && slices.Contains(controlNouns, in.noun) {
		return
	}
	// A map of the format's own is never confused with another.
	exact := keyed && p.Entries[object].Field.Parent.Node.Keyed
	if in.removal || s.removed {
		r.removeNamed(in, s.number)
		return
	}
	at := r.findNamed(in.noun, s.number, exact)
	if at < 0 && (s.count >= 2 || s.count == 1 && (exact || s.zeros)) {
		key := entityKey{in.noun, s.number}
		at = r.add(key, r.unique(s.label(p, object, keyed), entityKey{cmp.Or(in.noun, "other"), 0}))
		if _, taken := r.index[entityKey{anyNoun, s.number}]; at >= 0 && !taken {
			r.index[entityKey{anyNoun, s.number}] = at
		}
	}
	if at < 0 {
		return
	}
	e, name := &r.all[at], fieldName{in.event, in.name}
	if r.mark(object, p.Entries[object].End, at); s.count == 0 || s.rank > e.rank {
		e.met = r.packet
		return
	}
	if n := &r.named; s.other != nil {
		other := idOf(p, s.other)
		n.otherID, n.pairs, n.idReturns = s.other.Field.Name, n.pairs+1, n.idReturns || e.placed && e.otherID == other
		e.otherID = other
	}
	if r.met(at) && !exact && e.list == name {
		r.doubt = "the id " + e.id + " comes twice in one list, so two entities may be drawn as one; name the right member with --map id=NAME"
	}
	if keyed && !exact || in.listed {
		if r.named.list(in); e.missed && e.list == name {
			put(&r.named.lists, name, list{partial: true})
		}
	}
	if in.tick != nil && e.list == name && in.tick.Number < e.tick && r.now < e.time+restartSeconds {
		return
	} else if in.tick != nil {
		e.tick = in.tick.Number
	}
	e.list, e.missed, e.rank = name, false, s.rank
	r.revive(at)
	for c, axis := range s.axes {
		if axis != nil && s.ranks[c] == s.rank {
			r.setNamed(p, at, scenes.Column(c), axis)
		} else if s.zeros && r.named.mapping[scenes.Column(c).String()] != "" {
			r.carry(scenes.Column(c))
			r.set(at, scenes.Column(c), 0)
		}
	}
}

// anyNoun is the scope in which an id stands for the first entity that had it.
const anyNoun = "\x01"

// findNamed returns the entity of a noun with an id, or -1. A name with no noun,
// such as state, can be about any entity, and people can be what such a name brought.
func (r *Replay) findNamed(noun string, number int64, exact bool) int {
	if at, ok := r.index[entityKey{noun, number}]; ok {
		return at
	}
	at, ok := r.index[entityKey{anyNoun, number}]
	if !ok || exact || r.all[at].key.number != number || noun != "" && (noun != people[0] || r.all[at].key.scope != "") {
		return -1
	}
	return at
}

func (r *Replay) removeNamed(s nameContext, number int64) {
	if at := r.findNamed(s.noun, number, false); at >= 0 {
		r.remove(at)
	}
}

func (r *Replay) setNamed(p *schema.Packet, at int, c scenes.Column, axis *schema.Entry) {
	r.carry(c)
	if r.named.noted[c] != axis.Field {
		r.named.noted[c] = axis.Field
		put(&r.named.columns, fieldName{axis.Field.Parent.Name, axis.Field.Name}, c)
	}
	r.set(at, c, numberOf(p, axis))
}

// numberOf also reads a number in a string, as toFixed gives. It is NaN for anything else.
func numberOf(p *schema.Packet, e *schema.Entry) float64 {
	switch e.Field.Holds {
	case schema.Reals, schema.Integers:
		return e.Number
	case schema.Text:
		if v, err := strconv.ParseFloat(string(p.Bytes(e)), 64); err == nil {
			return v
		}
	}
	return math.NaN()
}
