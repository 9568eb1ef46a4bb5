package workspace

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"bitlens/assets"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/lessons"
	"bitlens/inspector/internal/samples"
)

// This file puts a view into the fragment of a page's address, and takes it out
// again. The keys are a promise: scene, schema, set, text, stage, lesson, page,
// and the names of the settings.

const maxLink = 64 << 10

// Address returns the view as a link's fragment. A trace or a capture of the
// user's own stays out of it.
func (t *Tab) Address() string {
	q := url.Values{}
	_, isSample := samples.Find(t.Source)
	if isSample || t.IsScene {
		q.Set("scene", t.Source)
	}
	for name, value := range t.Settings.Changed() {
		q.Set(name, value)
	}
	if t.Stage == Overlay || t.Stage == StepByStep {
		q.Set("stage", string(t.Stage))
	}
	if l := t.Lesson; l != nil {
		q.Set("lesson", l.Name)
		q.Set("page", strconv.Itoa(l.At+1))
	}
	if t.Doc.Schema != nil {
		t.addSchema(q, isSample)
	}
	return strings.ReplaceAll(q.Encode(), "%3D", "=")
}

// addSchema names a schema that the other end has, with the edits since. Any other goes whole.
func (t *Tab) addSchema(q url.Values, isSample bool) {
	d := &t.Doc
	base, isPreset := assets.Preset(d.Name())
	if sample, _ := samples.Find(t.Source); isSample && d.Name() == sample.Name {
		base = sample.Schema
	} else if l := t.Lesson; l != nil && d.Name() == l.Name {
		base = []byte(l.SetupOf(l.At).Schema)
	}
	s, err := schema.Parse(d.Name(), base)
	if err == nil {
		s, err = s.Apply(d.Edits()...)
	}
	if err != nil || !bytes.Equal(s.Text(), d.Schema.Text()) {
		q.Set("text", pack(d.Schema.Text()))
		return
	}
	if isPreset {
		q.Set("schema", d.Name())
	}
	for _, edit := range d.Edits() {
		q.Add("set", edit.String())
	}
}

func pack(text []byte) string {
	var packed bytes.Buffer
	z, _ := flate.NewWriter(&packed, flate.BestCompression) // the level is valid, and a buffer takes every write
	_, _ = z.Write(text)
	_ = z.Close()
	return base64.RawURLEncoding.EncodeToString(packed.Bytes())
}

func unpack(packed string) (string, error) {
	z := flate.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(packed)))
	text, err := input.ReadAll(z)
	if err != nil {
		return "", errors.New("its schema is damaged; the link may have been cut short")
	}
	return string(text), nil
}

// Visit restores the view that a link's fragment holds.
type Visit string

func (a Visit) apply(w *Workspace) error {
	if err := w.add(visit(string(a))); err != nil {
		return fmt.Errorf("this link cannot be opened: %w", err)
	}
	return nil
}

func visit(address string) (*Tab, error) {
	if len(address) > maxLink {
		return nil, fmt.Errorf("it is past the limit of %d KiB", maxLink>>10)
	}
	q, err := url.ParseQuery(address)
	if err != nil {
		return nil, errors.New("it is damaged; it may have been cut short")
	}
	take := func(key string) string {
		defer q.Del(key)
		return q.Get(key)
	}
	name, setup := "linked", lessons.Setup{Settings: map[string]string{}}
	var lesson *Lesson
	if page := take("page"); q.Has("lesson") {
		if lesson, err = linkedLesson(take("lesson"), page); err != nil {
			return nil, err
		}
		if name, setup = lesson.Name, lesson.SetupOf(lesson.At); q.Has("scene") || q.Has("set") || q.Has("schema") || q.Has("text") {
			setup.Set, setup.Settings = nil, map[string]string{} // the link has them as they were left
		}
	}
	for key, into := range map[string]*string{"scene": &setup.Source, "schema": &setup.Schema, "stage": &setup.Stage} {
		if value := take(key); value != "" {
			*into = value
		}
	}
	if packed := take("text"); packed != "" {
		if setup.Schema, err = unpack(packed); err != nil {
			return nil, err
		}
	}
	setup.Set = append(setup.Set, q["set"]...)
	for key := range q {
		if key != "set" {
			setup.Settings[key] = q.Get(key)
		}
	}
	if lesson != nil {
		return setUpPage(lesson.Lesson, lesson.At, setup)
	}
	return setUp(name, setup)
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
