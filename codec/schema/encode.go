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
	for range maxPasses {
		p.start(s)
		p.writer.Reset(s.Order)
		c := encoder{s: s, p: p, w: &p.writer, history: h, record: -1}
		if !c.members(s.program.Body, -1, 0, len(p.Entries)) {
			return nil, c.err
		}
		if !c.again {
			align(c.w, s.PadTo)
			return c.w.Bytes(), nil
		}
	}
	return nil, &PacketError{Path: s.Name, Message: "the sizes of its groups depend on each other and never settle"}
}

const maxPasses = 64 // no schema nests deeper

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

// members writes the steps of a group from the entries in [next, end).
func (c *encoder) members(steps []*Step, parent, next, end int) bool {
	next, ok := c.run(steps, steps, parent, next, end)
	if ok {
		next, ok = c.skip(steps, parent, next, end)
	}
	return ok && (next == end || c.fail(c.p.Entries[next].Field, parent, "was added twice, or out of the schema's order"))
}

// run writes some of the steps that a group has taken, and returns the entry after theirs.
func (c *encoder) run(steps, taken []*Step, parent, next, end int) (int, bool) {
	entries, ok := c.p.Entries[:end], true
	for i := 0; ok && i < len(steps); i++ {
		s, given := steps[i], -1
		if s.Op == OpWord {
			if word, whole := s.pack(entries[next:]); whole {
				c.w.Uint(word, s.Bits)
				next += len(s.Body)
			} else {
				next, ok = c.run(s.Body, taken, parent, next, end)
			}
			continue
		}
		if next < end && (entries[next].Field != s.Field || entries[next].Kind != Value) {
			next, ok = c.skip(taken, parent, next, end)
		}
		if next < end && entries[next].Field == s.Field {
			given, next = next, entries[next].End
		}
		ok = ok && c.step(s, parent, given, next, end)
	}
	return next, ok
}

// skip passes over what a decoded packet holds besides values, and over the values of cases that were not taken.
func (c *encoder) skip(taken []*Step, parent, next, end int) (int, bool) {
	for ; next < end; next = c.p.Entries[next].End {
		switch e := &c.p.Entries[next]; {
		case e.Kind == Presence || e.Kind == DeltaFlag || e.Kind == Padding || e.Kind == Unread:
		case e.Field.Case == nil || len(taken) > 0 && e.Field.Case == taken[0].Field.Case:
			return next, true
		case !hasTwin(e.Field, taken) && !c.leaveOut(e.Field, parent):
			return next, false
		}
	}
	return next, true
}

// hasTwin tells whether the case that was taken has a field of f's name. JSON
// cannot say which of them it means, so it gives the value to both.
func hasTwin(f *Field, taken []*Step) bool {
	return len(taken) > 0 && slices.ContainsFunc(f.Parent.Fields, func(g *Field) bool {
		return g.Case == taken[0].Field.Case && g.Name == f.Name
	})
}

// leaveOut fails for a value that would be lost.
func (c *encoder) leaveOut(f *Field, parent int) bool {
	return c.p.Lenient || f.Shape == Computed ||
		c.fail(f, parent, "has a value, but its if, case or mask leaves it out; remove the value, or change the fields before it")
}

