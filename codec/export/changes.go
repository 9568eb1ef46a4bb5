package export

import (
	"slices"
	"strings"

	"bitlens/codec/schema"
)

// This file writes two functions for each record that a sender can leave fields
// out of: one chooses what to send, and one brings a receiver up to date.

func (g *generator) replicate() string {
	var functions []string
	for _, group := range g.groups() {
		if (group == g.s.Root || group.Repeat != nil) && slices.ContainsFunc(flatten(group), gated) {
			functions = append(functions, g.body("", func() { g.changes(group) }), g.body("", func() { g.apply(group) }))
		}
	}
	return strings.Join(functions, "\n\n")
}

// flatten returns the members of a record and of the groups in it, but not of its lists.
func flatten(group *schema.Field) (fields []*schema.Field) {
	for _, f := range members(group) {
		if fields = append(fields, f); f.Repeat == nil {
			fields = append(fields, flatten(f)...)
		}
	}
	return fields
}

// A choice is the state of the function that chooses what to send.
type choice struct {
	flags map[*schema.Field]string // whether to send each gated field
	sign  string                   // by which qx, qy, qz and qw are multiplied
}

func (g *generator) changes(record *schema.Field) {
	g.depth--
	g.block(g.form("changes", g.typeNames[record]), func() {
		c := choice{flags: map[*schema.Field]string{}, sign: g.nearerSign(record)}
		for _, f := range flatten(record) {
			if gated(f) && !derived(f) {
				c.flags[f] = g.flag(f, c)
			}
		}
		g.block(g.form("eachHeld"), func() { g.compare(record, "now", "other", nil, c) })
		g.copy(record, "now", "send", c)
		g.do("returnChanges")
	})
}

func (g *generator) apply(record *schema.Field) {
	g.depth--
	g.block(g.form("apply", g.typeNames[record]), func() { g.copy(record, "update", "held", choice{}) })
}

// flag declares whether to send a field. Those on one bit of a mask go together.
func (g *generator) flag(f *schema.Field, c choice) string {
	for other, flag := range c.flags {
		if f.Mask != nil && other.Mask == f.Mask && other.MaskBit == f.MaskBit {
			return flag
		}
	}
	flag := g.newLocal("send " + f.Name)
	g.do("variable", flag, "changed")
	return flag
}

func isComponent(f *schema.Field) bool {
	return len(f.Role) == 2 && f.Role[0] == 'q' && kindOf(f) == "real"
}

// nearerSign picks which of q and -q, one rotation, is nearer the newest held value.
func (g *generator) nearerSign(record *schema.Field) string {
	var present, products []string
	for _, f := range flatten(record) {
		if isComponent(f) {
			now, hasNow := g.reach("now", record, f)
			held, hasHeld := g.reach("other", record, f)
			present, products = append(present, hasNow, hasHeld), append(products, now+" * "+held)
		}
	}
	if len(products) != 4 {
		return ""
	}
	sign := g.newLocal("sign")
	g.do("variable", sign, "1.0")
	g.block(g.form("eachHeld"), func() {
		g.when(g.join("&&", present...), func() { g.do("assign", sign, g.form("signOf", strings.Join(products, " + "))) })
	})
	return sign
}

// reach spells a field at any depth of a record, and the condition that it is there.
func (g *generator) reach(variable string, record, f *schema.Field) (value, present string) {
	if f == record {
		return variable, ""
	}
	value, present = g.reach(variable, record, f.Parent)
	s := g.slot(value, f)
	return s.value(), g.join("&&", present, s.present())
}

func (g *generator) signed(s slot, c choice) string {
	if c.sign != "" && isComponent(s.field) {
		return g.form("*", c.sign, s.value())
	}
	return s.value()
}

// compare raises the flags of what has drifted from one held value. Any of the
// conditions in missing means that the receiver lacks the group altogether.
func (g *generator) compare(group *schema.Field, now, held string, missing []string, c choice) {
	for _, f := range members(group) {
		if derived(f) || !gated(f) && (f.Role == "id" || f.Role == "seq") {
			continue
		}
		mine, theirs := g.slot(now, f), g.slot(held, f)
		missing := append(slices.Clip(missing), theirs.absent())
		switch {
		case f.Shape == schema.Group && f.Repeat == nil:
			g.when(mine.present(), func() {
				if gated(f) {
					g.when(g.join("||", missing...), func() { g.raise(f, c) })
				}
				g.compare(f, mine.value(), theirs.value(), missing, c)
			})
		case f.Repeat != nil: // lists are not compared
			g.when(mine.present(), func() { g.raise(f, c) })
		default:
			differs := g.join("||", append(missing, g.differs(f, g.signed(mine, c), theirs.value()))...)
			g.when(g.join("&&", mine.present(), differs), func() { g.raise(f, c) })
		}
	}
}

// raise marks a field to be sent, and the groups that hold it.
func (g *generator) raise(f *schema.Field, c choice) {
	for ; f != nil; f = f.Parent {
		if flag, ok := c.flags[f]; ok {
			g.do("assign", flag, "true")
		}
	}
	g.do("assign", "changed", "true")
}

// differs spells the rule: past the threshold, and it would decode differently.
func (g *generator) differs(f *schema.Field, now, held string) string {
	threshold := float(f.Threshold)
	switch kind := kindOf(f); {
	case kind == "bytes":
		return g.form("!", g.form("sameBytes", now, held))
	case kind == "rotation":
		return g.form("turned", now, held, g.decoded(f, g.nearestCode(f, now)), threshold)
	case kind == "real" && g.inBytes(f):
		return g.form("drifted", now, held, now, threshold, "0")
	case kind == "real":
		return g.form("drifted", now, held, g.decoded(f, g.nearestCode(f, now)), threshold, float(f.Period))
	case kind == "string" || kind == "bool" || f.Enum != nil || f.Threshold < 1:
		return g.form("!=", now, held)
	}
	now, held = g.sized(g.sizeOf(f), "real", now), g.sized(g.sizeOf(f), "real", held)
	return g.form("drifted", now, held, now, threshold, "0")
}

// copy sets each member of to that from has, and that the choice lets through.
func (g *generator) copy(group *schema.Field, from, to string, c choice) {
	for _, f := range members(group) {
		source, target := g.slot(from, f), g.slot(to, f)
		g.when(g.join("&&", c.flags[f], source.present()), func() {
			if f.Shape != schema.Group || f.Repeat != nil {
				target.replace(g.signed(source, c))
				return
			}
			g.start(target, "Merge")
			g.copy(f, source.value(), target.value(), c)
		})
	}
}
