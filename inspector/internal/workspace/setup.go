package workspace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"bitlens/assets"
	"bitlens/inspector/internal/browse"
	"bitlens/inspector/internal/document"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/lessons"
	"bitlens/inspector/internal/samples"
	"bitlens/scenes"
)

// setUp returns a tab in the state that a lesson or a link describes.
func setUp(name string, setup lessons.Setup) (t *Tab, err error) {
	source := cmp.Or(setup.Source, input.SceneNames()[0])
	sample, isSample := samples.Find(source)
	if !isSample && !input.IsScene(source) {
		return nil, fmt.Errorf("there is no scene or sample %.40q; the scenes are %s", source, strings.Join(input.SceneNames(), ", "))
	}
	var s state
	if s.Doc, err = schemaOf(name, setup); err == nil {
		err = s.set(setup.Settings)
	}
	switch {
	case err != nil:
	case setup.Values != nil:
		t, err = newCaptureTab(name, browse.FromValues(setup.Values), s)
	case isSample:
		t, err = newCaptureTab(source, browse.FromInput(openBytes(source, sample.Pcap()).open), s)
	default:
		if s.motion, err = scenes.New(source, s.Settings.Scene()); err == nil {
			t, err = newMotionTab(source, true, s)
		}
	}
	if err != nil {
		return nil, err
	}
	if err = cmp.Or(t.fault(), t.setUpView(setup)); err != nil {
		t.source.Close()
		return nil, err
	}
	return t, nil
}

func (t *Tab) setUpView(setup lessons.Setup) error {
	if setup.Pause != "" && t.Motion != nil {
		at, err := time.ParseDuration(setup.Pause)
		if err != nil {
			return fmt.Errorf("pause is %.40q; write a time such as 2s", setup.Pause)
		}
		t.seek(t.Motion.FrameAt(at.Seconds()))
	}
	stage := cmp.Or(Stage(setup.Stage), SideBySide)
	if !slices.Contains(namedStages, stage) {
		return fmt.Errorf("stage is %.40q; use side, overlay, steps, changes or bytes", setup.Stage)
	}
	if !t.hasStage(stage) {
		stage = SideBySide
	}
	t.Steps.Predict = setup.Predict
	if t.show(stage); setup.Select == "" {
		return nil
	}
	f, err := t.Doc.Schema.Find(setup.Select)
	if err != nil {
		return err
	}
	t.Selection.Entity = max(0, t.Selection.Entity)
	t.SelectField(f)
	if at := slices.Index(t.View.Spans, t.Selection.Entry); stage == StepByStep && at >= 0 {
		t.GoToStep(at)
	}
	return nil
}

// hasStage tells whether a lesson or a link may ask for a stage of this source.
func (t *Tab) hasStage(stage Stage) bool {
	return stage == SideBySide || stage == StepByStep || stage == Overlay && t.Motion != nil || (stage == ChangeMap || stage == Bytes) && t.Capture != nil
}

// schemaOf never reads a file.
func schemaOf(name string, setup lessons.Setup) (document.Document, error) {
	text, presetName := []byte(setup.Schema), cmp.Or(setup.Schema, assets.DefaultPreset)
	if sample, ok := samples.Find(setup.Source); ok && setup.Schema == "" {
		name, text = sample.Name, sample.Schema
	} else if preset, ok := assets.Preset(presetName); ok {
		name, text = presetName, preset
	} else if !strings.Contains(setup.Schema, ":") {
		return document.Document{}, fmt.Errorf("there is no preset %.40q; the presets are %s", setup.Schema, strings.Join(assets.Presets(), ", "))
	}
	return document.Parse(name, text, setup.Set...)
}
