package workspace

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"

	"bitlens/codec/export"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/browse"
	"bitlens/inspector/internal/document"
	"bitlens/inspector/internal/simulate"
	"bitlens/inspector/internal/view"
	"bitlens/scenes"
)

// A Tab is one open source, and the schema that it is seen through.
type Tab struct {
	state
	view.Inspector
	// Source names what is open. Exactly one of Motion and Capture is set.
	Source  string
	IsScene bool
	Motion  *simulate.Simulation
	Capture *browse.Capture
	Lesson  *Lesson
	// Captured is the traffic of the flow that the motion was taken from, or nil.
	Captured *browse.Traffic

	// Guesses counts the layouts that have been guessed, so that each can be shown as it comes.
	Guesses int

	Playing bool
	Speed   float64
	Stage   Stage

	source     source
	reread     motionReader // of a trace that has a file
	history    history
	parent     *Tab // the tab to go back to when this one closes
	auto       bool // the schema is to be that of the capture's protocol, once that is known
	autoEdits  []schema.Edit
	recognized *schema.Schema // what this gave
	announced  bool           // the reader's notes have been told
}

// state is the part of a tab that Undo puts back.
type state struct {
	Doc      document.Document
	Settings simulate.Settings
	Options  browse.Options
	Pinned   *schema.Schema
	motion   scenes.Source
}

func (s *state) equal(o *state) bool {
	return s.Doc.RevisionOf(&o.Doc) && bytes.Equal(s.Doc.Text(), o.Doc.Text()) && s.Options == o.Options &&
		s.Pinned == o.Pinned && s.motion == o.motion && maps.Equal(s.Settings.Changed(), o.Settings.Changed())
}

// source is what a capture and a simulation have in common.
type source interface {
	view.Source
	Seek(at int)
	Step(packets int)
	SeekSeq(seq uint64) (found bool)
	Play(seconds float64) (more bool)
	Busy() bool
	Close()
}

// Stage is what the largest panel shows.
type Stage string

// The stages.
const (
	SideBySide Stage = "side"
	Overlay    Stage = "overlay"
	Versus     Stage = "pinned"  // the pinned layout beside the current one
	StepByStep Stage = "steps"   // the writer and the reader, a field at a time
	Difference Stage = "compare" // two packets of a capture
	ChangeMap  Stage = "changes" // how often each bit of a flow changes
	Bytes      Stage = "bytes"   // where a capture's bytes go
)

// namedStages are those that a lesson or a link may ask for.
var namedStages = []Stage{SideBySide, Overlay, StepByStep, ChangeMap, Bytes}

func newCaptureTab(name string, c *browse.Capture, s state) (*Tab, error) {
	t := &Tab{state: s, Inspector: view.Inspect(c), Source: name, Capture: c, source: c, Playing: c.Tap() != nil, Speed: 1, Stage: SideBySide}
	if s.Doc.Schema == nil {
		t.Stage = ChangeMap
	}
	return t, t.sync()
}

func newMotionTab(name string, isScene bool, s state) (*Tab, error) {
	m := &simulate.Simulation{}
	t := &Tab{state: s, Inspector: view.Inspect(m), Source: name, IsScene: isScene, Motion: m, source: m, Playing: true, Speed: 1, Stage: SideBySide}
	if err := t.sync(); err != nil {
		return nil, err
	}
	if isScene {
		m.Seek(min(m.FrameAt(2.5), m.Info.Frames/2)) // far enough in to have trails
	}
	t.SelectEntity(0)
	t.selectPosition()
	return t, nil
}

func (t *Tab) selectPosition() {
	if t.World == nil || t.Motion == nil {
		return
	}
	if i := slices.IndexFunc(t.World.Schema.Fields, document.IsMotion); i >= 0 {
		t.SelectField(cmp.Or(t.World.Fields[0], t.World.Schema.Fields[i]))
	}
}

// fault returns why the source cannot use the schema or the filter.
func (t *Tab) fault() error {
	if t.Motion != nil {
		return t.Motion.Err
	}
	return t.Capture.Err
}

// sync gives the source the tab's state.
func (t *Tab) sync() error {
	settings, err := t.Settings.Replication()
	changed := false
	switch {
	case err != nil:
	case t.Capture != nil:
		changed, err = t.Capture.Configure(t.Doc.Schema, t.Options)
	case t.Doc.Schema == nil:
		err = errors.New("a scene or a trace needs a schema")
	default:
		changed = t.Motion.Configure(simulate.Setup{Source: t.motion, Settings: settings, Schema: t.Doc.Schema, Pinned: t.Pinned})
	}
	if t.Stage == Versus && t.Pinned == nil {
		t.Stage = SideBySide
	}
	if changed {
		t.Selection.Bit, t.Steps.Guess = -1, view.Guess{}
		t.Unflip()
	}
	return err
}

func (t *Tab) update(seconds float64, settled bool) {
	before := t.source.Place()
	if t.Playing {
		t.Playing = t.source.Play(seconds * t.Speed)
	}
	if c := t.Capture; c != nil {
		if c.Update(settled) || c.Place() != before || !t.View.Present && c.Len() > c.Index() {
			t.Refresh()
		}
		c.PlotSelection(&t.Inspector)
		t.Playing = c.FoundMotion() && t.Doc.Schema.Connected() && t.Lesson == nil || t.Playing
	} else if t.Motion.Update(); t.Playing {
		t.Refresh()
	}
	t.checkLesson()
}

func (t *Tab) seek(at int) {
	t.Playing = false
	t.source.Seek(at)
	t.Refresh()
}

func (t *Tab) show(stage Stage) {
	if t.Stage, t.Steps.On = stage, stage == StepByStep; t.Steps.On {
		t.Playing = false
		t.Steps.Rewind()
		t.Unflip()
		t.GoToStep(0)
	}
}

// Modified tells whether the schema has changes worth saving. Those of a lesson do not count.
func (t *Tab) Modified() bool { return t.Lesson == nil && t.Doc.Unsaved() }

// Steerable tells whether the keyboard drives an entity.
func (t *Tab) Steerable() bool { return t.IsScene && t.Source == "steer" }

// Rate returns the packets a second in use.
func (t *Tab) Rate() float64 { return cmp.Or(t.Settings.Rate, 20) }

// Export returns the schema as code in a language, and a name for its file.
func (t *Tab) Export(language string, replication bool) (name string, code []byte, err error) {
	if t.Doc.Schema == nil {
		return "", nil, errors.New("there is no schema to export; pick one first")
	}
	options := export.Options{Replication: replication}
	if t.Capture != nil && language == "lua" {
		options.Port = t.Capture.ServerPort()
	}
	code, err = export.Generate(t.Doc.Schema, language, options)
	return export.FileName(t.Doc.Schema, language), code, err
}
