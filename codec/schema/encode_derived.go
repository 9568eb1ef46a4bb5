package schema

import "slices"

// This file works out masks, counts and sizes from the values that follow them.

// mask sets the bits of the fields that have values, and keeps any given bits that no field claims.
func (c *encoder) mask(s *Step, given, next, end int) (code uint64) {
	if given >= 0 {
		code = c.p.Entries[given].Code & s.Spare
	}
	for i := next; i < end; i = c.p.Entries[i].End {
		if member := c.p.Entries[i].Field; member != nil && member.Mask == s.Field {
			code |= 1 << member.MaskBit
		}
	}
	return code
}

// count writes a field that gives the length of a later one.
func (c *encoder) count(f *Field, parent, given, next int) bool {
	end := len(c.p.Entries)
	for at := parent; at >= 0; at = c.p.Entries[at].Parent {
		if c.p.Entries[at].Field == f.Record() {
			end = c.p.Entries[at].End
			break
		}
	}
	for i := next; i < end; i++ {
		if length, ok := c.length(f, i); ok {
			code, fits := f.Coding.(Integer).codeOf(length)
			if !fits && length == 0 && c.p.Entries[i].Kind == Record {
				code, fits = 0, true // a first guess, which the next pass corrects
			}
			if !fits {
				return c.fail(f, parent, "would be %d, and holds %s; send less or widen it", length, f.Coding.(Integer).span())
			}
			return c.code(f, parent, code)
		}
	}
	if given < 0 {
		code, _ := f.Coding.Encode(0)
		return c.code(f, parent, code)
	}
	return c.code(f, parent, c.p.Entries[given].Code)
}

// length returns what entry i needs the field counter to be, if it depends on it.
func (c *encoder) length(counter *Field, i int) (n int64, ok bool) {
	e := &c.p.Entries[i]
	switch f := e.Field; {
	case !slices.Contains(counter.Counts, f):
	case e.Kind == List && f.Repeat.Field == counter:
		return c.repeats(i), true
	case f.Size == nil || f.Size.Field != counter:
	case e.Kind == Value:
		return int64(e.Number) + truth(f.Terminator >= 0), true
	case e.Kind == Record:
		if c.sized == len(c.p.sizes) {
			c.p.sizes = append(c.p.sizes, 0)
		}
		c.pending = append(c.pending, pendingSize{counter, c.sized})
		c.sized++
		return c.p.sizes[c.sized-1], true
	}
	return 0, false
}

func (c *encoder) repeats(list int) (n int64) {
	if list >= 0 {
		for i := list + 1; i < c.p.Entries[list].End; i = c.p.Entries[i].End {
			n++
		}
	}
	return n
}
