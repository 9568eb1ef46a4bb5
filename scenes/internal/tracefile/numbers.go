package tracefile

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

var (
	// grouped matches thousands set off by one mark, before an optional fraction.
	grouped    = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([,.' ])\d{3}(?:[,.' ]\d{3})*(?:([.,])\d*)?$`)
	typography = strings.NewReplacer("\u2212", "-", "\u2013", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "\u2019", "'")

	errNotNumber = errors.New("is not a number")
	errAmbiguous = errors.New("could have a decimal comma or a thousands separator; save the file without thousands separators and with decimal points")
)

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
		if c := cell[i]; (c < '0' || c > '9') && c != '.' && c != '-' && c != '+' && c != 'e' && c != 'E' {
			return 0, errNotNumber
		}
	}
	v, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return 0, errNotNumber
	}
	return v, nil
}

// decimalMarkOf returns the decimal mark of the first cell that can be read in
// only one way, or 0.
func decimalMarkOf(c *column) byte {
	for _, cell := range c.cells {
		last := strings.LastIndexAny(cell, ".,")
		if last < 0 {
			continue
		}
		ambiguous := false
		_, err := parseNumber(cell, func() byte {
			ambiguous = grouped.MatchString(typography.Replace(cell))
			return '.'
		})
		if err == nil && !ambiguous && strings.Count(cell, cell[last:last+1]) == 1 {
			return cell[last]
		}
	}
	return 0
}

// decimalMark returns a column's mark: by its own cells, else by the others'.
func (s *sheet) decimalMark(c *column) byte {
	if s.separator == 0 {
		return '.'
	}
	if mark := decimalMarkOf(c); mark != 0 {
		return mark
	}
	if s.commonMark == nil {
		s.commonMark = new(byte)
		for i := 0; i < len(s.columns) && *s.commonMark == 0; i++ {
			*s.commonMark = decimalMarkOf(s.columns[i])
		}
	}
	return *s.commonMark
}

// numbers parses a column, with NaN for a blank. True and false are 1 and 0.
func (s *sheet) numbers(c *column) ([]float64, error) {
	mark := sync.OnceValue(func() byte { return s.decimalMark(c) })
	values := make([]float64, len(s.lines))
	for row := range values {
		cell := c.cell(row)
		v, err := parseNumber(cell, mark)
		switch {
		case err == nil:
			values[row] = v
		case isBlank(cell):
			values[row] = math.NaN()
		case strings.EqualFold(cell, "true"):
			values[row] = 1
		case !strings.EqualFold(cell, "false"):
			return nil, s.cellError(c, row, err)
		}
	}
	return values, nil
}

func (s *sheet) cellError(c *column, row int, cause error) error {
	return fmt.Errorf("line %d: %s: %.40q %w", s.lines[row], c.name, c.cell(row), cause)
}
