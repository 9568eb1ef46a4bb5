// Package workspace is what is open in the window: tabs, each a document beside
// a capture or a simulation, and the actions that change them. It draws nothing,
// so it is tested without a display.
package workspace

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"bitlens/assets"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/browse"
	"bitlens/inspector/internal/document"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/samples"
	"bitlens/inspector/internal/simulate"
	"bitlens/inspector/internal/tap"
	"bitlens/scenes"
)

// A Workspace is the state behind the window. Only one goroutine may use it.
type Workspace struct {
	*Tab   // the one on show
	Tabs   []*Tab
	Status Status
	Task   Task
	// Error is the last one, until it is dismissed. Refused is the file that it is about, if other flags might open that.
	Error   string
	Refused *Request

	tap     *tap.Tap // which goes on relaying if its tab is closed
	waiting []Action // files to open once the task is done
	holding bool
	polled  time.Time
}

// Status is the last thing worth telling the user.
type Status struct {
	Text  string
	Error bool
	At    time.Time
}

// Start is what the command line asks the window to open.
type Start struct {
	Input    *input.Input // nil for the default scene
	Schema   string       // a preset or a file
	Sets     []string
	Settings simulate.Settings
	Options  browse.Options
	// Truth is the log to set beside a capture, or nil.
	Truth  scenes.Source
	Tap    *tap.Tap
	Lesson string
	// ChooseLesson opens the list of lessons.
	ChooseLesson bool
}

