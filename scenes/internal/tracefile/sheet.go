package tracefile

import (
	"fmt"
	"slices"
)

// A sheet is a trace as text, by column.
type sheet struct {
	columns []*column
	// lines holds each row's line in the file.
	lines []int32
	// packets is set for the output of decode, which has these columns apart
	// from its fields.
	packets *envelope
	// nested says that rows came from arrays of records, several to a line.
	nested   bool
	removals []removal
	// separator is 0 for JSON.
	separator rune
	// commonMark caches the decimal mark of the sheet as a whole.
	commonMark *byte
	notes      []string
}

type envelope struct{ n, time, src, dst, failure *column }

func (e *envelope) columns() []*column { return []*column{e.n, e.time, e.src, e.dst, e.failure} }

// A removal says that a row stands for one id in a list of removed entities.
type removal struct {
	row int
	id  string
}

type column struct {
	name string
	// cells may stop short of the last row.
	cells []string
}

func (c *column) cell(row int) string {
	if c == nil || row >= len(c.cells) {
		return ""
	}
	return c.cells[row]
}

func (c *column) set(row int, cell string) {
	if cell == "" {
		return
	}
	for len(c.cells) <= row {
		c.cells = append(c.cells, "")
	}
	c.cells[row] = cell
}

func (c *column) blank() bool {
	return c == nil || !slices.ContainsFunc(c.cells, func(cell string) bool { return cell != "" })
}

func (s *sheet) checkSize(line int32) error { return checkSize(line, len(s.lines), len(s.columns)) }

func checkSize(line int32, rows, columns int) error {
	if columns > maxColumns {
		return fmt.Errorf("line %d: the trace is past the limit of %d columns", line, maxColumns)
	}
	if rows > maxRows {
		return fmt.Errorf("line %d: the trace is past the limit of %d rows; log a shorter stretch", line, maxRows)
	}
	if rows > maxCells/max(columns, 1) {
		return fmt.Errorf("line %d: the trace is past the limit of %d cells; log a shorter stretch", line, maxCells)
	}
	return nil
}

func (s *sheet) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

// A tally counts lines that were passed over, for one note on them all.
type tally struct {
	count int
	first int32
}

func (t *tally) add(line int32) {
	if t.count++; t.count == 1 {
		t.first = line
	}
}

func (s *sheet) noteSkipped(t tally, why string) {
	switch {
	case t.count == 1:
		s.note("skipped line %d: %s", t.first, why)
	case t.count > 1:
		s.note("skipped %d lines, from line %d on: %s", t.count, t.first, why)
	}
}

func (s *sheet) names() []string {
	names := make([]string, len(s.columns))
	for i, c := range s.columns {
		names[i] = c.name
	}
	return names
}

// keep leaves only the given rows, in that order.
func (s *sheet) keep(rows []int) {
	columns := s.columns
	if p := s.packets; p != nil {
		columns = append(p.columns(), columns...)
	}
	for _, c := range columns {
		old := *c
		c.cells = nil
		for to, from := range rows {
			c.set(to, old.cell(from))
		}
	}
	lines := make([]int32, len(rows))
	for to, from := range rows {
		lines[to] = s.lines[from]
	}
	s.lines = lines
}
