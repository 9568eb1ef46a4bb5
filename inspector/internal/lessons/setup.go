package lessons

import (
	"cmp"
	"maps"
	"slices"
)

// SetupOf returns the state that a page starts from. A page with a source or
// values of its own replaces the lesson's; one with a schema of its own also
// drops the lesson's `set`.
func (l *Lesson) SetupOf(page int) Setup {
	s := l.Pages[page].Setup
	if s.Source == "" && s.Values == nil {
		s.Source, s.Values = l.Source, l.Values
	}
	if s.Schema == "" {
		s.Schema, s.Set = l.Schema, slices.Concat(l.Set, s.Set)
	}
	settings := map[string]string{}
	maps.Copy(settings, l.Settings)
	maps.Copy(settings, s.Settings)
	s.Settings = settings
	s.Stage, s.Select, s.Pause = cmp.Or(s.Stage, l.Stage), cmp.Or(s.Select, l.Select), cmp.Or(s.Pause, l.Pause)
	s.Predict = s.Predict || l.Predict
	return s
}
