package replication

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"bitlens/codec/schema"
	"bitlens/scenes"
)

// A position lies at most this many objects inside its entity.
const maxPositionDepth = 2

// byKey is what --map calls an object's key or place, to make that its id.
const byKey = "key"

// objectValues are what one object of a format that describes itself says of an entity.
type objectValues struct {
	id         *schema.Entry
	idRank     int
	identified bool
	// other is a member such as playerId, which may say who the object is about where id only numbers the message.
	other   *schema.Entry
	number  int64 // its id
	removed bool

	axes        [3]*schema.Entry
	ranks       [3]int
	count, rank int  // of the axes, and the best of theirs
	zeros       bool // what is absent is 0
}

func (n *named) readObject(p *schema.Packet, object int, in nameContext, keyed bool) objectValues {
	s, e := objectValues{rank: math.MaxInt}, &p.Entries[object]
	n.readMembers(p, object, 0, in.noun, &s)
	for c, axis := range s.axes {
		if axis != nil {
			s.rank, s.count = min(s.rank, s.ranks[c]), s.count+1
		}
	}
	if s.other == s.id || s.idRank != 0 || keyed || in.listed {
		s.other = nil
	} else if s.other != nil && n.term(s.other.Field.Name).noun == in.noun {
		s.id, s.other = s.other, nil // the playerId of playerMoved
	}
	s.zeros, s.identified = e.Field.Node.Zeros && s.rank < 0, true
	switch {
	case n.mapping["id"] == byKey && in.listed:
		s.id, s.number = nil, int64(e.Index)
	case n.mapping["id"] == byKey && !n.isVector(e.Field.Name) && e.Field.Parent.Node != nil,
		keyed && (e.Field.Parent.Node.Keyed || s.id == nil || s.idRank > 0):
		s.number = idOfKey(e.Field.Node.Key)
	case s.id != nil:
		// The playerId of a shot is its owner's.
		owner := n.term(s.id.Field.Name).noun
		s.number, s.identified = idOf(p, s.id), keyed || in.listed || s.idRank <= 0 || owner == "" || in.noun == "" || !n.term(s.id.Field.Name).id
	case in.argument != nil && (in.noun == "" || in.noun == people[0]):
		s.id, s.number = in.argument, idOf(p, in.argument)
	default:
		s.identified = s.zeros
	}
	return s
}

// label spells the id. An item of a Colyseus array has only a number for its key, so its own id is better.
func (s *objectValues) label(p *schema.Packet, object int, keyed bool) string {
	key := p.Entries[object].Field.Node.Key
	if s.id != nil && (idOf(p, s.id) == s.number || keyed && s.idRank <= 0 && (s.idRank < 0 || strings.HasPrefix(key, "#"))) {
		return label(p, s.id, 0)
	} else if s.number == idOfKey(key) {
		return key
	}
	return label(p, nil, s.number)
}

// readMembers gathers the members of an object that say who and where it is.
func (n *named) readMembers(p *schema.Packet, object, depth int, noun string, s *objectValues) {
	container, outer := &p.Entries[object], ""
	if depth > 0 {
		outer = container.Field.Name
	}
	for i := object + 1; i < container.End; i = p.Entries[i].End {
		e := &p.Entries[i]
		if e.Kind == schema.Record && depth < maxPositionDepth && (n.isVector(e.Field.Name) || n.mapping["id"] != byKey && !n.hasID(p, i) && !n.keyed(p, i, nameContext{name: e.Field.Name})) ||
			e.Kind == schema.List && container.Kind != schema.List && p.Items(i) <= 3 && n.isVector(e.Field.Name) {
			n.readMembers(p, i, depth+1, noun, s)
		}
		if e.Kind != schema.Value {
			continue
		}
		name := e.Field.Name
		if e.Index >= 0 && depth == 0 {
			name = strconv.Itoa(e.Index)
		} else if e.Index >= 0 {
			name = scenes.Column(e.Index).String()
		}
		m := n.meaning(outer, name)
		if len(n.mapping) > 0 && e.Index < 0 && n.meaning("", e.Field.Path).Rank < 0 {
			m = n.meaning("", e.Field.Path)
		}
		switch m.Role {
		case "x", "y", "z":
			if c := m.Role[0] - 'x'; (s.axes[c] == nil || m.Rank < s.ranks[c]) && !math.IsNaN(numberOf(p, e)) {
				s.axes[c], s.ranks[c] = e, m.Rank
			}
		case "id":
			t := n.term(name)
			if t.id && t.noun == noun && noun != "" {
				m.Rank = min(m.Rank, 0) // a bullet's bulletId
			}
			if t.id && t.noun == cmp.Or(noun, people[0]) && isID(e) && depth == 0 {
				s.other = e
			}
			if isID(e) && (depth == 0 || m.Rank < 0) && (s.id == nil || m.Rank < s.idRank) {
				s.id, s.idRank = e, m.Rank
			}
		case "removed":
			s.removed = e.Field.Coding != nil && e.Number != 0
		}
	}
}

// keyed tells whether an object's members are named by the ids of entities:
// the format says so, or each is an object or null and none is named as a vector is.
func (n *named) keyed(p *schema.Packet, object int, in nameContext) bool {
	if node := p.Entries[object].Field.Node; node.Keyed || node.Typed {
		return node.Keyed
	}
	for i := object + 1; i < p.Entries[object].End; i = p.Entries[i].End {
		switch e := &p.Entries[i]; {
		case e.Kind == schema.Framing || e.Kind == schema.Value && e.Field.Holds == schema.Nothing || e.Kind == schema.List && n.isTuple(p, i):
		case e.Kind != schema.Record || n.isVector(e.Field.Name) || p.Items(i) > 0 && n.keyed(p, i, nameContext{name: e.Field.Name}):
			return false
		case in.name == in.event && n.isPart(p, i):
			return false
		}
	}
	return true
}

// isPart tells whether a member at the top of a message is named for what it is, as player or data, and not by an id.
func (n *named) isPart(p *schema.Packet, member int) bool {
	name := p.Entries[member].Field.Name
	noun := n.term(name).noun
	return !strings.ContainsAny(name, "0123456789") && (noun == "" || noun == people[0] || n.hasID(p, member) && p.Items(p.Entries[member].Parent) == 1)
}

// isTuple tells whether an array is one entity's values, of which --map has given the places.
func (n *named) isTuple(p *schema.Packet, array int) bool {
	if len(n.mapping) == 0 {
		return false
	}
	place, err := strconv.Atoi(n.mapping["x"])
	if err != nil || p.Entries[array].Field.Node.Typed {
		return false
	}
	for i := array + 1; i < p.Entries[array].End; i++ {
		if kind := p.Entries[i].Kind; kind == schema.Record || kind == schema.List {
			return false
		}
	}
	return p.Items(array) > place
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
	if key != "" && key[0] <= '9' && key[0] != '+' && (key[0] != '0' || key == "0") {
		if n, err := strconv.ParseInt(key, 10, 64); err == nil {
			return n
		}
	}
	return schema.TextID(key)
}

func idOf(p *schema.Packet, e *schema.Entry) int64 {
	if e.Field.Holds == schema.Text {
		return idOfKey(string(p.Bytes(e)))
	}
	return int64(e.Code)
}
