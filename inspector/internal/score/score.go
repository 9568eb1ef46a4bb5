// Package score measures how well a layout explains a capture, as the bits that
// it takes to predict every value from the one before. Under the right layout
// ids recur, seq counts and entities move a little at a time. Under a wrong
// one they are noise, even if every packet ends in the right place.
package score

import (
	"math"
	"slices"

	"bitlens/codec/schema"
)

// A Score is how well one layout explains some packets.
type Score struct {
	Packets, Fitting int
	// Explained counts the packets of flows in which most fit. A capture often
	// holds other flows, which the schema was never meant for.
	Explained int
	Lengths   int // how many different lengths the fitting packets have
	// Tracks has each field's values in the packets that fit, by entity, if they were asked for.
	Tracks map[*schema.Field][]*Track

	// streams has one for each part of each field, then one for each skipped byte, then
	// padding. Those that took no value are nil.
	streams []*Stream
	costs   []float64 // of each stream, then of the bits that are in none

	Raw     float64 // bits in the packets
	Opaque  float64 // of those, the ones in bytes and strings
	Cost    float64 // bits that it takes to predict them
	penalty float64 // for the packets that do not fit, also in bits
}

// A field's value, and what may stand before it or in its place, are its parts.
const (
	valuePart = iota
	presencePart
	flagPart
	differencePart
	parts
)

// MaxHeader is the longest header that is looked for, in bytes.
const MaxHeader = 32

// Mean steps, as shares of a range. Noise has a third.
const (
	roughField  = 0.15
	roughLayout = 0.08
)

// FewPackets is the count below which finding nothing means little.
const FewPackets = 8

// Total is the cost with a penalty for the packets that do not fit.
func (s *Score) Total() float64 { return s.Cost + s.penalty }

// GainOver returns the bits saved against another layout, and what the streams
// cost there, each weighted by how much it differs. A fault in one small field
// is then not lost in a large packet.
func (s *Score) GainOver(before *Score) (gain, of float64) {
	largest := 1.0
	for i, cost := range before.costs {
		differs := math.Abs(cost - s.costs[i])
		of, largest = of+cost*differs, max(largest, differs)
	}
	// Bytes that the schema leaves opaque often have patterns, and reaching into them is no gain.
	gain = before.Cost - s.Cost - max(0, before.Opaque-s.Opaque)
	return gain, max(of/largest, gain)
}

// Values returns the stream of a field's values, or nil if it took none.
func (s *Score) Values(f *schema.Field) *Stream { return s.streams[f.Index*parts] }

// MovesInRuns tells whether a field is in a record of motion, and is sent so
// often that one bit more or less would change the length of the average packet.
func (s *Score) MovesInRuns(f *schema.Field) bool {
	values := s.Values(f)
	return values != nil && values.values >= 8*s.Packets &&
		slices.ContainsFunc(s.Motion(), func(st *Stream) bool { return st.field.Record() == f.Record() && st.travel > 0 })
}

// Motion returns the streams that are expected to move smoothly.
func (s *Score) Motion() (streams []*Stream) {
	for i, st := range s.streams {
		if st != nil && i%parts == valuePart && st.field != nil && IsMotion(st.field) {
			streams = append(streams, st)
		}
	}
	return streams
}

// IsMotion tells whether a field is expected to move smoothly.
func IsMotion(f *schema.Field) bool {
	_, integer := f.Coding.(schema.Integer)
	switch f.Role {
	case "seq", "id", "removed":
		return false
	case "":
		return !integer && f.Shape != schema.Data
	}
	return true
}

// IsVelocity tells whether a field is one axis of a velocity.
func IsVelocity(f *schema.Field) bool { return f.Role == "vx" || f.Role == "vy" || f.Role == "vz" }

// MeanStep is the mean step of all motion, as a share of each field's range.
func (s *Score) MeanStep() float64 {
	travel, steps := 0.0, 0
	for _, st := range s.Motion() {
		travel, steps = travel+st.travel, steps+st.steps
	}
	return travel / float64(max(1, steps))
}

// Roughest returns the field of motion that jumps most, or nil if all are smooth.
func (s *Score) Roughest() (f *schema.Field) {
	worst := roughField
	for _, st := range s.Motion() {
		if mean := st.travel / float64(max(st.steps, FewPackets)); mean > worst && !sendsOnlyJumps(st.field) {
			f, worst = st.field, mean
		}
	}
	return f
}

// sendsOnlyJumps tells a field whose small steps are differences, or a turn or
// a speed that is sent only when it changes, as at a bounce.
func sendsOnlyJumps(f *schema.Field) bool {
	return f.Relative != nil || f.Gated() && f.Role != "x" && f.Role != "y" && f.Role != "z"
}

// Smooth tells whether entities recur and move a little at a time.
func (s *Score) Smooth() bool {
	values, steps := 0, 0
	for _, st := range s.Motion() {
		if !sendsOnlyJumps(st.field) {
			values, steps = values+st.values, steps+st.steps
		}
	}
	return values == 0 || 3*steps >= values && s.MeanStep() < roughLayout && s.Roughest() == nil
}

// Wraps counts the leaps of all motion across nearly its whole range.
func (s *Score) Wraps() (n int) {
	for _, st := range s.Motion() {
		n += st.Wraps
	}
	return n
}
