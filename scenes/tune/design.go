package tune

import (
	"fmt"
	"math/bits"
	"slices"

	"bitlens/codec/schema"
	"bitlens/scenes"
)

// This file turns a choice of changes into edits of the given schema.

// A design is a set of changes.
type design uint16

const (
	steps design = 1 << iota
	differences
	prediction
	neighbours
	gaps
	codedMask
	noMask
	header
	removal
)

func (d design) has(some design) bool { return d&some != 0 }

// relative is the changes that need a baseline.
const relative = differences | prediction

// parts are the fields of the given schema that a redesign works with. Those that it lacks are nil.
type parts struct {
	schema                      *schema.Schema
	kept                        []kept
	records, count, id, removed *schema.Field
	// anchor is what new fields of the header go before.
	anchor   *schema.Field
	motion   []*variable // whose codes may get classes
	entities int
	// room makes the id wide enough, and steps are the edits of that change.
	room, steps []schema.Edit
}

func findParts(t *tuner, s *schema.Schema) *parts {
	p := &parts{schema: s, kept: t.kept, room: t.start.edits, entities: t.source.Info().Entities}
	p.anchor = t.variables[0].field
	for _, v := range t.variables {
		if _, limited := t.limited[v]; (v.column < scenes.FirstExtra || limited) && v.kept != keptWhole {
			p.motion = append(p.motion, v)
		}
	}
	if p.records = p.anchor.Record(); p.records == nil {
		return p
	}
	if p.anchor = p.records; p.records.List().Expr != nil {
		if f := p.records.List().Expr.Field; f != nil && f.Counts != nil {
			p.count = f
		}
	}
	if p.count != nil && p.count.Parent == p.records.Parent && (s.Seq == nil || s.Seq.Index < p.count.Index) {
		p.anchor = p.count
	}
	for _, f := range slices.Backward(s.Fields) {
		if f.Record() == p.records && f.Role == "id" {
			p.id = f
		} else if f.Record() == p.records && f.Role == "removed" {
			p.removed = f
		}
	}
	return p
}

func (p *parts) free(f *schema.Field) bool { return f == nil || p.kept[f.Index] != keptWhole }

// name returns that of a field, or for nil one like another that the schema does not use.
func (p *parts) name(f *schema.Field, like string) string {
	if f != nil {
		return f.Path
	}
	for slices.ContainsFunc(p.schema.Fields, func(f *schema.Field) bool { return f.Name == like }) {
		like = "sent_" + like
	}
	return like
}

// age returns the field that holds the baseline's age, if the schema has one.
func (p *parts) age() *schema.Field {
	if e := p.schema.Baseline(); e != nil && e.Op == "-" && e.Y != nil {
		return e.Y.Field
	}
	return nil
}

// A draft gathers the edits of a design. Those that move fields go first and last, where the schema is valid.
type draft struct {
	*parts
	design design
	// seen has the tables. If it is nil, fields get classes that are good enough to observe them by.
	seen                    *observer
	inserts, sets, removals []schema.Edit
	ungated                 []*schema.Field
}

// edits returns those that make a design. stepped is the schema after its steps.
func (p *parts) edits(d design, stepped *schema.Schema, seen *observer) []schema.Edit {
	b := &draft{parts: p, design: d, seen: seen, sets: slices.Clone(p.room)}
	if d.has(steps) {
		b.sets = append(b.sets, p.steps...)
	}
	baseline := b.baseline()
	b.list()
	for _, v := range p.motion {
		if f := v.in(stepped); takesClasses(f) && (d.has(relative) || d.has(neighbours) && f.Relative == nil) {
			b.motionClasses(f, baseline)
		}
	}
	if d.has(codedMask | noMask) {
		b.masks()
	}
	return slices.Concat(b.inserts, b.sets, b.removals)
}

func (b *draft) set(path, key, value string) {
	b.sets = append(b.sets, schema.Edit{Path: path + "." + key, Value: value})
}

// insert adds a field with a role, which may be empty, and returns its name.
func (b *draft) insert(before *schema.Field, like, role, keys string) string {
	name := b.name(nil, like)
	if role != "" && name != role {
		keys += ", role: " + role
	}
	b.inserts = append(b.inserts, schema.Edit{Path: before.Path + ".before", Value: fmt.Sprintf("{name: %s, %s}", name, keys)})
	return name
}

