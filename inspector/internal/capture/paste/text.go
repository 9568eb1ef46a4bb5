package paste

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// maxLine leaves room for a packet of MaxPacket bytes as spaced hex.
const maxLine = 3*MaxPacket + 1<<20

// A line has been trimmed. A prompt, a comment or a code fence is a line with
// no text, like a blank one.
type line struct {
	number int
	text   string
	fence  bool
}

// A text is the lines of a paste, with what was found wrong or doubtful in them.
type text struct {
	scanner  *bufio.Scanner
	number   int
	searched int  // bytes of the current line known to hold no line end
	afterCR  bool // so that a following LF ends no second line
	partial  bool // the current line had no line end
	ahead    []line
	inFence  bool
	onlyCode bool // text outside code fences is prose

	notes      []string
	firstFault error
	faults     int
}

func newText(r io.Reader) *text {
	t := &text{scanner: bufio.NewScanner(r)}
	t.scanner.Buffer(make([]byte, 64<<10), maxLine)
	t.scanner.Split(t.splitLine)
	return t
}

// splitLine ends a line at LF, CRLF or CR, without waiting to see what follows a CR.
func (t *text) splitLine(data []byte, atEOF bool) (int, []byte, error) {
	skip := 0
	if t.afterCR && len(data) > 0 && data[0] == '\n' {
		skip = 1
	}
	from := max(skip, min(t.searched, len(data)))
	if i := indexLineEnd(data[from:]); i >= 0 {
		end := from + i
		t.afterCR, t.searched = data[end] == '\r', 0
		return end + 1, data[skip:end], nil
	}
	if atEOF && len(data) > skip {
		t.partial, t.searched = true, 0
		return len(data), data[skip:], nil
	}
	t.searched = len(data)
	return 0, nil, nil
}

// indexLineEnd searches in pieces, so that a text with only one of the two
// line ends is not searched to its end for the other on every line.
func indexLineEnd(data []byte) int {
	const piece = 512
	for at := 0; at < len(data); at += piece {
		part := data[at:min(at+piece, len(data))]
		lf := bytes.IndexByte(part, '\n')
		if cr := bytes.IndexByte(part, '\r'); cr >= 0 && (lf < 0 || cr < lf) {
			return at + cr
		}
		if lf >= 0 {
			return at + lf
		}
	}
	return -1
}

func (t *text) next() (line, bool) {
	if len(t.ahead) > 0 {
		l := t.ahead[0]
		t.ahead = t.ahead[1:]
		return l, true
	}
	if t.scanner.Err() != nil && t.partial || !t.scanner.Scan() || t.partial && t.scanner.Err() != nil {
		return line{}, false
	}
	t.number++
	l := line{number: t.number, text: t.scanner.Text()}
	if hexRun(l.text) == len(l.text) && !t.onlyCode { // the usual line of a large file
		return l, true
	}
	switch l.text = tidy(l.text); {
	case isFence(l.text):
		l.text, l.fence, t.inFence = "", true, !t.inFence
		t.onlyCode = t.onlyCode || t.inFence && t.number == 1
	case isDecoration(l.text):
		l.text = ""
	case t.onlyCode && !t.inFence && l.text != "":
		t.noteProse()
		l.text = ""
	}
	return l, true
}

func (t *text) nextWithText() (line, bool) {
	for {
		if l, ok := t.next(); !ok || l.text != "" {
			return l, ok
		}
	}
}

func (t *text) noteProse() { t.note("text outside the code fences was not read") }

// putBack makes lines the next to be read.
func (t *text) putBack(lines ...line) {
	t.ahead = slices.Concat(lines, t.ahead)
}

func (t *text) readErr() error {
	switch err := t.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d is over the limit of %d MiB", t.number+1, maxLine>>20)
	case err != nil:
		return fmt.Errorf("the text stops after line %d: %w", t.number, err)
	}
	return nil
}

var (
	colourCode = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)
	// What web pages, word processors and joined files put into text.
	invisibles = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u3000", " ", "\ufeff", "", "\u200b", "", "\x1a", "")
)

func tidy(s string) string {
	if !isPlainASCII(s) {
		s = invisibles.Replace(colourCode.ReplaceAllString(s, ""))
	}
	s = strings.TrimSpace(s)
	if len(s) > 2 && s[0] == '`' && s[len(s)-1] == '`' {
		s = strings.TrimSpace(strings.Trim(s, "`"))
		if s == "" {
			return "```"
		}
	}
	// A quoted reply, or a log's mark of direction, as opposed to a prompt.
	if len(s) > 2 && (s[0] == '>' || s[0] == '<') && s[1] == ' ' {
		if rest := strings.TrimSpace(s[2:]); isHex(rest) || startsDump(rest) {
			return rest
		}
	}
	return s
}

func isPlainASCII(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

func isFence(s string) bool { return strings.HasPrefix(s, "```") || strings.HasPrefix(s, "~~~") }

var decoration = regexp.MustCompile(`^(#|//( |$)|[A-Za-z]:\\[^>]*>|PS( [^>]*)?>|In \[\d+\]:|[➜❯λ]|` +
	`(\([\w.-]+\) )?([$%]|>|>>>|\[[^\]]*@[^\]]*\] ?[$#]|[\w.-]+@[\w.-]+([: ][^$#%>]*)?[$#%>]|[\w.~/:-]+ ?\$|(ba|z)?sh-[\d.]+#)( |$))`)

// isDecoration reports whether s is a comment, or a shell's prompt and command.
func isDecoration(s string) bool {
	start := s[:min(len(s), 200)]
	return strings.ContainsAny(start, "#/>$%[➜❯λ") && decoration.MatchString(start)
}
