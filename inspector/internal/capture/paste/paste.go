// Package paste reads packets from text: hex, base64, hex dumps, arrays and
// strings as programs print them, Wireshark's and browsers' exports, and the
// JSON Lines that decode prints.
package paste

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"bitlens/inspector/internal/capture/dissect"
	"bitlens/inspector/internal/input"
)

// MaxPacket is the size limit of one pasted packet, in bytes.
const MaxPacket = dissect.MaxMessage

// The forms of text.
const (
	HexLines      = "hex-lines"
	HexWrapped    = "hex-wrapped"
	Base64Lines   = "base64-lines"
	Base64Wrapped = "base64-wrapped"
	Dump          = "dump"
	Array         = "array"
	JSON          = "json"
	Fields        = "fields"
	WiresharkJSON = "wireshark-json"
	HAR           = "har"
)

// Forms lists the forms that NewReader accepts.
func Forms() []string {
	return []string{HexLines, HexWrapped, Base64Lines, Base64Wrapped, Dump, Array, JSON, Fields, WiresharkJSON, HAR}
}

var errPacketLimit = fmt.Errorf("the packet is over the limit of %d MiB", MaxPacket>>20)

// A Level says whether bytes start with network headers.
type Level int

// The levels.
const (
	Unknown Level = iota
	Frame
	Payload
)

// A Packet is one run of bytes in the text, with whatever the text says of it.
// Its Data is valid until the next call of Next.
type Packet struct {
	dissect.Packet
	Level   Level
	Segment *dissect.Segment // if the bytes are those of a TCP segment, to be put in order
}

// A parser reads one form. It reports false at the end of the text.
type parser interface {
	next(p *Packet) bool
}

// A Reader streams the packets of a text.
type Reader struct {
	text   *text
	parser parser
}

// NewReader reads text in the given form, or if that is "", in the form
// of its first data line. With polling, it gives a HAR file's Engine.IO polls too.
func NewReader(r io.Reader, form string, polling bool) (*Reader, error) {
	t := &text{scanner: input.NewLines(r, maxLine)}
	forced := form != ""
	found, err := detect(t, form)
	if err != nil {
		return nil, err
	}
	reader := &Reader{text: t}
	switch found.form {
	case HexLines, HexWrapped:
		reader.parser = &lineParser{text: t, code: hexCode, wrapped: form == HexWrapped, settled: forced, forced: forced, labelled: found.labelled}
	case Base64Lines, Base64Wrapped:
		reader.parser = &lineParser{text: t, code: base64Code, wrapped: form == Base64Wrapped, settled: forced, forced: forced, labelled: found.labelled}
	case Dump:
		reader.parser = &dumpParser{text: t}
	case Array:
		reader.parser = &arrayParser{text: t}
	case JSON:
		reader.parser = &jsonParser{text: t}
	case Fields:
		reader.parser = &fieldsParser{text: t}
	case WiresharkJSON:
		reader.parser = &wiresharkParser{document: newDocument(t)}
	case HAR:
		reader.parser = &harParser{document: newDocument(t), polling: polling, clients: map[uint64]uint16{}}
	default:
		return nil, fmt.Errorf("%q is not a form of text", form)
	}
	return reader, nil
}

// Next fills p with the next packet, passing over bad lines. It returns io.EOF
// at the end of a sound text, and otherwise an error that names the first bad line.
func (r *Reader) Next(p *Packet) error {
	*p = Packet{}
	if r.parser.next(p) {
		return nil
	}
	if err := r.text.err(); err != nil {
		return err
	}
	return io.EOF
}

// Notes says which readings were chosen so far, and what was left out.
func (r *Reader) Notes() []string { return slices.Clone(r.text.notes) }

// excerpt quotes the start of s, with anything a terminal would act on escaped.
func excerpt(s string) string {
	const most = 40
	if len(s) > most {
		return strconv.Quote(s[:most]) + "…"
	}
	return strconv.Quote(s)
}
