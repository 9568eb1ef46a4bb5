package dissect

import (
	"errors"
)

const (
	// A stream joined midway that shows no WebSocket frame in this many segments is something else.
	maxGuessSegments = 64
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
	open(unit []byte, missing int, p *Payload) (bool, error)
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
	phaseHandshake              // inside HTTP headers
	phaseSplitting
	phaseResync   // looking for the start of a unit
	phaseIgnoring // not ours, unless an HTTP upgrade comes later
)

// A splitter turns the ordered bytes of one route into messages.
type splitter struct {
	route    route
	prefix   *Prefix
	summary  *summary
	inflater *inflater

	phase     phase
	framing   framing
	websocket websocket
	resync    resync
	joined    bool // the start was not captured, and no unit has been found yet
	encrypted bool
	segments  int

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
	return s.phase == phaseSplitting && (len(s.unread()) > 0 || s.websocket.unfinished)
}

func (s *splitter) heldBytes() int {
	return cap(s.buf) + cap(s.websocket.message) + cap(s.websocket.history) + (cap(s.ends)+cap(s.resync.candidates))*segmentSize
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
	if (s.phase == phaseIgnoring || s.phase == phaseResync) && startsHTTP(data) {
		s.restart(phaseHandshake)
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
	if s.phase == phaseSplitting || s.phase == phaseResync && !s.joined {
		s.summary.report(problemGap, s.route, stamp.Frame)
	}
}

func (s *splitter) end() { s.ended = true }

// split fills p with the next message in the bytes so far, if there is one.
func (s *splitter) split(p *Payload) bool {
	for {
		before := s.phase
		switch s.phase {
		case phaseOpening:
			s.identify()
		case phaseHandshake:
			s.readHandshake()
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
	s.ends, s.resync = nil, resync{}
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
	if s.encrypted {
		s.summary.encrypted.add(s.route)
	} else {
		s.summary.plainTCP.add(s.route)
	}
}

func (s *splitter) findUnit() {
	final := s.ended || s.hole > 0
	start, found := s.resync.advance(s.buf, s.framing, final, s.joined && s.framing == s.prefix)
	guessing := s.joined && s.framing != s.prefix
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
		s.phase, s.joined, s.resync = phaseSplitting, false, resync{}
	case guessing && (s.ended || s.segments > maxGuessSegments):
		s.ignore()
	}
}

func (s *splitter) cutMessage(p *Payload) bool {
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

func (s *splitter) openUnit(size, missing int, p *Payload) bool {
	unit := s.unread()[:size]
	s.start += size
	*p = Payload{Stamp: s.stamp, Src: s.route.src, Dst: s.route.dst}
	for len(s.ends) > 0 && s.ends[0].end < s.start {
		s.ends = s.ends[1:]
	}
	if len(s.ends) > 0 {
		p.Stamp = s.ends[0].stamp
	}
	done, err := s.framing.open(unit, missing, p)
	if err != nil {
		s.reportError(err)
	}
	return done
}

func (s *splitter) reportError(err error) {
	switch {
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
func (s *splitter) skipMissing(p *Payload) (given bool) {
	hole := s.hole
	s.hole = 0
	switch s.phase {
	case phaseIgnoring:
		return false
	case phaseHandshake:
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
