package paste

import (
	"bufio"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"bitlens/inspector/internal/input"
)

// maxLine leaves room for a packet of MaxPacket bytes as spaced hex.
const maxLine = 3*MaxPacket + 1<<20

const maxNotes = 16

// A line has been trimmed. A prompt, a comment or a code fence is a line with
// no text, like a blank one.
type line struct {
	number int
	text   string
	raw    string // as it was
	fence  bool
}

// A text is the lines of a paste, with what was found wrong or doubtful in them.
type text struct {
	scanner  *input.Lines
	number   int
	ahead    []line
	inFence  bool
	onlyCode bool // text outside code fences is prose

	assumedClient bool // a note has said so
	notes         []string
	firstFault    error
	faults        int
}

func (t *text) next() (line, bool) {
	if len(t.ahead) > 0 {
		l := t.ahead[0]
		t.ahead = t.ahead[1:]
		return l, true
	}
	if t.scanner.Err() != nil && t.scanner.Unended || !t.scanner.Scan() || t.scanner.Unended && t.scanner.Err() != nil {
		return line{}, false
	}
	t.number++
	l := line{number: t.number, text: t.scanner.Text()}
	l.raw = l.text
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

func (t *text) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); len(t.notes) < maxNotes && !slices.Contains(t.notes, note) {
		t.notes = append(t.notes, note)
	}
}

func (t *text) fault(line int, err error) {
	t.faults++
	if t.firstFault == nil {
		t.firstFault = fmt.Errorf("line %d: %w", line, err)
	}
}

func (t *text) err() error {
	err := t.firstFault
	if t.faults > 1 {
		err = fmt.Errorf("%w (the first of %d bad lines)", err, t.faults)
	}
	return errors.Join(err, t.readErr())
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

// A spreadsheet's #N/A or #REF! starts no comment.
var errorCell = regexp.MustCompile(`^#(N/A|[A-Z/0]+[!?])[\t,;]`)

// isDecoration reports whether s is a comment, or a shell's prompt and command.
func isDecoration(s string) bool {
	start := s[:min(len(s), 200)]
	return strings.ContainsAny(start, "#/>$%[➜❯λ") && decoration.MatchString(start) && !errorCell.MatchString(start)
}
