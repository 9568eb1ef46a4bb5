package replication

import (
	"slices"
	"strings"

	"bitlens/codec/schema"
	"bitlens/scenes"
)

// What a field can mean besides a column of state.
const (
	unbound scenes.Column = -1 - iota
	idColumn
	removedColumn
)

// A binding says which fields of a schema are which columns of entity state.
type binding struct {
	// records is the repeated group with one record an entity. It is nil when
	// the whole packet is the record.
	records *schema.Field
	list    *schema.Step // that repeats them
	// anchor is records or, without those, the first field of motion.
	anchor      *schema.Field
	id, removed *schema.Field
	meaning     []scenes.Column // by Field.Index
	isRecord    []bool          // by Field.Index

	sends   []bool // by Column
	carried []scenes.Column
	ground  [2]scenes.Column
	// axes are those along which the receiver knows where an entity is.
	axes []scenes.Column
	// integrates is set when positions come from adding up velocities, and
	// polar when velocities come from speed and heading.
	integrates, polar bool
	rotates           bool
}

// motionColumn returns the column of a field's role, QX for a whole rotation.
func motionColumn(f *schema.Field) scenes.Column {
	if f.Role == "rotation" {
		return scenes.QX
	}
	for c := range scenes.FirstExtra {
		if f.Role == c.String() {
			return c
		}
	}
	return unbound
}

// columnCount is how many columns a field sends, from its first.
func columnCount(f *schema.Field) int {
	if f.Shape == schema.Rotation {
		return 4
	}
	return 1
}

// bind returns nil for a schema without motion. With twins, groups of the
// records' name in other cases of a switch are records too, as a full snapshot
// beside a delta is.
func bind(s *schema.Schema, extra []string, twins bool) *binding {
	first := firstMotion(s)
	if first == nil {
		return nil
	}
	b := &binding{
		records: first.Record(), anchor: first,
		meaning:  make([]scenes.Column, len(s.Fields)),
		isRecord: make([]bool, len(s.Fields)),
		sends:    make([]bool, int(scenes.FirstExtra)+len(extra)),
	}
	if b.records != nil {
		b.anchor, b.list = b.records, b.records.List()
	}
	for _, f := range s.Fields {
		b.isRecord[f.Index] = f == b.records ||
			twins && b.records != nil && f.List() != nil && f.Name == b.records.Name && exclusive(f, b.records)
		b.meaning[f.Index] = unbound
		if b.holds(f) {
			b.take(s, f, meaningOf(f, extra))
		}
	}
	for c, sent := range b.sends {
		if sent {
			b.carried = append(b.carried, scenes.Column(c))
		}
	}
	return b
}

// firstMotion returns the first field of motion in the group that has most of it.
func firstMotion(s *schema.Schema) (first *schema.Field) {
	scores, firsts := map[*schema.Field]int{}, map[*schema.Field]*schema.Field{}
	for _, f := range s.Fields {
		c, record := motionColumn(f), f.Record()
		if c == unbound {
			continue
		}
		if had := firsts[record]; had == nil || c <= scenes.Z && motionColumn(had) > scenes.Z {
			firsts[record] = f
		}
		weight := 1
		if c <= scenes.Z {
			weight = 16 // position outweighs all other motion
		}
		if record != nil {
			weight *= 4 // a list of entities outweighs a camera in the header
		}
		if scores[record] += weight; first == nil || record == first.Record() || scores[record] > scores[first.Record()] {
			first = firsts[record]
		}
	}
	return first
}

func (b *binding) holds(f *schema.Field) bool {
	if record := f.Record(); record != nil {
		return b.isRecord[record.Index]
	}
	return b.records == nil && !exclusive(f, b.anchor)
}

func meaningOf(f *schema.Field, extra []string) scenes.Column {
	switch {
	case f.Role == "id":
		return idColumn
	case f.Role == "removed":
		return removedColumn
	case f.Role != "":
		return motionColumn(f)
	case f.Shape != schema.Number || f.List() != nil || f.Derived():
		return unbound
	}
	if i := slices.IndexFunc(extra, func(name string) bool { return strings.EqualFold(name, f.Name) }); i >= 0 {
		return scenes.FirstExtra + scenes.Column(i)
	}
	return unbound
}

