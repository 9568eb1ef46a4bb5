package codec

import "math"

// SplitDecimal holds -128 to 128 in two bytes: the floor, signed, then the
// hundredths above it. The byte that goes first is the code's high byte.
type SplitDecimal struct{}

// Encode returns the code nearest to v, and whether v was outside the range.
func (SplitDecimal) Encode(v float64) (code uint64, clamped bool) {
	v, clamped = clamp(v, 128)
	whole := min(math.Floor(v), 127)
	return uint64(uint8(int8(whole)))<<8 | hundredths(v-whole), clamped
}

// Decode returns the value of a code.
func (SplitDecimal) Decode(code uint64) float64 {
	return float64(int8(code>>8)) + float64(code&0xff)/100
}

// SignedDecimal holds -255 to 255 in two bytes: a sign over the hundredths of
// the magnitude, then its floor. The byte that goes first is the code's high byte.
type SignedDecimal struct {
	// Wrap, if not 0, first brings a value into (-Wrap/2, Wrap/2].
	Wrap float64
}

// Encode returns the code nearest to v, and whether v was outside the range.
func (d SignedDecimal) Encode(v float64) (code uint64, clamped bool) {
	if d.Wrap != 0 {
		v = math.Mod(v, d.Wrap)
		if v > d.Wrap/2 {
			v -= d.Wrap
		} else if v <= -d.Wrap/2 {
			v += d.Wrap
		}
	}
	v, clamped = clamp(v, 255)
	if v < 0 {
		code, v = 0x8000, -v
	}
	whole := math.Floor(v)
	return code | hundredths(v-whole)<<8 | uint64(whole), clamped
}

// Decode returns the value of a code.
func (SignedDecimal) Decode(code uint64) float64 {
	v := float64(code&0xff) + float64(code>>8&0x7f)/100
	if code&0x8000 != 0 {
		return 0 - v // never negative zero
	}
	return v
}

// hundredths may round up to 100, which the formats allow.
func hundredths(fraction float64) uint64 { return uint64(float64(100*fraction) + 0.5) }

// clamp keeps v within ±limit. NaN counts as below.
func clamp(v, limit float64) (float64, bool) {
	if !(v >= -limit) {
		return -limit, true
	}
	if v > limit {
		return limit, true
	}
	return v, false
}
