package schema

import (
	"slices"
	"strconv"
	"strings"

	"bitlens/codec/internal/yamldoc"
)

// An entity says that a field, with all in it, is about one thing in the game.
type entity struct {
	id                     []*Expr
	when, removed, present *Expr
	effect                 Effect
	byHandle               bool
}

// Effect is what a part of a packet does to the entities.
type Effect uint8

// The effects.
const (
	Updates         Effect = iota
	UpdatesDefaults        // an update in which an absent field has the entity's default
	SetsDefaults
	Removes
	ListsAll // the packet names every entity that exists
	Clears   // no entity and no default is left
	BuildsOn // the packet changes the entities as they were ID packets before, or with 0 none
)

// A Mention is a part of a decoded packet that its schema says is about entities.
type Mention struct {
	Field    *Field
	From, To int // its entries
	Effect   Effect
	// ID tells the entity from others. With ByHandle it is the value of a field
	// with the role handle in an earlier Mention.
	ID       int64
	ByHandle bool
	// Present has a bit for each property of which there is a value, or is 0 if all have one.
	Present uint64

	parts [maxIDParts]int64
}

// Mentions returns them in the order in which they end, valid until the Packet is reused.
func (p *Packet) Mentions() []Mention { return p.mentions }

// Entity returns the innermost field with an `entity` key that is f or holds it, or nil.
func (f *Field) Entity() *Field {
	for f != nil && f.entity == nil {
		if f = f.Parent; f != nil && f.opening != nil {
			return nil
		}
	}
	return f
}

// ID returns the number by which a [Mention] would know an integer or a string.
func (p *Packet) ID(e *Entry) int64 {
	if e.Field.Shape == Data {
		return hashText(p.Bytes(e))
	}
	return e.Field.operand(e.Code)
}

// TextID is [Packet.ID] of a string.
func TextID(text string) int64 { return hashText([]byte(text)) }

// Name spells the id of a Mention as the wire has it, with a colon between its parts.
func (p *Packet) Name(m *Mention) string {
	var parts []string
	for i, id := range m.Field.entity.id {
		part := strconv.FormatInt(m.parts[i], 10)
		for j := m.To - 1; id.Field != nil && j >= 0; j-- {
			if e := &p.Entries[j]; e.Field == id.Field && e.Kind == Value {
				if part = string(p.AppendValue(nil, e)); id.textual {
					part = string(p.Bytes(e))
				}
				break
			}
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ":")
}

func (c *checker) entity(k *keys, f, after *Field) {
	if k.flag("lists_all") {
		f.marks = append(f.marks, ListsAll)
	}
	if k.flag("clears") {
		f.marks = append(f.marks, Clears)
	}
	if f.buildsOn = c.expr(k, after, "builds_on"); f.buildsOn != nil {
		f.marks = append(f.marks, BuildsOn)
	}
	n := k.node.Get("entity")
	if n == nil {
		return
	}
	inner := &keys{node: n, owner: "entity"}
	if n.Kind != yamldoc.Mapping || inner.has("id") == inner.has("handle") {
		k.failf("entity", "entity needs an id or a handle; write such as {id: net_id}, or {id: net_id, removed: true}")
		return
	}
	inner.allow("id", "handle", "if", "removed", "defaults", "present")
	f.entity = &entity{
		id:   append(c.exprs(inner, after, "id"), c.exprs(inner, after, "handle")...),
		when: c.expr(inner, after, "if"), removed: c.expr(inner, after, "removed"), present: c.expr(inner, after, "present"),
		effect:   []Effect{Updates, UpdatesDefaults, SetsDefaults}[inner.choice("defaults", "none", "use", "set")],
		byHandle: inner.has("handle"),
	}
	k.keep(inner.err)
}

// key evaluates the parts of an id or a channel, and folds them into one number.
func key(parts []*Expr, values, each []int64) (key int64, err error) {
	for i, part := range parts {
		v, err := part.eval(values)
		if err != nil {
			return 0, err
		}
		if key = key*0x2545f4914f6cdd1d + v; each != nil {
			each[i] = v
		}
	}
	return key, nil
}

// mention notes what the field that began at an entry says of entities.
func (p *Packet) mention(f *Field, from int) (err error) {
	m := Mention{Field: f, From: from, To: len(p.Entries)}
	if f.buildsOn != nil {
		seq := p.schema.Seq
		if m.ID, err = p.eval("builds_on", f.buildsOn); err != nil {
			return err
		}
		m.ID = int64(uint64(p.values[seq.slot]-m.ID) & ones(seq.Bits))
	}
	for _, m.Effect = range f.marks {
		p.mentions = append(p.mentions, m)
	}
	e := f.entity
	if e == nil {
		return nil
	}
	value := func(x *Expr, otherwise int64) int64 {
		if x != nil && err == nil {
			otherwise, err = p.eval("entity", x)
		}
		return otherwise
	}
	if value(e.when, 1) == 0 {
		return err
	}
	m.Effect, m.ByHandle, m.Present = e.effect, e.byHandle, uint64(value(e.present, 0))
	if value(e.removed, 0) != 0 {
		m.Effect = Removes
	}
	if err == nil {
		m.ID, err = key(e.id, p.values, m.parts[:])
		p.mentions = append(p.mentions, m)
	}
	return err
}

// mentionOf returns the Mention of the entity that holds entry i, or nil.
func (p *Packet) mentionOf(i int) *Mention {
	owner := p.Entries[i].Field.Entity()
	at, _ := slices.BinarySearchFunc(p.mentions, i+1, func(m Mention, to int) int { return m.To - to })
	for ; at < len(p.mentions); at++ {
		if m := &p.mentions[at]; m.Field == owner && m.Effect < ListsAll {
			if m.From > i {
				break
			}
			return m
		}
	}
	return nil
}
