package score

import (
	"math"
	"math/bits"

	"bitlens/codec/schema"
)

// A Stream is the run of values that one field takes.
type Stream struct {
	field   *schema.Field // nil for padding and skipped bytes
	values  int
	raw     int // bits on the wire
	misses  Misses
	literal float64 // bits that the misses leave unsaid

	steps  int     // values that had one before them
	travel float64 // the sum of those steps, each as a share of the range
	Wraps  int     // steps across nearly the whole range
}

func (s *Stream) add(width, class int, literal float64) {
	s.values++
	s.raw += width
	s.misses.classes[class]++
	s.literal += literal
}

// addFirst adds a value that nothing predicts. It needs no class, since a reader would know that.
func (s *Stream) addFirst(width int) {
	s.values++
	s.raw += width
	s.literal += float64(width)
}

func (s *Stream) addMiss(width int, miss float64) {
	const largest = 1 << 62
	s.values++
	s.raw += width
	s.misses.Add(int64(math.Round(max(-largest, min(miss, largest)))))
}

// wrapCost is charged for a leap across the range, the only sign of a lost top bit.
const wrapCost = 64

func (s *Stream) addStep(share float64) {
	s.steps++
	s.travel += min(share, 1)
	if share > 0.75 {
		if s.Wraps++; !IsVelocity(s.field) { // which leaps at every bounce
			s.literal += wrapCost
		}
	}
}

// Cost returns the length of the values in bits.
func (s *Stream) Cost() float64 { return min(s.misses.Cost()+s.literal, float64(s.raw)) }

// WrapsNowAndThen tells a quantity that crosses from one end of its range to the
// other from a code such as a channel, which may do nothing but leap.
func (s *Stream) WrapsNowAndThen() bool {
	const minWraps = 4
	return s != nil && s.Wraps >= minWraps && 3*s.Wraps <= s.steps-int(s.misses.classes[exact])
}

// Unwraps tells whether the leaps of another reading have become small steps.
func (s *Stream) Unwraps(was *Stream) bool {
	return s != nil && 10*s.Wraps <= was.Wraps && was.travel-s.travel >= 0.75*float64(was.Wraps) && s.Cost() < was.Cost()
}

// follow adds a value, given the code that the same entity had before.
func (s *Stream) follow(e *schema.Entry, before uint64) {
	switch f := s.field; {
	case f.Shape == schema.Rotation:
		s.followRotation(e, before)
	case f.Holds == schema.Flags:
		flipped := bits.OnesCount64(e.Code ^ before)
		s.add(e.Width, flipped, log2Choose(f.Bits, flipped))
	case f.Step == 0:
		s.addMiss(e.Width, float64(FloatRank(e.Code, f.Bits))-float64(FloatRank(before, f.Bits)))
		s.addStep(relativeStep(e.Number, f.Coding.Decode(before)))
	case f.Role == "seq":
		s.followSeq(e, before)
	default:
		s.followNumber(e, before)
	}
}

// followSeq expects one more each time, and holds anything else against the layout.
func (s *Stream) followSeq(e *schema.Entry, before uint64) {
	const missCost = 4
	miss := signed(e.Code-before-1, s.field.Bits)
	s.addMiss(e.Width, miss)
	if miss != 0 {
		s.literal += missCost
	}
}

func (s *Stream) followNumber(e *schema.Entry, before uint64) {
	f := s.field
	was := f.Coding.Decode(before)
	step := e.Number - was
	if f.Period > 0 {
		step = math.Remainder(step, f.Period)
	}
	if isImpossible(e) {
		s.add(e.Width, unforeseen, float64(e.Width))
	} else {
		s.addMiss(e.Width, step/f.Step)
	}
	if f.Varint != 0 {
		s.addStep(relativeStep(e.Number, was))
	} else {
		s.addStep(math.Abs(step) / (f.Max - f.Min))
	}
}

// isImpossible tells a two-byte decimal that no sender would write, such as one of 140 hundredths.
func isImpossible(e *schema.Entry) bool {
	if e.Field.Takes("bits") || e.Field.Varint != 0 {
		return false
	}
	code, _ := e.Field.Coding.Encode(e.Number)
	return code != e.Code
}

func (s *Stream) followRotation(e *schema.Entry, before uint64) {
	packing := s.field.Quaternion
	q, was := packing.Decode(e.Code), packing.Decode(before)
	var dot, largest float64
	for i := range q {
		dot += q[i] * was[i]
		largest = max(largest, math.Abs(q[i]))
	}
	degrees := 2 * math.Acos(min(1, math.Abs(dot))) * 180 / math.Pi
	s.addStep(degrees / 360)
	// A sender always drops the largest component, so another dialect shows even at rest.
	dropped := q[e.Code>>(3*packing.Bits)&3]
	switch slack := 4 / float64(int(1)<<packing.Bits); {
	case dropped < largest-slack:
		s.add(e.Width, unforeseen, float64(e.Width))
	case e.Code == before:
		s.add(e.Width, exact, 0)
	default:
		length := bits.Len64(uint64(degrees/s.field.Step) + 1)
		s.add(e.Width, length, float64(3*length+2))
	}
}

// relativeStep measures a step of a field that has no useful range, against the values themselves.
func relativeStep(a, b float64) float64 {
	share := math.Abs(a-b) / (math.Abs(a) + math.Abs(b) + 1) / 2
	if math.IsNaN(share) {
		return 0.5
	}
	return share
}

func log2Choose(n, k int) float64 {
	ways := 1.0
	for i := range k {
		ways *= float64(n-i) / float64(i+1)
	}
	return math.Log2(ways)
}
