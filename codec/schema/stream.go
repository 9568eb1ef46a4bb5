package schema

import "fmt"

// A stream is the bytes that a layer with `stream: true` has not yet cut into messages.
type stream struct {
	data  []byte
	wants int // fewer bytes than this cannot be a message
	// unsynced is set after a gap or a fault, until a piece comes that is whole messages.
	unsynced bool
	last     piece
}

// cut adds a piece to its layer's stream, and reads the messages that are complete.
func (d *Direction) cut(p piece) {
	if d.probing || p.late {
		return
	}
	s := &d.streams[p.layer]
	if p.afterGap {
		d.endStream(p.layer)
		s.unsynced = true
	}
	if s.unsynced && !d.wholeMessages(p) {
		d.refuse(p, "these bytes follow a gap or a fault, and no message is known to start in them")
		return
	}
	s.data, s.unsynced, s.last = append(s.data, p.Data...), false, piece{Datagram: p.Datagram, layer: p.layer}
	rest, cut := s.data, p.Cut
	for p.Cut = false; len(rest) >= max(1, s.wants); p.afterGap = false {
		p.Data = rest
		size, wants := d.measure(p)
		if s.wants = wants; wants > 0 && wants <= maxMessage {
			break
		} else if size > 0 {
			p.Data, rest = rest[:size], rest[size:]
			d.read(p)
			continue
		}
		if wants > 0 {
			d.refuse(p, fmt.Sprintf("a message would be past the limit of %d MiB", maxMessage>>20))
		} else {
			d.read(p) // to report its fault
			d.lost = true
		}
		rest, s.wants, s.unsynced = nil, 0, true
	}
	if len(rest) < len(s.data) {
		s.data = append(s.data[:0], rest...)
	}
	if cut {
		d.endStream(p.layer)
		s.unsynced = true
	}
}

// measure returns the size of the message that a piece starts with, or how many
// bytes it needs at least. Both are 0 if it does not fit.
func (d *Direction) measure(p piece) (size, wants int) {
	m := d.next(&p)
	return m.Schema.measure(&m.Values, p.Data)
}

func (d *Direction) wholeMessages(p piece) bool {
	for size := 1; len(p.Data) > 0 && size > 0; p.Data = p.Data[size:] {
		size, _ = d.measure(p)
	}
	return len(p.Data) == 0
}

// endStream reports the start of a message whose end will not come.
func (d *Direction) endStream(layer int) {
	if s := &d.streams[layer]; len(s.data) > 0 {
		s.last.Data, s.last.Cut = s.data, true
		d.read(s.last)
		s.data, s.wants = nil, 0
	}
}
