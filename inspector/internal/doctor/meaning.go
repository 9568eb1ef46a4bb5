package doctor

import (
	"fmt"
	"slices"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/flow"
)

// This file finds the mistakes that leave every bit in its place and change
// only what a code means. They barely move a score, so each needs its own evidence.

// reinterpret returns such fixes for a layout that otherwise explains the packets.
func (s *search) reinterpret(base *trial) (fixes []*trial) {
	if 4*base.score.Explained < base.score.Packets {
		return nil
	}
	for _, fix := range []*trial{s.signs(base), s.restingZero(base)} {
		if fix != nil && credible(fix.score, base.score) {
			fixes = append(fixes, fix)
		}
	}
	return fixes
}

// signs finds the fields that leap across their whole range, and stop when read with the other sign.
func (s *search) signs(base *trial) *trial {
	fix, before, after := base, 0, 0
	s.work = workLimit
	for _, f := range base.Schema.Fields {
		was, other := base.score.Values(f), mistaken(base.Schema, []*schema.Field{f}, "sign")
		if other == nil || f.Bits < 6 || !was.WrapsNowAndThen() || s.work <= 0 {
			continue
		}
		if t := s.try(fix, other[0], s.final); t != nil {
			if now := t.score.Values(f); now.Unwraps(was) {
				fix, before, after = t, before+was.Wraps, after+now.Wraps
			}
		}
	}
	if fix == base {
		return nil
	}
	fix.evidence = fmt.Sprintf("leaps from one end of the range to the other fall from %d to %d", before, after)
	return fix
}

// restingZero finds velocities that rest on a code which this quantizer would
// not send for 0, and which another reads as exactly 0. Nothing else in the
// bytes can tell one quantizer from another.
func (s *search) restingZero(base *trial) *trial {
	var all change
	resting := 0
	counts := s.velocityCodes()
	for _, f := range base.Schema.Fields {
		if c, n := restsOffZero(base.Schema, f, counts[f]); n > 0 {
			all, resting = all.and(c), resting+n
		}
	}
	if resting == 0 {
		return nil
	}
	fix := s.try(base, all, s.final)
	if fix != nil {
		fix.evidence = fmt.Sprintf("%d resting velocities become exactly 0", resting)
	}
	return fix
}

// velocityCodes counts how often each quantized velocity has each code.
func (s *search) velocityCodes() map[*schema.Field]map[uint64]int {
	counts := map[*schema.Field]map[uint64]int{}
	for _, f := range s.now.Schema.Fields {
		if f.Takes("exact_zero") && f.Min == -f.Max && slices.Contains([]string{"vx", "vy", "vz"}, f.Role) {
			counts[f] = map[uint64]int{}
		}
	}
	var m flow.Message
	for _, data := range slices.Concat(s.final...) {
		if s.now.Decode(&m, data); m.Status() == flow.Fits {
			for _, e := range m.Values.Entries {
				if e.Kind == schema.Value && counts[e.Field] != nil {
					counts[e.Field][e.Code]++
				}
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
