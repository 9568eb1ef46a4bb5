// Package workspace is what is open in the inspector, what is selected and
// what has been edited. It draws nothing, so it is tested without a display.
package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"bitlens/assets"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/tap"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

// A Workspace is the state behind the window. Its methods are the actions of
// the user: they report trouble in Status, and never leave it unusable. Only
// one goroutine may use it.
type Workspace struct {
	Doc      Document
	Settings Settings
	// Source names what is open. Exactly one of Motion and Capture is set.
	Source  string
	Motion  *Motion
	Capture *Browser

	Playing bool
	Speed   float64

	View      View
	World     *World // nil when there is nothing to draw
	Selection Selection
	Status    Status
	Stage     Stage
	Steps     Stepper
	Tuning    Tuning
	Lesson    *Lesson
	// Opened counts the sources opened, so that views know when to start afresh.
	Opened int

	tap        *tap.Tap // goes on relaying while something else is open
	comparison *Comparison
	unlinked   map[string]bool
	running    *schema.Schema // what the source was last given
	shown      [2]int         // which packet the flips and the selected bit belong to
	polled     time.Time
	opening    job[openedTrace]
	steering   [2]float64
	steered    bool // the report does not know the latest steering
}

// Status is the last thing worth telling the user.
type Status struct {
	Text  string
	Error bool
	At    time.Time
}

// Stage is what the largest panel shows.
type Stage string

// The stages, as links and lessons name them.
const (
	SideBySide Stage = "side"
	Overlay    Stage = "overlay"
	Versus     Stage = "pinned"  // the pinned layout beside the current one
	StepByStep Stage = "steps"   // the writer and the reader, a field at a time
	Difference Stage = "compare" // two packets of a capture
	ChangeMap  Stage = "changes" // how often each bit of a flow changes
)

// Start is what the command line asks the window to open.
type Start struct {
	Input    *input.Input // nil for the default scene
	Schema   string       // a preset or a file
	Sets     []string
	Settings Settings
	Capture  capture.Options
	Skip     int
	Filter   string
	Tap      *tap.Tap
	Lesson   string
	// ChooseLesson opens the list of lessons.
	ChooseLesson bool
}

// New opens what the command line asks for.
func New(start Start) (*Workspace, error) {
	w := &Workspace{Settings: start.Settings, Speed: 1, Stage: SideBySide, unlinked: map[string]bool{}}
	w.Tuning = Tuning{MaxError: 0.5, MaxKbps: 16, Headroom: 10}
	in := start.Input
	if in == nil {
		in = &input.Input{Name: input.SceneNames()[0]}
	}
	isCapture := start.Tap != nil || in.Kind == input.Capture
	if !isCapture || start.Schema != "" || len(start.Sets) > 0 {
		if err := w.startSchema(start); err != nil {
			return nil, err
		}
	}
	if _, err := w.Settings.Replication(); err != nil {
		return nil, err
	}
	if err := w.startSource(start, in); err != nil {
		w.Close()
		return nil, err
	}
	if start.Lesson != "" {
		if err := w.openLesson(start.Lesson); err != nil {
			return nil, err
		}
	}
	return w, nil
}

func (w *Workspace) startSchema(start Start) error {
	if err := w.Doc.open(cmp.Or(start.Schema, assets.DefaultPreset)); err != nil {
		return err
	}
	w.Doc.undo = nil
	edits, err := input.Edits(start.Sets)
	if err == nil {
		w.Doc.Schema, err = w.Doc.Schema.Apply(edits...)
	}
	return err
}

func (w *Workspace) startSource(start Start, in *input.Input) error {
	switch {
	case start.Tap != nil:
		w.tap = start.Tap
		w.showCapture(w.TapName(), browseTap(w.tap))
	case in.Kind == input.Capture:
		w.showCapture(in.Name, browseInput(in, start.Capture))
	default:
		source, err := w.Settings.Source(in)
		if err != nil {
			return err
		}
		w.showMotion(in.Name, source, in.Kind == input.Scene)
		return w.Motion.Err
	}
	w.Capture.Skip, w.Capture.Filter = start.Skip, start.Filter
	if _, err := flow.NewDecoder(w.Capture.options(w.Doc.Schema)); err != nil {
		return err
	}
	w.rerun()
	return nil
}

// Close stops all background work.
func (w *Workspace) Close() {
	w.opening.stop()
	w.Tuning.clear()
	if w.Motion != nil {
		w.Motion.close()
	}
	if w.Capture != nil {
		w.Capture.close()
	}
	w.Motion, w.Capture = nil, nil
}

// Busy tells whether background work will still change what is on show.
func (w *Workspace) Busy() bool {
	return w.opening.run != nil || w.Tuning.Busy() ||
		w.Motion != nil && (w.steered || w.Motion.Measuring()) || w.Capture != nil && w.Capture.busy()
}

