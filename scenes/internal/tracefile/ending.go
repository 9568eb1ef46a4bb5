package tracefile

import (
	"math"
	"math/bits"
	"slices"
	"strings"
)

// An ending decides on a last line that has no line end. It may be whole, or the
// game may have stopped in the middle of writing it, and 3 may be the start of 38.9.
type ending struct {
	// tails has a bit for each length that lines' last cells have had after their whole digits.
	tails uint64
	// column is set if the last row came from such a line, and ends with cell.
	column *column
	cell   string
}

// tail counts what follows the whole digits of a number: 4 for 12.503.
func tail(cell []byte) int {
	i := 0
	for i < len(cell) && (cell[i]-'0' <= 9 || cell[i] == '-') {
		i++
	}
	return min(len(cell)-i, 63)
}

func (e *ending) see(lastCell []byte) { e.tails |= 1 << tail(lastCell) }

func hasOpenBracket(line string) bool {
	return strings.LastIndexAny(line, "([") > strings.LastIndexAny(line, ")]") && isNumber(strings.TrimSpace(line[strings.LastIndexAny(line, "([,; ")+1:])+"0")
}

func (s *sheet) noteUnfinished(line int32) {
	s.note("skipped line %d: the file ends in the middle of it", line)
}

// endsWith takes note of a line's last cell, and reports whether to keep the line.
func (s *sheet) endsWith(c *column, cell string, t *text) bool {
	if !t.unended() || s.rows == 0 {
		s.ending.see([]byte(cell))
		return true
	}
	const enough = 30 // rows to show that the log never drops a trailing zero
	tails := s.ending.tails
	short := s.rows >= enough && bits.OnesCount64(tails) == 1 && 1<<tail([]byte(cell)) < tails
	broken := !isNumber(cell) && isNumber(cell+"0") && (!isBlank(cell) || tails&1 == 0)
	if (short && isNumber(cell) || broken) && c.mostlyNumbers(s.rows) {
		s.noteUnfinished(t.number)
		return false
	}
	s.ending.column, s.ending.cell = c, cell
	return true
}

// dropCutRow leaves out the last row if its last cell is motion, is shorter than
// others were, and leaps as that entity never did.
func (in *interpreter) dropCutRow() {
	c, last := in.ending.column, in.rows-1
	if c == nil || in.packets != nil || !slices.ContainsFunc(in.file.Columns, func(column Column) bool {
		return column.Values == &c.cells && slices.Contains(MotionRoles, column.Name)
	}) {
		return
	}
	before, stride, steps := math.NaN(), 0.0, 0
	for row, e := range in.file.Entities[:last] {
		if v := c.cells.At(row); e == in.file.Entities[last] && !math.IsNaN(v) {
			if !math.IsNaN(before) {
				// Only the latest steps count, or one respawn would excuse any leap.
				stride, steps = max(math.Abs(v-before), stride/2), steps+1
			}
			before = v
		}
	}
	v := c.cells.At(last)
	shorter := 2<<tail([]byte(in.ending.cell)) <= in.ending.tails || in.ending.tails == 1 && math.Abs(v) < math.Abs(before)/5
	if steps > 1 && shorter && math.Abs(v-before) > max(10*stride, math.Abs(before)/2) {
		in.noteUnfinished(in.lines.Of(last))
		in.rows, in.file.Entities = last, in.file.Entities[:last]
	}
}
