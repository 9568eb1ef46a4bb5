package dissect

import (
	"bytes"
	"math"
	"net/netip"
	"strconv"
	"strings"
)

// maxHead bounds the start line and headers of an HTTP message, in bytes.
const maxHead = 64 << 10

// A connection is what the two directions of a TCP connection know together.
type connection struct {
	server   netip.AddrPort // zero until a handshake shows it
	http     bool           // it carries HTTP or WebSocket
	method   string         // of the request that awaits its response, if that was captured
	engineIO engineIO       // of the latest request
}

// A head is the start of an HTTP message. It is read leniently, since it only
// has to be passed over: net/http would refuse what games' servers accept.
type head struct {
	method, target string            // of a request
	status         int               // of a response
	fields         map[string]string // in lower case, with repeats joined by commas
}

// headSize returns the size of the head that starts b, or 0 if it is not whole.
func headSize(b []byte) int {
	size := 0
	for line := range bytes.Lines(b) {
		if size += len(line); string(line) == "\r\n" || string(line) == "\n" {
			return size
		}
	}
	return 0
}

func parseHead(text string) head {
	h := head{fields: map[string]string{}}
	first, rest, _ := strings.Cut(text, "\n")
	if words := append(strings.Fields(first), ""); strings.HasPrefix(first, "HTTP/") {
		h.status, _ = strconv.Atoi(words[1]) // 0 is no status that we act on
	} else {
		h.method, h.target = words[0], words[1]
	}
	name := ""
	for line := range strings.Lines(strings.ToLower(rest)) {
		if line[0] != ' ' && line[0] != '\t' { // else the line goes on with the field before
			name, line, _ = strings.Cut(line, ":")
		}
		h.fields[name] = strings.TrimPrefix(h.fields[name]+","+strings.TrimSpace(line), ",")
	}
	return h
}

// lists reports whether a field's values include one, whatever its version or parameters.
func (h head) lists(field, value string) bool {
	for item := range strings.FieldsFuncSeq(h.fields[field], func(c rune) bool { return strings.ContainsRune(",; \t", c) }) {
		if item == value || strings.HasPrefix(item, value+"/") {
			return true
		}
	}
	return false
}

// A body is the rest of an HTTP message, as it is being read.
type body struct {
	left      int // bytes of the body, or of its current chunk
	chunked   bool
	inTrailer bool
	toClose   bool // only the end of the connection ends it

	kept     bool // it may hold Engine.IO packets; otherwise it is passed over
	engineIO engineIO
	encoding string
	data     []byte
}

func (s *splitter) readHead() {
	size := headSize(s.unread())
	if size == 0 {
		if len(s.unread()) > maxHead {
			s.ignore()
		}
		return
	}
	h, c := parseHead(string(s.unread()[:size])), s.connection
	s.start += size
	isRequest := h.method != ""
	if c.server = s.route.src; isRequest {
		c.server, c.method, c.engineIO = s.route.dst, strings.Clone(h.method), parseEngineIO(h.target)
	}
	method := c.method
	if h.status >= 200 {
		c.method = ""
	}
	tunnel := method == "CONNECT"
	c.http, s.joined, s.phase = !tunnel, false, phaseOpening
	s.upgraded = (h.method == "GET" || h.status == 101) && h.lists("upgrade", "websocket")
	s.gap = s.gap && !s.upgraded
	if h.status/100 == 1 || tunnel && h.status < 300 {
		return
	}
	s.body = bodyAfter(h, method)
	switch {
	case s.Polling && method == "":
		s.body.kept = h.status == 200 && (h.lists("content-type", "text/plain") || h.lists("content-type", "application/octet-stream"))
	case s.Polling && c.engineIO.polling:
		s.body.kept, s.body.engineIO = h.method == "POST" || method == "GET" && h.status == 200, c.engineIO
	}
	if s.phase = phaseBody; s.body.isLeftOut() && !s.upgraded {
		s.countIgnored()
	}
}

// bodyAfter follows RFC 9112, section 6.3. The method is the request's, in a response too.
func bodyAfter(h head, method string) body {
	b := body{encoding: h.fields["content-encoding"]}
	first, _, _ := strings.Cut(h.fields["content-length"], ",")
	length, err := strconv.Atoi(first)
	switch {
	case h.status == 204, h.status == 304, h.status != 0 && method == "HEAD":
	case h.lists("transfer-encoding", "chunked"):
		b.chunked = true
	case err == nil && length >= 0:
		b.left = length
	case h.method == "":
		b.left, b.toClose = math.MaxInt, true
	}
	return b
}

func (b *body) isLeftOut() bool { return !b.kept && !b.engineIO.polling }

func (s *splitter) readBody() {
	for b := &s.body; ; {
		part := s.unread()[:min(b.left, len(s.unread()))]
		s.start, b.left = s.start+len(part), b.left-len(part)
		if b.kept && len(b.data)+len(part) > MaxMessage {
			b.kept, b.data = false, nil
			if b.engineIO.polling {
				s.reportError(errTooBig)
			}
		}
		if b.kept {
			b.data = append(b.data, part...)
		}
		switch {
		case b.left > 0 && (!b.toClose || !s.ended):
			return
		case !b.chunked:
			s.endBody()
			return
		case !s.readChunkLine():
			return
		}
	}
}

// readChunkLine reads a chunk's size, the line end after a chunk or a line of
// the trailer, and reports whether there was one.
func (s *splitter) readChunkLine() bool {
	line, _, whole := bytes.Cut(s.unread(), []byte("\n"))
	if !whole && len(line) <= maxHead {
		return false
	}
	digits, _, _ := strings.Cut(string(line), ";")
	digits = strings.TrimSpace(digits)
	size, err := strconv.ParseUint(digits, 16, 31)
	switch b := &s.body; {
	case whole && (b.inTrailer || digits == ""):
		b.chunked = !b.inTrailer || digits != ""
	case whole && err == nil:
		b.left, b.inTrailer = int(size), size == 0
	default:
		if b.kept {
			s.reportError(errBadPolling)
		}
		s.restart(phaseIgnoring)
		return false
	}
	s.start += len(line) + 1
	return true
}
