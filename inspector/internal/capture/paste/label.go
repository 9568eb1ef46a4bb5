package paste

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxLabel = 200 // bytes of text before a packet
	// minLabelled is the fewest characters on a line of a log that are taken for a packet unasked.
	minLabelled = 8
	// maxNoteMarks bounds the places on one line that are tried as the start of its note.
	maxNoteMarks = 8
)

// A labelled line has bytes with a label before them, a note after them, or both.
type labelled struct{ label, bytes, note string }

var (
	// A time or a number can pass for hex.
	stampStart = regexp.MustCompile(`^((\d{4}-\d\d-\d\d[T ])?\d\d?:\d\d:\d\d([.,]\d+)?|\d{4}-\d\d-\d\d|\d+\.\d+|1\d{9}(\d{3})?|\d{1,3}[:.)]) +\S\S([^:]|$)`)
	noteMarks  = strings.Split("//,/*,<-,<=,->,=>,--,- ,#,;,|,(,[,←,→,—,–", ",")
	// Among bytes, some dumps put a dash with spaces round it.
	dashedNote = regexp.MustCompile(`^([[:xdigit:]]{2} +)+- +[^ ]{3}`)
	// Where remarks or brackets stand among the bytes, some would be lost with the label or the note.
	bytesInLabel = regexp.MustCompile(`(^|[\s\[(])[[:xdigit:]]{2} [[:xdigit:]]{2}($|[\s\])])|(^|[:\]] )[[:xdigit:]]{2} [(\[]\pL`)
	bytesInNote  = regexp.MustCompile(`^[(\[]([^)\]]*[)\]] *[[:xdigit:]]{2}|[[:xdigit:]]{2} [[:xdigit:]]{2})($|[\s\])])`)
)

// isBare reports whether s is all bytes, given that it can be read as such.
func (c *code) isBare(s string) bool {
	s = s[:min(len(s), maxRow)]
	switch space := strings.IndexByte(s, ' '); {
	case space < 0:
		return true
	case space == 2 && s[1] != ':':
		return !strings.Contains(s, " - ") || !dashedNote.MatchString(s)
	}
	return !stampStart.MatchString(s)
}

func (c *code) holds(s string) bool {
	data, err := c.decode(nil, s)
	return err == nil && len(data) > 0 && c.isBare(s)
}

// split finds the longest run of bytes on a line such as "12:00:01 recv: 01 fc 48 // spawn".
func (c *code) split(s string) (best labelled, ok bool) {
	try := func(end int) {
		if label, bytes := c.cutLabel(strings.TrimSpace(s[:end])); len(bytes) > len(best.bytes) && !isStamp(bytes) {
			best = labelled{label, bytes, strings.TrimSpace(s[end:])}
		}
	}
	try(len(s))
	for i, marks := max(1, len(best.bytes)), 0; i < len(s) && marks < maxNoteMarks; i++ {
		if (s[i-1] == ' ' || s[i-1] == '\t') && startsNote(s[i:]) {
			marks++
			try(i)
		}
	}
	return best, best.bytes != "" && !bytesInLabel.MatchString(best.label) && !bytesInNote.MatchString(best.note)
}

// startsNote is true of a mark, and of a word after a second space.
func startsNote(s string) bool {
	if s[0] == ' ' {
		return len(s) > 3 && !strings.ContainsFunc(s[1:4], func(c rune) bool { return c < utf8.RuneSelf && !unicode.IsLetter(c) })
	}
	return !isAlphanumeric(s[0]) && slices.ContainsFunc(noteMarks, func(mark string) bool { return strings.HasPrefix(s, mark) })
}

var stamp = regexp.MustCompile(`^(\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d|\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)$`)

func isStamp(s string) bool { return len(s) < 20 && stamp.MatchString(s) }

// cutLabel wants a clear end to the label, or it would take in mistyped bytes.
func (c *code) cutLabel(s string) (label, bytes string) {
	if c.holds(s) {
		return "", s
	}
	// A label cannot mend a fault that lies past it, and a long line is slow to try.
	if tail := s[min(len(s), 2*maxLabel):]; len(tail) > maxRow && !c.endsWell(tail) {
		return "", ""
	}
	for i := 1; i < min(len(s)-1, maxLabel); i++ {
		ends := strings.IndexByte("=\t]", s[i]) >= 0 || s[i] == ':' && hasOtherLetters(lastWord(s[:i]))
		if !ends && s[i] != ' ' {
			continue
		}
		label, rest := strings.TrimSpace(s[:i+1]), strings.TrimSpace(s[i+1:])
		if !c.holds(rest) {
			continue
		}
		if ends || endsLabel(label) || !strings.Contains(rest, " ") && len(rest) >= minLabelled && !isNearlyHex(label) {
			return label, rest
		}
	}
	return "", ""
}

// endsWell reports whether s is bytes from one of its first few characters on.
func (c *code) endsWell(s string) bool {
	for skip := range 4 {
		if _, err := c.decode(nil, s[skip:]); err == nil {
			return true
		}
	}
	return false
}

// endsLabel is true of text that ends in a mark, a direction, an address or a time.
func endsLabel(s string) bool {
	word := lastWord(s)
	if strings.ContainsAny(s[len(s)-1:], ":<>])|*") || word == "-" && !isNearlyHex(s) || directionOf(word).known {
		return true
	}
	_, err := netip.ParseAddrPort(word)
	return err == nil || stampStart.MatchString(word+" 00") && stampStart.MatchString(s+" 00")
}

func lastWord(s string) string { return s[strings.LastIndexAny(s, " \t")+1:] }

func hasOtherLetters(s string) bool {
	return strings.ContainsFunc(s, func(c rune) bool { return c|0x20 > 'f' && unicode.IsLetter(c) })
}

// isWeak reports whether the bytes could as well be a number or a word.
func (l labelled) isWeak() bool {
	return strings.Trim(l.bytes, "0123456789") == "" || len(l.bytes) < minLabelled && strings.TrimFunc(l.bytes, unicode.IsLetter) == ""
}

var someBytes = regexp.MustCompile(`\b[[:xdigit:]]{2}([ :,-]+[[:xdigit:]]{2}){2}\b|[[:xdigit:]]{8}|[:>\]] *[[:xdigit:]]{2} \w\w\b`)

// isProse reports whether s is a remark or a heading, and no mistyped packet.
func isProse(s string) bool {
	if len(s) > maxRow || isNearlyHex(s) || someBytes.MatchString(s) {
		return false
	}
	if directionOf(s).known {
		return !strings.ContainsFunc(lastWord(s), unicode.IsDigit) || !strings.Contains(s, " ")
	}
	return unicode.IsLetter([]rune(s)[0]) && (strings.Contains(s, " ") || strings.HasSuffix(s, ":"))
}
