package paste

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"strings"
)

var (
	elision    = regexp.MustCompile(`(\.\.\.|…)\s*(?:(\d{1,9}) more \w+)?`)
	properties = regexp.MustCompile(`,\s*(buffer|byteLength):`) // after the items, in a browser's console
	// A list that ends like this is one of numbers, even if its first is mistyped.
	numbersAtEnd = regexp.MustCompile(`(,\s*-?(0x[0-9A-Fa-f]+|[0-9.]+)){2},?$`)
	number       = regexp.MustCompile(`^-?(0[xXbB])?[0-9A-Fa-f]+(u8|i8|[uU])?$`)
)

func isNumber(s string) bool { return number.MatchString(s) }

func (a *arrayParser) readNumbers(list string, allHex bool, p *Packet) (err error) {
	if len(list) > maxLine {
		return errPacketLimit
	}
	if list, err = a.cutTrailers(list, p); err != nil {
		return err
	}
	if allHex {
		a.data, err = appendHex(a.data, list)
		return err
	}
	items := strings.FieldsFuncSeq(list, func(c rune) bool { return c == ',' || c == ';' || c == ' ' || c == '\t' })
	radix, doubtful := radixOf(items)
	if doubtful {
		a.text.note("read the numbers as decimal; if they are hex, remove the brackets and commas")
	}
	for item := range items {
		value, err := parseByte(item, radix)
		if err != nil {
			return err
		}
		a.data = append(a.data, value)
	}
	return nil
}

// radixOf tells the radix of items with no 0x. Only hex has letters or leading
// zeros, and a list made of pairs of decimal digits could be either.
func radixOf(items iter.Seq[string]) (radix int, doubtful bool) {
	doubtful = true
	for item := range items {
		isPair := len(item) == 2 && hexRun(item) == 2
		hasLetter := len(item) <= 2 && hexRun(item) == len(item) && strings.Trim(item, "0123456789") != ""
		if hasLetter || isPair && item[0] == '0' {
			return 16, false
		}
		doubtful = doubtful && isPair
	}
	return 10, doubtful
}

// cutTrailers removes what printers put after the items.
func (a *arrayParser) cutTrailers(list string, p *Packet) (string, error) {
	if !strings.ContainsAny(list, ":.…") {
		return list, nil
	}
	if at := properties.FindStringIndex(list); at != nil {
		list = list[:at[0]]
	}
	at := elision.FindStringSubmatchIndex(list)
	if at == nil {
		return list, nil
	}
	if at[4] < 0 || strings.Trim(list[at[1]:], ", ") != "" {
		return "", errors.New("the printer left out some of the items without saying how many; print the bytes as hex")
	}
	p.Missing = atoi(list[at[4]:at[5]])
	a.text.note("the printer left out the last %d bytes, so only those shown are decoded; in Node, print buffer.toString('hex')", p.Missing)
	return list[:at[0]], nil
}

func parseByte(item string, radix int) (byte, error) {
	digits := item
	for _, suffix := range [...]string{"u8", "i8", "u", "U"} {
		digits = strings.TrimSuffix(digits, suffix)
	}
	if unsigned := strings.TrimPrefix(digits, "-"); len(unsigned) > 2 && unsigned[0] == '0' && (unsigned[1]|0x20 == 'x' || unsigned[1] == 'b') {
		radix = 0
	}
	value, err := strconv.ParseInt(digits, radix, 16)
	if err != nil || value < -128 || value > 255 {
		return 0, fmt.Errorf("%s in the list that starts here is not a byte, from -128 to 255", excerpt(item))
	}
	return byte(value), nil
}
