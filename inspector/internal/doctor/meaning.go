package doctor

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/score"
)

// This file finds the mistakes that leave every bit in its place and change
// only what a code means. They barely move a score, so each needs its own evidence.

// reinterpret returns such fixes for a layout that otherwise explains the packets.
func (s *search) reinterpret(base *trial) (fixes []*trial) {
	if 4*base.score.Explained < base.score.Packets {
		return nil
	}
	for _, fix := range []*trial{s.signs(base), s.radians(base), s.restingZero(base)} {
		if fix != nil && credible(fix.score, base.score) {
			fixes = append(fixes, fix)
		}
	}
	return fixes
}

// restingZero finds velocities that rest on a code which this quantizer would
// not send for 0, and which another reads as exactly 0. Nothing else in the
// bytes can tell one quantizer from another.
func (s *search) restingZero(base *trial) *trial {
	var all change
	resting := 0
	for _, f := range base.Schema.Fields {
		if c, n := restsOffZero(base.Schema, f, s.velocityCodes(f)); n > 0 {
			all, resting = all.and(c), resting+n
		}
	}
	if resting == 0 {
		return nil
	}
	fix := s.try(base, all, s.large)
	if fix != nil {
		fix.evidence = fmt.Sprintf("%d resting velocities become exactly 0", resting)
	}
	return fix
}

// velocityCodes counts how often a quantized velocity has each code.
func (s *search) velocityCodes(f *schema.Field) map[uint64]int {
	counts := map[uint64]int{}
	if f.Takes("exact_zero") && f.Min == -f.Max && score.IsVelocity(f) {
		for _, track := range s.tracks[f] {
			for _, code := range track.Codes {
				counts[code]++
			}
		}
	}
	return counts
}

// restsOffZero returns the change for one field, and how many values rest, or 0.
func restsOffZero(s *schema.Schema, f *schema.Field, counts map[uint64]int) (change, int) {
	const minCodes, minResting = 12, 30 // fewer codes could be a slow, steady drift
	q, ok := f.Coding.(*codec.Quantizer)
	if !ok || len(counts) < minCodes {
		return change{}, 0
	}
	only, name, middle := []*schema.Field{f}, s.ShortName(f), uint64(1)<<(f.Bits-1)
	rest, c := middle-1, set(s, only, "exact_zero", "true", name+" is quantized with an exact zero")
	if zero, _ := q.Encode(0); zero == rest {
		rest, c = middle, set(s, only, "divisor", "2^bits", name+" is quantized in 2^bits steps")
		c.edits = append(c.edits, schema.Edit{Path: name + ".exact_zero", Value: "false"})
	} else if q.Decode(middle) == 0 {
		c.edits = append(c.edits, schema.Edit{Path: name + ".divisor", Value: "2^bits-1"})
	}
	for code, n := range counts {
		if code != rest && 5*n > counts[rest] || counts[rest] < minResting {
			return change{}, 0
		}
	}
	return c, counts[rest]
}

// floats finds integers that are floats. A float's code rises with its value, so
// it looks smooth as an integer too, but its speed halves at each power of two.
func (s *search) floats(base *trial) *trial {
	var all change
	better, worse := 0, 0
	for _, f := range base.Schema.Fields {
		c := mistaken(base.Schema, []*schema.Field{f}, "float")
		if c == nil {
			continue
		}
		if won, lost := score.Steadier(s.tracks[f], codec.Float{Bits: f.Bits}); won >= 4*lost && float64(won-lost) > 3.5*math.Sqrt(float64(won+lost)) {
			all, better, worse = all.and(c[0]), better+won, worse+lost
		}
	}
	if better == 0 || 50*base.score.Fitting < 49*base.score.Packets {
		return nil
	}
	fix := s.try(base, s.withAxes(all, "float"), s.large)
	if fix == nil || !fix.score.Smooth() {
		return nil
	}
	fix.evidence = fmt.Sprintf("speeds stay steadier at %d of the %d places where the exponent changes", better, better+worse)
	return fix
}

// withAxes extends a change of one kind to the other axes of the same vectors, if they are declared alike.
func (s *search) withAxes(c change, kind string) change {
	layout := s.now.Schema
	for _, fields := range fieldSets(layout, func(f *schema.Field) bool { return s.tracks[f] != nil }) {
		var others []change
		for _, f := range fields {
			if own := mistaken(layout, []*schema.Field{f}, kind); own != nil && !c.includes(own[0]) {
				others = append(others, own[0])
			}
		}
		if vector := strings.TrimRight(fields[0].Role, "xyz"); len(others) < len(fields) &&
			!slices.ContainsFunc(fields, func(f *schema.Field) bool { return f.Role == vector || strings.TrimRight(f.Role, "xyz") != vector }) {
			for _, other := range others {
				c = c.and(other)
			}
		}
	}
	return c
}

// inRadians returns a heading that fills one turn of radians and never leaves it, or nil.
func (s *search) inRadians() *schema.Field {
	for _, f := range s.now.Schema.Fields {
		if f.Role != "heading" || f.Radians {
			continue
		}
		lo, hi, leaps, codes := math.Inf(1), math.Inf(-1), 0, map[uint64]bool{}
		for _, track := range s.tracks[f] {
			last := math.NaN()
			for i, v := range track.Numbers {
				if v = math.Remainder(v, 360); math.Abs(v-last) > 1.8*math.Pi {
					leaps++
				}
				lo, hi, last, codes[track.Codes[i]] = min(lo, v), max(hi, v), v, true
			}
		}
		turn := 2*math.Pi + f.Step + 0.01
		if len(codes) >= 12 && max(-lo, hi) <= turn && hi-lo >= 1.5*math.Pi && (leaps > 0 || len(s.tracks[f]) >= 4) {
			return f
		}
	}
	return nil
}

// radians gives such a heading its unit. One that wraps at 360 is the sender's fault, and has no fix here.
func (s *search) radians(base *trial) *trial {
	f := s.inRadians()
	if f == nil || f.Period != 0 {
		return nil
	}
	only := []*schema.Field{f}
	fix := s.try(base, set(base.Schema, only, "unit", "radians", subject(base.Schema, only)+" in radians, not degrees"), s.large)
	if fix != nil {
		fix.evidence = "it goes round the whole circle, where now it stays within 2π degrees"
	}
	return fix
}
