package schema

import (
	"fmt"
	"math"

	"bitlens/codec"
)

// Decode reads data into p. On a [*PacketError], p holds all that was read
// before it, and the rest as Unread. Relative fields stay Unresolved until
// [History.Resolve].
func (s *Schema) Decode(p *Packet, data []byte) error {
	var d decoder
	if d.begin(s, p, data) {
		d.rest(-1)
		p.whole = true
		return nil
	}
	if left := len(data)*8 - d.claimed(); left > 0 {
		p.push(nil, Unread, -1, -1, len(data)*8-left, left)
	}
	return d.err
}

// measure returns the size of the message that data starts with, or else how
// many bytes it needs at least. Both are 0 if it does not fit.
func (s *Schema) measure(p *Packet, data []byte) (size, wants int) {
	var d decoder
	if d.begin(s, p, data) {
		size = (d.r.Pos() + s.PadTo - 1) / s.PadTo * s.PadTo / 8
		if size <= len(data) {
			return size, 0
		}
		return 0, size
	}
	return 0, (d.wanted + 7) / 8
}

// begin reads the fields of a packet.
func (d *decoder) begin(s *Schema, p *Packet, data []byte) bool {
	p.Reset()
	p.start(s)
	p.schema, d.p, d.bytes, d.end, d.padding = s, p, data, len(data)*8, s.PadTo
	d.r.Reset(data, s.Order)
	steps := s.program.Body
	if s.connected {
		if within := p.Context.within; within != nil && within.Within(s.Root) && !within.handsUp() {
			steps, d.padding = within.opening.members, 8
		}
		p.History.follow(p.Context)
	}
	if len(data) > maxPacket {
		return d.fail(s.Root.Fields[0], -1, -1, fmt.Sprintf("the packet is past the limit of %d MiB", maxPacket>>20))
	}
	return d.run(steps, -1)
}

var tooManyValues = fmt.Sprintf("the packet is past the limit of %d values", maxEntries)

// A decoder's methods return false once it has failed.
type decoder struct {
	p       *Packet
	r       codec.Reader
	bytes   []byte
	sized   int // how many sized groups it is in
	wanted  int // the bits that the packet would need, if it failed for want of them
	end     int // the bit at which the packet, or the sized group being read, ends
	padding int // fewer bits than this before end are padding
	empty   int // records of no width so far
	err     *PacketError
}

func (d *decoder) left() int { return d.end - d.r.Pos() }

// claimed returns the bit after the last span.
func (d *decoder) claimed() int {
	for i := len(d.p.Entries) - 1; i >= 0; i-- {
		if e := &d.p.Entries[i]; e.IsSpan() {
			return e.Bit + e.Width
		}
	}
	return 0
}

func (d *decoder) fail(f *Field, parent, index int, message string) bool {
	d.err = &PacketError{Path: d.p.pathIn(parent, f.Name, index), Bit: d.claimed(), Message: message}
	return false
}

// need checks that a field's next bits are there.
func (d *decoder) need(f *Field, parent, index, bits int) bool {
	return bits <= d.left() || d.short(f, parent, index, bits)
}

// wants notes that the packet ended too soon to hold so many more bits, if that is why it failed.
func (d *decoder) wants(short bool, bits int) {
	if short && d.sized == 0 {
		d.wanted = d.r.Pos() + bits
	}
}

func (d *decoder) short(f *Field, parent, index, bits int) bool {
	d.wants(true, bits)
	return d.fail(f, parent, index, fmt.Sprintf("needs %d bits, %d left", bits, d.left()))
}

// take reads a code of a width that is known to be there into a new entry.
func (d *decoder) take(f *Field, kind Kind, parent, index, width int) *Entry {
	e := d.p.push(f, kind, parent, index, d.r.Pos(), width)
	if width <= 64 {
		e.Code = d.r.Uint(width)
	} else {
		d.r.Skip(width)
	}
	return e
}

func (d *decoder) run(steps []*Step, parent int) bool {
	for _, s := range steps {
		if !d.step(s, parent, -1) {
			return false
		}
	}
	return true
}

// step reads what becomes a child of the entry parent, at an index if that is a list.
func (d *decoder) step(s *Step, parent, index int) bool {
	if s.plain != nil {
		first := len(d.p.Entries)
		return d.step(s.plain, parent, index) && d.afterwards(s.Field, first, parent, index)
	}
	switch f := s.Field; s.Op {
	case OpWord:
		return d.word(s, parent)
	case OpIf:
		if s.Gate != nil {
			return !masksIn(d.p, f) || d.step(s.Body[0], parent, index)
		}
		v, ok := d.eval(f, "if", s.Expr, parent, index)
		return ok && (v == 0 || d.step(s.Body[0], parent, index))
	case OpFlag:
		return d.need(f, parent, index, 1) && (d.take(f, Presence, parent, index, 1).Code == 0 || d.step(s.Body[0], parent, index))
	case OpRepeat, OpUntil:
		return d.list(s, parent)
	case OpVarying:
		return d.varying(s, parent, index)
	case OpGroup, OpSwitch:
		return d.group(s, parent, index)
	case OpData:
		return d.data(s, parent, index)
	case OpDifference, OpChange:
		return d.difference(s, parent)
	case OpClass:
		return d.classed(s, parent, index)
	case OpAlign:
		width := (f.Bits - d.r.Pos()%f.Bits) % f.Bits
		return d.need(f, parent, index, width) && d.take(f, Padding, parent, index, width) != nil
	case OpCompute:
		v, ok := d.eval(f, "value", s.Expr, parent, index)
		if ok {
			e := d.take(f, Value, parent, index, 0)
			e.Code, e.Number = uint64(v), s.Expr.float(v)
			d.p.remember(f, e.Code)
		}
		return ok
	default:
		return d.code(f, parent, index)
	}
}

