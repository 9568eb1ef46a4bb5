package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"bitlens/assets"
	"bitlens/inspector/internal/browse"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/document"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/job"
	"bitlens/inspector/internal/lessons"
	"bitlens/inspector/internal/samples"
	"bitlens/inspector/internal/simulate"
	"bitlens/scenes"
)

// Open opens a scene, a sample capture or a preset by name, or any file by path.
type Open string

func (a Open) apply(w *Workspace) error {
	name := string(a)
	_, isPreset := assets.Preset(name)
	switch _, isSample := samples.Find(name); {
	case w.Task.Name != "": // a schema that is dropped with a capture is meant for it
		w.waiting = append(w.waiting, a)
		return nil
	case isSample:
		return w.add(setUp(name, lessons.Setup{Source: name}))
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
	return w.openFile(func() (*input.Input, error) { return input.Open(name, nil, false) }, true)
}

// OpenData opens a file that has no path, as one dropped on a web page.
type OpenData struct {
	Name string
	Data *io.SectionReader
}

func (a OpenData) apply(w *Workspace) error {
	if w.Task.Name != "" {
		w.waiting = append(w.waiting, a)
		return nil
	}
	return w.openFile(a.open, false)
}

func (a OpenData) open() (*input.Input, error) {
	return input.New(a.Name, io.NopCloser(io.NewSectionReader(a.Data, 0, a.Data.Size())), a.Data.Size())
}

func dataOf(name string, data []byte) OpenData {
	return OpenData{name, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))}
}

// Paste opens text from the clipboard: packets, a trace or a schema.
type Paste string

func (a Paste) apply(w *Workspace) error {
	if strings.TrimSpace(string(a)) == "" {
		return errors.New("the clipboard is empty; copy a hex dump or a line of a log first")
	}
	return dataOf("pasted text", []byte(a)).apply(w)
}

// An opener opens the same input each time it is called.
type opener = func() (*input.Input, error)

// reopener gives an input that is open already, and after that opens its file again.
func reopener(in *input.Input) opener {
	used := false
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

func (w *Workspace) openFile(open opener, hasPath bool) error {
	in, err := open()
	switch {
	case err != nil:
		return err
	case !in.IsLesson() && !in.IsSchema() && in.Kind == input.Trace:
		return w.openMotion(in.Name, traceReader(in))
	case !in.IsLesson() && !in.IsSchema():
		w.openCapture(in, open)
		return nil
	}
	defer in.Close()
	isLesson := in.IsLesson()
	if hasPath && !isLesson {
		return w.useSchema(document.Open(in.Name))
	}
	text, err := input.ReadAll(in)
	if err != nil {
		return err
	} else if isLesson {
		return w.startLesson(lessons.Parse(in.Name, text))
	}
	return w.useSchema(document.Parse(in.Name, text))
}

// useSchema adopts a broken text all the same, with the schema in use kept running, so that it can be mended.
func (w *Workspace) useSchema(d document.Document, err error) error {
	if d.Broken != nil {
		d.Schema = w.Doc.Schema
		w.Doc = d
		return nil
	} else if err != nil {
		return err
	}
	if w.Sayf("%s", d.Schema.About); w.Doc.Unsaved() {
		w.Sayf("Undo brings back the schema with your unsaved changes.")
	}
	w.Doc = d
	if err = w.sync(); w.SelectedField() == nil {
		w.selectPosition()
	}
	return err
}

// motionState is what a new scene or trace starts from: this tab's settings, and its schema if that suits.
func (w *Workspace) motionState() (s state, err error) {
	if w.Lesson == nil {
		s = state{Doc: w.Doc.Fork(), Settings: w.Settings}
	}
	if !document.CarriesMotion(s.Doc.Schema) {
		s.Doc, err = document.Open(assets.DefaultPreset)
	}
	return s, err
}

// A motionReader is slow work that gives a trace.
type motionReader = func(context.Context, *job.Progress, simulate.Settings) (scenes.Source, error)

func (w *Workspace) openMotion(name string, read motionReader) error {
	s, err := w.motionState()
	w.startTask("Reading "+name, func(ctx context.Context, progress *job.Progress) (_ func() error, err error) {
		s.motion, err = read(ctx, progress, s.Settings)
		return func() error { return w.add(newMotionTab(name, false, s)) }, err
	})
	return err
}

func traceReader(in *input.Input) motionReader {
	return func(ctx context.Context, progress *job.Progress, settings simulate.Settings) (scenes.Source, error) {
		defer in.Close()
		watched := *in
		watched.ReadCloser = io.NopCloser(progress.Reader(ctx, in, in.Size))
		return settings.Source(&watched)
	}
}

// openCapture makes a tab only once the input has proved to hold a packet.
func (w *Workspace) openCapture(in *input.Input, open opener) {
	var s state
	if w.Lesson == nil && (w.Capture != nil || w.Doc.Name() != assets.DefaultPreset || w.Doc.Unsaved()) {
		s.Doc = w.Doc.Fork() // but the default scene's layout is no guess at anyone's packets
	}
	w.startTask("Reading "+in.Name, func(ctx context.Context, progress *job.Progress) (func() error, error) {
		if in.Size == 0 && len(in.Head) > 0 { // a pipe, which cannot be looked at first
			open = reopener(in)
		} else if err := checkPackets(ctx, progress, in); err != nil {
			return nil, fmt.Errorf("%s: %w", in.Name, err)
		}
		return func() error { return w.add(newCaptureTab(in.Name, browse.FromInput(open), s)) }, nil
	})
}

func checkPackets(ctx context.Context, progress *job.Progress, in *input.Input) error {
	defer in.Close()
	none := errors.New("it holds no packets")
	_, err := browse.ReadPackets(progress.Reader(ctx, in, in.Size), capture.Options{}, 1, func(*capture.Packet) error {
		none = nil
		return nil
	})
	return cmp.Or(err, none)
}

// TuneOnCapture opens the motion of the flow on show as a trace.
type TuneOnCapture struct{}

func (TuneOnCapture) apply(w *Workspace) error {
	if w.World == nil {
		return errors.New("this schema gives no motion; name its fields x and y, or give them those roles")
	}
	name := "motion of " + filepath.Base(w.Source)
	return w.openMotion(name, w.Capture.Motion(name))
}
