// Package workspace is what is open in the inspector, what is selected and
// what has been edited. It draws nothing, so it is tested without a display.
// The commands load their inputs through it too, and so agree with the window.
package workspace

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"bitlens/assets"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/scenes"
)

// Start is what the command line asks the window to open.
type Start struct {
	Input    *Input // nil for the default scene
	Schema   string // a preset or a file
	Sets     []string
	Settings Settings
	Capture  capture.Options
	Skip     int
	Filter   string
	Tap      *capture.Tap
	Lesson   string
	// ChooseLesson opens the list of lessons.
	ChooseLesson bool
}

// LoadSchema reads a preset or a file, and applies settings such as x.bits=10.
// An empty name is the default preset.
func LoadSchema(name string, sets []string) (*schema.Schema, error) {
	name = cmp.Or(name, assets.DefaultPreset)
	text, _, err := readSchema(name)
	if err != nil {
		return nil, err
	}
	s, err := schema.Parse(name, text)
	if err != nil {
		return nil, err
	}
	return applySets(s, sets)
}

func applySets(s *schema.Schema, sets []string) (*schema.Schema, error) {
	edits, err := parseEdits(sets)
	if err != nil {
		return nil, err
	}
	return s.Apply(edits...)
}

func parseEdits(sets []string) ([]schema.Edit, error) {
	edits := make([]schema.Edit, len(sets))
	for i, set := range sets {
		var err error
		if edits[i], err = schema.ParseEdit(set); err != nil {
			return nil, err
		}
	}
	return edits, nil
}

// enoughText is more than the parser takes, so it is the one to refuse a huge file.
const enoughText = 1 << 20

func readSchema(name string) (text []byte, isFile bool, err error) {
	if text, ok := assets.Preset(name); ok {
		return text, false, nil
	}
	text, err = readFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s is neither a file nor a preset; the presets are %s", name, strings.Join(assets.Presets(), ", "))
	}
	return text, true, err
}

// readFile reads a schema or a lesson.
func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, enoughText))
}

// Kind is what an Input holds.
type Kind int

// The kinds of input.
const (
	Scene Kind = iota
	Trace
	Capture
)

// An Input is a scene, or an open trace or capture.
type Input struct {
	io.Reader
	Name string
	Size int64 // in bytes, or 0 if unknown
	Kind Kind

	head   []byte // its first bytes, valid until it is read
	closer io.Closer
}

// SceneNames lists the built-in scenes, the default first.
func SceneNames() []string {
	var names []string
	for _, scene := range scenes.List() {
		names = append(names, scene.Name)
	}
	return names
}

// OpenInput opens a scene by name, a file, or "-" for stdin, and tells a trace
// from a capture by its content. An empty name is the default scene.
func OpenInput(name string, stdin io.Reader, forceCapture bool) (*Input, error) {
	names := SceneNames()
	switch {
	case name == "-":
		return NewInput("standard input", stdin, 0, forceCapture)
	case !forceCapture && (name == "" || slices.Contains(names, name)):
		return &Input{Reader: strings.NewReader(""), Name: cmp.Or(name, names[0])}, nil
	}
	f, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) && !forceCapture {
		return nil, fmt.Errorf("%s is neither a file nor a scene; the scenes are %s", name, strings.Join(names, ", "))
	} else if err != nil {
		return nil, err
	}
	var size int64
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		size = info.Size()
	}
	in, err := NewInput(name, f, size, forceCapture)
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	in.closer = f
	return in, nil
}

// NewInput tells what r holds. It looks at no more than has arrived, so that a
// live stream is not held up.
func NewInput(name string, r io.Reader, size int64, forceCapture bool) (*Input, error) {
	in := &Input{Reader: r, Name: name, Size: size, Kind: Capture}
	if forceCapture {
		return in, nil
	}
	buffered := bufio.NewReaderSize(r, 64<<10)
	if _, err := buffered.Peek(1); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if in.head, _ = buffered.Peek(buffered.Buffered()); scenes.IsTrace(in.head) {
		in.Kind = Trace
	}
	in.Reader = buffered
	return in, nil
}

// Close closes the file, if there is one.
func (in *Input) Close() error {
	if in.closer == nil {
		return nil
	}
	return in.closer.Close()
}

// Motion returns the scene, or reads the whole trace.
func (in *Input) Motion(s Settings) (scenes.Source, error) {
	if in.Kind == Scene {
		return scenes.New(in.Name, s.Scene())
	}
	if in.Kind == Capture && capture.IsCapture(in.head) {
		return nil, fmt.Errorf("%s holds packets, not motion; `bitlens decode --schema FILE --format csv` turns them into a trace", in.Name)
	}
	return scenes.ReadTrace(in, scenes.TraceOptions{Name: in.Name, FPS: s.FPS, Columns: s.Map, Ground: s.Ground})
}
