package doctor

import (
	"slices"

	"bitlens/inspector/internal/score"
)

const maxSuggestions = 3

// significant is the fewest bits saved that cannot be put down to the luck of many tries.
func significant(s *score.Score) float64 { return 48 + float64(s.Packets) }

// choose ranks the trials that are clearly better than no change, and drops those far behind the best.
func (s *search) choose(trials []*trial) (fixes []*trial) {
	trials = slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool {
		return !credible(t.score, s.before) || !clearlyBeats(t.score, s.before)
	})
	slices.SortStableFunc(trials, byTotal)
	if len(trials) == 0 {
		return nil
	}
	best := trials[0].score
	farBehind := best.Total() + min(0.1*best.Cost, 0.2*(s.before.Total()-best.Total()))
	for len(trials) > 0 && len(fixes) < maxSuggestions && trials[0].score.Total() <= farBehind {
		pick := smallestOfNearTie(trials)
		fix := trials[pick]
		fixes = append(fixes, fix)
		trials = slices.DeleteFunc(trials, func(t *trial) bool { return t.includes(fix.change) })
	}
	return fixes
}

// smallestOfNearTie picks from trials that are sorted by total.
func smallestOfNearTie(trials []*trial) (pick int) {
	best := trials[0].score
	for i, t := range trials {
		gain, of := best.GainOver(t.score)
		near := t.score.Total()-best.Total() <= 16+0.01*best.Cost && gain <= 16+0.05*of
		if near && t.size < trials[pick].size {
			pick = i
		}
	}
	return pick
}

// credible tells whether a layout shows structure that chance would not.
func credible(s, before *score.Score) bool {
	// To fit many different lengths is evidence, even if values jump.
	fitsAllSizes := 20*s.Fitting >= 19*s.Packets && s.Lengths >= 5
	predictable := s.Raw-s.Cost >= significant(s)
	switch {
	case fitsAllSizes:
		return predictable || s.Fitting-before.Fitting >= max(score.FewPackets, s.Packets/4)
	case len(s.Motion()) == 0:
		return predictable && 5*s.Fitting >= 4*s.Packets
	}
	return predictable && 4*s.Explained >= s.Packets && s.Smooth()
}

func clearlyBeats(s, before *score.Score) bool {
	gain, of := s.GainOver(before)
	switch mended := s.Fitting - before.Fitting; {
	case mended < -s.Packets/50:
		return false
	case mended >= max(3, s.Packets/20) && s.Cost < 1.02*before.Cost:
		return true
	}
	return gain >= significant(s) && gain >= 0.12*of
}
