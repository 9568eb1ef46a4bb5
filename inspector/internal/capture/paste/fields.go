package paste

import (
	"encoding/csv"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

const (
	maxColumns = 1000
	// minSpacedPayload is the fewest digits that make the last word of a line a column of its own.
	minSpacedPayload = 16
)

// A fieldsParser reads rows of which one column is hex, as tshark -T fields prints them.
type fieldsParser struct {
	text      *text
	separator string
	names     []string // of the columns, if a header gave them
	payload   int      // the column, without a header
	spare     []int    // columns that were empty where payload was found
	started   bool
	found     bool // some row has had a payload
	records   recordReader
}

func cellsOf(raw, separator string) []string {
	cells := strings.SplitN(raw, separator, maxColumns+1)
	if strings.Contains(raw, `"`) && len(cells) <= maxColumns {
		r := csv.NewReader(strings.NewReader(strings.Trim(raw, " ")))
		r.Comma, r.LazyQuotes = rune(separator[0]), true
		if unquoted, err := r.Read(); err == nil {
			cells = unquoted
		}
	}
	for i, cell := range cells {
		cells[i] = unquoted(tidy(cell))
	}
	return cells
}

// columnName knows "data" too, which as a field of -T fields holds the bytes.
func columnName(cell string) string {
	if cell = strings.ToLower(cell); cell == "data" {
		return "data.data"
	} else if cell == textField { // its commas cannot be told from those between messages
		return ""
	}
	return fieldNames[cell]
}

func isHeader(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool {
		if len(cell) > maxLabel || cell == "" || cell[0] <= '9' {
			return false
		}
		name := columnName(cell)
		return name == "data.data" || strings.Contains(cell, ".") && name != ""
	})
}

// separatorOf returns what parts the columns of l, or "" if it is no row of a table.
func separatorOf(l line) string {
	switch {
	case isNumberCell(l.text) && strings.HasSuffix(l.raw, "\t"), strings.Contains(l.text, ".") && isHeader([]string{l.text}):
		return "\t"
	case len(l.text) == hexRun(l.text):
		return ""
	}
	for _, separator := range []string{"\t", ",", ";", "|", " "} {
		if !strings.Contains(l.text, separator) {
			continue
		}
		switch cells := cellsOf(l.text, separator); {
		case isHeader(cells) && (separator != " " || strings.Count(l.text, ".") >= len(cells)-1 && strings.Contains(cells[0], ".")):
			return separator
		case separator == "\t":
			if isTabbedRow(cells) || strings.HasSuffix(l.raw, "\t") && !strings.Contains(l.text, " ") && !isHex(l.text) {
				return separator
			}
		case separator == " ":
			last := len(cells) - 1
			if len(cells[last]) >= minSpacedPayload && looksLikePayload(cells[last]) && all(cells[:last], isNumberCell) {
				return separator
			}
		case slices.ContainsFunc(cells, func(cell string) bool {
			return len(cell) >= minLabelled && looksLikePayload(cell) && hasDigitsAndLetters(cell)
		}):
			return separator
		}
	}
	return ""
}

// isTabbedRow tells columns from bytes with tabs between them.
func isTabbedRow(cells []string) bool {
	isByte := func(cell string) bool { return len(cell) == 2 && isHex(cell) }
	return !all(cells, isByte) && (slices.ContainsFunc(cells, looksLikePayload) || all(cells, isNumberCell) && slices.ContainsFunc(cells, isHex))
}

func all(cells []string, holds func(string) bool) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return !holds(cell) })
}

// isNumberCell is true of a count, a port, a time and an IPv4 address.
func isNumberCell(s string) bool {
	return s != "" && strings.Trim(s, "0123456789.") == "" && (s[0] != '0' || s == "0" || s[1] == '.')
}

func hasDigitsAndLetters(s string) bool {
	return strings.ContainsAny(s, "0123456789") && (strings.ContainsAny(s, "abcdefABCDEF") || s[0] == '0')
}

// looksLikePayload is true of hex that is no number, checksum, time or hardware address.
func looksLikePayload(cell string) bool {
	const macSize, longestNumber = len("00:00:00:00:00:00"), 19
	cell = cell[strings.LastIndexByte(cell, ',')+1:]
	return !strings.Contains(cell, "x") && !strings.Contains(cell, "::") && !isStamp(cell) && (len(cell) != macSize || cell[2] != ':') &&
		(!isNumberCell(cell) || len(cell) > longestNumber) && isHex(cell)
}

func (f *fieldsParser) next(p *Packet) bool {
	for !f.records.take(p) {
		l, ok := f.text.nextWithText()
		if !ok {
			if !f.found && f.text.faults == 0 {
				f.text.fault(1, errors.New("no row has a payload; give tshark -e udp.payload, or -e data.data for WebSocket"))
			}
			return false
		}
		if !f.started && !f.start(l) {
			continue
		}
		if err := f.readRow(l); err != nil {
			f.text.fault(l.number, err)
		}
	}
	f.found = true
	return true
}

