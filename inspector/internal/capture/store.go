package capture

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
)

// Limits of a Store. The index takes 24 bytes of memory a packet.
const (
	MaxStoredPackets = 10_000_000
	MaxStoredFlows   = 500_000
)

// A stored record is N, Frame, Missing, Session, the flags and Wire, then the payload.
const recordHeader = 37

// recordFlags lists the fields that a record holds as bits, the lowest first.
func recordFlags(p *Packet) [6]*bool {
	return [...]*bool{&p.Timed, &p.Binary, &p.Stream, &p.Gap, &p.FromServer, &p.ServerKnown}
}

var errStoreClosed = errors.New("the capture has been closed")

// A FlowCount is a flow and how much it carried.
type FlowCount struct {
	Flow    Flow
	Packets int
	Bytes   int
}

type indexEntry struct {
	offset int64
	time   float64
	size   uint32
	flow   int32
}

// A Store holds packets for browsing. It keeps an index in memory and all but
// the newest few megabytes of payload in a temporary file. It is safe for
// concurrent use.
type Store struct {
	mu         sync.Mutex
	index      []indexEntry
	flows      []FlowCount
	flowIndex  map[Flow]int
	records    spool
	maxPackets int
	closed     bool
	ended      atomic.Bool
}

// NewStore returns an empty store, which the caller must close.
func NewStore() *Store {
	return &Store{flowIndex: map[Flow]int{}, maxPackets: MaxStoredPackets}
}

// Add stores a copy of p. After an error the earlier packets remain readable.
func (s *Store) Add(p *Packet) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	flow, known := s.flowIndex[p.Flow()]
	switch {
	case s.closed:
		return errStoreClosed
	case len(s.index) >= s.maxPackets:
		return fmt.Errorf("reached the limit of %d packets held at once; narrow the capture with --port", s.maxPackets)
	case !known && len(s.flows) >= MaxStoredFlows:
		return fmt.Errorf("reached the limit of %d flows held at once; narrow the capture with --port", MaxStoredFlows)
	case len(p.Data) > MaxPayload:
		return fmt.Errorf("a packet of %d bytes is over the limit of %d MiB", len(p.Data), MaxPayload>>20)
	}
	var header [recordHeader]byte
	binary.LittleEndian.PutUint64(header[0:], uint64(p.N))
	binary.LittleEndian.PutUint64(header[8:], uint64(p.Frame))
	binary.LittleEndian.PutUint32(header[16:], uint32(p.Missing))
	binary.LittleEndian.PutUint64(header[20:], p.Session)
	binary.LittleEndian.PutUint64(header[29:], uint64(p.Wire))
	for bit, flag := range recordFlags(p) {
		if *flag {
			header[28] |= 1 << bit
		}
	}
	offset, err := s.records.append(header[:], p.Data)
	if err != nil {
		return err
	}
	if !known {
		flow = len(s.flows)
		s.flowIndex[p.Flow()] = flow
		s.flows = append(s.flows, FlowCount{Flow: p.Flow()})
	}
	s.flows[flow].Packets++
	s.flows[flow].Bytes += len(p.Data)
	s.index = append(s.index, indexEntry{offset, p.Time, uint32(len(p.Data)), int32(flow)})
	return nil
}

// End says that no more packets will be added.
func (s *Store) End() { s.ended.Store(true) }

// Ended tells whether End has been called.
func (s *Store) Ended() bool { return s.ended.Load() }

// Len returns the number of packets stored.
func (s *Store) Len() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.index)
}

// At fills p with packet i, counted from 0. It reuses the memory of p.Data.
func (s *Store) At(i int, p *Packet) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errStoreClosed
	}
	if i < 0 || i >= len(s.index) {
		return fmt.Errorf("there is no packet %d among %d", i+1, len(s.index))
	}
	entry := s.index[i]
	var header [recordHeader]byte
	data := slices.Grow(p.Data[:0], int(entry.size))[:entry.size]
	if err := s.records.readAt(header[:], entry.offset); err != nil {
		return err
	}
	if err := s.records.readAt(data, entry.offset+recordHeader); err != nil {
		return err
	}
	flow := s.flows[entry.flow].Flow
	*p = Packet{
		N:       int(binary.LittleEndian.Uint64(header[0:])),
		Frame:   int(binary.LittleEndian.Uint64(header[8:])),
		Missing: int(binary.LittleEndian.Uint32(header[16:])),
		Session: binary.LittleEndian.Uint64(header[20:]),
		Wire:    int(binary.LittleEndian.Uint64(header[29:])),
		Time:    entry.time,
		Src:     flow.Src, Dst: flow.Dst, Transport: flow.Transport,
		Data: data,
	}
	for bit, flag := range recordFlags(p) {
		*flag = header[28]>>bit&1 != 0
	}
	return nil
}

// FlowOf returns the place in Flows of packet i's flow, or -1 if there is no
// such packet.
func (s *Store) FlowOf(i int) int { return int(s.entry(i).flow) }

// TimeOf returns the time of packet i, or 0 if there is no such packet.
func (s *Store) TimeOf(i int) float64 { return s.entry(i).time }

func (s *Store) entry(i int) indexEntry {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i < 0 || i >= len(s.index) {
		return indexEntry{flow: -1}
	}
	return s.index[i]
}

// Flows returns a copy of the flows, in order of first sight.
func (s *Store) Flows() []FlowCount {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.flows)
}

// FlowCount returns the number of flows.
func (s *Store) FlowCount() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.flows)
}

// Close empties the store and removes its temporary file.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.index, s.flows, s.flowIndex = nil, nil, nil
	return s.records.close()
}
