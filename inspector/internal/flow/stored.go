package flow

import (
	"context"
	"slices"
	"sync"
	"time"

	"bitlens/inspector/internal/capture"
)

// A Stored is the messages of a kept capture, numbered from 0, which may still
// be growing. Its methods are safe for concurrent use, with one Scan.
//
// Today message i is payload i of the store. Only this file knows that.
type Stored struct {
	Options
	store   *capture.Store
	decoder *Decoder

	mu          sync.Mutex
	checkpoints map[int][]checkpoint // by flow, in order
}

// A checkpoint lets a seek start near its message.
type checkpoint struct {
	next     int // the first message that the receiver has not had
	receiver *Receiver
}

const (
	// A flow's checkpoints start this many messages apart. Whenever there are
	// maxCheckpoints, every other one goes.
	firstSpacing   = 256
	maxCheckpoints = 64
	// SeekReach is how many messages a seek may replay when Scan has left no
	// checkpoint nearer. Further back than that, it starts from nothing.
	SeekReach = 40_000
)

// NewStored checks the options, as [NewDecoder] does.
func NewStored(store *capture.Store, o Options) (*Stored, error) {
	decoder, err := newDecoder(o, true)
	if err != nil {
		return nil, err
	}
	return &Stored{Options: o, store: store, decoder: decoder, checkpoints: map[int][]checkpoint{}}, nil
}

// Len returns the number of messages so far.
func (s *Stored) Len() int { return s.store.Len() }

// FlowOf returns the place of a message's flow among the store's, or -1 if there is no such message.
func (s *Stored) FlowOf(i int) int { return s.store.FlowOf(i) }

// TimeOf returns a message's time, or 0.
func (s *Stored) TimeOf(i int) float64 { return s.store.TimeOf(i) }

// Read fills m with message i, which is the next of a receiver's flow. With no
// receiver it decodes the message by itself. It fails once the store is closed.
func (s *Stored) Read(m *Message, i int, to *Receiver) bool {
	if s.store.At(i, &m.stored) != nil {
		return false
	}
	if to == nil {
		to = &Receiver{layout: s.Layout}
	}
	to.open(m, &m.stored)
	return true
}

// Start returns a receiver for a flow that has had nothing yet.
func (s *Stored) Start(flow int) *Receiver { return s.newReceiver(flow, true) }

// Resume returns a receiver for the flow of message i that has had nothing from
// a message on, and the first message to give it on the way to i.
func (s *Stored) Resume(i, from int) (r *Receiver, next int) {
	flow := s.FlowOf(i)
	if s.decoder.Stateless() {
		return s.Start(flow), i
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range slices.Backward(s.checkpoints[flow]) {
		if c.next <= from && c.next >= i-max(SeekReach, s.Len()/16) {
			return c.receiver.Clone(), c.next
		}
	}
	return s.Start(flow), max(0, i-SeekReach)
}

// Scan visits every message, waiting for more until the store has ended, and
// leaves checkpoints. It calls rest now and then, and whenever it has caught up.
func (s *Stored) Scan(ctx context.Context, visit func(i int, m *Message), rest func()) {
	var p capture.Packet
	var seen [MaxFlows]int
	s.each(ctx, rest, func(i int) {
		if s.store.At(i, &p) != nil {
			return
		}
		for m := range s.decoder.Decode(&p) {
			visit(i, m)
		}
		if flow := s.FlowOf(i); flow >= 0 && flow < MaxFlows && !s.decoder.Stateless() {
			seen[flow]++
			s.keep(flow, seen[flow], checkpoint{i + 1, s.decoder.receiver(&p)})
		}
	})
}

// keep makes a checkpoint of a flow that has had so many messages, if one is due.
func (s *Stored) keep(flow, seen int, c checkpoint) {
	spacing := firstSpacing
	for seen > spacing*maxCheckpoints {
		spacing *= 2
	}
	if seen%spacing != 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := append(s.checkpoints[flow], checkpoint{c.next, c.receiver.Clone()})
	if len(kept) == maxCheckpoints {
		for i := range maxCheckpoints / 2 {
			kept[i] = kept[2*i+1]
		}
		kept = slices.Delete(kept, maxCheckpoints/2, maxCheckpoints)
	}
	s.checkpoints[flow] = kept
}

// Follow is Scan for one flow, with no filter and no checkpoints.
func (s *Stored) Follow(ctx context.Context, flow int, visit func(i int, m *Message), rest func()) {
	var m Message
	to := s.Start(flow)
	s.each(ctx, rest, func(i int) {
		if s.FlowOf(i) == flow && s.Read(&m, i, to) {
			visit(i, &m)
		}
	})
}

func (s *Stored) each(ctx context.Context, rest func(), visit func(payload int)) {
	for next := 0; ctx.Err() == nil; {
		ended := s.store.Ended()
		for end := min(s.store.Len(), next+2048); next < end; next++ {
			visit(next)
		}
		if rest(); next == s.store.Len() && ended {
			return
		} else if next == s.store.Len() {
			time.Sleep(30 * time.Millisecond)
		}
	}
}
