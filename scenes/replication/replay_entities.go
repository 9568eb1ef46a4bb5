package replication

import (
	"maps"
	"math"
	"math/bits"
	"slices"
	"strconv"

	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/internal/geometry"
)

const maxReplayEntities = 65_536

// columnSet has a bit for each column of motion.
type columnSet uint16

func (s columnSet) has(c scenes.Column) bool { return s>>c&1 != 0 }

// motionValues is indexed by Column.
type motionValues [scenes.FirstExtra]float64

type entityKey struct {
	scope  string // the kind of thing that it is, where ids are only unique among those
	number int64
}

// An entity is what a capture has said of one thing in the game.
type entity struct {
	id     string
	key    entityKey
	values motionValues
	// stamps holds the place in the flow of the packet that set each value, and last of the one that said whether it exists.
	stamps [scenes.FirstExtra + 1]int64
	// A column is lost if it has a value that cannot be worked out, and doubtful if that came in a packet that failed.
	known, lost, doubtful columnSet
	live, placed          bool // placed once a packet has had something of its motion
	born, time            float64
	met, changed          int // the last packets that named it and that changed it
	// rank is that of the best claim to be its position; lower is better.
	rank int

	unnamed bool // it is known only by a handle
	// In a format that describes itself: the list or event that last gave its
	// position, with its tick, and whether that list has since come without it.
	list   fieldName
	tick   float64
	missed bool

	otherID int64 // the playerId or the like that last came beside its id
}

// drawable tells whether enough is known of where an entity is: every axis, or two if it may lack the third.
func (e *entity) drawable(axes []scenes.Column, optional columnSet) bool {
	known := 0
	for _, c := range axes {
		if e.known.has(c) {
			known++
		} else if !optional.has(c) || e.lost.has(c) {
			return false
		}
	}
	return known == len(axes) && known > 0 || known >= 2
}

// A population holds the entities of a flow. A value that a newer packet has overtaken is dropped.
type population struct {
	all   []entity
	index map[entityKey]int
	live  []int
	dead  []int // whose places can be given to new entities, oldest first
	full  bool
	sent  columnSet // that any entity has had
	timed bool      // messages may come long after their own time

	// These are of the packet being applied.
	packet  int
	now     float64
	stamp   int64
	sound   bool
	changed []int
}

func (p *population) begin(time float64, stamp int64, sound bool) {
	p.packet++
	p.now, p.stamp, p.sound, p.changed = time, stamp, sound, p.changed[:0]
}

// lookup returns the entity of a key, or -1. Packets mostly list entities in the
// order in which they first came, so a guess spares most of the hashing.
func (p *population) lookup(key entityKey, guess int) int {
	if guess < len(p.all) && p.all[guess].key == key {
		return guess
	}
	if at, ok := p.index[key]; ok {
		return at
	}
	return -1
}

// add makes an entity that is not yet live. It returns -1 if there is no room.
func (p *population) add(key entityKey, id string) int {
	at := len(p.all)
	for at == maxReplayEntities && len(p.dead) > 0 {
		if old := &p.all[p.dead[0]]; !old.live && old.changed != p.packet {
			if at = p.dead[0]; p.index[old.key] == at {
				delete(p.index, old.key)
			}
		}
		p.dead = p.dead[1:]
	}
	if at == maxReplayEntities {
		p.full = true
		return -1
	} else if at == len(p.all) {
		p.all = append(p.all, entity{})
	}
	e := &p.all[at]
	*e = entity{id: id, key: key, born: p.now, time: math.Inf(-1), rank: math.MaxInt}
	for c := range e.stamps {
		e.stamps[c] = math.MinInt64
	}
	if p.index == nil {
		p.index = map[entityKey]int{}
	}
	p.index[key] = at
	return at
}

// met notes that the packet names an entity, and tells whether it has already.
func (p *population) met(at int) (again bool) {
	again, p.all[at].met = p.all[at].met == p.packet, p.packet
	return again
}

func (p *population) change(at int) {
	if e := &p.all[at]; e.changed != p.packet && e.placed {
		e.changed, p.changed = p.packet, append(p.changed, at)
	}
}

