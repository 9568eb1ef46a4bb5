// Package report words the results of measure, tune and doctor for a terminal.
// It leaves failed writes for the writer to remember.
package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"bitlens/inspector/internal/terminal"
)

const lineWidth = 80

// paragraph wraps text, and indents its later lines as far as the lead reaches.
func paragraph(w io.Writer, lead, text string) {
	line, indent := lead, strings.Repeat(" ", len(lead))
	for i, word := range strings.Fields(terminal.Escape(text)) {
		switch {
		case i == 0:
			line += word
		case utf8.RuneCountInString(line+word) < lineWidth:
			line += " " + word
		default:
			fmt.Fprintln(w, line)
			line = indent + word
		}
	}
	fmt.Fprintln(w, line)
}

// table aligns its first column on the left and the others on the right.
func table(w io.Writer, rows ...[]string) {
	var widths []int
	for _, row := range rows {
		for i := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			row[i] = terminal.Escape(row[i])
			widths[i] = max(widths[i], utf8.RuneCountInString(row[i]))
		}
	}
	for _, row := range rows {
		line := fmt.Sprintf("%-*s", widths[0], row[0])
		for i, cell := range row[1:] {
			line += fmt.Sprintf("  %*s", widths[i+1], cell)
		}
		fmt.Fprintln(w, strings.TrimRight(line, " "))
	}
	fmt.Fprintln(w)
}

var plainWord = regexp.MustCompile(`^[\pL\pN_.,=:/+-]+$`)

// shellWords joins flags so that they can be pasted into a shell.
func shellWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(terminal.Escape(word), "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
