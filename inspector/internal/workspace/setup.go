package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"bitlens/assets"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/lessons"
	"bitlens/inspector/internal/samples"
)

// setUp puts the workspace in the state that a lesson or a link describes.
func (w *Workspace) setUp(name string, setup lessons.Setup) error {
	settings, err := Settings{}.withAll(setup.Settings)
	if err != nil {
		return err
	}
	if _, err := settings.Replication(); err != nil {
		return err
	}
	source := cmp.Or(setup.Source, input.SceneNames()[0])
	sample, isSample := samples.Find(source)
	if !isSample && !slices.Contains(input.SceneNames(), source) {
		return fmt.Errorf("there is no scene or sample %.40q; the scenes are %s", source, strings.Join(input.SceneNames(), ", "))
	}
	text := []byte(setup.Schema)
	if preset, ok := assets.Preset(cmp.Or(setup.Schema, assets.DefaultPreset)); isSample && setup.Schema == "" {
		name, text = sample.Name, sample.Schema
	} else if ok {
		name, text = cmp.Or(setup.Schema, assets.DefaultPreset), preset
	} else if !strings.Contains(setup.Schema, "fields") {
		return fmt.Errorf("there is no preset %.40q; the presets are %s", setup.Schema, strings.Join(assets.Presets(), ", "))
	}
	if err := w.Doc.openEdited(name, text, setup.Set); err != nil {
		return err
	}
	defer w.schemaChanged() // in case the source cannot be opened
	clear(w.unlinked)
	switch {
	case setup.Values != nil:
		w.showValues(name, setup.Values)
	case isSample:
		w.showSample(sample)
	default:
		err = w.showScene(source, settings)
	}
	if err == nil && w.Status.Error {
		err = errors.New(w.Status.Text)
	}
	if err != nil {
		return err
	}
	return w.setUpView(setup)
}

func (w *Workspace) setUpView(setup lessons.Setup) error {
	if w.Motion != nil && w.Motion.Err != nil {
		return w.Motion.Err
	}
	if setup.Pause != "" && w.Motion != nil {
		at, err := time.ParseDuration(setup.Pause)
		if err != nil {
			return fmt.Errorf("pause is %.40q; write a time such as 2s", setup.Pause)
		}
		w.Seek(w.Motion.FrameAt(at.Seconds()))
	}
	stage := cmp.Or(Stage(setup.Stage), SideBySide)
	if !slices.Contains([]Stage{SideBySide, Overlay, StepByStep, ChangeMap}, stage) {
		return fmt.Errorf("stage is %.40q; use side, overlay, steps or changes", setup.Stage)
	}
	if stage == ChangeMap && w.Capture == nil {
		stage = SideBySide
	}
	w.Steps.Predict = setup.Predict
	w.Show(stage)
	if setup.Select == "" {
		return nil
	}
	f, err := w.Doc.Schema.Find(setup.Select)
	if err != nil {
		return err
	}
	w.Selection.Entity = max(0, w.Selection.Entity)
	w.SelectField(f)
	if at := slices.Index(w.View.Spans, w.Selection.Entry); stage == StepByStep && at >= 0 {
		w.GoToStep(at)
	}
	return nil
}
