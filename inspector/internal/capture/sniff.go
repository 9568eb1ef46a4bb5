package capture

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"bitlens/inspector/internal/capture/pcapfile"
	"bitlens/inspector/internal/input"
)

const (
	headSize      = 512
	maxZstdWindow = 128 << 20 // what the zstd program accepts unasked

	gzipMagic = "\x1f\x8b\x08"
	zstdMagic = "\x28\xb5\x2f\xfd"
)

// IsCapture reports whether head, the first few hundred bytes of a file, starts
// a capture file, compressed data or other bytes that are not text.
func IsCapture(head []byte) bool {
	head = head[:min(len(head), headSize)]
	return hasMagic(head) || isMangledCapture(head) || !isText(head) && !hasZerosBetweenLetters(head)
}

func hasMagic(head []byte) bool {
	return pcapfile.HasMagic(head) || bytes.HasPrefix(head, []byte(gzipMagic)) || isZstd(head)
}

// The parts of a pcap or pcapng file's header that outlast being saved as text.
var captureHeader = regexp.MustCompile(`[^\x00-\x7f]{2}(\x02\x00\x04\x00|\x00\x02\x00\x04)\x00{8}|M<\+\x1a\x01\x00|\x1a\+<M\x00\x01`)

var errMangledCapture = errors.New("the input is a capture that has text before it or was saved as text, as by PowerShell's >, ssh -t or adb; " +
	"write it with -w FILE and copy that file, or use --input raw if it is one packet")

// isMangledCapture is for a head that starts with no magic number.
func isMangledCapture(head []byte) bool { return captureHeader.Match(input.TextOf(head)) }

// isZstd also knows the skippable frame with which pzstd starts.
func isZstd(head []byte) bool {
	return len(head) >= 4 && (string(head[:4]) == zstdMagic || head[0]&0xf0 == 0x50 && string(head[1:4]) == "\x2a\x4d\x18")
}

// peekHead returns enough of the input to tell its kind. It waits for no more
// than a magic number or one line of text, so that a pipe is read as it flows.
func peekHead(in *bufio.Reader) ([]byte, error) {
	for n := 1; ; n = in.Buffered() + 1 {
		_, err := in.Peek(n)
		head, _ := in.Peek(min(in.Buffered(), headSize))
		if err != nil || len(head) == headSize || hasMagic(head) || hasWholeLine(head) {
			return head, err
		}
	}
}

func hasWholeLine(head []byte) bool {
	controls, invalid := countOddities(head)
	return controls+invalid == 0 && bytes.IndexByte(bytes.TrimLeft(head, "\r\n"), '\n') > 0
}

// decompress unwraps gzip or zstd, and passes anything else through.
func decompress(in *bufio.Reader) (out *bufio.Reader, release func(), err error) {
	head, _ := peekHead(in) // the next read repeats the error
	switch {
	case bytes.HasPrefix(head, []byte(gzipMagic)):
		inflated, err := gzip.NewReader(in)
		if err != nil {
			return nil, nil, fmt.Errorf("the gzip header is cut short or damaged (for a raw packet, use --input raw): %w", err)
		}
		return bufio.NewReader(&stickyReader{r: decompressor{"gzip", inflated}}), func() {}, nil
	case isZstd(head):
		inflated, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true),
			zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, nil, err
		}
		return bufio.NewReader(&stickyReader{r: decompressor{"zstd", inflated}}), inflated.Close, nil
	}
	return in, func() {}, nil
}

// A decompressor says whose errors they are.
type decompressor struct {
	name string
	r    io.Reader
}

func (d decompressor) Read(b []byte) (int, error) {
	n, err := d.r.Read(b)
	switch {
	case err == nil, errors.Is(err, io.EOF):
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = fmt.Errorf("the %s data is cut short", d.name)
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		err = fmt.Errorf("the zstd window is over the limit of %d MiB; unpack the file with zstd -d --long=31", maxZstdWindow>>20)
	default:
		err = fmt.Errorf("the %s data is damaged: %w", d.name, err)
	}
	return n, err
}

// isText tells text from a raw packet. One may start like a byte order mark,
// and most bytes are valid UTF-16, but only text shrinks as ASCII does when decoded.
func isText(head []byte) bool {
	text := input.TextOf(head)
	return looksLikeText(text) && (bytes.HasSuffix(head, text) || 5*len(text) < 4*(len(head)-2))
}

// hasZerosBetweenLetters tells text that must be refused, or it would pass for a raw packet.
func hasZerosBetweenLetters(head []byte) bool {
	const enough = 16 // fewer letters could be small numbers, unless they spell hex
	head = input.TextOf(head)
	letters := bytes.ReplaceAll(head, []byte{0}, nil)
	return 5*len(letters) <= 3*len(head) && !bytes.Contains(head, make([]byte, 4)) && looksLikeText(letters) &&
		(len(letters) >= enough || len(letters) >= 4 && len(bytes.Trim(letters, "0123456789abcdefABCDEF \r\n")) == 0)
}

// looksLikeText allows for a dump's text column in an old code page, and for a
// stray byte in a file of lines.
func looksLikeText(b []byte) bool {
	controls, invalid := countOddities(b)
	if controls+invalid == 0 {
		return true
	}
	const minLines = 24
	hasLines := len(b) >= minLines && bytes.ContainsAny(b, "\r\n")
	return hasLines && controls*20 < len(b) && invalid*8 < len(b)
}

func countOddities(b []byte) (controls, invalid int) {
	full := len(b) >= headSize
	for len(b) > 0 && (utf8.FullRune(b) || !full) {
		c, size := utf8.DecodeRune(b)
		switch {
		case c == utf8.RuneError && size == 1:
			invalid++
		case c == '\x1b' && len(b) > 1 && b[1] == '[': // colour
		case c < ' ' && c != '\t' && c != '\n' && c != '\r', c == '\x7f':
			controls++
		}
		b = b[size:]
	}
	return controls, invalid
}
