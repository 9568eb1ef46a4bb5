package flow

import (
	"fmt"
	"iter"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
)

// Options say how to read payloads, and which messages to pick.
type Options struct {
	Layout
	Filter string // an expression; empty picks all
}

// A Decoder reads a stream of payloads, and keeps its flows apart.
type Decoder struct {
	layout  Layout
	filter  *schema.Filter
	replay  bool
	flows   map[capture.Flow]*Receiver
	shared  *Receiver // for all flows, if none leaves anything behind
	message Message
}

// NewDecoder checks the options. Its errors name their flags.
func NewDecoder(o Options) (*Decoder, error) { return newDecoder(o, false) }

func newDecoder(o Options, replay bool) (d *Decoder, err error) {
	if o.Skip < 0 {
		return nil, fmt.Errorf("--skip is %d; give the bytes to skip, 0 or more", o.Skip)
	}
	d = &Decoder{layout: o.Layout, replay: replay, flows: map[capture.Flow]*Receiver{}}
	if r := o.newReceiver(0, replay); r.history == nil && r.replay == nil {
		d.shared = r
	}
	if o.Filter != "" {
		if d.filter, err = schema.NewFilter(o.Schema, o.Filter); err != nil {
			return nil, fmt.Errorf("--filter: %w", err)
		}
	}
	return d, nil
}

// Stateless tells whether payloads may be shared out among several Decoders.
// Otherwise one must see them all, in order.
func (d *Decoder) Stateless() bool { return d.shared != nil }

// Decode yields the messages of the next payload, each valid until the next.
func (d *Decoder) Decode(p *capture.Packet) iter.Seq[*Message] {
	return func(yield func(*Message) bool) {
		m := &d.message
		d.receiver(p).open(m, p)
		m.Matches = d.filter == nil || d.filter.Match(&m.Values, m.envelope())
		yield(m)
	}
}

func (d *Decoder) receiver(p *capture.Packet) *Receiver {
	if d.shared != nil {
		return d.shared
	}
	r := d.flows[p.Flow()]
	if r == nil {
		if r = d.layout.newReceiver(len(d.flows), d.replay); !r.refused {
			d.flows[p.Flow()] = r
		}
	}
	return r
}

func (m *Message) envelope() schema.Envelope {
	e := schema.Envelope{N: m.N, Len: len(m.Data), Time: m.Time, Transport: m.Transport}
	if m.Src.IsValid() {
		e.Src, e.Dst = m.Src.String(), m.Dst.String()
	}
	return e
}

// An Encoder writes packets from values. It reads each one back, so that its
// baselines are those that a receiver will have.
type Encoder struct {
	reader *Decoder
	values schema.Packet
}

// NewEncoder returns an Encoder that has written nothing.
func NewEncoder(s *schema.Schema) *Encoder {
	reader, _ := NewDecoder(Options{Layout: Layout{Schema: s}}) // only a skip or a filter can be wrong
	return &Encoder{reader: reader}
}

// Encode gives p, the next of its flow, the bytes of a JSON object of values.
// They are valid until the next call. It returns a line for each value that was clamped.
func (e *Encoder) Encode(p *capture.Packet, object []byte) (clamped []string, err error) {
	r, m := e.reader.receiver(p), &e.reader.message
	if clamped, err = e.values.ReadJSON(r.layout.Schema, object); err != nil {
		return nil, err
	}
	if p.Data, err = r.layout.Schema.Encode(&e.values, r.history); err != nil {
		return nil, err
	}
	if r.history == nil {
		return clamped, nil
	}
	if r.open(m, p); m.Fault != nil {
		return clamped, m.Fault
	}
	return clamped, nil
}
