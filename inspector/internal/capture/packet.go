// Package capture gets packets into the inspector and out again.
//
// A [Reader] streams payloads from a capture file, a paste or raw bytes. A
// [Store] holds packets for browsing, and a [Recorder] writes them as a file
// that Wireshark opens.
package capture

import (
	"errors"
	"io"

	"bitlens/inspector/internal/capture/dissect"
)

// MaxPayload is the size limit of one packet or message, in bytes.
const MaxPayload = dissect.MaxMessage

type (
	// A Packet is one application payload.
	Packet = dissect.Packet
	// A Flow is one direction of a conversation.
	Flow = dissect.Flow
)

// A DamageError ends an input that was cut short or had unreadable parts.
// Every packet that could be read has been returned before it.
type DamageError struct {
	Packets int   // how many were read
	Err     error // what was wrong, and at which byte or line
}

func (e *DamageError) Error() string { return e.Err.Error() }
func (e *DamageError) Unwrap() error { return e.Err }

// A Source fills p with the next packet, as [Reader.Next] does, and ends with [io.EOF].
// After an error it returns that again.
type Source func(p *Packet) error

// Prepend returns a source of some packets, and then of those of next, unless that is nil.
func Prepend(packets []Packet, next Source) Source {
	return func(p *Packet) error {
		switch {
		case len(packets) > 0:
			*p, packets = packets[0], packets[1:]
			return nil
		case next == nil:
			return io.EOF
		}
		return next(p)
	}
}

// Each visits the packets until the source or visit fails. A sound end is no error.
func (next Source) Each(visit func(*Packet) error) (err error) {
	for p := new(Packet); err == nil; {
		if err = next(p); err == nil {
			err = visit(p)
		}
	}
	if errors.Is(err, io.EOF) && !errors.As(err, new(*DamageError)) {
		return nil
	}
	return err
}
