package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrZeros is for text that holds zero bytes.
var ErrZeros = errors.New("this has zero bytes, as UTF-16 without a byte order mark does; save it as UTF-8")

// Text decodes what a byte order mark announces. Other bytes pass through.
func Text(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// TextOf is [Text] for bytes that are at hand.
func TextOf(data []byte) []byte {
	text, _ := io.ReadAll(Text(bytes.NewReader(data))) // neither reader fails
	return text
}

// Lines scans [Text]. It ends a line at LF, CRLF or CR, without waiting to see what follows a CR.
type Lines struct {
	*bufio.Scanner
	// Unended is set once the last line has come with no line end.
	Unended  bool
	searched int  // bytes of the current line known to hold no line end
	afterCR  bool // so that a following LF ends no second line
}

// NewLines scans lines of up to maxLine bytes.
func NewLines(r io.Reader, maxLine int) *Lines {
	l := &Lines{Scanner: bufio.NewScanner(Text(r))}
	l.Buffer(make([]byte, 64<<10), maxLine)
	l.Split(l.split)
	return l
}

func (l *Lines) split(data []byte, atEOF bool) (int, []byte, error) {
	skip := 0
	if l.afterCR && len(data) > 0 && data[0] == '\n' {
		skip = 1
	}
	from := max(skip, min(l.searched, len(data)))
	if i := indexLineEnd(data[from:]); i >= 0 {
		end := from + i
		l.afterCR, l.searched = data[end] == '\r', 0
		return end + 1, data[skip:end], nil
	}
	if atEOF && len(data) > skip {
		l.Unended, l.searched = true, 0
		return len(data), data[skip:], nil
	}
	l.searched = len(data)
	return 0, nil, nil
}

// indexLineEnd searches in pieces, so that a text with only one of the two
// line ends is not searched to its end for the other on every line.
func indexLineEnd(data []byte) int {
	const piece = 512
	for at := 0; at < len(data); at += piece {
		part := data[at:min(at+piece, len(data))]
		lf := bytes.IndexByte(part, '\n')
		if cr := bytes.IndexByte(part, '\r'); cr >= 0 && (lf < 0 || cr < lf) {
			return at + cr
		}
		if lf >= 0 {
			return at + lf
		}
	}
	return -1
}
