// Package flow is the one way from captured payloads to decoded messages: it
// skips a header, opens layers, decodes, resolves baselines, replays entities and filters.
// The commands and the window all read through it, so they cannot disagree.
//
// A [Decoder] takes a stream once, a [Stored] goes to and fro in a capture that
// is kept, and an [Encoder] goes the other way. Their callers count messages,
// and do not assume that a payload holds exactly one.
package flow

import (
	"errors"
	"fmt"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/english"
	"bitlens/scenes/replication"
)

// A Message is what a schema made of some bytes. Reuse one, and decoding stops allocating.
type Message struct {
	// Packet is the payload that it came in, with only the message for Data.
	capture.Packet
	Header []byte // the skipped bytes before Data
	// Schema is the layer that read it, and Index its place among the messages
	// of its payload, from 1. See [Message.Lower].
	Schema *schema.Schema
	Index  int
	Values schema.Packet
	Fault  *schema.PacketError
	// Unread counts the bytes that no field claimed, if there is no Fault.
	Unread int
	// Unresolved is the first entry whose baseline is missing, or -1.
	Unresolved int
	// Matches tells whether it passes the filter.
	Matches bool

	// Replay holds its flow's entities after it, and Entities is the entity of
	// each entry, or -1. They need [Options.Replay], and a schema with motion.
	Replay   *replication.Replay
	Entities []int

	top         *schema.Schema // its flow's own
	receiver    *Receiver
	layers      *schema.Message // how it was opened, while a Decoder yields it
	stored, own capture.Packet  // the memory of one that a Stored has read
}

// Lower tells whether it is a message of a transport under the flow's schema.
// Those are yielded only when they do not fit, and have that layer's fields.
func (m *Message) Lower() bool { return m.Schema != m.top }

// Layers returns the message as it was opened, with those that it came out of.
// It is nil unless a Decoder is yielding it, under a schema that needs a connection.
func (m *Message) Layers() *schema.Message { return m.layers }

// A Layout is one way to read a payload.
type Layout struct {
	Schema *schema.Schema // nil leaves the bytes undecoded
	Skip   int            // bytes of header
}

func (l Layout) connected() bool { return l.Schema != nil && l.Schema.Connected() }

// Capture adds what the schema needs to the options for reading an input.
func (l Layout) Capture(o capture.Options) capture.Options {
	o.Polling, o.Stream = l.connected(), l.connected() && l.Schema.Stream() && o.Prefix == ""
	return o
}

// Decode reads a payload, or a message of the top layer, by itself. So
// differences from a baseline stay differences, and m.Values.Context stays as it was.
func (l Layout) Decode(m *Message, payload []byte) {
	skip := min(l.Skip, len(payload))
	m.Header, m.Data, m.Index = payload[:skip], payload[skip:], 0
	l.decodeData(m)
}

func (l Layout) decodeData(m *Message) {
	var fault *schema.PacketError
	switch {
	case len(m.Header) < l.Skip && m.Index == 0:
		m.Values.Reset()
		fault = &schema.PacketError{Path: "(skipped)", Message: fmt.Sprintf("needs %s, %d left", english.Count(l.Skip, "byte"), len(m.Header))}
	case l.Schema == nil:
		m.Values.Reset()
	default:
		fault = packetError(l.Schema.Decode(&m.Values, m.Data))
	}
	m.settle(l, l.Schema, fault)
}

// settle notes how a layer has read the message.
func (m *Message) settle(l Layout, layer *schema.Schema, fault *schema.PacketError) {
	m.top, m.Schema, m.Fault, m.Unread, m.Unresolved = l.Schema, layer, fault, 0, -1
	if fault == nil {
		m.Unread = m.Values.Unread() / 8
	} else if m.Lower() {
		m.Fault = &schema.PacketError{Path: layerName(layer) + ": " + fault.Path, Bit: fault.Bit, Message: fault.Message}
	}
}

// setArrival replaces what a message has from its payload by what its layers say: when
// it was complete, and whether it is the one that the capture cut short.
func (m *Message) setArrival(time float64, cut bool) {
	if m.Timed {
		m.Time = time
	}
	if cut {
		m.Missing = max(1, m.Missing)
	} else {
		m.Missing = 0
	}
}

func packetError(err error) *schema.PacketError {
	if err == nil {
		return nil
	}
	fault := &schema.PacketError{Path: "(flow)", Message: err.Error()}
	errors.As(err, &fault)
	return fault
}

// fail makes an error the message's Fault, unless it is nil or there is one already.
func (m *Message) fail(err error) {
	if err != nil && m.Fault == nil {
		m.Unread, m.Fault = 0, packetError(err)
	}
}

// UntimedRate spaces out packets that come with no times, in packets a second.
const UntimedRate = 20

// Seconds returns the message's time, which is made up if it came with none.
func (m *Message) Seconds() float64 { return seconds(&m.Packet) }

func seconds(p *capture.Packet) float64 {
	if p.Timed {
		return p.Time
	}
	return float64(p.N-1) / UntimedRate
}

// A Status is how a message went through its layout.
type Status uint8

// The statuses. Those after Fits are troubles, of which a message may have several.
const (
	Unchecked  Status = iota // not reached yet, or there is no schema
	Fits                     // ends with nothing but padding left
	Cut                      // the capture did not keep all of it
	LeftOver                 // whole bytes are unread
	NoBaseline               // a difference from a packet that is not in the capture
	Failed
)

// Has tells whether the message has a trouble.
func (m *Message) Has(trouble Status) bool {
	switch trouble {
	case Cut:
		return m.Missing > 0
	case LeftOver:
		return m.Unread > 0
	case NoBaseline:
		return m.Unresolved >= 0
	}
	return trouble == Failed && m.Fault != nil
}

// Status returns the trouble that is likeliest to have caused any others, or Fits.
func (m *Message) Status() Status {
	for _, trouble := range [...]Status{Cut, Failed, NoBaseline, LeftOver} {
		if m.Has(trouble) {
			return trouble
		}
	}
	return Fits
}

// Explain words a trouble, and is empty unless the message has it.
func (m *Message) Explain(trouble Status) string {
	switch {
	case !m.Has(trouble):
		return ""
	case trouble == Cut:
		return "cut short, with " + english.Count(m.Missing, "byte") + " not captured"
	case trouble == LeftOver:
		return english.Count(m.Unread, "byte") + " left unread"
	case trouble == NoBaseline && m.Values.Entries[m.Unresolved].Field.Relative.Last():
		return m.Values.Path(m.Unresolved) + " is unresolved: its entity's last value is not in the capture"
	case trouble == NoBaseline:
		delta, _ := m.Values.Delta(m.Unresolved)
		return fmt.Sprintf("%s is unresolved: its baseline, seq %d, is not in the capture", m.Values.Path(m.Unresolved), delta.Baseline)
	}
	return m.Fault.Error()
}
