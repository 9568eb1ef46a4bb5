package schema

import (
	"errors"
	"fmt"
	"math/bits"

	"bitlens/codec"
)

// This file reads the steps that are one value each.

func (d *decoder) varying(s *Step, parent, index int) bool {
	f := s.Field
	width, ok := d.amount(f, "bits", s.Expr, parent, index)
	if ok && width > 64 {
		return d.fail(f, parent, index, fmt.Sprintf("bits: %s is %d, above 64", s.Expr, width))
	}
	if !ok || !d.need(f, parent, index, int(width)) {
		return false
	}
	e := d.take(f, Value, parent, index, int(width))
	if f.Min < 0 && width > 0 {
		e.Code = uint64(codec.Signed(e.Code, int(width)))
	}
	return d.accept(e)
}

func (d *decoder) code(f *Field, parent, index int) bool {
	var e *Entry
	if f.Varint != 0 {
		start := d.r.Pos()
		code := d.r.Varint(f.Varint)
		var fault *codec.Error
		if err := d.r.Err(); err != nil || d.left() < 0 {
			if errors.As(err, &fault) && fault.Bit == start && d.end-start >= 8 {
				return d.fail(f, parent, index, fault.Message)
			}
			d.wants(true, d.left()+8)
			return d.fail(f, parent, index, fmt.Sprintf("the varint does not end in the %d bits left", d.end-start))
		}
		e = d.p.push(f, Value, parent, index, start, d.r.Pos()-start)
		e.Code = code
	} else {
		if !d.need(f, parent, index, f.Bits) {
			return false
		}
		e = d.take(f, Value, parent, index, f.Bits)
		e.Code = f.ordered(e.Code)
	}
	return d.accept(e)
}

// accept checks a code that has been read, and works out its value.
func (d *decoder) accept(e *Entry) bool {
	f := e.Field
	if e.Code > f.Top || f.Const != nil && e.Code != *f.Const {
		return d.invalid(e)
	}
	if f.Coding != nil {
		e.Number = f.Coding.Decode(e.Code)
	}
	d.p.remember(f, e.Code)
	return true
}

// ordered turns a code into what the bit stream holds, and back.
func (f *Field) ordered(code uint64) uint64 {
	if f.Swap {
		return bits.ReverseBytes64(code) >> (64 - f.Bits)
	}
	return code
}

func (d *decoder) invalid(e *Entry) bool {
	e.Kind = Invalid
	d.fail(e.Field, e.Parent, e.Index, e.Field.refusal(e.Code))
	d.err.Bit = e.Bit
	return false
}

// refusal says why a code is not valid.
func (f *Field) refusal(code uint64) string {
	if n, ok := f.Coding.(Integer); ok && f.Const != nil {
		return fmt.Sprintf("is %s, and must be %s", n.appendText(nil, code), n.appendText(nil, *f.Const))
	}
	return fmt.Sprintf("code %d is above the highest, %d", code, f.Top)
}

func (d *decoder) difference(s *Step, parent int) bool {
	f, r := s.Field, s.Field.Relative
	if s.Body != nil {
		if !d.need(f, parent, -1, 1) {
			return false
		}
		if d.take(f, DeltaFlag, parent, -1, 1).Code == 0 {
			return d.run(s.Body, parent)
		}
	}
	baseline, ok := d.eval(f, "baseline", s.Expr, parent, -1)
	if !ok || !d.need(f, parent, -1, r.Bits) {
		return false
	}
	delta := Delta{entry: len(d.p.Entries)}
	switch {
	case s.Op == OpDifference:
		delta.Difference = codec.Signed(d.take(f, Unresolved, parent, -1, r.Bits).Code, r.Bits)
	case d.code(f, parent, -1):
		e := &d.p.Entries[delta.entry]
		delta.Difference, e.Kind, e.Number = int64(e.Code), Unresolved, 0
	default:
		return false
	}
	if !r.Last() {
		delta.Baseline = uint64(baseline) & ones(d.p.schema.Seq.Bits)
	}
	d.p.deltas = append(d.p.deltas, delta)
	return true
}

func (d *decoder) data(s *Step, parent, index int) bool {
	f := s.Field
	size := d.left() / 8
	if s.Size != nil {
		var ok bool
		if size, ok = d.size(s, parent, index); !ok {
			return false
		}
	}
	if f.format != nil {
		if with := d.treeDecoder(f); with != nil {
			return d.tree(f, with, parent, index, size)
		}
	}
	start, offset := d.r.Pos(), len(d.p.blob)
	if f.Terminator < 0 && f.chars == nil {
		d.p.blob = append(d.p.blob, d.ahead(&d.p.trees.aligned, size)...)
	} else if taken, ended := d.text(f, size); f.chars != nil || s.Size == nil && ended {
		size = taken
	} else if s.Size == nil {
		d.wants(true, d.left()+8)
		return d.fail(f, parent, index, fmt.Sprintf("the string has no terminator in the %d bytes left", size))
	}
	d.r.Skip(8 * size)
	e := d.p.push(f, Value, parent, index, start, 8*size)
	e.Code, e.Number = uint64(offset), float64(len(d.p.blob)-offset)
	d.p.rememberText(f, d.p.blob[offset:])
	return true
}

// text copies a string out of the next size bytes, and returns how many it takes.
func (d *decoder) text(f *Field, size int) (taken int, ended bool) {
	for r := d.r; taken < size; taken++ {
		b := byte(r.Uint(8))
		if int(b) == f.Terminator {
			return taken + 1, true
		} else if f.chars != nil && !f.chars[b] {
			break
		}
		d.p.blob = append(d.p.blob, b)
	}
	return taken, false
}

// ahead returns the next bytes, which it copies to spare if they are not aligned.
func (d *decoder) ahead(spare *[]byte, size int) []byte {
	r := d.r
	if r.Pos()%8 == 0 {
		return d.bytes[r.Pos()/8:][:size]
	}
	for *spare = (*spare)[:0]; len(*spare) < size; {
		*spare = append(*spare, byte(r.Uint(8)))
	}
	return *spare
}
