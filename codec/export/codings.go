package export

import (
	"slices"
	"strconv"

	"bitlens/codec"
	"bitlens/codec/schema"
)

// This file spells the way from a value to its code, and back.

// float spells a number so that every language reads the same float64.
func float(v float64) string {
	if v > -1e15 && v < 1e15 && v == float64(int64(v)) {
		return strconv.FormatInt(int64(v), 10)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

func ones(bits int) uint64 { return 1<<uint(bits) - 1 }

var varintNames = [...]string{
	codec.LEB128: "leb128", codec.ZigZag: "zigzag", codec.Teeworlds: "teeworlds",
	codec.Mirror: "mirror", codec.MirrorSigned: "mirrorSigned",
}

// callSize is the size of the code that a field's runtime functions work on.
func (s *source) callSize(m *member) size {
	if s.provides(m.Call().Decode + "Big") {
		return m.size
	}
	return exact
}

// decoded spells the value of a code.
func (s *source) decoded(m *member, code string) string {
	n, integer := m.Coding.(schema.Integer)
	switch {
	case m.Holds == schema.Booleans:
		return s.op(code, "!=", s.spell.codeLiteral(0, m.size), m.size)
	case integer && !n.Signed && n.Offset == 0:
		return s.spell.cast(m.valueType(), code)
	case integer:
		return s.spell.cast(m.valueType(), s.integerOf(m, code))
	}
	call, size := m.Call(), s.callSize(m)
	return s.sized(size, call.Decode, append([]string{s.resized(code, m.size, size)}, call.Constants...)...)
}

// integerOf spells the int64 that expressions read from a code.
func (s *source) integerOf(m *member, code string) string {
	n := m.Coding.(schema.Integer)
	switch {
	case n.Signed:
		return s.sized(m.size, "signed", code, strconv.Itoa(n.Bits))
	case s.doubles && m.size == big:
		code = s.sized(big, "signed", code, "64")
	}
	if code = s.spell.cast(integerType, code); n.Offset != 0 {
		return s.op(code, "+", s.spell.literal(n.Offset, m.size), m.size)
	}
	return code
}

// nearestCode spells the code of a number or a rotation, which must be finite unless it is a float.
func (s *source) nearestCode(m *member, value string) string {
	call, size := m.Call(), s.callSize(m)
	return s.resized(s.sized(size, call.Encode, slices.Concat([]string{value}, call.Constants, call.EncodeConstants)...), size, m.size)
}

// encoded spells the code of a value, refusing one that the field cannot hold.
func (s *source) encoded(m *member, value string) string {
	n, integer := m.Coding.(schema.Integer)
	switch call, path := m.Call(), s.spell.quote(m.Path); {
	case m.Holds == schema.Booleans:
		return s.spell.cast(codeType, s.sized(m.size, "truth", value))
	case integer && !s.doubles && !n.Signed && n.Offset == 0 && n.Top == ones(m.valueType().bits):
		return s.spell.cast(codeType, value) // the member's type holds nothing else
	case integer:
		return s.encodedInteger(m, value)
	case m.Holds == schema.Rotations:
		value = s.call("w.rotation", path, value)
	case call.Strict:
		value = s.call("w.within", path, value, float(m.Max))
	case s.provides("w." + call.Encode): // it checks the value itself
		return s.call("w."+call.Encode, append([]string{path, value}, call.Constants...)...)
	case !call.Any:
		value = s.call("w.finite", path, value)
	}
	return s.nearestCode(m, value)
}

func (s *source) encodedInteger(m *member, value string) string {
	n, path := m.Coding.(schema.Integer), s.spell.quote(m.Path)
	switch {
	case n.Signed:
		return s.sized(m.size, "w.twosComplement", path, s.spell.cast(integerType, value), strconv.Itoa(n.Bits))
	case n.Offset != 0:
		return s.sized(m.size, "w.ranged", path, s.spell.cast(integerType, value), s.spell.literal(n.Offset, m.size), s.spell.literal(n.Int(n.Top), m.size))
	}
	return s.sized(m.size, "w.unsigned", path, s.spell.cast(codeType, value), s.spell.codeLiteral(n.Top, m.size))
}

// inBytes tells whether a field is a float64 that is moved a byte at a time, in
// a language that has no ordinary integer for its code.
func (s *source) inBytes(f *schema.Field) bool {
	return s.doubles && f.Coding == schema.Coding(codec.Float{Bits: 64})
}

func (g *generator) littleEndian(m *member) string { return strconv.FormatBool(m.Swap == g.file.MSB) }

// ordered turns a code into what the bit stream holds, and back.
func (s *source) ordered(m *member, code string) string {
	return choose(m.Swap, s.sized(m.size, "swapBytes", code, strconv.Itoa(m.Bits/8)), code)
}

// arriving spells what a value would decode as.
func (s *source) arriving(m *member, value string) string {
	if s.inBytes(m.Field) {
		return value
	}
	return s.decoded(m, s.nearestCode(m, value))
}

// toReal spells a number, an integer or a bool as a float64.
func (s *source) toReal(m *member, value string) string {
	switch m.Holds {
	case schema.Reals:
		return value
	case schema.Booleans:
		return s.spell.cast(realType, s.call("truth", value))
	}
	return s.spell.cast(realType, s.resized(value, m.size, exact))
}

// fromReal is the reverse, for a value that the member can hold.
func (s *source) fromReal(m *member, value string) string {
	switch m.Holds {
	case schema.Reals:
		return value
	case schema.Booleans:
		return s.op(value, "!=", "0", exact)
	}
	return s.spell.cast(m.valueType(), s.resized(value, exact, m.size))
}
