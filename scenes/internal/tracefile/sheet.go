package tracefile

import "fmt"

// A sheet is a trace's cells, by column.
type sheet struct {
	columns []*column
	byName  map[string]*column
	rows    int
	lines   Lines
	// places has the index of a record among those of its line, from the second on.
	places Numbers
	// packets is set for the output of decode, which has these columns apart
	// from its fields.
	packets  *envelope
	removals []removal
	// mark is the decimal mark, if the syntax fixes one.
	mark   byte
	ending ending
	notes  []string
}

type envelope struct {
	n, time, src, dst, failure *column
	// states says that rows hold whole states, as in decode's entities.
	states bool
}

func (e *envelope) columns() []*column { return []*column{e.n, e.time, e.src, e.dst, e.failure} }

// A removal says that a row stands for one id in a list of removed entities.
type removal struct {
	row int
	id  string
}

func (s *sheet) addColumn(name string) *column {
	found, _ := Mapping(nil).Meaning(name)
	c := &column{name: name, mark: s.mark, verbatim: found.Role == "id"}
	s.columns = append(s.columns, c)
	return c
}

// column returns the column of a name, for syntaxes that name every cell.
func (s *sheet) column(name string, line int32) (*column, error) {
	if c := s.byName[name]; c != nil {
		return c, nil
	}
	if s.byName == nil {
		s.byName = map[string]*column{}
	}
	s.byName[name] = s.addColumn(name)
	return s.byName[name], s.checkSize(line)
}

// addRow returns the index of a new row.
func (s *sheet) addRow(line int32) (int, error) {
	s.lines.add(s.rows, line)
	s.rows++
	return s.rows - 1, s.checkSize(line)
}

func (s *sheet) checkSize(line int32) error {
	switch columns := len(s.columns); {
	case columns > maxColumns:
		return fmt.Errorf("line %d: the trace is past the limit of %d columns", line, maxColumns)
	case s.rows > maxRows:
		return fmt.Errorf("line %d: the trace is past the limit of %d rows; log a shorter stretch", line, maxRows)
	case int64(s.rows)*int64(columns) > maxCells:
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

func (s *sheet) columnNames() []string {
	names := make([]string, len(s.columns))
	for i, c := range s.columns {
		names[i] = c.name
	}
	return names
}

func (s *sheet) allColumns() []*column {
	if s.packets != nil {
		return append(s.packets.columns(), s.columns...)
	}
	return s.columns
}

// keep leaves only the given rows, in that order.
func (s *sheet) keep(rows []int32) {
	for _, c := range s.allColumns() {
		c.cells = c.cells.pick(rows)
	}
	var lines Lines
	for to, from := range rows {
		lines.add(to, s.lines.Of(int(from)))
	}
	s.rows, s.lines, s.places = len(rows), lines, s.places.pick(rows)
}
