package tracefile

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
)

// perSecond knows the units that may end the name of a time column.
var perSecond = map[string]float64{
	"s": 1, "sec": 1, "secs": 1, "seconds": 1,
	"ms": 1e3, "msec": 1e3, "millis": 1e3, "milliseconds": 1e3,
	"us": 1e6, "µs": 1e6, "usec": 1e6, "micros": 1e6, "microseconds": 1e6,
	"ns": 1e9, "nanos": 1e9, "nanoseconds": 1e9,
}

var clockLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00", time.DateTime, "2006/01/02 15:04:05", time.TimeOnly, "4:05",
}

var errNotTime = errors.New("is not a time; use seconds, 12:30:05.25 or 2024-01-31T12:30:05.25")

func parseClock(cell string) (time.Time, bool) {
	if strings.Contains(cell, ":") && cell[0] >= '0' && cell[0] <= '9' {
		for _, layout := range clockLayouts {
			if t, err := time.Parse(layout, cell); err == nil {
				return t, true
			}
		}
	}
	return time.Time{}, false
}

func isTime(cell string) bool {
	_, ok := parseClock(cell)
	return ok || isNumber(cell)
}

// counts parses a column that every row must have.
func (s *sheet) counts(c *column) (*Numbers, error) {
	values, err := s.numbers(c)
	for row := 0; row < s.rows && err == nil; row++ {
		if math.IsNaN(values.At(row)) {
			err = fmt.Errorf("line %d: %s has no number; every row needs its time or frame", s.lines.Of(row), c.describe("").Title)
		}
	}
	return values, err
}

// clockSeconds parses times of day, or dates, into seconds since the earliest.
func (in *interpreter) clockSeconds(c *column) error {
	times := make([]time.Time, len(c.texts))
	var first, last time.Time
	parsed := make([]bool, len(c.texts))
	for row := range in.rows {
		v := c.cells.At(row)
		if isBoxed(v, boxText) && !parsed[unbox(v)] {
			times[unbox(v)], parsed[unbox(v)] = parseClock(c.cell(row))
		}
		if !isBoxed(v, boxText) || !parsed[unbox(v)] {
			return in.cellError(c, row, errNotTime)
		}
		t := times[unbox(v)]
		if row == 0 || t.Before(first) {
			first = t
		}
		if row == 0 || t.After(last) {
			last = t
		}
	}
	if pastMidnight := last.Year() == 0 && last.Sub(first) > 23*time.Hour; pastMidnight {
		first = last
		for i, t := range times {
			if t.Hour() < 12 {
				times[i] = t.AddDate(0, 0, 1)
			} else if t.Before(first) {
				first = t
			}
		}
	}
	for row := range in.rows {
		in.file.Times.Set(row, float64(times[unbox(c.cells.At(row))].Sub(first))/1e9)
	}
	origin := time.Unix(0, 0)
	if first.Year() == 0 {
		origin = time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	in.file.Start, in.file.Clock.Unit = first.Sub(origin).Seconds(), "s"
	return nil
}

// toSeconds makes a column of numbers count seconds from the earliest.
func (in *interpreter) toSeconds() {
	if in.file.Numbered {
		return
	}
	first := math.Inf(1)
	for row := range in.rows {
		first = min(first, in.file.Times.At(row))
	}
	if in.file.Clock.Unit == "" {
		in.file.Clock.Unit = in.guessTimeUnit(first)
	}
	unit := perSecond[in.file.Clock.Unit]
	if in.file.Clock.Unit == netTicks {
		unit = 1e7
	}
	if first == 0 && unit == 1 {
		return
	}
	// Subtracting leaves noise in the last places, more so from a date.
	grain := 1e9
	if in.file.Start = first / unit; in.file.Start > 1e6 {
		grain = 1e6
	}
	for row := range in.rows {
		seconds := (in.file.Times.At(row) - first) / unit
		if first != 0 {
			seconds = math.Round(seconds*grain) / grain
		}
		in.file.Times.Set(row, seconds)
	}
}

const netTicks = ".NET ticks"

// namedTimeUnit finds the unit in time_ms, timeMs, TIME (MS) and the like.
func namedTimeUnit(name string) string {
	parts := words(strings.ReplaceAll(name, "\xb5s", "us")) // or µs in a code page would pass for seconds
	if len(parts) == 0 {
		return ""
	}
	return timeUnits[perSecond[strings.TrimPrefix(strings.ToLower(parts[len(parts)-1].text), "time")]]
}

var timeUnits = map[float64]string{1: "s", 1e3: "ms", 1e6: "us", 1e9: "ns"}

// guessTimeUnit tells dates by their size. Otherwise it takes the unit at which
// an entity is logged between 400 times a second and once in 1.5 to 2.5 seconds.
func (in *interpreter) guessTimeUnit(first float64) string {
	step := usualStep(in.file)
	unit, name := "ms", "milliseconds"
	switch {
	case first > 6e17 && first < 7e17:
		unit, name = netTicks, netTicks
	case first > 1e17 || first < 1e11 && step >= 2.5e6:
		unit, name = "ns", "nanoseconds"
	case first > 1e14 || first < 1e11 && step >= 2.5e3:
		unit, name = "us", "microseconds"
	case first < 1e11 && step < 1.5, first > 1e9 && first < 1e10 && step < 5:
		if step == 1 && in.rows >= 100*len(in.file.IDs) {
			in.note("%s goes up by 1, and is read as seconds; if it is not, add --map frame=%[1]s or --map time_ms=%[1]s", in.file.Clock.Title)
		}
		return "s"
	}
	in.note("%s is read as %s; if it is seconds, add --map time_s=%[1]s", in.file.Clock.Title, name)
	return unit
}
