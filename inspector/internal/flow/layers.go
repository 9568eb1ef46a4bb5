package flow

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
)

// A layerStore keeps the messages that a scan has taken out of a capture's payloads,
// so that each can be read again by itself.
type layerStore struct {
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

func newLayerStore() *layerStore {
	l := &layerStore{bytes: capture.NewStore(), kept: map[*schema.Message]int32{}}
	runtime.AddCleanup(l, func(s *capture.Store) { _ = s.Close() }, l.bytes) // only a temporary file could be left
	return l
}

// add keeps a message, with those that it came out of.
func (l *layerStore) add(m *Message, payload int) bool {
	read := m.layers
	if read == nil { // it failed before any layer saw it
		read = &schema.Message{Datagram: schema.Datagram{Data: m.Data, Time: m.Seconds(), Label: [3]int{2: payload}}, Schema: m.Schema, Err: m.Fault}
	}
	at := l.keep(read)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err == nil {
		l.buffers[at].index = int32(m.Index)
		l.rows = append(l.rows, at)
	}
	return l.err == nil
}

func (l *layerStore) keep(m *schema.Message) int32 {
	if m == nil {
		return -1
	} else if at, ok := l.kept[m]; ok {
		return at
	}
	l.context = m.Values.Context.Keep(l.context)
	b := buffer{layer: m.Schema, context: l.context, time: m.Time, payload: int32(m.Label[2]), bytes: -1, pieces: int32(m.Pieces), cut: m.Cut}
	if b.parent = l.keep(m.Parent); len(m.Values.Entries) <= 1 {
		b.fault = m.Err
	}
	var err error
	if m.Parent != nil || m.Schema.Stream() {
		b.bytes, err = int32(l.bytes.Len()), l.bytes.Add(&capture.Packet{Data: m.Data})
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil {
		l.err = err
	}
	l.buffers = append(l.buffers, b)
	l.kept[m] = int32(len(l.buffers) - 1)
	return l.kept[m]
}

// row returns the buffer of message i.
func (l *layerStore) row(i int) (buffer, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i < 0 || i >= len(l.rows) {
		return buffer{}, false
	}
	return l.buffers[l.rows[i]], true
}

// load fills m with a buffer, decoded with a flow's history if it has one.
func (s *Stored) load(m *Message, b buffer, history *schema.History) bool {
	if s.store.At(int(b.payload), &m.stored) != nil || b.bytes >= 0 && s.layers.bytes.At(int(b.bytes), &m.own) != nil {
		return false
	}
	m.Packet, m.Header, m.Index, m.layers = m.stored, nil, int(b.index), nil
	if m.Data = m.Data[min(s.Skip, len(m.Data)):]; b.bytes >= 0 {
		m.Data = m.own.Data
	}
	m.setArrival(b.time, b.cut)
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
	if s.layers == nil {
		return nil
	}
	b, ok := s.layers.row(i)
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
			s.layers.mu.Lock()
			b = s.layers.buffers[b.parent]
			s.layers.mu.Unlock()
		}
	}
	slices.Reverse(path)
	return path
}

func layerName(s *schema.Schema) string { return cmp.Or(s.Name, "schema") }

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
