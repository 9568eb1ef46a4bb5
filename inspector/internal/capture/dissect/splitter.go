package dissect

import (
	"errors"
	"slices"
)

const (
	// A stream joined midway that shows no WebSocket frame in this many segments is something else.
	maxGuessSegments = 64
	// When plain TCP is wanted, it is held back for only this many.
	maxPlainGuessSegments = 8
	// A buffer larger than this is released once it is empty.
	keptBuffer = 64 << 10
)

// A framing cuts a byte stream into units: WebSocket frames or prefixed messages.
type framing interface {
	// measure returns the size of the unit at the start of b, or 0 if its header is incomplete.
	measure(b []byte) (int, error)
	// canStart reports whether a whole unit is a believable first one.
	canStart(unit []byte) bool
	// open takes a unit whose last missing bytes were cut, and fills in p if that ends a message.
	open(unit []byte, missing int, p *Packet) (bool, error)
	// interrupt forgets what depends on units that were lost.
	interrupt()
}

var (
	errBadFrame  = errors.New("bad frame header")
	errTooBig    = errors.New("message over the limit")
	errNoInflate = errors.New("message does not inflate")
)

type phase int

const (
	phaseOpening   phase = iota // too few bytes to tell the protocol
	phaseHead                   // inside HTTP headers
	phaseBody                   // inside an HTTP body
	phasePolled                 // giving the packets of a whole body
	phaseSplitting              // giving the units of a framing
	phaseStreaming              // giving bytes as they come
	phaseResync                 // looking for the start of a unit
	phaseIgnoring               // not ours, unless HTTP comes later
)

// A splitter turns the ordered bytes of one route into messages.
type splitter struct {
	Options
	route      route
	summary    *summary
	inflater   *inflater
	connection *connection

	phase     phase
	framing   framing
	websocket websocket
	resync    resync
	joined    bool // the start was not captured, and no unit has been found yet
	body      body
	upgraded  bool // the last HTTP message asked for WebSocket, or granted it
	gap       bool // something was lost since the last payload
	encrypted bool
	segments  int
	wire      int // IP bytes since the last payload

	buf     []byte
	start   int        // of the unread part of buf
	ends    []boundary // of the segments in buf that were held back by a resync
	stamp   Stamp      // of the latest frame that gave bytes
	discard int        // bytes still to come of a unit that was given up
	hole    int        // bytes missing after buf
	snapped bool       // the hole is the snap length's doing
	ended   bool
}

type boundary struct {
	end   int
	stamp Stamp
}

func (s *splitter) unread() []byte { return s.buf[s.start:] }

func (s *splitter) report(kind problem) { s.summary.report(kind, s.route, s.stamp.Frame) }

func (s *splitter) isMidMessage() bool {
	return s.phase == phaseSplitting && (len(s.unread()) > 0 || s.websocket.unfinished) || s.isInPollingBody()
}

func (s *splitter) isInPollingBody() bool {
	return s.phase == phaseBody && s.body.kept && s.body.engineIO.polling
}

func (s *splitter) heldBytes() int {
	return cap(s.buf) + cap(s.body.data) + cap(s.websocket.message) + cap(s.websocket.history) + (cap(s.ends)+cap(s.resync.candidates))*segmentSize
}

// write takes the next segment's bytes, after which cut more were not captured.
func (s *splitter) write(data []byte, cut int, stamp Stamp) {
	s.compact()
	s.segments++
	if stamp.Frame >= s.stamp.Frame {
		s.stamp = stamp
	}
	s.hole, s.snapped = cut, true
	skipped := min(s.discard, len(data))
	s.discard, data = s.discard-skipped, data[skipped:]
	s.reconsider(data)
	if s.phase == phaseBody && s.body.isLeftOut() {
		s.countIgnored()
	}
	switch {
	case len(data) == 0:
	case s.phase == phaseIgnoring:
		s.countIgnored()
	case s.phase == phaseResync:
		s.resync.consider(len(s.buf))
		s.buf = append(s.buf, data...)
		s.ends = append(s.ends, boundary{len(s.buf), s.stamp})
	default:
		s.buf = append(s.buf, data...)
	}
}

// lose takes a gap of n bytes that the capture lacks.
func (s *splitter) lose(n int, stamp Stamp) {
	s.hole, s.snapped = n, false
	if s.phase == phaseSplitting || s.phase == phaseStreaming || s.phase == phaseResync && !s.joined ||
		s.phase == phaseOpening && s.upgraded || s.isInPollingBody() {
		s.summary.report(problemGap, s.route, stamp.Frame)
	}
}

// split fills p with the next message in the bytes so far, if there is one.
func (s *splitter) split(p *Packet) bool {
	for {
		before := s.phase
		switch s.phase {
		case phaseOpening:
			s.identify()
		case phaseHead:
			s.readHead()
		case phaseBody:
			s.readBody()
		case phasePolled:
			if s.cutPolled(p) {
				return true
			}
		case phaseStreaming:
			if s.cutRun(p) {
				return true
			}
		case phaseResync:
			s.findUnit()
		case phaseSplitting:
			if s.cutMessage(p) {
				return true
			}
		}
		switch {
		case s.phase != before:
		case s.hole > 0:
			if s.skipMissing(p) {
				return true
			}
		default:
			if s.ended && s.isMidMessage() {
				s.report(problemUnfinished)
				s.restart(phaseIgnoring)
			}
			return false
		}
	}
}

func (s *splitter) restart(next phase) {
	s.phase, s.start = next, len(s.buf)
	s.ends, s.resync, s.body = nil, resync{}, body{}
	if s.framing != nil {
		s.framing.interrupt()
	}
}

