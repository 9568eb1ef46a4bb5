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
	list   *Step
	writer codec.Writer
}

// Rows returns a new [Rows], if the schema is one list that runs to the end of
// the packet, of records whose fields are all fixed-width numbers that are always sent.
func (s *Schema) Rows() (*Rows, error) {
	list := s.program.Body[0]
	if len(s.program.Body) > 1 || !list.words || list.Expr != nil {
		return nil, fmt.Errorf("%s is not a single list of fixed-width records with repeat: end; use a Packet", s.Name)
	}
	for _, f := range list.Field.Fields {
		if _, whole := f.Coding.(Integer); whole && f.Bits > 53 {
			return nil, fmt.Errorf("%s has %d bits, and a float64 holds 53; use a Packet", f.Path, f.Bits)
		}
	}
	return &Rows{schema: s, list: list}, nil
}

// Encode writes whole records, and reports whether any value was out of its
// range. The bytes are valid until the next call.
func (r *Rows) Encode(values []float64) (data []byte, clamped bool, err error) {
	w, columns := &r.writer, len(r.list.Field.Fields)
	if len(values)%columns != 0 {
		return nil, false, fmt.Errorf("%d values are not a whole number of records of %d", len(values), columns)
	}
	w.Reset(r.schema.Order)
	for words := r.list.Body[0].Body; len(values) > 0; {
		for _, s := range words {
			var word uint64
			cells := s.cells
			for i, v := range values[:len(cells)] {
				var code uint64
				c, outside := &cells[i], false
				if c.quantizer != nil {
					code, outside = c.quantizer.Encode(v)
				} else {
					code, outside = c.field.Coding.Encode(v)
				}
				if word |= code << (c.shift & 63); outside {
					clamped = true
				}
			}
			w.Uint(word, s.Bits)
			values = values[len(cells):]
		}
	}
	align(w, r.schema.PadTo)
	return w.Bytes(), clamped, nil
}

// Decode appends the values of a packet to dst. If the packet does not fit, it
// returns dst as it was, and the error that [Schema.Decode] gives.
func (r *Rows) Decode(dst []float64, data []byte) ([]float64, error) {
	columns, words := len(r.list.Field.Fields), r.list.Body[0].Body
	count, rest := len(data)*8/r.list.Bits, len(data)*8%r.list.Bits
	if rest >= r.list.Padding || len(data) > maxPacket || count*(1+columns) >= maxEntries {
		return r.decodeSlowly(dst, data)
	}
	var reader codec.Reader
	reader.Reset(data, r.schema.Order)
	all := slices.Grow(dst, count*columns)[:len(dst)+count*columns]
	for values := all[len(dst):]; len(values) > 0; {
		for _, s := range words {
			word, cells := reader.Uint(s.Bits), s.cells
			for i := range values[:len(cells)] {
				switch c, code := &cells[i], word>>(cells[i].shift&63)&cells[i].mask; {
				case code > c.top:
					return r.decodeSlowly(dst, data)
				case c.quantizer != nil:
					values[i] = c.quantizer.Decode(code)
				default:
					values[i] = c.field.Coding.Decode(code)
				}
			}
			values = values[len(cells):]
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