// New opens what the command line asks for.
func New(start Start) (*Workspace, error) {
	w, in := &Workspace{tap: start.Tap}, cmp.Or(start.Input, &input.Input{Name: input.SceneNames()[0]})
	s := state{Settings: start.Settings, Options: start.Options}
	edits, err := input.Edits(start.Sets)
	isCapture := start.Tap != nil || in.Kind == input.Capture
	auto := isCapture && (start.Schema == flow.Auto || start.Schema == "" && !slices.ContainsFunc(edits, func(e schema.Edit) bool { return e.Path != "map" }))
	if err == nil && !auto {
		if s.Doc, err = document.Open(cmp.Or(start.Schema, assets.DefaultPreset)); err == nil {
			err = cmp.Or(s.Doc.Apply(edits...), s.recall(isCapture))
		}
	}
	if err == nil {
		err = w.add(firstTab(start.Tap, in, s))
	}
	if err == nil && w.Capture != nil {
		w.auto, w.autoEdits, w.Capture.Audit.Log = auto, edits, start.Truth
	}
	if err == nil && !auto { // with auto, the filter may be over fields that are still to be recognised
		err = w.fault()
	}
	if err == nil && start.Lesson != "" {
		err = OpenLesson(start.Lesson).apply(w)
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func firstTab(relay *tap.Tap, in *input.Input, s state) (_ *Tab, err error) {
	if relay != nil {
		return newCaptureTab(tapName(relay), browse.FromTap(relay), s)
	} else if in.Kind == input.Capture {
		return newCaptureTab(in.Name, browse.FromInput(reopener(in, false)), s)
	} else if s.motion, err = s.Settings.Source(in); err != nil {
		return nil, err
	}
	t, err := newMotionTab(in.Name, in.Kind == input.Scene, s)
	if err == nil && in.Kind == input.Trace {
		t.reread = traceReader(reopener(in, true))
	}
	return t, err
}

// Close stops all background work.
func (w *Workspace) Close() {
	w.Task.work.Stop()
	for _, t := range w.Tabs {
		t.source.Close()
	}
}

// Busy tells whether background work will still change what is on show.
func (w *Workspace) Busy() bool {
	return w.Task.Name != "" || len(w.waiting) > 0 || w.source.Busy() || w.auto && !w.Capture.Live()
}

// Update moves time on, and takes in what background work has finished.
func (w *Workspace) Update(seconds float64) {
	if time.Since(w.polled) > 400*time.Millisecond {
		w.polled = time.Now()
		w.Do(reload{})
	}
	w.finishTask()
	w.recognize()
	w.update(seconds, !w.holding)
	if c := w.Capture; c != nil && c.Loading().Done != w.announced {
		if w.announced = !w.announced; !w.Failed(c.Loading().Err) && len(c.Loading().Notes) > 0 && !w.Recognized() {
			w.Sayf("%s", strings.Join(c.Loading().Notes, " "))
		}
	}
}

// Do runs an action, and notes for Undo what it changed. If it fails it changes
// nothing, and Status says why.
func (w *Workspace) Do(a Action) bool {
	t, before := w.Tab, w.snapshot()
	err := a.apply(w)
	if err == nil {
		err = t.sync()
	}
	if w.Failed(err) {
		t.state = before.state
		_ = t.sync() // it ran before
		return false
	}
	switch a.(type) {
	case Undo, Redo:
	case Flip, Unflip:
		if before.ofFlips = true; !slices.Equal(before.flips, t.View.Flipped) {
			t.history.record(before, false)
		}
	default:
		if !t.equal(&before.state) {
			t.history.record(before, w.holding)
		}
	}
	return true
}

// Hold makes all actions one step of the history for as long as it is on, as during a drag.
func (w *Workspace) Hold(on bool) {
	if w.holding = on; !on {
		w.history.open = false
	}
}

// Sayf tells the user something.
func (w *Workspace) Sayf(format string, args ...any) {
	w.Status = Status{Text: fmt.Sprintf(format, args...), At: time.Now()}
}

// Failed shows an error, if there is one, and tells whether there was.
func (w *Workspace) Failed(err error) bool {
	if err != nil {
		w.Status = Status{Text: err.Error(), Error: true, At: time.Now()}
		w.Error = err.Error()
	}
	return err != nil
}

const maxTabs = 32

// add shows a new tab. A lesson gives way to a lesson, and an unchanged scene to a scene.
func (w *Workspace) add(t *Tab, err error) error {
	switch old := w.Tab; {
	case err != nil:
		return err
	case old != nil && (old.Lesson != nil && t.Lesson != nil || old.IsScene && t.IsScene && old.Lesson == nil && t.Lesson == nil && !old.CanUndo()):
		old.source.Close()
		w.Tabs[slices.Index(w.Tabs, old)], t.parent = t, old.parent
	case len(w.Tabs) == maxTabs:
		t.source.Close()
		return fmt.Errorf("the limit of %d tabs are open; close one first", maxTabs)
	default:
		w.Tabs, t.parent = append(w.Tabs, t), old
	}
	if w.Tab, w.Status = t, (Status{}); t.Motion != nil {
		w.Sayf("%s", strings.Join(t.Motion.Info.Notes, " "))
	} else if sample, ok := samples.Find(t.Source); ok && t.Lesson == nil {
		w.Sayf("%s", sample.About)
	}
	return nil
}

// Save writes the schema, with the flags that give this view. Unless told to overwrite, it returns
// [document.ErrOverwrite] rather than replace what it has not read.
func (w *Workspace) Save(path string, overwrite bool) error {
	w.Do(keepFlags{})
	return w.saved(w.Doc.Save(path, overwrite))
}

// SaveFile is Save for something that the window made.
func (w *Workspace) SaveFile(path string, data []byte, overwrite bool) error {
	return w.saved(document.SaveFile(path, data, overwrite))
}

func (w *Workspace) saved(where string, err error) error {
	if err == nil {
		w.Sayf("Saved %s", where)
	}
	return err
}

// Unsaved tells whether closing a tab would lose changes to a schema. Those of a lesson do not count.
func (w *Workspace) Unsaved(t *Tab) bool {
	return t.Lesson == nil && (t.Abandoned() != "" || t.Doc.Unsaved() && !slices.ContainsFunc(w.Tabs, func(other *Tab) bool {
		return other != t && other.Lesson == nil && bytes.Equal(other.Doc.Text(), t.Doc.Text())
	}))
}

func tapName(relay *tap.Tap) string { return "tap on " + relay.Addr().String() }

// ClosedTap returns the name that opens the live tap again, if there is one and its tab has been closed.
func (w *Workspace) ClosedTap() string {
	if w.tap == nil || slices.ContainsFunc(w.Tabs, func(t *Tab) bool { return t.Capture != nil && t.Capture.Tap() != nil }) {
		return ""
	}
	return tapName(w.tap)
}
