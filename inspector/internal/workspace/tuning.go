package workspace

import (
	"context"
	"errors"
	"slices"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
	"bitlens/scenes/tune"
)

// Tuning is the search for a cheaper layout, and what it is asked for.
type Tuning struct {
	// ByBandwidth asks for the least error within MaxKbps, not the fewest bytes within MaxError.
	ByBandwidth       bool
	MaxError, MaxKbps float64
	Headroom          float64
	KeepBounds        bool

	search job[Search]
	kept   *Search // what a cancelled search had found
	// adopted holds the texts that its answers have given, from which another may be applied.
	adopted map[string]bool
}

// A Search is what has been found so far.
type Search struct {
	Result   *tune.Result
	Frontier []tune.Point // by error
	Err      error

	from *schema.Schema
}

// Busy tells whether a search is running.
func (t *Tuning) Busy() bool { return t.search.busy() }

// Found returns the search so far, or nil.
func (t *Tuning) Found() *Search {
	if found := t.search.result(); found != nil {
		return found
	}
	return t.kept
}

// Cancel stops the search, and keeps what it has found.
func (t *Tuning) Cancel() {
	t.kept = t.Found()
	t.search.stop()
}

func (t *Tuning) clear() {
	t.search.stop()
	t.kept, t.adopted = nil, map[string]bool{}
}

// Tune starts the search in the background: first for the goal, then along the frontier.
func (w *Workspace) Tune() {
	m, t := w.Motion, &w.Tuning
	if m == nil || m.Err != nil {
		return
	}
	goal := tune.Goal{MaxError: map[string]float64{"": t.MaxError}, Headroom: t.Headroom}
	if t.ByBandwidth {
		goal.MaxError, goal.MaxKbps = nil, t.MaxKbps
	}
	if t.KeepBounds {
		goal.Keep = []string{"range"}
	}
	source, settings, from := m.source, m.settings, w.Doc.Schema
	t.clear()
	t.search.start(func(ctx context.Context, publish func(*Search)) {
		found := Search{from: from}
		report := func() {
			view := found
			view.Frontier = slices.Clone(found.Frontier)
			publish(&view)
		}
		found.Result, found.Err = tune.Search(ctx, source, from, settings, goal)
		if report(); found.Err != nil {
			return
		}
		found.Err = tune.Frontier(ctx, source, from, settings, goal, func(p tune.Point) {
			at := slices.IndexFunc(found.Frontier, func(q tune.Point) bool { return q.Error > p.Error })
			if at < 0 {
				at = len(found.Frontier)
			}
			found.Frontier = slices.Insert(found.Frontier, at, p)
			report()
		})
		report()
	})
}

// SearchIsStale tells whether the schema has been changed since the search, so
// that applying one of its answers would undo that change.
func (w *Workspace) SearchIsStale() bool {
	found, text := w.Tuning.Found(), string(w.Doc.Schema.Text())
	return found != nil && text != string(found.from.Text()) && !w.Tuning.adopted[text]
}

// Adopt makes a layout that the search found the current one.
func (w *Workspace) Adopt(p tune.Point) {
	if w.SearchIsStale() {
		w.Failed(errors.New("the schema has changed since the search; search again, or undo the change"))
		return
	}
	s, err := w.Tuning.Found().from.Apply(p.Edits...)
	if !w.Failed(err) {
		w.Tuning.adopted[string(s.Text())] = true
		w.Doc.replace(s, false)
		w.Doc.note(p.Edits)
		w.schemaChanged()
		w.Sayf("Applied the layout with error %s at %s kbit/s. Undo goes back.", describe.Number(p.Error), describe.Number(p.Kbps))
	}
}
