package export

import (
	"slices"
	"strings"

	"bitlens/codec"
	"bitlens/codec/schema"
)

// This file has the steps that decoding and encoding share.

// declareValues gives a variable to each field of a record, or of the packet,
// that an expression reads. It stays 0 while the field is absent.
func (g *generator) declareValues(record *schema.Field) {
	for _, f := range g.s.Fields {
		if g.read[f] && f.Record() == record {
			g.values[f] = g.newLocal(f.Name)
			g.do("integer", g.values[f], g.literal(0, g.sizeOf(f)))
		}
	}
}

// branches writes a group's members, under its switch if it has one.
func (g *generator) branches(group *schema.Field, members func([]*schema.Field)) {
	if group.Switch == nil {
		members(group.Fields)
		return
	}
	n := g.sizeOfExpr(group.Switch)
	subject := g.comparable(group.Switch, group, n)
	if group.Switch.Field == nil {
		choice := g.newLocal(group.Name + " case")
		g.do("integer", choice, subject)
		subject = choice
	}
	cases := func() {
		for _, c := range group.Cases {
			g.indented(g.caseHeader(c, c == group.Cases[0], subject, n), func() {
				members(fieldsOf(group, c))
				g.do("endCase")
			})
		}
		if len(group.Cases[len(group.Cases)-1].Values) > 0 {
			g.indented(g.form("default"), func() { g.fail(group, "has no case for this "+group.Switch.String()) })
		}
	}
	if header := g.form("switch", subject); header != "" {
		g.block(header, cases)
	} else { // a chain of ifs
		cases()
		g.line(g.form("end"))
	}
}

func (g *generator) caseHeader(c *schema.Case, first bool, subject string, n size) string {
	if len(c.Values) == 0 {
		return g.form("default")
	}
	var labels []string
	for _, v := range c.Values {
		labels = append(labels, g.form("label", g.literal(v, n), subject))
	}
	form := "case"
	if first && g.spells("firstCase") {
		form = "firstCase"
	}
	return g.form(form, strings.Join(labels, g.form("betweenLabels")))
}

func fieldsOf(group *schema.Field, c *schema.Case) []*schema.Field {
	return slices.DeleteFunc(slices.Clone(group.Fields), func(f *schema.Field) bool { return f.Case != c })
}

// allowed is the condition under which a field's if and mask let it be present.
func (g *generator) allowed(f *schema.Field) string {
	var conditions []string
	if f.If != nil {
		conditions = append(conditions, g.condition(f.If, f))
	}
	if f.Mask != nil {
		bit := &schema.Expr{Op: "&", X: &schema.Expr{Op: "field", Field: f.Mask}, Y: number(1 << f.MaskBit)}
		conditions = append(conditions, g.condition(bit, f))
	}
	return g.join("&&", conditions...)
}

// runs splits fields into those that can be read or written at once.
func (g *generator) runs(fields []*schema.Field) (runs [][]*schema.Field) {
	free := 0
	for _, f := range fields {
		plain := f.Shape == schema.Number && !nullable(f) && !derived(f) && f.Repeat == nil && f.Varint == 0
		if !plain || f.Bits > free {
			runs, free = append(runs, nil), g.lang.word
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], f)
		if free -= f.Bits; !plain {
			free = 0
		}
	}
	return runs
}

// shifts returns where each field of a run lies in their word, and its width.
func (g *generator) shifts(run []*schema.Field) (shifts []int, width int) {
	for _, f := range run {
		shifts = append(shifts, width)
		width += f.Bits
	}
	if g.s.Order == codec.MSB {
		for i, f := range run {
			shifts[i] = width - shifts[i] - f.Bits
		}
	}
	return shifts, width
}
