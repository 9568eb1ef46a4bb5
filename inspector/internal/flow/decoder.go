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
	// Replay keeps each flow's entities, for [Message.Replay].
	Replay bool
	// Auto, if set, gives each flow its own schema. The Layout's is then that of the busiest.
	Auto *Recognizer
	// Watch, if set, hears of each message of every layer before it is yielded
	// or passed over, under a schema that needs a connection.
	Watch func(m *schema.Message, top bool)
}

// A Decoder reads a stream of payloads, and keeps its flows apart.
type Decoder struct {
	Options
	filters map[*schema.Schema]*schema.Filter // nil where the filter does not suit a schema
	flows   map[flowKey]*source
	order   []*source // as they were met
	shared  *source   // for all flows, if none leaves anything behind
	message Message
	// apart keeps the connections of one Engine.IO session as flows of their own.
	apart bool
	// yield takes the messages that a connection gives. It is nil once it wants no more.
	yield func(*Message) bool
}

// A flowKey is a flow or, where a session has several, one direction of them all.
type flowKey struct {
	capture.Flow
	session    uint64
	fromServer bool
}

// A source is where one flow's messages come from.
type source struct {
	*Receiver
	envelope capture.Packet // of its newest payload, without the Data
	// direction and reverse are nil unless the schema needs a connection.
	direction, reverse *schema.Direction
	visit              func(*schema.Message) // for the direction; made once, as it would cost each payload an allocation
}

// NewDecoder checks the options. Its errors name their flags.
func NewDecoder(o Options) (*Decoder, error) {
	if o.Skip < 0 {
		return nil, fmt.Errorf("--skip is %d; give the bytes to skip, 0 or more", o.Skip)
	}
	d := &Decoder{Options: o, flows: map[flowKey]*source{}, filters: map[*schema.Schema]*schema.Filter{}}
	r := o.newReceiver(0, o.Replay)
	if r.history == nil && r.replay == nil && o.Auto == nil {
		d.shared = &source{Receiver: r}
	}
	if r.replay != nil && r.replay.Err() != nil {
		return nil, r.replay.Err()
	}
	if o.Filter != "" {
		filter, err := schema.NewFilter(o.Schema, o.Filter)
		if d.filters[o.Schema] = filter; err != nil {
			return nil, fmt.Errorf("--filter: %w", err)
		}
	}
	return d, nil
}

// Stateless tells whether payloads may be shared out among several Decoders.
// Otherwise one must see them all, in order, and then be flushed.
func (d *Decoder) Stateless() bool { return d.shared != nil }

// Decode yields the messages that the next payload completes, each valid until the next.
func (d *Decoder) Decode(p *capture.Packet) iter.Seq[*Message] {
	return func(yield func(*Message) bool) { d.decode(p, 0, yield) }
}

// Each visits the messages of all a source's payloads, and then those of [Decoder.Flush].
// It counts the Payloads and the Incomplete of a summary. The error is the source's.
func (d *Decoder) Each(next capture.Source, summary *Summary, visit func(*Message)) error {
	yield := func(m *Message) bool {
		visit(m)
		return true
	}
	err := next.Each(func(p *capture.Packet) error {
		summary.Payloads++
		d.decode(p, 0, yield)
		return nil
	})
	d.Flush()(yield)
	summary.Incomplete += d.Incomplete()
	return err
}

// Flush yields the messages that were waiting for one that never came. Call it after the last payload.
func (d *Decoder) Flush() iter.Seq[*Message] {
	return func(yield func(*Message) bool) {
		d.yield = yield
		for _, from := range d.order {
			if from.direction != nil && d.yield != nil {
				from.direction.Flush(from.visit)
			}
		}
	}
}

// Incomplete counts the messages of which some fragments were not in the capture.
func (d *Decoder) Incomplete() (n int) {
	for _, from := range d.order {
		if from.direction != nil {
			n += from.direction.Incomplete
		}
	}
	return n
}

