package replication

import (
	"fmt"
	"math/bits"
	"strconv"

	"bitlens/codec/schema"
	"bitlens/scenes"
)

// makeRoom widens the field that limits how many entities can be sent: the id,
// or without one the count. The note is empty if there was no need.
func makeRoom(s *schema.Schema, b *binding, entities int) (wider *schema.Schema, note string, err error) {
	f, highest := b.id, uint64(entities-1)
	if f == nil && b.list != nil && b.list.Expr != nil && b.list.Expr.Field != nil && b.list.Expr.Field.Counts != nil {
		f, highest = b.list.Expr.Field, uint64(entities)
	}
	if f == nil {
		return s, "", nil
	}
	coding := f.Coding.(schema.Integer)
	room, width := f.Top, bits.Len64(highest)
	if coding.Signed {
		room, width = room/2, width+1
	}
	if f != b.id {
		room = uint64(min(f.Max, 1<<62))
	}
	if f.Shape != schema.Number || f.Const != nil && highest > 0 {
		return nil, "", fmt.Errorf("%s is not free to tell %d entities apart; make it a plain uint, or give it role: none", f.Name, entities)
	}
	if highest <= room {
		return s, "", nil
	}
	width = legalBits(s, f, width)
	if wider, err = s.Apply(integerOf(s, f, width, coding.Signed)...); err != nil {
		return nil, "", fmt.Errorf("widening %s for %d entities: %w", f.Name, entities, err)
	}
	return wider, fmt.Sprintf("%s was widened from %d to %d bits, to hold %d entities", s.ShortName(f), f.Bits, width, entities), nil
}

// identities are the codes that stand for entities on the wire. The zero value
// gives each its index.
type identities struct {
	codes    []uint64
	entityOf map[uint64]int
}

// identify keeps a trace's own ids if the field can hold them all.
func identify(id *schema.Field, info scenes.Info) (ids identities, note string) {
	if id == nil || info.IDs == nil {
		return identities{}, ""
	}
	coding := id.Coding.(schema.Integer)
	ids.entityOf = make(map[uint64]int, len(info.IDs))
	for entity, text := range info.IDs {
		n, err := strconv.ParseInt(text, 10, 64)
		code := uint64(n - coding.Offset)
		if coding.Signed {
			code &= id.Top
		}
		if _, taken := ids.entityOf[code]; err != nil || taken || code > id.Top || coding.Int(code) != n || n < 0 && id.Min >= 0 {
			return identities{}, fmt.Sprintf("entities are renumbered from %d, since the id %q does not fit %s", coding.Int(0), text, id.Name)
		}
		ids.codes, ids.entityOf[code] = append(ids.codes, code), entity
	}
	return ids, ""
}

func (ids identities) code(entity int) uint64 {
	if ids.codes == nil {
		return uint64(entity)
	}
	return ids.codes[entity]
}

// entity returns the one of n entities that has a code, or -1.
func (ids identities) entity(code uint64, n int) int {
	if ids.codes == nil && code < uint64(n) {
		return int(code)
	}
	if entity, ok := ids.entityOf[code]; ok {
		return entity
	}
	return -1
}