// start settles the columns, and reports whether l is a row of data.
func (f *fieldsParser) start(l line) bool {
	if f.separator = separatorOf(l); f.separator == "" && !isHex(l.text) {
		if someBytes.MatchString(l.text) && !strings.HasSuffix(l.raw, "\t") {
			f.text.fault(l.number, errors.New("no column of this row is hex"))
		} else { // a title, or a header with names of its own
			f.text.note("left out the text before the first row with a payload")
		}
		return false
	}
	if f.started = true; f.separator == "" {
		f.separator = "\t"
	}
	if cells := f.cells(l); isHeader(cells) {
		for _, cell := range cells {
			if f.names = append(f.names, columnName(cell)); columnName(cell) == "" && cell != "" {
				f.text.note("did not read the column %s", excerpt(cell))
			}
		}
		return false
	}
	f.findPayload(l)
	f.text.note("read column %d as the payload, and not the others; tshark's -E header=y lets times and addresses be read too", f.payload+1)
	if f.separator == " " {
		f.text.note("if the numbers before the payload are bytes of it, use --input %s", HexLines)
	}
	return true
}

func (f *fieldsParser) cells(l line) []string { return cellsOf(strings.Trim(l.raw, " "), f.separator) }

// findPayload takes the longest hex of the first row that has any, or else the last column.
func (f *fieldsParser) findPayload(l line) {
	var seen []line
	defer func() { f.text.putBack(seen...) }()
	f.payload = len(f.cells(l)) - 1
	for ok, size := true, 0; ok && len(seen) < maxPreambleLines && size < maxPreambleBytes; size += len(l.raw) {
		longest := 0
		cells := f.cells(l)
		for i, cell := range cells {
			if len(cell) > longest && looksLikePayload(cell) {
				f.payload, longest = i, len(cell)
			}
		}
		if longest > 0 {
			for i, cell := range cells {
				if cell == "" {
					f.spare = append(f.spare, i)
				}
			}
			return
		}
		if l, ok = f.text.nextWithText(); ok {
			seen = append(seen, l)
		}
	}
}

func (f *fieldsParser) readRow(l line) (err error) {
	cells := f.cells(l)
	var rec record
	switch {
	case len(cells) > maxColumns:
		return fmt.Errorf("the row is over the limit of %d columns", maxColumns)
	case isHeader(cells), len(cells) == 1 && isProse(l.text):
		return nil
	case f.names == nil:
		rec, err = f.unnamed(cells)
	default:
		rec, err = f.named(cells)
	}
	if err == nil {
		err = f.records.add(f.text, rec)
	}
	if err == nil && len(f.records.pending) == 0 {
		f.text.note("left out rows that have no payload")
	}
	for _, cell := range cells {
		if f.names == nil && len(cell) < minSpacedPayload && hasOtherLetters(cell) {
			for i := range f.records.pending {
				f.text.direct(&f.records.pending[i], directionOf(cell))
			}
		}
	}
	return err
}

func (f *fieldsParser) named(cells []string) (rec record, err error) {
	if strings.Join(cells[min(len(f.names), len(cells)):], "") != "" || len(cells) < len(f.names) && f.separator != "\t" {
		return nil, fmt.Errorf("the row has %d columns and the header %d; have tshark part them with tabs", len(cells), len(f.names))
	}
	for i, name := range f.names[:min(len(f.names), len(cells))] {
		cell := cells[i]
		if strings.HasPrefix(name, "frame.time") { // it occurs once, so a comma is a decimal one
			cell = strings.Replace(cell, ",", ".", 1)
		}
		if name != "" {
			if rec, err = appendValues(rec, name, cell); err != nil {
				return nil, err
			}
		}
	}
	return rec, checkValues(rec)
}

// checkValues refuses what a spreadsheet makes of tshark's numbers.
func checkValues(rec record) (err error) {
	addresses, ports := 0, 0
	for _, f := range rec {
		switch layer, key, _ := strings.Cut(f.name, "."); {
		case key == "", key == "payload", key == "data", key == "protocols", key == "fin":
		case layer == "ip", layer == "ipv6":
			_, err = netip.ParseAddr(f.value)
			addresses++
		case strings.HasPrefix(key, "time"):
			_, err = parseSeconds(f.value)
		case strings.HasSuffix(key, "port"):
			_, err = strconv.ParseUint(f.value, 10, 16)
			ports++
		default:
			_, err = strconv.ParseUint(f.value, 0, 32)
		}
		if err != nil {
			return fmt.Errorf("%s is %s, which is not as tshark prints it", f.name, excerpt(f.value))
		}
	}
	if addresses >= 2 && ports > addresses {
		return errors.New("the row has more ports than addresses; if a comma marks thousands, remove it")
	}
	return nil
}

func (f *fieldsParser) unnamed(cells []string) (record, error) {
	cell := ""
	switch {
	case f.payload < len(cells):
		cell = cells[f.payload]
	case slices.ContainsFunc(cells, looksLikePayload):
		return nil, fmt.Errorf("the row has no column %d, where the others have their payload", f.payload+1)
	}
	for _, i := range f.spare { // as when tcp.payload stands beside udp.payload
		if cell == "" && i < len(cells) && looksLikePayload(cells[i]) {
			cell = cells[i]
		}
	}
	rec, err := appendValues(nil, "data.data", cell)
	for len(rec) > 1 && len(rec[0].value) > len(rec[1].value)+2*udpHeader && strings.HasSuffix(rec[0].value, rec[1].value) {
		rec = rec[1:] // a tunnel's datagram, and then the one inside it
	}
	return rec, err
}

// appendValues reads a cell, in which tshark joins a field's occurrences with commas.
func appendValues(rec record, name, cell string) (record, error) {
	for value := range strings.SplitSeq(cell, ",") {
		if len(rec) == maxRecordFields {
			return nil, errRecordLimit
		}
		if value != "" {
			rec = append(rec, field{name, value})
		}
	}
	return rec, nil
}
