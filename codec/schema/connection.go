package schema

import (
	"errors"
	"slices"
)

// A Datagram is one payload as the network gave it.
type Datagram struct {
	Data   []byte
	Time   float64 // in seconds
	Label  [3]int  // the caller's own numbers for it, which its messages get
	Binary bool    // a WebSocket message that is not text
	Gap    bool    // bytes of its stream are missing before it
	Cut    bool    // the capture lacks its end
}

// A Message is bytes that one layer has read: a datagram, or what was opened out of one.
type Message struct {
	// Datagram is the one that it came in or, of several, the last. Its Data is the message alone.
	Datagram
	Schema *Schema
	Values Packet
	Err    *PacketError
	// Parent was opened to give it, at its Entry. A Parent's Values may have
	// been dropped, but for the Context by which it can be decoded again.
	Parent *Message
	Entry  int
	Pieces int // how many fragments were joined

	plain []byte // memory for what is decompressed at its depth
}

// A Direction reads one way of a connection through every layer of a schema:
// it orders, joins, decompresses, and delivers each reliable message once.
type Direction struct {
	// History, if set, is where formats that describe themselves keep their state.
	History *History
	// Incomplete counts the messages of which some fragments never came.
	Incomplete int

	*connection
	client bool // it is taken to come from the client, until a handshake says otherwise
	delivery
	streams       []stream // by layer
	lost, restart bool     // what the next message of the top layer is told

	visit    func(*Message)
	stack    []*Message // reused, by depth
	depth    int
	budget   int      // the bytes that this datagram may still decompress to
	deferred Datagram // the one being received, if the trial needs it only should it be compressed
	probing  bool
	ceiling  int // the highest layer that is read
	scratch  []int64
}

// A connection is what its two directions share.
type connection struct {
	layers    []*Schema
	both      [2]*Direction
	variables map[string]int64
	swapped   bool
	id        int64 // the last value of a field with the role connection
	trial     *trial
	prober    *prober
}

// Connect returns the two directions of a new connection. Unless sure is set,
// a layer that knows its handshake may find that they are the other way round.
func (s *Schema) Connect(sure bool) (fromServer, fromClient *Direction) {
	c := &connection{layers: s.layers(), variables: map[string]int64{}}
	for _, v := range s.variables {
		c.variables[v.name] = v.choices[0]
	}
	for i := range c.both {
		c.both[i] = &Direction{connection: c, client: i == 1, ceiling: len(c.layers) - 1, streams: make([]stream, len(c.layers))}
	}
	c.trial = newTrial(c.layers, sure)
	return c.both[0], c.both[1]
}

// Receive takes the direction's next datagram, and visits the messages of every
// layer that it completes, each before those within it. A Message is valid during its visit.
func (d *Direction) Receive(datagram Datagram, visit func(*Message)) {
	d.trial.add(d, datagram)
	d.visit, d.budget = visit, maxOpened
	d.expire(datagram.Time - holeSeconds)
	d.lost = d.lost || datagram.Gap
	d.enter(piece{Datagram: datagram, afterGap: datagram.Gap})
	d.deferred = Datagram{}
}

// Flush gives up on what is missing, and visits the messages that were waiting for it.
func (d *Direction) Flush(visit func(*Message)) {
	d.visit, d.budget = visit, maxOpened
	d.expire(forever)
	d.Incomplete += len(d.joins)
	clear(d.joins)
	for layer := range d.streams {
		d.endStream(layer)
	}
}

// A piece is bytes on their way to being a message.
type piece struct {
	Datagram
	layer          int
	parent         *Message
	entry, pieces  int
	field          *Field  // that is being opened, or nil
	passage        int     // the next of its passages
	values         []int64 // that the field's expressions read
	late, afterGap bool
	numbered       bool    // it has been through a passage that drops repeats
	borrowed       []int64 // for the layer above, by its own list
}

// keep returns a copy that owns its memory.
func (p piece) keep() piece {
	p.Data, p.values, p.borrowed, p.parent = slices.Clone(p.Data), slices.Clone(p.values), slices.Clone(p.borrowed), p.parent.keep()
	return p
}

func (m *Message) keep() *Message {
	if m == nil || m.Values.schema == nil { // it has been kept already
		return m
	}
	kept := &Message{Datagram: m.Datagram, Schema: m.Schema, Parent: m.Parent.keep(), Entry: m.Entry, Pieces: m.Pieces}
	kept.Data, kept.Values.Context = slices.Clone(m.Data), m.Values.Context.Keep(Context{})
	return kept
}

// enter gives a layer a datagram, or a message of the layer below.
func (d *Direction) enter(p piece) {
	if p.field = nil; p.layer > d.ceiling {
		return
	}
	if d.layers[p.layer].stream {
		d.cut(p)
	} else {
		d.read(p)
	}
}

