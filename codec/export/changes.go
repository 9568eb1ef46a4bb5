package export

import (
	"maps"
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

	components [4]*schema.Field // qx, qy, qz and qw
	sign       string           // by which they are multiplied
	turn       string           // the most degrees by which the receiver's may be off
}

func (g *generator) changes(record *schema.Field) {
	maps.Copy(g.locals, newNamespace("now held other send changed"))
	g.depth--
	g.block(g.form("changes", g.typeNames[record]), func() {
		c := choice{flags: map[*schema.Field]string{}}
		g.weighRotation(record, &c)
		for _, f := range flatten(record) {
			if gated(f) && !derived(f) {
				c.flags[f] = g.flag(f, c)
			}
		}
		g.loop("eachHeld", "other", "held", func() { g.compare(record, "now", "other", nil, c) })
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

// weighRotation looks at qx, qy, qz and qw as one rotation: how far it may have
// turned, and which of q and -q is nearer the newest held value.
func (g *generator) weighRotation(record *schema.Field, c *choice) {
	for _, f := range flatten(record) {
		if i := slices.Index([]string{"qx", "qy", "qz", "qw"}, f.Role); i >= 0 && kindOf(f) == "real" && c.components[i] == nil {
			c.components[i] = f
		}
	}
	signs := c.components[3] != nil
	turns := slices.ContainsFunc(c.components[:], func(f *schema.Field) bool { return f != nil && f.Threshold > 0 })
	if !signs && !turns {
		return
	}
	g.set("ROTATION", true)
	rotations := g.newLocal("rotations")
	g.do("newRotations", rotations)
	g.loop("eachHeld", "other", "held", func() {
		held, present := g.rotation("other", record, c)
		g.when(present, func() { g.do("append", rotations, held) })
	})
	now, present := g.rotation("now", record, c)
	measure := func(name, initial, value string) string {
		local := g.newLocal(name)
		g.do("variable", local, initial)
		g.when(present, func() { g.do("assign", local, value) })
		return local
	}
	if signs {
		c.sign = measure("sign", "1.0", g.form("nearerSign", now, rotations))
	}
	if turns {
		c.turn = measure("turn", "360.0", g.form("widestTurn", now, rotations, g.form("listLength", "held")))
	}
}

// rotation spells a record's components as a quaternion, and the condition that they are there.
func (g *generator) rotation(variable string, record *schema.Field, c *choice) (value, present string) {
	values, conditions := []string{"0", "0", "0", ""}, make([]string, 4)
	for i, f := range c.components {
		if f != nil {
			values[i], conditions[i] = g.reach(variable, record, f)
		}
	}
	if c.components[3] == nil {
		values[3] = g.form("fourthComponent", values[:3]...)
	}
	return g.form("rotationOf", strings.Join(values, ", ")), g.join("&&", slices.Compact(conditions)...)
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
	if c.sign != "" && slices.Contains(c.components[:], s.field) {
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
			differs := g.join("||", append(missing, g.differs(f, g.signed(mine, c), theirs.value(), c))...)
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
func (g *generator) differs(f *schema.Field, now, held string, c choice) string {
	threshold := float(f.Threshold)
	switch kind := kindOf(f); {
	case kind == "bytes":
		return g.form("!", g.form("sameBytes", now, held))
	case kind == "rotation":
		return g.form("turned", now, held, g.arriving(f, now), threshold)
	case f.Threshold > 0 && slices.Contains(c.components[:], f):
		return g.join("&&", g.form(">", c.turn, threshold), g.form("!=", g.arriving(f, now), held))
	case kind == "real":
		return g.form("drifted", now, held, g.arriving(f, now), threshold, float(f.Period))
	case kind == "string" || kind == "bool" || f.Enum != nil || f.Threshold < 1:
		return g.form("!=", now, held)
	}
	now, held = g.sized(g.sizeOf(f), "real", now), g.sized(g.sizeOf(f), "real", held)
	return g.form("drifted", now, held, now, threshold, "0")
}

// arriving spells what a value would decode as.
func (g *generator) arriving(f *schema.Field, value string) string {
	if g.inBytes(f) {
		return value
	}
	return g.decoded(f, g.nearestCode(f, value))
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
