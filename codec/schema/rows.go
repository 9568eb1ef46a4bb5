package schema

import (
	"fmt"
	"slices"

	"bitlens/codec"
)

// Rows encodes and decodes packets as flat slices of numbers: the first
// record's fields in order, then the second's, and so on. It is for a game
// that loads its layout at run time and has no use for a [Packet]'s tree and
// spans, which take most of the time. It is not safe for concurrent use.
type Rows struct {
	schema *Schema
	table  *table
	writer codec.Writer
}

// Rows returns a new [Rows], if the schema is one list that runs to the end of
// the packet, of records whose fields are all fixed-width numbers that are always sent.
func (s *Schema) Rows() (*Rows, error) {
	list := s.Root.Fields[0]
	if len(s.Root.Fields) > 1 || list.table == nil || !list.Repeat.toEnd() || list.Optional || list.If != nil {
		return nil, fmt.Errorf("%s is not a single list of fixed-width records with repeat: end; use a Packet", s.Name)
	}
	for _, f := range list.Fields {
		if _, whole := f.Coding.(Integer); whole && f.Bits > 53 {
			return nil, fmt.Errorf("%s has %d bits, and a float64 holds 53; use a Packet", f.Path, f.Bits)
		}
	}
	return &Rows{schema: s, table: list.table}, nil
}

// Encode writes whole records, and reports whether any value was out of its
// range. The bytes are valid until the next call.
func (r *Rows) Encode(values []float64) (data []byte, clamped bool, err error) {
	w, cells := &r.writer, r.table.cells
	if len(values)%len(cells) != 0 {
		return nil, false, fmt.Errorf("%d values are not a whole number of records of %d", len(values), len(cells))
	}
	w.Reset(r.schema.Order)
	for ; len(values) > 0; values = values[len(cells):] {
		var word uint64
		for i, v := range values[:len(cells)] {
			var code uint64
			c, outside := &cells[i], false
			if c.quantizer != nil {
				code, outside = c.quantizer.Encode(v)
			} else {
				code, outside = c.field.Coding.Encode(v)
			}
			if outside {
				clamped = true
			}
			if word |= code << (c.shift & 63); c.closes > 0 {
				w.Uint(word, c.closes)
				word = 0
			}
		}
	}
	align(w, r.schema.PadTo)
	return w.Bytes(), clamped, nil
}

// Decode appends the values of a packet to dst. If the packet does not fit, it
// returns dst as it was, and the error that [Schema.Decode] gives.
func (r *Rows) Decode(dst []float64, data []byte) ([]float64, error) {
	cells := r.table.cells
	count, rest := len(data)*8/r.table.bits, len(data)*8%r.table.bits
	if rest >= r.schema.PadTo || len(data) > maxPacket || count*(1+len(cells)) >= maxEntries {
		return r.decodeSlowly(dst, data)
	}
	var reader codec.Reader
	reader.Reset(data, r.schema.Order)
	all := slices.Grow(dst, count*len(cells))[:len(dst)+count*len(cells)]
	for values := all[len(dst):]; len(values) > 0; values = values[len(cells):] {
		var word uint64
		for i := range values[:len(cells)] {
			c := &cells[i]
			if c.opens > 0 {
				word = reader.Uint(c.opens)
			}
			switch code := word >> (c.shift & 63) & c.mask; {
			case code > c.top:
				return r.decodeSlowly(dst, data)
			case c.quantizer != nil:
				values[i] = c.quantizer.Decode(code)
			default:
				values[i] = c.field.Coding.Decode(code)
			}
		}
	}
	return all, nil
}

// decodeSlowly leaves a doubtful packet to the general decoder, which words the errors.
func (r *Rows) decodeSlowly(dst []float64, data []byte) ([]float64, error) {
	var p Packet
	if err := r.schema.Decode(&p, data); err != nil {
		return dst, err
	}
	for i := range p.Entries {
		if e := &p.Entries[i]; e.Kind == Value {
			dst = append(dst, e.Number)
		}
	}
	return dst, nil
}