// code gives a field that is no motion its classes, if they pay.
func (b *draft) code(path string, bases ...schema.Base) {
	if b.seen == nil {
		return
	}
	if classes, pays := b.seen.table(path, bases...); pays {
		b.set(path, "endian", "")
		b.set(path, "classes", classes.String())
	}
}

// baseline adds what the header needs to name one, and returns its expression.
func (b *draft) baseline() string {
	s := b.schema
	if e := s.Baseline(); e != nil {
		if age := b.age(); age != nil && b.free(age) && b.design.has(header) {
			b.code(age.Path, schema.NoBase)
		}
		return e.String()
	} else if !b.design.has(relative) {
		return ""
	}
	var seq string
	switch {
	case s.Seq == nil:
		seq = b.insert(b.anchor, "seq", "seq", "type: uint, bits: 16")
	case b.anchor.Within(s.Seq.Parent):
		seq = s.Seq.Name
	default:
		seq = s.Seq.Parent.Name + "." + s.Seq.Name
	}
	age := b.insert(b.anchor, "baseline_age", "", fmt.Sprint("type: uint, bits: ", bits.Len(schema.HistoryDepth-1)))
	if b.design.has(header) {
		b.code(age, schema.NoBase)
	}
	return seq + " - " + age
}

// list makes the changes to the count, the id and the removals.
func (b *draft) list() {
	if b.records == nil || b.design == steps {
		return
	}
	// There is room for four times the entities, which costs little once these have classes.
	wide := fmt.Sprint("type: uint, bits: ", min(32, bits.Len(uint(b.entities))+2))
	count, id := b.name(b.count, "count"), b.name(b.id, "id")
	if b.count == nil { // short records would pass for padding
		b.set(b.records.Path, "repeat", b.insert(b.anchor, "count", "", wide))
	}
	if b.design.has(header) && b.free(b.count) {
		b.code(count, schema.NoBase)
	}
	if b.design.has(gaps) && b.free(b.id) {
		if b.id == nil {
			b.insert(b.records.Fields[0], "id", "id", wide)
		}
		b.code(id, schema.BasePrevious, schema.NoBase)
	}
	if !b.design.has(removal) {
		return
	}
	flag := b.insert(b.anchor, "removals", "", "type: bool")
	if b.removed != nil {
		b.set(b.removed.Path, "if", flag)
		return
	}
	after := slices.IndexFunc(b.records.Fields, func(f *schema.Field) bool { return b.id.Within(f) })
	b.insert(b.records.Fields[min(after+1, len(b.records.Fields)-1)], "removed", "removed", "type: bool, if: "+flag)
}

func (b *draft) motionClasses(f *schema.Field, baseline string) {
	var bases []schema.Base
	if b.design.has(relative) {
		bases = append(bases, schema.BaseBaseline)
		b.set(f.Path, "relative", "")
		b.set(f.Path, "relative", fmt.Sprintf("{baseline: %s}", baseline))
	}
	if b.design.has(prediction) {
		bases = append(bases, schema.BasePrediction)
	}
	if b.design.has(neighbours) {
		bases = append(bases, schema.BasePrevious)
	}
	classes := fmt.Sprintf(`{"0": %s, "10": %s, "11": whole}`, around(bases[0], 4), around(bases[0], 7))
	if b.seen != nil {
		fitted, _ := b.seen.table(f.Path, bases...)
		classes = fitted.String()
	}
	if b.design.has(noMask) && (f.Mask != nil || f.Optional) {
		b.set(f.Path, "mask_bit", "")
		b.set(f.Path, "optional", "")
		b.ungated = append(b.ungated, b.schema.Fields[f.Index])
	}
	b.set(f.Path, "endian", "")
	b.set(f.Path, "classes", classes)
}

// masks removes those of the records that no field uses any more, and gives the others classes.
func (b *draft) masks() {
	for _, mask := range b.schema.Fields {
		if mask.Holds != schema.Flags || mask.Record() != b.records || !b.free(mask) {
			continue
		}
		uses := func(f *schema.Field) bool { return f.Mask == mask }
		if !slices.ContainsFunc(b.ungated, uses) || slices.ContainsFunc(mask.Parent.Fields, func(f *schema.Field) bool { return uses(f) && !slices.Contains(b.ungated, f) }) {
			b.code(mask.Path, schema.NoBase)
		} else {
			b.removals = append(b.removals, schema.Edit{Path: mask.Path + ".remove", Value: "true"})
		}
	}
}
