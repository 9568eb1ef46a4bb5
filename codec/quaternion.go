package codec

import "math"

// Quaternion packs a unit quaternion as its smallest three components. The
// code has 2 + 3*Bits bits: the index of the dropped component highest, then
// the other three in order. Bits is 2 to 20; both engines use 10.
type Quaternion struct {
	Bits int
	// Unity gives each component a sign and a magnitude, as Netcode for
	// GameObjects does. Otherwise components are scaled as Mirror scales them.
	Unity bool
	// Steps, if not 0, spaces a component's codes evenly from 0 to Steps, in place
	// of either engine's way. It is even, so that 0 has a code, and below 2^Bits.
	Steps int
}

// Mirror's bounds on a component that is not the largest, and its arithmetic, are float32.
const (
	mirrorBound float32 = 0.707107
	mirrorRange float32 = 1.414214
)

// Encode returns the code of x, y, z, w, and whether they were too far from a
// unit quaternion to come back.
func (p Quaternion) Encode(q [4]float64) (code uint64, clamped bool) {
	largest, norm := 0, 0.0
	for i, c := range q {
		norm += float64(c * c)
		if math.Abs(c) > math.Abs(q[largest]) {
			largest = i
		}
	}
	code = uint64(largest)
	for i, c := range q {
		if i == largest {
			continue
		}
		c, _ = clamp(c, 1)
		code = code<<p.Bits | p.encodeComponent(c, q[largest] < 0)
	}
	return code, !(math.Abs(norm-1) < 0.05)
}

// encodeComponent negates c if the largest component is negative. Unity does
// so by flipping a sign bit, which a zero then has too.
func (p Quaternion) encodeComponent(c float64, negate bool) uint64 {
	if !p.Unity {
		if negate {
			c = -c
		}
		if half := float64(p.Steps / 2); half > 0 {
			return uint64(max(0, min(math.Floor(float64(c*half*math.Sqrt2)+0.5)+half, 2*half)))
		}
		top := ones(p.Bits)
		at := float32(float32((float32(c)+mirrorBound)/mirrorRange) * float32(top))
		return min(uint64(max(at, 0)), top)
	}
	top := ones(p.Bits - 1)
	code := min(uint64(float64(math.Abs(c)*float64(top)*math.Sqrt2)+0.5), top)
	if (c < 0) != negate {
		code |= top + 1
	}
	return code
}

// Decode returns x, y, z, w. If the three squares sum to over 1, the fourth is 0.
func (p Quaternion) Decode(code uint64) (q [4]float64) {
	largest := int(code >> (3 * p.Bits) & 3)
	shift, sum := 3*p.Bits, 0.0
	for i := range q {
		if i != largest {
			shift -= p.Bits
			q[i] = p.decodeComponent(code >> shift & ones(p.Bits))
			sum += float64(q[i] * q[i])
		}
	}
	q[largest] = math.Sqrt(max(0, 1-sum))
	return q
}

func (p Quaternion) decodeComponent(code uint64) float64 {
	if half := float64(p.Steps / 2); half > 0 {
		return (float64(code) - half) / half / math.Sqrt2
	}
	if !p.Unity {
		return float64(float32(float32(float32(code)/float32(ones(p.Bits)))*mirrorRange) - mirrorBound)
	}
	top := ones(p.Bits - 1)
	c := float64(code&top) / float64(top) / math.Sqrt2
	if code > top {
		return 0 - c // never negative zero
	}
	return c
}
