package pcapfile

import (
	"errors"
	"io"
)

const minWindow = 256 << 10

// A window is a buffered reader with a long peek. Unlike bufio.Reader it
// remembers the end of input, so that scanning a damaged tail takes linear time.
type window struct {
	src        io.Reader
	buf        []byte
	start, end int
	offset     int64 // of buf[start] in the input
	err        error
}

// peek returns the next n bytes, or fewer at the end. It waits for no more than n.
func (w *window) peek(n int) []byte {
	for w.end-w.start < n && w.err == nil {
		if w.start+n > len(w.buf) {
			w.makeRoom(n)
		}
		var got int
		got, w.err = w.src.Read(w.buf[w.end:])
		w.end += got
	}
	return w.buf[w.start:min(w.start+n, w.end)]
}

func (w *window) makeRoom(n int) {
	unread := w.buf[w.start:w.end]
	if 2*n > len(w.buf) {
		w.buf = make([]byte, max(3*n, minWindow))
	}
	w.start, w.end = 0, copy(w.buf, unread)
}

// skip passes over n bytes that have been peeked.
func (w *window) skip(n int) {
	w.start += n
	w.offset += int64(n)
}

// discard passes over n bytes without holding them, and reports whether there were so many.
func (w *window) discard(n int64) bool {
	for n > 0 {
		got := len(w.peek(int(min(n, minWindow/2))))
		if got == 0 {
			return false
		}
		w.skip(got)
		n -= int64(got)
	}
	return true
}

// failure returns the read error that ended the input, if it did not simply end.
func (w *window) failure() error {
	if errors.Is(w.err, io.EOF) {
		return nil
	}
	return w.err
}
