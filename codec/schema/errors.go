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

// textError is a fault in a schema's text.
type textError struct {
	file    string
	line    int
	field   string
	message string
}

func (e *textError) Error() string {
	where := fmt.Sprintf("%s:%d: ", e.file, max(e.line, 1))
	if e.field != "" {
		where += e.field + ": "
	}
	return where + e.message
}

func errorAt(line int, format string, args ...any) error {
	return &textError{line: line, message: fmt.Sprintf(format, args...)}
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
