package workspace

import (
	"slices"
	"strings"

	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/doctor"
	"bitlens/inspector/internal/lessons"
	"bitlens/scenes/replication"
	"bitlens/scenes/tune"
)

// An Action is something that the user does. A click, a key, a lesson and a
// link all come down to one, which [Workspace.Do] runs on the tab on show.
type Action interface {
	apply(*Workspace) error
}

// Dismiss takes the error away.
type Dismiss struct{}

func (Dismiss) apply(w *Workspace) error {
	w.Error, w.Refused, w.Status = "", nil, Status{}
	return nil
}

// StopLoading keeps what has been read of a capture, and reads no more.
type StopLoading struct{}

func (StopLoading) apply(w *Workspace) error {
	w.Capture.StopLoading()
	return nil
}

// ShowTab turns to a tab.
type ShowTab struct{ Tab *Tab }

func (a ShowTab) apply(w *Workspace) error {
	w.Tab, w.Status = a.Tab, Status{}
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
		if w.Tab, w.Status = a.Tab.parent, (Status{}); !slices.Contains(w.Tabs, w.Tab) {
			w.Tab = w.Tabs[len(w.Tabs)-1]
		}
	}
	for _, t := range w.Tabs {
		if t.parent == a.Tab { // which would keep its memory
			t.parent = nil
		}
	}
	return nil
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

// UseAsTruth sets the trace of another tab beside the capture on show, as the
// game's own log. With no Tab it takes the log away.
type UseAsTruth struct{ Tab *Tab }

func (a UseAsTruth) apply(w *Workspace) error {
	if w.Capture.Audit.Log = nil; a.Tab != nil {
		w.Capture.Audit.Log = a.Tab.motion
		w.show(SideBySide)
	}
	return nil
}
