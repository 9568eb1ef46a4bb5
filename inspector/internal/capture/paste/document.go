package paste

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"
)

const (
	maxJSONDepth    = 256
	maxRecordFields = 65536
)

var errRecordLimit = fmt.Errorf("a frame is over the limit of %d fields or %d MiB", maxRecordFields, maxLine>>20)

var (
	harStart       = regexp.MustCompile(`^\{"log":\{`)
	wiresharkStart = regexp.MustCompile(`^\[?\{"(_index":|_source":|_score":|layers":\{|index":\{|timestamp":"\d+","layers")`)
)

// documentForm tells HAR and Wireshark's JSON by their first key, which may be on a later line.
func documentForm(t *text, first line) string {
	var seen []line
	defer func() { t.putBack(seen...) }()
	squeeze := func(l line) string { return strings.Join(strings.Fields(l.text[:min(len(l.text), maxLabel)]), "") }
	start := squeeze(first)
	for start == "[" || start == "{" || start == "[{" {
		l, ok := t.nextWithText()
		if !ok {
			break
		}
		seen, start = append(seen, l), start+squeeze(l)
	}
	switch {
	case harStart.MatchString(start):
		return HAR
	case wiresharkStart.MatchString(start):
		return WiresharkJSON
	}
	return ""
}

// A document walks JSON of any size, keeping repeated keys in their order.
type document struct {
	text    *text
	decoder *json.Decoder
	line    int
	rest    string // of the line, not yet given to the decoder
	started bool
	notUTF8 bool
	failed  bool

	open    []json.Delim // brackets
	keys    []string     // that lead to the value, passing over arrays
	wantKey bool
	value   string
	closed  bool // the value is an object that has just ended
}

func newDocument(t *text) *document {
	d := &document{text: t}
	d.decoder = json.NewDecoder(d)
	d.decoder.UseNumber()
	return d
}

// Read gives no more than a line at a time, so that an error is on the latest.
func (d *document) Read(b []byte) (int, error) {
	for d.rest == "" {
		l, ok := d.text.nextWithText()
		if !ok {
			return 0, io.EOF
		}
		if d.started = d.started || l.text[0] == '{' || l.text[0] == '['; d.started {
			d.line, d.rest = l.number, strings.Trim(l.raw, " \t\u00a0\ufeff\x1a")+"\n"
			d.notUTF8 = d.notUTF8 || !utf8.ValidString(l.raw)
		}
	}
	n := copy(b, d.rest)
	d.rest = d.rest[n:]
	return n, nil
}

// key returns the key that is up objects above the value.
func (d *document) key(up int) string {
	if up >= len(d.keys) {
		return ""
	}
	return d.keys[len(d.keys)-1-up]
}

// next moves to the next string, number or end of an object.
func (d *document) next() bool {
	for !d.failed {
		token, err := d.decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && len(d.open) == 0:
			return false
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			d.fail(errors.New("the JSON is cut short"))
		case err != nil:
			d.fail(fmt.Errorf("the JSON is damaged, and nothing after this is read: %w", err))
		case len(d.open) > maxJSONDepth:
			d.fail(fmt.Errorf("the JSON is over the limit of %d levels", maxJSONDepth))
		case d.take(token):
			return true
		}
	}
	return false
}

func (d *document) fail(err error) {
	d.text.fault(d.line, err)
	d.failed = true
}

func (d *document) take(token json.Token) (isValue bool) {
	d.value, d.closed = "", false
	switch token := token.(type) {
	case json.Delim:
		switch token {
		case '{':
			d.open, d.keys = append(d.open, token), append(d.keys, "")
		case '[':
			d.open = append(d.open, token)
		case '}':
			d.keys, d.closed = d.keys[:len(d.keys)-1], true
			fallthrough
		default:
			d.open = d.open[:len(d.open)-1]
		}
		isValue = d.closed
	case string:
		if d.wantKey {
			d.keys[len(d.keys)-1], d.wantKey = token, false
			return false
		}
		d.value, isValue = token, true
	case json.Number:
		d.value, isValue = string(token), true
	}
	d.wantKey = len(d.open) > 0 && d.open[len(d.open)-1] == '{'
	return isValue
}

// checkText refuses a message's text if the decoder had to replace bytes of it.
func (d *document) checkText(s string) error {
	if d.notUTF8 && strings.ContainsRune(s, utf8.RuneError) {
		return errors.New("a message's text is not UTF-8, so its bytes are unknown; save the file as UTF-8")
	}
	return nil
}
