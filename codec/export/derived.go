package export

import (
	"strconv"

	"bitlens/codec/schema"
)

// This file works out masks, counts and sizes from the values that follow them.

func (e encoder) derived(s *schema.Step, from slot) {
	switch m := from.member; {
	case s.Op == schema.OpAlign:
		e.do(e.call("w.align", strconv.Itoa(m.Bits)))
	case s.Op == schema.OpCompute && e.read[m.Field]:
		e.compute(m)
	case s.Op == schema.OpCompute && m.bounds.fallible:
		e.do(e.call("discard", e.compute(m)))
	case s.Origin == schema.Presents:
		e.code(s, e.remember(m, e.mask(s, from)))
	case s.Origin == schema.Constant:
		e.code(s, e.remember(m, e.typedCode(*m.Const, m.size)))
	case s.Origin == schema.Length:
		e.code(s, e.remember(m, e.encodedInteger(m, e.count(from))))
	}
}

func (e encoder) typedCode(code uint64, n size) string {
	return e.spell.cast(codeType, e.spell.codeLiteral(code, n))
}

// given reads a derived integer, which is 0 if it was left out.
func (e encoder) given(from slot) string {
	if from.Holds == schema.Booleans {
		return e.sized(from.size, "truth", e.spell.orZero(from, "false"))
	}
	return e.spell.orZero(from, e.spell.literal(0, from.size))
}

// mask sets the bits of the members that have values, and keeps any given bits that no member decides.
func (e encoder) mask(s *schema.Step, from slot) string {
	n, code := from.size, e.typedCode(0, from.size)
	if s.Spare != 0 {
		code = e.op(e.encodedInteger(from.member, e.given(from)), "&", e.spell.codeLiteral(s.Spare, n), n)
	}
	code = e.variable(from.Name+" code", code)
	for _, m := range from.parent.members {
		if mask, bit := m.mask(); mask == s.Field {
			e.when(e.slotOf(m).present(), func() { e.do(assign(code, e.op(code, "|", e.spell.codeLiteral(bit, n), n))) })
		}
	}
	return code
}

// soleCounter returns the counter beside a field that is always its length and
// nothing else's, or nil. Writing that checks the field.
func (e encoder) soleCounter(m *member) *member {
	length := m.value.Size
	if m.list != nil {
		length = m.count()
	}
	if length == nil || length.Field == nil {
		return nil
	}
	if c := e.of(length.Field); c.value.Origin == schema.Length && len(c.Counts) == 1 && c.parent == m.parent && c.sure() && m.sure() {
		return c
	}
	return nil
}

// count spells the length of the first present field that a counter measures,
// or else the counter's own value.
func (e encoder) count(counter slot) string {
	n := counter.size
	if only := e.of(counter.Counts[0]); e.soleCounter(only) == counter.member {
		target := e.slotOf(only)
		if only.nullable() {
			e.failWhen(e.spell.has(target, false), only.Field, "has no value")
		}
		return e.resized(e.length(counter.Field, only, target.get(), only.list != nil), exact, n)
	}
	length := e.variable(counter.Name+" wanted", e.spell.cast(integerType, e.spell.literal(-1, n)))
	unknown := e.op(length, "<", e.spell.literal(0, n), n)
	for _, f := range counter.Counts {
		m := e.of(f)
		whole := m.count() != nil && m.count().Field == counter.Field
		e.search(m, whole, func(value string) {
			e.when(unknown, func() { e.do(assign(length, e.resized(e.length(counter.Field, m, value, whole), exact, n))) })
		})
	}
	e.when(unknown, func() {
		e.do(assign(length, e.spell.cast(integerType, e.given(counter))))
		if lowest := counter.Coding.(schema.Integer).Offset; lowest > 0 {
			e.when(e.op(length, "==", e.spell.literal(0, n), n), func() { e.do(assign(length, e.spell.literal(lowest, n))) })
		}
	})
	return length
}

// search visits each value of m that is present, or its whole list.
func (e encoder) search(m *member, whole bool, visit func(value string)) {
	if record, ok := e.records[m]; ok {
		visit(record)
		return
	}
	e.search(m.parent, false, func(record string) {
		s := e.slot(record, m)
		e.when(s.present(), func() {
			if m.list == nil || whole {
				visit(s.get())
				return
			}
			e.each(s.get(), func(_, item string) {
				if m.Shape == schema.Group {
					e.alias(m.itemName(), item, visit)
				} else {
					visit(item)
				}
			})
		})
	})
}

// length spells what a value of m, or its whole list, needs its counter to be.
func (e encoder) length(counter *schema.Field, m *member, value string, whole bool) string {
	switch {
	case whole:
		return e.spell.length(value, true)
	case m.Shape == schema.Group: // a guess, which the next pass corrects
		e.file.Passes, e.guessed[counter] = true, true
		first := max(0, counter.Coding.(schema.Integer).Offset)
		return e.call("w.guess", strconv.Itoa(counter.Index), e.spell.literal(first, exact))
	case m.Terminator >= 0:
		return e.op(e.spell.length(e.bytesOf(m.Field, value), false), "+", "1", exact)
	}
	return e.spell.length(e.bytesOf(m.Field, value), false)
}
