package replication

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/internal/tracefile"
)

// This file finds entities in formats that describe themselves, by the names that traces use.
//
// An entity is an object with an identity and a position. The identity is its
// key in a map, or a member such as id. The position is among its members, or
// in those of an object or a short array within it.

type named struct {
	wanted      bool
	mapping     tracefile.Mapping
	meanings    map[fieldName]tracefile.Meaning
	columns     map[fieldName]scenes.Column // that have been positions
	collections map[string]collection
	listed      []string // the collections of this packet that may be whole lists
}

// A fieldName is a name within the object of another, which is empty for the entity's own.
type fieldName struct{ outer, name string }

// A collection is an array of entities, or an object keyed by their ids.
type collection struct {
	sent int
	// partial is set once an entity that was left out has come back.
	partial bool
}

const (
	// After so many packets, a collection that has never been partial is taken to list all that exist.
	wholeListPackets = 10
	// A position lies at most this many objects inside its entity.
	maxPositionDepth = 2
)

func holdsPositions(f *schema.Field) bool { return f.SelfDescribing() && f.Role != "" }

func (n named) clone() named {
	n.meanings, n.columns, n.collections, n.listed = nil, maps.Clone(n.columns), maps.Clone(n.collections), nil
	return n
}

func (n *named) meaning(outer, name string) tracefile.Meaning {
	found, ok := n.meanings[fieldName{outer, name}]
	if !ok {
		path := name
		if outer != "" {
			path = outer + "." + name
		}
		found, _ = n.mapping.Meaning(path)
		if len(n.meanings) >= maxReplayEntities {
			n.meanings = nil
		}
		put(&n.meanings, fieldName{outer, name}, found)
	}
	return found
}

// isVector tells whether a name is a word for a position, a velocity or the like.
func (n *named) isVector(name string) bool {
	return n.meaning(name, "x").Rank < n.meaning("any", "x").Rank
}

func (r *Replay) takeTrees(p *schema.Packet) {
	r.named.listed = r.named.listed[:0]
	for i := 0; i < len(p.Entries); i++ {
		if f := p.Entries[i].Field; f != nil && f.Node != nil {
			if source := f.Node.Source; holdsPositions(source) && source.Entity() == nil {
				r.walk(p, i, "")
			}
			i = p.Entries[i].End - 1
		}
	}
	for _, name := range r.named.listed {
		c := r.named.collections[name]
		c.sent++
		put(&r.named.collections, name, c)
		r.removeAll(func(e *entity) bool {
			e.missed = e.missed || e.collection == name && e.met != r.packet
			return e.collection == name && e.met != r.packet && c.sent > wholeListPackets && !c.partial
		})
	}
}

// walk looks for entities in entry i, which is under a key or an event of a name.
func (r *Replay) walk(p *schema.Packet, i int, name string) {
	e := &p.Entries[i]
	if e.Kind != schema.Record && e.Kind != schema.List || e.Field.Type == "unplaced" {
		return
	}
	keyed := e.Kind == schema.Record && r.named.keyed(p, i)
	if e.Kind == schema.Record && !keyed {
		r.takeObject(p, i, name, false)
	} else if !e.Field.Node.Keyed {
		r.named.list(name)
	}
	for at := i + 1; at < e.End; at = p.Entries[at].End {
		switch child := &p.Entries[at]; {
		case child.Kind == schema.Framing:
		case child.Index == 0 && child.Field.Holds == schema.Text:
			name = string(p.Bytes(child)) // an event, as Socket.IO sends it
		case child.Field.Node.Deleted && keyed:
			r.removeNamed(name, idOfKey(child.Field.Node.Key), true)
		case child.Field.Node.Deleted:
			r.removeAll(func(e *entity) bool { return e.collection == child.Field.Name })
		case child.Index >= 0 && child.Kind == schema.Value && r.named.meaning("", name).Role == "removed":
			r.removeNamed(name, idOf(p, child), false)
		case keyed && child.Kind == schema.Record:
			r.takeObject(p, at, name, true)
			for inner := at + 1; inner < child.End; inner = p.Entries[inner].End {
				r.walk(p, inner, p.Entries[inner].Field.Name)
			}
		case child.Index >= 0:
			r.walk(p, at, name)
		default:
			r.walk(p, at, child.Field.Name)
		}
	}
}

// list notes that a packet has a collection, if entities have been seen in it.
func (n *named) list(name string) {
	if _, known := n.collections[name]; known && !slices.Contains(n.listed, name) {
		n.listed = append(n.listed, name)
	}
}

// keyed tells whether an object's members are named by the ids of entities:
// the format says so, or they are all objects and none is named as a vector is.
func (n *named) keyed(p *schema.Packet, object int) bool {
	if node := p.Entries[object].Field.Node; node.Keyed || node.Typed {
		return node.Keyed
	}
	for i := object + 1; i < p.Entries[object].End; i = p.Entries[i].End {
		if e := &p.Entries[i]; e.Kind != schema.Framing && (e.Kind != schema.Record || n.isVector(e.Field.Name) || p.Items(i) > 0 && n.keyed(p, i)) {
			return false
		}
	}
	return true
}

// A sighting is what one object says of an entity.
type sighting struct {
	id, removed *schema.Entry
	idRank      int
	axes        [3]*schema.Entry
	ranks       [3]int
}

