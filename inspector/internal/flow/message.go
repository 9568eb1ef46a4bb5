// Package flow is the one way from captured payloads to decoded messages: it
// skips a header, decodes, resolves baselines, replays entities and filters.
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
	"bitlens/inspector/internal/describe"
	"bitlens/scenes/replication"
)

// A Message is what a schema made of some bytes. Reuse one, and decoding stops allocating.
type Message struct {
	// Packet is the payload that it came in, with only the message for Data.
	capture.Packet
	Header []byte // the skipped bytes before Data
	Values schema.Packet
	Fault  *schema.PacketError
	// Unread counts the bytes that no field claimed, if there is no Fault.
	Unread int
	// Unresolved is the first entry whose baseline is missing, or -1.
	Unresolved int
	// Matches tells whether it passes the filter.
	Matches bool

	// Replay holds its flow's entities after it, and Entities is the entity of
	// each entry, or -1. Only a Stored fills them, for a schema with motion.
	Replay   *replication.Replay
	Entities []int

	stored capture.Packet // the memory of one that a Stored has read
}

// A Layout is one way to read a payload.
type Layout struct {
	Schema *schema.Schema // nil leaves the bytes undecoded
	Skip   int            // bytes of header
}

// Decode reads a payload by itself, so differences from a baseline stay differences.
func (l Layout) Decode(m *Message, payload []byte) {
	skip := min(l.Skip, len(payload))
	m.Header, m.Data = payload[:skip], payload[skip:]
	l.decodeData(m)
}

func (l Layout) decodeData(m *Message) {
	m.Fault, m.Unread, m.Unresolved = nil, 0, -1
	switch {
	case len(m.Header) < l.Skip:
		m.Values.Reset()
		m.Fault = &schema.PacketError{Path: "(skipped)", Message: fmt.Sprintf("needs %s, %d left", describe.Count(l.Skip, "byte"), len(m.Header))}
	case l.Schema == nil:
	default:
		if m.Fail(l.Schema.Decode(&m.Values, m.Data)); m.Fault == nil {
			m.Unread = m.Values.Unread() / 8
		}
	}
}

// Fail makes an error the message's Fault, unless it is nil or there is one already.
func (m *Message) Fail(err error) {
	if err != nil && m.Fault == nil {
		if m.Unread = 0; !errors.As(err, &m.Fault) {
			m.Fault = &schema.PacketError{Path: "(flow)", Message: err.Error()}
		}
	}
}

// UntimedRate spaces out packets that come with no times, in packets a second.
const UntimedRate = 20

// Seconds returns the message's time, which is made up if it came with none.
func (m *Message) Seconds() float64 {
	if m.Timed {
		return m.Time
	}
	return float64(m.N-1) / UntimedRate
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
	return [...]bool{Cut: m.Missing > 0, LeftOver: m.Unread > 0, NoBaseline: m.Unresolved >= 0, Failed: m.Fault != nil}[trouble]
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
		return "cut short, with " + describe.Count(m.Missing, "byte") + " not captured"
	case trouble == LeftOver:
		return describe.Count(m.Unread, "byte") + " left unread"
	case trouble == NoBaseline:
		delta, _ := m.Values.Delta(m.Unresolved)
		return fmt.Sprintf("%s is unresolved: its baseline, seq %d, is not in the capture", m.Values.Path(m.Unresolved), delta.Baseline)
	}
	return m.Fault.Error()
}
