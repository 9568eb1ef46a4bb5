package scenes

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// shortestStep, in seconds, keeps rates finite when two times all but coincide.
const shortestStep = 1e-9

var groundPlanes = map[string][2]Column{"xy": {X, Y}, "xz": {X, Z}, "yz": {Y, Z}}

// derive fills the blanks and the columns that were not recorded.
func (p *playback) derive(r *Recording) {
	var given [FirstExtra]bool
	for _, t := range p.tracks {
		for c := range given {
			given[c] = given[c] || t.columns[c] != nil
		}
		t.markReturns()
		t.fillBlanks()
	}
	p.measureRounding()
	p.chooseGround(r.Ground)
	if slices.Contains(given[X:Z+1], true) {
		p.markTeleports()
		p.deriveVelocity(given)
	} else {
		p.derivePosition(given)
	}
	for _, t := range p.tracks {
		if !given[Speed] {
			t.deriveSpeed(p.info.Ground)
		}
		t.deriveHeading(p.info.Ground, given[Heading])
		if !slices.Contains(given[QX:QW+1], true) {
			t.deriveRotation(p.info.Ground)
		}
	}
	p.info.Min, p.info.Max = bounds(p.tracks...)
}

// markReturns breaks the track wherever the entity comes back after an absence.
func (t *track) markReturns() {
	t.samples[0].broken = true
	for i := 1; i < len(t.samples); i++ {
		s, before := &t.samples[i], t.samples[i-1]
		s.jumped = before.until < s.frame && !s.removed
		s.broken = s.jumped || s.removed
	}
}

func (t *track) fillBlanks() {
	for c, values := range t.columns {
		held, known := defaultValue(Column(c)), false
		for i, v := range values {
			if math.IsNaN(v) {
				values[i] = held
				continue
			}
			if s := &t.samples[i]; !known && i > 0 && Column(c) <= Z && v != held {
				s.jumped, s.broken = !s.removed, true // it was never really at 0
			}
			held, known = v, true
		}
	}
}

// measureRounding finds the fewest decimals that spell each column. Whole
// numbers count as rounded only in position and velocity.
func (p *playback) measureRounding() {
	p.info.Rounding = make([]float64, len(p.tracks[0].columns))
	for c := range p.info.Rounding {
		scale, low, high := 1.0, math.Inf(1), math.Inf(-1)
		const finest = 1e6
		for _, t := range p.tracks {
			for _, v := range t.columns[c] {
				for scale <= finest && math.Round(v*scale)/scale != v {
					scale *= 10
				}
				low, high = min(low, v), max(high, v)
			}
		}
		if low < high && scale <= finest && (scale > 1 || Column(c) <= VZ) {
			p.info.Rounding[c] = 1 / scale
		}
	}
}

func bounds(tracks ...*track) (low, high [3]float64) {
	for axis := range Column(3) {
		low[axis], high[axis] = math.Inf(1), math.Inf(-1)
		for _, t := range tracks {
			for i := range t.samples {
				v := t.value(axis, i)
				low[axis], high[axis] = min(low[axis], v), max(high[axis], v)
			}
		}
	}
	return low, high
}

// chooseGround keeps XY unless Z moves over twice as far as one of those.
func (p *playback) chooseGround(asked string) {
	if plane, ok := groundPlanes[strings.ToLower(asked)]; ok {
		p.info.Ground = plane
		return
	}
	var roamed [3]float64
	for _, t := range p.tracks {
		low, high := bounds(t)
		for axis := range roamed {
			roamed[axis] += high[axis] - low[axis]
		}
	}
	plane := "xy"
	if roamed[Z] > 2*min(roamed[X], roamed[Y]) {
		plane = "xz"
		if roamed[X] < roamed[Y] {
			plane = "yz"
		}
		p.info.Notes = append(p.info.Notes, fmt.Sprintf("the ground is taken to be %s, which moves most; --ground chooses another", plane))
	}
	p.info.Ground = groundPlanes[plane]
}

// step is the distance to a sample from the one before, and the speed at which
// a viewer sees it covered. Both are 0 across a break.
func (p *playback) step(t *track, i int) (distance, speed float64) {
	if i >= len(t.samples) || t.samples[i].broken {
		return 0, 0
	}
	for axis := range Column(3) {
		d := t.value(axis, i) - t.value(axis, i-1)
		distance += d * d
	}
	since := t.samples[i-1].time
	if still := t.samples[i-1].still; still < t.samples[i].frame {
		since = p.times[t.samples[i].frame-1]
	}
	distance = math.Sqrt(distance)
	return distance, distance / max(t.samples[i].time-since, shortestStep)
}

