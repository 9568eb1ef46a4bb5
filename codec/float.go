package codec

import "math"

// Float is an IEEE 754 number of 16, 32 or 64 bits.
type Float struct {
	Bits int
}

// Encode returns the bits of the nearest float. A finite value that is too
// large is clamped to the largest finite one; NaN and the infinities are kept.
func (f Float) Encode(v float64) (code uint64, clamped bool) {
	switch f.Bits {
	case 16:
		return encodeHalf(v)
	case 32:
		narrow := float32(v)
		if math.IsInf(float64(narrow), 0) && !math.IsInf(v, 0) {
			narrow, clamped = float32(math.Copysign(math.MaxFloat32, v)), true
		}
		return uint64(math.Float32bits(narrow)), clamped
	}
	return math.Float64bits(v), false
}

// Decode returns the value of a code.
func (f Float) Decode(code uint64) float64 {
	switch f.Bits {
	case 16:
		return decodeHalf(code)
	case 32:
		return float64(math.Float32frombits(uint32(code)))
	}
	return math.Float64frombits(code)
}

const halfInfinity = 0x7c00

func encodeHalf(v float64) (code uint64, clamped bool) {
	sign := math.Float64bits(v) >> 63 << 15
	v = math.Abs(v)
	switch {
	case math.IsNaN(v):
		return halfInfinity | 0x200, false
	case math.IsInf(v, 0):
		return sign | halfInfinity, false
	case v >= 65520: // would round to infinity
		return sign | (halfInfinity - 1), true
	}
	_, exponent := math.Frexp(max(v, 0x1p-14)) // subnormals share the lowest exponent
	// The significand's leading 1, and any carry from rounding, add to the exponent.
	significand := math.RoundToEven(math.Ldexp(v, 11-exponent))
	return sign | (uint64(exponent+13)<<10 + uint64(significand)), false
}

func decodeHalf(code uint64) float64 {
	exponent, fraction := int(code>>10&31), float64(code&1023)
	var v float64
	switch {
	case exponent == 0:
		v = math.Ldexp(fraction, -24)
	case exponent < 31:
		v = math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		v = math.Inf(1)
	default:
		return math.NaN()
	}
	if code&0x8000 != 0 {
		return -v
	}
	return v
}
