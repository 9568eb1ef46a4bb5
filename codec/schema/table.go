package schema

import (
	"slices"

	"bitlens/codec"
)

// A table is a list whose records hold only plain fields, and so all have one
// width. Its fields are read and written a word at a time. The loops here take
// only what is in good order, and leave every error to the general code.
type table struct {
	bits  int // of one record
	cells []cell
}

// A cell is a field's place in a record, and in its word.
type cell struct {
	field      *Field
	quantizer  *codec.Quantizer
	bit, width int
	mask, top  uint64
	shift      uint
	// opens is the width of the word if this is its first cell, and closes if it is the last.
	opens, closes int
}

// newTable returns nil if f is no table.
func newTable(f *Field, order codec.Order) *table {
	if f.Repeat == nil || f.Size != nil || f.Switch != nil || len(f.Fields) == 0 ||
		slices.ContainsFunc(f.Fields, func(member *Field) bool { return !member.plain }) {
		return nil
	}
	t, first := &table{}, 0
	for i, member := range f.Fields {
		t.cells = append(t.cells, cell{
			field: member, quantizer: member.quantizer,
			bit: t.bits, width: member.Bits, mask: ones(member.Bits), top: member.Top,
		})
		t.bits += member.Bits
		if width := t.bits - t.cells[first].bit; i+1 == len(f.Fields) || width+f.Fields[i+1].Bits > wordBits {
			shareWord(t.cells[first:], width, order)
			first = i + 1
		}
	}
	return t
}

const wordBits = 56 // what one load gives at any offset

func shareWord(cells []cell, width int, order codec.Order) {
	cells[0].opens, cells[len(cells)-1].closes = width, width
	for i := range cells {
		c := &cells[i]
		if c.shift = uint(c.bit - cells[0].bit); order == codec.MSB {
			c.shift = uint(width-c.width) - c.shift
		}
	}
}

// rows decodes the first records of the list that was just opened, and returns how many.
func (d *decoder) rows(f *Field, list int, count int64) int {
	t := f.table
	if t == nil {
		return 0
	}
	at, stride := len(d.p.Entries), 1+len(t.cells)
	rows := min(d.left()/t.bits, max(0, maxEntries-at)/stride)
	if !f.Repeat.toEnd() {
		rows = int(min(int64(rows), count))
	}
	entries := slices.Grow(d.p.Entries, rows*stride)[:at+rows*stride]
	r, bit := d.r, d.r.Pos()
	for i := range rows {
		e := &entries[at]
		e.Field, e.Kind, e.Parent, e.End, e.Index = f, Record, list, at+stride, i
		e.Bit, e.Width, e.Code, e.Number = bit, t.bits, 0, 0
		if !t.read(&r, entries[at+1:], at, bit) {
			rows = i
			break
		}
		at, bit = at+stride, bit+t.bits
	}
	d.p.Entries = entries[:at]
	d.r.Skip(rows * t.bits)
	return rows
}

// read fills in the entries that follow their parent, and tells whether every code is valid.
func (t *table) read(r *codec.Reader, entries []Entry, parent, bit int) bool {
	var word uint64
	cells := t.cells
	entries = entries[:len(cells)]
	for i := range cells {
		c, e := &cells[i], &entries[i]
		if c.opens > 0 {
			word = r.Uint(c.opens)
		}
		code := word >> (c.shift & 63) & c.mask
		if code > c.top {
			return false
		}
		e.Field, e.Kind, e.Parent, e.End, e.Index = c.field, Value, parent, parent+i+2, -1
		e.Bit, e.Width, e.Code = bit+c.bit, c.width, code
		if c.quantizer != nil {
			e.Number = c.quantizer.Decode(code)
		} else {
			e.Number = c.field.Coding.Decode(code)
		}
	}
	return true
}

// rows encodes a whole list. If it cannot, it leaves the Writer as it was.
func (c *encoder) rows(t *table, list int) bool {
	before, cells, entries := *c.w, t.cells, c.p.Entries[:c.p.Entries[list].End]
	for at := list + 1; at < len(entries); at += 1 + len(cells) {
		if entries[at].End != at+1+len(cells) {
			*c.w = before
			return false
		}
		var word uint64
		record := entries[at+1:][:len(cells)]
		for i := range cells {
			cell, e := &cells[i], &record[i]
			if e.Field != cell.field || e.Code > cell.top {
				*c.w = before
				return false
			}
			if word |= e.Code << (cell.shift & 63); cell.closes > 0 {
				c.w.Uint(word, cell.closes)
				word = 0
			}
		}
	}
	return true
}
