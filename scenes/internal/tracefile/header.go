package tracefile

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A header is the line that names a table's columns, and what it says of the
// rows under it.
type header struct {
	line      int32
	separator rune
	names     []string
	// prefixed says that a logger put its own words before each line.
	prefixed bool
	// roles counts the different roles among the names.
	roles int
	// clock is the index of the time or frame, or -1; motion lists the columns
	// of motion.
	clock  int
	motion []int
}

// A space stands for any run of blanks.
var separators = []rune{'\t', ';', ',', '|', ':', ' '}

// findHeader picks the line that names the most roles and has a row under it,
// the first of equals.
func findHeader(head []string, m Mapping) (best header, found bool) {
	// A likely header may stand far above its first row, as in a busy log. Only
	// the first few are followed that far, which keeps the search linear.
	farSearches := 8
	for i, line := range head {
		for _, separator := range separators {
			h, ok := newHeader(line, separator, m)
			if !ok || found && !h.beats(best) {
				continue
			}
			below := head[i+1 : min(len(head), i+20)]
			if h.roles >= 3 && farSearches > 0 {
				below = head[i+1:]
				farSearches--
			}
			if h.hasRow(below) {
				h.line = int32(i + 1)
				best, found = h, true
			}
		}
	}
	return best, found
}

func (h header) beats(other header) bool {
	return h.roles > other.roles || h.roles == other.roles && other.separator == ' ' && h.separator != ' '
}

var (
	loggerPrefix = regexp.MustCompile(`^.*(?:[\]:>)]|INFO|DEBUG|LOG|\d)\s+`)
	prose        = regexp.MustCompile(`\pL{2}.*\s.*\pL{2}`)
	hexByte      = regexp.MustCompile(`^(?:0[xX])?[[:xdigit:]]{2}$`)
)

func newHeader(line string, separator rune, m Mapping) (header, bool) {
	line = strings.TrimLeft(line, "#/% ")
	if !strings.ContainsRune(line, separator) || strings.Contains(line, `":`) || !strings.ContainsFunc(line, unicode.IsLetter) {
		return header{}, false
	}
	h := header{separator: separator, clock: -1}
	h.names, _ = splitCells(nil, line, separator)
	for len(h.names) > 0 && h.names[len(h.names)-1] == "" {
		h.names = h.names[:len(h.names)-1]
	}
	if len(h.names) < 2 || slices.ContainsFunc(h.names, isNumeric) {
		return header{}, false
	}
	if bare := loggerPrefix.ReplaceAllString(h.names[0], ""); bare != h.names[0] {
		if _, known := m.headerRole(bare); known {
			h.names[0], h.prefixed = bare, true
		}
	}
	h.findRoles(m)
	return h, h.roles >= 2 && len(h.motion) > 0 || h.isDecodeOutput() || h.couldBeMapped()
}

func (h *header) findRoles(m Mapping) {
	seen := map[string]bool{}
	for i, name := range h.names {
		found, ok := m.headerRole(name)
		if !ok || strings.Contains(name, "=") {
			continue
		}
		if slices.Contains(MotionRoles, found.Role) {
			h.motion = append(h.motion, i)
		} else if h.clock < 0 && (found.Role == "time" || found.Role == "frame") {
			h.clock = i
		}
		seen[found.Role] = true
	}
	if len(h.motion) == 0 && h.clock >= 0 {
		for _, p := range findPositions(h.names) {
			h.motion, seen[p.quantity] = append(h.motion, p.index), true
		}
	}
	h.roles = len(seen)
}

// couldBeMapped tells a header of unknown names from prose and from packets.
func (h *header) couldBeMapped() bool {
	if h.separator == ' ' || h.separator == ':' || len(h.names) < 3 {
		return false
	}
	words := 0
	for _, name := range h.names {
		if strings.Contains(strings.ToLower(name), "payload") || strings.ContainsAny(name, "={}") {
			return false
		}
		if strings.ContainsFunc(name, unicode.IsLetter) && !hexByte.MatchString(name) {
			words++
		}
	}
	return words >= 3
}

func (h *header) isDecodeOutput() bool {
	n := len(h.names)
	return n > 4 && strings.EqualFold(strings.Join(h.names[:4], ","), "n,time,src,dst")
}

// hasRow looks for a line of numbers that fits the header.
func (h *header) hasRow(below []string) bool {
	var cells []string
	for _, line := range below {
		if !strings.ContainsRune(line, h.separator) {
			continue
		}
		cells, _ = h.split(cells, line)
		numbers := 0
		for _, cell := range cells {
			if isNumber(cell) {
				numbers++
			} else if components(cell) != nil {
				numbers += 2
			}
		}
		if h.roles >= 3 && (numbers >= 2 || h.isRow(cells)) || numbers >= 2 && len(cells) >= len(h.names) {
			return true
		}
	}
	return false
}

// split cuts a line into the header's columns. A vector may span several.
func (h *header) split(cells []string, line string) (_ []string, closed bool) {
	cells, closed = splitCells(cells[:0], line, h.separator)
	if h.prefixed && len(cells) > 0 {
		cells[0] = loggerPrefix.ReplaceAllString(cells[0], "")
	}
	for i := 0; i < len(cells) && len(cells) < len(h.names); i++ {
		if slices.Contains(h.motion, i) && !isVectorName(h.names[i]) && slices.Contains(h.motion, i+1) {
			if parts := components(cells[i]); parts != nil {
				cells = slices.Replace(cells, i, i+1, parts...)
			}
		}
	}
	return cells, closed
}

// isRow tells data, even if faulty, from the other lines of a log.
func (h *header) isRow(cells []string) bool {
	timed := h.clock >= 0 && h.clock < len(cells) && isTime(cells[h.clock])
	whole := len(cells) >= len(h.names)
	if h.isDecodeOutput() {
		return timed && len(cells) >= 4
	}
	if len(h.motion) == 0 {
		return whole && slices.ContainsFunc(cells, isNumeric)
	}
	moves := slices.ContainsFunc(h.motion, func(i int) bool { return i < len(cells) && isNumeric(cells[i]) })
	if h.clock < 0 {
		return moves
	}
	if timed {
		return moves || whole
	}
	return moves && whole && !slices.ContainsFunc(cells, isSummaryLabel) && !isComment(cells[0]) && !prose.MatchString(cells[h.clock])
}

// isComment tells a row that was commented out from one that opens with a
// spreadsheet's error, such as #DIV/0!.
func isComment(cell string) bool {
	return strings.HasPrefix(cell, "#") && !strings.ContainsAny(cell, "!?/")
}

func isSummaryLabel(cell string) bool {
	return slices.Contains([]string{"total", "totals", "subtotal", "grandtotal", "sum", "average", "mean"}, squeeze(cell))
}