// step writes from entry given, or from nothing if that is -1. The field's later
// siblings are in [next, end).
func (c *encoder) step(s *Step, parent, given, next, end int) bool {
	switch f := s.Field; {
	case s.plain != nil:
		return c.step(s.plain, parent, given, next, end) && c.expect(f, parent)
	case s.Op == OpIf && s.Gate != nil && masksIn(c.p, f):
		return c.step(s.Body[0], parent, given, next, end)
	case s.Op == OpIf && s.Expr.looks: // it is there if it has a value
		return given < 0 || c.step(s.Body[0], parent, given, next, end)
	case s.Op == OpIf:
		if v, ok := c.eval(f, "if", s.Expr, parent); v == 0 {
			return ok && (given < 0 || c.leaveOut(f, parent))
		}
		return c.step(s.Body[0], parent, given, next, end)
	case s.Op == OpFlag:
		c.w.Bool(given >= 0)
		return given < 0 || c.step(s.Body[0], parent, given, next, end)
	case s.Op == OpRepeat || s.Op == OpUntil:
		return c.list(s, parent, given)
	case s.Op == OpGroup || s.Op == OpSwitch:
		return c.group(s, parent, given)
	case s.Op == OpAlign:
		align(c.w, f.Bits)
		return true
	case s.Op == OpCompute:
		v, ok := c.eval(f, "value", s.Expr, parent)
		c.p.remember(f, uint64(v))
		return ok
	case s.Origin == Presents:
		return c.code(f, parent, c.mask(s, given, next, end))
	case s.Origin == Length:
		return c.count(f, parent, given, next)
	case s.Origin == Constant && given < 0:
		return c.code(f, parent, *f.Const)
	case given < 0 || c.p.Entries[given].Kind == Unresolved:
		return c.fail(f, parent, "has no value; give it one")
	case s.Op == OpData:
		return c.data(s, parent, c.p.Bytes(&c.p.Entries[given]))
	case s.Op == OpDifference || s.Op == OpChange:
		return c.difference(s, parent, c.p.Entries[given].Code)
	default:
		return c.code(f, parent, c.p.Entries[given].Code)
	}
}

func (c *encoder) eval(f *Field, key string, e *Expr, parent int) (int64, bool) {
	if e.looks {
		return 0, c.fail(f, parent, "%s: %s looks at bytes that are not written yet, so it can only be decoded", key, e)
	}
	v, err := c.p.eval(key, e)
	return v, err == nil || c.fail(f, parent, "%v", err)
}

func (c *encoder) expect(f *Field, parent int) bool {
	if f.expect == nil || f.expect.looks {
		return true
	}
	v, ok := c.eval(f, "expect", f.expect, parent)
	return ok && (v != 0 || c.fail(f, parent, "expect: %s does not hold", f.expect))
}

// until checks that a list ends where a reader will take it to.
func (c *encoder) until(s *Step, list, place int, last bool) bool {
	if s.Op != OpUntil || s.Expr.looks {
		return true
	}
	v, ok := c.eval(s.Field, "until", s.Expr, list)
	return ok && (v != 0 == last || c.fail(s.Field, list, "until: %s must hold for the last item and no other, and item %d breaks that", s.Expr, place))
}

func (c *encoder) list(s *Step, parent, given int) bool {
	if s.Op == OpUntil && c.repeats(given) == 0 {
		return c.fail(s.Field, parent, "has no items; give it at least the one that ends it")
	} else if s.Op == OpRepeat && s.Expr != nil {
		want, ok := c.eval(s.Field, "repeat", s.Expr, parent)
		if got := c.repeats(given); !ok || got != want {
			return ok && c.fail(s.Field, parent, "has %d items, but repeat: %s is %d", got, s.Expr, want)
		}
	}
	if given < 0 || s.words && c.records(s, given) {
		return true
	}
	outer := c.record
	for i, n := given+1, 0; i < c.p.Entries[given].End; i, n = c.p.Entries[i].End, n+1 {
		c.p.forget(s)
		if c.record = n; !c.step(s.Body[0], given, i, 0, 0) || !c.until(s, given, n, c.p.Entries[i].End == c.p.Entries[given].End) {
			return false
		}
	}
	c.record = outer
	return true
}

func (c *encoder) group(s *Step, parent, given int) bool {
	if s.Op == OpSwitch && s.Expr.looks {
		_, ok := c.eval(s.Field, "switch", s.Expr, parent)
		return ok
	}
	members, err := c.p.members(s)
	if err != nil {
		return c.fail(s.Field, parent, "%v", err)
	}
	start, self, next, end := c.w.Len(), parent, 0, 0
	if given >= 0 {
		self, next, end = given, given+1, c.p.Entries[given].End
	}
	return c.members(members, self, next, end) && (s.Size == nil || c.fill(s, parent, start))
}

// fill pads a sized group, begun at the bit start, to its size.
func (c *encoder) fill(s *Step, parent, start int) bool {
	zeros(c.w, -(c.w.Len()-start)&7)
	got := int64(c.w.Len()-start) / 8
	if i := slices.IndexFunc(c.pending, func(p pendingSize) bool { return p.field == s.Size.Field }); i >= 0 {
		slot := &c.p.sizes[c.pending[i].slot]
		c.again, *slot = c.again || *slot != got, got
		c.pending = slices.Delete(c.pending, i, i+1)
		return true
	}
	want, ok := c.size(s, parent, got)
	zeros(c.w, int(want-got)*8)
	return ok
}

