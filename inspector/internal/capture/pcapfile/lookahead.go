package pcapfile

import (
	"errors"
	"io"
)

const minBuffer = 256 << 10

// A lookahead is a buffered reader with a long peek. Unlike bufio.Reader it
// remembers the end of input, so that scanning a damaged tail takes linear time.
type lookahead struct {
	src        io.Reader
	buf        []byte
	start, end int
	offset     int64 // of buf[start] in the input
	err        error
}

// peek returns the next n bytes, or fewer at the end. It waits for no more than n.
func (l *lookahead) peek(n int) []byte {
	for l.end-l.start < n && l.err == nil {
		if l.start+n > len(l.buf) {
			l.makeRoom(n)
		}
		var got int
		got, l.err = l.src.Read(l.buf[l.end:])
		l.end += got
	}
	return l.buf[l.start:min(l.start+n, l.end)]
}

func (l *lookahead) makeRoom(n int) {
	unread := l.buf[l.start:l.end]
	if 2*n > len(l.buf) {
		l.buf = make([]byte, max(3*n, minBuffer))
	}
	l.start, l.end = 0, copy(l.buf, unread)
}

// skip passes over n bytes that have been peeked.
func (l *lookahead) skip(n int) {
	l.start += n
	l.offset += int64(n)
}

// discard passes over n bytes without holding them, and reports whether there were so many.
func (l *lookahead) discard(n int64) bool {
	for n > 0 {
		got := len(l.peek(int(min(n, minBuffer/2))))
		if got == 0 {
			return false
		}
		l.skip(got)
		n -= int64(got)
	}
	return true
}

// failure returns the read error that ended the input, if it did not simply end.
func (l *lookahead) failure() error {
	if errors.Is(l.err, io.EOF) {
		return nil
	}
	return l.err
}
