package simulate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/job"
	"bitlens/scenes/tune"
)

// A Search looks for a cheaper layout in the background.
type Search struct {
	work job.Job[Found]
	kept *Found // what a cancelled search had found
	from Setup
	// adopted holds the texts that its answers have given, from which another may be applied.
	adopted map[string]bool
}

// Found is what a search has found so far.
type Found struct {
	Result   *tune.Result
	Frontier []tune.Point // by error
	Err      error
}

// Busy tells whether the search is running.
func (s *Search) Busy() bool { return s.work.Busy() }

// Found returns the search so far, or nil.
func (s *Search) Found() *Found { return cmp.Or(s.work.Result(), s.kept) }

// Cancel stops the search, and keeps what it has found.
func (s *Search) Cancel() {
	s.kept = s.Found()
	s.work.Stop()
}

// Tune starts the search: first for the goal, then along the frontier.
func (m *Simulation) Tune(goal tune.Goal) {
	s, source := &m.Search, m.source
	// Another redesign starts from the same first layout, so that a change can be taken out again.
	if last := s.Found(); !goal.Redesign || last == nil || last.Result == nil || last.Result.Ladder == nil || m.Stale() != "" {
		s.from, s.adopted = m.setup, map[string]bool{string(m.setup.Schema.Text()): true}
	}
	from := s.from
	s.kept = nil
	s.work.Start(func(ctx context.Context, publish func(*Found)) {
		var found Found
		report := func() { publish(&Found{found.Result, slices.Clone(found.Frontier), found.Err}) }
		found.Result, found.Err = tune.Search(ctx, source, from.Schema, from.Settings, goal)
		if report(); found.Err != nil {
			return
		}
		found.Err = tune.Frontier(ctx, source, from.Schema, from.Settings, goal, func(p tune.Point) {
			found.Frontier = append(found.Frontier, p)
			slices.SortStableFunc(found.Frontier, func(a, b tune.Point) int { return cmp.Compare(a.Error, b.Error) })
			report()
		})
		report()
	})
}

// Stale names what has changed since the search, so that its answers no longer hold, or is empty.
func (m *Simulation) Stale() string {
	switch s := &m.Search; {
	case s.from.Source != m.setup.Source:
		return "motion"
	case s.from.Settings != m.setup.Settings:
		return "rate or the link"
	case !s.adopted[string(m.setup.Schema.Text())]:
		return "schema"
	}
	return ""
}

// Adopt returns the layout of one of the search's answers.
func (m *Simulation) Adopt(p tune.Point) (*schema.Schema, error) {
	if changed := m.Stale(); changed != "" {
		return nil, fmt.Errorf("the %s has changed since the search; search again, or undo the change", changed)
	}
	s, err := m.Search.from.Schema.Apply(p.Edits...)
	if err == nil {
		m.Search.adopted[string(s.Text())] = true
	}
	return s, err
}
