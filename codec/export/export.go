// Package export writes a schema as source code: a codec in Go, TypeScript or
// C#, or a Wireshark dissector in Lua. The code gives the same bytes and the
// same values as package schema, and depends on nothing.
//
// One walk over the schema (decode.go, encode.go, changes.go) decides what the
// code does. A language only says how each step is spelled, in a table of
// forms. A step that has no form is a call into the language's file under
// runtime/, of which only the pieces that are called are written out.
package export

import (
	"fmt"
	"strings"

	"bitlens/codec/schema"
)

// Options adjust the exported code. The zero value is ready to use.
type Options struct {
	// Port is the UDP port that a dissector claims. With 0 it is only offered under Decode As.
	Port int
	// Package is the Go package or the C# namespace. The default comes from the schema's name.
	Package string
}

var languages = []*language{&golang, &typescript, &csharp, &lua}

// Languages returns the names that [Generate] takes.
func Languages() []string {
	var names []string
	for _, l := range languages {
		names = append(names, l.name)
	}
	return names
}

// Generate returns one source file for a schema. What the language cannot
// express is an error that names the field.
func Generate(s *schema.Schema, lang string, o Options) ([]byte, error) {
	for _, l := range languages {
		if l.name == lang {
			return newGenerator(s, l, o).file()
		}
	}
	return nil, fmt.Errorf("there is no language %q; use one of %s", lang, strings.Join(Languages(), ", "))
}

// FileName returns a name for the file that [Generate] writes. It never holds a directory.
func FileName(s *schema.Schema, lang string) string {
	switch name := title(s); lang {
	case "go": // an ending such as _test or _linux would leave the file out of a build
		return strings.ToLower(pascal(name)) + ".go"
	case "cs":
		return pascal(name) + ".cs"
	default:
		return snake(name) + "." + snake(lang)
	}
}

func title(s *schema.Schema) string {
	if s.Name == "" {
		return "protocol"
	}
	return s.Name
}
