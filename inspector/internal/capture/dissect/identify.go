package dissect

import (
	"bytes"
	"slices"
)

var httpStarts = bytes.Split([]byte("GET /,GET h,GET w,POST /,POST h,PUT /,HEAD /,PATCH /,DELETE /,OPTIONS /,CONNECT ,HTTP/1."), []byte(","))

func startsHTTP(b []byte) bool {
	return slices.ContainsFunc(httpStarts, func(start []byte) bool { return bytes.HasPrefix(b, start) })
}

func mayStartHTTP(b []byte) bool {
	return slices.ContainsFunc(httpStarts, func(start []byte) bool { return bytes.HasPrefix(start, b) })
}

func startsTLSHello(b []byte) bool {
	return len(b) > 5 && b[0] == 0x16 && b[1] == 3 && b[2] <= 3 && (b[5] == 1 || b[5] == 2)
}

func startsTLSData(b []byte) bool {
	return len(b) > 5 && b[0] == 0x17 && b[1] == 3 && b[2] == 3 && b[3] <= 0x41
}

// encryptionOf names the protocol if a datagram is DTLS, or opens a QUIC connection.
func encryptionOf(b []byte) string {
	const dtlsHeader, minQUICInitial = 13, 1200
	switch {
	case len(b) > dtlsHeader && (b[0] == 0x16 || b[0] == 0x17) && b[1] == 0xfe && b[2]|2 == 0xff && dtlsHeader+int(be.Uint16(b[11:])) == len(b):
		return "DTLS"
	case len(b) >= minQUICInitial && b[0]>>4 == 0xc && be.Uint32(b[1:]) == 1 && b[5] >= 8 && b[5] <= 20:
		return "QUIC"
	}
	return ""
}

// identify tells the protocol at the start of a stream, and after each HTTP message.
func (s *splitter) identify() {
	if s.connection.http && !s.upgraded {
		s.start = len(s.buf) - len(bytes.TrimLeft(s.unread(), "\r\n"))
	}
	b := s.unread()
	switch {
	case startsHTTP(b): // even after a request to upgrade, which the server may have refused
		s.phase = phaseHead
	case len(b) == 0 && s.hole == 0, mayStartHTTP(b) && s.hole == 0 && !s.ended:
	case s.upgraded:
		s.phase = phaseSplitting
		s.useWebSocket()
	case startsTLSHello(b), startsTLSData(b) && s.Prefix == nil && (s.joined || !s.Stream):
		s.encrypted = true
		s.ignore()
	case s.joined || len(b) == 0:
		s.guessFraming()
		s.phase = phaseResync
		s.resync.consider(s.start)
		s.ends = append(s.ends, boundary{len(s.buf), s.stamp})
	case s.Prefix != nil && !s.connection.http:
		s.phase, s.framing = phaseSplitting, s.Prefix
	case s.mayBePlain():
		s.phase = phaseStreaming
	default:
		s.ignore()
	}
}

// mayBePlain reports whether the bytes are to be given as they are, unless they prove to be WebSocket.
func (s *splitter) mayBePlain() bool { return s.Stream && s.Prefix == nil && !s.connection.http }

// isGuessing reports whether the stream is only supposed to be WebSocket.
func (s *splitter) isGuessing() bool {
	return s.phase == phaseResync && s.joined && s.framing == &s.websocket
}

func (s *splitter) guessFraming() {
	s.joined = true
	if s.Prefix != nil && !s.connection.http {
		s.framing = s.Prefix
	} else {
		s.useWebSocket()
	}
}

func (s *splitter) useWebSocket() {
	s.websocket = websocket{inflater: s.inflater}
	s.framing = &s.websocket
}

// reconsider looks at the start of a segment for a protocol that began late,
// as after a proxy's greeting, or that went unrecognised.
func (s *splitter) reconsider(data []byte) {
	const greetingSegments = 4
	unread := s.phase == phaseIgnoring || s.phase == phaseBody && !s.body.kept
	switch {
	case (unread || s.phase == phaseResync || s.phase == phaseStreaming && s.segments <= greetingSegments) && startsHTTP(data):
		s.restart(phaseHead)
	case (s.phase == phaseIgnoring || s.isGuessing()) && (startsTLSHello(data) || startsTLSData(data)):
		s.encrypted = true
		delete(s.summary.plainTCP, s.route)
		s.restart(phaseIgnoring)
	}
}
