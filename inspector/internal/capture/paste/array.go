package paste

import (
	"errors"
	"regexp"
	"strings"
)

// An arrayParser finds the byte literals in printed values or source code:
// innermost brackets that hold numbers, lists with no brackets, and strings
// with escapes. Each is one packet. The names and lengths around them are not read.
type arrayParser struct {
	text *text
	line line // its text is what remains to scan
	done int  // bytes of the line scanned
	data []byte
}

var (
	listOpening   = regexp.MustCompile(`[\[{<](Buffer)?\s*(\(byte\)\s*)?-?[0-9A-Fa-f]\w*(\s*,|\s+[0-9A-Fa-f-]|[\]}>];?$)`)
	emptyOpening  = regexp.MustCompile(`(\[\w*\]\s*=\s*\{|Array\(\d+\) \[|byte(\[\])? ?\{|^\[|= ?\[)\s*(/\*.*)?$`)
	stringOpening = regexp.MustCompile(`(^|\W)b['"]|['"].*\\x[0-9A-Fa-f]{2}|^(\\x[0-9A-Fa-f]{2})+$`)
	bareList      = regexp.MustCompile(`^(-?(0[xX])?[0-9A-Fa-f]{1,3}\s*[,;]\s*)+(-?(0[xX])?[0-9A-Fa-f]{1,3})?$|^(0x[0-9A-Fa-f]{1,2}\s*)+$`)
	wideArray     = regexp.MustCompile(`(Int|Uint|Float)(16|32|64)Array\b[^\[]*$`)
)

func startsArray(s string) bool {
	s = s[:min(len(s), maxRow)]
	return listOpening.MatchString(s) || emptyOpening.MatchString(s) || stringOpening.MatchString(s)
}

func startsBareList(s string) bool {
	return bareList.MatchString(strings.TrimRight(s[:min(len(s), maxRow)], "-xX"))
}

func (a *arrayParser) next(p *Packet) bool {
	for {
		if a.done >= len(a.line.text) && !a.nextLine() {
			return false
		}
		number := a.line.number
		a.data, p.Missing = a.data[:0], 0
		found, err := a.scan(p)
		if err == nil && len(a.data) > MaxPacket {
			err = errPacketLimit
		}
		if err != nil {
			a.text.fault(number, err)
		} else if found {
			p.Data = a.data
			return true
		}
	}
}

func (a *arrayParser) nextLine() (ok bool) {
	a.line, ok = a.text.next()
	a.done = 0
	return ok
}

func (a *arrayParser) rest() string { return a.line.text[a.done:] }

// scan moves past one literal or one piece of other text.
func (a *arrayParser) scan(p *Packet) (bool, error) {
	if s := a.rest(); a.done == 0 && s != "" {
		switch {
		case strings.HasPrefix(s, `\x`):
			a.line.text = `"` + s + `"`
		case hexValue[s[0]] != notHex || s[0] == '-':
			if bareList.MatchString(s) {
				return true, a.readNumbers(a.bareListText(), false, p)
			}
			if isHex(s) {
				a.done = len(s)
				return false, errors.New("bare hex among arrays; give one form at a time")
			}
		}
	}
	i := strings.IndexAny(a.rest(), `[{<"'/`)
	if i < 0 {
		if a.done == 0 && a.line.text != "" && !strings.ContainsAny(a.line.text, ":;=)]}") {
			a.text.note("left out lines that hold no array or string")
		}
		a.done = len(a.line.text)
		return false, nil
	}
	a.done += i
	switch a.rest()[0] {
	case '"', '\'':
		return a.readString()
	case '/':
		if !a.skipComment() {
			a.done++
		}
		return false, nil
	}
	return a.readBrackets(p)
}

func (a *arrayParser) skipComment() bool {
	if strings.HasPrefix(a.rest(), "// ") {
		a.done = len(a.line.text)
		return true
	}
	if !strings.HasPrefix(a.rest(), "/*") {
		return false
	}
	// Wireshark's comments show the bytes as text, which may hold "*/" itself.
	end := strings.Index(a.rest(), "*/")
	if end < 0 || strings.HasSuffix(a.rest(), " */") && len(a.rest()) <= len("/* 12345678 */") {
		a.done = len(a.line.text)
	} else {
		a.done += end + 2
	}
	return true
}

// bareListText joins the lines of a list with no brackets, each but the last ending in a comma.
func (a *arrayParser) bareListText() string {
	var list strings.Builder
	for {
		if list.Len() <= maxLine {
			list.WriteString(a.line.text + " ")
		}
		a.done = len(a.line.text)
		if !strings.HasSuffix(a.line.text, ",") || !a.nextLine() || !bareList.MatchString(a.line.text) {
			return list.String()
		}
	}
}

// readBrackets reads from an opening bracket to the next bracket of any kind.
func (a *arrayParser) readBrackets(p *Packet) (bool, error) {
	before, opener := a.line.text[max(0, a.done-40):a.done], a.rest()[0]
	a.done++
	list, closed := a.listText()
	if opener == '<' {
		list = strings.TrimPrefix(list, "Buffer")
	}
	list = strings.TrimSpace(strings.ReplaceAll(list, "(byte)", ""))
	first, several := list, false
	if i := strings.IndexAny(list, ", \t"); i >= 0 {
		first, several = list[:i], true
	}
	// One number in brackets is an index, a size or a log's tag, unless it stands alone.
	isTag := !several && (strings.TrimLeft(a.rest(), ";,)]} ") != "" || opener == '[' && before != "" && isAlphanumeric(before[len(before)-1]))
	switch {
	case isTag, !isNumber(first) && !numbersAtEnd.MatchString(list[max(0, len(list)-40):]):
		return false, nil
	case !closed:
		return false, errors.New("the list that starts here is not closed; paste it to its end")
	case wideArray.MatchString(before):
		return false, errors.New("the array's items are wider than bytes; print new Uint8Array(array.buffer)")
	}
	return true, a.readNumbers(list, opener == '<', p)
}

// listText returns the text up to the next bracket or quote, without comments,
// and whether a closing bracket ended it.
func (a *arrayParser) listText() (string, bool) {
	var list strings.Builder
	for list.Len() <= maxLine {
		i := strings.IndexAny(a.rest(), `[]{}<>"'/`)
		if i < 0 {
			list.WriteString(a.rest() + " ")
			if !a.nextLine() {
				break
			}
			continue
		}
		list.WriteString(a.rest()[:i])
		a.done += i
		if strings.IndexByte("]}>", a.rest()[0]) >= 0 {
			a.done++
			return list.String(), true
		}
		if !a.skipComment() {
			break
		}
	}
	return list.String(), false
}
