package replication

import (
	"math"

	"bitlens/scenes"
)

// instant, in seconds, is a difference of times that is only rounding.
const instant = 1e-9

// A clock gives frames their times, and picks the ticks and keyframes among them.
type clock struct {
	source scenes.Source
	// pace is seconds of the run to a second of the source. It is 1 unless the
	// source is untimed, when the send rate says how long a frame lasts.
	pace       float64
	frame      float64 // seconds, typically
	period     float64 // the longest usual gap between ticks
	everyFrame bool

	ticks, keyframes timer
}

func newClock(source scenes.Source, set Settings) clock {
	info := source.Info()
	c := clock{source: source, pace: 1, frame: 1 / info.FPS, everyFrame: info.Untimed}
	if info.Untimed {
		c.pace, c.frame = info.FPS/set.Rate, 1/set.Rate
	}
	c.period = max(1, math.Ceil(1/set.Rate/c.frame-0.01)) * c.frame
	// A logged frame that is a little early still takes its tick.
	c.ticks = timer{rate: set.Rate, slack: c.frame / 4, periods: -1}
	if set.Keyframe > 0 {
		c.keyframes = timer{rate: 1 / set.Keyframe.Seconds(), slack: c.frame / 4, periods: -1}
	}
	return c
}

func (c *clock) time(frame int) float64 { return c.source.Time(frame) * c.pace }

func (c *clock) isTick(now float64) bool { return c.ticks.fires(now) || c.everyFrame }

// A timer fires at a rate from time 0. The zero value never does.
type timer struct {
	rate, slack, periods float64
}

// fires tells whether a period has begun since it was last asked.
func (t *timer) fires(now float64) bool {
	before := t.periods
	t.periods = math.Floor((now + t.slack) * t.rate)
	return t.periods != before
}
