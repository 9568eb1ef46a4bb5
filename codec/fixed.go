package codec

import "math"

// Fixed is a signed count of steps, in two's complement.
type Fixed struct {
	Step float64
	Bits int
}

// Encode returns the code nearest to v, and whether v was beyond the last one.
func (f Fixed) Encode(v float64) (code uint64, clamped bool) {
	steps := math.Floor(v/f.Step + 0.5)
	lowest := uint64(1) << uint(f.Bits-1)
	switch edge := float64(lowest); {
	case steps >= edge:
		return lowest - 1, true
	case steps >= -edge:
		return uint64(int64(steps)) & ones(f.Bits), false
	}
	return lowest, true
}

// Decode returns the value of a code.
func (f Fixed) Decode(code uint64) float64 {
	return float64(float64(Signed(code, f.Bits)) * f.Step)
}