func (d *decoder) list(s *Step, parent int) bool {
	f, count, ok := s.Field, int64(math.MaxInt64), true
	if s.Op == OpRepeat && s.Expr != nil {
		if count, ok = d.amount(f, "repeat", s.Expr, parent, -1); !ok {
			return false
		}
	}
	list, i := d.open(f, List, parent, -1), 0
	if s.parts != nil {
		i = d.records(s, list, count)
	}
	for ; ok && int64(i) < count && d.left() >= s.Padding; i++ {
		start := d.r.Pos()
		if d.p.forget(s); len(d.p.Entries) > maxEntries {
			ok = d.fail(f, list, i, tooManyValues)
		} else if ok = d.step(s.Body[0], list, i); ok && d.r.Pos() == start {
			if d.empty++; d.empty > maxEmptyRecords {
				ok = d.fail(f, list, i, fmt.Sprintf("the packet is past the limit of %d records of no width", maxEmptyRecords))
			}
		}
		if ok && s.Op == OpUntil {
			if done, evaluated := d.eval(f, "until", s.Expr, list, i); done != 0 || !evaluated {
				return d.close(list, evaluated)
			}
		}
	}
	return d.close(list, ok)
}

func (d *decoder) eval(f *Field, key string, e *Expr, parent, index int) (int64, bool) {
	d.look(e)
	v, err := d.p.eval(key, e)
	return v, err == nil || d.fail(f, parent, index, err.Error())
}

// look gives peek and left their values, if an expression reads them.
func (d *decoder) look(e *Expr) {
	if e == nil || !e.looks {
		return
	}
	next, b := int64(-1), d.p.schema.builtins
	if r := d.r; d.left() >= 8 {
		next = int64(r.Uint(8))
	}
	d.p.values[b.peek], d.p.values[b.left] = next, int64(d.left()/8)
	d.p.values[0] = 0
}

// afterwards does what the keys of a field say, once it has been read from an entry on.
func (d *decoder) afterwards(f *Field, first, parent, index int) bool {
	p := d.p
	if f.expect != nil {
		if v, ok := d.eval(f, "expect", f.expect, parent, index); v == 0 {
			if ok {
				d.fail(f, parent, index, fmt.Sprintf("expect: %s does not hold", f.expect))
				d.err.Bit = p.Entries[first].Bit
			}
			return false
		}
	}
	if f.sets != nil {
		p.values[f.sets.slot], p.set = f.operand(p.Entries[first].Code), append(p.set, f.sets)
	}
	if f.Role == "connection" {
		p.connection = int64(p.Entries[first].Code)
	}
	if f.opening != nil {
		if len(p.saved) > maxPacket/8 {
			return d.fail(f, parent, index, tooManyValues)
		}
		p.opened, p.saved = append(p.opened, opened{first, len(p.saved)}), append(p.saved, p.values...)
	}
	err := p.mention(f, first)
	return err == nil || d.fail(f, parent, index, err.Error())
}

// amount evaluates a count or a size.
func (d *decoder) amount(f *Field, key string, e *Expr, parent, index int) (int64, bool) {
	v, ok := d.eval(f, key, e, parent, index)
	if v < 0 {
		return 0, d.fail(f, parent, index, fmt.Sprintf("%s: %s is %d, below 0", key, e, v))
	}
	return v, ok
}

// size returns the bytes that a sized field takes, if they are there.
func (d *decoder) size(s *Step, parent, index int) (int, bool) {
	f := s.Field
	if s.Size.unstated() {
		return d.left() / 8, true
	}
	size, ok := d.amount(f, "size", s.Size, parent, index)
	if ok && size > int64(d.left()/8) {
		d.wants(true, 8*int(min(size, maxPacket)))
		return 0, d.fail(f, parent, index, fmt.Sprintf("needs %d bytes, %d left", size, d.left()/8))
	}
	return int(size), ok
}

func (d *decoder) open(f *Field, kind Kind, parent, index int) int {
	d.p.push(f, kind, parent, index, d.r.Pos(), 0)
	return len(d.p.Entries) - 1
}

func (d *decoder) close(entry int, ok bool) bool {
	e, end := &d.p.Entries[entry], d.r.Pos()
	if !ok {
		end = d.claimed()
	}
	e.End, e.Width = len(d.p.Entries), max(0, end-e.Bit)
	return ok
}

func (d *decoder) group(s *Step, parent, index int) bool {
	f := s.Field
	d.look(s.Expr)
	members, err := d.p.members(s)
	if err != nil {
		return d.fail(f, parent, index, err.Error())
	}
	if s.Size == nil {
		record := d.open(f, Record, parent, index)
		return d.close(record, d.run(members, record))
	}
	size, ok := d.size(s, parent, index)
	if !ok {
		return false
	}
	end, padding := d.end, d.padding
	d.end, d.padding, d.sized = d.r.Pos()+size*8, 8, d.sized+1
	record := d.open(f, Record, parent, index)
	if ok = d.run(members, record); ok {
		d.rest(record)
	}
	d.end, d.padding, d.sized = end, padding, d.sized-1
	return d.close(record, ok)
}

// rest accounts for the bits between the last field and the end.
func (d *decoder) rest(parent int) {
	padding := d.left()
	if padding >= d.padding {
		padding %= 8
	}
	if padding > 0 {
		d.take(nil, Padding, parent, -1, padding)
	}
	if d.left() > 0 {
		d.take(nil, Unread, parent, -1, d.left())
	}
}
