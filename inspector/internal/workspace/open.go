package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"bitlens/assets"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/samples"
	"bitlens/scenes"
)

// Open opens a scene, a sample capture or a preset by name, or any file by path.
func (w *Workspace) Open(name string) { w.Failed(w.open(name)) }

// TapName returns the name that opens the live tap again, or "" if there is none.
func (w *Workspace) TapName() string {
	if w.tap == nil {
		return ""
	}
	return "tap on " + w.tap.Addr().String()
}

func (w *Workspace) open(name string) error {
	if w.tap != nil && name == w.TapName() {
		w.showCapture(name, browseTap(w.tap))
		return nil
	}
	if sample, ok := samples.Find(name); ok {
		return w.openSample(sample)
	}
	if _, ok := assets.Preset(name); ok {
		return w.openSchema(name)
	}
	if input.IsScene(name) {
		return w.openScene(name)
	}
	if name == "" || name == "-" {
		return errors.New("give the path of a capture, a trace, a schema or a lesson")
	}
	in, err := input.Open(name, nil, false)
	if err != nil {
		return err
	}
	return w.openInput(in, true)
}

// OpenStream opens a file that has no path, as one dropped on a web page.
func (w *Workspace) OpenStream(name string, r io.ReadCloser, size int64) {
	in, err := input.New(name, r, size)
	if !w.Failed(err) {
		w.Failed(w.openInput(in, false))
	}
}

// Paste opens text from the clipboard: packets, a trace or a schema.
func (w *Workspace) Paste(text string) {
	if strings.TrimSpace(text) == "" {
		w.Failed(errors.New("the clipboard is empty; copy a hex dump or a line of a log first"))
		return
	}
	w.OpenStream("pasted text", io.NopCloser(strings.NewReader(text)), int64(len(text)))
}

func (w *Workspace) openInput(in *input.Input, isFile bool) error {
	isLesson := in.IsLesson()
	if !isLesson && !in.IsSchema() {
		if in.Kind == input.Trace {
			w.openTrace(in)
			return nil
		}
		return w.openCapture(in)
	}
	defer in.Close()
	if isFile && !isLesson {
		return w.openSchema(in.Name)
	}
	text, err := input.ReadAll(in)
	if err != nil {
		return err
	}
	if isLesson {
		return w.openLessonText(in.Name, text)
	}
	defer w.schemaChanged()
	return w.Doc.openText(in.Name, text)
}

func (w *Workspace) openSchema(name string) error {
	unsaved := w.Doc.Unsaved()
	if err := w.Doc.open(name); err != nil {
		return err
	}
	if w.Sayf("%s", w.Doc.Schema.About); unsaved {
		w.Sayf("Undo brings back the schema with your unsaved changes.")
	}
	w.Tuning.clear()
	w.schemaChanged()
	if w.SelectedField() == nil {
		w.selectPosition()
	}
	return nil
}

// DropSchema reads the capture without a schema.
func (w *Workspace) DropSchema() {
	if w.Capture != nil && w.Doc.Schema != nil {
		w.Doc.push(revision{})
		w.Stage = ChangeMap
		w.schemaChanged()
	}
}

func (w *Workspace) openScene(name string) error {
	settings := w.Settings
	settings.Entities = 0 // each scene has a count that suits it
	return w.showScene(name, settings)
}

func (w *Workspace) showScene(name string, settings Settings) error {
	source, err := scenes.New(name, settings.Scene())
	if err != nil {
		return err
	}
	w.Settings = settings
	w.showMotion(name, source, true)
	return nil
}

type openedTrace struct {
	name   string
	source scenes.Source
	err    error
}

func (w *Workspace) openTrace(in *input.Input) {
	w.Sayf("Reading %s...", in.Name)
	settings := w.Settings
	w.opening.start(func(_ context.Context, publish func(*openedTrace)) {
		defer in.Close()
		source, err := settings.Source(in)
		publish(&openedTrace{in.Name, source, err})
	})
}

func (w *Workspace) finishOpening() {
	if opened := w.opening.result(); opened != nil {
		if w.opening.stop(); !w.Failed(opened.err) {
			w.showMotion(opened.name, opened.source, false)
		}
	}
}

