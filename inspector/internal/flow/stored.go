package flow

import (
	"context"
	"slices"
	"sync"
	"time"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
)

// A Stored is the messages of a kept capture, numbered from 0, which may still
// be growing. Its methods are safe for concurrent use, with one Scan.
//
// Under a schema that needs a connection, it is Scan that finds the messages,
// so there are none before it has begun. Otherwise message i is payload i.
type Stored struct {
	Options
	store   *capture.Store
	decoder *Decoder
	layers  *layerStore // nil if the messages are the payloads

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
	o.Replay, o.Auto = true, nil
	decoder, err := NewDecoder(o)
	if err != nil {
		return nil, err
	}
	s := &Stored{Options: o, store: store, decoder: decoder, checkpoints: map[int][]checkpoint{}}
	if decoder.apart = true; o.connected() {
		s.layers = newLayerStore()
	}
	return s, nil
}

// Len returns the number of messages so far.
func (s *Stored) Len() int {
	n, _ := s.extent()
	return n
}

// extent also tells whether there will be no more.
func (s *Stored) extent() (n int, ended bool) {
	if s.layers == nil {
		return s.payloads()
	}
	s.layers.mu.Lock()
	defer s.layers.mu.Unlock()
	return len(s.layers.rows), s.layers.ended
}

// Err says why later messages are missing, if they could not all be kept.
func (s *Stored) Err() error {
	if s.layers == nil {
		return nil
	}
	s.layers.mu.Lock()
	defer s.layers.mu.Unlock()
	return s.layers.err
}

// PayloadOf returns the place in the store of the payload that message i came in, or -1.
func (s *Stored) PayloadOf(i int) int {
	if s.layers == nil {
		return i
	} else if b, ok := s.layers.row(i); ok {
		return int(b.payload)
	}
	return -1
}

// FlowOf returns the place of a message's flow among the store's, or -1 if there is no such message.
func (s *Stored) FlowOf(i int) int { return s.store.FlowOf(s.PayloadOf(i)) }

// TimeOf returns a message's time, or 0.
func (s *Stored) TimeOf(i int) float64 {
	if s.layers == nil {
		return s.store.TimeOf(i)
	}
	b, _ := s.layers.row(i)
	return b.time
}

// Read fills m with message i, which is the next of a receiver's flow. With no
// receiver it decodes the message by itself. It fails once the store is closed.
func (s *Stored) Read(m *Message, i int, to *Receiver) bool {
	if to == nil {
		to = &Receiver{layout: s.Layout}
	}
	if s.layers == nil {
		if s.store.At(i, &m.stored) != nil {
			return false
		}
		to.open(m, &m.stored)
		return true
	}
	b, ok := s.layers.row(i)
	history := to.history
	if b.layer != s.Schema {
		history = nil
	}
	if !ok || !s.load(m, b, history) {
		return false
	}
	to.take(m)
	s.hideLower(m)
	return true
}

// hideLower leaves a message only the fields of the Stored's own schema. Its Path has the others.
func (s *Stored) hideLower(m *Message) {
	if m.Lower() {
		m.Values = schema.Packet{}
	}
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

// Scan is called once. It visits every message, waiting for more until the store has ended, and
// leaves checkpoints. It calls publish now and then, and whenever it has caught up.
func (s *Stored) Scan(ctx context.Context, visit func(i int, m *Message), publish func()) {
	var p capture.Packet
	var seen [MaxFlows]int
	if s.layers != nil {
		s.decoder.Watch = func(m *schema.Message, _ bool) { delete(s.layers.kept, m) }
	}
	next, payload := 0, 0
	take := func(m *Message) bool {
		if s.layers != nil && !s.layers.add(m, payload) {
			return false
		}
		s.hideLower(m)
		visit(next, m)
		if flow := s.FlowOf(next); flow >= 0 && flow < MaxFlows && !s.decoder.Stateless() {
			seen[flow]++
			s.addCheckpoint(flow, seen[flow], checkpoint{next + 1, m.receiver})
		}
		next++
		return true
	}
	each(ctx, s.payloads, publish, func(i int) {
		if payload = i; s.store.At(i, &p) == nil {
			s.decoder.decode(&p, i, take)
		}
		if s.layers != nil {
			clear(s.layers.kept)
		}
	})
	if s.layers != nil {
		if ctx.Err() == nil {
			s.decoder.Flush()(take)
		}
		s.layers.mu.Lock()
		s.layers.ended = true
		s.layers.mu.Unlock()
		publish()
	}
}

func (s *Stored) payloads() (n int, ended bool) {
	ended = s.store.Ended()
	return s.store.Len(), ended
}

// addCheckpoint makes a checkpoint of a flow that has had so many messages, if one is due.
func (s *Stored) addCheckpoint(flow, seen int, c checkpoint) {
	spacing := firstSpacing
	for seen > spacing*maxCheckpoints {
		spacing *= 2
	}
	if seen%spacing != 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := s.checkpoints[flow]
	kept = append(kept, checkpoint{c.next, c.receiver.Clone()})
	if len(kept) == maxCheckpoints {
		for i := range maxCheckpoints / 2 {
			kept[i] = kept[2*i+1]
		}
		kept = slices.Delete(kept, maxCheckpoints/2, maxCheckpoints)
	}
	s.checkpoints[flow] = kept
}

// Follow is Scan for one flow, with no filter and no checkpoints.
func (s *Stored) Follow(ctx context.Context, flow int, visit func(i int, m *Message), publish func()) {
	var m Message
	to := s.Start(flow)
	each(ctx, s.extent, publish, func(i int) {
		if s.FlowOf(i) == flow && s.Read(&m, i, to) {
			visit(i, &m)
		}
	})
}

// each counts up to an extent that may be growing.
func each(ctx context.Context, extent func() (n int, ended bool), publish func(), visit func(i int)) {
	for next := 0; ctx.Err() == nil; {
		n, ended := extent()
		for end := min(n, next+2048); next < end; next++ {
			visit(next)
		}
		if publish(); next == n && ended {
			return
		} else if next == n {
			time.Sleep(30 * time.Millisecond)
		}
	}
}
