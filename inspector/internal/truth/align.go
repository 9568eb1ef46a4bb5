package truth

import (
	"context"
	"math"
	"slices"

	"bitlens/scenes"
)

// A Miss prices some stretch of a capture as starting at a second of a log.
// It may return early with any price above the least so far.
type Miss func(second, least float64) float64

// A Start is the second of a log at which a stretch fits best, and its price
// there. That is +Inf if it fits nowhere.
type Start struct{ Second, Miss float64 }

// Align slides stretches of a capture, each so many seconds long, along a log.
// It starts them all at each frame in turn, or at so many tries spread over the
// frames, then narrows each one's best to a 64th of that spacing.
func Align(ctx context.Context, log scenes.Source, seconds float64, tries int, stretches ...Miss) []Start {
	info := log.Info()
	early := int(max(0, min(math.Ceil(seconds*info.FPS), math.MaxInt32))) // a stretch may begin before the log does
	stride := 1 + (early+info.Frames-1)/tries
	best := slices.Repeat([]Start{{Miss: math.Inf(1)}}, len(stretches))
	for frame := -early; frame < info.Frames && ctx.Err() == nil; frame += stride {
		second := log.Time(frame)
		for i, miss := range stretches {
			if m := miss(second, best[i].Miss); m < best[i].Miss {
				best[i] = Start{second, m}
			}
		}
	}
	spacing := float64(stride) / info.FPS
	for i, miss := range stretches {
		best[i] = best[i].narrow(miss, spacing/8).narrow(miss, spacing/64)
	}
	return best
}

// narrow tries eight steps to either side, and takes the middle of the first run of the best.
func (s Start) narrow(miss Miss, step float64) Start {
	first, last, least := 0, 0, math.Inf(1)
	for i := -8; i <= 8; i++ {
		if m := miss(s.Second+float64(i)*step, least); m < least {
			first, last, least = i, i, m
		} else if m == least && i == last+1 {
			last = i
		}
	}
	return Start{s.Second + float64(first+last)/2*step, least}
}
