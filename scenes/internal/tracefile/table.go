package tracefile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// A tableReader fills a sheet with the rows under a header.
type tableReader struct {
	sheet
	header
	text    *text
	skipped tally
	// cells and plain are reused from line to line.
	cells []string
	plain []plainCell
}

// A plainCell has no quotes or brackets. Its text is set if it is no decimal.
type plainCell struct {
	decimal
	text     []byte
	isNumber bool
}

// readTable reads the rows under a header, passing over other lines.
func readTable(t *text, h header) (*sheet, error) {
	r := &tableReader{header: h, text: t, plain: make([]plainCell, len(h.names))}
	for _, name := range h.names {
		r.addColumn(name)
	}
	r.skipPreamble()
	for line, ok := t.next(); ok; line, ok = t.next() {
		var err error
		if !t.unended() && r.splitPlain(line) {
			err = r.addPlain()
		} else {
			err = r.addLine(string(line))
		}
		if err != nil {
			return nil, err
		}
	}
	r.noteSkipped(r.skipped, "not a row of the table")
	if h.isDecodeOutput() {
		r.takeEnvelope()
	}
	return &r.sheet, nil
}

// skipPreamble passes over the lines above the header, unless they are the table
// itself, as in a log whose start was cut off and whose header comes again.
func (r *tableReader) skipPreamble() {
	above := r.text.peek(int(r.line) - 1)
	isTable := len(above) > 1 && !slices.ContainsFunc(above[1:], func(line string) bool {
		cells, _ := r.split(nil, line)
		return len(cells) != len(r.names) || !r.isRow(cells) || r.clock >= 0 && !isTime(cells[r.clock])
	})
	if isTable {
		r.note("the lines above the header on line %d fit it, so they are read as rows; delete them if they are not", r.line)
		return
	}
	for range above {
		r.text.next()
	}
}

// splitPlain is the quick way through the commonest line: a plain cell for each
// column, with numbers for its time and its motion. It refuses any other.
func (r *tableReader) splitPlain(line []byte) bool {
	if r.prefixed || len(r.motion) == 0 {
		return false
	}
	separator, last := byte(r.separator), len(r.plain)-1
	for i := range r.plain {
		for len(line) > 0 && line[0] == ' ' {
			line = line[1:]
		}
		cell, end := &r.plain[i], 0
		cell.decimal, end = scanDecimal(line, separator != ',')
		cell.isNumber = end > 0 && (end == len(line) || line[end] == separator) && r.columns[i].takes(cell.decimal)
		if !cell.isNumber {
			if end = bytes.IndexByte(line, separator); end < 0 {
				end = len(line)
			}
			if cell.text = bytes.TrimSpace(line[:end]); bytes.ContainsAny(line[:end], "\"([{<\t\x00") || separator == ' ' && end == 0 {
				return false
			}
		}
		if (i == last) != (end == len(line)) {
			return false
		} else if i < last {
			line = line[end+1:]
		}
	}
	if !r.plain[r.motion[0]].isNumber || r.clock >= 0 && !r.plain[r.clock].isNumber {
		return false
	}
	r.ending.see(line)
	return true
}

func (r *tableReader) addPlain() error {
	row, err := r.addRow(r.text.number)
	for i := range r.plain {
		if cell := &r.plain[i]; cell.isNumber {
			r.columns[i].setDecimal(row, cell.decimal)
		} else {
			r.columns[i].setText(row, cell.text)
		}
	}
	return err
}

func (r *tableReader) addLine(line string) error {
	number := r.text.number
	cells, closed := r.split(r.cells, line)
	if !closed && number > r.line {
		if more := continuation(strings.Join(r.text.peek(continuedLines+1), "\n")); more != "" {
			cells, closed = r.split(cells, line+"\n"+more)
			for range strings.Count(more, "\n") + 1 {
				r.text.next()
			}
		}
	}
	r.cells = cells
	for len(cells) > len(r.names) && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	short, long := len(cells) < len(r.names), len(cells) > len(r.names)
	switch {
	case number < r.line && len(r.cells) != len(r.names):
	case !r.isRow(cells):
		if number > r.line && strings.Join(cells, "") != "" && !r.repeatedIn(cells) {
			r.skipped.add(number)
		}
	case r.text.unended() && (short && r.lacksMotion(len(cells)-1) || r.rows > 0 && (!closed || hasOpenBracket(line))):
		r.noteUnfinished(number)
	case long:
		return fmt.Errorf("line %d has %d cells, but the header on line %d has %d; "+
			"if numbers have decimal commas, separate the cells with ; or tabs, and quote text that holds the separator",
			number, len(cells), r.line, len(r.names))
	case short && !r.isDecodeOutput() && (r.separator == ' ' || len(r.motion) > 1 && r.motion[1] >= len(cells)):
		return fmt.Errorf("line %d has %d cells, but the header on line %d has %d; complete the line or delete it",
			number, len(cells), r.line, len(r.names))
	default:
		return r.addCells(cells, number)
	}
	return nil
}

