package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/browse"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/doctor"
	"bitlens/inspector/internal/document"
	"bitlens/inspector/internal/lessons"
	"bitlens/scenes"
	"bitlens/scenes/replication"
	"bitlens/scenes/tune"
)

// An Action is something that the user does. A click, a key, a lesson and a
// link all come down to one, which [Workspace.Do] runs on the tab on show.
type Action interface {
	apply(*Workspace) error
}

// deferred is the end of a task.
type deferred func() error

func (a deferred) apply(*Workspace) error { return a() }

// Cancel gives up the task, and any files that were waiting for it.
type Cancel struct{}

func (Cancel) apply(w *Workspace) error {
	w.Task.work.Stop()
	w.Task.Name, w.waiting = "", nil
	return nil
}

// ShowTab turns to a tab.
type ShowTab struct{ Tab *Tab }

func (a ShowTab) apply(w *Workspace) error {
	w.Tab = a.Tab
	return nil
}

// CloseTab closes a tab. The default scene takes the place of the last.
type CloseTab struct{ Tab *Tab }

func (a CloseTab) apply(w *Workspace) error {
	if len(w.Tabs) == 1 {
		fresh, err := setUp("", lessons.Setup{})
		if err != nil {
			return err
		}
		w.Tabs = append(w.Tabs, fresh)
	}
	a.Tab.source.Close()
	w.Tabs = slices.DeleteFunc(slices.Clone(w.Tabs), func(t *Tab) bool { return t == a.Tab })
	if w.Tab == a.Tab {
		if w.Tab, w.Status = a.Tab.opener, (Status{}); !slices.Contains(w.Tabs, w.Tab) {
			w.Tab = w.Tabs[len(w.Tabs)-1]
		}
	}
	return nil
}

// Edit changes keys of the schema.
type Edit []schema.Edit

func (a Edit) apply(w *Workspace) error { return w.Doc.Apply(a...) }

// Link ties a control's axes together, or frees them.
type Link struct {
	Control document.Control
	Linked  bool
}

func (a Link) apply(w *Workspace) error { return w.Doc.Link(a.Control, a.Linked) }

// DropSchema reads a capture without a schema.
type DropSchema struct{}

func (DropSchema) apply(w *Workspace) error {
	if w.Capture != nil && !w.Capture.Written() {
		w.Doc = document.Document{}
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
	if w.View.Err != nil {
		return errors.New("a field can be added only in a packet that the schema reads; go to another, or edit the text")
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

// Set changes settings, named as their flags are.
type Set map[string]string

func (a Set) apply(w *Workspace) error {
	before := w.Settings
	if err := w.set(a); err != nil || w.Motion == nil {
		return err
	}
	link, err := w.Settings.Replication()
	if err == nil && w.IsScene && w.Settings.Scene() != before.Scene() {
		w.motion, err = scenes.New(w.Source, w.Settings.Scene())
	}
	if err == nil && w.Motion.Err == nil {
		_, err = replication.New(w.motion, w.Doc.Schema, link, 0)
	}
	return err
}

func (s *state) set(values map[string]string) (err error) {
	rest := map[string]string{}
	for name, value := range values {
		if known, err := s.Options.Set(name, value); err != nil {
			return err
		} else if !known {
			rest[name] = value
		}
	}
	if _, ok := values["filter"]; ok && s.Options.Filter != "" {
		if _, err := schema.NewFilter(s.Doc.Schema, s.Options.Filter); err != nil {
			return err
		}
	}
	s.Settings, err = s.Settings.WithAll(rest)
	return err
}

// Fix applies a finding's fix.
type Fix replication.Finding

func (a Fix) apply(w *Workspace) error {
	if err := w.Doc.Apply(a.Set...); err != nil {
		return err
	}
	return Set(a.Settings).apply(w)
}

// Repair takes a suggestion of the doctor.
type Repair doctor.Suggestion

func (a Repair) apply(w *Workspace) error {
	w.Options.Skip = a.Skip
	w.Sayf("Applied %s", strings.Join(a.Flags, " "))
	return w.Doc.Apply(a.Edits...)
}

// Pin keeps the current layout to compare the next ones with, or lets go of it.
type Pin bool

func (a Pin) apply(w *Workspace) error {
	if w.Pinned = nil; a {
		w.Pinned = w.Doc.Schema
		w.show(Versus)
		w.Sayf("Pinned. Change the layout, and compare the two on the same motion.")
	}
	return w.Motion.Err
}

// Search starts the search for a cheaper layout.
type Search tune.Goal

func (a Search) apply(w *Workspace) error {
	if w.Motion.Err == nil {
		w.Motion.Tune(tune.Goal(a))
	}
	return w.Motion.Err
}

// CancelSearch stops it, and keeps what it has found.
type CancelSearch struct{}

func (CancelSearch) apply(w *Workspace) error {
	w.Motion.Search.Cancel()
	return nil
}

// Adopt makes a layout that the search found the current one.
type Adopt tune.Point

func (a Adopt) apply(w *Workspace) error {
	s, err := w.Motion.Adopt(tune.Point(a))
	if err == nil {
		w.Doc.SetText(s.Text())
		w.Sayf("Applied the layout with error %s at %s kbit/s. Undo goes back.", describe.Number(a.Error), describe.Number(a.Kbps))
	}
	return err
}
