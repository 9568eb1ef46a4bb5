package schema

import (
	"bytes"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"
	textunicode "golang.org/x/text/encoding/unicode"
)

// A textStyle is how an editor saved a file. The parser sees UTF-8 with line
// feeds, since it misreads anything else, and an edit restores the style.
type textStyle struct {
	encoding encoding.Encoding
	newline  string
}

func normalize(raw []byte) (string, textStyle) {
	style := textStyle{encoding: encoding.Nop, newline: "\n"}
	switch {
	case bytes.HasPrefix(raw, []byte("\xef\xbb\xbf")):
		style.encoding = textunicode.UTF8BOM
	case bytes.HasPrefix(raw, []byte("\xff\xfe")):
		style.encoding = textunicode.UTF16(textunicode.LittleEndian, textunicode.UseBOM)
	case bytes.HasPrefix(raw, []byte("\xfe\xff")):
		style.encoding = textunicode.UTF16(textunicode.BigEndian, textunicode.UseBOM)
	case len(raw) > 1 && raw[1] == 0:
		style.encoding = textunicode.UTF16(textunicode.LittleEndian, textunicode.IgnoreBOM)
	case len(raw) > 1 && raw[0] == 0:
		style.encoding = textunicode.UTF16(textunicode.BigEndian, textunicode.IgnoreBOM)
	}
	text, _ := style.encoding.NewDecoder().String(string(raw)) // these decoders replace what is invalid
	if strings.Contains(text, "\r\n") {
		style.newline = "\r\n"
	} else if strings.Contains(text, "\r") {
		style.newline = "\r"
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), style
}

func (s textStyle) restore(text string) ([]byte, error) {
	return s.encoding.NewEncoder().Bytes([]byte(strings.ReplaceAll(text, "\n", s.newline)))
}

// printable tells whether a name can be shown as it is, on one line.
func printable(name string) bool {
	return name != "" && len(name) <= maxName && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsPrint(r) || r == unicode.ReplacementChar
	})
}
