package doctor

import (
	"fmt"
	"math"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/score"
)

// signs finds the fields that have the other sign: they leap across their whole
// range and then stop, or they crowd at both ends of it and then lie together.
func (s *search) signs(base *trial) *trial {
	var all change
	before, after := 0, 0
	s.work = workLimit
	for _, f := range base.Schema.Fields {
		was, other := base.score.Values(f), mistaken(base.Schema, []*schema.Field{f}, "sign")
		switch {
		case other == nil || f.Bits < 6 || s.work <= 0:
		case was.WrapsNowAndThen():
			if t := s.try(base, other[0], s.large); t != nil && t.score.Values(f).Unwraps(was) {
				all, before, after = all.and(other[0]), before+was.Wraps, after+t.score.Values(f).Wraps
			}
		case score.IsMotion(f) && crowdsTheEnds(f, s.tracks[f]):
			all = all.and(other[0])
		}
	}
	if all.edits == nil {
		return nil
	}
	fix := s.try(base, s.withAxes(all, "sign"), s.large)
	if fix == nil || fix.score.Wraps() > base.score.Wraps()-before+after {
		fix = s.try(base, all, s.large)
	}
	if fix == nil {
		return nil
	}
	fix.evidence = "values that now crowd at both ends of the range, with none between, lie together"
	if before > 0 {
		fix.evidence = fmt.Sprintf("leaps from one end of the range to the other fall from %d to %d", before, after)
	}
	return fix
}

// crowdsTheEnds tells whether entities move at both ends of a range, and too many keep out of its middle for chance.
func crowdsTheEnds(f *schema.Field, tracks []*score.Track) bool {
	const oddsBits = 12
	var reach [2]float64 // from each end, as a share of the range
	var moves [2]int
	for _, track := range tracks {
		for i, v := range track.Numbers {
			share := (v - f.Min) / (f.Max - f.Min)
			end := int(min(1, 2*share))
			if reach[end] = max(reach[end], min(share, 1-share)); i > 0 && v != track.Numbers[i-1] && v != f.Min && v != f.Max {
				moves[end]++
			}
		}
	}
	used := reach[0] + reach[1]
	return min(moves[0], moves[1]) >= score.FewPackets && used < 0.3 && -math.Log2(used)*float64(len(tracks)) >= oddsBits
}

// wrapping returns a coordinate that runs off one end of its range and goes on
// at the same speed from the other, and how often it does.
func (s *search) wrapping() (*schema.Field, int) {
	for _, f := range s.now.Schema.Fields {
		if !score.IsMotion(f) || f.Period != 0 || f.Step == 0 || f.Bits < 6 || f.Role == "heading" || score.IsVelocity(f) {
			continue
		}
		span, times := f.Max-f.Min+f.Step, 0
		for _, track := range s.tracks[f] {
			for i, v := 2, track.Numbers; i < len(v); i++ {
				last, leap := v[i-1]-v[i-2], v[i]-v[i-1]
				step := math.Remainder(leap, span)
				if math.Abs(leap) > 0.75*span && step*last > 0 && math.Abs(step) <= 3*math.Abs(last) {
					times++
				}
			}
		}
		if times >= 2 {
			return f, times
		}
	}
	return nil, 0
}
