package tracefile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

var (
	// grouped matches thousands set off by one mark, before an optional fraction.
	grouped    = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([,.' ])\d{3}(?:[,.' ]\d{3})*(?:([.,])\d*)?$`)
	typography = strings.NewReplacer("\u2212", "-", "\u2013", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "\u2019", "'")

	errNotNumber = errors.New("is not a number")
	errAmbiguous = errors.New("could have a decimal comma or a thousands separator; save the file without thousands separators and with decimal points")
)

// A decimal is a number with no thousands separators, unless ambiguous.
type decimal struct {
	value float64
	// mark is its decimal mark, or 0.
	mark byte
	// whole says that it has only digits; ambiguous, that its mark may set off thousands.
	whole, ambiguous bool
}

// exactDigits is how many digits a float64 always holds.
const exactDigits = 15

var powersOfTen = [exactDigits + 1]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// scanDecimal reads the number that text starts with, and returns its length,
// or 0 for what only parseNumber can read. That includes whole numbers that would
// lose digits or leading zeros, as they may be ids. Most of a trace passes through here.
func scanDecimal(text []byte, commas bool) (d decimal, end int) {
	if len(text) > 0 && text[0] == '-' {
		end++
	}
	start := end
	var digits uint64
	for ; end < len(text) && text[end]-'0' <= 9; end++ {
		digits = digits*10 + uint64(text[end]-'0')
	}
	point, decimals := end, 0
	if point == start || point > start+1 && text[start] == '0' {
		return d, 0
	}
	if end < len(text) && (text[end] == '.' || commas && text[end] == ',') {
		d.mark = text[end]
		for end++; end < len(text) && text[end]-'0' <= 9; end++ {
			digits = digits*10 + uint64(text[end]-'0')
		}
		decimals = end - point - 1
	}
	if end < len(text) && text[end]|0x20 == 'e' || point-start+decimals > exactDigits {
		return scanLong(text, d.mark)
	}
	d.whole, d.ambiguous = d.mark == 0, decimals == 3 && point-start <= 3 && text[start] != '0'
	if d.value = float64(int64(digits)) / powersOfTen[decimals]; start > 0 {
		d.value = -d.value
	}
	return d, end
}

// scanLong reads a number with a fraction, and many digits or an exponent.
func scanLong(text []byte, mark byte) (decimal, int) {
	end := 0
	for end < len(text) && (isPlainByte(text[end]) || text[end] == mark) {
		end++
	}
	number := string(text[:end])
	if mark == ',' {
		number = strings.Replace(number, ",", ".", 1)
	}
	v, err := strconv.ParseFloat(number, 64)
	if err != nil || mark == 0 {
		return decimal{}, 0
	}
	return decimal{value: v, mark: mark}, end
}

func isPlainByte(c byte) bool { return c-'0' <= 9 || c == '.' || c == '-' || c == '+' || c|0x20 == 'e' }

func isBlank(cell string) bool {
	if len(cell) > 4 {
		return false
	}
	switch strings.ToLower(cell) {
	case "", "-", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", "nil":
		return true
	}
	return false
}

func isNumber(cell string) bool {
	_, err := parseNumber(cell, func() byte { return '.' })
	return err == nil
}

func isNumeric(cell string) bool { return isNumber(cell) || components(cell) != nil }

// parseNumber reads a number in any common locale. It asks for the file's
// decimal mark (0 if unknown) only when a cell such as 1,234 depends on it.
func parseNumber(cell string, decimalMark func() byte) (float64, error) {
	v, err := parsePlain(cell)
	if err == nil && (len(cell) < 5 || cell[len(cell)-4] != '.' || decimalMark() != ',') {
		return v, nil
	}
	if len(cell) > 64 || !strings.ContainsAny(cell, "0123456789") {
		return 0, errNotNumber
	}
	cell = strings.TrimPrefix(typography.Replace(cell), "'")
	if marks := grouped.FindStringSubmatch(cell); marks != nil && marks[1] != marks[2] {
		isGrouping := true
		if mark := marks[1][0]; marks[2] == "" && strings.Count(cell, ".")+strings.Count(cell, ",") == 1 && (mark == '.' || mark == ',') {
			if decimalMark() == 0 && mark == ',' {
				return 0, errAmbiguous
			}
			isGrouping = decimalMark() != 0 && decimalMark() != mark
		}
		if isGrouping {
			cell = strings.ReplaceAll(cell, marks[1], "")
		}
	}
	return parsePlain(strings.Replace(cell, ",", ".", 1))
}

// parsePlain leaves out what only Go reads as a number: hex, NaN and infinity.
func parsePlain(cell string) (float64, error) {
	for i := range len(cell) {
		if !isPlainByte(cell[i]) {
			return 0, errNotNumber
		}
	}
	v, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return 0, errNotNumber
	}
	return v, nil
}

// decimalMarkOf returns the decimal mark of a cell that can be read in only one way, or 0.
func decimalMarkOf(cell string) byte {
	last := strings.LastIndexAny(cell, ".,")
	if last < 0 || strings.Contains(cell, ":") {
		return 0
	}
	ambiguous := false
	_, err := parseNumber(cell, func() byte {
		ambiguous = grouped.MatchString(typography.Replace(cell))
		return '.'
	})
	if err != nil || ambiguous || strings.Count(cell, cell[last:last+1]) > 1 {
		return 0
	}
	return cell[last]
}

// decimalMark returns a column's mark: by its own cells, else by the others'.
func (s *sheet) decimalMark(c *column) byte {
	mark := c.mark
	for _, other := range s.allColumns() {
		mark = cmp.Or(mark, other.mark)
	}
	return mark
}

// numbers settles the cells of a column that are not numbers yet, with NaN for
// a blank. True and false are 1 and 0. After an error the column is as it was.
func (s *sheet) numbers(c *column) (*Numbers, error) {
	if c == nil {
		return &Numbers{}, nil
	} else if !c.boxed {
		return &c.cells, nil
	}
	mark := s.decimalMark(c)
	parsed, faults := make([]float64, len(c.texts)), map[int]error{}
	for i, cell := range c.texts {
		var err error
		if parsed[i], err = parseCell(cell, mark); err != nil {
			faults[i] = err
		}
	}
	for row := 0; row < s.rows && (len(faults) > 0 || mark == 0); row++ {
		switch v := c.cells.At(row); {
		case isBoxed(v, boxText) && faults[unbox(v)] != nil:
			return nil, s.cellError(c, row, faults[unbox(v)])
		case isBoxed(v, boxComma) && mark == 0:
			return nil, s.cellError(c, row, errAmbiguous)
		}
	}
	for row := range s.rows {
		if v := c.cells.At(row); isBoxed(v, boxText) {
			c.cells.Set(row, parsed[unbox(v)])
		} else if isBoxed(v, boxDigits) {
			value, own := unboxDigits(v)
			if own == mark || mark == 0 {
				value /= 1000
			}
			c.cells.Set(row, value)
		}
	}
	c.boxed = false
	return &c.cells, nil
}

func parseCell(cell string, mark byte) (float64, error) {
	v, err := parseNumber(cell, func() byte { return mark })
	switch {
	case err == nil:
	case isBlank(cell):
		return math.NaN(), nil
	case strings.EqualFold(cell, "true"):
		return 1, nil
	case strings.EqualFold(cell, "false"):
		return 0, nil
	}
	return v, err
}

func (s *sheet) cellError(c *column, row int, cause error) error {
	return fmt.Errorf("line %d: %s: %.40q %w", s.lines.Of(row), c.name, c.cell(row), cause)
}
