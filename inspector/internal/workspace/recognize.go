package workspace

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/browse"
	"bitlens/inspector/internal/document"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/job"
	"bitlens/inspector/internal/samples"
	"bitlens/inspector/internal/simulate"
)

// Protocol returns what the capture on show looks like, or nil if that is not known or of no interest.
func (t *Tab) Protocol() *browse.Protocol {
	if _, isSample := samples.Find(t.Source); t.Capture == nil || t.Capture.Written() || isSample && !t.auto {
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
	said := p.String()
	if said = strings.ToUpper(said[:1]) + said[1:] + "."; p.Name == "" || p.Transport && w.Doc.Schema != nil && !w.Recognized() {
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

// Over puts a transport under the schema, or with "" takes it away. With no schema, its messages are bytes.
type Over string

func (a Over) apply(w *Workspace) (err error) {
	w.auto = false
	switch name, _ := input.Over(string(a), "", nil); {
	case w.Doc.Schema != nil && (!document.IsBare(w.Doc.Schema) || w.Doc.Unsaved()):
		return w.Doc.Apply(schema.Edit{Path: "over", Value: string(a)})
	case a == "":
		w.Doc = document.Document{}
	default:
		w.Doc, err = document.Open(name)
	}
	return err
}

// MapNames says which names of a format that describes itself are an entity's id and position, as --map does.
type MapNames string

func (a MapNames) apply(w *Workspace) error {
	settings, err := simulate.Settings{}.With("map", string(a))
	if err != nil || len(settings.Map) == 0 {
		return cmp.Or(err, w.Doc.Apply(schema.Edit{Path: "map"}))
	}
	pairs, _ := json.Marshal(settings.Map) // strings always marshal, and JSON is YAML
	return w.Doc.Apply(schema.Edit{Path: "map", Value: string(pairs)})
}

// ShowLayer shows the bytes of one step of a message's path, from 1.
type ShowLayer int

func (a ShowLayer) apply(w *Workspace) error {
	if int(a) == len(w.View.Path) {
		a = 0
	}
	w.Playing, w.Capture.Range = false, browse.BitRange{}
	w.Capture.ShowLayer(int(a))
	w.Refresh()
	return nil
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
