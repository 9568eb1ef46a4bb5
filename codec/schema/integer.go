package schema

import (
	"math"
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
