package view

import (
	"slices"

	"bitlens/codec/schema"
)

// A Source is a sequence of packets, with one on show.
type Source interface {
	// Place names the packet on show. Flips last while it stays the same.
	Place() [2]int
	// Inspect fills v with that packet, and returns the world after it, or nil.
	Inspect(v *Packet, selected int) *World
}

// An Inspector looks at the packet that a Source has on show.
type Inspector struct {
	View      Packet
	World     *World // nil when there is nothing to draw
	Selection Selection
	Steps     Stepper

	source Source
	place  [2]int
}

// Inspect returns an Inspector with nothing selected, which is empty until Refresh.
func Inspect(source Source) Inspector {
	return Inspector{source: source, place: [2]int{-1}, Selection: Selection{Entity: -1, Entry: -1, Bit: -1}}
}

// Refresh decodes the packet on show again, and finds the selection in it.
func (in *Inspector) Refresh() {
	s := &in.Selection
	if place := in.source.Place(); place != in.place {
		in.place, in.View.Flipped, s.Bit = place, nil, -1
		in.Steps.Rewind()
	}
	in.World = in.source.Inspect(&in.View, s.Entity)
	// Each flow numbers its entities in its own order, and a run may have fewer than it had.
	if s.ID != "" && in.EntityName(s.Entity) != s.ID || in.simulated() && s.Entity >= len(in.World.Truth.Live) {
		s.Entity = in.EntityNamed(s.ID)
	}
	in.View.Index()
	s.Entry = in.locate()
}

func (in *Inspector) simulated() bool { return in.World != nil && in.World.Truth != nil }

// EntityName returns an entity's id, or "" if the world has no such entity.
func (in *Inspector) EntityName(entity int) string {
	if in.World == nil || entity < 0 || entity >= len(in.World.Shown.Live) {
		return ""
	}
	return in.World.Name(entity)
}

// EntityNamed returns the entity with an id, or -1.
func (in *Inspector) EntityNamed(id string) int {
	for e := 0; in.World != nil && e < len(in.World.Shown.Live); e++ {
		if in.World.Name(e) == id {
			return e
		}
	}
	return -1
}

// A Selection is the one thing that every panel lights up. It names things
// rather than places, so it follows an entity's field from packet to packet.
type Selection struct {
	ID     string // of the entity, or ""
	Entity int    // where the world on show has it, or -1
	Field  string // a schema path, or ""
	// Entry and Bit are where that is in the packet on show, or -1.
	Entry, Bit int

	made *schema.Field // as it was last met, if the data made it
	kind schema.Kind
	path string // for an entry that belongs to no entity
}

// SelectEntity picks an entity, and keeps the field.
func (in *Inspector) SelectEntity(entity int) {
	in.Selection.Entity, in.Selection.ID, in.Selection.Bit, in.Selection.path = entity, in.EntityName(entity), -1, ""
	if f := in.SelectedField(); f != nil && f.Record() == nil && f.Node == nil {
		in.Selection.Field = ""
	}
	in.Refresh()
}

// SelectField picks a field of the selected entity, whether or not this packet has it.
// With none selected, it takes the first that has the field.
func (in *Inspector) SelectField(f *schema.Field) {
	in.Selection = Selection{ID: in.Selection.ID, Entity: in.Selection.Entity, Field: f.Path, Bit: -1}
	if i := slices.IndexFunc(in.View.Values.Entries, func(e schema.Entry) bool { return e.Field == f }); i >= 0 && in.Selection.Entity < 0 {
		in.Selection.Entity, in.Selection.ID = in.View.Entities[i], in.EntityName(in.View.Entities[i])
	}
	in.Refresh()
}

// SelectEntry picks an entry of the packet, and the entity that it belongs to.
func (in *Inspector) SelectEntry(entry int) {
	in.pick(entry)
	in.Refresh()
}

func (in *Inspector) pick(entry int) {
	e, entity := &in.View.Values.Entries[entry], in.View.Entities[entry]
	in.Selection = Selection{ID: in.Selection.ID, Entity: in.Selection.Entity, Entry: entry, Bit: -1, kind: e.Kind}
	if e.Field != nil {
		in.Selection.Field = e.Field.Path
	}
	if entity >= 0 {
		in.Selection.Entity, in.Selection.ID = entity, in.EntityName(entity)
	}
	if entity < 0 || e.Field == nil || e.Field.Shape != schema.Group && e.Index >= 0 {
		in.Selection.path = in.View.Values.Path(entry)
	}
}

// SelectBit picks a bit, and the field and entity that own it.
func (in *Inspector) SelectBit(bit int) {
	if bit < 0 || bit >= in.View.Bits() {
		return
	}
	if entry := in.View.SpanAt(bit); entry >= 0 {
		in.pick(entry)
	}
	in.Selection.Bit = bit
	in.Refresh()
}

// Flip inverts a bit of the packet on show, or puts it back. Nothing is sent
// or stored: the flips last until another packet is shown.
func (in *Inspector) Flip(bit int) {
	if bit < 0 || bit >= in.View.Bits() {
		return
	}
	in.SelectBit(bit)
	if i := slices.Index(in.View.Flipped, bit); i >= 0 {
		in.View.Flipped = slices.Delete(in.View.Flipped, i, i+1)
	} else {
		in.View.Flipped = append(in.View.Flipped, bit)
	}
	in.Refresh()
}

// Unflip puts every flipped bit back.
func (in *Inspector) Unflip() {
	in.View.Flipped = nil
	in.Refresh()
}

// SelectedField returns the selected field of the schema on show, or nil.
func (in *Inspector) SelectedField() *schema.Field {
	if in.View.Schema == nil || in.Selection.Field == "" {
		return nil
	}
	i := slices.IndexFunc(in.View.Schema.Fields, func(f *schema.Field) bool { return f.Path == in.Selection.Field })
	if i >= 0 {
		return in.View.Schema.Fields[i]
	}
	for _, e := range in.View.Values.Entries { // one that the data made
		if e.Field != nil && e.Field.Path == in.Selection.Field {
			in.Selection.made = e.Field
			break
		}
	}
	return in.Selection.made
}

// locate finds the selection in the packet on show.
func (in *Inspector) locate() int {
	v, s := &in.View, &in.Selection
	if s.Bit >= v.Bits() {
		s.Bit = -1
	}
	if s.Bit >= 0 {
		return v.SpanAt(s.Bit)
	}
	field, found := in.SelectedField(), -1
	for i := range v.Values.Entries {
		e := &v.Values.Entries[i]
		switch flag := e.Kind == schema.Presence || e.Kind == schema.DeltaFlag; {
		case (e.Field == nil) != (field == nil), field != nil && e.Field.Path != field.Path, e.Kind == schema.Framing, flag && e.Kind != s.kind:
		case s.path != "" && v.Values.Path(i) != s.path:
		case s.path == "" && (field == nil || v.Entities[i] >= 0 && v.Entities[i] != s.Entity):
		case e.Kind == s.kind:
			return i
		case found < 0 && e.Kind != schema.List:
			found = i
		}
	}
	return found
}
