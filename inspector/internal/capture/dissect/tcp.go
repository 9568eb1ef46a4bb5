package dissect

import (
	"container/list"
	"net/netip"
	"slices"
)

const (
	maxStreams  = 16384
	maxBuffered = 64 << 20 // bytes over all streams

	// Past either of these, a stream stops waiting for a missing segment.
	maxEarlyBytes    = 4 << 20
	maxEarlySegments = 4096
	// It also stops once the peer has acknowledged the missing bytes, which will
	// then never be sent again. A few segments' grace allows for a capture that
	// is itself out of order.
	graceSegments = 8

	flagSYN = 0x02
	flagRST = 0x04
	flagACK = 0x10
)

// A route is one direction of a TCP connection.
type route struct{ src, dst netip.AddrPort }

func (r route) String() string   { return r.src.String() + " > " + r.dst.String() }
func (r route) label(int) string { return r.String() }

type segment struct {
	seq   uint32
	data  []byte
	cut   int // bytes after data that the snap length removed
	wire  int // bytes of its IP packet
	stamp Stamp
}

// ahead returns how far sequence number a is past b, across wrap-around.
func ahead(a, b uint32) int { return int(int32(a - b)) }

// A stream puts the segments of one route in order and feeds them to its splitter.
type stream struct {
	splitter
	first, next uint32 // sequence numbers: of the first byte, and of the one due
	acked       uint32
	queue       []segment // by sequence number
	queuedBytes int
	ending      bool // no more segments will come, so gaps are final
	counted     int  // bytes last added to streamTable.buffered
	recency     *list.Element
}

func (s *stream) enqueue(seg segment) {
	at := len(s.queue)
	for at > 0 && ahead(s.queue[at-1].seq, seg.seq) > 0 {
		at--
	}
	if ahead(seg.seq, s.next) > 0 { // it must outlive its frame
		seg.data = slices.Clone(seg.data)
	}
	s.queue = slices.Insert(s.queue, at, seg)
	s.queuedBytes += len(seg.data)
}

// advance gives the splitter the next segment or gap, and reports whether there was one.
func (s *stream) advance() bool {
	if len(s.queue) == 0 {
		return false
	}
	seg := s.queue[0]
	if gap := ahead(seg.seq, s.next); gap > 0 {
		if !s.givesUpWaiting() {
			return false
		}
		s.next = seg.seq
		s.lose(gap, seg.stamp)
		return true
	}
	s.queue = slices.Delete(s.queue, 0, 1)
	s.queuedBytes -= len(seg.data)
	repeated := -ahead(seg.seq, s.next)
	if fresh := len(seg.data) + seg.cut - repeated; fresh > 0 {
		s.next += uint32(fresh)
		s.write(seg.data[min(repeated, len(seg.data)):], min(seg.cut, fresh), seg.stamp)
	}
	return true
}

func (s *stream) givesUpWaiting() bool {
	return s.ending || s.queuedBytes > maxEarlyBytes || len(s.queue) > maxEarlySegments ||
		len(s.queue) >= graceSegments && ahead(s.acked, s.queue[0].seq) >= 0
}

func (s *stream) nextMessage(p *Packet) bool {
	for !s.split(p) {
		if s.advance() {
			continue
		}
		if !s.ending {
			return false
		}
		s.ending, s.ended = false, true
	}
	return true
}

// A streamTable holds the streams of a capture within a fixed budget.
type streamTable struct {
	options  Options
	summary  *summary
	inflater inflater
	streams  map[route]*stream
	recency  list.List // of *stream, least recently active first
	ready    []*stream // those that may have messages
	buffered int
}

func (t *streamTable) add(r route, flags byte, ack uint32, seg segment) {
	if peer := t.streams[route{r.dst, r.src}]; peer != nil && flags&flagACK != 0 {
		peer.acked = ack
	}
	s, opens := t.streams[r], flags&flagSYN != 0
	if opens {
		seg.seq++
		if s != nil && s.first != seg.seq { // the same ports, a new connection
			t.close(s)
			s = nil
		}
	}
	if len(seg.data)+seg.cut == 0 && !opens || flags&flagRST != 0 {
		if s != nil {
			s.wire += seg.wire
		}
		return
	}
	if s == nil {
		s = t.open(r, seg.seq, opens)
	}
	if opens && flags&flagACK != 0 {
		s.connection.server = r.src
	} else if opens && !s.connection.server.IsValid() {
		s.connection.server = r.dst
	}
	t.recency.MoveToBack(s.recency)
	s.wire += seg.wire
	s.enqueue(seg)
	t.ready = append(t.ready, s)
	for len(t.streams) > maxStreams || t.buffered > maxBuffered && len(t.streams) > 1 {
		t.evict(t.recency.Front().Value.(*stream))
	}
}

func (t *streamTable) open(r route, seq uint32, fromStart bool) *stream {
	s := &stream{first: seq, next: seq, acked: seq}
	s.splitter = splitter{route: r, Options: t.options, summary: t.summary, inflater: &t.inflater, joined: !fromStart, gap: !fromStart}
	if peer := t.streams[route{r.dst, r.src}]; peer != nil {
		s.connection = peer.connection
	} else {
		s.connection = &connection{}
	}
	s.recency = t.recency.PushBack(s)
	if t.streams == nil {
		t.streams = map[route]*stream{}
	}
	t.streams[r] = s
	return s
}

func (t *streamTable) forget(s *stream) {
	delete(t.streams, s.route)
	t.recency.Remove(s.recency)
	t.buffered -= s.counted
	s.recency = nil
}

// close forgets a stream, after letting out what it still holds.
func (t *streamTable) close(s *stream) {
	t.forget(s)
	s.ending = true
	t.ready = append(t.ready, s)
}

func (t *streamTable) evict(s *stream) {
	if s.queuedBytes > 0 || s.isMidMessage() {
		s.report(problemEvicted)
	}
	t.forget(s)
}

func (t *streamTable) finish() {
	for t.recency.Len() > 0 {
		t.close(t.recency.Front().Value.(*stream))
	}
}

func (t *streamTable) next(p *Packet) bool {
	for len(t.ready) > 0 {
		s := t.ready[0]
		if s.nextMessage(p) {
			return true
		}
		s.compact()
		if s.recency != nil {
			held := s.heldBytes() + s.queuedBytes + cap(s.queue)*segmentSize
			t.buffered += held - s.counted
			s.counted = held
		}
		t.ready[0] = nil
		t.ready = t.ready[1:]
	}
	return false
}

// segmentSize is roughly the memory of a segment or a boundary, without its data.
const segmentSize = 64
