package dissect

import (
	"bytes"
	"regexp"
)

const maxHandshake = 64 << 10

var httpStarts = [...][]byte{[]byte("GET /"), []byte("GET h"), []byte("POST /"), []byte("HTTP/1.")}

func startsHTTP(b []byte) bool {
	for _, start := range httpStarts {
		if bytes.HasPrefix(b, start) {
			return true
		}
	}
	return false
}

func mayStartHTTP(b []byte) bool {
	for _, start := range httpStarts {
		if bytes.HasPrefix(start, b) {
			return true
		}
	}
	return false
}

// startsTLS recognises a hello, or on a stream joined midway a data record.
func startsTLS(b []byte) bool {
	return len(b) > 5 && b[1] == 3 && (b[0] == 0x16 && b[2] <= 3 && (b[5] == 1 || b[5] == 2) || b[0] == 0x17 && b[2] == 3 && b[3] <= 0x41)
}

func (s *splitter) identify() {
	b := s.unread()
	switch {
	case startsHTTP(b):
		s.phase = phaseHandshake
	case len(b) == 0 && s.hole == 0, mayStartHTTP(b) && s.hole == 0 && !s.ended:
	case startsTLS(b) && (s.prefix == nil || b[0] == 0x16):
		s.encrypted = true
		s.ignore()
	case s.joined || len(b) == 0:
		s.guessFraming()
		s.phase = phaseResync
		s.resync.consider(s.start)
		s.ends = append(s.ends, boundary{len(s.buf), s.stamp})
	case s.prefix != nil:
		s.phase, s.framing = phaseSplitting, s.prefix
	default:
		s.ignore()
	}
}

func (s *splitter) guessFraming() {
	s.joined = true
	if s.prefix != nil {
		s.framing = s.prefix
	} else {
		s.useWebSocket()
	}
}

func (s *splitter) useWebSocket() {
	s.websocket = websocket{inflater: s.inflater}
	s.framing = &s.websocket
}

var (
	upgradeHeader = regexp.MustCompile(`(?im)^upgrade:[ \t]*websocket`)
	upgradeLine   = regexp.MustCompile(`^(GET |HTTP/1\.\d 101)`)
)

func (s *splitter) readHandshake() {
	headers, _, whole := bytes.Cut(s.unread(), []byte("\r\n\r\n"))
	switch {
	case whole && upgradeLine.Match(headers) && upgradeHeader.Match(headers):
		s.start += len(headers) + 4
		s.phase, s.joined = phaseSplitting, false
		s.useWebSocket()
	case whole || len(headers) > maxHandshake:
		s.ignore()
	}
}
