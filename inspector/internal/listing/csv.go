package listing

import (
	"encoding/hex"
	"strconv"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/flow"
)

// A csvFormat prints a row for each innermost record, with the fields around it.
type csvFormat struct {
	header  []byte
	columns []column
	schema  *schema.Schema
	// entries holds, by Field.Index, the entry that the current row shows, or 0
	// for none. They count from 1.
	entries []int
	// What stands before and after the fields, in every row of the current packet.
	before, after []byte
}

func newCSVFormat(s *schema.Schema) *csvFormat {
	f := &csvFormat{header: []byte("n,time,src,dst,"), schema: s}
	if s == nil {
		f.header = append(f.header, "hex,"...)
	} else {
		f.columns, f.entries = columnsOf(s), make([]int, len(s.Fields))
	}
	for _, c := range f.columns {
		f.header = append(appendText(f.header, c.name), ',')
	}
	f.header = append(f.header, "error\n"...)
	return f
}

func (f *csvFormat) print(out *output, p *flow.Message) {
	b := appendEnvelopeCells(f.before[:0], p)
	if f.schema == nil {
		b = append(hex.AppendEncode(b, p.Data), ',')
	}
	f.before, f.after = b, append(appendText(f.after[:0], errorCell(p)), '\n')
	if p.Schema == f.schema {
		f.printScope(out, &p.Values, 0, len(p.Values.Entries))
	} else {
		f.printRow(out, &p.Values)
	}
}

func (f *csvFormat) heading() []byte { return f.header }

// appendEnvelopeCells writes n, time, src and dst, each with its comma.
func appendEnvelopeCells(b []byte, p *flow.Message) []byte {
	b = append(strconv.AppendInt(b, int64(p.N), 10), ',')
	if p.Timed {
		b = appendTime(b, p.Time)
	}
	b = p.Src.AppendTo(append(b, ','))
	return append(p.Dst.AppendTo(append(b, ',')), ',')
}

func errorCell(p *flow.Message) string {
	if p.Has(flow.Failed) && p.Has(flow.Cut) {
		return p.Explain(flow.Failed) + "; " + p.Explain(flow.Cut)
	}
	return p.Explain(flow.Failed) + p.Explain(flow.Cut)
}

// printScope prints the rows of a packet or a record: one for each record
// inside it, or else one of its own.
func (f *csvFormat) printScope(out *output, p *schema.Packet, from, to int) {
	if !f.takeValues(p, from, to) {
		f.printRow(out, p)
	} else {
		for i := from; i < to; i++ {
			if list := &p.Entries[i]; list.Kind == schema.List {
				for at := i + 1; at < list.End && list.Field.Shape == schema.Group; at = p.Entries[at].End {
					f.printScope(out, p, at+1, p.Entries[at].End)
				}
				i = list.End - 1
			}
		}
	}
	for i := from; i < to; i++ {
		if e := &p.Entries[i]; e.Field != nil {
			if f.entries[e.Field.Index] = 0; e.Kind == schema.List {
				i = e.End - 1
			}
		}
	}
}

// takeValues puts a scope's own values in the row, and tells whether it holds records.
func (f *csvFormat) takeValues(p *schema.Packet, from, to int) (nested bool) {
	for i := from; i < to; i++ {
		switch e := &p.Entries[i]; e.Kind {
		case schema.Value:
			f.entries[e.Field.Index] = i + 1
		case schema.List:
			f.entries[e.Field.Index] = i + 1
			nested = nested || e.Field.Shape == schema.Group && e.End > i+1
			i = e.End - 1
		}
	}
	return nested
}

func (f *csvFormat) printRow(out *output, p *schema.Packet) {
	b := out.buf
	b = append(b, f.before...)
	for i := range f.columns {
		c := &f.columns[i]
		if at := f.entries[c.field.Index]; at > 0 {
			b = appendCell(b, c, p, at-1)
		}
		b = append(b, ',')
	}
	b = append(b, f.after...)
	out.buf = b
	out.spill()
}
