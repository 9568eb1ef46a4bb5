// Package tracefile reads logs of motion as engines write them and spreadsheets
// save them. Every syntax (tables, JSON Lines, key=value lines) streams into a
// sheet of columns. The columns are then given roles, and only then are doubtful
// cells settled, so that a whole column can decide what one cell leaves open.
// Last, the reading is checked against the motion that it yields.
package tracefile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
)

const (
	maxBytes     = 512 << 20
	maxLineBytes = 16 << 20
	maxColumns   = 1000
	maxRows      = 6_000_000
	maxCells     = 50_000_000
	// A trace must begin within this many lines and bytes.
	maxPreamble      = 100_000
	maxPreambleBytes = 16 << 20
)

// Options settles what a file leaves open.
type Options struct {
	// Columns holds the pairs of --map.
	Columns map[string]string
	// PreferFrames picks frame numbers where there are times as well.
	PreferFrames bool
}

// A File is a trace as numbers. A row is one entity at one time.
type File struct {
	// Entities has each row's index in IDs, or -1 if the row only marks a time.
	Entities []int32
	IDs      []string
	// Times are seconds since Start on the log's clock, or else frame numbers.
	Times Numbers
	Start float64
	// Removed is above 0 in a row from which its entity is gone.
	Removed Numbers
	Columns []Column
	Lines   Lines
	// Clock and Identity say where Times and Entities came from. They have no Values.
	Clock, Identity Column
	// Numbered says that times are frame numbers.
	Numbered bool
	// Changes says that an entity without a row is unchanged, not gone.
	Changes bool
	// Staggered says that the rows of one frame may each have a time of their own.
	Staggered bool
	// EulerOrder is the user's, such as "yxz", or empty.
	EulerOrder string
	Notes      []string
}

// A Column is a quantity that entities have.
type Column struct {
	// Name is a motion role, or else the name by which a schema's field is fed.
	Name string
	// Title is the column's name in the file.
	Title string
	// Unit is empty where neither the file nor the user gave one.
	Unit string
	// Angle is heading, yaw, pitch, roll, or the axis of an Euler angle; else empty.
	Angle  string
	Values *Numbers
}

var errNoTrace = errors.New("found no trace: it needs a header such as time,id,x,y with rows of numbers under it, " +
	"or on each line a JSON object or pairs such as x=1.5")

// Read parses a whole trace.
func Read(r io.Reader, o Options) (*File, error) {
	c, err := newChoices(o)
	if err != nil {
		return nil, err
	}
	t, err := openText(r)
	if err != nil {
		return nil, err
	}
	defer t.close()
	read, err := recognise(t, c.Mapping)
	var s *sheet
	if err == nil {
		s, err = read()
	}
	if t.err != nil {
		return nil, t.err
	} else if err != nil {
		return nil, err
	}
	if t.cutShort {
		s.note("the compressed file is cut short after line %d", t.number)
	}
	return interpret(s, c)
}

// Sniff reports whether the start of a file is meant as a trace.
func Sniff(head []byte) bool {
	t, err := openText(bytes.NewReader(head))
	if err != nil {
		return errors.Is(err, errSpreadsheet)
	}
	defer t.close()
	_, err = recognise(t, nil)
	return err == nil || errors.Is(err, errJSONDocument)
}

var (
	errJSONDocument = errors.New("this JSON is not one object a line; convert an array with jq -c '.[]', or indented objects with jq -c")
	errZeros        = errors.New("this has zero bytes, as UTF-16 without a byte order mark does; save it as UTF-8")
)

// recognise finds the syntax, and returns its reader. It searches a window of
// lines at a time, so that a trace that starts at once is found at once.
func recognise(t *text, m Mapping) (read func() (*sheet, error), err error) {
	for start := 0; ; {
		head, last := t.window(start)
		if start == 0 && startsWithZeros(head) {
			return nil, errZeros
		}
		h, isTable := findHeader(head, m)
		h.line += int32(start)
		table := func() (*sheet, error) { return readTable(t, h) }
		if isTable && h.roles >= 2 {
			return table, nil
		}
		hasMotion, hasNumbers := surveyJSON(head, m)
		records := func() (*sheet, error) { return readJSONLines(t, head, m) }
		switch {
		case hasMotion:
			return records, nil
		case hasPairs(head, m):
			return func() (*sheet, error) { return readPairs(t, m) }, nil
		case read != nil:
		// Unknown names may be settings above the trace, so they are a last resort.
		case hasNumbers:
			read = records
		case start == 0 && isJSONDocument(head):
			return nil, errJSONDocument
		case isTable:
			read = table
		}
		switch start += (len(head) + 1) / 2; {
		case !last:
		case read != nil:
			return read, nil
		case t.previewFull():
			return nil, fmt.Errorf("%w, within the limit of %d lines and %d MiB", errNoTrace, maxPreamble, maxPreambleBytes>>20)
		default:
			return nil, errNoTrace
		}
	}
}

// startsWithZeros tells what is no text. A capture may carry a game's JSON, but it has a zero byte early on.
func startsWithZeros(head []string) bool {
	const magicBytes = 16
	start := strings.Join(head[:min(len(head), magicBytes)], "\n")
	return strings.ContainsRune(start[:min(len(start), magicBytes)], 0)
}
