package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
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
	s, err := schema.Load(name, text, ReadFile)
	if faults, ok := errors.AsType[schema.Errors](err); ok && (isProto(name) || strings.HasPrefix(name, overPrefix)) {
		// The text was made for the name, so its lines mean nothing to the user.
		return nil, errors.New(strings.TrimSuffix(faults[0].Message+"; "+faults[0].Hint, "; "))
	} else if err != nil {
		return nil, err
	}
	edits, err := Edits(sets)
	if err != nil {
		return nil, err
	}
	return s.Apply(edits...)
}

func isProto(name string) bool { return strings.EqualFold(filepath.Ext(name), ".proto") }

// overPrefix starts the name of the schema that shows a transport's messages as bytes.
const overPrefix = "over:"

// Over returns the name and the settings of a schema, once --over has put a
// transport under it. With no schema, the transport's messages are bytes.
func Over(transport, name string, sets []string) (string, []string) {
	if transport == "" {
		return name, sets
	}
	_, preset := assets.Preset(transport)
	if _, err := os.Stat(transport); !preset && err == nil {
		transport, _ = filepath.Abs(transport) // it fails only with no working folder, and then so does reading
	}
	if name == "" {
		return overPrefix + transport, sets
	}
	return name, append([]string{"over=" + strconv.Quote(transport)}, sets...)
}

// Bare returns the text of a schema that shows a transport's messages as bytes.
func Bare(transport string) []byte {
	return fmt.Appendf(nil, "version: 1\nover: %q\nfields:\n  - {name: message, type: bytes, size: end}\n", transport)
}

// ForProto returns the text of a schema that reads messages with a .proto file.
func ForProto(file string) []byte {
	return fmt.Appendf(nil, "version: 1\nfields:\n  - {name: message, type: protobuf, file: %q}\n", file)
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

// SchemaText returns the text of a preset, of a schema made for a name from
// [Over] or for a .proto file, or else of a file.
func SchemaText(name string) (text []byte, isFile bool, err error) {
	if text, ok := assets.Preset(name); ok {
		return text, false, nil
	}
	if transport, ok := strings.CutPrefix(name, overPrefix); ok {
		return Bare(transport), false, nil
	}
	if text, err = ReadFile(name); err == nil && isProto(name) {
		return ForProto(filepath.Base(name)), false, nil
	}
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
