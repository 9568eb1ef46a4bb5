// Package report words the results of measure, tune and doctor for a terminal.
// It leaves failed writes for the writer to remember.
package report

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/english"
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

func whole(n int64) string {
	if n < 0 {
		return "-" + english.Thousands(int(-n))
	}
	return english.Thousands(int(n))
}

// exact has digits enough to choose a --max-error from.
func exact(v float64) string { return strconv.FormatFloat(v, 'g', 6, 64) }

func ratio(a, b int64) string { return describe.Number(float64(a) / float64(max(1, b))) }

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func rate(kbps float64) string {
	if kbps == 0 {
		return "-"
	}
	return describe.Number(kbps)
}
