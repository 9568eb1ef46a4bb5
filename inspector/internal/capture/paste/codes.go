package paste

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const notHex = 0xff

var hexValue = func() (table [256]byte) {
	copy(table[:], slices.Repeat([]byte{notHex}, len(table)))
	for i := range byte(16) {
		table["0123456789abcdef"[i]], table["0123456789ABCDEF"[i]] = i, i
	}
	return table
}()

var errOddDigits = errors.New("a byte is two hex digits, and one is left over")

func isHex(s string) bool {
	data, err := appendHex(nil, s)
	return err == nil && len(data) > 0
}

// appendHex reads pairs of digits, which may be parted by spaces, colons or
// dashes, marked with 0x, and quoted as a whole.
func appendHex(dst []byte, s string) ([]byte, error) {
	s = unquoted(s)
	before := len(dst)
	for i := 0; i < len(s); {
		c, next := s[i], byte(' ')
		if i+1 < len(s) {
			next = s[i+1]
		}
		switch {
		case hexValue[c]|hexValue[next] != notHex:
			dst = append(dst, hexValue[c]<<4|hexValue[next])
			i += 2
		case c == '0' && next|0x20 == 'x' && i+2 < len(s) && hexValue[s[i+2]] != notHex:
			i += 2
		case isHexSeparator(c) && (len(dst) > before || c == ' '):
			i++
		case hexValue[c] != notHex && isHexSeparator(next):
			return dst, fmt.Errorf("%w at column %d", errOddDigits, i+1)
		default:
			if hexValue[c] != notHex {
				i++
			}
			bad, _ := utf8.DecodeRuneInString(s[i:])
			return dst, fmt.Errorf("%q at column %d is not a hex digit", bad, i+1)
		}
	}
	return dst, nil
}

func isHexSeparator(c byte) bool {
	return c == ' ' || c == ':' || c == '-' || c == '\t'
}

func isBase64(s string) bool {
	data, err := appendBase64(nil, s)
	return err == nil && len(data) > 0
}

var (
	standardBase64 = base64.RawStdEncoding.Strict()
	urlBase64      = base64.RawURLEncoding.Strict()
)

// appendBase64 reads the standard and the URL alphabet, padded or not.
func appendBase64(dst []byte, s string) ([]byte, error) {
	encoding := standardBase64
	if strings.ContainsAny(s, "-_") {
		encoding = urlBase64
	}
	out, err := encoding.AppendDecode(dst, []byte(strings.TrimRight(unquoted(s), "=")))
	if corrupt, ok := errors.AsType[base64.CorruptInputError](err); ok {
		return dst, fmt.Errorf("%s is not valid base64 at column %d", excerpt(s), int(corrupt)+1)
	}
	return out, err
}

func unquoted(s string) string {
	if len(s) >= 2 && (s[0] == '"' || s[0] == '\'') && s[len(s)-1] == s[0] {
		return s[1 : len(s)-1]
	}
	return s
}
