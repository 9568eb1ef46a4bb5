package window

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/host"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
)

// This file keeps a web page in step with the window.

// address is the page's address, as it was last read or written.
type address struct {
	text   string
	synced time.Time
	begun  bool
	draft  string // from before a reload, waiting for its tab
}

// syncPage ends every frame in a browser.
func (w *window) syncPage() {
	w.In.Give(host.Keys()...)
	var boxes [][4]float64
	for _, b := range w.TextPlaces {
		boxes = append(boxes, w.onPage(b))
	}
	host.SetTyping(w.Focused() != "", boxes)
	if time.Since(w.address.synced) > 300*time.Millisecond && w.Task.Name == "" {
		w.syncAddress()
	}
}

// syncAddress follows a link that the user has opened, and otherwise keeps the address up to date.
func (w *window) syncAddress() {
	a := &w.address
	if given := host.Address(); given != a.text && given != "" {
		visit, before := workspace.Visit{Address: given}, w.Tab
		if name, content := host.Kept(); !a.begun && content != nil {
			visit.File = new(workspace.OpenData(name, content))
		}
		if a.text, w.firstRun = given, false; !a.begun {
			a.draft, a.begun = host.Draft(), true
		}
		if w.Do(visit); w.Task.Name != "" {
			return
		} else if w.Tab != before && slices.Contains(w.Tabs, before) && before.IsScene && !before.CanUndo() && w.Lesson == nil {
			w.Do(workspace.CloseTab{Tab: before})
		}
	}
	if a.begun = true; a.draft != "" {
		name, text, _ := strings.Cut(a.draft, "\n")
		w.Do(workspace.Restore{Name: name, Text: text})
		a.draft = ""
	}
	draft := ""
	if w.Modified() {
		draft = w.Doc.Name() + "\n" + w.Doc.Typed()
	}
	host.SetAddress(w.Address())
	host.SetUnsaved(draft, slices.ContainsFunc(w.Tabs, (*workspace.Tab).Modified))
	w.describeToPage()
	a.text, a.synced = host.Address(), time.Now()
}

func (w *window) copyLink() {
	host.SetAddress(w.Address())
	w.address.text = host.Address()
	if w.Failed(host.Copy(host.Link())) {
		return
	}
	if w.Sayf("Copied a link to this view."); len(w.LeftOut()) > 0 {
		w.Sayf("Copied a link, which leaves out %s.", strings.Join(w.LeftOut(), " and "))
	}
}

// describeToPage puts the state into words, as a canvas says nothing to a screen reader.
func (f *frame) describeToPage() {
	title, lesson := f.Source, ""
	if l := f.Lesson; l != nil {
		title, lesson = fmt.Sprintf("%s, page %d of %d", l.Title, l.At+1, len(l.Pages)), f.lessonInWords()
		if l.Met {
			title += ", done"
		}
	} else if f.Capture != nil && f.Capture.Loading().Done {
		title += ", " + describe.Count(f.Capture.Packets(), "packet")
	}
	places := map[string][4]float64{}
	for name, b := range f.Places {
		places[name] = f.onPage(b)
	}
	host.Describe(title, f.Status.Text, lesson, places)
}

func (f *frame) lessonInWords() string {
	l := f.Lesson
	page := l.Page()
	parts := []string{f.WithFigures(page.Text), f.WithFigures(page.Challenge)}
	for _, goal := range l.Goals {
		parts = append(parts, goal.Text+".")
	}
	if l.Met {
		parts = append(parts, f.WithFigures(page.Solution.Text))
	} else if l.Hinted {
		parts = append(parts, f.WithFigures(page.Hint))
	}
	return strings.Join(parts, " ")
}

// onPage gives a box in shares of the page's width and height.
func (f *frame) onPage(b ui.Box) [4]float64 {
	return [4]float64{b.X / f.Size.X, b.Y / f.Size.Y, b.W / f.Size.X, b.H / f.Size.Y}
}
