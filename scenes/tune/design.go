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

func findParts(t *tuner) *parts {
	s := t.given
	p := &parts{schema: s, kept: t.kept, room: t.start.edits, entities: t.source.Info().Entities}
	p.anchor = t.variables[0].field
	for _, v := range t.variables {
		if (v.column < scenes.FirstExtra || v.limited()) && v.kept != keptWhole {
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
func (p *parts) edits(changes design, stepped *schema.Schema, seen *observer) []schema.Edit {
	d := &draft{parts: p, design: changes, seen: seen, sets: slices.Clone(p.room)}
	if changes.has(steps) {
		d.sets = append(d.sets, p.steps...)
	}
	baseline := d.baseline()
	d.list()
	for _, v := range p.motion {
		if f := v.in(stepped); takesClasses(f) && (changes.has(relative) || changes.has(neighbours) && f.Relative == nil) {
			d.motionClasses(f, baseline)
		}
	}
	if changes.has(codedMask | noMask) {
		d.masks()
	}
	return slices.Concat(d.inserts, d.sets, d.removals)
}

func (d *draft) set(path, key, value string) {
	d.sets = append(d.sets, schema.Edit{Path: path + "." + key, Value: value})
}

// insert adds a field with a role, which may be empty, and returns its name.
func (d *draft) insert(before *schema.Field, like, role, keys string) string {
	name := d.name(nil, like)
	if role != "" && name != role {
		keys += ", role: " + role
	}
	d.inserts = append(d.inserts, schema.Edit{Path: before.Path + ".before", Value: fmt.Sprintf("{name: %s, %s}", name, keys)})
	return name
}

// code gives a field that is no motion its classes, if they pay.
func (d *draft) code(path string, bases ...schema.Base) {
	if d.seen == nil {
		return
	}
	if classes, pays := d.seen.table(path, bases...); pays {
		d.set(path, "endian", "")
		d.set(path, "classes", classes.String())
	}
}

// baseline adds what the header needs to name one, and returns its expression.
func (d *draft) baseline() string {
	s := d.schema
	if e := s.Baseline(); e != nil {
		if age := d.age(); age != nil && d.free(age) && d.design.has(header) {
			d.code(age.Path, schema.NoBase)
		}
		return e.String()
	} else if !d.design.has(relative) {
		return ""
	}
	var seq string
	switch {
	case s.Seq == nil:
		seq = d.insert(d.anchor, "seq", "seq", "type: uint, bits: 16")
	case d.anchor.Within(s.Seq.Parent):
		seq = s.Seq.Name
	default:
		seq = s.Seq.Parent.Name + "." + s.Seq.Name
	}
	age := d.insert(d.anchor, "baseline_age", "", fmt.Sprint("type: uint, bits: ", bits.Len(schema.HistoryDepth-1)))
	if d.design.has(header) {
		d.code(age, schema.NoBase)
	}
	return seq + " - " + age
}

// list makes the changes to the count, the id and the removals.
func (d *draft) list() {
	if d.records == nil || d.design == steps {
		return
	}
	// There is room for four times the entities, which costs little once these have classes.
	wide := fmt.Sprint("type: uint, bits: ", min(32, bits.Len(uint(d.entities))+2))
	count, id := d.name(d.count, "count"), d.name(d.id, "id")
	if d.count == nil { // short records would pass for padding
		d.set(d.records.Path, "repeat", d.insert(d.anchor, "count", "", wide))
	}
	if d.design.has(header) && d.free(d.count) {
		d.code(count, schema.NoBase)
	}
	if d.design.has(gaps) && d.free(d.id) {
		if d.id == nil {
			d.insert(d.records.Fields[0], "id", "id", wide)
		}
		d.code(id, schema.BasePrevious, schema.NoBase)
	}
	if !d.design.has(removal) {
		return
	}
	flag := d.insert(d.anchor, "removals", "", "type: bool")
	if d.removed != nil {
		d.set(d.removed.Path, "if", flag)
		return
	}
	after := slices.IndexFunc(d.records.Fields, func(f *schema.Field) bool { return d.id.Within(f) })
	d.insert(d.records.Fields[min(after+1, len(d.records.Fields)-1)], "removed", "removed", "type: bool, if: "+flag)
}

func (d *draft) motionClasses(f *schema.Field, baseline string) {
	var bases []schema.Base
	if d.design.has(relative) {
		bases = append(bases, schema.BaseBaseline)
		d.set(f.Path, "relative", "")
		d.set(f.Path, "relative", fmt.Sprintf("{baseline: %s}", baseline))
	}
	if d.design.has(prediction) {
		bases = append(bases, schema.BasePrediction)
	}
	if d.design.has(neighbours) {
		bases = append(bases, schema.BasePrevious)
	}
	classes := fmt.Sprintf(`{"0": %s, "10": %s, "11": whole}`, around(bases[0], 4), around(bases[0], 7))
	if d.seen != nil {
		fitted, _ := d.seen.table(f.Path, bases...)
		classes = fitted.String()
	}
	if d.design.has(noMask) && (f.Mask != nil || f.Optional) {
		d.set(f.Path, "mask_bit", "")
		d.set(f.Path, "optional", "")
		d.ungated = append(d.ungated, d.schema.Fields[f.Index])
	}
	d.set(f.Path, "endian", "")
	d.set(f.Path, "classes", classes)
}

// masks removes those of the records that no field uses any more, and gives the others classes.
func (d *draft) masks() {
	for _, mask := range d.schema.Fields {
		if mask.Holds != schema.Flags || mask.Record() != d.records || !d.free(mask) {
			continue
		}
		uses := func(f *schema.Field) bool { return f.Mask == mask }
		if !slices.ContainsFunc(d.ungated, uses) || slices.ContainsFunc(mask.Parent.Fields, func(f *schema.Field) bool { return uses(f) && !slices.Contains(d.ungated, f) }) {
			d.code(mask.Path, schema.NoBase)
		} else {
			d.removals = append(d.removals, schema.Edit{Path: mask.Path + ".remove", Value: "true"})
		}
	}
}
