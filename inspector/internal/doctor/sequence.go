package doctor

import (
	"bitlens/codec"
	"bitlens/codec/schema"
)

// Sequence is what the network did to packets, going by their seq.
type Sequence struct {
	Lost       int `json:"lost"`      // never arrived; a late packet is not lost
	Reordered  int `json:"reordered"` // arrived after a later one
	Duplicated int `json:"duplicated"`
}

const (
	// MaxSequenceFlows is the limit of flows that a SequenceCounter follows.
	MaxSequenceFlows = 100_000
	// window is how many numbers back a packet is remembered.
	window = 1024
	// maxGap is the longest run of lost packets that is believed.
	maxGap = 1 << 15
)

// A SequenceCounter counts lost, late and repeated packets in each flow, in
// about 200 bytes a flow. The zero value is ready to use.
//
// A number far from those before it is passed over as damaged, unless the next
// one follows on from it. Then a leap forward is loss, and one backward, or of
// more than 32,768, is a sender that started again.
type SequenceCounter struct {
	flows   map[int]*flowSequence
	ignored int
}

type flowSequence struct {
	Sequence
	// Numbers are counted on past any wrap.
	oldest, newest int64
	seen           [window / 64]uint64
	stray          int64 // the last number, if it was far off
	strayed        bool
}

// Add counts a decoded packet, whole or not. One without a seq is passed over.
func (c *SequenceCounter) Add(flow int, p *schema.Packet) {
	for i := range p.Entries {
		if e := &p.Entries[i]; e.Kind == schema.Value && e.Field.Role == "seq" && e.Field.Record() == nil {
			c.add(flow, e)
			return
		}
	}
}

func (c *SequenceCounter) add(flow int, seq *schema.Entry) {
	switch f := c.flows[flow]; {
	case f != nil:
		f.add(f.newest + distance(seq.Field, seq.Code, f.newest))
	case len(c.flows) == MaxSequenceFlows:
		c.ignored++
	default:
		if c.flows == nil {
			c.flows = map[int]*flowSequence{}
		}
		c.flows[flow] = &flowSequence{}
		c.flows[flow].start(int64(seq.Code))
	}
}

// distance returns how far a code is ahead of a number, the short way round.
func distance(seq *schema.Field, code uint64, from int64) int64 {
	if seq.Top&(seq.Top+1) == 0 || seq.Bits > 62 {
		return codec.Signed(code-uint64(from), seq.Bits)
	}
	period := int64(seq.Top) + 1
	ahead := ((int64(code)-from)%period + period) % period
	if ahead > period/2 {
		return ahead - period
	}
	return ahead
}

// Total returns the counts over all flows.
func (c *SequenceCounter) Total() (total Sequence) {
	for _, f := range c.flows {
		total.Lost += f.Lost
		total.Reordered += f.Reordered
		total.Duplicated += f.Duplicated
	}
	return total
}

// Flow returns the counts of one flow, and whether any packet of it had a seq.
func (c *SequenceCounter) Flow(flow int) (Sequence, bool) {
	if f := c.flows[flow]; f != nil {
		return f.Sequence, true
	}
	return Sequence{}, false
}

// Ignored returns how many packets were in flows past MaxSequenceFlows.
func (c *SequenceCounter) Ignored() int { return c.ignored }

func (f *flowSequence) start(n int64) {
	f.oldest, f.newest, f.seen = n, n, [window / 64]uint64{}
	f.mark(n)
}

func (f *flowSequence) add(n int64) {
	if !near(n - f.newest) {
		if !f.strayed || n == f.stray || !near(n-f.stray) {
			f.stray, f.strayed = n, true
			return
		}
		if gap := f.stray - f.newest; gap > 0 && gap <= maxGap {
			f.advance(f.stray)
		} else {
			f.start(f.stray)
		}
	}
	f.strayed = false
	switch {
	case n-f.newest > 0:
		f.advance(n)
	case f.mark(n):
		f.Duplicated++
	case n-f.oldest < 0:
		f.Reordered++
		f.Lost += int(f.oldest - n - 1)
		f.oldest = n
	default:
		f.Reordered++
		f.Lost--
	}
}

func near(distance int64) bool { return -window < distance && distance < window }

func (f *flowSequence) advance(n int64) {
	for back := range min(n-f.newest, window) {
		word, bit := f.place(n - back)
		*word &^= bit
	}
	f.Lost += int(n - f.newest - 1)
	f.newest = n
	f.mark(n)
}

// mark notes that a number has arrived, and tells whether it had before.
func (f *flowSequence) mark(n int64) (again bool) {
	word, bit := f.place(n)
	again = *word&bit != 0
	*word |= bit
	return again
}

func (f *flowSequence) place(n int64) (word *uint64, bit uint64) {
	return &f.seen[n&(window-1)/64], 1 << (n & 63)
}