// next returns the Message for a piece, with its context set.
func (d *Direction) next(p *piece) *Message {
	m, s := d.top(), d.layers[p.layer]
	m.Datagram, m.Schema, m.Parent, m.Entry, m.Pieces, m.Err = p.Datagram, s, p.parent, p.entry, p.pieces, nil
	values := p.values
	if p.field == nil {
		d.scratch = slices.Grow(d.scratch[:0], s.slots)[:s.slots]
		values = d.scratch
		clear(values)
		for _, v := range s.variables {
			values[v.slot] = d.variables[v.name]
		}
		for i, v := range p.borrowed {
			values[s.borrowed[i].slot] = v
		}
	}
	m.Values.History = nil
	m.Values.Context = Context{
		FromClient: d.client != d.swapped, Binary: p.Binary, Late: p.late, Waiting: d.lacksReliable(),
		within: p.field, values: append(m.Values.Context.values[:0], values...),
	}
	return m
}

func (d *Direction) top() *Message {
	if d.depth == len(d.stack) {
		d.stack = append(d.stack, &Message{})
	}
	return d.stack[d.depth]
}

// read decodes a whole message, and opens what it holds.
func (d *Direction) read(p piece) {
	m := d.next(&p)
	s, values := m.Schema, &m.Values
	if p.layer == len(d.layers)-1 && !d.probing {
		values.History, values.Context.AfterLoss, values.Context.Restart = d.History, d.lost, d.restart
		d.lost, d.restart = false, false
	}
	if errors.As(s.Decode(values, p.Data), &m.Err) {
		d.trial.fail(p.layer)
		d.lost = d.lost || p.parent != nil && p.layer < len(d.layers)-1
		d.visit(m)
		return
	}
	if d.visit(m); !d.probing {
		d.learn(m)
	}
	d.depth++
	for i, o := range values.opened {
		e := &values.Entries[o.entry]
		inner := piece{
			Datagram: p.Datagram, layer: p.layer, parent: m, entry: o.entry, field: e.Field,
			values: values.saved[o.saved:][:s.slots], late: p.late, afterGap: p.afterGap && i == 0,
		}
		// Only the end of a cut datagram is missing.
		inner.Data, inner.Cut = values.Bytes(e), p.Cut && e.Field.Size.toEnd() && e.Bit+e.Width == 8*len(p.Data)
		if e.Field.handsUp() && p.layer < d.ceiling {
			inner.borrowed = borrow(d.layers[p.layer+1], m, o.entry)
		}
		d.pass(inner)
	}
	d.depth--
}

// learn takes what a message says of its connection.
func (d *Direction) learn(m *Message) {
	for _, v := range m.Values.set {
		d.variables[v.name] = m.Values.values[v.slot]
	}
	id := m.Values.connection
	if id != 0 && d.id != 0 && id != d.id {
		for _, each := range d.both {
			each.delivery, each.restart = delivery{}, true
			clear(each.streams)
		}
	}
	if id != 0 {
		d.id = id
	}
}

// borrow finds the values that a layer reads as over.NAME: the nearest ones before an entry.
func borrow(upper *Schema, m *Message, entry int) (values []int64) {
	for _, b := range upper.borrowed {
		values = append(values, m.nearest(b.name, entry))
	}
	return values
}

func (m *Message) nearest(name string, entry int) int64 {
	if m.Values.schema == nil {
		var again Message
		again.Parent, again.Entry, again.Schema, again.Values.Context = m.Parent, m.Entry, m.Schema, m.Values.Context
		_ = m.Schema.Decode(&again.Values, m.Data) // it fitted before
		m = &again
	}
	entries := m.Values.Entries
	for i := entry - 1; i >= 0; i-- {
		if e := &entries[i]; e.Kind == Value && e.Field.Name == name && e.Field.lendable() && shareRecord(entries, i, entry) {
			return e.Field.Coding.(Integer).Int(e.Code)
		}
	}
	if m.Values.Context.within != nil {
		return m.Parent.nearest(name, m.Entry)
	}
	return 0
}

// shareRecord tells whether the innermost repeat that holds entry i holds a later one too.
func shareRecord(entries []Entry, i, later int) bool {
	for i >= 0 && entries[i].Index < 0 {
		i = entries[i].Parent
	}
	return i < 0 || entries[i].End > later
}

// deliver reads a piece that has been through all its passages.
func (d *Direction) deliver(p piece) {
	if !p.field.handsUp() {
		d.read(p)
		return
	}
	p.layer++
	d.enter(p)
}

// refuse reports a piece that cannot be made a message.
func (d *Direction) refuse(p piece, why string) {
	m := d.next(&p)
	if m.Values.Reset(); len(p.Data) > 0 {
		m.Values.push(nil, Unread, -1, -1, 0, 8*len(p.Data))
	}
	m.Values.schema, m.Err = m.Schema, &PacketError{Path: "(stream)", Message: why}
	if p.field != nil {
		m.Err.Path = p.field.Name
	}
	d.trial.fail(p.layer)
	d.lost = true
	d.visit(m)
}