// decode takes the payload at a place in a store.
func (d *Decoder) decode(p *capture.Packet, place int, yield func(*Message) bool) {
	from, m := d.source(p), &d.message
	if from.direction == nil || len(p.Data) < d.Skip {
		from.open(m, p)
		d.match(m)
		yield(m)
		return
	}
	from.envelope = *p
	from.envelope.Data = nil
	m.Index, d.yield = 0, yield
	from.direction.Receive(schema.Datagram{
		Data: p.Data[d.Skip:], Time: seconds(p), Label: [3]int{p.N, p.Frame, place},
		Binary: p.Binary, Gap: p.Gap, Cut: p.Missing > 0,
	}, from.visit)
}

// visit passes on the top layer's messages, and those of lower ones that did not fit.
func (d *Decoder) visit(from *source, read *schema.Message) {
	m := &d.message
	if d.Watch != nil {
		d.Watch(read, read.Schema == from.layout.Schema)
	}
	if read.Schema != from.layout.Schema && read.Err == nil && !read.Cut && read.Values.Unread() < 8 {
		return
	}
	if m.N != read.Label[0] {
		m.Index = 0
	}
	m.Packet, m.Header, m.Values, m.layers = from.envelope, nil, read.Values, read
	m.N, m.Frame, m.Data, m.Index = read.Label[0], read.Label[1], read.Data, m.Index+1
	m.setArrival(read.Time, read.Cut)
	m.settle(from.layout, read.Schema, read.Err)
	from.take(m)
	if d.match(m); d.yield != nil && !d.yield(m) {
		d.yield = nil
	}
}

func (d *Decoder) match(m *Message) {
	if m.Matches = d.Filter == ""; m.Matches {
		return
	}
	filter, tried := d.filters[m.top]
	if !tried {
		filter, _ = schema.NewFilter(m.top, d.Filter) // another protocol's messages need not have its names
		d.filters[m.top] = filter
	}
	values := &m.Values
	if m.Lower() {
		values = nil
	}
	m.Matches = filter != nil && filter.Match(values, m.envelope())
}

func (d *Decoder) source(p *capture.Packet) *source {
	if d.shared != nil {
		return d.shared
	}
	layout, key := d.Layout, d.keyOf(p)
	if d.Auto != nil {
		layout.Schema = d.Auto.schemaOf(p)
	}
	if known := d.flows[key]; known != nil && known.layout == layout {
		return known
	}
	from := &source{Receiver: layout.newReceiver(len(d.order), d.Replay)}
	if layout.connected() {
		back := *p
		back.Src, back.Dst, back.FromServer = p.Dst, p.Src, !p.FromServer
		if other := d.flows[d.keyOf(&back)]; other != nil && other.layout == layout {
			from.direction = other.reverse
		} else if from.direction, from.reverse = layout.Schema.Connect(p.ServerKnown); fromClient(p) {
			from.direction, from.reverse = from.reverse, from.direction
		}
		if from.direction == nil || from.refused {
			from.direction = nil
			return from
		}
		from.direction.History, from.visit = from.history, func(m *schema.Message) { d.visit(from, m) }
	}
	if !from.refused {
		d.flows[key], d.order = from, append(d.order, from)
	}
	return from
}

func (d *Decoder) keyOf(p *capture.Packet) flowKey {
	if p.Session != 0 && !d.apart {
		return flowKey{session: p.Session, fromServer: p.FromServer}
	}
	return flowKey{Flow: p.Flow()}
}

// fromClient takes bytes that came with no addresses for the server's.
func fromClient(p *capture.Packet) bool { return !p.FromServer && (p.ServerKnown || p.Src.IsValid()) }

func (m *Message) envelope() schema.Envelope {
	e := schema.Envelope{N: m.N, Len: len(m.Data), Time: m.Time, Transport: m.Transport}
	if m.Src.IsValid() {
		e.Src, e.Dst = m.Src.String(), m.Dst.String()
	}
	return e
}
