package tracefile

import (
	"cmp"
	"math"
	"slices"
)

// This file checks a reading against the motion that it yields. Things move
// smoothly, so a reading in which they leap to and fro has mixed some up.

const (
	// sampleRows is how many of the earliest rows are examined.
	sampleRows = 10_000
	// nearer is how many times nearer a row must be to one position than to another, to belong with it.
	nearer = 5
)

// earliest returns a sample of rows in order of time.
func earliest(f *File) []int32 {
	n := len(f.Entities)
	// A file that is sorted by entity has its earliest rows all over.
	var probes []float64
	for row := 0; row < n; row += n/1000 + 1 {
		probes = append(probes, f.Times.At(row))
	}
	slices.Sort(probes)
	until := math.Inf(1)
	if n > sampleRows {
		until = probes[len(probes)*sampleRows/n]
	}
	var rows []int32
	for row := 0; row < n && len(rows) < 4*sampleRows; row++ {
		if f.Times.At(row) <= until && f.Entities[row] >= 0 {
			rows = append(rows, int32(row))
		}
	}
	slices.SortStableFunc(rows, func(a, b int32) int { return cmp.Compare(f.Times.At(int(a)), f.Times.At(int(b))) })
	return rows
}

// distance is NaN if either row lacks an axis.
func (f *File) distance(a, b int32) float64 {
	sum := 0.0
	for _, c := range f.Columns {
		if c.Name == "x" || c.Name == "y" || c.Name == "z" {
			d := c.Values.At(int(a)) - c.Values.At(int(b))
			sum += d * d
		}
	}
	return math.Sqrt(sum)
}

// usualStep is the median time from one row of an entity to its next.
func usualStep(f *File) float64 {
	var steps []float64
	last := map[int32]float64{}
	for _, row := range earliest(f) {
		e, time := f.Entities[row], f.Times.At(int(row))
		if before, seen := last[e]; seen && time > before {
			steps = append(steps, time-before)
		}
		last[e] = time
	}
	if len(steps) == 0 {
		return 0
	}
	slices.Sort(steps)
	return steps[len(steps)/2]
}

// runNames are columns that number the runs of a log, whose entities never meet.
var runNames = []string{"run", "runid", "match", "matchid", "session", "sessionid", "episode", "round", "trial", "game", "gameid"}

// findSeparator looks for a column that tells apart entities that are read as
// one: where its value changes, the position goes back to where that value left
// it. It is enough alone if each of its values belongs to one entity.
func (in *interpreter) findSeparator() (best *column, alone bool) {
	const few = 3
	rows, most := earliest(in.file), few
	for _, c := range in.spareColumns() {
		if slices.Contains(runNames, squeeze(c.name)) {
			continue
		}
		returns, own := countReturns(in.file, rows, c)
		if found, _ := Mapping(nil).Meaning(c.name); found.Role == "id" && returns > few {
			returns++ // among equals, a likely name wins
		}
		if returns > most {
			best, alone, most = c, own, returns
		}
	}
	return best, alone
}

// countReturns is 0 unless most changes of a column are returns, and its values
// take turns. A state that lasts, such as being dead in a far corner, does not.
func countReturns(f *File, rows []int32, c *column) (returns int, alone bool) {
	const briefRows = 4
	changes, brief, lasted := 0, 0, map[int32]int{}
	type part struct {
		entity int32
		value  uint64
	}
	latest, latestOfPart, values := map[int32]int32{}, map[part]int32{}, map[uint64]bool{}
	for _, row := range rows {
		p := part{f.Entities[row], c.key(int(row))}
		if before, seen := latest[p.entity]; seen && c.key(int(before)) != p.value {
			if changes++; lasted[p.entity] <= briefRows {
				brief++
			}
			lasted[p.entity] = 0
			if own, seen := latestOfPart[p]; seen && nearer*f.distance(row, own) < f.distance(row, before) {
				returns++
			}
		}
		latest[p.entity], latestOfPart[p], values[p.value] = row, row, true
		lasted[p.entity]++
	}
	if 2*returns <= changes || 3*brief < changes {
		return 0, false
	}
	return returns, len(values) == len(latestOfPart)
}

// noteMixing finds positions that leap to and fro where no column explains it.
func (in *interpreter) noteMixing() {
	const reach, enough = 64, 12
	rows, world := earliest(in.file), 0.0
	for _, row := range rows {
		if d := in.file.distance(rows[0], row); d > world {
			world = d
		}
	}
	recent := map[int32][]int32{}
	steps, returns := 0, 0
	for _, row := range rows {
		before := recent[in.file.Entities[row]]
		if n := len(before); n > 1 && in.file.Times.At(int(before[n-1])) != in.file.Times.At(int(row)) {
			steps++
			leap := in.file.distance(row, before[n-1])
			// Smooth motion gets twice as far in two steps. A body at rest may tremble.
			if leap > world/50 && in.file.distance(row, before[n-2]) < 1.5*leap &&
				slices.ContainsFunc(before[max(0, n-reach):], func(own int32) bool { return nearer*in.file.distance(row, own) < leap }) {
				returns++
			}
		}
		recent[in.file.Entities[row]] = append(before, row)
	}
	if returns >= enough && 3*returns > steps {
		in.note("positions leap to and fro, as if several entities were read as one; log an id, or name its column with --map id=COLUMN")
	}
}

// noteSuccession finds a column that changes only where the position leaps, as
// it does if one entity is logged after another.
func (in *interpreter) noteSuccession() {
	f := in.file
	leaps := func(row int32) bool {
		return row > 1 && int(row) < in.rows-1 && f.distance(row-1, row) > nearer*max(f.distance(row-2, row-1), f.distance(row, row+1))
	}
	for _, c := range in.spareColumns() {
		changes := 0
		for row := 1; row < in.rows && changes >= 0; row++ {
			if c.key(row) == c.key(row-1) {
				continue
			}
			if changes++; !leaps(int32(row)) || f.Times.At(row) < f.Times.At(row-1) {
				changes = -1
			}
		}
		if changes > 0 {
			in.note("all rows are read as one entity, which leaps wherever %s changes; if that names the entity, add --map id=%[1]s", c.name)
			return
		}
	}
}