// size returns the bytes that a field must fill, which may be more than it has.
func (c *encoder) size(s *Step, parent int, got int64) (int64, bool) {
	f := s.Field
	if s.Size.unstated() {
		return got, true
	}
	want, ok := c.eval(f, "size", s.Size, parent)
	switch {
	case !ok:
		return got, false
	case want > maxPacket-int64(c.w.Len()/8):
		return got, c.fail(f, parent, "size: %s is %d, past the limit of %d MiB for a packet", s.Size, want, maxPacket>>20)
	case got > want || got < want && f.Shape == Data && f.Terminator < 0:
		return got, c.fail(f, parent, "has %d bytes, but size: %s is %d", got, s.Size, want)
	}
	return want, true
}

func (c *encoder) data(s *Step, parent int, data []byte) bool {
	f := s.Field
	size := int64(len(data)) + truth(f.Terminator >= 0)
	if f.Terminator >= 0 && bytes.IndexByte(data, byte(f.Terminator)) >= 0 {
		return c.fail(f, parent, "holds its own terminator, byte %d; remove that", f.Terminator)
	}
	if f.chars != nil && slices.ContainsFunc(data, func(b byte) bool { return !f.chars[b] }) {
		return c.fail(f, parent, "holds a byte that is not among its chars; remove that")
	}
	if c.p.rememberText(f, data); s.Size != nil {
		var ok bool
		if size, ok = c.size(s, parent, int64(len(data))); !ok {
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
	switch {
	case f.Classes != nil:
		if !c.classed(f, parent, code) {
			return false
		}
	case f.Varint != 0:
		c.w.Varint(f.Varint, code)
	case f.width != nil:
		width, ok := c.eval(f, "bits", f.width, parent)
		if !ok || width < 0 || width > 64 || !fitsBits(code, int(width), f.Min < 0) {
			return ok && c.fail(f, parent, "does not fit, as bits: %s is %d", f.width, width)
		}
		c.w.Uint(code&ones(int(width)), int(width))
	default:
		c.w.Uint(f.ordered(code), f.Bits)
	}
	c.p.remember(f, code)
	return true
}

func fitsBits(code uint64, bits int, signed bool) bool {
	if signed && bits > 0 {
		return codec.Signed(code, bits) == int64(code)
	}
	return code <= ones(bits)
}

// difference writes a difference if there is a baseline and it fits, else the whole code.
func (c *encoder) difference(s *Step, parent int, code uint64) bool {
	f, r := s.Field, s.Field.Relative
	baseline, ok := c.eval(f, "baseline", s.Expr, parent)
	if !ok {
		return false
	}
	base, known := c.history.base(c.s, c.p, f, baseline, c.entity(f))
	difference := codec.Signed(code-base, f.Bits)
	if known && s.Op == OpChange {
		c.w.Varint(f.Varint, uint64(difference))
		return true
	}
	fits := known && code <= f.Top && fitsBits(uint64(difference), r.Bits, true)
	if s.Body != nil {
		c.w.Bool(fits)
	}
	switch {
	case fits:
		c.w.Int(difference, r.Bits)
		return true
	case s.Body != nil:
		return c.code(f, parent, code)
	case r.Last() && !known:
		return c.fail(f, parent, "has no last value to differ from; send a whole one first")
	case known:
		return c.fail(f, parent, "differs from packet %d by %d codes, too many for %d bits; widen relative.bits or add flag: true", baseline, difference, r.Bits)
	}
	return c.fail(f, parent, "has no value in packet %d to differ from; send that first, or add flag: true under relative", baseline)
}

// entity returns whose baseline a relative field uses.
func (c *encoder) entity(f *Field) int64 {
	entity := int64(c.record)
	if owner := f.Entity(); owner != nil {
		entity, _ = key(owner.entity.id, c.p.values, nil) // a reader reports an id that cannot be worked out
	} else if f.id != nil {
		entity = c.p.values[f.id.slot]
	}
	return entity
}