// newest stamps a column, or with FirstExtra the entity's life, unless a newer packet has.
func (p *population) newest(e *entity, c scenes.Column) bool {
	if p.stamp < e.stamps[c] {
		return false
	}
	e.stamps[c] = p.stamp
	return true
}

func (p *population) revive(at int) {
	if e := &p.all[at]; p.newest(e, scenes.FirstExtra) && !e.live {
		e.live, p.live = true, append(p.live, at)
	}
}

func (p *population) remove(at int) {
	if e := &p.all[at]; p.newest(e, scenes.FirstExtra) && e.live {
		p.live = slices.DeleteFunc(p.live, func(other int) bool { return other == at })
		p.markRemoved(at)
	}
}

func (p *population) markRemoved(at int) {
	e := &p.all[at]
	if e.live = false; p.timed {
		e.known, e.lost = 0, 0 // its id may go to another
	}
	if p.change(at); len(p.dead) < 2*maxReplayEntities {
		p.dead = append(p.dead, at)
	}
}

func (p *population) removeAll(gone func(*entity) bool) {
	p.live = slices.DeleteFunc(p.live, func(at int) bool {
		if !gone(&p.all[at]) {
			return false
		}
		p.markRemoved(at)
		return true
	})
}

// setAll gives an entity the values of some columns. NaN is one that cannot be known.
func (p *population) setAll(at int, columns columnSet, values *motionValues) {
	e := &p.all[at]
	if p.timed && p.now < e.time-1 {
		return
	}
	var known, lost columnSet
	for ; columns != 0; columns &= columns - 1 {
		switch c := scenes.Column(bits.TrailingZeros16(uint16(columns))); {
		case !p.newest(e, c):
		case math.IsNaN(values[c]):
			lost |= 1 << c
		default:
			e.values[c], known = finite(values[c]), known|1<<c
		}
	}
	taken := known | lost
	if taken == 0 {
		return
	}
	e.time, e.placed, p.sent = max(e.time, p.now), true, p.sent|taken
	e.known, e.lost, e.doubtful = e.known&^taken|known, e.lost&^taken|lost, e.doubtful&^taken
	if !p.sound {
		e.doubtful |= taken
	}
	if e.live {
		p.change(at)
	}
}

// set is setAll for one column.
func (p *population) set(at int, c scenes.Column, v float64) {
	var values motionValues
	values[c] = v
	p.setAll(at, 1<<c, &values)
}

// lose forgets every value, since a message that is missing may have changed it.
func (p *population) lose() {
	for _, at := range p.live {
		e := &p.all[at]
		e.known, e.lost = 0, e.lost|e.known
	}
}

// unique returns an id that no live entity has.
func (p *population) unique(id string, key entityKey) string {
	if !slices.ContainsFunc(p.live, func(at int) bool { return p.all[at].id == id }) {
		return id
	} else if key.scope != handleScope {
		return key.scope + "/" + id
	}
	return id + "#" + strconv.FormatInt(key.number, 10)
}

func (p *population) clone() population {
	c := *p
	c.all, c.index, c.live, c.dead, c.changed = slices.Clone(p.all), maps.Clone(p.index), slices.Clone(p.live), slices.Clone(p.dead), nil
	return c
}

// read takes an entry's columns, from its first, and returns them. What is unresolved is NaN.
func (m *motionValues) read(e *schema.Entry, first scenes.Column) columnSet {
	v := e.Number
	if e.Kind == schema.Unresolved {
		v = math.NaN()
	}
	switch {
	case e.Field.Shape == schema.Rotation:
		for k, component := range e.Field.Quaternion.Decode(e.Code) {
			m[int(first)+k] = component + 0*v
		}
		return 0b1111 << first
	case first != scenes.Heading || math.IsNaN(v):
		m[first] = v
	case e.Field.Radians:
		m[first] = geometry.WrapDegrees(finite(v) * (180 / math.Pi))
	default:
		m[first] = geometry.WrapDegrees(finite(v))
	}
	return 1 << first
}
