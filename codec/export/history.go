package export

import (
	"fmt"
	"go/token"
	"strconv"
)

// This file has what decoding and encoding share of a History like package schema's.

func (g *generator) prepareHistory() error {
	for _, m := range g.all {
		column, id := m.Column()
		if column < 0 {
			continue
		}
		if g.s.Seq != nil {
			g.file.SeqBits = g.s.Seq.Bits
		}
		if g.dissects {
			return nil
		}
		g.file.Columns = max(g.file.Columns, column+1)
		g.file.LongCodes = g.file.LongCodes || m.Bits > 32
		g.file.BigHistory = g.file.BigHistory || m.size == big || id != nil && g.of(id).size == big
		// This baseline is also worked out for packets that have no relative field, which must not fail.
		if e := m.value.Expr; m.relative() && e == g.s.Baseline() && g.boundsOf(e).fallible {
			return fmt.Errorf("%s: its baseline, %s, may divide by zero or shift too far, which cannot be exported; divide and shift by constants", m.Path, e)
		}
	}
	return nil
}

// inheritBaseline lets the packet stand for what its own baseline held, too.
func (f *function) inheritBaseline() {
	if baseline := f.s.Baseline(); baseline != nil && f.file.Columns > 0 {
		f.do(f.call("history.inherit", f.amount(baseline, f.s.Seq)))
	}
}

// cell spells whose value a field is, by its record's id or else its place, and its column.
func (f *function) cell(m *member) (entity, column string) {
	n, id := m.Column()
	if id != nil {
		return f.valueOf(id), strconv.Itoa(n)
	}
	return f.spell.cast(integerType, f.place), strconv.Itoa(n)
}

func (f *function) findBase(m *member) string {
	entity, column := f.cell(m)
	return f.call("history.find", f.amount(m.value.Expr, m.Field), entity, column)
}

// remember keeps a code for the expressions and the history that need it, and
// returns how to spell it again.
func (f *function) remember(m *member, code string) string {
	column, _ := m.Column()
	numbers, noted := f.file.Columns > 0 && m.Field == f.s.Seq, f.file.Columns > 0 && column >= 0
	if (f.read[m.Field] || noted) && !token.IsIdentifier(code) {
		code = f.let(m.Name+" code", code)
	}
	if f.read[m.Field] {
		f.do(assign(f.values[m.Field], f.integerOf(m, code)))
	}
	if numbers {
		f.do(f.call("history.number", f.resized(f.valueOf(m.Field), m.size, exact)))
	}
	if noted {
		entity, column := f.cell(m)
		f.do(f.call("history.note", entity, column, code))
	}
	return code
}
