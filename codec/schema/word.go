package schema

import (
	"slices"

	"bitlens/codec"
)

// This file moves plain codes a word at a time. It takes only what is in good
// order, and leaves every error to the steps of the word's Body.

// A cell is a field's place in its word.
type cell struct {
	field      *Field
	quantizer  *codec.Quantizer // the field's Coding, if it is one: calls through this are inlined
	bit, width int
	mask, top  uint64
	shift      uint
}

// join adds a code to the end of a word.
func (w *Step) join(code *Step, order codec.Order) {
	f := code.Field
	w.Body = append(w.Body, code)
	w.cells = append(w.cells, cell{field: f, quantizer: f.quantizer, bit: w.Bits, width: f.Bits, mask: ones(f.Bits), top: f.Top})
	w.Bits += f.Bits
	for i := range w.cells {
		c := &w.cells[i]
		if w.Body[i].Shift = c.bit; order == codec.MSB {
			w.Body[i].Shift = w.Bits - c.bit - c.width
		}
		c.shift = uint(w.Body[i].Shift)
	}
}

// unpack fills in entries from index at, and tells whether every code is valid.
func (w *Step) unpack(word uint64, entries []Entry, at, parent, bit int) bool {
	cells := w.cells
	entries = entries[at:][:len(cells)]
	for i := range cells {
		c, e := &cells[i], &entries[i]
		code := word >> (c.shift & 63) & c.mask
		if code > c.top {
			return false
		}
		if e.Field != c.field { // in a reused packet it is often there, and storing a pointer is dear
			e.Field = c.field
		}
		e.Kind, e.Parent, e.End, e.Index = Value, parent, at+i+1, -1
		e.Bit, e.Width, e.Code = bit+c.bit, c.width, code
		if c.quantizer != nil {
			e.Number = c.quantizer.Decode(code)
		} else {
			e.Number = c.field.Coding.Decode(code)
		}
	}
	return true
}

// pack joins the codes of the first entries, if they are the word's own and valid.
func (w *Step) pack(entries []Entry) (word uint64, ok bool) {
	if len(entries) < len(w.cells) {
		return 0, false
	}
	for i := range w.cells {
		c, e := &w.cells[i], &entries[i]
		if e.Field != c.field || e.Code > c.top {
			return 0, false
		}
		word |= e.Code << (c.shift & 63)
	}
	return word, true
}

func (d *decoder) word(w *Step, parent int) bool {
	if at, r := len(d.p.Entries), d.r; w.Bits <= d.left() {
		entries := slices.Grow(d.p.Entries, len(w.cells))[:at+len(w.cells)]
		if w.unpack(r.Uint(w.Bits), entries, at, parent, d.r.Pos()) {
			d.p.Entries = entries
			d.r.Skip(w.Bits)
			return true
		}
	}
	return d.run(w.Body, parent)
}

// A part is a word or a group of a record that holds nothing else. Its numbers count entries from the record's own.
type part struct {
	step              *Step
	parent, end, bits int
}

// flatten lists a group and all in it, in wire order. It fails if anything but words and such groups is there.
func flatten(group *Step, parent int, parts []part, entries int) (_ []part, end int, ok bool) {
	if group.Op != OpGroup || group.Size != nil || group.plain != nil || len(group.Body) == 0 {
		return nil, 0, false
	}
	self, end := len(parts), entries+1
	parts = append(parts, part{step: group, parent: parent, bits: group.MinBits()})
	for _, member := range group.Body {
		if member.Op == OpWord {
			parts, end = append(parts, part{step: member, parent: entries}), end+len(member.cells)
		} else if parts, end, ok = flatten(member, entries, parts, end); !ok {
			return nil, 0, false
		}
	}
	parts[self].end = end
	return parts, end, true
}

// records decodes up to count records of words into the list that was just opened, and returns how many.
func (d *decoder) records(s *Step, list int, count int64) int {
	at, stride := len(d.p.Entries), s.parts[0].end
	n := int(min(count, int64(min(d.left()/s.Bits, max(0, maxEntries-at)/stride))))
	entries := slices.Grow(d.p.Entries, n*stride)[:at+n*stride]
	r, parts := d.r, s.parts[1:]
rows:
	for i := range n {
		e, next := &entries[at], at+1
		e.Field, e.Kind, e.Parent, e.End, e.Index = s.Field, Record, list, at+stride, i
		e.Bit, e.Width, e.Code, e.Number = r.Pos(), s.Bits, 0, 0
		for j := range parts {
			part := &parts[j]
			if w, bit := part.step, r.Pos(); w.cells == nil {
				entries[next] = Entry{Field: w.Field, Kind: Record, Parent: at + part.parent, End: at + part.end, Index: -1, Bit: bit, Width: part.bits}
				next++
			} else if w.unpack(r.Uint(w.Bits), entries, next, at+part.parent, bit) {
				next += len(w.cells)
			} else {
				n = i
				break rows
			}
		}
		at = next
	}
	d.p.Entries = entries[:at]
	d.r.Skip(n * s.Bits)
	return n
}

// records encodes a whole list of records of words. If it cannot, it leaves the Writer as it was.
func (c *encoder) records(s *Step, list int) bool {
	before, entries, words := *c.w, c.p.Entries[:c.p.Entries[list].End], s.Body[0].Body
	for at := list + 1; at < len(entries); {
		end := entries[at].End
		at++
		for _, w := range words {
			word, ok := w.pack(entries[at:end])
			if !ok {
				*c.w = before
				return false
			}
			c.w.Uint(word, w.Bits)
			at += len(w.cells)
		}
		if at != end {
			*c.w = before
			return false
		}
	}
	return true
}
