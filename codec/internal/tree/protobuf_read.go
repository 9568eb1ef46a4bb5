package tree

import (
	"errors"
	"io"
	"math"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// A protoFit says how closely a packet must match a type. Otherwise the error is errMisfit.
type protoFit uint8

const (
	fitLoosely protoFit = iota // never errMisfit: a wrong wire type has an error of its own
	fitTop                     // wire types are right, and the outermost fields are known
	fitExactly                 // it is just what an encoder of the type would write
)

var errMisfit = &Error{Message: "the packet is of another type"}

// A protoReader reads one packet. Inside a field that has a length, data ends where that field does.
type protoReader struct {
	builder
	fit    protoFit
	seen   []bool // for each field of each open message
	absent int    // fields left out, apart from members of a oneof
}

// read takes a nil m for numbered fields.
func (r *protoReader) read(nodes []Node, data []byte, m *protoMessage, fit protoFit) ([]Node, int, error) {
	r.begin(nodes, data)
	r.fit, r.absent = fit, 0
	r.message(place{}, m, 0)
	return r.finish()
}

// doubt notes something that a reader accepts but the type's encoder does not write.
func (r *protoReader) doubt(odd bool) {
	if odd && r.fit == fitExactly && r.err == nil {
		r.err = errMisfit
	}
}

func (r *protoReader) varint() uint64 {
	if r.err != nil {
		return 0
	}
	value, n := protowire.ConsumeVarint(r.data[r.at:])
	switch {
	case n > 0:
		r.at += n
	case errors.Is(protowire.ParseError(n), io.ErrUnexpectedEOF):
		r.short()
	default:
		r.fail(r.at, "this varint has more than 64 bits")
	}
	return value
}

func (r *protoReader) tag() (protowire.Number, protowire.Type) {
	start := r.at
	number, wire := protowire.DecodeTag(r.varint())
	if !number.IsValid() || wire > protowire.Fixed32Type {
		r.fail(start, "this is not the tag of a protobuf field")
	}
	return number, wire
}

// again reads the next tag, if it is for the same field.
func (r *protoReader) again(number protowire.Number) (protowire.Type, bool) {
	next, wire, n := protowire.ConsumeTag(r.data[r.at:])
	if r.err != nil || n < 0 || next != number || wire == protowire.EndGroupType || wire > protowire.Fixed32Type {
		return 0, false
	}
	r.at += n
	return wire, true
}

// enter reads a length and ends the data after that many bytes. It returns what leave takes.
func (r *protoReader) enter() (outer []byte, entered bool) {
	outer = r.data
	size := len(r.take(r.varint()))
	if r.err == nil {
		r.data, r.at = r.data[:r.at], r.at-size
	}
	return outer, r.err == nil
}

func (r *protoReader) leave(outer []byte, entered bool) {
	if r.data = outer; entered && r.err != nil && r.err.Short {
		r.err.Short, r.err.Message = false, "a value runs past the end of the field that holds it"
	}
}

// message reads fields to the end of the data, or to the end of a group if its number is not 0.
func (r *protoReader) message(p place, m *protoMessage, group protowire.Number) {
	if m == nil {
		m = &protoMessage{}
	}
	index, seen := r.open(p, Object, m.name), len(r.seen)
	r.seen = append(r.seen, make([]bool, len(m.fields))...)
	for r.more() || r.err == nil && group != 0 {
		start := r.at
		number, wire := r.tag()
		if r.err != nil {
			break
		}
		if wire == protowire.EndGroupType {
			if number != group {
				r.fail(start, "group %d ends here, but is not open", number)
			}
			break
		}
		if i := m.index(number); i >= 0 {
			f := &m.fields[i]
			r.doubt(r.seen[seen+i] && !f.repeated)
			r.seen[seen+i] = true
			r.field(place{f.name, start}, f, wire)
		} else if r.fit == fitExactly || r.fit == fitTop && r.depth == 1 && m.name != "" {
			r.err = errMisfit
		} else {
			r.numbered(start, number, wire)
		}
	}
	for i := 0; i < len(m.fields) && r.err == nil; i++ {
		if f := &m.fields[i]; !r.seen[seen+i] && !f.oneof {
			r.absent++
			if r.doubt(f.required); f.implied {
				r.scalar(r.here(f.name), f, 0)
			}
		}
	}
	r.seen = r.seen[:seen]
	r.close(index)
}

// field reads what follows a tag, and any more elements of the field that come next.
func (r *protoReader) field(p place, f *protoField, wire protowire.Type) {
	if !f.repeated {
		r.value(p, f, wire)
		return
	}
	kind := Array
	if f.isMap {
		kind = Map
	}
	index := r.open(p, kind, "")
	for start, more := p.start, true; more; {
		switch {
		case wire != protowire.BytesType || f.wire == protowire.StartGroupType || f.wire == wire && !f.isMap:
			r.value(place{nil, start}, f, wire)
		case f.isMap:
			r.entry(start, f.message)
		default:
			outer, entered := r.enter()
			for r.more() {
				r.value(r.here(nil), f, f.wire)
			}
			r.leave(outer, entered)
		}
		start = r.at
		wire, more = r.again(f.number)
	}
	r.close(index)
}

func (r *protoReader) value(p place, f *protoField, wire protowire.Type) {
	switch {
	case r.err != nil:
	case wire != f.wire && r.fit != fitLoosely:
		r.err = errMisfit
	case wire != f.wire:
		r.fail(p.start, "%s has wire type %d, but a field of type %s has %d; check the message type and the .proto file", f.name, wire, f.kind, f.wire)
	case wire == protowire.StartGroupType:
		r.message(p, f.message, f.number)
	case f.kind == protoreflect.MessageKind:
		r.nested(p, f.message)
	case f.kind == protoreflect.StringKind:
		data := r.take(r.varint())
		r.doubt(r.fit == fitExactly && !utf8.Valid(data))
		r.text(p, data)
	case f.kind == protoreflect.BytesKind:
		r.bytes(p, Bytes, r.take(r.varint()))
	default:
		r.scalar(p, f, r.bits(wire))
	}
}

func (r *protoReader) nested(p place, m *protoMessage) {
	outer, entered := r.enter()
	r.message(p, m, 0)
	r.leave(outer, entered)
}

func (r *protoReader) bits(wire protowire.Type) uint64 {
	switch wire {
	case protowire.Fixed32Type:
		return r.little(4)
	case protowire.Fixed64Type:
		return r.little(8)
	}
	return r.varint()
}

// scalar adds a number, or with bits 0 the default value of any type.
func (r *protoReader) scalar(p place, f *protoField, bits uint64) {
	switch f.kind {
	case protoreflect.FloatKind:
		r.float(p, bits, 4)
	case protoreflect.DoubleKind:
		r.float(p, bits, 8)
	case protoreflect.BoolKind:
		r.doubt(bits > 1)
		r.boolean(p, bits != 0)
	case protoreflect.EnumKind:
		r.integer(p, Int, signed(bits, 4)).Label = f.labels[int32(bits)]
	case protoreflect.Int32Kind, protoreflect.Sfixed32Kind:
		r.integer(p, Int, signed(bits, 4))
	case protoreflect.Int64Kind, protoreflect.Sfixed64Kind:
		r.integer(p, Int, bits)
	case protoreflect.Sint32Kind:
		r.integer(p, Int, uint64(protowire.DecodeZigZag(bits&math.MaxUint32)))
	case protoreflect.Sint64Kind:
		r.integer(p, Int, uint64(protowire.DecodeZigZag(bits)))
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		r.doubt(bits > math.MaxUint32)
		r.integer(p, Uint, bits&math.MaxUint32)
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		r.integer(p, Uint, bits)
	case protoreflect.StringKind:
		r.leaf(p, Text)
	case protoreflect.BytesKind:
		r.leaf(p, Bytes)
	default:
		r.close(r.open(p, Object, f.message.name))
	}
}

// entry reads a map's key and value, of which either may come first or be left out.
func (r *protoReader) entry(start int, m *protoMessage) {
	outer, entered := r.enter()
	defer r.leave(outer, entered)
	var found [2]struct {
		at   int // after the tag; 0 if left out
		wire protowire.Type
	}
	for r.more() {
		number, wire := r.tag()
		if number == 1 || number == 2 {
			found[number-1].at, found[number-1].wire = r.at, wire
		}
		r.doubt(number > 2)
		if n := protowire.ConsumeFieldValue(number, wire, r.data[r.at:]); n >= 0 {
			r.take(uint64(n))
		} else {
			r.fail(r.at, "this entry of a map is malformed")
		}
	}
	index, end, p := len(r.nodes), r.at, place{start: start}
	for i, part := range found {
		if part.at == 0 {
			r.scalar(p, &m.fields[i], 0)
		} else {
			r.at = part.at
			r.value(p, &m.fields[i], part.wire)
		}
		if r.at = end; i == 0 {
			p = r.key(index)
		}
	}
	if index < len(r.nodes) {
		r.nodes[index].End = end
	}
}
