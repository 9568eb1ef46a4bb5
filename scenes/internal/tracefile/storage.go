package tracefile

import (
	"math"
	"slices"
	"sort"
)

const chunkRows = 1024

// Numbers is a number for each row, NaN where none was set. It grows by chunks,
// so a long column is never copied.
type Numbers struct{ chunks []*[chunkRows]float64 }

var blankChunk = [chunkRows]float64(slices.Repeat([]float64{math.NaN()}, chunkRows))

// At returns the number in a row.
func (n *Numbers) At(row int) float64 {
	if i := uint(row) / chunkRows; i < uint(len(n.chunks)) {
		return n.chunks[i][uint(row)%chunkRows]
	}
	return blankChunk[0]
}

// Set changes the number in a row.
func (n *Numbers) Set(row int, v float64) {
	for uint(row)/chunkRows >= uint(len(n.chunks)) {
		chunk := blankChunk
		n.chunks = append(n.chunks, &chunk)
	}
	n.chunks[uint(row)/chunkRows][uint(row)%chunkRows] = v
}

// Blank reports whether none of the first rows has a number.
func (n *Numbers) Blank(rows int) bool {
	for row := range min(rows, len(n.chunks)*chunkRows) {
		if !math.IsNaN(n.At(row)) {
			return false
		}
	}
	return true
}

// pick returns a copy that has the given rows, in that order.
func (n *Numbers) pick(rows []int32) Numbers {
	var picked Numbers
	for to, from := range rows {
		if int(from)/chunkRows < len(n.chunks) {
			picked.Set(to, n.At(int(from)))
		}
	}
	return picked
}

// Lines knows each row's line in its file.
type Lines struct {
	// runs are stretches of rows on consecutive lines.
	runs []lineRun
}

type lineRun struct{ row, line int32 }

// add notes the line of a new last row.
func (l *Lines) add(row int, line int32) {
	if n := len(l.runs); n == 0 || l.runs[n-1].line-l.runs[n-1].row != line-int32(row) {
		l.runs = append(l.runs, lineRun{int32(row), line})
	}
}

// Of returns a row's line, or 0 if the rows are from no file.
func (l *Lines) Of(row int) int32 {
	i := sort.Search(len(l.runs), func(i int) bool { return int(l.runs[i].row) > row }) - 1
	if i < 0 {
		return 0
	}
	return l.runs[i].line + int32(row) - l.runs[i].row
}
