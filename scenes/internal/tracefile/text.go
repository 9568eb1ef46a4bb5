package tracefile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	blockBytes = 64 << 10
	// maxZstdWindow is what the zstd program accepts unless told otherwise.
	maxZstdWindow = 128 << 20
)

var errSpreadsheet = errors.New("this is a spreadsheet; save it as CSV")

// A text hands out the lines of a file, whatever their endings, holding only a
// block of it at a time. Bytes that are not UTF-8 pass through, so ids in a code
// page stay distinct.
type text struct {
	r     io.Reader
	close func()
	// number is that of the line that next returned last, from 1.
	number int32
	err    error
	// cutShort says that a compressed stream lacks its end.
	cutShort bool

	// preview holds lines that were looked at but not yet handed out.
	preview      []string
	previewBytes int
	// block is whole lines, with only \n between them; partial follows it in buffer.
	buffer, block, partial []byte
	size                   int
	ended, endless         bool // endless: the last line has no line end
}

func openText(r io.Reader) (*text, error) {
	in := bufio.NewReader(r)
	t := &text{close: func() {}}
	head, _ := in.Peek(512) // an error comes again with the first read
	has := func(prefix string) bool { return bytes.HasPrefix(head, []byte(prefix)) }
	switch {
	case isSpreadsheet(head):
		return nil, errSpreadsheet
	case has("\x1f\x8b"):
		unpacked, err := gzip.NewReader(in)
		if err != nil {
			return nil, fmt.Errorf("opening it as gzip: %w", err)
		}
		in = bufio.NewReader(unpacked)
	case has("\x28\xb5\x2f\xfd"), has("\x50\x2a\x4d\x18"):
		unpacked, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, err
		}
		in, t.close = bufio.NewReader(unpacked), unpacked.Close
	}
	t.r = in
	if head, _ = in.Peek(2); has("\xff\xfe") || has("\xfe\xff") {
		t.r = transform.NewReader(in, unicode.BOMOverride(transform.Nop))
	}
	return t, nil
}

// isSpreadsheet knows .xls by its container, and .xlsx, .ods and .numbers by the
// first names in their archives.
func isSpreadsheet(head []byte) bool {
	parts := []string{"[Content_Types].xml", "xl/", "_rels/", "docProps/", "opendocument.spreadsheet", "Index/"}
	return bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")) || bytes.HasPrefix(head, []byte("PK\x03\x04")) &&
		slices.ContainsFunc(parts, func(part string) bool { return bytes.Contains(head, []byte(part)) })
}

// next returns a line, which is valid until the next call of any method.
func (t *text) next() (line []byte, ok bool) {
	if len(t.preview) > 0 {
		line, t.preview, ok = []byte(t.preview[0]), t.preview[1:], true
		t.previewBytes -= len(line)
	} else {
		line, ok = t.cut()
	}
	if ok {
		t.number++
	}
	return line, ok
}

// unended reports whether the line that next returned is the last, and has no line end.
func (t *text) unended() bool { return t.endless && len(t.block) == 0 && len(t.preview) == 0 }

// peek returns up to n of the lines to come.
func (t *text) peek(n int) []string {
	for len(t.preview) < n && !t.previewFull() {
		line, ok := t.cut()
		if !ok {
			break
		}
		t.preview, t.previewBytes = append(t.preview, string(line)), t.previewBytes+len(line)
	}
	return t.preview[:min(n, len(t.preview))]
}

func (t *text) previewFull() bool {
	return len(t.preview) >= maxPreamble || t.previewBytes >= maxPreambleBytes
}

// window returns enough of the lines to come, from an index on, to tell a syntax by.
func (t *text) window(start int) (lines []string, last bool) {
	const mostLines, mostBytes = 2000, 1 << 20
	end, size := start, 0
	for ; end < start+mostLines && size <= mostBytes && len(t.peek(end+1)) > end; end++ {
		size += len(t.preview[end])
	}
	return t.preview[start:end], len(t.peek(end+1)) == end
}

func (t *text) cut() ([]byte, bool) {
	for len(t.block) == 0 {
		if t.ended {
			return nil, false
		}
		t.fill()
	}
	line := t.block
	if end := bytes.IndexByte(line, '\n'); end >= 0 {
		line, t.block = line[:end], line[end+1:]
	} else {
		t.block = nil
	}
	if len(line) > maxLineBytes {
		t.fail(t.errLongLine())
		return nil, false
	}
	return line, true
}

func (t *text) errLongLine() error {
	return fmt.Errorf("line %d is past the limit of %d MiB a line", int(t.number)+len(t.preview)+1, maxLineBytes>>20)
}

func (t *text) fail(err error) { t.err, t.ended, t.block = err, true, nil }

// fill reads on, and moves the lines that are now whole to block.
func (t *text) fill() {
	held := len(t.partial)
	if held > maxLineBytes {
		t.fail(t.errLongLine())
		return
	}
	data := slices.Grow(append(t.buffer[:0], t.partial...), max(held, blockBytes))
	var err error
	for n := 0; len(data) < cap(data) && err == nil; data = data[:len(data)+n] {
		n, err = t.r.Read(data[len(data):cap(data)])
	}
	t.buffer, t.size = data, t.size+len(data)-held
	t.ended, t.cutShort = err != nil, errors.Is(err, io.ErrUnexpectedEOF)
	switch {
	case t.size > maxBytes:
		t.fail(fmt.Errorf("the trace is past the limit of %d MiB; log a shorter stretch", maxBytes>>20))
	case err == nil:
		// A carriage return at the very end may yet be followed by a line feed.
		end := bytes.LastIndexAny(bytes.TrimRight(data, "\r"), "\r\n") + 1
		t.block, t.partial = plainLines(data[:end]), data[end:]
	case errors.Is(err, io.EOF) || t.cutShort:
		t.block = plainLines(bytes.TrimRight(data, "\x1a"))
		t.endless = len(t.block) > 0 && !bytes.HasSuffix(t.block, []byte("\n"))
	default:
		t.fail(err)
	}
}

// plainLines drops byte order marks and leaves only \n between lines, in place.
func plainLines(block []byte) []byte {
	if mark := []byte("\ufeff"); bytes.Contains(block, mark) {
		block = bytes.ReplaceAll(block, mark, nil)
	}
	plain := block[:0]
	for {
		end := bytes.IndexByte(block, '\r')
		if end < 0 && len(plain) == 0 {
			return block
		} else if end < 0 {
			return append(plain, block...)
		}
		plain, block = append(append(plain, block[:end]...), '\n'), block[end+1:]
		if bytes.HasPrefix(block, []byte("\r\n")) {
			block = block[1:]
		}
		block = bytes.TrimPrefix(block, []byte("\n"))
	}
}
