package flow

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
)

// opened keeps the messages that a scan has taken out of a capture's payloads,
// so that each can be read again by itself.
type opened struct {
	bytes *capture.Store

	mu      sync.Mutex
	buffers []buffer
	rows    []int32 // the buffers that are messages of the Stored
	ended   bool
	err     error

	// These belong to the scan.
	kept    map[*schema.Message]int32 // since each was last read
	context schema.Context
}

// A buffer is the bytes of one layer, and what is needed to decode them.
type buffer struct {
	layer         *schema.Schema
	context       schema.Context
	fault         *schema.PacketError // only if the bytes were never read
	time          float64
	payload       int32
	bytes, parent int32 // -1 for the payload's own bytes, and for none
	index, pieces int32
	cut           bool
}

func newOpened() *opened {
	o := &opened{bytes: capture.NewStore(), kept: map[*schema.Message]int32{}}
	runtime.AddCleanup(o, func(s *capture.Store) { _ = s.Close() }, o.bytes) // only a temporary file could be left
	return o
}

// add keeps a message, with those that it came out of.
func (o *opened) add(m *Message, payload int) bool {
	read := m.layers
	if read == nil { // it failed before any layer saw it
		read = &schema.Message{Datagram: schema.Datagram{Data: m.Data, Time: m.Seconds(), Label: [3]int{2: payload}}, Schema: m.Schema, Err: m.Fault}
	}
	at := o.keep(read)
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err == nil {
		o.buffers[at].index = int32(m.Index)
		o.rows = append(o.rows, at)
	}
	return o.err == nil
}

func (o *opened) keep(m *schema.Message) int32 {
	if m == nil {
		return -1
	} else if at, ok := o.kept[m]; ok {
		return at
	}
	o.context = m.Values.Context.Keep(o.context)
	b := buffer{layer: m.Schema, context: o.context, time: m.Time, payload: int32(m.Label[2]), bytes: -1, pieces: int32(m.Pieces), cut: m.Cut}
	if b.parent = o.keep(m.Parent); len(m.Values.Entries) <= 1 {
		b.fault = m.Err
	}
	var err error
	if m.Parent != nil || m.Schema.Stream() {
		b.bytes, err = int32(o.bytes.Len()), o.bytes.Add(&capture.Packet{Data: m.Data})
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if err != nil {
		o.err = err
	}
	o.buffers = append(o.buffers, b)
	o.kept[m] = int32(len(o.buffers) - 1)
	return o.kept[m]
}

// row returns the buffer of message i.
func (o *opened) row(i int) (buffer, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if i < 0 || i >= len(o.rows) {
		return buffer{}, false
	}
	return o.buffers[o.rows[i]], true
}

// load fills m with a buffer, decoded with a flow's history if it has one.
func (s *Stored) load(m *Message, b buffer, history *schema.History) bool {
	if s.store.At(int(b.payload), &m.stored) != nil || b.bytes >= 0 && s.opened.bytes.At(int(b.bytes), &m.own) != nil {
		return false
	}
	m.Packet, m.Header, m.Index, m.layers = m.stored, nil, int(b.index), nil
	if m.Data = m.Data[min(s.Skip, len(m.Data)):]; b.bytes >= 0 {
		m.Data = m.own.Data
	}
	if m.Timed {
		m.Time = b.time
	}
	if m.Missing = 0; b.cut {
		m.Missing = max(1, m.stored.Missing)
	}
	if m.Values.Context, m.Values.History = b.context, history; b.fault != nil {
		m.Values.Reset()
		m.settle(s.Layout, b.layer, b.fault)
	} else {
		m.settle(s.Layout, b.layer, packetError(b.layer.Decode(&m.Values, m.Data)))
	}
	return true
}

// A Step is one of the layers on the way from a datagram to a message. Its
// Message is that layer's own bytes, decoded by its Schema.
type Step struct {
	Name string
	Message
}

// Path returns the steps to message i, the datagram first and the message
// last. It is nil for a message that is a payload.
func (s *Stored) Path(i int) (path []*Step) {
	if s.opened == nil {
		return nil
	}
	b, ok := s.opened.row(i)
	for last := true; ok; last = false {
		step := &Step{}
		if !s.load(&step.Message, b, nil) || last && b.parent < 0 {
			return nil
		}
		switch within := b.context.Within(); {
		case b.parent < 0:
			step.Name = fmt.Sprintf("datagram %d > %s", step.N, layerName(b.layer))
		case within != nil:
			step.Name = within.Name
		case b.layer != s.Schema:
			step.Name = layerName(b.layer)
		default:
			step.Name = fmt.Sprintf("message %d", max(1, b.index))
		}
		if b.pieces > 1 {
			step.Name += fmt.Sprintf(" (%d fragments)", b.pieces)
		}
		if path, ok = append(path, step), b.parent >= 0; ok {
			s.opened.mu.Lock()
			b = s.opened.buffers[b.parent]
			s.opened.mu.Unlock()
		}
	}
	slices.Reverse(path)
	return path
}

func layerName(s *schema.Schema) string {
	if s.Name == "" {
		return "schema"
	}
	return s.Name
}

// Route says how a message came out of its payload, as in "enet > message 2".
// It is empty for a message that is the payload.
func (m *Message) Route() string {
	var steps []string
	if m.Lower() {
		steps = append(steps, layerName(m.Schema))
	} else if m.Schema != nil && (m.Schema.Over() != nil || m.Schema.Stream()) {
		steps = append(steps, fmt.Sprintf("message %d", m.Index))
	}
	for s := m.Schema; s != nil && s.Over() != nil; s = s.Over() {
		steps = slices.Insert(steps, 0, layerName(s.Over()))
	}
	if within := m.Values.Context.Within(); within != nil {
		steps = append(steps, within.Name)
	}
	return strings.Join(steps, " > ")
}
