package workspace

import (
	"slices"

	"bitlens/codec/schema"
)

// A Selection is the one thing that every panel lights up. It names things
// rather than places, so it follows an entity's field from packet to packet.
type Selection struct {
	Entity int    // or -1
	Field  string // a schema path, or ""
	// Entry and Bit are where that is in the packet on show, or -1.
	Entry, Bit int

	kind schema.Kind
	path string // for an entry that belongs to no entity
}

// SelectEntity picks an entity, and keeps the field.
func (w *Workspace) SelectEntity(entity int) {
	w.Selection.Entity, w.Selection.Bit, w.Selection.path = entity, -1, ""
	if f := w.SelectedField(); f != nil && f.Record() == nil {
		w.Selection.Field = ""
	}
	if w.Motion != nil && entity >= 0 && len(w.View.Flipped) == 0 {
		w.Motion.findDatagram(entity)
	}
	w.refresh()
}

// SelectField picks a field of the selected entity, whether or not this packet has it.
func (w *Workspace) SelectField(f *schema.Field) {
	w.Selection = Selection{Entity: w.Selection.Entity, Field: f.Path, Bit: -1}
	w.refresh()
}

// SelectEntry picks an entry of the packet, and the entity that it belongs to.
func (w *Workspace) SelectEntry(entry int) {
	w.pick(entry)
	w.refresh()
}

func (w *Workspace) pick(entry int) {
	e, entity := &w.View.Packet.Entries[entry], w.View.Entities[entry]
	w.Selection = Selection{Entity: w.Selection.Entity, Entry: entry, Bit: -1, kind: e.Kind}
	if e.Field != nil {
		w.Selection.Field = e.Field.Path
	}
	if entity >= 0 {
		w.Selection.Entity = entity
	}
	if entity < 0 || e.Field == nil || e.Field.Shape != schema.Group && e.Index >= 0 {
		w.Selection.path = w.View.Packet.Path(entry)
	}
}

// SelectBit picks a bit, and the field and entity that own it.
func (w *Workspace) SelectBit(bit int) {
	if bit < 0 || bit >= w.View.Bits() {
		return
	}
	if entry := w.View.SpanAt(bit); entry >= 0 {
		w.pick(entry)
	}
	w.Selection.Bit = bit
	w.refresh()
}

// Flip inverts a bit of the packet on show, or puts it back. Nothing is sent
// or stored: the flips last until another packet is shown.
func (w *Workspace) Flip(bit int) {
	if bit < 0 || bit >= w.View.Bits() {
		return
	}
	w.Playing = false
	w.SelectBit(bit)
	if i := slices.Index(w.View.Flipped, bit); i >= 0 {
		w.View.Flipped = slices.Delete(w.View.Flipped, i, i+1)
	} else {
		w.View.Flipped = append(w.View.Flipped, bit)
	}
	w.refresh()
}

// Unflip puts every flipped bit back.
func (w *Workspace) Unflip() {
	w.View.Flipped = nil
	w.refresh()
}

// SelectedField returns the selected field of the schema on show, or nil.
func (w *Workspace) SelectedField() *schema.Field {
	if w.View.Schema == nil || w.Selection.Field == "" {
		return nil
	}
	i := slices.IndexFunc(w.View.Schema.Fields, func(f *schema.Field) bool { return f.Path == w.Selection.Field })
	if i < 0 {
		return nil
	}
	return w.View.Schema.Fields[i]
}

// locate finds the selection in the packet on show.
func (w *Workspace) locate() int {
	v, s := &w.View, &w.Selection
	if s.Bit >= v.Bits() {
		s.Bit = -1
	}
	if s.Bit >= 0 {
		return v.SpanAt(s.Bit)
	}
	field, found := w.SelectedField(), -1
	for i := range v.Packet.Entries {
		e := &v.Packet.Entries[i]
		switch flag := e.Kind == schema.Presence || e.Kind == schema.DeltaFlag; {
		case e.Field != field, flag && e.Kind != s.kind:
		case s.path != "" && v.Packet.Path(i) != s.path:
		case s.path == "" && (field == nil || v.Entities[i] >= 0 && v.Entities[i] != s.Entity):
		case e.Kind == s.kind:
			return i
		case found < 0 && e.Kind != schema.List:
			found = i
		}
	}
	return found
}
