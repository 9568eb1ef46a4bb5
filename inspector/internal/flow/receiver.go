package flow

import (
	"fmt"
	"slices"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/scenes/replication"
)

// MaxFlows is the limit of flows that have a Receiver. Later ones fail if the
// schema has baselines or layers, and are otherwise read a packet at a time.
const MaxFlows = 4096

var errFlowLimit = fmt.Errorf("past the limit of %d flows with baselines or layers; take fewer, as with --port", MaxFlows)

// A Receiver is what one flow's earlier messages have left behind.
type Receiver struct {
	layout    Layout
	history   *schema.History     // nil if the schema has no baselines and needs no connection
	replay    *replication.Replay // nil unless asked for, and if the schema has no motion
	baselines bool
	refused   bool // the flow is past the limit
}

// newReceiver starts a flow, given how many were seen before it.
func (l Layout) newReceiver(flow int, replay bool) *Receiver {
	r := &Receiver{layout: l, baselines: l.hasBaselines(), refused: flow >= MaxFlows}
	if r.baselines || l.connected() {
		r.history = &schema.History{}
	}
	if replay {
		r.replay = replication.NewReplay(l.Schema)
	}
	return r
}

func (l Layout) hasBaselines() bool {
	return l.Schema != nil && slices.ContainsFunc(l.Schema.Fields, func(f *schema.Field) bool { return f.Relative != nil })
}

// Clone returns a Receiver that can go its own way, as a checkpoint does.
func (r *Receiver) Clone() *Receiver {
	c := *r
	if r.history != nil {
		c.history = r.history.Clone()
	}
	if r.replay != nil {
		c.replay = r.replay.Clone()
	}
	return &c
}

// Receive takes a message whose Data has been changed, in place of the real one.
func (r *Receiver) Receive(m *Message) {
	m.Values.History = r.history
	r.layout.decodeData(m)
	r.take(m)
}

// open takes the flow's next payload, and fills m with its message.
func (r *Receiver) open(m *Message, p *capture.Packet) {
	if m.Packet = *p; m.layers != nil {
		m.Values, m.layers = schema.Packet{}, nil // they were a connection's
	}
	r.layout.Decode(m, p.Data)
	r.take(m)
}

// take resolves a decoded message against the flow's past, and adds it to that.
func (r *Receiver) take(m *Message) {
	m.receiver, m.Replay, m.Entities = r, r.replay, nil
	if len(m.Header) < r.layout.Skip && m.Index == 0 || m.Lower() {
		if r.replay != nil {
			r.replay.Apply(&schema.Packet{}, m.Seconds()) // it changes no entity
		}
		return
	}
	if r.baselines || r.history != nil && r.refused {
		if r.refused {
			m.fail(errFlowLimit)
		} else {
			m.fail(r.history.Resolve(&m.Values))
		}
		m.Unresolved = slices.IndexFunc(m.Values.Entries, func(e schema.Entry) bool { return e.Kind == schema.Unresolved })
	}
	if r.replay != nil {
		m.Entities = r.replay.Apply(&m.Values, m.Seconds())
	}
}