// Update moves time on, and takes in what background work has finished.
func (w *Workspace) Update(seconds float64) {
	if time.Since(w.polled) > 400*time.Millisecond {
		w.polled = time.Now()
		w.watch()
	}
	w.finishOpening()
	if w.Motion != nil {
		if w.Motion.poll(); w.Playing && w.Motion.Err == nil {
			w.Motion.play(seconds * w.Speed)
			w.refresh()
		}
	} else {
		w.updateCapture(seconds * w.Speed)
	}
	w.checkLesson()
}

// watch does what need not be done on every frame.
func (w *Workspace) watch() {
	if unsaved := w.Doc.Unsaved(); w.Doc.reload() && w.Doc.Broken == nil {
		if w.Sayf("Reloaded %s.", w.Doc.Name()); unsaved {
			w.Status.Text += " Undo brings back your unsaved changes."
		}
		w.schemaChanged()
	}
	if m := w.Motion; m != nil && w.steered && !m.Measuring() {
		w.steered = false
		m.main.startMeasuring(m.source, m.settings)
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
	}
	return err != nil
}

// refresh decodes the packet on show again, and finds the selection in it.
func (w *Workspace) refresh() {
	var at [2]int
	if m := w.Motion; m != nil && m.Err == nil {
		at[0] = m.main.run.Tick().Frame
		at[1], _ = m.Datagrams()
	} else if w.Capture != nil {
		at[0] = w.Capture.index
	}
	if at != w.shown {
		w.shown, w.View.Flipped, w.Selection.Bit = at, nil, -1
		w.Steps.rewind()
	}
	var landed, intact *scenes.State
	if m := w.Motion; m != nil {
		w.Selection.Entity = min(w.Selection.Entity, m.Info.Entities-1)
		m.selected = w.Selection.Entity
		landed, intact = m.inspect(&w.View)
		w.World = m.world(&m.main)
	} else {
		landed, w.World = w.Capture.inspect(&w.View, w.Selection.Entity), w.Capture.world()
		if w.World != nil {
			intact = w.World.Shown
		}
	}
	if w.World != nil {
		w.World.Landed, w.World.intact = landed, intact
	}
	w.View.index()
	w.Selection.Entry = w.locate()
}

// rerun gives the source the current schema and settings.
func (w *Workspace) rerun() {
	w.running, w.View.Flipped, w.Selection.Bit = w.Doc.Schema, nil, -1
	if m := w.Motion; m != nil {
		m.settings, _ = w.Settings.Replication() // checked when they were set
		m.main.schema = w.Doc.Schema
		m.restart()
	} else {
		w.Failed(w.Capture.restart(w.Doc.Schema))
	}
	w.refresh()
}

func (w *Workspace) schemaChanged() {
	if w.Doc.Schema == nil && w.Motion != nil { // undo has gone back to a capture's lack of one
		w.Doc.travel(&w.Doc.redo, &w.Doc.undo)
	}
	if w.Doc.Schema != w.running {
		w.Steps.Guess = Guess{}
		w.rerun()
	}
}

// Edit changes the schema, as one undo step.
func (w *Workspace) Edit(edits ...schema.Edit) { w.edit(false, edits) }

func (w *Workspace) edit(drag bool, edits []schema.Edit) bool {
	if w.Doc.Schema == nil {
		return len(edits) == 0 || !w.Failed(errors.New("there is no schema to change; pick one first"))
	}
	s, err := w.Doc.Schema.Apply(edits...)
	if w.Failed(err) {
		return false
	}
	if w.Status.Error {
		w.Status = Status{}
	}
	w.Doc.replace(s, drag)
	w.Doc.note(edits)
	w.schemaChanged()
	return true
}

// Undo goes back one change of the schema.
func (w *Workspace) Undo() {
	w.Doc.travel(&w.Doc.undo, &w.Doc.redo)
	w.schemaChanged()
}

// Redo makes an undone change again.
func (w *Workspace) Redo() {
	w.Doc.travel(&w.Doc.redo, &w.Doc.undo)
	w.schemaChanged()
}

// Save writes the schema. Unless told to overwrite, it returns [ErrOverwrite]
// rather than replace what it has not read.
func (w *Workspace) Save(path string, overwrite bool) error {
	if w.Doc.Schema == nil {
		return errors.New("there is no schema to save; drag over some bits to start one")
	}
	where, err := w.Doc.save(path, overwrite)
	if err == nil {
		w.Sayf("Saved %s", where)
	}
	return err
}

// Set changes settings, named as their flags are. If one is bad, none is changed.
func (w *Workspace) Set(values map[string]string) {
	settings, err := w.Settings.withAll(values)
	if !w.Failed(err) {
		w.Failed(w.adopt(settings))
	}
}

func (w *Workspace) adopt(settings Settings) error {
	link, err := settings.Replication()
	if err != nil {
		return err
	}
	m := w.Motion
	if m == nil {
		w.Settings = settings
		return nil
	}
	source := m.source
	if m.isScene && settings.Scene() != w.Settings.Scene() {
		if source, err = scenes.New(w.Source, settings.Scene()); err != nil {
			return err
		}
	}
	if _, err := replication.New(source, w.Doc.Schema, link, 0); err != nil && m.Err == nil {
		return err
	}
	w.Settings, m.source = settings, source
	w.Tuning.clear()
	w.rerun()
	return nil
}