// look gathers the members of an object that say who and where it is.
func (n *named) look(p *schema.Packet, object, depth int, s *sighting) {
	container, outer := &p.Entries[object], ""
	if depth > 0 {
		outer = container.Field.Name
	}
	for i := object + 1; i < container.End; i = p.Entries[i].End {
		e := &p.Entries[i]
		if e.Kind == schema.Record && depth < maxPositionDepth && !e.Field.Node.Keyed && !n.hasID(p, i) && !n.keyed(p, i) ||
			e.Kind == schema.List && container.Kind != schema.List && p.Items(i) <= 3 && n.isVector(e.Field.Name) {
			n.look(p, i, depth+1, s)
		}
		if e.Kind != schema.Value {
			continue
		}
		name := e.Field.Name
		if e.Index >= 0 {
			name = scenes.Column(e.Index).String()
		}
		switch m := n.meaning(outer, name); m.Role {
		case "x", "y", "z":
			if c := m.Role[0] - 'x'; e.Field.Coding != nil && (s.axes[c] == nil || m.Rank < s.ranks[c]) {
				s.axes[c], s.ranks[c] = e, m.Rank
			}
		case "id":
			if isID(e) && (depth == 0 || m.Rank < 0) && (s.id == nil || m.Rank < s.idRank) {
				s.id, s.idRank = e, m.Rank
			}
		case "removed":
			s.removed = e
		}
	}
}

func isID(e *schema.Entry) bool {
	return e.Field.Holds == schema.Text || e.Field.Holds == schema.Integers
}

func (n *named) hasID(p *schema.Packet, object int) bool {
	for i := object + 1; i < p.Entries[object].End; i = p.Entries[i].End {
		if e := &p.Entries[i]; e.Kind == schema.Value && isID(e) && n.meaning("", e.Field.Name).Role == "id" {
			return true
		}
	}
	return false
}

// idOfKey gives a key that spells a number the id of that number.
func idOfKey(key string) int64 {
	if n, err := strconv.ParseInt(key, 10, 64); err == nil && key[0] != '+' && (key[0] != '0' || key == "0") {
		return n
	}
	return schema.TextID(key)
}

func idOf(p *schema.Packet, e *schema.Entry) int64 {
	if e.Field.Holds == schema.Text {
		return idOfKey(string(p.Bytes(e)))
	}
	return int64(e.Code)
}

// takeObject applies an object of a collection, if it is an entity.
func (r *Replay) takeObject(p *schema.Packet, object int, collection string, keyed bool) {
	var s sighting
	r.named.look(p, object, 0, &s)
	f, rank, axes := p.Entries[object].Field, math.MaxInt, 0
	for c, axis := range s.axes {
		if axis != nil {
			rank, axes = min(rank, s.ranks[c]), axes+1
		}
	}
	zeros := f.Node.Zeros && rank < 0
	var number int64
	switch keyed = keyed && (s.id == nil || s.idRank >= 0); {
	case keyed:
		number = idOfKey(f.Node.Key)
	case s.id != nil:
		number = idOf(p, s.id)
	case !zeros:
		return
	}
	separate := keyed && f.Parent.Node.Keyed
	at := r.findNamed(collection, number, separate)
	if at < 0 && (axes >= 2 || axes == 1 && (separate || zeros)) {
		id, key := label(p, s.id, 0), entityKey{collection, number}
		if keyed {
			id = f.Node.Key
		}
		if at = r.add(key, r.unique(id, key)); at >= 0 && !separate {
			if _, taken := r.index[entityKey{number: number}]; !taken {
				r.index[entityKey{number: number}] = at
			}
		}
	}
	if at < 0 || axes == 0 && !r.all[at].live {
		return
	}
	r.mark(object, p.Entries[object].End, at)
	if s.removed != nil && s.removed.Number != 0 {
		r.remove(at)
		return
	}
	e := &r.all[at]
	if axes == 0 && e.collection != collection {
		return // an event that only names it
	}
	r.met(at)
	if c, known := r.named.collections[collection]; !separate && (keyed || p.Entries[object].Index >= 0) && (!known || e.missed) {
		c.partial = c.partial || e.missed && e.collection == collection
		put(&r.named.collections, collection, c)
	}
	e.collection, e.missed, e.listings = collection, false, e.listings+1
	if r.revive(at); axes == 0 || rank > e.rank {
		return
	}
	e.rank = min(e.rank, rank)
	for c, axis := range s.axes {
		if axis != nil && s.ranks[c] == rank {
			r.setNamed(at, scenes.Column(c), axis)
		} else if zeros && r.named.mapping[scenes.Column(c).String()] != "" {
			r.carryOne(scenes.Column(c))
			r.set(at, scenes.Column(c), 0)
		}
	}
}

// findNamed returns the entity with an id in a collection, or -1. Unless the
// collection is separate, it takes over one that another has listed only once,
// as the message that announces a player does.
func (r *Replay) findNamed(collection string, number int64, separate bool) int {
	key := entityKey{collection, number}
	if at, ok := r.index[key]; ok && r.all[at].key.number == number {
		return at
	}
	at, ok := r.index[entityKey{number: number}]
	if !ok || separate || r.all[at].key.number != number || r.all[at].listings > 1 || r.all[at].met == r.packet {
		return -1
	}
	r.index[key] = at
	return at
}

// removeNamed removes an id from one collection or, if that is not exact, from the first that had it.
func (r *Replay) removeNamed(collection string, number int64, exact bool) {
	if !exact {
		collection = ""
	}
	if at, ok := r.index[entityKey{collection, number}]; ok && r.all[at].key.number == number {
		r.remove(at)
	}
}

func (r *Replay) carryOne(c scenes.Column) {
	if !r.binding.sends[c] {
		r.carry(c)
	}
}

func (r *Replay) setNamed(at int, c scenes.Column, axis *schema.Entry) {
	r.carryOne(c)
	put(&r.named.columns, fieldName{axis.Field.Parent.Name, axis.Field.Name}, c)
	r.set(at, c, axis.Number)
}
