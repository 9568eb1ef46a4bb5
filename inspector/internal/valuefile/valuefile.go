// Package valuefile reads the JSON Lines that the encode command takes: bare
// values, or the lines that decode prints.
package valuefile

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"unicode/utf8"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/input"
)

const maxLine = 16 << 20 // bytes

// A Line is one packet to encode.
type Line struct {
	Number int
	// Values is a JSON object. It is nil where decode had no schema, and Data
	// then holds the packet.
	Values   []byte
	Data     []byte
	Time     *float64
	Src, Dst netip.AddrPort
	// Partial is the key, if any, by which decode says that values are lacking.
	Partial string
	// Unread counts the bytes that decode found after the values.
	Unread int
}

// A Reader reads lines for one schema.
type Reader struct {
	schema *schema.Schema
	lines  *input.Lines
	number int
}

// NewReader reads text with any line ends.
func NewReader(r io.Reader, s *schema.Schema) *Reader {
	return &Reader{schema: s, lines: input.NewLines(r, maxLine)}
}

// Next returns the next line that is not blank, or [io.EOF]. With any other
// error the line has only its Number.
func (r *Reader) Next() (Line, error) {
	for r.lines.Scan() {
		r.number++
		// Files that were joined keep their byte order marks, and DOS ends them with ^Z.
		if text := bytes.Trim(r.lines.Bytes(), " \t\f\x1a\u00a0\ufeff"); len(text) > 0 {
			line, err := r.parse(text)
			line.Number = r.number
			return line, err
		}
	}
	switch err := r.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return Line{Number: r.number + 1}, fmt.Errorf("the line is past the limit of %d MiB", maxLine>>20)
	case err != nil:
		return Line{Number: r.number + 1}, err
	}
	return Line{}, io.EOF
}

func (r *Reader) parse(text []byte) (Line, error) {
	if bytes.IndexByte(text, 0) >= 0 {
		return Line{}, input.ErrZeros
	}
	if !utf8.Valid(text) {
		return Line{}, errors.New("this is not UTF-8 text; encode reads JSON Lines saved as UTF-8 or UTF-16")
	}
	const form = "write each packet as one JSON object on a line of its own"
	if text[0] != '{' {
		return Line{}, errors.New("this is not a JSON object; " + form)
	}
	var keys map[string]json.RawMessage
	if err := json.Unmarshal(text, &keys); err != nil {
		return Line{}, fmt.Errorf("%w; %s", err, form)
	}
	if !r.isEnvelope(keys) {
		return Line{Values: bytes.Clone(text)}, nil
	}
	return openEnvelope(keys)
}

// isEnvelope tells decode's lines from bare values, whose fields may have any name.
func (r *Reader) isEnvelope(keys map[string]json.RawMessage) bool {
	if keys["values"] == nil && (keys["hex"] == nil || keys["n"] == nil) {
		return false
	}
	return slices.ContainsFunc([]string{"values", "hex", "n"}, func(key string) bool {
		return keys[key] != nil && !slices.ContainsFunc(r.schema.Root.Fields, func(f *schema.Field) bool { return f.Name == key })
	})
}

func openEnvelope(keys map[string]json.RawMessage) (Line, error) {
	line := Line{Values: keys["values"]}
	var digits string
	for _, key := range []struct {
		name, form string
		into       any
	}{
		{"time", "a number of seconds", &line.Time},
		{"src", `an address such as "10.0.0.1:7777"`, &line.Src},
		{"dst", `an address such as "10.0.0.2:5000"`, &line.Dst},
		{"unread", "a number of bytes", &line.Unread},
		{"hex", "a string", &digits},
	} {
		if raw := keys[key.name]; raw != nil && json.Unmarshal(raw, key.into) != nil {
			return Line{}, fmt.Errorf("%s is %.60s; write %s", key.name, raw, key.form)
		}
	}
	for _, key := range []string{"missing", "unresolved", "error"} {
		if raw := keys[key]; raw != nil && string(raw) != "null" {
			line.Partial = key
		}
	}
	if line.Values == nil {
		var err error
		if line.Data, err = hex.DecodeString(digits); err != nil {
			return Line{}, errors.New("hex must be pairs of hex digits")
		}
	}
	return line, nil
}
