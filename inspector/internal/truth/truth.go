// Package truth sets the positions that a capture decodes to beside the game's
// own log of them. The two have clocks of their own, and may have ids of their
// own, so both are matched by the motion itself. [Align] is the search for the
// clock's offset, which package infer uses too.
package truth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"bitlens/inspector/internal/english"
	"bitlens/scenes"
)

// A Sample is a position that a message gave an entity.
type Sample struct {
	ID string
	// Position is NaN on an axis that the protocol lacks.
	Position [3]float64
}

// An Update is what one message said, and so one moment of the game.
type Update struct {
	Time    float64 // on the capture's clock
	Samples []Sample
}

// Stats sum up distances.
type Stats struct {
	Max float64 `json:"max"`
	P99 float64 `json:"p99"`
	RMS float64 `json:"rms"`
}

// A Moment is how an Update compares.
type Moment struct {
	Time float64 // on the capture's clock
	// Frame is the log's frame that it shows, or the one after where it falls between two.
	Frame int
	// Error is its largest distance, which is that of the entity ID.
	Error float64
	ID    string
}

// A Comparison is a capture against a log.
type Comparison struct {
	Log scenes.Source
	// Offset, added to a time of the capture, gives the time on the log's own clock.
	Offset float64
	Error  Stats
	// Moments are in order of time.
	Moments []Moment
	// Compared counts the samples that have a position in the log, and Skipped the others.
	Compared, Skipped int
	// Entities has the log's entity for each id on the wire.
	Entities map[string]int
	// Renamed says that the ids differ, so entities were paired by position.
	Renamed bool
	// Interpolated says that messages fall between the log's frames.
	Interpolated bool
}

var errNoMatch = errors.New("no stretch of the log moves as the capture does; check that it is of the same match, " +
	"in the same units and on the same axes, which --map x=COLUMN chooses")

// Compare finds the clock offset, and the error that remains. It sorts the updates.
func Compare(ctx context.Context, log scenes.Source, updates []Update) (*Comparison, error) {
	switch {
	case log.Info().Untimed:
		return nil, errors.New("the log has frame numbers and no times; give their rate with --fps")
	case len(updates) == 0:
		return nil, errors.New("the capture decodes to no position with a time, so there is nothing to set beside the log")
	}
	slices.SortStableFunc(updates, func(a, b Update) int { return cmp.Compare(a.Time, b.Time) })
	m := newMatcher(ctx, log, updates)
	best := m.compare(m.sameIDs())
	if best == nil || best.Error.RMS > m.world/100 {
		if paired := m.compare(nil); paired != nil && (best == nil || paired.Error.RMS < best.Error.RMS/4) {
			best = paired
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	} else if best == nil {
		return nil, fmt.Errorf("%s: %w", log.Info().Name, errNoMatch)
	}
	return best, nil
}

// FrameAt returns the log's frame to draw beside the capture at one of its
// times, and false if the log does not reach there.
func (c *Comparison) FrameAt(time float64) (frame int, ok bool) {
	if i := sort.Search(len(c.Moments), func(i int) bool { return c.Moments[i].Time > time }) - 1; i >= 0 && time-c.Moments[i].Time < slack {
		return c.Moments[i].Frame, true
	}
	info := c.Log.Info()
	second := time + c.Offset - info.Start
	frame = sort.Search(info.Frames, func(i int) bool { return c.Log.Time(i) > second }) - 1
	return max(frame, 0), frame >= 0 && second <= c.Log.Time(info.Frames)
}

// String says how the two were matched.
func (c *Comparison) String() string {
	text := fmt.Sprintf("The capture starts at %.3f s on the log's clock. Compared %s", c.Offset, english.Count(c.Compared, "position"))
	if c.Skipped > 0 {
		text += fmt.Sprintf(", and left out %s whose entity or time is not in the log", english.Thousands(c.Skipped))
	}
	if text += "."; c.Renamed {
		text += " Its ids are not the capture's, so entities are paired by position."
	}
	if c.Interpolated {
		text += " Messages fall between its frames, so it is interpolated, which adds error of its own."
	}
	return text
}

// A Point is the largest error in the span of the capture that starts at a time.
type Point struct {
	Time float64 `json:"time"`
	Max  float64 `json:"max"`
}

// OverTime cuts the capture into equal spans, and returns those that have a Moment.
func (c *Comparison) OverTime(spans int) (points []Point) {
	first := c.Moments[0].Time
	length := max(c.Moments[len(c.Moments)-1].Time-first, slack) / float64(spans)
	for _, m := range c.Moments {
		start := first + length*min(math.Floor((m.Time-first)/length), float64(spans-1))
		if n := len(points); n == 0 || points[n-1].Time != start {
			points = append(points, Point{Time: start})
		}
		points[len(points)-1].Max = max(points[len(points)-1].Max, m.Error)
	}
	return points
}

// Worst returns the Moment with the largest error.
func (c *Comparison) Worst() Moment {
	return slices.MaxFunc(c.Moments, func(a, b Moment) int { return cmp.Compare(a.Error, b.Error) })
}

// statsOf sorts the distances.
func statsOf(distances []float64) Stats {
	slices.Sort(distances)
	n, squares := len(distances), 0.0
	for _, d := range distances {
		squares += d * d
	}
	return Stats{Max: distances[n-1], P99: distances[n-1-n/100], RMS: math.Sqrt(squares / float64(n))}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
