package tracefile

import "strings"

// splitVectors replaces each column of vectors with a column for each axis.
func (s *sheet) splitVectors() error {
	var columns []*column
	for _, c := range s.columns {
		if columns = append(columns, c.axes...); c.axes == nil {
			columns = append(columns, c)
		}
	}
	s.columns = columns
	return s.checkSize(s.lines.Of(s.rows - 1))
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
