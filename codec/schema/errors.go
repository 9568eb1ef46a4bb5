package schema

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// A PacketError is a packet that does not fit its schema, or values that do not.
type PacketError struct {
	Path    string // such as entities[1].y
	Bit     int    // where that field begins
	Message string
}

func (e *PacketError) Error() string {
	return fmt.Sprintf("%s at bit %d: %s", e.Path, e.Bit, e.Message)
}

// An Error is one fault in a schema's text.
type Error struct {
	File         string
	Line, Column int    // from 1; the column counts characters
	Path         string // of the field, or empty
	Message      string
	Hint         string // what to do, or empty
}

func (e *Error) Error() string {
	text := fmt.Sprintf("%s:%d: ", e.File, e.Line)
	if e.Path != "" {
		text += e.Path[strings.LastIndex(e.Path, ".")+1:] + ": "
	}
	if text += e.Message; e.Hint != "" {
		text += "; " + e.Hint
	}
	return text
}

// Errors are all the faults of a schema, in the order of its text.
type Errors []*Error

func (list Errors) Error() string {
	lines := make([]string, len(list))
	for i, e := range list {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}

// suggest ends a message about an unknown word with the nearest known one, or with them all.
func suggest(word string, known []string) string {
	best, least := "", len(word)/2+1
	if len(word) <= maxName {
		for _, k := range known {
			if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(k)); d < least {
				best, least = k, d
			}
		}
	}
	switch {
	case best != "":
		return fmt.Sprintf("; did you mean %q?", best)
	case len(known) == 0:
		return ""
	case len(known) > 30:
		known = append(known[:30:30], "...")
	}
	return "; use one of " + strings.Join(known, ", ")
}
