// Package view is the one packet on show, the world around it and what is
// selected in both, with their arithmetic in words. A capture and a simulation
// both fill it, through [Source].
package view

import (
	"slices"
	"sort"

	"bitlens/codec"
	"bitlens/codec/schema"
)

// A Packet is the one packet on show, decoded.
type Packet struct {
	// Schema is nil when there is none, and then Values is empty.
	Schema *schema.Schema
	Order  codec.Order
	// Data is the payload after any skipped header, with the flips made.
	Data     []byte
	Skip     int
	Values   schema.Packet
	Err      error
	Entities []int // the entity of each entry, or -1
	Spans    []int // the entries that claim bits, in order
	Flipped  []int // bits of the stream

	Present bool // there is a packet at all
	Number  int
	Time    float64
	Lost    bool
	Missing int // bytes that the capture cut off

	// Path names the layers from a datagram to its message, and Step is the one of them on show.
	Path []string
	Step int

	// Given are the values that the packet was written from, in a lesson.
	Given *schema.Packet
	// Loads counts changes, for what is worked out from the packet and kept.
	Loads int
}

// Clear leaves no packet on show.
func (v *Packet) Clear() {
	v.Values.Reset()
	v.Present, v.Data, v.Err, v.Entities, v.Spans, v.Flipped = false, v.Data[:0], nil, v.Entities[:0], v.Spans[:0], nil
}

// Load takes a copy of a payload and makes the flips in it.
func (v *Packet) Load(s *schema.Schema, data []byte) {
	v.Values.Reset()
	v.Present, v.Schema, v.Err, v.Lost, v.Missing = true, s, nil, false, 0
	if s != nil {
		v.Order = s.Order
	}
	v.Loads++
	v.Skip, v.Data = 0, append(v.Data[:0], data...)
	v.Flipped = slices.DeleteFunc(v.Flipped, func(bit int) bool { return bit >= v.Bits() })
	for _, bit := range v.Flipped {
		v.Data[bit/8] ^= v.Order.Mask(bit)
	}
}

// Index finds the spans, once Values is filled.
func (v *Packet) Index() {
	v.Spans = v.Spans[:0]
	for i := range v.Values.Entries {
		if v.Values.Entries[i].IsSpan() {
			v.Spans = append(v.Spans, i)
		}
	}
	for len(v.Entities) < len(v.Values.Entries) {
		v.Entities = append(v.Entities, -1)
	}
}

// Bits returns the length of the packet.
func (v *Packet) Bits() int { return len(v.Data) * 8 }

// Bit returns one bit of the stream.
func (v *Packet) Bit(bit int) bool { return v.Data[bit/8]&v.Order.Mask(bit) != 0 }

// SpanAt returns the entry that claims a bit, or -1.
func (v *Packet) SpanAt(bit int) int {
	i := sort.Search(len(v.Spans), func(i int) bool { return v.Values.Entries[v.Spans[i]].Bit > bit })
	if i == 0 {
		return -1
	}
	return v.Spans[i-1]
}

// RecordOf returns the entry of an entity's record, or -1.
func (v *Packet) RecordOf(entity int) int {
	if entity < 0 {
		return -1
	}
	i := slices.Index(v.Entities, entity)
	for i >= 0 && v.Values.Entries[i].Index < 0 {
		i = v.Values.Entries[i].Parent
	}
	return i
}

// IsFlipped tells whether the user has inverted a bit.
func (v *Packet) IsFlipped(bit int) bool { return slices.Contains(v.Flipped, bit) }
