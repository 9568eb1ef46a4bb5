package replication

import (
	"maps"
	"math"

	"bitlens/codec/schema"
)

// This file applies `builds_on`, by which a packet changes an earlier snapshot and not the newest state.

// keptSnapshots is how far back such a packet can reach.
const keptSnapshots = 128

// A held snapshot is the entities after one packet. It is never changed.
type heldSnapshot struct {
	stamp    int64
	entities map[entityKey]heldEntity
}

type heldEntity struct {
	values motionValues
	known  columnSet
}

// restore puts the entities back as they were so many packets ago, or with 0 removes them all.
// If that packet is missing, nothing is known of them. It tells whether it was there.
func (r *Replay) restore(age int64) bool {
	var base map[entityKey]heldEntity
	if age != 0 {
		held := r.marked.snapshots[(r.stamp-age)&(keptSnapshots-1)]
		if held.entities == nil || held.stamp != r.stamp-age {
			r.lose()
			return false
		}
		base = held.entities
	}
	r.removeAll(func(e *entity) bool { _, kept := base[e.key]; return !kept })
	for at := range r.all {
		e := &r.all[at]
		if was, ok := base[e.key]; ok {
			r.revive(at)
			for _, c := range r.binding.carried {
				if was.known.has(c) && (!e.known.has(c) || e.values[c] != was.values[c]) {
					r.set(at, c, was.values[c])
				} else if !was.known.has(c) && e.known.has(c) {
					r.set(at, c, math.NaN())
				}
			}
		}
	}
	return true
}

func (r *Replay) keepSnapshot() {
	entities := make(map[entityKey]heldEntity, len(r.live))
	for _, at := range r.live {
		e := &r.all[at]
		entities[e.key] = heldEntity{e.values, e.known &^ e.doubtful}
	}
	r.marked.snapshots[r.stamp&(keptSnapshots-1)] = heldSnapshot{r.stamp, entities}
}

// buildsOn returns how many packets back the one is that p builds on, if it says.
func buildsOn(p *schema.Packet) (age int64, ok bool) {
	for _, m := range p.Mentions() {
		if m.Effect == schema.BuildsOn {
			return m.ID, true
		}
	}
	return 0, false
}

func (m marked) clone() marked {
	m.handles, m.defaults = maps.Clone(m.handles), maps.Clone(m.defaults)
	return m
}
