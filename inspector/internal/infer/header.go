package infer

import (
	"math"
	"math/bits"
	"slices"
)

// findHeader takes into the header the leading rows that are no records.
func (f *framing) findHeader(messages []message) {
	var fitting []message
	var counts []int
	for _, m := range messages {
		if n, fits := f.records(&m); fits {
			fitting, counts = append(fitting, m), append(counts, n)
		}
	}
	most := min(slices.Min(counts), max(0, maxHeaderBits-f.header)/f.width)
	for rows := 0; rows <= most && slices.Min(counts) < slices.Max(counts); rows++ {
		if f.count = findCount(fitting, counts, rows, f.header+rows*f.width); f.count.bits > 0 {
			f.header += rows * f.width
			return
		}
	}
	most = min(most, slices.Max(counts)/2)
	all := measureFlips(fitting, f, samplePairs(fitting, 160), most)
	for i := most - 1; i >= 0; i-- {
		if all[i].unlike(&all[most]) || all[i].isQuieter(&all[most]) && f.header+(i+1)*f.width <= usualHeaderBits &&
			f.hasCounter(fitting, i, i+1) && !f.hasCounter(fitting, most, slices.Min(counts)) {
			f.header += (i + 1) * f.width
			return
		}
		all[most].merge(&all[i])
	}
}

// unlike tells whether a row behaves as no record does: it changes
// where they never do, or keeps its place while they are shuffled.
func (a *flips) unlike(records *flips) bool {
	if a.rows == 0 {
		return false
	}
	for c, n := range a.columns {
		own, theirs := float64(n)/float64(a.rows), float64(records.columns[c])/float64(max(1, records.changed))
		if own > 0.2 && theirs < 0.004 && records.changed >= 200 {
			return true
		}
	}
	return 20*a.strayed < a.rows && 2*records.strayed > records.rows
}

// isQuieter tells whether a row holds still in some columns where records are busy.
func (a *flips) isQuieter(records *flips) bool {
	quiet := 0
	for c, n := range a.columns {
		if 20*n <= a.rows && 5*records.columns[c] >= records.changed {
			quiet++
		}
	}
	return quiet >= 2
}

// hasCounter tells whether some rows have bits that rise by the same step on every tick, as no motion does for long.
func (f *framing) hasCounter(messages []message, from, to int) bool {
	const width = 8
	var intervals []float64
	for i := 1; i < len(messages); i++ {
		intervals = append(intervals, messages[i].time-messages[i-1].time)
	}
	interval := median(intervals)
	for at := f.header + from*f.width; at+width <= f.header+to*f.width; at++ {
		step := func(i int) uint64 {
			return (messages[i+1].uint(at, width) - messages[i].uint(at, width)) & ones(width)
		}
		usual := median([]uint64{step(0), step(len(intervals) / 4), step(len(intervals) / 2), step(len(intervals) * 3 / 4), step(len(intervals) - 1)})
		odd := 0
		for i := 0; i < len(intervals) && usual%2 == 1 && 50*odd <= len(intervals); i++ {
			if ticks := uint64(math.Round(intervals[i] / interval)); step(i) != usual && step(i) != usual*ticks&ones(width) {
				odd++
			}
		}
		if usual%2 == 1 && 50*odd <= len(intervals) {
			return true
		}
	}
	return false
}

// findCount returns the bits of a header that give each message's count, less some rows.
func findCount(messages []message, counts []int, less, header int) span {
	n := bits.Len(uint(slices.Max(counts) - less))
	for at := 0; at+n <= header && n > 1; at++ {
		i := 0
		for i < len(messages) && messages[i].uint(at, n) == uint64(counts[i]-less) {
			i++
		}
		if i == len(messages) {
			return span{at, n}
		}
	}
	return span{}
}
