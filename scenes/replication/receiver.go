package replication

import (
	"math"
	"slices"

	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/internal/geometry"
)

// lifeColumn marks an update that says whether its entity exists.
const lifeColumn = -1

// An update is one decoded value of one entity.
type update struct {
	entity, column int32
	value          float64
}

// appendUpdates adds what a record says of its entity. An entity begins a new
// life, counted from 1, when it appears or teleports.
func (b *binding) appendUpdates(updates []update, p *schema.Packet, r record, entity int, life int32) []update {
	if r.removed {
		return append(updates, update{int32(entity), lifeColumn, 0})
	}
	if !r.silent {
		updates = append(updates, update{int32(entity), lifeColumn, float64(life)})
	}
	for i := r.from; i < r.to; i++ {
		e := &p.Entries[i]
		if e.Kind != schema.Value {
			continue
		}
		switch c := b.meaning[e.Field.Index]; {
		case c < 0 || math.IsNaN(e.Number):
		case e.Field.Shape == schema.Rotation:
			for k, v := range e.Field.Quaternion.Decode(e.Code) {
				updates = append(updates, update{int32(entity), int32(c) + int32(k), v})
			}
		case c == scenes.Heading:
			updates = append(updates, update{int32(entity), int32(c), geometry.WrapDegrees(finite(e.Number))})
		default:
			updates = append(updates, update{int32(entity), int32(c), finite(e.Number)})
		}
	}
	return updates
}

// A receiver holds the newest value of each column of each entity.
type receiver struct {
	state *scenes.State
	life  []int32 // 0 for an entity that does not exist
	// stamps holds the sequence number that set each value, by column plus 1
	// and then by entity. It is nil for columns that are not carried.
	stamps [][]int64
}

func (b *binding) newReceiver(entities int) *receiver {
	r := &receiver{state: b.newState(entities), life: make([]int32, entities), stamps: make([][]int64, len(b.sends)+1)}
	r.stamps[0] = slices.Repeat([]int64{math.MinInt64}, entities)
	for _, c := range b.carried {
		r.stamps[c+1] = slices.Clone(r.stamps[0])
	}
	return r
}

// apply takes the updates of packet seq, but for those that a newer packet has overtaken.
func (r *receiver) apply(updates []update, seq int64) {
	for _, u := range updates {
		if stamp := &r.stamps[u.column+1][u.entity]; seq >= *stamp {
			*stamp = seq
			if u.column == lifeColumn {
				r.life[u.entity], r.state.Live[u.entity] = int32(u.value), u.value > 0
			} else {
				r.state.Columns[u.column][u.entity] = u.value
			}
		}
	}
}

// extend lengthens a slice to n with copies of v.
func extend[T any](s []T, n int, v T) []T {
	had := len(s)
	if had >= n {
		return s
	}
	s = slices.Grow(s, n-had)[:n]
	for i := had; i < n; i++ {
		s[i] = v
	}
	return s
}
