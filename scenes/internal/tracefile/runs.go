package tracefile

import "fmt"

// keepFirstRun cuts the file where the game started again and logged the same times anew.
func (in *interpreter) keepFirstRun() error {
	row := findRestart(in.file)
	if row < 0 {
		if row = findFreshIDs(in.file); row >= 0 {
			in.note("line %d: time goes back, with other entities; they are read as moving together, so if a second run starts there, keep one run in the file", in.lines.Of(row))
		}
		return nil
	}
	for start := in.file.Times.At(row); row > 0 && in.file.Times.At(row-1) <= start; {
		row--
	}
	problem := fmt.Sprintf("line %d: time goes back, as it does when a second run follows the first", in.lines.Of(row))
	if row < in.rows/20 || row == 0 {
		return fmt.Errorf("%s; keep one run in the file", problem)
	}
	in.note("%s; only the lines before it are read", problem)
	in.rows, in.file.Entities = row, in.file.Entities[:row]
	return nil
}

// findRestart returns the first row from which an entity goes through the early
// part of its time again, or -1. Rows that are merely out of order do not.
func findRestart(f *File) int {
	const enough = 3
	type history struct {
		first, last, now float64
		rows, again      int
		restart          int
	}
	entities := make([]history, len(f.IDs))
	restart, backward := -1, 0
	for row, e := range f.Entities {
		h, time := &entities[e], f.Times.At(row)
		switch {
		case h.rows == 0:
			h.first, h.last = time, time
		case time < h.now:
			backward++
			h.restart, h.again = 0, 0
			if h.rows >= enough && time < (h.first+h.last)/2 {
				h.restart = row
			}
		}
		if h.restart > 0 && time != h.now && time >= h.first && time <= h.last {
			if h.again++; h.again == enough && (restart < 0 || h.restart < restart) {
				restart = h.restart
			}
		}
		if h.now, h.rows = time, h.rows+1; h.restart == 0 {
			h.first, h.last = min(h.first, time), max(h.last, time)
		}
	}
	if shuffled := backward > len(f.Entities)/5; shuffled {
		return -1
	}
	return restart
}

// findFreshIDs returns the row at which time starts again with a new entity,
// after several have taken turns, or -1. That is a second run with fresh ids,
// or else a log that is sorted by team.
func findFreshIDs(f *File) int {
	const enough = 10
	turns, newest := 0, int32(0)
	for row := 1; row < len(f.Entities); row++ {
		e, time, before := f.Entities[row], f.Times.At(row), f.Times.At(row-1)
		if time < before && time < (f.Times.At(0)+before)/2 {
			if e > newest && turns >= enough {
				return row
			}
			return -1
		}
		if e <= newest && e != f.Entities[row-1] {
			turns++
		}
		newest = max(newest, e)
	}
	return -1
}
