package dissect

import (
	"bytes"
	"encoding/base64"
	"errors"
	"hash/fnv"
	"io"
	"iter"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
)

var errBadPolling = errors.New("an Engine.IO polling body is unreadable")

// An engineIO is what a request's URL says of its Engine.IO session.
type engineIO struct {
	polling bool
	lengths bool // each packet of a body follows its length, as before version 4
	session uint64
}

func parseEngineIO(target string) engineIO {
	_, text, _ := strings.Cut(target, "?")
	query, _ := url.ParseQuery(text) // it keeps the pairs that are sound
	if !query.Has("EIO") {
		return engineIO{}
	}
	isJSONP := query.Has("j")
	return engineIO{query.Get("transport") == "polling" && !isJSONP, query.Get("EIO") < "4", sessionOf(query.Get("sid"))}
}

func sessionOf(sid string) uint64 {
	if sid == "" {
		return 0
	}
	h := fnv.New64a()
	h.Write([]byte(sid))
	return h.Sum64()
}

var (
	openPacket   = regexp.MustCompile(`^0\{.*?"sid": ?"([^"]+)"`)
	lengthPrefix = regexp.MustCompile(`^(\d{1,8}):`)
	// How a body that holds an event starts, for when its request was not captured.
	eventBody = regexp.MustCompile(`^(\d{1,8}:|\x00[\x00-\x09]{1,8}\x{fffd})?4[25](\d+-)?(/[^,]*,)?\d*\["`)
)

// endBody leaves a polling body ready for cutPolled.
func (s *splitter) endBody() {
	b := &s.body
	if s.phase = phaseOpening; !b.kept {
		return
	}
	var err error
	b.data, err = decodeContent(b.encoding, b.data)
	switch match := eventBody.FindSubmatch(b.data); {
	case b.engineIO.polling && err != nil:
		s.reportError(err)
	case b.engineIO.polling:
		s.phase = phasePolled
	case err == nil && match != nil:
		s.phase, b.engineIO.lengths = phasePolled, len(match[1]) > 0
	default:
		s.countIgnored()
	}
	if s.phase != phasePolled {
		b.data = nil
	}
}

func decodeContent(encoding string, data []byte) (_ []byte, err error) {
	var r io.Reader
	switch encoding {
	case "", "identity":
		return data, nil
	case "gzip", "x-gzip":
		r, err = gzip.NewReader(bytes.NewReader(data))
	case "deflate":
		r, err = zlib.NewReader(bytes.NewReader(data))
	default:
		return nil, errBadPolling
	}
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(r, MaxMessage+1))
	}
	switch {
	case err != nil:
		return nil, errBadPolling
	case len(data) > MaxMessage:
		return nil, errTooBig
	}
	return data, nil
}

// cutPolled fills p with the next packet of a polling body, as a WebSocket message would hold it.
func (s *splitter) cutPolled(p *Packet) bool {
	if b := &s.body; len(b.data) > 0 {
		if *p = s.stamp.packet(); b.cutPacket(p) {
			p.Transport = "http"
			s.deliver(p)
			return true
		}
		s.reportError(errBadPolling)
	}
	s.phase, s.body = phaseOpening, body{}
	return false
}

// SessionOf returns the Session of the packets that a request for a URL carries, or 0.
func SessionOf(target string) uint64 { return parseEngineIO(target).session }

// IsPoll reports whether a URL is that of an Engine.IO long poll.
func IsPoll(target string) bool { return parseEngineIO(target).polling }

// Polled gives the Data, Binary and Session of each packet in the body of a long poll.
func Polled(target string, data []byte) iter.Seq2[Packet, error] {
	return func(yield func(Packet, error) bool) {
		for b := (body{engineIO: parseEngineIO(target), data: data}); len(b.data) > 0; {
			var p Packet
			if !b.cutPacket(&p) {
				yield(p, errBadPolling)
				return
			}
			if !yield(p, nil) {
				return
			}
		}
	}
}

func (b *body) cutPacket(p *Packet) (ok bool) {
	switch {
	case !b.engineIO.lengths:
		p.Data, b.data, _ = bytes.Cut(b.data, []byte{0x1e})
	case b.data[0] <= 1:
		p.Binary = b.data[0] == 1
		p.Data, b.data = cutAfterBinaryLength(b.data[1:])
	default:
		p.Data, b.data = cutAfterTextLength(b.data)
	}
	if match := openPacket.FindSubmatch(p.Data); match != nil {
		b.engineIO.session = sessionOf(string(match[1]))
	}
	switch p.Session = b.engineIO.session; {
	case len(p.Data) == 0:
		return false
	case p.Binary:
		return true
	case p.Data[0] != 'b':
		return p.Data[0] >= '0' && p.Data[0] <= '6'
	}
	text, data := p.Data[1:], []byte{}
	if b.engineIO.lengths && len(text) > 0 { // the packet's type comes first, as a digit
		text, data = text[1:], []byte{text[0] - '0'}
	}
	data, err := base64.StdEncoding.AppendDecode(data, text)
	p.Data, p.Binary = data, true
	return err == nil
}

// cutAfterBinaryLength reads a length as a byte for each decimal digit, then 255.
func cutAfterBinaryLength(b []byte) (packet, rest []byte) {
	digits, rest, _ := bytes.Cut(b, []byte{0xff})
	size := 0
	for _, digit := range digits {
		if size = size*10 + int(digit); digit > 9 || size > len(rest) {
			return nil, nil
		}
	}
	return rest[:size], rest[size:]
}

// cutAfterTextLength reads "LENGTH:". JavaScript counts UTF-16 units, and some other servers bytes.
func cutAfterTextLength(b []byte) (packet, rest []byte) {
	match := lengthPrefix.FindSubmatch(b)
	if match == nil {
		return nil, nil
	}
	length, _ := strconv.Atoi(string(match[1])) // the pattern admits only digits that fit
	b = b[len(match[0]):]
	end, units := 0, 0
	for units < length && end < len(b) {
		c, size := utf8.DecodeRune(b[end:])
		end, units = end+size, units+utf16.RuneLen(c)
	}
	if units != length {
		end = length
	}
	for _, end := range [...]int{end, length} {
		if end == len(b) || end < len(b) && lengthPrefix.Match(b[end:]) {
			return b[:end], b[end:]
		}
	}
	return nil, nil
}
