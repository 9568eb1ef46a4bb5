// Package yamldoc reads a schema's YAML as text with positions, under limits,
// and edits that text so that comments and spacing stay.
package yamldoc

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on input, all well above real use.
const (
	maxText    = 256 << 10 // bytes
	maxNesting = 64        // lists and mappings within each other
	maxNodes   = 100_000   // values, with aliases expanded
	maxKeys    = 4096      // of one mapping
	maxKeyPath = 1024      // bytes of the keys that lead to a value
)

// A Document is the text of a file. The parser sees UTF-8 with line feeds, since
// it misreads anything else. A copy can be edited without changing the original.
type Document struct {
	text string
	root *Node // of text, or nil until it is needed

	encoding encoding.Encoding
	newline  string
}

// byMark has the encodings in which to save a file again, by its first two bytes.
var byMark = map[string]encoding.Encoding{
	"\xef\xbb": unicode.UTF8BOM,
	"\xff\xfe": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"\xfe\xff": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// Read takes a file's bytes. Its errors, and those of Root, are of type [*Error].
func Read(raw []byte) (Document, error) {
	if len(raw) > maxText {
		return Document{}, start.Errorf("the schema is past the size limit of %d KiB", maxText>>10)
	}
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(raw)) // it replaces what is invalid
	if strings.Contains(text, "\x00") {
		return Document{}, start.Errorf("this has zero bytes, as UTF-16 without a byte order mark does; save it as UTF-8")
	}
	d := Document{encoding: cmp.Or(byMark[string(raw[:min(2, len(raw))])], encoding.Nop), newline: "\n"}
	if strings.Contains(text, "\r\n") {
		d.newline = "\r\n"
	} else if strings.Contains(text, "\r") {
		d.newline = "\r"
	}
	d.text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	return d, nil
}

// Text returns the document as the parser sees it.
func (d *Document) Text() string { return d.text }

// Bytes returns the document in the encoding and with the line ends that it came in.
func (d *Document) Bytes() ([]byte, error) {
	return d.encoding.NewEncoder().Bytes([]byte(strings.ReplaceAll(d.text, "\n", d.newline)))
}

// Root returns the parsed text, which must not be changed.
func (d *Document) Root() (root *Node, err error) {
	if d.root == nil {
		d.root, err = parseYAML(d.text)
	}
	return d.root, err
}

// An Error is a fault at a place in the text, counted from 1.
type Error struct {
	Line, Column int
	Message      string
}

func (e *Error) Error() string { return e.Message }

// start stands for a document that has no nodes to blame.
var start = &Node{Line: 1, Column: 1}

// Errorf returns an [*Error] at the node.
func (n *Node) Errorf(format string, args ...any) error {
	return &Error{max(n.Line, 1), max(n.Column, 1), fmt.Sprintf(format, args...)}
}

func errorAt(t *token.Token, format string, args ...any) error {
	return (&Node{Line: t.Position.Line, Column: t.Position.Column}).Errorf(format, args...)
}