func (s *splitter) compact() {
	switch {
	case s.start == len(s.buf) && (cap(s.buf) > keptBuffer || s.phase == phaseIgnoring):
		s.buf = nil
	case s.start == 0:
		return
	default:
		s.buf = append(s.buf[:0], s.unread()...)
	}
	s.resync.shift(s.start)
	for i := range s.ends {
		s.ends[i].end -= s.start
	}
	s.start = 0
}

func (s *splitter) ignore() {
	s.restart(phaseIgnoring)
	s.countIgnored()
}

func (s *splitter) countIgnored() {
	switch {
	case s.encrypted:
		s.summary.encrypted.add(s.route)
	case s.Polling && s.connection.http: // it was read, and is a page or a lobby's request
	default:
		s.summary.plainTCP.add(s.route)
	}
}

func (s *splitter) findUnit() {
	final := s.ended || s.hole > 0
	start, found := s.resync.advance(s.buf, s.framing, final, s.joined && s.framing == s.Prefix)
	guessing := s.isGuessing()
	if guessing && !found && s.mayBePlain() {
		if final && len(s.unread()) > 0 || s.segments >= maxPlainGuessSegments {
			s.phase, s.joined, s.resync = phaseStreaming, false, resync{}
		}
		return
	}
	if start > s.start && (found || !guessing) {
		s.report(problemSkipped)
	}
	s.start = start
	for len(s.ends) > 0 && s.ends[0].end <= start {
		s.ends = s.ends[1:]
	}
	switch {
	case found:
		if s.joined {
			s.report(problemJoined)
		}
		s.connection.http = s.connection.http || guessing
		s.phase, s.joined, s.resync = phaseSplitting, false, resync{}
	case guessing && (s.ended || s.segments > maxGuessSegments):
		s.ignore()
	}
}

func (s *splitter) cutMessage(p *Packet) bool {
	for {
		size, err := s.framing.measure(s.unread())
		if err != nil {
			s.reportError(err)
			s.restart(phaseResync)
			return false
		}
		if size == 0 || size > len(s.unread()) {
			return false
		}
		if s.openUnit(size, 0, p) {
			return true
		}
	}
}

func (s *splitter) openUnit(size, missing int, p *Packet) bool {
	done, err := s.framing.open(s.take(size, p), missing, p)
	if err != nil {
		s.reportError(err)
	}
	if !done {
		return false
	}
	if c := s.connection; s.framing == &s.websocket {
		p.Session = c.engineIO.session
		if !c.server.IsValid() { // only a client masks its frames
			if c.server = s.route.src; s.websocket.masked {
				c.server = s.route.dst
			}
		}
	}
	s.deliver(p)
	return true
}

// cutRun fills p with the unread bytes of one segment.
func (s *splitter) cutRun(p *Packet) bool {
	end := len(s.buf)
	if s.start == end {
		return false
	}
	if i := slices.IndexFunc(s.ends, func(b boundary) bool { return b.end > s.start }); i >= 0 {
		end = s.ends[i].end
	}
	run := s.take(end-s.start, p)
	p.Transport, p.Stream, p.Data = "tcp", true, run
	if end == len(s.buf) && s.snapped {
		p.Missing = s.hole
	}
	s.deliver(p)
	return true
}

// take reads size bytes, and starts p with the stamp of the last of them.
func (s *splitter) take(size int, p *Packet) []byte {
	s.start += size
	for len(s.ends) > 0 && s.ends[0].end < s.start {
		s.ends = s.ends[1:]
	}
	stamp := s.stamp
	if len(s.ends) > 0 {
		stamp = s.ends[0].stamp
	}
	*p = stamp.packet()
	return s.buf[s.start-size : s.start]
}

// deliver adds what the stream knows of a payload that is about to be given.
func (s *splitter) deliver(p *Packet) {
	p.Src, p.Dst = s.route.src, s.route.dst
	p.FromServer, p.ServerKnown = s.connection.server == p.Src, s.connection.server.IsValid()
	p.Gap, s.gap = s.gap, false
	p.Wire, s.wire = s.wire, 0
}

func (s *splitter) reportError(err error) {
	s.gap = true
	switch {
	case errors.Is(err, errBadPolling):
		s.report(problemBadPolling)
	case errors.Is(err, errTooBig):
		s.report(problemTooBig)
	case errors.Is(err, errNoInflate):
		s.report(problemNoInflate)
	default:
		s.report(problemBadFrame)
	}
}

// skipMissing passes over missing bytes. If they lie within one unit whose length
// is known, the stream stays in step. A message cut by the snap length is still given.
func (s *splitter) skipMissing(p *Packet) (given bool) {
	hole := s.hole
	s.hole = 0
	defer func() { s.gap = true }()
	switch s.phase {
	case phaseIgnoring, phaseStreaming:
		return false
	case phaseBody:
		if s.snapped && s.isInPollingBody() {
			s.report(problemGap)
		}
		s.restart(phaseIgnoring)
		return false
	case phaseHead:
		s.connection.http = true
		s.guessFraming()
	case phaseSplitting:
		if size, _ := s.framing.measure(s.unread()); size > 0 {
			s.discard = size - len(s.unread())
			given = s.snapped && s.openUnit(len(s.unread()), s.discard, p)
		}
		if s.snapped && hole > s.discard {
			s.report(problemGap)
		}
		if hole <= s.discard {
			s.discard -= hole
			s.restart(phaseSplitting)
			return given
		}
	}
	s.discard = 0
	s.restart(phaseResync)
	return given
}
