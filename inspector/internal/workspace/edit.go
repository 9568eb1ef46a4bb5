package workspace

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/browse"
	"bitlens/inspector/internal/document"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/simulate"
	"bitlens/inspector/internal/view"
)

// This file holds the actions that change the schema.

// Edit changes keys of the schema.
type Edit []schema.Edit

func (a Edit) apply(w *Workspace) error { return w.Doc.Apply(a...) }

// LinkAxes ties a control's axes together, or frees them.
type LinkAxes struct {
	Control document.Control
	Linked  bool
}

func (a LinkAxes) apply(w *Workspace) error { return w.Doc.Link(a.Control, a.Linked) }

// DropSchema reads a capture without a schema.
type DropSchema struct{}

func (DropSchema) apply(w *Workspace) error {
	if w.Capture != nil && !w.Capture.Written() {
		w.Doc, w.auto = document.Document{}, false
		w.show(ChangeMap)
	}
	return nil
}

// reload takes in an outside edit of the schema's file.
type reload struct{}

func (reload) apply(w *Workspace) error {
	if unsaved := w.Doc.Unsaved(); w.Doc.Reload() && w.Doc.Broken == nil {
		if w.Sayf("Reloaded %s.", w.Doc.Name()); unsaved {
			w.Status.Text += " Undo brings back your unsaved changes."
		}
	}
	return nil
}

// SetOrder changes which end of a byte is read first.
type SetOrder codec.Order

func (a SetOrder) apply(w *Workspace) error {
	if w.Doc.Schema != nil {
		return w.Doc.Apply(schema.Edit{Path: "bit_order", Value: codec.Order(a).String()})
	}
	w.View.Order = codec.Order(a)
	w.Unflip()
	return nil
}

// AddField makes a field of the bits that were dragged over.
type AddField struct{ Name, Keys string }

func (a AddField) apply(w *Workspace) error {
	r := w.Capture.Range
	name := cmp.Or(strings.TrimSpace(a.Name), fmt.Sprint("field_", r.Start))
	if w.View.Schema != w.Doc.Schema {
		return errors.New("these bytes belong to a layer under the schema; go to the last step of the path")
	} else if w.View.Err != nil {
		return errors.New("a field can be added only in a packet that the schema reads; go to another, or edit the text (F2)")
	}
	if err := w.Doc.AddField(&w.View.Values, w.View.Order, document.NewField{Name: name, Keys: a.Keys, Start: r.Start, Width: r.Width}); err != nil {
		return err
	}
	w.Capture.Range = browse.BitRange{}
	err := w.sync()
	w.SelectBit(r.Start)
	w.Sayf("Added %s. Save keeps the schema.", name)
	return err
}

// Type replaces the schema's text, which may be broken for now.
type Type string

func (a Type) apply(w *Workspace) error {
	w.Doc.Type(string(a))
	return nil
}

// Restore brings back a text that was not saved, under the name that it had.
type Restore struct{ Name, Text string }

func (a Restore) apply(w *Workspace) error {
	if w.Doc.Name() != a.Name {
		w.Doc.Detach(a.Name)
	}
	w.Doc.Type(a.Text)
	w.Sayf("Your unsaved schema is back.")
	return nil
}

// StartSchema gives a capture that has no schema a text to begin from.
type StartSchema struct{}

func (StartSchema) apply(w *Workspace) error {
	if w.Doc.Name() == "" {
		w.Doc.Start(w.View.Order)
	}
	return nil
}

// A FieldAction changes the selected field.
type FieldAction func(w *Workspace, f *schema.Field) error

func (a FieldAction) apply(w *Workspace) error {
	if w.Doc.Schema == nil || w.Selection.Field == "" {
		return errors.New("select a field first")
	}
	f, err := w.Doc.Schema.Find(w.Selection.Field)
	if err != nil {
		return err
	}
	return a(w, f)
}

// Rename names the selected field anew.
func Rename(name string) FieldAction {
	return func(w *Workspace, f *schema.Field) error {
		err := w.Doc.Rename(f, name)
		if err == nil {
			w.Selection = view.Selection{ID: w.Selection.ID, Entity: w.Selection.Entity, Field: w.Doc.Schema.Fields[f.Index].Path}
		}
		return err
	}
}

// Retype reads the selected field's bits as another type.
func Retype(to string) FieldAction {
	return func(w *Workspace, f *schema.Field) error {
		bits := f.Bits
		if f.Shape == schema.Data && w.Selection.Entry >= 0 {
			bits = w.View.Values.Entries[w.Selection.Entry].Width
		}
		return w.Doc.Retype(f, to, bits)
	}
}

// Move swaps the selected field with the next, or with -1 the one before.
func Move(direction int) FieldAction {
	return func(w *Workspace, f *schema.Field) error { return w.Doc.Move(f, direction) }
}

// Delete removes the selected field.
func Delete() FieldAction {
	return func(w *Workspace, f *schema.Field) error { return w.Doc.Delete(f) }
}

// Repeat makes a record of the fields under the bits that were dragged over. Count is an expression.
type Repeat struct{ Name, Count string }

func (a Repeat) apply(w *Workspace) error {
	fields := w.Capture.Range.Fields(&w.View)
	if len(fields) == 0 {
		return errors.New("drag over the bits of the fields that repeat")
	}
	err := w.Doc.Repeat(fields[0], fields[len(fields)-1], cmp.Or(a.Name, "records"), a.Count)
	if err == nil {
		w.Capture.Range = browse.BitRange{}
	}
	return err
}

// Over puts a transport under the schema, or with "" takes it away. With no schema, its messages are bytes.
type Over string

func (a Over) apply(w *Workspace) (err error) {
	w.auto = false
	switch name, _ := input.Over(string(a), "", nil); {
	case w.Doc.Schema != nil && (!document.IsBare(w.Doc.Schema) || w.Doc.Unsaved()):
		return w.Doc.Apply(schema.Edit{Path: "over", Value: string(a)})
	case a == "":
		w.Doc = document.Document{}
	default:
		w.Doc, err = document.Open(name)
	}
	return err
}

// MapNames says which names of a format that describes itself are an entity's id and position, as --map does.
type MapNames string

func (a MapNames) apply(w *Workspace) error {
	settings, err := simulate.Settings{}.With("map", string(a))
	if err != nil || len(settings.Map) == 0 {
		return cmp.Or(err, w.Doc.Apply(schema.Edit{Path: "map"}))
	}
	pairs, _ := json.Marshal(settings.Map) // strings always marshal, and JSON is YAML
	return w.Doc.Apply(schema.Edit{Path: "map", Value: string(pairs)})
}