// markTeleports finds single steps that are far faster than the steps on both
// sides and than motion in general. A kicked ball stays fast, so it is not one.
// Nor is a twitch that is tiny beside the world.
func (p *playback) markTeleports() {
	const suddenness = 5
	var speeds []float64
	for _, t := range p.tracks {
		for i := range t.samples {
			if _, speed := p.step(t, i); speed > 0 {
				speeds = append(speeds, speed)
			}
		}
	}
	usual := quantile(speeds, 0.75)
	low, high := bounds(p.tracks...)
	far := max(high[X]-low[X], high[Y]-low[Y], high[Z]-low[Z]) / 50
	for _, t := range p.tracks {
		for i := 1; i < len(t.samples); i++ {
			distance, speed := p.step(t, i)
			if distance <= far {
				continue
			}
			_, before := p.step(t, i-1)
			_, after := p.step(t, i+1)
			if speed > suddenness*max(before, after, usual) {
				t.samples[i].jumped, t.samples[i].broken = true, true
			}
		}
	}
}

// deriveVelocity looks one sample back, as a game would; after a break, ahead.
func (p *playback) deriveVelocity(given [FirstExtra]bool) {
	if !given[Speed] && !slices.Contains(given[VX:VZ+1], true) {
		p.derived = append(p.derived, Speed)
	}
	for axis := range Column(3) {
		if given[VX+axis] || !given[axis] {
			continue
		}
		p.derived = append(p.derived, VX+axis)
		for _, t := range p.tracks {
			t.fill(VX+axis, func(i int) float64 {
				if t.samples[i].broken {
					i++
				}
				if i == len(t.samples) || t.samples[i].broken {
					return 0
				}
				return (t.value(axis, i) - t.value(axis, i-1)) / max(t.samples[i].time-t.samples[i-1].time, shortestStep)
			})
		}
	}
}

// derivePosition integrates from the origin, for packets that carry only
// velocity, or speed and heading.
func (p *playback) derivePosition(given [FirstExtra]bool) {
	p.info.Notes = append(p.info.Notes, "there are no positions, so every entity starts at the origin")
	for _, t := range p.tracks {
		if !slices.Contains(given[VX:VZ+1], true) {
			for i, share := range []func(float64) float64{math.Cos, math.Sin} {
				t.fill(VX+p.info.Ground[i], func(i int) float64 { return t.value(Speed, i) * share(t.value(Heading, i)*math.Pi/180) })
			}
		}
		for axis := range Column(3) {
			var position float64
			t.fill(axis, func(i int) float64 {
				if !t.samples[i].broken {
					position += t.value(VX+axis, i-1) * (t.samples[i].time - t.samples[i-1].time)
				}
				return position
			})
		}
	}
}

// fill makes a column from a function, called for each sample in order.
func (t *track) fill(c Column, value func(sample int) float64) {
	values := make([]float64, len(t.samples))
	for i := range values {
		values[i] = value(i)
	}
	t.columns[c] = values
}

func (t *track) groundVelocity(ground [2]Column, i int) (along, across float64) {
	return t.value(VX+ground[0], i), t.value(VX+ground[1], i)
}

func (t *track) deriveSpeed(ground [2]Column) {
	t.fill(Speed, func(i int) float64 { return math.Hypot(t.groundVelocity(ground, i)) })
}

func (t *track) deriveHeading(ground [2]Column, given bool) {
	var held float64
	t.fill(Heading, func(i int) float64 {
		if given {
			held = t.value(Heading, i)
		} else if along, across := t.groundVelocity(ground, i); along != 0 || across != 0 {
			held = math.Atan2(across, along) * 180 / math.Pi
		}
		return wrapDegrees(held)
	})
}

// deriveRotation turns the ground's first axis to the heading.
func (t *track) deriveRotation(ground [2]Column) {
	up, sense := X+Y+Z-ground[0]-ground[1], 1.0
	if up == Y { // a positive turn about Y takes X away from Z
		sense = -1
	}
	half := func(i int) float64 { return t.value(Heading, i) * math.Pi / 360 }
	t.fill(QX+up, func(i int) float64 { return sense*math.Sin(half(i)) + 0 })
	t.fill(QW, func(i int) float64 { return math.Cos(half(i)) })
}
