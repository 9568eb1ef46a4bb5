package capture

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"bitlens/inspector/internal/capture/dissect"
	"bitlens/inspector/internal/capture/paste"
	"bitlens/inspector/internal/capture/pcapfile"
	"bitlens/inspector/internal/input"
)

const (
	formatPcap     = "pcap"
	formatPcapng   = "pcapng"
	formatRaw      = "raw"
	formatFrames   = "frames"
	formatPayloads = "payloads"
)

// Options adjusts how a Reader reads. The zero value tells everything by content.
type Options struct {
	// Format is one of Formats. "frames" and "payloads" say whether pasted
	// bytes start with network headers, and may also follow a form after a
	// comma, as in "hex-lines,payloads".
	Format string
	Port   int    // keep only packets from or to this port; 0 keeps all
	Prefix string // one of Prefixes: split plain TCP at length fields of this kind
	// Server is an IP address, ADDRESS:PORT or :PORT. It overrides what handshakes and ports say.
	Server string
	// Stream gives plain TCP as runs of bytes in order, unless there is a Prefix.
	Stream bool
	// Polling gives each Engine.IO packet of an HTTP long poll, as a WebSocket message would hold it.
	Polling bool
}

// Formats lists the values of Options.Format.
func Formats() []string {
	return slices.Concat([]string{formatPcap, formatPcapng, formatRaw}, paste.Forms(), []string{formatFrames, formatPayloads})
}

// Prefixes lists the values of Options.Prefix. Those ending in "+self" count their own bytes.
func Prefixes() []string { return dissect.PrefixNames() }

// settings are Options once checked.
type settings struct {
	form   string
	level  string // formatFrames, formatPayloads or ""
	server endpoint
	dissect.Options
}

func (o Options) check() (s settings, err error) {
	for word := range strings.SplitSeq(o.Format, ",") {
		switch {
		case word == "":
		case s.level == "" && (word == formatFrames || word == formatPayloads):
			s.level = word
		case s.form == "" && word != formatFrames && word != formatPayloads && slices.Contains(Formats(), word):
			s.form = word
		default:
			return s, fmt.Errorf("--input %q is not known; choose one of %s", o.Format, strings.Join(Formats(), ", "))
		}
	}
	if err := CheckPort(o.Port); err != nil {
		return s, err
	}
	s.Port, s.Stream, s.Polling = uint16(o.Port), o.Stream, o.Polling
	if o.Server != "" {
		if s.server, err = parseEndpoint(o.Server); err != nil {
			return s, err
		}
	}
	if o.Prefix != "" {
		s.Prefix, err = dissect.ParsePrefix(o.Prefix)
	}
	return s, err
}

// CheckPort checks a value of --port, which is 0 if it was not given.
func CheckPort(port int) error {
	if port < 0 || port > math.MaxUint16 {
		return fmt.Errorf("--port is %d; a port is 1 to 65535", port)
	}
	return nil
}

// A source is one kind of input.
type source interface {
	// next fills p, all but its N. It ends with io.EOF, or with what was wrong on the way.
	next(p *Packet) error
	notes() []string
	// contents says what the input held, for when it gave no packet.
	contents() string
}

// A Reader streams the packets of one input, in memory that does not grow with
// its length. It is not safe for concurrent use.
type Reader struct {
	source  source
	release func()
	count   int
	server  endpoint
	matched bool // server has told the ends of some packet apart
	err     error
}

// NewReader waits for enough of r to tell what it holds.
func NewReader(r io.Reader, o Options) (*Reader, error) {
	s, err := o.check()
	if err != nil {
		return nil, err
	}
	in, release := bufio.NewReader(&stickyReader{r: r}), func() {}
	if s.form != formatRaw {
		if in, release, err = decompress(in); err != nil {
			return nil, err
		}
	}
	source, err := openSource(in, s)
	if err != nil {
		release()
		return nil, err
	}
	return &Reader{source: source, release: release, server: s.server}, nil
}

func openSource(in *bufio.Reader, s settings) (source, error) {
	head, err := peekHead(in)
	switch {
	case len(head) == 0 && errors.Is(err, io.EOF):
		return nil, errors.New("the input is empty, so it holds no packets")
	case len(head) == 0:
		return nil, fmt.Errorf("cannot read the input: %w", err)
	case s.form == formatPcap, s.form == formatPcapng, s.form == "" && pcapfile.HasMagic(head):
		return openFile(in, s)
	case s.form == formatRaw:
		return openRaw(in, s)
	case s.form == "" && isMangledCapture(head):
		return nil, errMangledCapture
	case hasZerosBetweenLetters(head):
		return nil, fmt.Errorf("%w, or use --input raw if it is one packet", input.ErrZeros)
	case s.form == "" && !isText(head):
		return openRaw(in, s)
	}
	text, err := paste.NewReader(in, s.form, s.Polling)
	if err != nil {
		return nil, err
	}
	return newPasteSource(text, s), nil
}

// Next fills p with the next packet, whose Data is valid until the next call.
//
// It returns io.EOF at the end of a sound input. A cut or damaged one gives
// every packet that can be read, and then a *DamageError. One with no packets
// at all ends in an error that says what it does hold.
func (r *Reader) Next(p *Packet) error {
	if r.err != nil {
		return r.err
	}
	if err := r.source.next(p); err != nil {
		r.err = r.ending(err)
		return r.err
	}
	r.count++
	p.N = r.count
	r.matched = r.server.markServer(p) || r.matched
	guessServer(p)
	return nil
}

func (r *Reader) ending(err error) error {
	clean := errors.Is(err, io.EOF)
	switch {
	case clean && r.count > 0:
		return io.EOF
	case clean:
		return errors.New("found no packets; the input holds " + r.source.contents())
	case r.count == 0 && r.source.contents() != nothingReadable:
		err = fmt.Errorf("%w; the rest holds no packets, but %s", err, r.source.contents())
	}
	return &DamageError{Packets: r.count, Err: err}
}

// Notes says which reading of an ambiguous input was taken and what was left
// out, so far. When the input gave no packet, Next's error has said it all.
func (r *Reader) Notes() []string {
	if r.err != nil && r.count == 0 {
		return nil
	}
	notes := r.source.notes()
	if r.server != (endpoint{}) && !r.matched && r.count > 0 {
		notes = append(notes, "--server has no effect: no packet has it at just one end; give the server's address and port")
	}
	return notes
}

// Close releases the decompressor. It does not close the input.
func (r *Reader) Close() error {
	r.release()
	r.release = func() {}
	if r.err == nil {
		r.err = errors.New("the reader has been closed")
	}
	return nil
}

// A stickyReader repeats its first error. bufio.Reader forgets one once it has
// been peeked, and a terminal would then have to be ended twice.
type stickyReader struct {
	r   io.Reader
	err error
}

func (s *stickyReader) Read(b []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.r.Read(b)
	}
	return n, s.err
}
