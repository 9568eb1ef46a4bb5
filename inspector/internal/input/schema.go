package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"bitlens/assets"
	"bitlens/codec/schema"
)

// Schema reads a preset or a file, and applies settings such as x.bits=10. An
// empty name is the default preset.
func Schema(name string, sets []string) (*schema.Schema, error) {
	name = cmp.Or(name, assets.DefaultPreset)
	text, _, err := SchemaText(name)
	if err != nil {
		return nil, err
	}
	s, err := schema.Parse(name, text)
	if err != nil {
		return nil, err
	}
	edits, err := Edits(sets)
	if err != nil {
		return nil, err
	}
	return s.Apply(edits...)
}

// Edits parses settings such as x.bits=10.
func Edits(sets []string) ([]schema.Edit, error) {
	edits := make([]schema.Edit, len(sets))
	for i, set := range sets {
		var err error
		if edits[i], err = schema.ParseEdit(set); err != nil {
			return nil, err
		}
	}
	return edits, nil
}

// SchemaText returns the text of a preset, or else of a file.
func SchemaText(name string) (text []byte, isFile bool, err error) {
	if text, ok := assets.Preset(name); ok {
		return text, false, nil
	}
	text, err = ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s is neither a file nor a preset; the presets are %s", name, strings.Join(assets.Presets(), ", "))
	}
	return text, true, err
}

// ReadFile is [ReadAll] of a file.
func ReadFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return ReadAll(f)
}

// ReadAll reads a schema or a lesson. It stops well past what their parsers
// take, so that they are the ones to refuse a huge file.
func ReadAll(r io.Reader) ([]byte, error) { return io.ReadAll(io.LimitReader(r, 1<<20)) }