func (w *Workspace) openSample(sample samples.Sample) error {
	if err := w.Doc.openText(sample.Name, sample.Schema); err != nil {
		return err
	}
	w.showSample(sample)
	return nil
}

func (w *Workspace) showSample(sample samples.Sample) {
	w.showCapture(sample.Name, browseInput(&input.Input{ReadCloser: io.NopCloser(bytes.NewReader(sample.Pcap())), Name: sample.Name}, capture.Options{}))
	w.Sayf("%s", sample.About)
}

// openCapture leaves what is open alone unless the input is readable at all.
func (w *Workspace) openCapture(in *input.Input) error {
	if len(in.Head) == int(in.Size) { // small, so nothing can block
		r, err := capture.NewReader(bytes.NewReader(in.Head), capture.Options{})
		if err == nil {
			err = r.Next(&capture.Packet{})
			r.Close()
		}
		if err != nil {
			return errors.Join(errors.New(in.Name+": "+err.Error()), in.Close())
		}
	}
	if w.Motion != nil && w.Doc.Name() == assets.DefaultPreset && !w.Doc.Unsaved() {
		w.Doc.push(revision{}) // the default scene's layout is no guess at anyone's packets
	}
	var text []byte
	if len(in.Head) == int(in.Size) {
		text = slices.Clone(in.Head)
	}
	w.showCapture(in.Name, browseInput(in, capture.Options{}))
	w.Capture.text = text
	return nil
}

var inputFlag = regexp.MustCompile(`--input ([a-z0-9,-]*[a-z0-9])`)

// OtherReadings returns the formats that the reader's notes offer for an ambiguous paste.
func (w *Workspace) OtherReadings() (formats []string) {
	if b := w.Capture; b != nil && b.text != nil {
		for _, m := range inputFlag.FindAllStringSubmatch(strings.Join(b.Loading().Notes, " "), -1) {
			formats = append(formats, m[1])
		}
	}
	return formats
}

// ReadAs reads a paste again, in one of its [Workspace.OtherReadings].
func (w *Workspace) ReadAs(format string) {
	text := w.Capture.text
	w.showCapture(w.Source, browseInput(&input.Input{ReadCloser: io.NopCloser(bytes.NewReader(text))}, capture.Options{Format: format}))
	w.Capture.text = text
}

// leave closes the source, to make way for another.
func (w *Workspace) leave(next string) {
	w.Close()
	w.Source, w.Status, w.steering, w.steered = next, Status{}, [2]float64{}, false
	w.Selection, w.shown = Selection{Entity: -1, Entry: -1, Bit: -1}, [2]int{-1}
	w.Steps, w.Lesson, w.comparison = Stepper{}, nil, nil
	w.Opened++
	if w.Stage != Overlay {
		w.Stage = SideBySide
	}
}

func (w *Workspace) showMotion(name string, source scenes.Source, isScene bool) {
	if w.Doc.Schema == nil || !carriesMotion(w.Doc.Schema) && w.Capture != nil {
		w.Failed(w.Doc.open(assets.DefaultPreset))
	}
	w.leave(name)
	w.Motion = &Motion{source: source, isScene: isScene, Info: source.Info()}
	w.Playing, w.Selection.Entity = true, 0
	if isScene {
		w.Motion.frame = min(w.Motion.FrameAt(2.5), w.Motion.Info.Frames/2) // far enough in to have trails
	}
	w.rerun()
	w.selectPosition()
	w.Sayf("%s", strings.Join(w.Motion.Info.Notes, " "))
}

func (w *Workspace) selectPosition() {
	if w.World == nil || w.Motion == nil {
		return
	}
	first := w.World.Fields[0]
	for _, f := range w.World.Schema.Fields {
		if isMotion(f) {
			first = cmp.Or(first, f)
		}
	}
	if first != nil {
		w.SelectField(first)
	}
}

func (w *Workspace) showCapture(name string, b *Browser) {
	w.leave(name)
	w.Capture, w.Playing, w.Stage = b, b.tap != nil, SideBySide
	if w.Doc.Schema == nil {
		w.Stage = ChangeMap
	}
	w.rerun()
}
