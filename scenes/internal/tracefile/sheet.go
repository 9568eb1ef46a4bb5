package tracefile

import (
	"fmt"
	"slices"
	"strings"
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

func (s *sheet) checkSize(line int32) error {
	if len(s.columns) > maxColumns {
		return fmt.Errorf("line %d: the trace is past the limit of %d columns", line, maxColumns)
	}
	if len(s.lines) > maxCells/max(len(s.columns), 1) {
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

// splitVectors replaces each column of vectors with a column for each axis.
func (s *sheet) splitVectors() error {
	var columns []*column
	for _, c := range s.columns {
		first := slices.IndexFunc(c.cells, func(cell string) bool { return !isBlank(cell) })
		if first < 0 || components(c.cells[first]) == nil {
			columns = append(columns, c)
			continue
		}
		axes := make([]*column, len(components(c.cells[first])))
		for i := range axes {
			axes[i] = &column{name: c.name + "." + axisNames[i]}
		}
		for row, cell := range c.cells {
			parts := components(cell)
			if len(parts) != len(axes) {
				// Left for the parser to refuse, if the column turns out to matter.
				parts = slices.Repeat([]string{cell}, len(axes))
			}
			for i, part := range parts {
				axes[i].set(row, part)
			}
		}
		columns = append(columns, axes...)
	}
	s.columns = columns
	return s.checkSize(s.lines[len(s.lines)-1])
}

var axisNames = []string{"x", "y", "z", "w"}

// components returns the two to four numbers of a cell such as (1.5, 0, 2),
// Vector3(1, 2, 3), X=1 Y=2 Z=3 or "1 2 3", and nil for anything else.
func components(cell string) []string {
	inner, bracketed := cell, false
	if open := strings.IndexAny(cell, "([{<"); open >= 0 && strings.ContainsAny(cell[len(cell)-1:], ")]}>") {
		inner, bracketed = strings.TrimSpace(cell[open+1:len(cell)-1]), true
	}
	if len(inner) > 200 || !bracketed && isNumber(cell) {
		return nil
	}
	parts := splitComponents(inner)
	if len(parts) < 2 || len(parts) > len(axisNames) {
		return nil
	}
	for i, part := range parts {
		if label := strings.IndexAny(part, "=:"); label >= 0 {
			if !strings.EqualFold(strings.Trim(part[:label], ` "'`), axisNames[i]) {
				return nil
			}
			part = part[label+1:]
		}
		if parts[i] = strings.TrimSpace(part); !isNumber(parts[i]) {
			return nil
		}
	}
	return parts
}

// splitComponents tries a bare comma last, since it may be a decimal one.
func splitComponents(inner string) []string {
	for _, separator := range []string{";", ", "} {
		if strings.Contains(inner, separator) {
			return strings.Split(inner, separator)
		}
	}
	if strings.Contains(inner, " ") {
		return strings.Fields(inner)
	}
	return strings.Split(inner, ",")
}
