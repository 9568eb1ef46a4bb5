package paste

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxRow = 4096 // characters; a longer line is no row of a dump
	// A text column may have a mark at each end and a gap in the middle.
	textColumnSlack = 3
)

// A row is a line of a hex dump: an offset, groups of digits, and perhaps the same bytes as text.
type row struct {
	offset string // digits
	colon  bool
	rest   string // with the spaces after the offset
}

func splitRow(s string) (row, bool) {
	if len(s) > maxRow {
		return row{}, false
	}
	if cells := strings.SplitN(s, "|", 4); len(cells) == 4 && cells[0] == "" && len(cells[1]) == 8 { // Netty's table
		s = cells[1] + strings.TrimRight(cells[2], " \t")
	}
	s, marked := strings.CutPrefix(s, "0x")
	digits := hexRun(s)
	r := row{offset: s[:digits]}
	r.rest, r.colon = strings.CutPrefix(s[digits:], ":")
	spaced := r.rest == "" || r.rest[0] == ' ' || r.rest[0] == '\t'
	return r, spaced && digits <= 16 && (digits >= 4 || r.colon && (digits > 0 && marked || digits > 1))
}

func hexRun(s string) int {
	n := 0
	for n < len(s) && hexValue[s[n]] != notHex {
		n++
	}
	return n
}

// nextGroup returns the spaces and the hex digits that start s, if a space or the end follows them.
func nextGroup(s string) (gap int, group, rest string) {
	trimmed := strings.TrimLeft(s, " \t")
	n := hexRun(trimmed)
	if n < len(trimmed) && trimmed[n] != ' ' && trimmed[n] != '\t' {
		n = 0
	}
	return len(s) - len(trimmed), trimmed[:n], trimmed[n:]
}

func (r row) atZero() bool { return strings.Trim(r.offset, "0") == "" }

func (r row) hasGroups() bool {
	_, group, _ := nextGroup(r.rest)
	return len(group) >= 2
}

// startsDump tells a dump's first row from a line of hex in groups, whose
// first group could pass for an offset.
func startsDump(s string) bool {
	r, ok := splitRow(s)
	if !ok || !r.hasGroups() {
		return false
	}
	gap, group, _ := nextGroup(r.rest)
	switch {
	case r.colon:
		return len(r.offset) >= 4 || r.atZero() || strings.HasPrefix(s, "0x")
	case r.atZero():
		return len(group) < len(r.offset) || gap > 1
	}
	return len(group) < len(r.offset) && (len(r.offset) == 7 || r.offset[0] == '0' && gap > 1)
}

// A layout is how one dump spells its bytes.
type layout struct {
	width   int  // digits in a full group
	bits    bool // groups are binary, from xxd -b
	little  bool // groups are little-endian words
	hasText bool
}

func layoutOf(first row) (layout, error) {
	_, group, _ := nextGroup(first.rest)
	l := layout{width: len(group)}
	if l.width%2 != 0 || !first.colon && l.width == 6 {
		return l, fmt.Errorf("groups of %d digits are not hex bytes; print the dump with xxd, hexdump -C or od -t x1", l.width)
	}
	l.little = !first.colon && l.width > 2 && len(first.offset) > 4
	if !first.colon || l.width == 2 {
		return l, nil
	}
	// xxd's variants differ only in what the text column confirms.
	for _, variant := range []layout{l, {width: l.width, little: true}, {width: 8, bits: true}} {
		if data, err := variant.appendRow(nil, first); err == nil && strings.HasSuffix(first.rest, " "+xxdText(data)) {
			return variant, nil
		}
	}
	if digits, text, _ := strings.Cut(strings.TrimSpace(first.rest), "  "); l.width == 8 && strings.Trim(digits, "01 ") == "" {
		l.bits = len(strings.TrimSpace(text)) <= len(strings.Fields(digits))
	}
	return l, nil
}

func xxdText(data []byte) string {
	text := slices.Clone(data)
	for i, c := range text {
		if c < ' ' || c > '~' {
			text[i] = '.'
		}
	}
	return strings.TrimSpace(string(text))
}

// appendRow reads groups until the text column, which may itself look like hex.
func (l *layout) appendRow(dst []byte, r row) ([]byte, error) {
	start := len(dst)
	for rest := r.rest; rest != ""; {
		gap, group, after := nextGroup(rest)
		held, tail := dst[start:], rest[gap:]
		fits := len(held) > 0 && len(tail) <= 4*(len(held)+textColumnSlack) && utf8.RuneCountInString(tail) <= len(held)+textColumnSlack
		if fits && (gap > 1 || l.hasText || len(held) == 16 || group == "") && spells(tail, held) {
			l.hasText = true
			break
		}
		// Bytes are often edited without their text, so a wide gap is enough.
		midRowGap := gap == 2 && l.width == 2 && len(held)%4 == 0 && len(held) < 16 && len(group) == 2
		if fits && (gap > 1 && !midRowGap || group == "" && (len(held) == 16 || strings.ContainsAny(tail[:1], "|>"))) {
			break
		}
		var ok bool
		if dst, ok = l.appendGroup(dst, group); !ok {
			return dst, fmt.Errorf("%s is neither the dump's bytes nor their text", excerpt(tail))
		}
		rest = after
	}
	return dst, nil
}

func (l *layout) appendGroup(dst []byte, group string) ([]byte, bool) {
	if group == "" || len(group) > l.width {
		return dst, false
	}
	if l.bits {
		value, err := strconv.ParseUint(group, 2, 8)
		return append(dst, byte(value)), err == nil && len(group) == 8
	}
	start := len(dst)
	dst, err := appendHex(dst, group)
	if l.little {
		slices.Reverse(dst[start:])
	}
	return dst, err == nil
}

// spells reports whether text shows the same letters and digits as data, and at
// least one. Dumps differ in how they show everything else.
func spells(text string, data []byte) bool {
	at, matched := 0, false
	for _, c := range data {
		if !isAlphanumeric(c) {
			continue
		}
		for at < len(text) && !isAlphanumeric(text[at]) {
			at++
		}
		if at == len(text) || text[at] != c {
			return false
		}
		at, matched = at+1, true
	}
	return matched && !slices.ContainsFunc([]byte(text[at:]), isAlphanumeric)
}

func isAlphanumeric(c byte) bool { return c-'0' < 10 || (c|0x20)-'a' < 26 }
