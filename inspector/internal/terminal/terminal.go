// Package terminal makes text safe and readable on a terminal.
package terminal

import (
	"os"
	"runtime"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

// Is reports whether a person is looking at f.
func Is(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// HasColour reports whether colour codes may be written to f.
func HasColour(f *os.File) bool {
	if runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == "" && os.Getenv("TERM_PROGRAM") == "" {
		return false // the old console prints the codes
	}
	return Is(f) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// Escape spells out, as Go would, whatever a terminal could act on or hide.
func Escape(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if strconv.IsPrint(r) && (r != utf8.RuneError || size > 1) {
			out.WriteString(text[:size])
		} else {
			quoted := strconv.Quote(text[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		}
		text = text[size:]
	}
	return out.String()
}
