// Package input tells what a name, a file or a paste holds, by its content.
package input

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"bitlens/scenes"
)

// Kind is what an Input holds.
type Kind int

// The kinds of input.
const (
	Scene Kind = iota
	Trace
	Capture // or anything else, which the reader of captures then refuses
)

// An Input is a scene, or an open file or stream, which its user must close.
type Input struct {
	io.ReadCloser
	Name string
	Size int64 // in bytes, or 0 if unknown
	Kind Kind
	// Head is the first bytes, until they are read. It is empty if the kind was given.
	Head []byte
}

// SceneNames lists the built-in scenes, the default first.
func SceneNames() []string {
	var names []string
	for _, scene := range scenes.List() {
		names = append(names, scene.Name)
	}
	return names
}

// IsScene tells whether a name is that of a built-in scene.
func IsScene(name string) bool { return slices.Contains(SceneNames(), name) }

// Open opens a scene by name, a file, or "-" for stdin. An empty name is the
// default scene. With isCapture, the name and the content are not looked at.
func Open(name string, stdin io.Reader, isCapture bool) (*Input, error) {
	in := &Input{ReadCloser: io.NopCloser(stdin), Name: name, Kind: Capture}
	switch {
	case name == "-":
		in.Name = "standard input"
	case !isCapture && (name == "" || IsScene(name)):
		in.Name, in.Kind = cmp.Or(name, SceneNames()[0]), Scene
		return in, nil
	default:
		f, err := os.Open(name)
		if errors.Is(err, fs.ErrNotExist) && !isCapture {
			return nil, fmt.Errorf("%s is neither a file nor a scene; the scenes are %s", name, strings.Join(SceneNames(), ", "))
		} else if err != nil {
			return nil, err
		}
		in.ReadCloser = f
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			in.Size = info.Size()
		}
	}
	if isCapture {
		return in, nil
	}
	return New(in.Name, in.ReadCloser, in.Size)
}

// New tells a trace from a capture. It looks at no more than has arrived, so
// that a live stream is not held up. If it fails, it closes r.
func New(name string, r io.ReadCloser, size int64) (*Input, error) {
	buffered := bufio.NewReaderSize(r, 64<<10)
	if _, err := buffered.Peek(1); err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.Join(err, r.Close())
	}
	in := &Input{Name: name, Size: size, Kind: Capture}
	in.ReadCloser = struct {
		io.Reader
		io.Closer
	}{buffered, r}
	if in.Head, _ = buffered.Peek(buffered.Buffered()); scenes.IsTrace(in.Head) {
		in.Kind = Trace
	}
	return in, nil
}

var (
	lessonText = regexp.MustCompile(`(?m)^pages\s*:`)
	schemaText = regexp.MustCompile(`(?m)^[ \t]*(fields|bit_order)\s*:|^\s*\{[^{}]*"?fields"?\s*:`)
)

// IsLesson tells whether the input is meant as a lesson.
func (in *Input) IsLesson() bool { return lessonText.Match(TextOf(in.Head)) }

// IsSchema tells whether the input is meant as a schema.
func (in *Input) IsSchema() bool {
	extension := strings.ToLower(filepath.Ext(in.Name))
	return !in.IsLesson() && (schemaText.Match(TextOf(in.Head)) || extension == ".yaml" || extension == ".yml")
}
