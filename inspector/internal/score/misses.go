package score

import (
	"math"
	"math/bits"
)

// Misses works out how long some values would be if each were coded against a
// prediction: a class for the size and sign of the miss, as short as its
// frequency allows, and then the miss's lower bits. That is a real code, so no
// layout can make noise look short. The zero value has none.
type Misses struct {
	classes [classCount]int32
	literal int // bits that the classes leave unsaid
}

// The classes from 1 are misses, by length in bits and then sign.
const (
	exact      = 0
	unforeseen = 2*64 + 1 // sent as it is
	classCount = unforeseen + 1
)

// Add adds a value that is so far from its prediction.
func (m *Misses) Add(miss int64) { m.literal += m.count(miss) }

// AddWrapped adds values of up to 32 bits by the low bits of their misses, and so many more that are exact.
func (m *Misses) AddWrapped(misses []uint32, width, moreExact int) {
	shift, literal := uint(32-width)&31, 0
	for _, miss := range misses {
		literal += m.count(int64(int32(miss<<shift) >> shift))
	}
	m.classes[exact] += int32(moreExact)
	m.literal += literal
}

// count adds to a miss's class, and returns the bits that this leaves unsaid.
func (m *Misses) count(miss int64) int {
	sign := miss >> 63
	length := bits.Len64(uint64((miss ^ sign) - sign))
	m.classes[2*length+int(sign)]++
	return max(length-1, 0)
}

// Cost returns the length of the values in bits.
func (m *Misses) Cost() float64 {
	const classCost = 4 // to say how frequent a class is
	total, cost := 0.0, float64(m.literal)
	for _, n := range m.classes {
		if n > 0 {
			total += float64(n)
			cost += classCost - float64(n)*math.Log2(float64(n))
		}
	}
	if total > 0 {
		cost += total * math.Log2(total)
	}
	return cost
}

// FractionBits has the bits below the exponent, for each width of float.
var FractionBits = map[int]int{16: 10, 32: 23, 64: 52}

// FloatRank numbers the floats of a width in their order.
func FloatRank(code uint64, width int) int64 {
	sign := uint64(1) << (width - 1)
	if code&sign != 0 {
		return -int64(code &^ sign)
	}
	return int64(code)
}
