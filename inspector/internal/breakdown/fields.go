package breakdown

import (
	"fmt"
	"hash/maphash"
	"math"
	"regexp"
	"strings"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/flow"
)

// A place is a field's name, with the names of those within it where the data make them.
type place struct {
	*account
	within map[string]*place
}

// fieldNames remembers the place of every field that has been met.
type fieldNames struct {
	byField map[*schema.Field]*place
	places  int
	fields  *ledger
}

// find appends the place of each entry. Within a format that describes itself,
// the items of a list share a name, and so do members that are keyed by id.
func (n *fieldNames) find(places []*place, m *flow.Message) []*place {
	entries := m.Values.Entries
	entity := func(i int) int {
		if i < 0 || m.Entities == nil {
			return -1
		}
		return m.Entities[i]
	}
	for i := range entries {
		var at *place
		switch e := &entries[i]; {
		case e.Field == nil && e.Kind == schema.Padding:
			at = &place{account: n.fields.account(padding)}
		case e.Field == nil:
			at = &place{account: n.fields.account(unread)}
		case e.Kind == schema.Framing:
			at = places[e.Parent]
		case e.Field.Node == nil:
			at = n.of(m.Schema, e.Field)
		case e.Parent < 0 || entries[e.Parent].Field.Node == nil:
			// An entity's properties may be a list of values with no names, as in Godot.
			if at = n.of(m.Schema, e.Field.Node.Source); e.Index >= 0 && entity(e.Parent) >= 0 {
				at = n.within(at, fmt.Sprintf("[%d]", e.Index))
			}
		case e.Index >= 0:
			at = places[e.Parent]
		case entries[e.Parent].Field.Node.Keyed || isKeyedEntity(m, i):
			at = n.within(places[e.Parent], ".*")
		default:
			if at = places[e.Parent].within[e.Field.Name]; at == nil {
				if at = n.within(places[e.Parent], "."+e.Field.Name); e.Kind == schema.Value {
					at.Filter = presence(m.Schema, e.Field)
				}
			}
		}
		places = append(places, at)
	}
	return places
}

func isKeyedEntity(m *flow.Message, i int) bool {
	return m.Entities != nil && m.Entities[i] >= 0 && m.Replay.ID(m.Entities[i]) == m.Values.Entries[i].Field.Node.Key
}

func (n *fieldNames) of(s *schema.Schema, f *schema.Field) *place {
	at := n.byField[f]
	if at == nil {
		at = &place{account: n.fields.account(s.ShortName(f))}
		if n.byField[f] = at; !f.SelfDescribing() && f.Shape != schema.Group && f.Shape != schema.Align {
			at.Filter = presence(s, f)
		}
	}
	return at
}

// within returns a place under another, given the end of its name.
func (n *fieldNames) within(outer *place, suffix string) *place {
	key := strings.TrimPrefix(suffix, ".")
	if at := outer.within[key]; at != nil {
		return at
	}
	if n.places++; n.places > maxAccounts {
		return &place{account: n.fields.account(Others)}
	}
	if outer.within == nil {
		outer.within = map[string]*place{}
	}
	outer.within[key] = &place{account: n.fields.account(outer.Name + suffix)}
	return outer.within[key]
}

// A history follows a field's values until they have shown that it changes.
type history struct {
	count  int
	first  uint64
	text   string
	varies bool
	// last has each entity's value, unless one has changed. measures says that some value is no whole number.
	last              map[*account]uint64
	changes, measures bool
	// names says that it has spelled an entity's id.
	names bool
}

var seed = maphash.MakeSeed()

// idNames end the names of fields that may spell an entity's id without having that role.
var idNames = regexp.MustCompile(`(?i)(id|number|name|key)$`)

// findID gives an entity its filter, if its id is among its first few values or just before them.
func (a *account) findID(m *flow.Message, at int, places []*place) {
	const searched, before = 32, 8
	if a.count >= searched {
		return
	}
	a.count++
	for i := at; i >= max(0, at-before); i-- {
		e := &m.Values.Entries[i]
		if e.Kind == schema.Value && (m.Entities[i] < 0 || m.Entities[i] == m.Entities[at]) &&
			(e.Field.Role == "id" || idNames.MatchString(e.Field.Name)) && spell(&m.Values, e) == a.Name {
			a.Filter, a.count, places[i].history.names = equals(m, i), searched, true
			return
		}
	}
}

// see takes a value, and the entity that it is about if it has one.
func (a *account) see(p *schema.Packet, e *schema.Entry, entity *account, owned bool) {
	h := &a.history
	if h.varies && h.changes {
		return
	}
	if e.Kind != schema.Value {
		h.varies, h.changes, h.last = true, true, nil
		return
	}
	value := e.Code
	if e.Field.Shape == schema.Data {
		value = maphash.Bytes(seed, p.Bytes(e))
	}
	if h.count++; h.count == 1 {
		h.first, h.text, h.last = value, fmt.Sprintf("%.40s", p.AppendValue(nil, e)), map[*account]uint64{}
	}
	h.varies = h.varies || value != h.first
	h.measures = h.measures || e.Field.Shape != schema.Number || e.Number != math.Trunc(e.Number)
	if before, seen := h.last[entity]; h.changes || !owned || seen && before != value {
		h.changes, h.last = true, nil
	} else {
		h.last[entity] = value
	}
}

// enough is how many times a value must be sent to count as never changing.
const enough = 10

func (h *history) verdict() (constant, value string) {
	switch {
	case !h.varies && h.count >= enough:
		return Always, h.text
	case h.changes || h.count < enough*max(1, len(h.last)):
		return "", ""
	}
	values := map[uint64]bool{}
	for _, v := range h.last {
		values[v] = true
	}
	if tellsThemApart := (h.names || !h.measures) && len(values) == len(h.last); tellsThemApart {
		return "", ""
	}
	return PerEntity, ""
}
