package tracefile

import (
	"fmt"
	"slices"
	"strings"
)

// readTable reads the rows under a header, passing over other lines.
func readTable(text string, h header) (*sheet, error) {
	if err := checkTableSize(text, h); err != nil {
		return nil, err
	}
	s := &sheet{separator: h.separator}
	for _, name := range h.names {
		s.columns = append(s.columns, &column{name: name})
	}
	if err := s.scanRows(text, h, func(cells []string, line int32) error { return s.addRow(h, cells, line) }); err != nil {
		return nil, err
	}
	if h.isDecodeOutput() {
		s.takeEnvelope()
	}
	return s, nil
}

// checkTableSize counts the rows of a table that has enough lines to be past a
// limit. Keeping the cells until one is reached would take gigabytes.
func checkTableSize(text string, h header) error {
	if checkSize(0, strings.Count(text, "\n")+1, len(h.names)) == nil {
		return nil
	}
	rows := 0
	return new(sheet).scanRows(text, h, func(_ []string, line int32) error {
		rows++
		return checkSize(line, rows, len(h.names))
	})
}

// scanRows gives each row to visit, and notes the lines that it passes over.
func (s *sheet) scanRows(text string, h header, visit func(cells []string, line int32) error) error {
	var skipped tally
	var cells []string
	for rest, next := text, int32(1); rest != ""; {
		var line string
		number := next
		line, rest, _ = strings.Cut(rest, "\n")
		next++
		var closed bool
		if cells, closed = h.split(cells, line); !closed && number > h.line {
			if more := continuation(rest); more != "" {
				cells, _ = h.split(cells, line+"\n"+more)
				rest = strings.TrimPrefix(rest[len(more):], "\n")
				next += int32(strings.Count(more, "\n")) + 1
			}
		}
		switch {
		case number < h.line && len(cells) != len(h.names):
		case !h.isRow(cells):
			if number > h.line && strings.Join(cells, "") != "" && !h.repeatedIn(cells) {
				skipped.add(number)
			}
		case len(cells) < len(h.names) && rest == "" && !strings.HasSuffix(text, "\n") && h.lacksMotion(len(cells)-1):
			s.note("skipped line %d: the file ends in the middle of it", number)
		default:
			if err := visit(cells, number); err != nil {
				return err
			}
		}
	}
	s.noteSkipped(skipped, "not a row of the table")
	return nil
}

func (h *header) repeatedIn(cells []string) bool {
	return len(cells) >= len(h.names) && slices.Equal(cells[:len(h.names)], h.names)
}

func (h *header) lacksMotion(cells int) bool {
	return len(h.motion) > 0 && h.motion[len(h.motion)-1] >= cells
}

func (s *sheet) addRow(h header, cells []string, line int32) error {
	for len(cells) > len(h.names) && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	if len(cells) > len(h.names) {
		return fmt.Errorf("line %d has %d cells, but the header on line %d has %d; "+
			"if numbers have decimal commas, separate the cells with ; or tabs, and quote text that holds the separator",
			line, len(cells), h.line, len(h.names))
	}
	if len(cells) < len(h.names) && !h.isDecodeOutput() && (h.separator == ' ' || len(h.motion) > 1 && h.motion[1] >= len(cells)) {
		return fmt.Errorf("line %d has %d cells, but the header on line %d has %d; complete the line or delete it",
			line, len(cells), h.line, len(h.names))
	}
	for i, cell := range cells {
		s.columns[i].set(len(s.lines), cell)
	}
	s.lines = append(s.lines, line)
	return nil
}

func (s *sheet) takeEnvelope() {
	c := s.columns
	s.packets = &envelope{n: c[0], time: c[1], src: c[2], dst: c[3], failure: &column{}}
	s.columns = c[4:]
	if last := len(c) - 1; strings.EqualFold(c[last].name, "error") {
		s.packets.failure, s.columns = c[last], c[4:last]
	}
}

// continuation returns the lines that finish a quoted cell, or nothing if the
// next quote is far off or opens a cell, as after a stray one in a log line.
func continuation(rest string) string {
	const reach = 1000
	quote := strings.IndexByte(rest[:min(len(rest), reach)], '"')
	if quote <= 0 || strings.Count(rest[:quote], "\n") > 3 || strings.ContainsAny(rest[quote-1:quote], ",;\t\n") {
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
