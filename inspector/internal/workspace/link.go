package workspace

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"bitlens/assets"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/samples"
)

// This file puts a view into the fragment of a page's address, and takes it out
// again. The keys are a promise: scene, capture, trace, schema, set, text, pin,
// stage, predict, packet, lesson, page, and the names of the flags.

const maxLink = 64 << 10

// Address returns the view as a link's fragment. A trace or a capture of the
// user's own is only named.
func (t *Tab) Address() string {
	if t.Captured != nil && t.parent != nil { // which can be made again from its capture
		return t.parent.Address()
	}
	q := url.Values{}
	switch {
	case isSample(t.Source) || t.IsScene:
		q.Set("scene", t.Source)
	case t.Motion != nil:
		q.Set("trace", filepath.Base(t.Source))
	case !t.Capture.Written():
		q.Set("capture", filepath.Base(t.Source))
	}
	if t.Capture != nil && t.Capture.Index() > 0 && !t.Playing {
		q.Set("packet", strconv.Itoa(t.Capture.Index()+1))
	}
	if t.Pinned != nil {
		q.Set("pin", pack(t.Pinned.Text()))
	}
	if t.Steps.Predict || t.Lesson != nil && t.Lesson.SetupOf(t.Lesson.At).Predict {
		q.Set("predict", strconv.FormatBool(t.Steps.Predict))
	}
	for name, value := range t.Flags() {
		q.Set(name, value)
	}
	if t.Stage != SideBySide && slices.Contains(namedStages, t.Stage) {
		q.Set("stage", string(t.Stage))
	}
	if l := t.Lesson; l != nil && l.Listed() {
		q.Set("lesson", l.Name)
		q.Set("page", strconv.Itoa(l.At+1))
	}
	if t.Doc.Schema != nil {
		t.addSchema(q)
	}
	return strings.ReplaceAll(q.Encode(), "%3D", "=")
}

// LeftOut lists what is on show and does not travel in a link.
func (t *Tab) LeftOut() (things []string) {
	for _, thing := range []struct {
		name string
		out  bool
	}{
		{"your trace", t.Motion != nil && !t.IsScene},
		{"your capture", t.Capture != nil && !isSample(t.Source) && !t.Capture.Written()},
		{"your lesson (serve puts one on a site)", t.Lesson != nil && !t.Lesson.Listed()},
		{"the text since its last valid state", t.Doc.Broken != nil},
		{"flipped bits", len(t.View.Flipped) > 0},
		{"the guesses made", t.Steps.Guess.Made || len(t.Steps.CodesRight) > 0},
		{"the search's results", t.Motion != nil && t.Motion.Search.Found() != nil},
	} {
		if thing.out {
			things = append(things, thing.name)
		}
	}
	return things
}

// addSchema names a schema that the other end has, with the edits since. Any other goes whole.
func (t *Tab) addSchema(q url.Values) {
	d := &t.Doc
	base, isPreset := assets.Preset(d.Name())
	if sample, ok := samples.Find(t.Source); ok && d.Name() == sample.Name {
		base = sample.Schema
	} else if l := t.Lesson; l != nil && l.Listed() && d.Name() == l.Name {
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
