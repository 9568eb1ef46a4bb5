package tracefile

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// A column holds eight bytes a cell. A plain number is stored as itself. Any
// other cell is a NaN whose payload says what it was: a blank, an index in
// texts, or the digits of a number such as 1,234 that waits for the decimal mark.
type column struct {
	name string
	// title is what the file calls the column, if that is not name.
	title string
	cells Numbers
	// mark is the decimal mark of the first cell that could have only one, or 0.
	mark byte
	// verbatim keeps 1.10 apart from 1.1, in a column that is likely to hold ids.
	verbatim bool
	// filled says that some cell is not blank; boxed, that some is not a number yet.
	filled, boxed bool
	texts         []string
	textIndex     map[string]int
	// axes take the cells of a column of vectors.
	axes []*column
	// scalar says that the first value was no vector.
	scalar bool
}

const (
	boxNaN      = 0x7ff8 << 48
	boxText     = 1 << 40
	boxDigits   = 1 << 41
	boxComma    = 1 << 42
	boxNegative = 1 << 43

	// indexedTexts is how many different texts of a column are stored only once.
	indexedTexts = 1 << 17
)

func box(payload uint64) float64 { return math.Float64frombits(boxNaN | payload) }

func isBoxed(v float64, flag uint64) bool { return math.IsNaN(v) && math.Float64bits(v)&flag != 0 }

func unbox(v float64) int { return int(uint32(math.Float64bits(v))) }

// set stores a trimmed cell.
func (c *column) set(row int, cell []byte) {
	if d, end := scanDecimal(cell, true); end > 0 && end == len(cell) && c.takes(d) {
		c.setDecimal(row, d)
	} else {
		c.setText(row, cell)
	}
}

func (c *column) takes(d decimal) bool { return c.axes == nil && (d.whole || !c.verbatim) }

func (c *column) setDecimal(row int, d decimal) {
	c.filled, c.scalar = true, true
	switch {
	case d.mark == c.mark || d.mark == 0:
	case d.ambiguous:
		payload := boxDigits | uint64(math.Round(math.Abs(d.value)*1000))
		if d.mark == ',' {
			payload |= boxComma
		}
		if d.value < 0 {
			payload |= boxNegative
		}
		d.value, c.boxed = box(payload), true
	case c.mark == 0:
		c.mark = d.mark
	}
	c.cells.Set(row, d.value)
}

func (c *column) setText(row int, cell []byte) {
	if len(cell) == 0 {
		return
	}
	if !c.scalar && c.setVector(row, string(cell)) {
		return
	}
	i, known := c.textIndex[string(cell)]
	if !known {
		i = c.addText(string(cell))
	}
	c.filled, c.boxed = true, true
	c.cells.Set(row, box(boxText|uint64(i)))
}

func (c *column) addText(cell string) int {
	if last := len(c.texts) - 1; last >= 0 && c.texts[last] == cell {
		return last
	}
	if c.textIndex == nil {
		c.textIndex = map[string]int{}
	}
	if len(c.texts) < indexedTexts {
		c.textIndex[cell] = len(c.texts)
	}
	if c.mark == 0 {
		c.mark = decimalMarkOf(cell)
	}
	c.texts = append(c.texts, cell)
	return len(c.texts) - 1
}

// setVector spreads a cell over axes, if the column's first value was a vector.
func (c *column) setVector(row int, cell string) bool {
	parts := components(cell)
	if c.axes == nil {
		if parts == nil {
			c.scalar = !isBlank(cell)
			return false
		}
		for _, axis := range axisNames[:len(parts)] {
			c.axes = append(c.axes, &column{name: c.name + "." + axis, mark: c.mark, scalar: true})
		}
	}
	if len(parts) != len(c.axes) { // left for the parser to refuse, if the column turns out to matter
		parts = slices.Repeat([]string{cell}, len(c.axes))
	}
	for i, part := range parts {
		c.axes[i].set(row, []byte(part))
	}
	return true
}

// cell spells a cell again, as it was or else as the same number.
func (c *column) cell(row int) string {
	if c == nil {
		return ""
	}
	switch v := c.cells.At(row); {
	case isBoxed(v, boxText):
		return c.texts[unbox(v)]
	case isBoxed(v, boxDigits):
		value, mark := unboxDigits(v)
		return strings.Replace(strconv.FormatFloat(value/1000, 'f', 3, 64), ".", string(mark), 1)
	case math.IsNaN(v):
		return ""
	default:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
}

// unboxDigits returns 1,234 as 1234 and a comma.
func unboxDigits(v float64) (value float64, mark byte) {
	value, mark = float64(unbox(v)), '.'
	if isBoxed(v, boxNegative) {
		value = -value
	}
	if isBoxed(v, boxComma) {
		mark = ','
	}
	return value, mark
}

// key is the same for cells that are the same, up to indexedTexts.
func (c *column) key(row int) uint64 {
	if c == nil {
		return 0
	}
	return math.Float64bits(c.cells.At(row))
}

func (c *column) has(row int) bool {
	if c == nil {
		return false
	}
	v := c.cells.At(row)
	return !math.IsNaN(v) || isBoxed(v, boxText|boxDigits)
}

func (c *column) blank() bool { return c == nil || !c.filled }

// mostlyNumbers reports whether more of the cells are numbers than text.
func (c *column) mostlyNumbers(rows int) bool {
	const enough = 10_000
	balance := 0
	for row := range min(rows, enough) {
		if cell := c.cell(row); isNumber(cell) {
			balance++
		} else if !isBlank(cell) {
			balance--
		}
	}
	return balance > 0
}
