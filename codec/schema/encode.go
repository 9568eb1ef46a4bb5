package schema

import (
	"bytes"
	"fmt"
	"slices"

	"bitlens/codec"
)

// Encode writes the values of p, which was built or decoded. The bytes are
// valid until p is encoded again. Errors are of type [*PacketError].
//
// Relative fields take their baselines from h, which may be nil. Encode does
// not add to it: decode the bytes and pass that to [History.Resolve].
func (s *Schema) Encode(p *Packet, h *History) ([]byte, error) {
	p.sizes = p.sizes[:0]
	// A size comes before the group that it measures, so a pass that finds one
	// wrong is run again. Nested varint sizes take a pass for each level.
	for range maxNesting {
		p.resetValues(s)
		p.writer.Reset(s.Order)
		c := encoder{s: s, p: p, w: &p.writer, history: h, record: -1}
		if !c.members(s.Root, nil, -1, 0, len(p.Entries)) {
			return nil, c.err
		}
		if !c.again {
			align(c.w, s.PadTo)
			return c.w.Bytes(), nil
		}
	}
	return nil, &PacketError{Path: s.Name, Message: "the sizes of its groups depend on each other and never settle"}
}

// An encoder's methods return false once it has failed.
type encoder struct {
	s       *Schema
	p       *Packet
	w       *codec.Writer
	history *History
	record  int // the place in its list of the record being written
	pending []pendingSize
	sized   int // how many of p.sizes this pass has used
	again   bool
	err     *PacketError
}

// A pendingSize is a size field that was written before its group.
type pendingSize struct {
	field *Field
	slot  int // in Packet.sizes
}

func (c *encoder) fail(f *Field, parent int, format string, args ...any) bool {
	c.err = &PacketError{Path: c.path(parent, f), Bit: c.w.Len(), Message: fmt.Sprintf(format, args...)}
	return false
}

// path names a field. Built entries carry no place in their list, so it numbers them first.
func (c *encoder) path(parent int, f *Field) string {
	entries := c.p.Entries
	for i := range entries {
		if entries[i].Kind == List {
			for j, n := i+1, 0; j < entries[i].End; j, n = entries[j].End, n+1 {
				entries[j].Index = n
			}
		}
	}
	if parent >= 0 && entries[parent].Kind == List {
		return c.p.Path(parent)
	}
	return c.p.pathIn(parent, f.Name, -1)
}

// align writes zeros up to the next multiple of bits.
func align(w *codec.Writer, bits int) { zeros(w, (bits-w.Len()%bits)%bits) }

func zeros(w *codec.Writer, bits int) {
	for ; bits > 0; bits -= 64 {
		w.Uint(0, min(bits, 64))
	}
}

// members writes a group from the entries in [next, end).
func (c *encoder) members(group *Field, taken *Case, parent, next, end int) bool {
	entries := c.p.Entries[:end]
	for _, f := range group.Fields {
		if f.plain && next < end {
			if e := &entries[next]; e.Field == f && e.Code <= f.Top {
				c.w.Uint(e.Code, f.Bits)
				next++
				continue
			}
		}
		next = skipLayout(entries, next)
		given := -1
		if next < end && entries[next].Field == f {
			given, next = next, entries[next].End
		}
		if !c.field(f, taken, parent, given, next, end) {
			return false
		}
	}
	if next = skipLayout(entries, next); next < end {
		return c.fail(entries[next].Field, parent, "was added twice, or out of the schema's order")
	}
	return true
}

// skipLayout passes over what a decoded packet holds besides values.
func skipLayout(entries []Entry, i int) int {
	for i < len(entries) && slices.Contains([]Kind{Presence, DeltaFlag, Padding, Unread}, entries[i].Kind) {
		i++
	}
	return i
}

// field writes f from entry given, or from nothing if that is -1. Its later
// siblings are in [next, end).
func (c *encoder) field(f *Field, taken *Case, parent, given, next, end int) bool {
	present, err := c.p.allowed(f, taken)
	if err != nil {
		return c.fail(f, parent, "%v", err)
	}
	if !present && given >= 0 && !c.p.Lenient && f.Shape != Computed && !f.hasTwin(taken) {
		return c.fail(f, parent, "has a value, but its if, case or mask leaves it out; remove the value, or change the fields before it")
	}
	if present && f.Optional {
		present = given >= 0
		c.w.Bool(present)
	}
	switch {
	case !present:
		c.p.forget(f)
		return true
	case f.Repeat != nil:
		return c.list(f, parent, given)
	case f.Type == "mask":
		return c.code(f, parent, c.mask(f, given, next, end))
	case f.Counts != nil:
		return c.count(f, parent, given, next)
	}
	return c.value(f, parent, given)
}

// hasTwin tells whether the case that was taken has a field of f's name. JSON
// cannot say which of them it means, so it gives the value to both.
func (f *Field) hasTwin(taken *Case) bool {
	return f.Case != taken && slices.ContainsFunc(f.Parent.Fields, func(g *Field) bool {
		return g.Case == taken && g.Name == f.Name
	})
}

func (c *encoder) list(f *Field, parent, given int) bool {
	if !f.Repeat.toEnd() {
		want, err := c.p.eval("repeat", f.Repeat)
		if err != nil {
			return c.fail(f, parent, "%v", err)
		}
		if got := c.repeats(given); got != want {
			return c.fail(f, parent, "has %d items, but repeat: %s is %d", got, f.Repeat, want)
		}
	}
	if given < 0 || f.table != nil && c.rows(f.table, given) {
		return true
	}
	outer := c.record
	for i, n := given+1, 0; i < c.p.Entries[given].End; i, n = c.p.Entries[i].End, n+1 {
		if c.record = n; !c.value(f, given, i) {
			return false
		}
	}
	c.record = outer
	return true
}

