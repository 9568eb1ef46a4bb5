// Package tracefile reads logs of motion as engines write them and spreadsheets
// save them. Both syntaxes, tables and JSON Lines, are first read into a sheet of
// text. Its columns are then given roles, and only then parsed, so that a whole
// column can settle what one cell leaves open.
package tracefile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxBytes     = 512 << 20
	maxLineBytes = 16 << 20
	maxColumns   = 1000
	maxRows      = 6_000_000
	maxCells     = 50_000_000
	// A trace must begin within this many lines and bytes.
	maxPreamble      = 2000
	maxPreambleBytes = 1 << 20
)

// Options settles what a file leaves open.
type Options struct {
	// Columns maps a role to the file's name for it.
	Columns map[string]string
	// PreferFrames picks frame numbers where there are times as well.
	PreferFrames bool
}

// A File is a trace as numbers.
type File struct {
	Rows    []Row
	Columns []Column
	// Numbered says that times are frame numbers.
	Numbered bool
	// Changes says that an entity without a row is unchanged, not gone.
	Changes bool
	Notes   []string
}

// A Row is one entity at one time. With no ID it only marks the time.
type Row struct {
	Time    float64
	ID      string
	Line    int32
	Removed bool
}

// A Column is named by its motion role, or else as in the file.
type Column struct {
	Name string
	// Values has a number for each Row, NaN where the cell is blank.
	Values []float64
}

var errNoTrace = errors.New("found no trace: it needs a header such as time,id,x,y with rows of numbers under it, or a JSON object on each line")

// Read parses a whole trace.
func Read(r io.Reader, o Options) (*File, error) {
	mapping, err := NewMapping(o.Columns)
	if err != nil {
		return nil, err
	}
	data, err := readAtMost(r, maxBytes)
	if err != nil {
		return nil, err
	}
	s, err := readSheet(decodeText(data), mapping)
	if err != nil {
		return nil, err
	}
	return s.interpret(mapping, o.PreferFrames)
}

// readAtMost joins its pieces only at the end, so that a refusal takes no more memory than the limit.
func readAtMost(r io.Reader, limit int) ([]byte, error) {
	const pieceBytes = 1 << 20
	var pieces [][]byte
	for size := 0; size <= limit; size += pieceBytes {
		buffer := bytes.NewBuffer(make([]byte, 0, pieceBytes+bytes.MinRead))
		_, err := buffer.ReadFrom(io.LimitReader(r, pieceBytes))
		piece := buffer.Bytes()
		if size+len(piece) > limit {
			break
		}
		if pieces = append(pieces, piece); err != nil || len(piece) < pieceBytes {
			return bytes.Join(pieces, nil), err
		}
	}
	return nil, fmt.Errorf("the trace is past the limit of %d MiB; log a shorter stretch", limit>>20)
}

func readSheet(text string, m Mapping) (*sheet, error) {
	if startsWithZeros(text) {
		return nil, errors.New("this has zero bytes, as UTF-16 without a byte order mark does; save it as UTF-8")
	}
	for number, line := range lines(text) {
		if len(line) > maxLineBytes {
			return nil, fmt.Errorf("line %d is past the limit of %d MiB a line", number, maxLineBytes>>20)
		}
	}
	head := preamble(text)
	h, isTable := findHeader(head, m)
	switch {
	case isTable && h.roles >= 2:
		return readTable(text, h)
	case hasJSONRecords(head, m):
		return readJSONLines(text, m)
	case isJSONDocument(text):
		return nil, errors.New("this JSON is not one object a line; convert an array with jq -c '.[]', or indented objects with jq -c")
	case isTable:
		return readTable(text, h)
	}
	return nil, errNoTrace
}

// Sniff reports whether the start of a file is meant as a trace.
func Sniff(head []byte) bool {
	text := decodeText(head)
	if startsWithZeros(text) {
		return false
	}
	first := preamble(text)
	_, isTable := findHeader(first, nil)
	return isTable || hasJSONRecords(first, nil) || isJSONDocument(text)
}

// startsWithZeros tells what is no text. A capture may carry a game's JSON, but it has a zero byte early on.
func startsWithZeros(text string) bool {
	const magicBytes = 16
	return strings.ContainsRune(text[:min(len(text), magicBytes)], 0)
}

// decodeText returns text with no byte order mark and only \n between lines.
// Bytes that are not UTF-8 pass through, so ids in a code page stay distinct.
func decodeText(data []byte) string {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // these decoders never fail
	text := strings.TrimRight(string(data), "\x1a")
	for _, swap := range [][2]string{{"\ufeff", ""}, {"\r\r\n", "\n"}, {"\r\n", "\n"}, {"\r", "\n"}} {
		text = strings.ReplaceAll(text, swap[0], swap[1])
	}
	return text
}

// lines numbers the lines of a text from 1.
func lines(text string) iter.Seq2[int32, string] {
	return func(yield func(int32, string) bool) {
		var number int32
		for line := range strings.SplitSeq(text, "\n") {
			if number++; !yield(number, line) {
				return
			}
		}
	}
}

// preamble returns the lines in which to look for the start of the trace.
func preamble(text string) []string {
	var head []string
	size := 0
	for number, line := range lines(text) {
		if number > maxPreamble || size > maxPreambleBytes {
			break
		}
		head = append(head, line)
		size += len(line)
	}
	return head
}
