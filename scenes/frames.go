package scenes

import (
	"cmp"
	"math"
	"slices"
)

// layFrames chooses the frames, and gives each sample its time in seconds from
// the first and the frames on which it shows.
func (p *playback) layFrames(r *Recording) {
	moments := slices.Clone(r.ticks)
	for _, t := range p.tracks {
		for _, s := range t.samples {
			moments = append(moments, s.time)
		}
	}
	slices.Sort(moments)
	p.times = slices.Clone(slices.Compact(moments))
	if !r.Numbered && !r.Changes {
		p.mergeNearFrames()
	}
	for _, t := range p.tracks {
		for i := range t.samples {
			t.samples[i].frame = p.frameAt(t.samples[i].time)
		}
	}
	p.toSeconds(r)
	p.info.Frames = len(p.times)
	for _, t := range p.tracks {
		if r.Changes {
			p.holdUntilRemoved(t)
		} else {
			p.holdWhileLogged(t)
		}
	}
}

// frameAt is the last frame that starts no later than a time.
func (p *playback) frameAt(time float64) int32 {
	frame, exact := slices.BinarySearch(p.times, time)
	if !exact {
		frame--
	}
	return int32(frame)
}

// mergeNearFrames makes one frame of rows that a game wrote in one pass but
// stamped one by one. No entity loses a row by it.
func (p *playback) mergeNearFrames() {
	var steps []float64
	// earlier is, for each moment, the latest previous row of its entities.
	earlier := slices.Repeat([]float64{math.Inf(-1)}, len(p.times))
	for _, t := range p.tracks {
		for i := 1; i < len(t.samples); i++ {
			before, now := t.samples[i-1].time, t.samples[i].time
			steps = append(steps, now-before)
			moment := p.frameAt(now)
			earlier[moment] = max(earlier[moment], before)
		}
	}
	near := quantile(steps, 0.5) / 4
	starts := p.times[:1]
	for i, time := range p.times {
		if start := starts[len(starts)-1]; time-start > near || earlier[i] >= start {
			starts = append(starts, time)
		}
	}
	p.times = starts
}

func (p *playback) toSeconds(r *Recording) {
	step := typicalStep(p.times)
	perSecond := 1.0
	if r.Numbered {
		p.info.Untimed = r.FPS == 0
		step = cmp.Or(step, 1)
		perSecond = cmp.Or(r.FPS, untimedFPS*step)
	}
	p.info.FPS = untimedFPS
	if step > 0 {
		p.info.FPS = roundRate(perSecond / max(step, shortestStep))
	}
	first := p.times[0]
	for i := range p.times {
		p.times[i] = (p.times[i] - first) / perSecond
	}
	for _, t := range p.tracks {
		for i := range t.samples {
			t.samples[i].time = (t.samples[i].time - first) / perSecond
		}
	}
}

// typicalStep is the mean of the steps near the median, so that pauses do not
// count and a clock that was rounded to 16, 17, 17 ms averages out.
func typicalStep(times []float64) float64 {
	var steps []float64
	for i := 1; i < len(times); i++ {
		steps = append(steps, times[i]-times[i-1])
	}
	median := quantile(steps, 0.5)
	var sum, count float64
	for _, step := range steps {
		if step > median/2 && step < median*2 {
			sum += step
			count++
		}
	}
	return sum / max(count, 1)
}

// roundRate takes a rate within a thousandth of a whole number for that number.
func roundRate(fps float64) float64 {
	if whole := math.Round(fps); math.Abs(fps-whole) < fps/1000 {
		return whole
	}
	return fps
}

// holdWhileLogged keeps an entity live between rows that come at its own pace,
// and takes a much longer silence for absence.
func (p *playback) holdWhileLogged(t *track) {
	var steps, strides []float64
	for i := 1; i < len(t.samples); i++ {
		steps = append(steps, t.samples[i].time-t.samples[i-1].time)
		strides = append(strides, float64(t.samples[i].frame-t.samples[i-1].frame))
	}
	stride := max(1, int32(quantile(strides, 0.5)))
	patience := 2.5 * quantile(steps, 0.9)
	if irregular := quantile(steps, 0.9) > 1.5*quantile(steps, 0.5); irregular {
		patience *= 3
	}
	for i := range t.samples {
		s := &t.samples[i]
		s.until, s.still = s.frame+stride, math.MaxInt32
		if i+1 < len(t.samples) {
			if next := t.samples[i+1]; next.time-s.time <= patience || next.frame-s.frame <= 2 {
				s.until = next.frame
			}
		}
		if s.removed {
			s.until = s.frame
		}
	}
}

// holdUntilRemoved keeps an entity live through silence, which means that it
// has stopped once its next change is overdue.
func (p *playback) holdUntilRemoved(t *track) {
	for i := range t.samples {
		s := &t.samples[i]
		s.until, s.still = math.MaxInt32, s.frame+1
		if i > 0 {
			s.still = p.frameAt(s.time+1.5*(s.time-t.samples[i-1].time)) + 1
		}
		if s.removed {
			s.until = s.frame
		}
	}
}

// quantile sorts values and returns the one a share of the way up, or 0 if
// there are none.
func quantile(values []float64, share float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[int(share*float64(len(values)-1))]
}
