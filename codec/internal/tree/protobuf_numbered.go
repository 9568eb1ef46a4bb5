package tree

import (
	"bytes"
	"math"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
)

// usualFields is the highest field number with a tag of two bytes. A higher
// one more likely means that the bytes are not a message.
const usualFields = 2047

// numbered reads a field of no known type. If its number comes again next, they make an Array.
func (r *protoReader) numbered(start int, number protowire.Number, wire protowire.Type) {
	p, at := place{r.decimal(uint64(number)), start}, r.at
	repeats := false
	if wire != protowire.StartGroupType { // to find a group's end is to read it all
		if n := protowire.ConsumeFieldValue(number, wire, r.data[at:]); n >= 0 {
			r.at += n
			_, repeats = r.again(number)
			r.at = at
		}
	}
	if !repeats {
		r.guess(p, number, wire)
		return
	}
	index := r.open(p, Array, "")
	for repeats {
		r.guess(place{nil, start}, number, wire)
		start = r.at
		wire, repeats = r.again(number)
	}
	r.close(index)
}

func (r *protoReader) guess(p place, number protowire.Number, wire protowire.Type) {
	switch at := r.at; wire {
	case protowire.VarintType:
		r.integer(p, Int, r.varint())
	case protowire.Fixed32Type:
		bits := r.little(4)
		r.floatOrInteger(p, bits, 4, float64(math.Float32frombits(uint32(bits))))
	case protowire.Fixed64Type:
		bits := r.little(8)
		r.floatOrInteger(p, bits, 8, math.Float64frombits(bits))
	case protowire.StartGroupType:
		r.message(p, nil, number)
	default:
		switch data := r.take(r.varint()); {
		case r.err != nil:
		case looksLikeText(data):
			r.bytes(p, Text, data)
		case r.depth+2 <= maxDepth && looksLikeMessage(data):
			r.at = at
			r.nested(p, nil)
		default:
			r.bytes(p, Bytes, data)
		}
	}
}

// floatOrInteger takes the bits as a float if it is of a size that a game would send.
func (r *protoReader) floatOrInteger(p place, bits uint64, size int, value float64) {
	if value = math.Abs(value); value == 0 || value >= 1e-18 && value <= 1e15 {
		r.float(p, bits, size)
	} else {
		r.integer(p, Int, signed(bits, size))
	}
}

func looksLikeText(data []byte) bool {
	// A first byte that is a tab, a line feed or a return is more likely the tag of field 1.
	return len(data) > 0 && data[0] >= ' ' && utf8.Valid(data) && !bytes.ContainsFunc(data, func(c rune) bool {
		return unicode.IsControl(c) && c != '\t' && c != '\n' && c != '\r'
	})
}

func looksLikeMessage(data []byte) bool {
	for {
		number, wire, n := protowire.ConsumeTag(data)
		if n != protowire.SizeTag(number) || number > usualFields || wire == protowire.StartGroupType {
			return false
		}
		size := protowire.ConsumeFieldValue(number, wire, data[n:])
		if size < 0 {
			return false
		}
		if data = data[n+size:]; len(data) == 0 {
			return true
		}
	}
}
