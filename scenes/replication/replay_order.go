package replication

import (
	"bitlens/codec"
	"bitlens/codec/schema"
)

// restartSeconds is how long after the newest packet an older number stops
// being a late packet, and means that the sender began counting again.
const restartSeconds = 2

// sequenceEntry returns a packet's sequence number, or nil.
func sequenceEntry(p *schema.Packet) *schema.Entry {
	for i := range p.Entries {
		if e := &p.Entries[i]; e.Kind == schema.Value && e.Field.Role == "seq" && e.Field.Record() == nil {
			return e
		}
	}
	return nil
}

// A sequence counts packets on past the wrap of their numbers.
type sequence struct {
	newest  int64
	code    uint64  // the newest packet's number on the wire
	time    float64 // when that came
	started bool
}

// place returns where a packet belongs. One without a number is the newest.
func (s *sequence) place(seq *schema.Entry, time float64) int64 {
	if seq == nil {
		return s.newest
	}
	ahead := codec.Signed(seq.Code-s.code, seq.Field.Bits)
	if period := int64(seq.Field.Top) + 1; period > 0 && period&(period-1) != 0 {
		ahead = (int64(seq.Code)-int64(s.code)+period+period/2)%period - period/2
	}
	if !s.started || ahead < 0 && time-s.time > restartSeconds {
		ahead = 1
	}
	if ahead <= 0 {
		return s.newest + ahead
	}
	s.newest, s.code, s.time, s.started = s.newest+ahead, seq.Code, time, true
	return s.newest
}
