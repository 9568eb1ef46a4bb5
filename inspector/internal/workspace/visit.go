package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/browse"
	"bitlens/inspector/internal/lessons"
)

// Visit restores the view that a link's fragment holds.
type Visit struct {
	Address string
	// File is the capture or the trace that the link names, as a page has after a reload, or nil.
	File *Request
}

func (a Visit) apply(w *Workspace) error {
	l, err := parseLink(a.Address)
	if err == nil {
		err = l.open(w, a.File)
	}
	if err != nil {
		return fmt.Errorf("this link cannot be opened: %w", err)
	}
	return nil
}

type link struct {
	lessons.Setup
	lesson         *Lesson
	capture, trace string
	pinned         *schema.Schema
	packet         int // from 1
}

func parseLink(address string) (l link, err error) {
	if len(address) > maxLink {
		return l, fmt.Errorf("it is past the limit of %d KiB", maxLink>>10)
	}
	q, err := url.ParseQuery(address)
	if err != nil {
		return l, errors.New("it is damaged; it may have been cut short")
	}
	take := func(key string) string {
		defer q.Del(key)
		return q.Get(key)
	}
	l.Settings = map[string]string{}
	if page := take("page"); q.Has("lesson") {
		if l.lesson, err = linkedLesson(take("lesson"), page); err != nil {
			return l, err
		}
		if l.Setup = l.lesson.SetupOf(l.lesson.At); q.Has("scene") || q.Has("set") || q.Has("schema") || q.Has("text") {
			l.Set, l.Settings = nil, map[string]string{} // the link has them as they were left
		}
	}
	for key, into := range map[string]*string{"scene": &l.Source, "schema": &l.Schema, "stage": &l.Stage, "capture": &l.capture, "trace": &l.trace} {
		*into = cmp.Or(take(key), *into)
	}
	if predict := take("predict"); predict != "" {
		l.Predict = predict == "true"
	}
	l.packet, _ = strconv.Atoi(take("packet")) // anything else is the first
	if packed := take("text"); packed != "" {
		l.Schema, err = unpack(packed)
	}
	if packed := take("pin"); packed != "" && err == nil {
		var text string
		if text, err = unpack(packed); err == nil {
			l.pinned, err = schema.Parse("pinned", []byte(text))
		}
	}
	l.Set = slices.Concat(l.Set, q["set"])
	q.Del("set")
	for key := range q {
		l.Settings[key] = q.Get(key)
	}
	return l, err
}

func (l link) open(w *Workspace, file *Request) (err error) {
	if l.capture == "" && l.trace == "" {
		return l.openBuiltIn(w)
	}
	var s state
	if l.Schema != "" || l.trace != "" {
		if s.Doc, err = schemaOf("linked", l.Setup); err != nil {
			return err
		}
	}
	if file != nil {
		file.Flags, file.doc, file.then = l.Settings, &s.Doc, l.arrange
		return file.apply(w)
	}
	if l.capture == "" {
		err = l.openBuiltIn(w)
	} else if err = s.set(l.Settings); err == nil {
		err = w.add(newCaptureTab("no file", browse.Empty(), s))
	}
	w.Sayf("This link is a view of %.60s, which links do not carry. Drop that file here to see it.", l.capture+l.trace)
	return err
}

func (l link) openBuiltIn(w *Workspace) (err error) {
	if l.lesson != nil {
		err = w.add(setUpPage(l.lesson.Lesson, l.lesson.At, l.Setup))
	} else {
		err = w.add(setUp("linked", l.Setup))
	}
	if err == nil {
		l.Stage = "" // that is done, with the step that a lesson selects
		l.arrange(w.Tab)
	}
	return err
}

// arrange puts a new tab where the link had it.
func (l link) arrange(t *Tab) {
	if l.pinned != nil && t.Motion != nil {
		t.Pinned = l.pinned
		_ = t.sync() // a layout that cannot run shows as the simulation's error
		if t.Stage == SideBySide {
			t.show(Versus)
		}
	}
	if l.packet > 0 && t.Capture != nil {
		t.Playing = false
		t.Capture.SeekWhenRead(l.packet - 1)
	}
	if stage := Stage(l.Stage); t.hasStage(stage) {
		t.Steps.Predict = l.Predict
		t.show(stage)
	}
}

// linkedLesson finds a lesson among those of the page. A link never names a file.
func linkedLesson(name, page string) (*Lesson, error) {
	l, err := lessons.Listed(name)
	if l == nil {
		return nil, errors.Join(fmt.Errorf("this site has no lesson %.40q", name), err)
	}
	number, _ := strconv.Atoi(page) // anything else is the first page
	return &Lesson{Lesson: l, At: max(0, min(number, len(l.Pages))-1)}, nil
}