func (r *tableReader) addCells(cells []string, line int32) error {
	last := len(cells) - 1
	if !r.endsWith(r.columns[last], cells[last], r.text) {
		return nil
	}
	row, err := r.addRow(line)
	for i, cell := range cells {
		r.columns[i].set(row, []byte(cell))
	}
	return err
}

func (h *header) repeatedIn(cells []string) bool {
	return len(cells) >= len(h.names) && slices.Equal(cells[:len(h.names)], h.names)
}

func (h *header) lacksMotion(cells int) bool {
	return len(h.motion) > 0 && h.motion[len(h.motion)-1] >= cells
}

func (s *sheet) takeEnvelope() {
	c := s.columns
	s.packets = &envelope{n: c[0], time: c[1], src: c[2], dst: c[3], failure: &column{}}
	s.columns = c[4:]
	if last := len(c) - 1; strings.EqualFold(c[last].name, "error") {
		s.packets.failure, s.columns = c[last], c[4:last]
	} else {
		s.packets.states = strings.HasPrefix(strings.ToLower(strings.Join(s.columnNames(), ",")), "id,x,y,z")
	}
}

// continuedLines is how many line ends a quoted cell may hold.
const continuedLines = 4

// continuation returns the lines that finish a quoted cell, or nothing if the
// next quote is far off or opens a cell, as after a stray one in a log line.
func continuation(rest string) string {
	const reach = 1000
	quote := strings.IndexByte(rest[:min(len(rest), reach)], '"')
	if quote <= 0 || strings.Count(rest[:quote], "\n") >= continuedLines || strings.ContainsAny(rest[quote-1:quote], ",;\t\n") {
		return ""
	}
	end := strings.IndexByte(rest[quote:], '\n')
	if end < 0 {
		return rest
	}
	return rest[:quote+end]
}

// splitCells appends the trimmed cells of a line, and reports whether its last
// quote was closed. Unlike encoding/csv it keeps a vector in brackets whole, as
// engines print those without quotes.
func splitCells(cells []string, line string, separator rune) (_ []string, closed bool) {
	closed = true
	blanks := " \u00a0"
	if separator == ' ' {
		blanks = " \t"
		line = strings.TrimRight(line, blanks)
	}
	for more := true; more && len(cells) <= maxColumns+1; {
		line = strings.TrimLeft(line, blanks)
		var quoted string
		if rest, ok := strings.CutPrefix(strings.TrimPrefix(line, "="), `"`); ok {
			quoted, line, closed = unquote(rest)
		}
		end := cellEnd(line, byte(separator))
		cells = append(cells, strings.TrimSpace(strings.TrimRight(quoted+line[:end], "\x00")))
		if more = end < len(line); more {
			line = line[end+1:]
		}
	}
	return cells, closed
}

// unquote reads up to the closing quote; a doubled one stands for itself.
func unquote(text string) (cell, rest string, closed bool) {
	for i := 0; i < len(text); i++ {
		if text[i] != '"' {
			continue
		}
		if !strings.HasPrefix(text[i+1:], `"`) {
			return strings.ReplaceAll(text[:i], `""`, `"`), text[i+1:], true
		}
		i++
	}
	return text, "", false
}

func cellEnd(line string, separator byte) int {
	const longestVector = 200
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == separator, c == '\t' && separator == ' ':
			return i
		case c == '(', c == '[', c == '{', c == '<':
			ahead := line[i:min(len(line), i+longestVector)]
			if shut := strings.IndexAny(ahead, ")]}>"); shut > 0 && components(ahead[:shut+1]) != nil {
				i += shut
			}
		}
	}
	return len(line)
}
