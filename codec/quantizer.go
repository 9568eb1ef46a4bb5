package codec

import (
	"math"
	"math/bits"
)

// Rounding is how a position between two codes becomes one of them.
type Rounding uint8

const (
	// Nearest takes the nearer code, and the higher one at exactly half.
	Nearest Rounding = iota
	// Down takes the lower code, as a cast to an integer does.
	Down
	// Even takes the nearer code, and the even one at exactly half, as C# does.
	Even
)

// A Quantizer spreads integer codes evenly from Min to Max. Make one with
// [Quantize] or [QuantizeByResolution].
type Quantizer struct {
	Min, Max float64
	// Steps is the number of steps from Min to Max.
	Steps float64
	// Top is the highest code: Steps, or one less after [Quantizer.PowerOfTwo].
	Top      uint64
	Bits     int
	Rounding Rounding
	// Float32 rounds every operation to float32, as C++ and C# codecs often do.
	Float32 bool
}

// Quantize returns a Quantizer from lo to hi in 1 to 32 bits.
func Quantize(lo, hi float64, bits int) *Quantizer {
	return &Quantizer{Min: lo, Max: hi, Steps: float64(ones(bits)), Top: ones(bits), Bits: bits}
}

// QuantizeByResolution returns the compressed float of the serialize library:
// steps of at most the given resolution, in as few bits as hold them.
func QuantizeByResolution(lo, hi, resolution float64) *Quantizer {
	steps := math.Ceil(float64(float32(float32(hi)-float32(lo)) / float32(resolution)))
	top := uint64(max(1, min(steps, 1<<62)))
	return &Quantizer{Min: lo, Max: hi, Steps: float64(top), Top: top, Bits: bits.Len64(top), Float32: true}
}

// ExactZero returns a copy that gives up the highest code, so that the middle of the range has a
// code of its own. With symmetric bounds, 0 then decodes as exactly 0.
func (q *Quantizer) ExactZero() *Quantizer {
	odd := *q
	odd.Top = ones(q.Bits) - 1
	odd.Steps = float64(odd.Top)
	return &odd
}

// PowerOfTwo returns a copy that divides the range by 2^Bits, so Max itself has no code.
func (q *Quantizer) PowerOfTwo() *Quantizer {
	even := *q
	even.Top = ones(q.Bits)
	even.Steps = float64(even.Top) + 1
	return &even
}

// Step returns the distance between neighbouring values.
func (q *Quantizer) Step() float64 { return (q.Max - q.Min) / q.Steps }

// Encode returns the code of v, and whether v was outside the range. NaN
// counts as below it.
func (q *Quantizer) Encode(v float64) (code uint64, clamped bool) {
	return q.nearest(v, (*Quantizer).general), !(v >= q.Min && v <= q.Max)
}

// nearest encodes the usual way. Like [Writer.put], it has the general way as
// a parameter so that it is inlined.
func (q *Quantizer) nearest(v float64, general func(*Quantizer, float64) uint64) uint64 {
	if v >= q.Min && v <= q.Max && !q.Float32 && q.Rounding == Nearest {
		// The order of operations is part of the format: a precomputed scale
		// changes a quarter of the codes next to a half step.
		return min(uint64(int64(float64((v-q.Min)/(q.Max-q.Min)*q.Steps)+0.5)), q.Top)
	}
	return general(q, v)
}

func (q *Quantizer) general(v float64) uint64 {
	if !(v >= q.Min) {
		return 0
	}
	if v > q.Max {
		return q.Top
	}
	at := float64((v - q.Min) / (q.Max - q.Min) * q.Steps)
	nearest := at + 0.5
	if q.Float32 {
		lo, hi := float32(q.Min), float32(q.Max)
		at32 := float32(float32((float32(v)-lo)/(hi-lo)) * float32(q.Steps))
		at, nearest = float64(at32), float64(float32(at32+0.5))
	}
	switch q.Rounding {
	case Nearest:
		at = nearest
	case Even:
		at = math.RoundToEven(at)
	}
	return min(uint64(int64(at)), q.Top)
}

// Decode returns the value of a code.
func (q *Quantizer) Decode(code uint64) float64 {
	if q.Float32 {
		return q.decode32(code)
	}
	return float64(float64(int64(code))/q.Steps*(q.Max-q.Min)) + q.Min
}

func (q *Quantizer) decode32(code uint64) float64 {
	lo, hi := float32(q.Min), float32(q.Max)
	return float64(float32(float32(float32(code)/float32(q.Steps))*(hi-lo)) + lo)
}
