package export

import (
	"strconv"
	"strings"

	"bitlens/codec"
	"bitlens/codec/schema"
)

// A coding is the pair of runtime functions that turn a value into its code and
// back, and the constants that they take after it. A new field type needs a
// case in codingOf, and those functions in each runtime.
type coding struct {
	encode, decode string
	constants      []string
	// encodeOnly are further constants for encode.
	encodeOnly []string
}

func codingOf(f *schema.Field) coding {
	width := strconv.Itoa(f.Bits)
	switch c := f.Coding.(type) {
	case *codec.Quantizer:
		return quantizerCoding(c)
	case codec.Fixed:
		return coding{encode: "encodeFixed", decode: "decodeFixed", constants: []string{float(c.Step), width}}
	case codec.Angle:
		return coding{encode: "encodeAngle", decode: "decodeAngle", constants: []string{float(float64(f.Top) + 1)}}
	case codec.Float:
		return coding{encode: "encodeFloat" + width, decode: "decodeFloat" + width}
	case codec.SplitDecimal:
		return coding{encode: "encodeSplitDecimal", decode: "decodeSplitDecimal"}
	case codec.SignedDecimal:
		return coding{encode: "encodeSignedDecimal", decode: "decodeSignedDecimal", encodeOnly: []string{float(c.Wrap)}}
	}
	constants := []string{strconv.Itoa(f.Quaternion.Bits), strconv.FormatBool(f.Quaternion.Unity)}
	return coding{encode: "encodeRotation", decode: "decodeRotation", constants: constants}
}

func quantizerCoding(q *codec.Quantizer) coding {
	c := coding{encode: "quantize", decode: "dequantize", constants: []string{float(q.Min), float(q.Max), float(q.Steps)}}
	if q.Float32 {
		c.decode = "dequantize32"
	}
	if q.Float32 || q.Rounding != codec.Nearest || float64(q.Top) != q.Steps {
		rounding := [...]string{codec.Nearest: `"nearest"`, codec.Down: `"down"`, codec.Even: `"even"`}[q.Rounding]
		c.encode, c.encodeOnly = "quantizeDialect", []string{float(float64(q.Top)), rounding, strconv.FormatBool(q.Float32)}
	}
	return c
}

// float spells a number so that every language reads the same float64.
func float(v float64) string {
	if v > -1e15 && v < 1e15 && v == float64(int64(v)) {
		return strconv.FormatInt(int64(v), 10)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

func ones(bits int) uint64 { return 1<<uint(bits) - 1 }

var varintNames = map[codec.Varint]string{
	codec.LEB128: "leb128", codec.ZigZag: "zigzag", codec.Teeworlds: "teeworlds",
	codec.Mirror: "mirror", codec.MirrorSigned: "mirrorSigned",
}

// codingSize is the variant of its coding that a field uses. Only fixed and rotations can be long.
func (g *generator) codingSize(f *schema.Field) size {
	if f.Type == "fixed" || f.Shape == schema.Rotation {
		return g.sizeOf(f)
	}
	return exact
}

// decoded spells the value of a code.
func (g *generator) decoded(f *schema.Field, code string) string {
	n, integer := f.Coding.(schema.Integer)
	size := g.sizeOf(f)
	switch {
	case f.Type == "bool":
		return g.form("!=", code, g.codeLiteral(0, size))
	case integer && !n.Signed && n.Offset == 0:
		return g.form("cast", g.typeOf(f), code)
	case integer:
		return g.form("cast", g.typeOf(f), g.integerOf(f, code))
	case size == big && g.codingSize(f) != big:
		code = g.sized(big, "amount", code)
	}
	c := codingOf(f)
	return g.sized(g.codingSize(f), c.decode, append([]string{code}, c.constants...)...)
}

// integerOf spells the int64 that expressions read from a code.
func (g *generator) integerOf(f *schema.Field, code string) string {
	n, size := f.Coding.(schema.Integer), g.sizeOf(f)
	switch {
	case n.Signed:
		return g.sized(size, "signed", code, strconv.Itoa(n.Bits))
	case n.Offset != 0:
		return g.sized(size, "+", g.sized(size, "fromCode", code), g.literal(n.Offset, size))
	}
	return g.sized(size, "fromCode", code)
}

// nearestCode spells the code of a number or a rotation, which must be finite unless it is a float.
func (g *generator) nearestCode(f *schema.Field, value string) string {
	c := codingOf(f)
	code := g.sized(g.codingSize(f), c.encode, append(append([]string{value}, c.constants...), c.encodeOnly...)...)
	if g.sizeOf(f) == big && g.codingSize(f) != big {
		return g.form("widen", code)
	}
	return code
}

// encoded spells the code of a value, refusing one that the field cannot hold.
func (g *generator) encoded(f *schema.Field, value string) string {
	n, integer := f.Coding.(schema.Integer)
	switch {
	case f.Type == "bool":
		return g.form("toCode", g.sized(g.sizeOf(f), "truth", value))
	case integer && !g.lang.doubles && kindOf(f) == "uint"+strconv.Itoa(f.Bits) && n.Offset == 0 && n.Top == ones(f.Bits):
		return g.form("toCode", value) // the member's type holds nothing else
	case integer:
		return g.encodedInteger(f, value)
	case f.Shape == schema.Rotation:
		value = g.form("w.rotation", g.path(f), value)
	case strings.HasSuffix(f.Type, "_decimal") && f.Period == 0:
		value = g.form("w.within", g.path(f), value, float(f.Max))
	case g.spells(codingOf(f).encode + "Finite"): // one step, so that a value in range is tested once
		return g.form(codingOf(f).encode+"Finite", append([]string{g.path(f), value}, codingOf(f).constants...)...)
	case f.Type != "float":
		value = g.form("w.finite", g.path(f), value)
	}
	return g.nearestCode(f, value)
}

func (g *generator) encodedInteger(f *schema.Field, value string) string {
	n, size := f.Coding.(schema.Integer), g.sizeOf(f)
	switch {
	case n.Signed:
		return g.sized(size, "w.twosComplement", g.path(f), g.form("toInteger", value), strconv.Itoa(n.Bits))
	case n.Offset != 0:
		return g.sized(size, "w.ranged", g.path(f), g.form("toInteger", value), g.literal(n.Offset, size), g.literal(n.Int(n.Top), size))
	}
	return g.sized(size, "w.unsigned", g.path(f), g.form("toCode", value), g.codeLiteral(n.Top, size))
}

// inBytes tells whether a field is a float64 that can be moved a byte at a
// time, in a language that has no ordinary integer for its code.
func (g *generator) inBytes(f *schema.Field) bool {
	return g.lang.doubles && f.Type == "float" && f.Bits == 64
}

func (g *generator) littleEndian(f *schema.Field) string {
	return strconv.FormatBool(f.Swap == (g.s.Order == codec.MSB))
}

// ordered turns a code into what the bit stream holds, and back.
func (g *generator) ordered(f *schema.Field, code string) string {
	if !f.Swap {
		return code
	}
	return g.sized(g.sizeOf(f), "swapBytes", code, strconv.Itoa(f.Bits/8))
}
