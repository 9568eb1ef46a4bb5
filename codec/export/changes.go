package export

import (
	"maps"
	"slices"

	"bitlens/codec/schema"
)

// changeFunctions are the bodies of two functions for a record that a sender
// can leave fields out of. Choose sets send and changed from now and the list
// held. Apply brings held up to date with update.
type changeFunctions struct{ Type, Choose, Apply string }

func (g *generator) changeFunctions() (all []changeFunctions) {
	for _, record := range g.groups() {
		if (record == g.root || record.list != nil) && slices.ContainsFunc(record.flatten(), func(m *member) bool { return m.gate() != nil }) {
			all = append(all, changeFunctions{
				Type:   record.typeName,
				Choose: g.function("", func(f *function) { (&chooser{function: f, record: record}).choose() }),
				Apply:  g.function("", func(f *function) { (&chooser{function: f}).copy(record, "update", "held") }),
			})
		}
	}
	return all
}

// A chooser writes the function that chooses what to send of a record.
type chooser struct {
	*function
	record *member
	flags  map[*schema.Gate]string // whether to open each

	components [4]*member // qx, qy, qz and qw
	sign       string     // by which they are multiplied
	turn       string     // the most degrees by which the receiver's may be off
}

func (c *chooser) choose() {
	maps.Copy(c.locals, newNamespace("now held send changed"))
	c.flags = map[*schema.Gate]string{}
	c.measureRotation()
	for _, m := range c.record.flatten() {
		if m.gate() != nil && !m.Derived() && c.flag(m) == "" {
			c.flags[m.gate()] = c.variable("send "+m.Name, "changed")
		}
	}
	c.eachHeld(func(other string) { c.compare(c.record, "now", other, nil) })
	c.copy(c.record, "now", "send")
}

func (c *chooser) flag(m *member) string {
	if m.Derived() {
		return ""
	}
	return c.flags[m.gate()]
}

func (c *chooser) eachHeld(body func(other string)) {
	c.each("held", func(_, item string) { c.alias("other", item, body) })
}

// measureRotation looks at qx, qy, qz and qw as one rotation: how far it may have
// turned, and which of q and -q is nearer the newest held value.
func (c *chooser) measureRotation() {
	for _, m := range c.record.flatten() {
		if i := slices.Index(componentRoles, m.Role); i >= 0 && m.Holds == schema.Reals && c.components[i] == nil {
			c.components[i] = m
		}
	}
	signs := c.components[3] != nil
	turns := slices.ContainsFunc(c.components[:], func(m *member) bool { return m != nil && m.Threshold > 0 })
	if !signs && !turns {
		return
	}
	rotations := c.variable("rotations", c.call("noRotations"))
	c.eachHeld(func(other string) {
		held, present := c.rotation(other)
		c.when(present, func() { c.do(c.spell.push(rotations, held)) })
	})
	now, present := c.rotation("now")
	measure := func(name, initial, value string) string {
		local := c.variable(name, initial)
		c.when(present, func() { c.do(assign(local, value)) })
		return local
	}
	if signs {
		c.sign = measure("sign", "1.0", c.call("nearerSign", now, rotations))
	}
	if turns {
		c.turn = measure("turn", "360.0", c.call("widestTurn", now, rotations, c.spell.length("held", true)))
	}
}

// rotation spells a record's components as a quaternion, and the condition that they are there.
func (c *chooser) rotation(variable string) (value, present string) {
	values, conditions := []string{"0", "0", "0", ""}, make([]string, 4)
	for i, m := range c.components {
		if m != nil {
			values[i], conditions[i] = c.reach(variable, c.record, m)
		}
	}
	if c.components[3] == nil {
		values[3] = c.call("fourthComponent", values[:3]...)
	}
	return c.call("rotationOf", values...), c.join("&&", slices.Compact(conditions)...)
}

// reach spells a member at any depth of a record, and the condition that it is there.
func (g *generator) reach(variable string, record, m *member) (value, present string) {
	if m == record {
		return variable, ""
	}
	value, present = g.reach(variable, record, m.parent)
	s := g.slot(value, m)
	return s.get(), g.join("&&", present, s.present())
}

func (c *chooser) signed(s slot) string {
	if c.sign != "" && slices.Contains(c.components[:], s.member) {
		return c.op(c.sign, "*", s.get(), exact)
	}
	return s.get()
}

// compare raises the flags of what has drifted from one held value. Any of the
// conditions in missing means that the receiver lacks the group altogether.
func (c *chooser) compare(group *member, now, held string, missing []string) {
	for _, m := range group.members {
		if m.Derived() || m.gate() == nil && (m.Role == "id" || m.Role == "seq") {
			continue
		}
		mine, theirs, missing := c.slot(now, m), c.slot(held, m), slices.Clip(missing)
		if m.nullable() {
			missing = append(missing, c.spell.has(theirs, false))
		}
		switch raise := func() { c.raise(m) }; {
		case m.plainGroup():
			c.when(mine.present(), func() {
				if m.gate() != nil {
					c.when(c.join("||", missing...), raise)
				}
				c.compare(m, mine.get(), theirs.get(), missing)
			})
		case m.list != nil: // lists are not compared
			c.when(mine.present(), raise)
		default:
			c.when(c.join("&&", mine.present(), c.join("||", append(missing, c.differs(m, c.signed(mine), theirs.get()))...)), raise)
		}
	}
}

// raise marks a field to be sent, and the groups that hold it.
func (c *chooser) raise(m *member) {
	for ; m != nil; m = m.parent {
		if flag := c.flag(m); flag != "" {
			c.do(assign(flag, "true"))
		}
	}
	c.do(assign("changed", "true"))
}

// differs spells the rule: past the threshold, and it would decode differently.
func (c *chooser) differs(m *member, now, held string) string {
	switch threshold := float(m.Threshold); {
	case m.Holds == schema.Bytes:
		return c.not(c.call("sameBytes", now, held))
	case m.Holds == schema.Rotations:
		return c.call("turned", now, held, c.arriving(m, now), threshold)
	case m.Threshold > 0 && slices.Contains(c.components[:], m):
		return c.join("&&", c.op(c.turn, ">", threshold, exact), c.op(c.arriving(m, now), "!=", held, exact))
	case m.Holds == schema.Reals:
		return c.call("drifted", now, held, c.arriving(m, now), threshold, float(m.Period))
	case m.Holds != schema.Integers || m.Enum != nil || m.Threshold < 1:
		return c.op(now, "!=", held, exact)
	default:
		return c.call("drifted", c.toReal(m, now), c.toReal(m, held), c.toReal(m, now), threshold, "0")
	}
}

// copy sets each member of to that from has, and whose flag, if any, is raised.
func (c *chooser) copy(group *member, from, to string) {
	for _, m := range group.members {
		source, target := c.slot(from, m), c.slot(to, m)
		c.when(c.join("&&", c.flag(m), source.present()), func() {
			if !m.plainGroup() {
				c.do(c.spell.store(target, c.signed(source)))
				return
			}
			c.do(c.spell.start(target, true))
			c.copy(m, source.get(), target.get())
		})
	}
}
