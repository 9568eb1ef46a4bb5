package tracefile

import (
	"errors"
	"math"
	"regexp"
	"slices"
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
func (s *sheet) counts(c *column) ([]float64, error) {
	values, err := s.numbers(c)
	if row := slices.IndexFunc(values, math.IsNaN); row >= 0 {
		return nil, s.cellError(c, row, errors.New("is no time; every row needs its time or frame"))
	}
	return values, err
}

// seconds parses a column of times, counting from the earliest.
func (s *sheet) seconds(c *column) ([]float64, error) {
	if strings.Contains(c.cell(0), ":") {
		return s.clockSeconds(c)
	}
	values, err := s.counts(c)
	if err != nil {
		return nil, err
	}
	unit := 1.0
	if s.packets == nil {
		unit = s.timeUnit(c, values)
	}
	first := slices.Min(values)
	// Subtracting leaves noise in the last places, more so from a date.
	grain := 1e9
	if first/unit > 1e6 {
		grain = 1e6
	}
	for i, v := range values {
		if values[i] = (v - first) / unit; first != 0 {
			values[i] = math.Round(values[i]*grain) / grain
		}
	}
	return values, nil
}

// lastWord finds the unit in time_ms, timeMs, TIME (MS) and the like.
var lastWord = regexp.MustCompile(`(\p{Lu}?\p{Ll}+|\p{Lu}+)\PL*$`)

// timeUnit takes the unit from the column's name, or else from its values.
func (s *sheet) timeUnit(c *column, values []float64) float64 {
	title := strings.ReplaceAll(c.name, "\xb5s", "us") // or µs in a code page would pass for seconds
	if match := lastWord.FindStringSubmatch(title); match != nil {
		if unit, ok := perSecond[strings.TrimPrefix(strings.ToLower(match[1]), "time")]; ok {
			return unit
		}
	}
	sorted := slices.Compact(slices.Sorted(slices.Values(values)))
	step := 0.0
	if n := len(sorted); n > 1 {
		step = (sorted[n-1] - sorted[0]) / float64(n-1)
	}
	name := "milliseconds"
	switch first := sorted[0]; {
	case first > 1e17:
		name = "nanoseconds"
	case first > 1e14:
		name = "microseconds"
	case first < 1e11 && step < 5:
		return 1
	}
	s.note("%s is read as %s; if it is seconds, call the column time_s", c.name, name)
	return perSecond[name]
}

func (s *sheet) clockSeconds(c *column) ([]float64, error) {
	times := make([]time.Time, len(s.lines))
	for row := range times {
		var ok bool
		if times[row], ok = parseClock(c.cell(row)); !ok {
			return nil, s.cellError(c, row, errNotTime)
		}
	}
	first, last := slices.MinFunc(times, time.Time.Compare), slices.MaxFunc(times, time.Time.Compare)
	if pastMidnight := last.Year() == 0 && last.Sub(first) > 23*time.Hour; pastMidnight {
		for row, t := range times {
			if t.Hour() < 12 {
				times[row] = t.AddDate(0, 0, 1)
			}
		}
		first = slices.MinFunc(times, time.Time.Compare)
	}
	values := make([]float64, len(times))
	for row, t := range times {
		values[row] = float64(t.Sub(first)) / 1e9
	}
	return values, nil
}
