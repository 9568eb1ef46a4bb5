package workspace

import (
	"slices"

	"bitlens/inspector/internal/document"
)

const maxUndo = 500

// A history is what the user has done in a tab, as the states that it led from.
type history struct {
	undo, redo []snapshot
	open       bool // held actions join the last step
}

type snapshot struct {
	state
	flips   []int
	place   [2]int // of the packet that they are in
	ofFlips bool   // the step changed only them
}

func (t *Tab) snapshot() snapshot {
	return snapshot{state: t.state, flips: slices.Clone(t.View.Flipped), place: t.source.Place()}
}

func (h *history) record(before snapshot, held bool) {
	if !h.open || !held {
		h.undo = append(h.undo[max(0, len(h.undo)+1-maxUndo):], before)
	}
	h.redo, h.open = nil, held
}

// CanUndo tells whether there is a step to take back.
func (t *Tab) CanUndo() bool { return len(t.history.undo) > 0 }

// CanRedo tells whether there is one to make again.
func (t *Tab) CanRedo() bool { return len(t.history.redo) > 0 }

// Undo takes back the last change in the tab.
type Undo struct{}

func (Undo) apply(w *Workspace) error { return w.restore(&w.history.undo, &w.history.redo) }

// Redo makes an undone change again.
type Redo struct{}

func (Redo) apply(w *Workspace) error { return w.restore(&w.history.redo, &w.history.undo) }

// restore takes the newest snapshot of one stack, and leaves the present on the other.
func (t *Tab) restore(from, to *[]snapshot) error {
	if len(*from) == 0 {
		return nil
	}
	s, now := (*from)[len(*from)-1], t.snapshot()
	if now.ofFlips = s.ofFlips; s.ofFlips && now.place != s.place {
		now.flips, now.place = nil, s.place
	}
	*from, *to, t.history.open, t.state = (*from)[:len(*from)-1], append(*to, now), false, s.state
	if err := t.sync(); err != nil || !s.ofFlips && len(s.flips) == 0 {
		return err
	}
	if t.Motion != nil {
		t.Motion.Seek(s.place[0])
		t.Motion.TurnDatagram(s.place[1] - t.Motion.Place()[1])
	}
	if t.seek(s.place[0]); t.Capture != nil {
		t.Capture.ShowLayer(s.place[1])
		t.Refresh()
	}
	t.View.Flipped = s.flips
	t.Refresh()
	return nil
}

// Abandoned returns the name of a file that was left with unsaved changes when
// another schema was opened, or "". Undo still leads back to them.
func (t *Tab) Abandoned() string {
	seen := []*document.Document{&t.Doc}
	for _, s := range slices.Backward(t.history.undo) {
		if slices.ContainsFunc(seen, s.Doc.RevisionOf) {
			continue
		}
		if seen = append(seen, &s.Doc); s.Doc.IsFile() && s.Doc.Unsaved() {
			return s.Doc.Name()
		}
	}
	return ""
}
