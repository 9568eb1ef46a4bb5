package tree

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// JSON reads one value of strict JSON, after any white space. A number with no
// point or exponent is an Int, or a Uint if only that holds it. One too large
// for any kind keeps its digits, as Text of Type "number".
type JSON struct{ b builder }

// Decode implements Decoder.
func (j *JSON) Decode(nodes []Node, data []byte) ([]Node, int, error) {
	j.b.begin(nodes, data)
	j.peek()
	j.value(j.b.here(nil))
	return j.b.finish()
}

// peek passes over white space and returns the next byte, or 0 at the end.
func (j *JSON) peek() byte {
	for b := &j.b; b.at < len(b.data); b.at++ {
		if c := b.data[b.at]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

func (j *JSON) expected(what string) {
	if b := &j.b; b.more() {
		b.fail(b.at, "JSON needs %s here, not %q", what, b.data[b.at:b.at+1])
	} else {
		b.short()
	}
}

func (j *JSON) value(p place) {
	b := &j.b
	switch c := j.peek(); c {
	case '{':
		j.list(p, Object, '}', "a comma or }")
	case '[':
		j.list(p, Array, ']', "a comma or ]")
	case '"':
		b.bytes(p, Text, j.string())
	case 't', 'f':
		j.word(strconv.FormatBool(c == 't'))
		b.boolean(p, c == 't')
	case 'n':
		j.word("null")
		b.leaf(p, Null)
	default:
		j.number(p)
	}
}

func (j *JSON) word(word string) {
	for i := range len(word) {
		if !j.b.skip(word[i]) {
			j.expected("the rest of " + word)
			return
		}
	}
}

func (j *JSON) list(p place, kind Kind, end byte, separators string) {
	b := &j.b
	index := b.open(p, kind, "")
	b.at++
	for done := j.peek() == end && b.skip(end); !done && b.err == nil; {
		j.peek()
		child := b.here(nil)
		if kind == Object {
			child.name = j.string()
			if j.peek(); !b.skip(':') {
				j.expected("a colon")
				break
			}
		}
		j.value(child)
		j.peek()
		if done = b.skip(end); !done && !b.skip(',') {
			j.expected(separators)
		}
	}
	b.close(index)
}

func (j *JSON) string() []byte {
	b := &j.b
	if !b.skip('"') {
		j.expected("a key in quotes")
	}
	// Text with an escape is built in made. Any other is a slice of the input.
	for from := len(b.made); b.err == nil; {
		end, all := b.at, byte(0)
		for ; end < len(b.data) && b.data[end] != '"' && b.data[end] != '\\' && b.data[end] >= ' '; end++ {
			all |= b.data[end]
		}
		run := b.data[b.at:end:end]
		if all >= utf8.RuneSelf && end < len(b.data) && !utf8.Valid(run) {
			b.fail(b.at, "this JSON text is not UTF-8")
		}
		b.at = end
		switch {
		case b.skip('\\'):
			b.made = utf8.AppendRune(append(b.made, run...), j.escape())
		case !b.skip('"'):
			j.expected("a closing quote")
		case len(b.made) == from:
			return run
		default:
			b.made = append(b.made, run...)
			return b.made[from:]
		}
	}
	return nil
}

// escape reads what follows a backslash.
func (j *JSON) escape() rune {
	b := &j.b
	if !b.skip('u') {
		i := strings.IndexByte(`"\/bfnrt`, b.byte())
		if i < 0 {
			b.fail(b.at-2, "JSON has no such escape")
			return 0
		}
		return rune("\"\\/\b\f\n\r\t"[i])
	}
	r := j.hex()
	if at := b.at; utf16.IsSurrogate(r) {
		if b.skip('\\') && b.skip('u') {
			if pair := utf16.DecodeRune(r, j.hex()); pair != utf8.RuneError {
				return pair
			}
		}
		b.at = at
	}
	return r
}

func (j *JSON) hex() rune {
	b := &j.b
	digits := b.take(4)
	if b.err != nil {
		return 0
	}
	r, err := strconv.ParseUint(string(digits), 16, 16)
	if err != nil {
		b.fail(b.at-4, `JSON needs four hex digits after \u`)
	}
	return rune(r)
}

// digits reads one or more, and appends them to value, which may overflow.
func (j *JSON) digits(value uint64, what string) (uint64, int) {
	b := &j.b
	at := b.at
	for ; at < len(b.data) && b.data[at]-'0' < 10; at++ {
		value = value*10 + uint64(b.data[at]-'0')
	}
	count := at - b.at
	if b.at = at; count == 0 {
		j.expected(what)
	}
	return value, count
}

// exactDigits is how many decimal digits a float64 always holds.
const exactDigits = 15

var powersOfTen = [exactDigits]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14}

func (j *JSON) number(p place) {
	b := &j.b
	start, sign := b.at, int64(1)
	if b.skip('-') {
		sign = -1
	}
	value, whole := j.digits(0, "a value")
	if whole > 1 && b.data[b.at-whole] == '0' {
		b.fail(start, "a JSON number may not start with a needless 0")
	}
	fraction := 0
	if b.skip('.') {
		value, fraction = j.digits(value, "a digit")
	}
	exponent := b.skip('e') || b.skip('E')
	if exponent {
		_ = b.skip('+') || b.skip('-')
		j.digits(0, "a digit")
	}
	switch {
	case b.err != nil:
	case exponent || whole+fraction > exactDigits:
		j.longNumber(p, b.data[start:b.at], !exponent && fraction == 0)
	case fraction == 0:
		b.integer(p, Int, uint64(sign*int64(value)))
	default: // both are exact, so the quotient is rounded correctly
		b.leaf(p, Float).Number = float64(sign) * float64(value) / powersOfTen[fraction]
	}
}

func (j *JSON) longNumber(p place, text []byte, whole bool) {
	b := &j.b
	switch {
	case !whole:
		if value, err := strconv.ParseFloat(string(text), 64); err == nil {
			b.leaf(p, Float).Number = value
			return
		}
	case text[0] == '-':
		if value, err := strconv.ParseInt(string(text), 10, 64); err == nil {
			b.integer(p, Int, uint64(value))
			return
		}
	default:
		if value, err := strconv.ParseUint(string(text), 10, 64); err == nil {
			b.natural(p, value)
			return
		}
	}
	b.bytes(p, Text, text).Type = "number"
}
