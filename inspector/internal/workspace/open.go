package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"bitlens/assets"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/browse"
	"bitlens/inspector/internal/document"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/job"
	"bitlens/inspector/internal/lessons"
	"bitlens/inspector/internal/samples"
	"bitlens/scenes"
)

// Open opens a scene, a sample capture or a preset by name, or any file by path.
type Open string

func (a Open) apply(w *Workspace) error {
	name := string(a)
	switch _, isPreset := assets.Preset(name); {
	case name != "" && name == w.ClosedTap():
		t, err := firstTab(w.tap, nil, state{})
		t.auto = true
		return w.add(t, err)
	case isSample(name):
		return w.add(setUp(name, lessons.Setup{Source: name}))
	case name == flow.Auto && w.Capture != nil:
		w.auto, w.Doc = !w.Capture.Written(), document.Document{}
		return nil
	case isPreset:
		return w.useSchema(document.Open(name))
	case input.IsScene(name):
		s, err := w.motionState()
		if s.Settings.Entities = 0; err == nil { // each scene has a count that suits it
			s.motion, err = scenes.New(name, s.Settings.Scene())
		}
		if err != nil {
			return err
		}
		return w.add(newMotionTab(name, true, s))
	case name == "" || name == "-":
		return errors.New("give the path of a capture, a trace, a schema or a lesson")
	}
	return Request{open: func() (*input.Input, error) { return input.Open(name, nil, false) }, hasPath: true}.apply(w)
}

func isSample(name string) bool {
	_, ok := samples.Find(name)
	return ok
}

// OpenData returns the action that opens a file with no path, as one dropped on a web page.
func OpenData(name string, data *io.SectionReader) Request {
	return Request{open: func() (*input.Input, error) {
		return input.New(name, io.NopCloser(io.NewSectionReader(data, 0, data.Size())), data.Size())
	}}
}

