package export

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bitlens/codec/schema"
)

// This file writes fields with size classes. A runtime gets each one's classes as a table.

// classNames are those of the types that come with the tables.
const classNames = " SizeClass ClassTable "

// A classTable is a field's classes. Its code is Parts numbers below Modulus,
// and above them, for a quaternion, the index of the largest component.
type classTable struct {
	Name         string
	Modulus, Top uint64
	Parts        int
	Classes      []sizeClass
	// Tree decodes a prefix. Each node has two branches: the next node, or -1 less a class, or 0 for none.
	Tree string
}

type sizeClass struct {
	Prefix       uint64 // as one code of Length bits
	Length, Bits int
	Base         int // a schema.Base, or -1 for the whole code
	Min          int64
}

func (g *generator) buildClassTables() {
	for _, m := range g.all {
		if m.value.Op != schema.OpClass {
			continue
		}
		t, tree := classTable{Name: oneLine(snake(m.Path)), Modulus: m.Top + 1, Top: m.Top, Parts: 1}, []int{0, 0}
		if m.Holds == schema.Rotations {
			t.Modulus, t.Parts = 1<<m.Quaternion.Bits, 3
		}
		for i, c := range m.Classes {
			class, branch := sizeClass{Length: len(c.Prefix), Bits: c.Bits, Base: int(c.Base), Min: c.Min}, 0
			if c.Whole {
				class.Base, class.Bits = -1, m.Bits
			}
			for k, digit := range c.Prefix {
				if k > 0 && tree[branch] == 0 {
					tree[branch] = len(tree) / 2
					tree = append(tree, 0, 0)
				}
				if branch = min(k, 1)*2*tree[branch] + int(digit-'0'); g.file.MSB {
					k = len(c.Prefix) - 1 - k
				}
				class.Prefix |= uint64(digit-'0') << k
			}
			tree[branch], t.Classes = -1-i, append(t.Classes, class)
		}
		t.Tree = strings.ReplaceAll(strings.Trim(fmt.Sprint(tree), "[]"), " ", ", ")
		m.table, g.file.Tables = strconv.Itoa(len(g.file.Tables)), append(g.file.Tables, t)
	}
}

func (m *member) countsFrom(base schema.Base) bool {
	return slices.ContainsFunc(m.Classes, func(c schema.Class) bool { return c.Base == base })
}

// bases spells the codes that a field's classes can count from, each -1 if it is missing.
func (f *function) bases(m *member) (previous, baseline, prediction string) {
	previous, baseline, prediction = "-1", "-1", "-1"
	if m.relative() && f.dissects {
		return previous, baseline, prediction
	}
	if m.countsFrom(schema.BasePrevious) {
		f.chained[m], previous = true, f.previous[m]
	}
	if m.relative() {
		entity, column := f.cell(m)
		baseline = f.let(m.Name+" base", f.call("history.baseCode", f.amount(m.value.Expr, m.Field), entity, column))
	}
	if m.countsFrom(schema.BasePrediction) {
		prediction = f.call("history.prediction", m.table)
	}
	return previous, baseline, prediction
}

func (e encoder) classed(m *member, code string) {
	code = e.let(m.Name+" whole", e.spell.cast(integerType, code))
	previous, baseline, prediction := e.bases(m)
	e.do(e.call("w.classed", m.table, code, previous, baseline, prediction))
	e.do(only(e.chained[m], assign(previous, code)))
}

func (d decoder) classed(to slot) {
	previous, baseline, prediction := d.bases(to.member)
	code := d.let(to.Name+" whole", d.call("r.classed", d.path(to.Field), to.table, previous, baseline, prediction))
	d.do(only(d.chained[to.member], assign(previous, code)))
	accept := func() { d.keep(to, d.spell.cast(codeType, code)) }
	switch known := d.op(code, ">=", "0", exact); {
	case !to.relative():
		accept()
	case d.dissects:
		d.either(known, accept, func() { d.do(d.call("r.differences", to.text, d.amount(to.value.Expr, to.Field))) })
	default:
		d.either(known, accept, func() { d.lose(to.member) })
	}
}