// take gives a field its meaning, unless an earlier one that can share its record has it.
func (b *binding) take(s *schema.Schema, f *schema.Field, c scenes.Column) {
	if c == unbound || slices.ContainsFunc(s.Fields[:f.Index], func(g *schema.Field) bool {
		return b.meaning[g.Index] == c && !alternative(f, g)
	}) {
		return
	}
	b.meaning[f.Index] = c
	switch {
	case c == idColumn && b.id == nil:
		b.id = f
	case c == removedColumn && b.removed == nil:
		b.removed = f
	case f.Shape == schema.Rotation:
		copy(b.sends[scenes.QX:], []bool{true, true, true, true})
	case c >= 0:
		b.sends[c] = true
	}
}

// exclusive tells whether two fields lie in different cases of one switch.
func exclusive(f, g *schema.Field) bool {
	for a := f; a != nil; a = a.Parent {
		for b := g; b != nil; b = b.Parent {
			if a.Parent == b.Parent && a.Case != b.Case {
				return true
			}
		}
	}
	return false
}

// alternative tells whether f depends on a condition that g does not.
func alternative(f, g *schema.Field) bool {
	for a := f; !g.Within(a); a = a.Parent {
		if a.If != nil || a.Case != nil && exclusive(a, g) {
			return true
		}
	}
	return false
}

// orient works out how positions are known, given the plane of speed and heading.
func (b *binding) orient(ground [2]scenes.Column) {
	b.ground = ground
	b.rotates = slices.Contains(b.sends[scenes.QX:scenes.QW+1], true)
	placed := slices.Contains(b.sends[scenes.X:scenes.Z+1], true)
	speed, heading := b.sends[scenes.Speed], b.sends[scenes.Heading]
	flat := b.sends[scenes.VX+ground[0]] || b.sends[scenes.VX+ground[1]]
	b.polar = !flat && (speed && heading || !placed && (speed || heading))
	for axis := range scenes.Column(3) {
		if b.sends[axis] || !placed && b.hasVelocity(axis) {
			b.axes = append(b.axes, axis)
		}
	}
	b.integrates = !placed && b.axes != nil
}

func (b *binding) hasVelocity(axis scenes.Column) bool {
	return b.sends[scenes.VX+axis] || b.polar && slices.Contains(b.ground[:], axis)
}

// reads returns the columns of the truth that a run looks at.
func (b *binding) reads() (columns []scenes.Column) {
	for c := range scenes.Column(len(b.sends)) {
		if b.sends[c] || c <= scenes.Z || b.polar && (c == scenes.Speed || c == scenes.Heading) || b.rotates && c >= scenes.QX && c <= scenes.QW {
			columns = append(columns, c)
		}
	}
	return columns
}

func (b *binding) carries(c scenes.Column) bool {
	return c >= 0 && int(c) < len(b.sends) && b.sends[c]
}

func (b *binding) column(f *schema.Field) (scenes.Column, bool) {
	if f == nil || f.Index < 0 || f.Index >= len(b.meaning) || b.meaning[f.Index] < 0 {
		return 0, false
	}
	return b.meaning[f.Index], true
}

// A record is one entity's part of a decoded packet.
type record struct {
	from, to int           // its entries
	id       *schema.Entry // nil if none was read
	removed  bool
	// silent is a record that only keeps its entity's place in a list without
	// ids. It says nothing of whether the entity exists.
	silent bool
}

// appendRecords finds the records of a decoded packet.
func (b *binding) appendRecords(records []record, p *schema.Packet) []record {
	if b.records == nil {
		return b.appendRecord(records, p, 0, len(p.Entries))
	}
	for i := 0; i < len(p.Entries); i++ {
		if e := &p.Entries[i]; e.Kind == schema.Record && b.isRecord[e.Field.Index] {
			records = b.appendRecord(records, p, i, e.End)
			i = e.End - 1
		}
	}
	return records
}

func (b *binding) appendRecord(records []record, p *schema.Packet, from, to int) []record {
	records = append(records, record{})
	r := &records[len(records)-1] // filled in place, as copying its flags stalls the processor
	r.from, r.to, r.silent = from, to, b.id == nil && b.removed != nil
	for i := from; i < to && (b.id != nil && r.id == nil || b.removed != nil); i++ {
		if e := &p.Entries[i]; e.Kind == schema.Value || e.Kind == schema.Unresolved {
			switch c := b.meaning[e.Field.Index]; {
			case c == idColumn:
				r.id = e
			case c == removedColumn:
				r.removed, r.silent = e.Number != 0, false
			case isMotion(c):
				r.silent = false
			}
		}
	}
	return records
}

func isMotion(c scenes.Column) bool { return c >= 0 && c < scenes.FirstExtra }

// mark gives a record's entries to an entity.
func (r record) mark(entities []int, entity int) {
	for i := r.from; i < r.to; i++ {
		entities[i] = entity
	}
}
