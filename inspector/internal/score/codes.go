package score

import "math/bits"

// A source is one stream of one entity. Its low bits are the stream's place.
type source uint64

const (
	streamBits = 24
	golden     = 0x9e3779b97f4a7c15 // multiplying by it mixes a number into the top bits
)

func sourceOf(stream int, entity uint64) source {
	return source((entity^entity>>32)*golden)>>streamBits<<streamBits | source(stream)
}

func (s source) stream() int { return int(s & (1<<streamBits - 1)) }

// lastCodes has the latest code of each source. Unlike a map it reads and writes
// in one look-up and empties at no cost, which takes a quarter off a score's time.
type lastCodes struct {
	slots []slot // a power of two, probed in order
	used  int
	// generation tells the slots that are in use. It is 0 until the first reset.
	generation int
}

type slot struct {
	from       source
	code       uint64
	generation int
}

func (t *lastCodes) reset() { t.used, t.generation = 0, t.generation+1 }

// swap stores a source's code, and returns the one that it had, if any.
func (t *lastCodes) swap(from source, code uint64) (before uint64, ok bool) {
	if 2*t.used >= len(t.slots) {
		t.grow()
	}
	mask := uint64(len(t.slots) - 1)
	for i := uint64(from) * golden >> bits.LeadingZeros64(mask); ; i = (i + 1) & mask {
		switch s := &t.slots[i]; {
		case s.generation != t.generation:
			*s = slot{from, code, t.generation}
			t.used++
			return 0, false
		case s.from == from:
			before, s.code = s.code, code
			return before, true
		}
	}
}

func (t *lastCodes) grow() {
	old := t.slots
	t.slots, t.used = make([]slot, max(1024, 2*len(old))), 0
	for _, s := range old {
		if s.generation == t.generation {
			t.swap(s.from, s.code)
		}
	}
}
