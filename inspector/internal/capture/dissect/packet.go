package dissect

import (
	"cmp"
	"net/netip"
	"slices"
)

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
	ServerKnown bool // from a handshake, a label, the tap or --server
	// Session is the same for all the connections of one Engine.IO session, and otherwise 0.
	Session uint64
	// Wire is the bytes of IP packets in this direction since the payload before,
	// with headers, acknowledgements and repeats. Of several payloads that arrive
	// together, the first has them all. It is always 0 if the input has no frames.
	Wire int
}

// Clone returns a packet with Data of its own.
func (p *Packet) Clone() Packet {
	c := *p
	c.Data = slices.Clone(p.Data)
	return c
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
