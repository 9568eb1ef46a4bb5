package paste

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// readString reads from an opening quote. A string is a packet if it is a
// Python bytes literal or has a \x escape; others, such as JSON keys, are passed over.
func (a *arrayParser) readString() (bool, error) {
	before := a.line.text[:a.done]
	isBytes := strings.HasSuffix(before, "b") && (len(before) == 1 || !isAlphanumeric(before[len(before)-2]))
	if !isBytes && before != "" && isAlphanumeric(before[len(before)-1]) { // an apostrophe
		a.done++
		return false, nil
	}
	body, closed := a.quoted()
	if body == "hex" && strings.HasPrefix(a.rest(), ":") {
		return false, errNotJSONLines
	}
	if !isBytes && !strings.Contains(body, `\x`) {
		return false, nil
	}
	for len(a.data) <= MaxPacket {
		if !closed {
			return false, errors.New("the string is not closed; paste it to its end")
		}
		var err error
		if a.data, err = appendUnescaped(a.data, body); err != nil {
			return false, err
		}
		if !a.continues(isBytes) {
			break
		}
		body, closed = a.quoted()
	}
	return true, nil
}

// quoted moves past the string at the read position and returns what is between its quotes.
func (a *arrayParser) quoted() (body string, closed bool) {
	s := a.rest()
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case s[0]:
			a.done += i + 1
			return s[1:i], true
		}
	}
	a.done += len(s)
	return s[1:], false
}

// continues moves to the next line's opening quote, if that line goes on with the same string.
func (a *arrayParser) continues(isBytes bool) bool {
	joiner := strings.TrimSpace(a.rest())
	if joiner != `\` && joiner != "+" && (joiner != "" || isBytes) || !a.nextLine() {
		return false
	}
	s := strings.TrimPrefix(a.line.text, "b")
	if s == "" || s[0] != '"' && s[0] != '\'' {
		return false
	}
	if joiner == "" {
		a.text.note("joined strings on adjacent lines into one packet, as C does; for a packet a line, end each with a comma")
	}
	a.done = len(a.line.text) - len(s)
	return true
}

func appendUnescaped(dst []byte, s string) ([]byte, error) {
	for s != "" {
		switch {
		case s[0] != '\\':
			dst, s = append(dst, s[0]), s[1:]
		case len(s) > 1 && (s[1] == '"' || s[1] == '\''):
			dst, s = append(dst, s[1]), s[2:]
		case strings.HasPrefix(s, `\0`) && (len(s) == 2 || s[2] < '0' || s[2] > '7'):
			dst, s = append(dst, 0), s[2:]
		default:
			c, multibyte, rest, err := strconv.UnquoteChar(s, 0)
			if err != nil {
				return dst, fmt.Errorf("the escape at %s is not known", excerpt(s[:min(len(s), 4)]))
			}
			if s = rest; multibyte {
				dst = utf8.AppendRune(dst, c)
			} else {
				dst = append(dst, byte(c))
			}
		}
	}
	return dst, nil
}
