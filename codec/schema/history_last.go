package schema

import (
	"fmt"
	"maps"
	"slices"
)

// This file resolves fields that are relative to their entity's last value.

type lastKey struct {
	entity int64
	column int
}

// lastValues are each entity's newest codes.
type lastValues struct {
	codes map[lastKey]uint64
	// lost is set once a message is missing, after which an entity with no code may not be new.
	lost bool
}

func (l lastValues) clone() lastValues { return lastValues{maps.Clone(l.codes), l.lost} }

func (l *lastValues) lose() { *l = lastValues{lost: true} }

func (l *lastValues) code(f *Field, entity int64) (uint64, bool) {
	code, ok := l.codes[lastKey{entity, f.column}]
	if !ok && f.Relative.FromZero && !l.lost {
		return zeroCode(f), true
	}
	return code, ok
}

func (l *lastValues) resolve(p *Packet) error {
	if p.Context.Late {
		return nil
	}
	if !p.whole && slices.ContainsFunc(p.Entries, func(e Entry) bool { return e.Field != nil && e.Field.nearColumn }) {
		l.lose() // the part that was not read may have held differences
		return nil
	}
	deltas, mentions := p.deltas, p.mentions
	for i := range p.Entries {
		for ; len(mentions) > 0 && mentions[0].To <= i; mentions = mentions[1:] {
			l.forget(p.schema, &mentions[0])
		}
		e := &p.Entries[i]
		if e.Kind != Value && e.Kind != Unresolved || e.Field.column < 0 {
			continue
		}
		entity, known := p.entity(i)
		code := e.Code
		if e.Kind == Unresolved {
			base, ok := l.code(e.Field, entity)
			if known = known && ok; known {
				code = e.resolve(&deltas[0], base)
			}
			deltas = deltas[1:]
		} else if e.Field.Relative == nil && !sameValues(e.Field, e.Field.base) {
			var clamped bool
			if code, clamped = e.Field.base.Coding.Encode(e.Number); clamped {
				delete(l.codes, lastKey{entity, e.Field.column})
				base := e.Field.base
				return p.errorAt(i, fmt.Sprintf(
					"is %g, and %s, which differs from it, holds %g to %g; give that more bits, and the width on the wire as relative.bits", e.Number, base.Path, base.Min, base.Max))
			}
		}
		switch {
		case !known:
		case e.Code > e.Field.Top:
			delete(l.codes, lastKey{entity, e.Field.column})
			return p.refuseSum(i)
		case len(l.codes) >= maxHistorySlots:
			l.lose()
			return p.errorAt(i, historyFull)
		case l.codes == nil:
			l.codes = map[lastKey]uint64{{entity, e.Field.column}: code}
		default:
			l.codes[lastKey{entity, e.Field.column}] = code
		}
	}
	for i := range mentions {
		l.forget(p.schema, &mentions[i])
	}
	return nil
}

func (l *lastValues) forget(s *Schema, m *Mention) {
	switch m.Effect {
	case Clears:
		*l = lastValues{}
	case Removes:
		for column := range s.columns {
			delete(l.codes, lastKey{m.ID, column})
		}
	}
}
