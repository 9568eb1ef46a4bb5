package paste

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
)

// A wrapped packet is recognised unasked up to this many bytes of text.
const maxWrappedText = 1 << 20

// A code is a way to spell bytes on a line.
type code struct {
	name      string
	decode    func(dst []byte, s string) ([]byte, error)
	wrapsHere func(s string) bool // whether s is as wide as the usual tools wrap
}

var (
	hexCode = &code{"hex", appendHex, func(s string) bool {
		const xxdPlain, sixteenSpaced = 60, 47
		return len(s) == xxdPlain && !strings.ContainsAny(s, " :-x") || len(s) == sixteenSpaced && s[2] == ' '
	}}
	base64Code = &code{"base64", appendBase64, func(s string) bool {
		const mime, pem = 76, 64
		return (len(s) == mime || len(s) == pem) && !strings.HasSuffix(s, "=")
	}}
)

// A lineParser reads hex or base64: a packet a line, or a packet a paragraph.
type lineParser struct {
	text       *text
	code       *code
	forced     bool // the user named the form
	wrapped    bool
	settled    bool // the choice between wrapped and lines is final
	labelled   bool // some line has had a label or a note
	started    bool // a packet has been read
	notedLabel bool
	data       []byte

	lastLabel string        // the last word of the latest label
	heading   direction     // from a label on a line of its own
	columns   *fieldsParser // reads on, once a line has proved to be a row
}

func (r *lineParser) next(p *Packet) bool {
	for r.columns == nil {
		l, ok := r.text.nextWithText()
		if !ok {
			return false
		}
		if !r.forced && r.code == hexCode && strings.Contains(l.raw, "\t") && separatorOf(l) != "" {
			r.text.putBack(l)
			r.columns = &fieldsParser{text: r.text}
			break
		}
		if r.wrapped || !r.settled && r.isWrapped(l) {
			l = r.joinParagraph(l)
		}
		switch err := r.decode(l.text, p); {
		case err == nil:
			return true
		case r.code == hexCode && isProse(l.text):
			r.readProse(l.text)
		default:
			r.text.fault(l.number, err)
		}
	}
	return r.columns.next(p)
}

func (r *lineParser) readProse(s string) {
	const headingWords = 4
	if r.heading = directionOf(s); !r.heading.known || len(strings.Fields(s)) > headingWords {
		r.heading = direction{}
		r.text.note("left out lines of text that hold no bytes")
	}
}

func (r *lineParser) decode(s string, p *Packet) (err error) {
	if len(s) > maxLine {
		return errPacketLimit
	}
	from := r.heading
	if r.data, err = r.code.decode(r.data[:0], s); err != nil || !r.code.isBare(s) {
		l, ok := r.split(s)
		if !ok {
			return cmp.Or(err, errors.New("cannot tell the bytes from the text round them; part them with a colon or //"))
		}
		if r.data, err = r.code.decode(r.data[:0], l.bytes); l.label != "" {
			from = directionOf(l.label)
		}
		r.noteLabels(l)
	} else if r.lastLabel != "" {
		r.text.note("read each line with no label as a packet; if it goes on with the one above, join the lines")
	}
	if len(r.data) > MaxPacket {
		return errPacketLimit
	}
	if !r.started && !r.labelled {
		r.noteAmbiguity(s)
	}
	p.Data, r.started = r.data, true
	r.text.direct(p, from)
	return err
}

// split takes a line such as "port: 7777" for a packet only if its label is like a packet's.
func (r *lineParser) split(s string) (labelled, bool) {
	if !r.labelled && r.code != hexCode { // any last word may be base64
		return labelled{}, false
	}
	l, ok := r.code.split(s)
	word := strings.Trim(lastWord(l.label), "0123456789")
	doubtful := r.code == hexCode && (l.isWeak() || !r.labelled && len(l.bytes) < minLabelled)
	if !ok || doubtful && l.label != "" && word != r.lastLabel && !directionOf(word).known && (r.started || !r.labelled) {
		return l, false
	}
	if r.labelled = true; l.label != "" {
		r.lastLabel = word
	}
	return l, true
}

var statedSize = regexp.MustCompile(`^[(\[](\d{1,9}) bytes?[)\]]`)

func (r *lineParser) noteLabels(l labelled) {
	if l.label != "" && !r.notedLabel {
		r.notedLabel = true
		r.text.note("read the %s at the end of each line, and not the text before it", r.code.name)
	}
	if l.note == "" {
		return
	}
	r.text.note("left out the notes after the bytes")
	if m := statedSize.FindStringSubmatch(l.note); m != nil && atoi(m[1]) != len(r.data) {
		r.text.note("a line has %d bytes, though its note says %s", len(r.data), m[1])
	}
}

func (r *lineParser) noteAmbiguity(first string) {
	mixedCase := strings.ContainsAny(first, "abcdef") && strings.ContainsAny(first, "ABCDEF")
	if r.code == hexCode && !r.settled && (mixedCase || strings.HasPrefix(first, "AAAA")) && isBase64(first) {
		r.text.note("read as hex, though it is valid base64 too; for that, use --input %s", Base64Lines)
	}
}

// isWrapped looks ahead to see whether first starts a paragraph of full lines
// with a shorter last one.
func (r *lineParser) isWrapped(first line) bool {
	if !r.code.wrapsHere(first.text) {
		return false
	}
	var seen []line
	defer func() { r.text.putBack(seen...) }()
	full, short := 1, 0
	for full*len(first.text) < maxWrappedText && short < 2 {
		l, ok := r.text.next()
		if ok {
			seen = append(seen, l)
		}
		switch {
		case l.text == "" && short == 1:
			r.text.note("read %s wrapped at %d columns as one packet; for a packet a line, use --input %[1]s-lines", r.code.name, len(first.text))
			return true
		case l.text == "" && full == 1:
			return false
		case l.text == "" || len(l.text) > len(first.text):
			short = 2
		case short == 0 && r.code.wrapsHere(l.text) && len(l.text) == len(first.text):
			full++
		default:
			short++
		}
	}
	r.settled = true
	r.text.note("read each line of %s as one packet; if it is one packet wrapped at %d columns, use --input %[1]s-wrapped", r.code.name, len(first.text))
	return false
}

func (r *lineParser) joinParagraph(first line) line {
	var joined strings.Builder
	for l := first; l.text != ""; l, _ = r.text.next() {
		if joined.Len() <= maxLine {
			joined.WriteString(l.text)
		}
	}
	return line{number: first.number, text: joined.String()}
}
