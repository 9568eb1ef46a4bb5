package schema

import (
	"math"
	"math/bits"
	"slices"
	"strconv"

	"bitlens/codec"
)

// Integer is the Coding of uint, int, bool, mask, varint and computed fields.
type Integer struct {
	Bits int
	// Signed codes are two's complement. Others are the value less Offset, up to Top.
	Signed bool
	Offset int64
	Top    uint64
}

// Encode returns the code of the integer nearest to v, and whether that was out of range.
func (n Integer) Encode(v float64) (code uint64, clamped bool) {
	if n.Signed {
		return codec.Fixed{Step: 1, Bits: n.Bits}.Encode(v)
	}
	switch above := math.Floor(v+0.5) - float64(n.Offset); {
	case !(above >= 0):
		return 0, true
	case above >= float64(n.Top):
		return n.Top, above > float64(n.Top)
	default:
		return uint64(above), false
	}
}

// Decode returns the value of a code, rounded if it is beyond 2^53.
func (n Integer) Decode(code uint64) float64 {
	if n.Signed || n.Offset != 0 {
		return float64(n.Int(code))
	}
	return float64(code)
}

// Int returns the exact value of a code. An unsigned one from 2^63 up wraps.
func (n Integer) Int(code uint64) int64 {
	if n.Signed {
		return codec.Signed(code, n.Bits)
	}
	return int64(code) + n.Offset
}

func (n Integer) appendText(dst []byte, code uint64) []byte {
	if n.Signed || n.Offset != 0 {
		return strconv.AppendInt(dst, n.Int(code), 10)
	}
	return strconv.AppendUint(dst, code, 10)
}

// codeOf returns the code of an exact value, if there is one.
func (n Integer) codeOf(v int64) (uint64, bool) {
	if n.Signed {
		code := uint64(v) & ones(n.Bits)
		return code, n.Int(code) == v
	}
	code := uint64(v - n.Offset)
	return code, v >= n.Offset && code <= n.Top
}

// span says which values have a code.
func (n Integer) span() string {
	lo, hi := uint64(0), n.Top
	if n.Signed {
		lo, hi = 1<<(n.Bits-1), ones(n.Bits-1)
	}
	return string(n.appendText(append(n.appendText(nil, lo), " to "...), hi))
}

// parseInteger returns the code of a number, a bool or an enum label.
func (f *Field) parseInteger(text string) (code uint64, ok bool) {
	n := f.Coding.(Integer)
	if v, ok := parseWhole(text); ok {
		return n.codeOf(v)
	}
	if code, err := strconv.ParseUint(text, 0, 64); err == nil {
		return code, !n.Signed && n.Offset == 0 && code <= n.Top
	}
	if v, ok := f.labelValue(text); ok {
		return n.codeOf(v)
	}
	if v, err := strconv.ParseFloat(text, 64); err == nil && v == math.Floor(v) && math.Abs(v) <= 1<<53 {
		return n.codeOf(int64(v))
	}
	return 0, false
}

func (f *Field) labelValue(name string) (int64, bool) {
	for _, l := range f.Enum {
		if l.Name == name {
			return l.Value, true
		}
	}
	i := slices.Index([]string{"false", "true"}, name)
	return int64(i), i >= 0
}

var integerType = fieldType{
	keys: []string{"bits", "min", "max", "enum", "const", "endian", "relative"},
	read: func(k *keys, f *Field) {
		if !k.has("min") && !k.has("max") {
			f.readBits(k, 64)
			f.setInteger(k, Integer{Bits: f.Bits, Signed: f.Type == "int", Top: f.Top})
			return
		}
		k.exclusive("bits", "min", "max")
		lowest := int64(0)
		if f.Type == "int" {
			lowest = math.MinInt64
		}
		lo := k.whole("min", lowest, math.MaxInt64-1)
		hi := k.whole("max", lo+1, math.MaxInt64)
		top := uint64(hi - lo)
		f.setInteger(k, Integer{Bits: bits.Len64(top), Offset: lo, Top: top})
		f.Params = append(f.Params, Param{Key: "max", Value: float64(hi), Min: float64(lo + 1), Max: float64(lo) + 1023, Whole: true})
	},
}

var boolType = fieldType{
	keys: []string{"bits", "enum", "const", "endian"},
	read: func(k *keys, f *Field) {
		f.setInteger(k, Integer{Bits: int(k.wholeOr("bits", 1, 1, 64)), Top: 1})
	},
}

var maskType = fieldType{
	keys: []string{"bits", "endian"},
	read: func(k *keys, f *Field) {
		width := int(k.whole("bits", 1, 64))
		f.setInteger(k, Integer{Bits: width, Top: ones(width)})
	},
}

var varintType = fieldType{
	keys: []string{"dialect", "signed", "enum", "const", "relative"},
	read: func(k *keys, f *Field) {
		f.Varint = readVarint(k, "dialect", k.flag("signed"))
		f.setInteger(k, Integer{Bits: 64, Signed: f.Varint.Signed(), Top: math.MaxUint64})
	},
}

// readVarint gives the unsigned dialects a sign, when asked, by zigzag.
func readVarint(k *keys, key string, signed bool) codec.Varint {
	dialects := []codec.Varint{codec.LEB128, codec.ZigZag, codec.Mirror, codec.Teeworlds}
	if signed {
		dialects[0], dialects[2] = codec.ZigZag, codec.MirrorSigned
	}
	return dialects[k.choice(key, "leb128", "zigzag", "mirror", "teeworlds")]
}

func (f *Field) setInteger(k *keys, n Integer) {
	f.Coding, f.Bits, f.Top = n, n.Bits, n.Top
	f.Min, f.Max, f.Step = n.Decode(0), n.Decode(n.Top), 1
	if n.Signed {
		f.Min, f.Max = n.Decode(1<<(n.Bits-1)), n.Decode(ones(n.Bits-1))
	}
	f.readEnum(k)
	if k.has("const") {
		code, ok := f.parseInteger(k.text("const"))
		if !ok {
			k.failf("const", "const is %s; this field holds %s", k.text("const"), n.span())
		}
		f.Const, f.Params = &code, nil
	}
}

// readEnum takes a list of names counted from 0, or a mapping of values to names.
func (f *Field) readEnum(k *keys) {
	enum := k.node.get("enum")
	if enum == nil {
		return
	}
	for i, name := range enum.items {
		f.Enum = append(f.Enum, Label{int64(i), name.text})
	}
	for _, p := range enum.pairs {
		v, ok := parseWhole(p.key.text)
		name := p.value.text
		if !ok { // written as C writes them, the name first
			v, ok = parseWhole(name)
			name = p.key.text
		}
		if !ok {
			name = ""
		}
		f.Enum = append(f.Enum, Label{v, name})
	}
	if len(f.Enum) == 0 || slices.ContainsFunc(f.Enum, func(l Label) bool { return !printable(l.Name) }) {
		k.failf("enum", "write enum as a list of names, [idle, walk], or of values and names, {1: idle, 5: walk}")
	}
}