func openBytes(name string, data []byte) Request {
	return OpenData(name, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
}

// Paste opens text from the clipboard: packets, a trace, a schema or a lesson.
type Paste string

func (a Paste) apply(w *Workspace) error {
	if strings.TrimSpace(string(a)) == "" {
		return errors.New("the clipboard is empty; copy a hex dump or a line of a log first")
	}
	return openBytes("pasted text", []byte(document.Unindent(string(a)))).apply(w)
}

// An opener opens the same input each time it is called.
type opener = func() (*input.Input, error)

// reopener gives an input that is open already, unless that is used up, and after that opens its file again.
func reopener(in *input.Input, used bool) opener {
	return func() (*input.Input, error) {
		switch {
		case !used:
			used = true
			return in, nil
		case in.Size == 0:
			return nil, fmt.Errorf("%s can be read only once; save it to a file to read it another way", in.Name)
		}
		return input.Open(in.Name, nil, in.Kind == input.Capture)
	}
}

// A Request opens a file, whatever it holds. What is open stays as it is unless that works.
type Request struct {
	// Flags say how to read a capture or a trace.
	Flags map[string]string
	// IsTrace is set on one that was refused.
	IsTrace bool

	open    opener
	hasPath bool
	doc     *document.Document // in place of the schema on show
	then    func(*Tab)
}

func (r Request) apply(w *Workspace) error {
	if w.Task.Name != "" { // a schema that is dropped with a capture is meant for it
		w.waiting = append(w.waiting, r)
		return nil
	}
	in, err := r.open()
	if err != nil {
		return err
	}
	w.Refused = nil
	isLesson := in.IsLesson()
	isProto := strings.EqualFold(filepath.Ext(in.Name), ".proto")
	if !isLesson && !isProto && !in.IsSchema() {
		r.IsTrace = in.Kind == input.Trace && r.Flags["input"] == ""
		return r.openSource(w, in)
	}
	defer in.Close()
	if r.hasPath && !isLesson {
		return w.useSchema(document.Open(in.Name))
	}
	text, err := input.ReadAll(in)
	switch {
	case err != nil:
		return err
	case isLesson:
		return w.startLesson(lessons.Parse(in.Name, text))
	case isProto:
		return w.useSchema(document.FromProto(in.Name, text))
	}
	return w.useSchema(document.Parse(in.Name, text))
}

func (r Request) openSource(w *Workspace, in *input.Input) (err error) {
	var s state
	switch {
	case r.doc != nil:
		s.Doc = *r.doc
	case r.IsTrace:
		s, err = w.motionState()
		s.Settings.Duration, s.Settings.FPS = 0, 0 // those were a scene's
	case w.Lesson == nil && !w.schemaIsDefault():
		s.Doc = w.Doc.Fork()
		if w.Capture != nil && w.Capture.Len() == 0 { // as after a link that named this file
			s.Options = w.Options
		}
	}
	if err = cmp.Or(err, s.set(r.Flags), s.recall(!r.IsTrace)); err != nil {
		return errors.Join(err, in.Close())
	}
	w.startTask("Reading "+in.Name, func(ctx context.Context, progress *job.Progress) (func() error, error) {
		create, err := r.read(ctx, progress, in, s)
		return func() error {
			if err != nil {
				w.Refused = &r
				return err
			} else if err = w.add(create()); err == nil && r.then != nil {
				r.then(w.Tab)
			}
			return err
		}, nil
	})
	return nil
}

// schemaIsDefault tells whether the schema on show is one that the user has not chosen, and so says nothing of their packets.
func (t *Tab) schemaIsDefault() bool {
	return !t.Doc.Unsaved() && (isSample(t.Doc.Name()) || t.Recognized() || t.Motion != nil && t.Doc.Name() == assets.DefaultPreset)
}

// read does the slow part: all of a trace, or enough of a capture to know that it is one.
func (r Request) read(ctx context.Context, progress *job.Progress, in *input.Input, s state) (create func() (*Tab, error), err error) {
	open := r.open
	switch {
	case r.IsTrace:
		s.motion, err = traceReader(reopener(in, false))(ctx, progress, s.Settings)
		return func() (*Tab, error) {
			t, err := newMotionTab(in.Name, false, s)
			if err == nil {
				t.reread = traceReader(open)
			}
			return t, err
		}, err
	case in.Size == 0 && len(in.Head) > 0: // a pipe, which cannot be looked at first
		open = reopener(in, false)
	default:
		defer in.Close()
		if err := browse.Check(progress.Reader(ctx, in, in.Size), in.Head, s.Doc.Schema, s.Options); err != nil {
			return nil, fmt.Errorf("%s: %w", in.Name, err)
		}
	}
	return func() (*Tab, error) {
		t, err := newCaptureTab(in.Name, browse.FromInput(open), s)
		t.auto = r.doc == nil && !s.Doc.IsFile() && !s.Doc.Unsaved()
		return t, err
	}, nil
}

// useSchema adopts a broken text all the same, with the schema in use kept running, so that it can be mended.
func (w *Workspace) useSchema(d document.Document, err error) error {
	if err != nil && d.Name() == "" {
		return err
	} else if d.Schema == nil {
		d.Schema = w.Doc.Schema
		w.Doc, w.auto = d, false
		return nil
	}
	if w.Sayf("%s", d.Schema.About); w.Doc.Unsaved() {
		w.Sayf("Undo brings back the schema with your unsaved changes.")
	}
	w.Doc, w.auto = d, false
	if err = w.sync(); w.SelectedField() == nil {
		w.selectPosition()
	}
	if s := w.Doc.Schema; w.Stage == ChangeMap && (document.CarriesMotion(s) || slices.ContainsFunc(s.Fields, (*schema.Field).SelfDescribing)) {
		w.show(SideBySide)
	}
	if flags := w.savedFlags(w.Capture != nil); err == nil && len(flags) > 0 {
		w.Sayf("As the schema was saved: %s", document.Spell(flags))
		return Set(flags).apply(w)
	}
	return err
}
