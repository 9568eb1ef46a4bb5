package codec

import (
	"cmp"
	"math"
)

// Angle is a turn of 360 degrees in 2^Bits steps, for 1 to 32 bits.
type Angle struct {
	Bits int
	// Steps, if not 0, takes the place of 2^Bits, which it must not be above.
	Steps uint64
}

// Encode returns the code nearest to an angle in degrees. Angles wrap, so only
// NaN and the infinities are reported as clamped.
func (a Angle) Encode(degrees float64) (code uint64, clamped bool) {
	turn := math.Mod(degrees, 360)
	if math.IsNaN(turn) {
		return 0, true
	}
	steps := math.Floor(float64(turn/360*a.steps()) + 0.5)
	if a.Steps != 0 {
		return uint64(int64(steps)+int64(a.Steps)) % a.Steps, false
	}
	return uint64(int64(steps)) & ones(a.Bits), false
}

// Decode returns the angle of a code, in [0, 360).
func (a Angle) Decode(code uint64) float64 { return float64(float64(code) / a.steps() * 360) }

func (a Angle) steps() float64 { return float64(cmp.Or(a.Steps, ones(a.Bits)+1)) }
