package workspace

import (
	"context"
	"errors"
	"io"
	"path/filepath"

	"bitlens/assets"
	"bitlens/inspector/internal/document"
	"bitlens/inspector/internal/job"
	"bitlens/inspector/internal/simulate"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

// motionState is what a new scene or trace starts from: this tab's sender and link, and its schema if that suits.
func (w *Workspace) motionState() (s state, err error) {
	if w.Lesson == nil {
		s = state{Doc: w.Doc.Fork(), Settings: w.Settings}
	}
	for _, name := range simulate.TraceFlags {
		if !w.IsScene {
			s.Settings, _ = s.Settings.With(name, "") // each may be empty
		}
	}
	if !document.CarriesMotion(s.Doc.Schema) {
		s.Doc, err = document.Open(assets.DefaultPreset)
	}
	return s, err
}

// A motionReader is slow work that gives a trace.
type motionReader = func(context.Context, *job.Progress, simulate.Settings) (scenes.Source, error)

func traceReader(open opener) motionReader {
	return func(ctx context.Context, progress *job.Progress, settings simulate.Settings) (scenes.Source, error) {
		in, err := open()
		if err != nil {
			return nil, err
		}
		defer in.Close()
		watched := *in
		watched.ReadCloser = io.NopCloser(progress.Reader(ctx, in, in.Size))
		return settings.Source(&watched)
	}
}

// TuneOnCapture opens the motion of the flow on show as a trace, sent as often as it was captured.
type TuneOnCapture struct{}

func (TuneOnCapture) apply(w *Workspace) error {
	if w.World == nil {
		return errors.New("this schema gives no motion; name its fields x and y, or give them those roles")
	}
	s := state{Doc: w.Doc.Fork()}
	name := "motion of " + filepath.Base(w.Source)
	read := w.Capture.Motion(name)
	w.startTask("Reading the "+name, func(ctx context.Context, progress *job.Progress) (func() error, error) {
		motion, traffic, err := read(ctx, progress)
		return func() error {
			s.motion, s.Settings = motion, traffic.Settings
			if _, err := replication.New(motion, s.Doc.Schema, replication.Settings{}, 0); err != nil || s.Doc.Schema.Connected() {
				if s.Doc, err = document.Plain(traffic.Roles); err != nil { // the game's layout can be read, but not simulated
					return err
				}
			}
			t, err := newMotionTab(name, false, s)
			if err == nil {
				t.Captured = &traffic
			}
			return w.add(t, err)
		}, err
	})
	return nil
}
