package paste

import "strings"

// A wrapped packet is recognised unasked up to this many bytes of text.
const maxWrappedText = 1 << 20

// A code is a way to spell bytes on a line.
type code struct {
	name      string
	decode    func(dst []byte, s string) ([]byte, error)
	wrapsHere func(s string) bool // whether s is as wide as the usual tools wrap
}

var (
	hexCode = code{"hex", appendHex, func(s string) bool {
		const xxdPlain, sixteenSpaced = 60, 47
		return len(s) == xxdPlain && !strings.ContainsAny(s, " :-x") || len(s) == sixteenSpaced && s[2] == ' '
	}}
	base64Code = code{"base64", appendBase64, func(s string) bool {
		const mime, pem = 76, 64
		return (len(s) == mime || len(s) == pem) && !strings.HasSuffix(s, "=")
	}}
)

// afterLabel returns the bytes that end a log line such as "12:00:01 recv: 01fc48".
func (c code) afterLabel(s string) (string, bool) {
	const maxLabel = 200
	for i := 1; i < min(len(s)-1, maxLabel); i++ {
		ends := s[i] == '=' || s[i] == '\t' || s[i] == ' ' && strings.IndexByte(":>])", s[i-1]) >= 0
		lastWord := s[i] == ' ' && strings.IndexByte(s[i+1:], ' ') < 0 && len(s)-i > minLabelled && !isNearlyHex(s[:i])
		if !ends && !lastWord {
			continue
		}
		rest := strings.TrimSpace(s[i+1:])
		if data, err := c.decode(nil, rest); err == nil && len(data) > 0 {
			return rest, true
		}
	}
	return "", false
}

// A lineParser reads hex or base64: a packet a line, or a packet a paragraph.
type lineParser struct {
	text     *text
	code     code
	wrapped  bool
	settled  bool // the choice between wrapped and lines is final
	labelled bool
	greeted  bool
	data     []byte
}

func (r *lineParser) next(p *Packet) bool {
	for {
		l, ok := r.text.nextWithText()
		if !ok {
			return false
		}
		if r.wrapped || !r.settled && r.isWrapped(l) {
			l = r.joinParagraph(l)
		}
		if err := r.decode(l.text); err != nil {
			r.text.fault(l.number, err)
			continue
		}
		p.Data = r.data
		return true
	}
}

func (r *lineParser) decode(s string) (err error) {
	if len(s) > maxLine {
		return errPacketLimit
	}
	if r.labelled {
		if rest, ok := r.code.afterLabel(s); ok {
			s = rest
		}
	}
	if r.data, err = r.code.decode(r.data[:0], s); err == nil && len(r.data) > MaxPacket {
		return errPacketLimit
	}
	if err == nil && !r.greeted {
		r.greeted = true
		r.noteReading(s)
	}
	return err
}

func (r *lineParser) noteReading(first string) {
	mixedCase := strings.ContainsAny(first, "abcdef") && strings.ContainsAny(first, "ABCDEF")
	switch {
	case r.labelled:
		r.text.note("read the %s at the end of each line, and not the text before it", r.code.name)
	case r.code.name == hexCode.name && !r.settled && (mixedCase || strings.HasPrefix(first, "AAAA")) && isBase64(first):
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
