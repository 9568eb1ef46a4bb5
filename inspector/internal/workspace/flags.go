package workspace

import (
	"context"
	"maps"
	"slices"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/browse"
	"bitlens/inspector/internal/job"
	"bitlens/inspector/internal/simulate"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

// Set changes settings, named as their flags are.
type Set map[string]string

func (a Set) apply(w *Workspace) error {
	before := w.Settings
	if err := w.set(a); err != nil || w.Motion == nil {
		return err
	}
	if w.reread != nil && slices.ContainsFunc(simulate.TraceFlags, func(name string) bool { return before.Changed()[name] != w.Settings.Changed()[name] }) {
		w.readAgain(w.Settings)
		w.Settings = before
		return nil
	}
	if w.Settings.Rate != before.Rate && w.Motion.Info.Untimed {
		w.motion = simulate.Timed(w.motion)
		w.Sayf("This trace has no times, so it is taken as %g frames a second. Under Source, fps changes that.", w.Motion.Info.FPS)
	}
	link, err := w.Settings.Replication()
	if err == nil && w.IsScene && w.Settings.Scene() != before.Scene() {
		w.motion, err = scenes.New(w.Source, w.Settings.Scene())
	}
	if err == nil && w.Motion.Err == nil {
		_, err = replication.New(w.motion, w.Doc.Schema, link, 0)
	}
	return err
}

func (s *state) set(values map[string]string) (err error) {
	rest := map[string]string{}
	for name, value := range values {
		if known, err := s.Options.Set(name, value); err != nil {
			return err
		} else if !known {
			rest[name] = value
		}
	}
	if _, ok := values["filter"]; ok && s.Options.Filter != "" {
		if _, err := schema.NewFilter(s.Doc.Schema, s.Options.Filter); err != nil {
			return err
		}
	}
	s.Settings, err = s.Settings.WithAll(rest)
	return err
}

// readAgain reads the tab's trace under other settings, which it takes only if that works.
func (w *Workspace) readAgain(settings simulate.Settings) {
	t := w.Tab
	w.startTask("Reading "+t.Source, func(ctx context.Context, progress *job.Progress) (func() error, error) {
		motion, err := t.reread(ctx, progress, settings)
		return w.inTab(t, func() { t.Settings, t.motion = settings, motion }), err
	})
}

// Flags returns those that are not at their defaults, by name.
func (t *Tab) Flags() map[string]string {
	if t.Capture != nil {
		return t.Options.Changed()
	}
	return t.Settings.Changed()
}

// keepFlags puts the tab's flags into the schema's text. A header that is
// skipped becomes a field where it can, so that every command reads past it.
type keepFlags struct{}

func (keepFlags) apply(w *Workspace) error {
	if w.Doc.Schema == nil || len(w.Doc.Faults()) > 0 || w.Lesson != nil {
		return nil
	}
	if w.Options.Skip > 0 && w.Doc.AddHeader(w.Options.Skip) == nil {
		w.Options.Skip = 0
	}
	flags := w.Doc.Flags()
	maps.DeleteFunc(flags, func(name, _ string) bool { return browse.IsOption(name) == (w.Capture != nil) })
	maps.Copy(flags, w.Flags())
	delete(flags, "flow") // flows have other numbers in the next capture
	w.Doc.SetFlags(flags)
	return nil
}

// savedFlags returns those that the schema was saved with, for a capture or else for a simulation.
func (s *state) savedFlags(isCapture bool) map[string]string {
	flags := s.Doc.Flags()
	maps.DeleteFunc(flags, func(name, _ string) bool { return browse.IsOption(name) != isCapture })
	return flags
}

// recall sets the saved flags that have not been given.
func (s *state) recall(isCapture bool) error {
	flags := s.savedFlags(isCapture)
	maps.Copy(flags, s.Options.Changed())
	maps.Copy(flags, s.Settings.Changed())
	return s.set(flags)
}
