package doctor

import "slices"

const maxSuggestions = 3

// significant is the fewest bits saved that cannot be put down to the luck of many tries.
func significant(s *score) float64 { return 48 + float64(s.packets) }

// choose ranks the trials that are clearly better than no change, and drops those far behind the best.
func (s *search) choose(trials []*trial) (fixes []*trial) {
	trials = slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool {
		return !t.score.credible(s.before) || !t.score.clearlyBeats(s.before)
	})
	slices.SortStableFunc(trials, byTotal)
	if len(trials) == 0 {
		return nil
	}
	best := trials[0].score
	farBehind := best.total() + min(0.1*best.cost, 0.2*(s.before.total()-best.total()))
	for len(trials) > 0 && len(fixes) < maxSuggestions && trials[0].score.total() <= farBehind {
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
		gain, of := best.gainOver(t.score)
		near := t.score.total()-best.total() <= 16+0.01*best.cost && gain <= 16+0.05*of
		if near && t.size < trials[pick].size {
			pick = i
		}
	}
	return pick
}

// credible tells whether a layout shows structure that chance would not.
func (s *score) credible(before *score) bool {
	// To fit many different lengths is evidence, even if values jump.
	fitsAllSizes := 20*s.fitting >= 19*s.packets && s.lengths >= 5
	predictable := s.raw-s.cost >= significant(s)
	switch {
	case fitsAllSizes:
		return predictable || s.fitting-before.fitting >= max(fewPackets, s.packets/4)
	case len(s.motion()) == 0:
		return predictable && 5*s.fitting >= 4*s.packets
	}
	return predictable && 4*s.explained >= s.packets && s.smooth()
}

func (s *score) clearlyBeats(before *score) bool {
	gain, of := s.gainOver(before)
	switch mended := s.fitting - before.fitting; {
	case mended < -s.packets/50:
		return false
	case mended >= max(3, s.packets/20) && s.cost < 1.02*before.cost:
		return true
	}
	return gain >= significant(s) && gain >= 0.12*of
}
