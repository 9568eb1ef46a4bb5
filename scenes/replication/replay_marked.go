package replication

import (
	"math"
	"math/bits"
	"strconv"
	"strings"

	"bitlens/codec/schema"
	"bitlens/scenes"
)

// This file applies what a schema's `entity`, `lists_all` and `clears` keys mark.

type marked struct {
	handles  map[int64]handle
	defaults map[int64]motionValues
	// allDefaults is set while every message since a `clears` has come, so that an entity with none has zeros.
	allDefaults bool

	snapshots [keptSnapshots]heldSnapshot
	// rebased is set if this packet builds on a snapshot, and baseMissing if that is not held.
	rebased, baseMissing bool
}

// A handle is another number by which packets know an entity.
type handle struct {
	entity int
	key    entityKey // of that entity, whose place may since have gone to another
	order  int       // among its handles
}

// handleScope keeps handles apart from ids. No collection has a name that cannot be printed.
const handleScope = "\x00"

const (
	// A property that is sent only when it changes is taken for the position
	// only if, this long after a spawn, no better one has come.
	settleSeconds = 0.1
	onChangeRank  = 1 << 30
)

func (r *Replay) takeMentions(p *schema.Packet) {
	mentions, listsAll := p.Mentions(), false
	for i := range mentions {
		switch m := &mentions[i]; m.Effect {
		case schema.ListsAll:
			listsAll = true
		case schema.BuildsOn:
		case schema.Clears:
			r.removeAll(func(*entity) bool { return true })
			r.marked = marked{allDefaults: true}
		case schema.SetsDefaults:
			var values motionValues
			values.readMention(p, m)
			put(&r.marked.defaults, m.ID, values)
		case schema.Removes:
			if at := r.find(m); at >= 0 {
				r.mark(m.From, m.To, at)
				r.remove(at)
			}
		default:
			r.update(p, m)
		}
	}
	if listsAll && p.Whole() {
		r.removeAll(func(e *entity) bool { return e.met != r.packet && e.stamps[scenes.FirstExtra] <= r.stamp })
	}
}

// put starts a map again once it has more keys than a game could need.
func put[K comparable, V any](m *map[K]V, key K, v V) {
	if *m == nil || len(*m) >= 4*maxReplayEntities {
		*m = map[K]V{}
	}
	(*m)[key] = v
}

// find returns the entity of a Mention, or -1.
func (r *Replay) find(m *schema.Mention) int {
	key := entityKey{number: m.ID}
	if m.ByHandle {
		if h, ok := r.marked.handles[m.ID]; ok && r.all[h.entity].key == h.key {
			return h.entity
		}
		key.scope = handleScope
	}
	if at, ok := r.index[key]; ok {
		return at
	}
	return -1
}

func (r *Replay) update(p *schema.Packet, m *schema.Mention) {
	at := r.introduce(p, m)
	if at < 0 || m.ByHandle && !r.all[at].live {
		return
	}
	r.mark(m.From, m.To, at)
	fresh := !r.all[at].live
	r.met(at)
	r.revive(at)
	var values motionValues
	given := values.readMention(p, m)
	r.setAll(at, given, &values)
	if m.Effect == schema.UpdatesDefaults && (fresh || !r.marked.rebased) {
		defaults, ok := r.marked.defaults[m.ID]
		ok = ok || r.marked.allDefaults && r.marked.defaults != nil && !p.Context.Waiting
		for _, c := range r.binding.carried {
			if !ok || r.marked.baseMissing {
				defaults[c] = math.NaN()
			}
			if !given.has(c) {
				r.set(at, c, defaults[c])
			}
		}
	}
	if r.named.wanted && given == 0 {
		r.takeProperties(p, m, at)
	}
}

// introduce returns the entity of an update, which it adds if that is new, or -1.
func (r *Replay) introduce(p *schema.Packet, m *schema.Mention) int {
	if m.ByHandle {
		at := r.find(m)
		if at < 0 && !p.Context.Waiting { // else its name may be on the way
			if at = r.add(entityKey{handleScope, m.ID}, "#"+strconv.FormatInt(m.ID, 10)); at >= 0 {
				r.all[at].unnamed = true
				r.revive(at)
			}
		}
		return at
	}
	var handles []int64
	for i := m.From; i < m.To; i++ {
		if e := &p.Entries[i]; e.Kind == schema.Value && e.Field.Role == "handle" {
			handles = append(handles, p.ID(e))
		}
	}
	key := entityKey{number: m.ID}
	for i, h := range handles {
		if old := r.find(&schema.Mention{ID: h, ByHandle: true}); old >= 0 && (r.all[old].unnamed || i == 0) {
			r.remove(old)
		}
		key = entityKey{handleScope, handles[0]}
	}
	at, ok := r.index[key]
	if handles != nil {
		at = r.add(key, r.unique(p.Name(m), key))
	} else if !ok {
		at = r.add(key, p.Name(m))
	}
	for order := 0; at >= 0 && order < len(handles); order++ {
		put(&r.marked.handles, handles[order], handle{at, key, order})
	}
	return at
}

// readMention takes a Mention's fields of motion, and returns their columns. Of two with one role, the first counts.
func (m *motionValues) readMention(p *schema.Packet, mention *schema.Mention) (given columnSet) {
	for i := mention.From; i < mention.To; i++ {
		e := &p.Entries[i]
		if e.Kind != schema.Value && e.Kind != schema.Unresolved || e.Field.Role == "" {
			continue
		}
		if c := motionColumn(e.Field); c != unbound && !given.has(c) && e.Field.Entity() == mention.Field {
			given |= m.read(e, c)
		}
	}
	return given
}

// takeProperties finds a position among values that have no names: the first
// vector or transform, or the one whose number the map gives.
func (r *Replay) takeProperties(p *schema.Packet, m *schema.Mention, at int) {
	number, onChange := strings.CutPrefix(r.named.mapping["position"], "changed:")
	chosen, err := strconv.Atoi(number)
	e, present, mapped := &r.all[at], m.Present, err == nil
	for i, property := m.From, 0; i < m.To; i++ {
		value := &p.Entries[i]
		if value.Field == nil || value.Field.Node == nil || !holdsPositions(value.Field.Node.Source) {
			continue
		}
		rank := r.marked.handles[m.ID].order<<16 + property
		if m.Present != 0 {
			property, present = bits.TrailingZeros64(present), present&(present-1)
			rank = onChangeRank + r.marked.handles[m.ID].order<<16 + property
		}
		if place := placeIn(p, i); place >= 0 && (!mapped || m.ByHandle && property == chosen && onChange == (m.Present != 0)) {
			if m.ByHandle {
				if e.rank = min(e.rank, rank); rank > e.rank || rank >= onChangeRank && !mapped && r.now < e.born+settleSeconds {
					return
				}
			}
			c := scenes.X
			for j := place + 1; j < p.Entries[place].End; j++ {
				if axis := &p.Entries[j]; axis.Kind == schema.Value && c <= scenes.Z {
					r.setNamed(p, at, c, axis)
					c++
				}
			}
			return
		}
		i, property = value.End-1, property+1
	}
}

// placeIn returns a value if it is a vector, or the origin of a transform, or -1.
func placeIn(p *schema.Packet, value int) int {
	if p.Entries[value].Field.Node.Place {
		return value
	}
	for i := value + 1; i < p.Entries[value].End; i = p.Entries[i].End {
		if e := &p.Entries[i]; e.Kind == schema.Record && e.Field.Node.Place && e.Field.Name == "origin" {
			return i
		}
	}
	return -1
}
