package export

import (
	"cmp"
	"strconv"

	"bitlens/codec/schema"
)

// This file works out masks, counts and sizes from the values that follow them.

func (g *generator) encodeDerived(s slot, in scope) {
	f := s.field
	switch n := g.sizeOf(f); {
	case f.Shape == schema.Computed && g.read[f]:
		g.do("assign", g.values[f], g.integer(f.Value, f, n))
	case f.Shape == schema.Computed && g.boundsOf(f.Value).fallible:
		g.do("discard", g.integer(f.Value, f, n))
	case f.Shape == schema.Computed:
	case f.Type == "mask":
		g.writeCode(f, g.remember(f, g.maskCode(s, in[f.Parent])))
	case f.Const != nil:
		g.writeCode(f, g.remember(f, g.form("typedCode", g.codeLiteral(*f.Const, n))))
	default:
		g.writeCode(f, g.remember(f, g.encodedInteger(f, g.count(s, in))))
	}
}

// maskCode sets the bits of the members that have values, and keeps any given
// bits that no member decides.
func (g *generator) maskCode(s slot, record string) string {
	mask, n := s.field, g.sizeOf(s.field)
	spare := mask.Top
	for _, f := range mask.Parent.Fields {
		if f.Mask == mask && f.If == nil && !f.Optional {
			spare &^= 1 << f.MaskBit
		}
	}
	first := g.form("typedCode", g.codeLiteral(0, n))
	if spare != 0 {
		first = g.sized(n, "bitAnd", g.encodedInteger(mask, s.given()), g.codeLiteral(spare, n))
	}
	code := g.newLocal(mask.Name + " code")
	g.do("variable", code, first)
	for _, f := range mask.Parent.Fields {
		if f.Mask == mask {
			g.when(g.slot(record, f).present(), func() { g.statement(g.sized(n, "setBit", code, g.codeLiteral(1<<f.MaskBit, n))) })
		}
	}
	return code
}

// countsOnly tells whether a counter is always the length of one field beside it.
func countsOnly(counter, f *schema.Field) bool {
	return len(counter.Counts) == 1 && counter.Counts[0] == f && counter.Type != "mask" &&
		counter.Parent == f.Parent && counter.If == nil && !gated(counter) && f.If == nil && !gated(f) &&
		(f.Repeat == nil || f.Repeat.Field == counter)
}

// counted tells whether writing a field's counter has already checked the field.
func counted(f *schema.Field) bool {
	length := cmp.Or(f.Repeat, f.Size)
	return length != nil && length.Field != nil && countsOnly(length.Field, f)
}

// count spells the length of the first present field that a counter measures,
// or else the counter's own value.
func (g *generator) count(s slot, in scope) string {
	counter, n := s.field, g.sizeOf(s.field)
	widen := func(length string) string {
		if n == big {
			return g.form("widen", length)
		}
		return length
	}
	if f := counter.Counts[0]; countsOnly(counter, f) {
		target := g.slot(in[f.Parent], f)
		if nullable(f) {
			g.failWhen(target.absent(), f, "has no value")
		}
		return widen(g.length(counter, f, target.value(), f.Repeat != nil))
	}
	length := g.newLocal(counter.Name + " wanted")
	g.do("integer", length, g.literal(-1, n))
	unknown := g.form("<", length, g.literal(0, n))
	for _, f := range counter.Counts {
		whole := f.Repeat != nil && f.Repeat.Field == counter
		g.search(f, whole, in, func(value string) {
			g.when(unknown, func() { g.do("assign", length, widen(g.length(counter, f, value, whole))) })
		})
	}
	g.when(unknown, func() {
		g.do("assign", length, g.form("toInteger", s.given()))
		if lowest := counter.Coding.(schema.Integer).Offset; lowest > 0 {
			g.when(g.form("==", length, g.literal(0, n)), func() { g.do("assign", length, g.literal(lowest, n)) })
		}
	})
	return length
}

// search visits each value of f that is present, or its whole list.
func (g *generator) search(f *schema.Field, whole bool, in scope, visit func(value string)) {
	if record, ok := in[f]; ok {
		visit(record)
		return
	}
	g.search(f.Parent, false, in, func(record string) {
		s := g.slot(record, f)
		g.when(s.present(), func() {
			if f.Repeat == nil || whole {
				visit(s.value())
				return
			}
			g.each(s.value(), func(index string) {
				if item := g.form("item", s.value(), index); f.Shape == schema.Group {
					g.alias(itemName(f), item, visit)
				} else {
					visit(item)
				}
			})
		})
	})
}

// length spells what a value of f, or its whole list, needs its counter to be.
func (g *generator) length(counter, f *schema.Field, value string, whole bool) string {
	switch {
	case whole:
		return g.form("listLength", value)
	case f.Shape == schema.Group: // a guess, which the next pass corrects
		g.set("PASSES", true)
		g.guessed[counter] = true
		first := max(0, counter.Coding.(schema.Integer).Offset)
		return g.form("w.guess", strconv.Itoa(counter.Index), strconv.FormatInt(first, 10))
	case f.Type == "bytes":
		return g.form("byteLength", value)
	case f.Terminator < 0:
		return g.form("textLength", value)
	}
	return g.form("+", g.form("textLength", value), "1")
}