func (c *encoder) value(f *Field, parent, given int) bool {
	switch {
	case f.Shape == Group:
		return c.group(f, parent, given)
	case f.Shape == Align:
		align(c.w, f.Bits)
		return true
	case f.Shape == Computed:
		v, err := c.p.eval("value", f.Value)
		c.p.values[f.Index] = v
		return err == nil || c.fail(f, parent, "%v", err)
	case given < 0 && f.Const != nil:
		return c.code(f, parent, *f.Const)
	case given < 0 || c.p.Entries[given].Kind == Unresolved:
		return c.fail(f, parent, "has no value; give it one")
	case f.Shape == Data:
		return c.data(f, parent, c.p.Bytes(&c.p.Entries[given]))
	case f.Relative != nil:
		return c.relative(f, parent, c.p.Entries[given].Code)
	}
	return c.code(f, parent, c.p.Entries[given].Code)
}

func (c *encoder) group(f *Field, parent, given int) bool {
	taken, err := c.p.branch(f)
	if err != nil {
		return c.fail(f, parent, "%v", err)
	}
	start, self, next, end := c.w.Len(), parent, 0, 0
	if given >= 0 {
		self, next, end = given, given+1, c.p.Entries[given].End
	}
	if !c.members(f, taken, self, next, end) {
		return false
	}
	return f.Size == nil || c.fill(f, parent, start)
}

// fill pads a sized group, begun at the bit start, to its size.
func (c *encoder) fill(f *Field, parent, start int) bool {
	zeros(c.w, -(c.w.Len()-start)&7)
	got := int64(c.w.Len()-start) / 8
	if i := slices.IndexFunc(c.pending, func(s pendingSize) bool { return s.field == f.Size.Field }); i >= 0 {
		slot := &c.p.sizes[c.pending[i].slot]
		c.again, *slot = c.again || *slot != got, got
		c.pending = slices.Delete(c.pending, i, i+1)
		return true
	}
	want, ok := c.size(f, parent, got)
	zeros(c.w, int(want-got)*8)
	return ok
}

// size returns the bytes that a field must fill, which may be more than it has.
func (c *encoder) size(f *Field, parent int, got int64) (int64, bool) {
	if f.Size.toEnd() {
		return got, true
	}
	want, err := c.p.eval("size", f.Size)
	switch {
	case err != nil:
		return got, c.fail(f, parent, "%v", err)
	case want > maxPacket-int64(c.w.Len()/8):
		return got, c.fail(f, parent, "size: %s is %d, past the limit of %d MiB for a packet", f.Size, want, maxPacket>>20)
	case got > want || got < want && f.Shape == Data && f.Terminator < 0:
		return got, c.fail(f, parent, "has %d bytes, but size: %s is %d", got, f.Size, want)
	}
	return want, true
}

func (c *encoder) data(f *Field, parent int, data []byte) bool {
	size := int64(len(data)) + truth(f.Terminator >= 0)
	if f.Terminator >= 0 && bytes.IndexByte(data, byte(f.Terminator)) >= 0 {
		return c.fail(f, parent, "holds its own terminator, byte %d; remove that", f.Terminator)
	}
	if f.Size != nil {
		var ok bool
		if size, ok = c.size(f, parent, int64(len(data))); !ok {
			return false
		}
	}
	for _, b := range data {
		c.w.Uint(uint64(b), 8)
	}
	for range size - int64(len(data)) {
		c.w.Uint(uint64(f.Terminator), 8)
	}
	return true
}

func (c *encoder) code(f *Field, parent int, code uint64) bool {
	if code > f.Top || f.Const != nil && code != *f.Const {
		return c.fail(f, parent, "%s", f.refusal(code))
	}
	if f.Varint != 0 {
		c.w.Varint(f.Varint, code)
	} else {
		c.w.Uint(f.ordered(code), f.Bits)
	}
	c.p.remember(f, code)
	return true
}

// relative writes a difference if there is a baseline and it fits, else the whole code.
func (c *encoder) relative(f *Field, parent int, code uint64) bool {
	r := f.Relative
	baseline, err := c.p.eval("baseline", r.Baseline)
	if err != nil {
		return c.fail(f, parent, "%v", err)
	}
	entity := int64(c.record)
	if f.id != nil {
		entity = c.p.values[f.id.Index]
	}
	seq := c.s.Seq
	base, known := c.history.code(c.history.earlier(seq, c.p.values[seq.Index], baseline), f, entity)
	difference := codec.Signed(code-base, f.Bits)
	fits := known && code <= f.Top && codec.Signed(uint64(difference), r.Bits) == difference
	if r.Flag {
		c.w.Bool(fits)
	}
	switch {
	case fits:
		c.w.Int(difference, r.Bits)
		return true
	case r.Flag:
		return c.code(f, parent, code)
	case known:
		return c.fail(f, parent, "differs from packet %d by %d codes, too many for %d bits; widen relative.bits or add flag: true", baseline, difference, r.Bits)
	}
	return c.fail(f, parent, "has no value in packet %d to differ from; send that first, or add flag: true under relative", baseline)
}
