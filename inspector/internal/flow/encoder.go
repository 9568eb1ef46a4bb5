package flow

import (
	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
)

// An Encoder writes the top layer's packets from values. It reads each one
// back, so that its baselines are those that a receiver will have.
type Encoder struct {
	layout Layout
	flows  map[capture.Flow]*Receiver
	values schema.Packet
	read   Message
}

// NewEncoder returns an Encoder that has written nothing.
func NewEncoder(s *schema.Schema) *Encoder {
	return &Encoder{layout: Layout{Schema: s}, flows: map[capture.Flow]*Receiver{}}
}

// Encode gives p, the next of its flow, the bytes of a JSON object of values.
// They are valid until the next call. It returns a line for each value that was clamped.
func (e *Encoder) Encode(p *capture.Packet, object []byte) (clamped []string, err error) {
	r := e.flows[p.Flow()]
	if r == nil {
		if r = e.layout.newReceiver(len(e.flows), false); !r.refused {
			e.flows[p.Flow()] = r
		}
	}
	if clamped, err = e.values.ReadJSON(e.layout.Schema, object); err != nil {
		return nil, err
	}
	e.values.Context.FromClient = p.Src.Port() > p.Dst.Port()
	if p.Data, err = e.layout.Schema.Encode(&e.values, r.history); err != nil || !r.baselines {
		return clamped, err
	}
	e.read.Values.Context = e.values.Context
	if r.open(&e.read, p); e.read.Fault != nil {
		return clamped, e.read.Fault
	}
	return clamped, nil
}
