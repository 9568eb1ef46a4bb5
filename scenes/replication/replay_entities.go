package replication

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"bitlens/codec/schema"
	"bitlens/scenes"
)

const maxReplayEntities = 65_536

// columnSet has a bit for each column of motion.
type columnSet uint16

func (s columnSet) has(c scenes.Column) bool { return s>>c&1 != 0 }

type entityKey struct {
	scope  string // the kind of thing that it is, where ids are only unique among those
	number int64
}

// An entity is what a capture has said of one thing in the game.
type entity struct {
	id     string
	key    entityKey
	values [scenes.FirstExtra]float64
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

func (r *population) begin(time float64, stamp int64, sound bool) {
	r.packet++
	r.now, r.stamp, r.sound, r.changed = time, stamp, sound, r.changed[:0]
}

// add makes an entity that is not yet live. It returns -1 if there is no room.
func (r *population) add(key entityKey, id string) int {
	at := len(r.all)
	for at == maxReplayEntities && len(r.dead) > 0 {
		if old := &r.all[r.dead[0]]; !old.live && old.changed != r.packet {
			if at = r.dead[0]; r.index[old.key] == at {
				delete(r.index, old.key)
			}
		}
		r.dead = r.dead[1:]
	}
	if at == maxReplayEntities {
		r.full = true
		return -1
	} else if at == len(r.all) {
		r.all = append(r.all, entity{})
	}
	e := &r.all[at]
	*e = entity{id: id, key: key, born: r.now, time: math.Inf(-1), rank: math.MaxInt}
	for c := range e.stamps {
		e.stamps[c] = math.MinInt64
	}
	if r.index == nil {
		r.index = map[entityKey]int{}
	}
	r.index[key] = at
	return at
}

// met notes that the packet names an entity, and tells whether it has already.
func (r *population) met(at int) (again bool) {
	again, r.all[at].met = r.all[at].met == r.packet, r.packet
	return again
}

func (r *population) change(at int) {
	if e := &r.all[at]; e.changed != r.packet && e.placed {
		e.changed, r.changed = r.packet, append(r.changed, at)
	}
}

// newest stamps a column, or with FirstExtra the entity's life, unless a newer packet has.
func (r *population) newest(e *entity, c scenes.Column) bool {
	if r.stamp < e.stamps[c] {
		return false
	}
	e.stamps[c] = r.stamp
	return true
}

func (r *population) revive(at int) {
	if e := &r.all[at]; r.newest(e, scenes.FirstExtra) && !e.live {
		e.live, r.live = true, append(r.live, at)
	}
}

func (r *population) remove(at int) {
	if e := &r.all[at]; r.newest(e, scenes.FirstExtra) && e.live {
		r.live = slices.DeleteFunc(r.live, func(other int) bool { return other == at })
		r.bury(at)
	}
}

func (r *population) bury(at int) {
	e := &r.all[at]
	if e.live = false; r.timed {
		e.known, e.lost = 0, 0 // its id may go to another
	}
	if r.change(at); len(r.dead) < 2*maxReplayEntities {
		r.dead = append(r.dead, at)
	}
}

func (r *population) removeAll(gone func(*entity) bool) {
	r.live = slices.DeleteFunc(r.live, func(at int) bool {
		if !gone(&r.all[at]) {
			return false
		}
		r.bury(at)
		return true
	})
}

// set gives an entity a value. NaN is one that cannot be known.
func (r *population) set(at int, c scenes.Column, v float64) {
	e, bit := &r.all[at], columnSet(1)<<c
	if r.timed && r.now < e.time-1 || !r.newest(e, c) {
		return
	}
	e.time, e.placed, r.sent = max(e.time, r.now), true, r.sent|bit
	e.known, e.lost, e.doubtful = e.known&^bit, e.lost&^bit, e.doubtful&^bit
	if math.IsNaN(v) {
		e.lost |= bit
	} else {
		e.values[c], e.known = finite(v), e.known|bit
	}
	if !r.sound {
		e.doubtful |= bit
	}
	if e.live {
		r.change(at)
	}
}

// lose forgets every value, since a message that is missing may have changed it.
func (r *population) lose() {
	for _, at := range r.live {
		e := &r.all[at]
		e.known, e.lost = 0, e.lost|e.known
	}
}

// unique returns an id that no live entity has.
func (r *population) unique(id string, key entityKey) string {
	if !slices.ContainsFunc(r.live, func(at int) bool { return r.all[at].id == id }) {
		return id
	} else if key.scope != handleScope {
		return key.scope + "/" + id
	}
	return id + "#" + strconv.FormatInt(key.number, 10)
}

func (r *population) clone() population {
	c := *r
	c.all, c.index, c.live, c.dead, c.changed = slices.Clone(r.all), maps.Clone(r.index), slices.Clone(r.live), slices.Clone(r.dead), nil
	return c
}

// eachValue gives the columns that an entry sets, from its first, with NaN for what is unresolved.
func eachValue(e *schema.Entry, first scenes.Column, take func(scenes.Column, float64)) {
	v := e.Number
	if e.Kind == schema.Unresolved {
		v = math.NaN()
	}
	switch {
	case e.Field.Shape == schema.Rotation:
		for k, component := range e.Field.Quaternion.Decode(e.Code) {
			take(first+scenes.Column(k), component+0*v)
		}
	case first != scenes.Heading || math.IsNaN(v):
		take(first, v)
	case e.Field.Radians:
		take(first, compass(finite(v)*(180/math.Pi)))
	default:
		take(first, compass(finite(v)))
	}
}
