package schema

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text copied from a web page or a chat has no-break spaces, which look like
// spaces and which YAML takes for letters.
var (
	noBreakSpace      = regexp.MustCompile(`[\x{a0}\x{2007}\x{202f}]`)
	noBreakSeparating = regexp.MustCompile(`(?m)^(?:[^#\n]*?[:,{-])? *[\x{a0}\x{2007}\x{202f}]`)
)

// blameNoBreakSpace replaces an error that plain spaces would not have caused.
func (l *library) blameNoBreakSpace(file, text string, err error) error {
	at := noBreakSpace.FindStringIndex(text)
	if at == nil {
		return err
	}
	if _, plain := l.parse(file, []byte(noBreakSpace.ReplaceAllString(text, " "))); plain != nil && plain.Error() == err.Error() {
		return err
	}
	if likelier := noBreakSeparating.FindStringIndex(text); likelier != nil {
		at = likelier
	}
	space, _ := utf8.DecodeLastRuneInString(text[:at[1]])
	before := text[:at[1]]
	return Errors{{
		File: file, Line: 1 + strings.Count(before, "\n"), Column: utf8.RuneCountInString(before[strings.LastIndex(before, "\n")+1:]),
		Message: fmt.Sprintf("this line has a no-break space (%U), as text copied from a web page often does", space),
		Hint:    "replace them all with plain spaces",
	}}
}

// printable tells whether a name can be shown as it is, on one line.
func printable(name string) bool {
	return name != "" && len(name) <= maxName && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsPrint(r) || r == unicode.ReplacementChar
	})
}
