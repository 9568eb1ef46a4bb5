package workspace

import (
	"slices"
	"sort"

	"bitlens/codec"
	"bitlens/codec/schema"
)

// A View is the one packet on show, decoded.
type View struct {
	// Schema is nil when there is none, and then Packet is empty.
	Schema *schema.Schema
	Order  codec.Order
	// Data is the payload after any skipped header, with the flips made.
	Data     []byte
	Skip     int
	Packet   schema.Packet
	Err      error
	Entities []int // the entity of each entry, or -1
	Spans    []int // the entries that claim bits, in order
	Flipped  []int // bits of the stream

	Present bool // there is a packet at all
	Number  int
	Time    float64
	Lost    bool
	Missing int // bytes that the capture cut off

	loads int // counts changes, for what is worked out from the packet and kept
}

func (v *View) clear() {
	v.Packet.Reset()
	v.Present, v.Data, v.Err, v.Entities, v.Spans, v.Flipped = false, v.Data[:0], nil, v.Entities[:0], v.Spans[:0], nil
}

// load takes a copy of a payload and makes the flips in it.
func (v *View) load(s *schema.Schema, data []byte) {
	v.Packet.Reset()
	v.Present, v.Schema, v.Err, v.Lost, v.Missing = true, s, nil, false, 0
	if s != nil {
		v.Order = s.Order
	}
	v.loads++
	v.Skip, v.Data = 0, append(v.Data[:0], data...)
	v.Flipped = slices.DeleteFunc(v.Flipped, func(bit int) bool { return bit >= v.Bits() })
	for _, bit := range v.Flipped {
		v.Data[bit/8] ^= v.Order.Mask(bit)
	}
}

func (v *View) index() {
	v.Spans = v.Spans[:0]
	for i := range v.Packet.Entries {
		if v.Packet.Entries[i].IsSpan() {
			v.Spans = append(v.Spans, i)
		}
	}
	for len(v.Entities) < len(v.Packet.Entries) {
		v.Entities = append(v.Entities, -1)
	}
}

// Bits returns the length of the packet.
func (v *View) Bits() int { return len(v.Data) * 8 }

// Bit returns one bit of the stream.
func (v *View) Bit(bit int) bool { return v.Data[bit/8]&v.Order.Mask(bit) != 0 }

// SpanAt returns the entry that claims a bit, or -1.
func (v *View) SpanAt(bit int) int {
	i := sort.Search(len(v.Spans), func(i int) bool { return v.Packet.Entries[v.Spans[i]].Bit > bit })
	if i == 0 {
		return -1
	}
	return v.Spans[i-1]
}

// RecordOf returns the entry of an entity's record, or -1.
func (v *View) RecordOf(entity int) int {
	if entity < 0 {
		return -1
	}
	for i, e := range v.Entities {
		if e == entity {
			for i >= 0 && v.Packet.Entries[i].Index < 0 {
				i = v.Packet.Entries[i].Parent
			}
			return i
		}
	}
	return -1
}

// IsFlipped tells whether the user has inverted a bit.
func (v *View) IsFlipped(bit int) bool { return slices.Contains(v.Flipped, bit) }
