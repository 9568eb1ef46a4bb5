package capture

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// Options adjusts how a Reader reads.
type Options struct {
	Format string // one of Formats, or "" to tell by content
	Port   int    // keep only packets from or to this port; 0 keeps all
	Prefix string // one of Prefixes: split plain TCP at length prefixes of this kind
}

// Formats lists the values of Options.Format.
func Formats() []string { return []string{"raw", "hex-lines"} }

// Prefixes lists the values of Options.Prefix.
func Prefixes() []string { return nil }

// A Reader streams the packets of one input.
type Reader struct {
	in    *bufio.Reader
	raw   bool
	count int
}

// NewReader tells what r holds from its first bytes.
func NewReader(r io.Reader, o Options) (*Reader, error) {
	in := bufio.NewReader(r)
	_, _ = in.Peek(1)
	head, _ := in.Peek(in.Buffered())
	return &Reader{in: in, raw: o.Format == "raw" || IsCapture(head)}, nil
}

// Next fills p with the next packet, or returns io.EOF.
func (r *Reader) Next(p *Packet) error {
	r.count++
	*p = Packet{N: r.count}
	var err error
	if r.raw {
		if p.Data, err = io.ReadAll(r.in); err == nil && len(p.Data) == 0 {
			return io.EOF
		}
		return err
	}
	line, err := r.in.ReadString('\n')
	if line == "" {
		return err
	}
	if p.Data, err = hex.DecodeString(strings.Join(strings.Fields(line), "")); err != nil {
		return fmt.Errorf("line %d: %w", r.count, err)
	}
	return nil
}

// Notes returns remarks on how the input was read.
func (r *Reader) Notes() []string { return nil }

// Close releases the reader's buffers. It does not close the input.
func (r *Reader) Close() error { return nil }

// IsCapture reports whether head is the start of binary data.
func IsCapture(head []byte) bool {
	return !utf8.Valid(head) || strings.ContainsFunc(string(head), func(c rune) bool { return c < '\t' })
}
