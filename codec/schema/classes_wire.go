package schema

import (
	"math"
	"slices"

	"bitlens/codec"
)

// This file writes, reads and resolves fields that have classes.

// A Classed is how a field with classes was sent. Its one [Entry] spans the prefix and the numbers.
type Classed struct {
	Class *Class
	// Differences are from the class's base: one, or three for a quaternion.
	Differences [3]int64
	Baseline    uint64 // the sequence number of the earlier packet

	bases bases
	entry int
}

// bases has a code by Base, or noCode.
type bases [len(baseNames)]uint64

const noCode = math.MaxUint64

// Base returns the code of any base, used or not, if it is known. That of a
// relative field is known once the packet is resolved.
func (c *Classed) Base(b Base) (code uint64, ok bool) { return c.bases[b], c.bases[b] != noCode }

// Classed returns how entry i was sent if its field has classes, and otherwise nil.
func (p *Packet) Classed(i int) *Classed {
	if at, ok := slices.BinarySearchFunc(p.classed, i, func(c Classed, i int) int { return c.entry - i }); ok {
		return &p.classed[at]
	}
	return nil
}

// startClasses makes every field's previous code its highest.
func (p *Packet) startClasses(s *Schema) {
	p.previous = p.previous[:0]
	for _, f := range s.classed {
		p.previous = append(p.previous, f.Top)
	}
}

func (d *decoder) classed(s *Step, parent, index int) bool {
	f, start := s.Field, d.r.Pos()
	class := d.prefix(f)
	if class == nil {
		if d.left() < maxPrefix {
			d.wants(true, d.left()+1)
		}
		return d.fail(f, parent, index, "its next bits are the prefix of no class")
	}
	width := f.ClassBits(*class)
	if !d.need(f, parent, index, width) {
		return false
	}
	c := Classed{Class: class, bases: bases{0, noCode, noCode, noCode}, entry: len(d.p.Entries)}
	if s.Expr != nil {
		baseline, ok := d.eval(f, "baseline", s.Expr, parent, index)
		if !ok {
			return false
		}
		c.Baseline = uint64(baseline) & ones(d.p.schema.Seq.Bits)
	} else {
		c.bases[BasePrevious] = d.p.previous[f.classSlot]
	}
	e := d.p.push(f, Value, parent, index, start, width)
	if d.r.Skip(len(class.Prefix)); class.Whole {
		e.Code = d.r.Uint(f.Bits)
	} else {
		n, _, _ := codeParts(f)
		for i := range n {
			c.Differences[i] = class.Min + int64(d.r.Uint(class.Bits))
		}
		e.Code = uint64(c.Differences[0])
	}
	if d.p.classed = append(d.p.classed, c); class.Base != NoBase && s.Expr != nil {
		e.Kind, e.Code = Unresolved, 0
		return true
	} else if class.Base != NoBase {
		e.Code = movedCode(f, c.bases[BasePrevious], c.Differences)
	}
	d.p.previous[f.classSlot] = e.Code
	return d.accept(e)
}

// prefix returns the class whose prefix comes next, or nil, and reads nothing.
func (d *decoder) prefix(f *Field) *Class {
	r, order := d.r, d.p.schema.Order
	have := min(d.left(), maxPrefix)
	next := r.Uint(have)
	for i := range f.Classes {
		c := &f.Classes[i]
		n := len(c.Prefix)
		if n <= have && (order == codec.MSB && next>>(have-n) == c.prefix[1] || order != codec.MSB && next&ones(n) == c.prefix[0]) {
			return c
		}
	}
	return nil
}

// resolveClassed gives a relative field its bases, and its code if the one that it counts from is there.
func (h *History) resolveClassed(p *Packet, c *Classed, entity int64) {
	e := &p.Entries[c.entry]
	f := e.Field
	c.bases = h.bases(p.schema, p, f, int64(c.Baseline), entity)
	if base, known := c.Base(c.Class.Base); known && e.Kind == Unresolved {
		if e.Kind, e.Code = Value, movedCode(f, base, c.Differences); f.Coding != nil {
			e.Number = f.Coding.Decode(e.Code)
		}
	}
	if p.previous[f.classSlot] = e.Code; e.Kind != Value {
		p.previous[f.classSlot] = noCode
	}
}

// bases returns all that a relative field can count from. h may be nil.
func (h *History) bases(s *Schema, p *Packet, f *Field, baseline, entity int64) bases {
	b := bases{0, p.previous[f.classSlot], noCode, noCode}
	own := p.values[s.Seq.slot]
	earlier := h.earlier(s.Seq, own, baseline)
	if earlier == nil {
		return b
	}
	newer, known := h.code(earlier.pages, f, entity)
	if !known {
		return b
	}
	b[BaseBaseline] = newer
	if older, known := h.code(earlier.before, f, entity); known {
		if code, ok := predict(f, older, newer, earlier.age, int64(uint64(own-baseline)&ones(s.Seq.Bits))); ok {
			b[BasePrediction] = code
		}
	}
	return b
}

// classed writes a code in the first class that holds it.
func (c *encoder) classed(f *Field, parent int, code uint64) bool {
	from := bases{0, c.p.previous[f.classSlot], noCode, noCode}
	if f.Relative != nil {
		baseline, ok := c.eval(f, "baseline", f.Relative.Baseline, parent)
		if !ok {
			return false
		}
		from = c.history.bases(c.s, c.p, f, baseline, c.entity(f))
	}
	c.p.previous[f.classSlot] = code
	var differences [len(from)][3]int64
	var usable [len(from)]bool
	differences[NoBase][0], usable[NoBase] = int64(code), true
	for b := BasePrevious; b <= BasePrediction; b++ {
		if from[b] != noCode {
			differences[b], usable[b] = f.Differences(code, from[b])
		}
	}
	n, modulus, _ := codeParts(f)
	for i := range f.Classes {
		class := &f.Classes[i]
		numbers, holds := differences[class.Base], usable[class.Base]
		for k := 0; k < n && holds && !class.Whole; k++ {
			if numbers[k] -= class.Min; class.Base != NoBase {
				numbers[k] = wrapped(numbers[k], modulus)
			}
			holds = numbers[k]>>class.Bits == 0
		}
		if !holds {
			continue
		}
		if c.w.Uint(class.prefix[truth(c.s.Order == codec.MSB)], len(class.Prefix)); class.Whole {
			c.w.Uint(code, f.Bits)
			break
		}
		for _, number := range numbers[:n] {
			c.w.Uint(uint64(number), class.Bits)
		}
		break
	}
	return true
}
