package schema

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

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

// Text copied from a web page or a chat has no-break spaces, which look like
// spaces and which YAML takes for letters.
var (
	noBreakSpace      = regexp.MustCompile(`[\x{a0}\x{2007}\x{202f}]`)
	noBreakSeparating = regexp.MustCompile(`(?m)^(?:[^#\n]*?[:,{-])? *[\x{a0}\x{2007}\x{202f}]`)
)

// blameNoBreakSpace replaces an error that plain spaces would not have caused.
func blameNoBreakSpace(file string, raw []byte, err error) error {
	if len(raw) > maxText {
		return err
	}
	text, _ := normalize(raw)
	at := noBreakSpace.FindStringIndex(text)
	if at == nil {
		return err
	}
	if _, plain := compile(file, []byte(noBreakSpace.ReplaceAllString(text, " ")), nil); plain != nil && plain.Error() == err.Error() {
		return err
	}
	if likelier := noBreakSeparating.FindStringIndex(text); likelier != nil {
		at = likelier
	}
	space, _ := utf8.DecodeLastRuneInString(text[:at[1]])
	return &textError{
		file: file, line: 1 + strings.Count(text[:at[1]], "\n"),
		message: fmt.Sprintf("this line has a no-break space (%U), as text copied from a web page often does; replace them all with plain spaces", space),
	}
}

// printable tells whether a name can be shown as it is, on one line.
func printable(name string) bool {
	return name != "" && len(name) <= maxName && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsPrint(r) || r == unicode.ReplacementChar
	})
}
