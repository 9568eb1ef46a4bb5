// Package capture gets packets into the inspector and out again.
//
// A [Reader] streams payloads from a capture file, a paste or raw bytes. A
// [Store] holds packets for browsing, and a [Recorder] writes them as a file
// that Wireshark opens.
package capture

import (
	"cmp"
	"errors"
	"io"
	"net/netip"

	"bitlens/inspector/internal/capture/dissect"
)

// MaxPayload is the size limit of one packet or message, in bytes.
const MaxPayload = dissect.MaxMessage

// A Packet is one application payload: a UDP datagram, a WebSocket message, a
// message or a run of plain TCP, a polled Engine.IO packet or pasted bytes.
type Packet struct {
	N         int            // counts from 1 among the payloads returned
	Frame     int            // Wireshark's number for the frame that completed it, or 0
	Time      float64        // seconds since the first frame
	Timed     bool           // whether the input gave a time
	Src, Dst  netip.AddrPort // zero when the input has no addresses
	Transport string         // "udp", "ws", "tcp", "http", or "" when unknown
	Data      []byte
	Missing   int // bytes cut from the end by the snap length or by a printer

	Binary bool // a WebSocket message or an Engine.IO packet is binary, not text
	Stream bool // Data is the next run of a TCP stream, and no whole message
	// Gap says that bytes or messages of this TCP direction were lost just
	// before this packet, or that the capture began after the stream did.
	Gap bool
	// FromServer says that Src is the server. Without ServerKnown, it only has the lower port.
	FromServer  bool
	ServerKnown bool // from a handshake, a label, the tap or Options.Server
	// Session is the same for all the connections of one Engine.IO session, and otherwise 0.
	Session uint64
	// Wire is the bytes of IP packets in this direction since the payload before,
	// with headers, acknowledgements and repeats. Of several payloads that arrive
	// together, the first has them all. It is always 0 if the input has no frames.
	Wire int
}

// Flow returns the direction in which p travelled.
func (p *Packet) Flow() Flow {
	f := Flow{Src: p.Src, Dst: p.Dst, Transport: p.Transport}
	if p.ServerKnown && !p.Src.IsValid() && !p.Dst.IsValid() {
		if f.label = "client > server"; p.FromServer {
			f.label = "server > client"
		}
	}
	return f
}

// A Flow is one direction of a conversation.
type Flow struct {
	Src, Dst  netip.AddrPort
	Transport string
	label     string // the direction, for a paste that has no addresses
}

func (f Flow) String() string {
	if !f.Src.IsValid() && !f.Dst.IsValid() {
		return cmp.Or(f.label, "no address")
	}
	route := f.Src.String() + " > " + f.Dst.String()
	if f.Transport == "" {
		return route
	}
	return route + " " + f.Transport
}

// A DamageError ends an input that was cut short or had unreadable parts.
// Every packet that could be read has been returned before it.
type DamageError struct {
	Packets int   // how many were read
	Err     error // what was wrong, and at which byte or line
}

func (e *DamageError) Error() string { return e.Err.Error() }
func (e *DamageError) Unwrap() error { return e.Err }

// A Source fills p with the next packet, as [Reader.Next] does, and ends with [io.EOF].
type Source func(p *Packet) error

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
