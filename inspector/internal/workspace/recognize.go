package workspace

import (
	"context"
	"strings"

	"bitlens/inspector/internal/document"
	"bitlens/inspector/internal/english"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/job"
)

// Protocol returns what the capture on show looks like, or nil if that is not known or of no interest.
func (t *Tab) Protocol() *flow.Protocol {
	if t.Capture == nil || t.Capture.Written() || isSample(t.Source) && !t.auto {
		return nil
	}
	return t.Capture.Recognized()
}

// Recognized tells whether the schema is the one that the capture was recognised to have.
func (t *Tab) Recognized() bool { return t.recognized != nil && t.Doc.Schema == t.recognized }

// recognize gives a tab that is waiting for it the schema of its protocol.
func (w *Workspace) recognize() {
	if w.auto = w.auto && !w.Doc.Unsaved(); !w.auto {
		return
	}
	more, p := w.Capture.Recognizing(), w.Protocol()
	if w.auto = more; p == nil || p.SchemaName() == w.Doc.Name() && w.Recognized() {
		return
	}
	said := english.Capital(p.String()) + "."
	if p.Name == "" || p.Transport && w.Doc.Schema != nil && !w.Recognized() {
		if w.Doc.Schema == nil && !w.auto && w.Status.Text == "" {
			w.Sayf("%s", said)
		}
		return
	}
	w.Do(deferred(func() (err error) {
		if w.Doc, err = document.Open(p.SchemaName()); err == nil {
			err = w.Doc.Apply(w.autoEdits...)
		}
		if w.recognized = w.Doc.Schema; !p.Transport && w.Stage == ChangeMap {
			w.show(SideBySide)
		}
		w.Sayf("%s", said)
		return err
	}))
}

// GuessLayout drafts a schema for the flow on show, as `infer` does.
type GuessLayout struct{}

func (GuessLayout) apply(w *Workspace) error {
	t, guess := w.Tab, w.Capture.Guess()
	w.startTask("Guessing a layout", func(ctx context.Context, _ *job.Progress) (func() error, error) {
		draft, err := guess(ctx)
		return w.inTab(t, func() {
			t.Doc, t.auto = document.Document{}, false
			t.Doc.Type(draft.Text)
			t.Guesses++
			if w.Sayf("%s The comments give the evidence. %s", draft.Summary, strings.Join(draft.Warnings, " ")); document.CarriesMotion(t.Doc.Schema) {
				t.show(SideBySide)
				t.Playing = true
			}
		}), err
	})
	return nil
}
