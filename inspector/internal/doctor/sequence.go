package doctor

import (
	"slices"

	"bitlens/codec"
	"bitlens/codec/schema"
)

// Sequence is what the network did to packets, going by their seq.
type Sequence struct {
	Lost       int `json:"lost"`      // never arrived; a late packet is not lost
	Reordered  int `json:"reordered"` // arrived after a later one
	Duplicated int `json:"duplicated"`
}

func (s *Sequence) add(more Sequence) {
	s.Lost += more.Lost
	s.Reordered += more.Reordered
	s.Duplicated += more.Duplicated
}

const (
	// MaxSequenceFlows is the limit of flows that a SequenceCounter follows.
	MaxSequenceFlows = 50_000
	// window is how many numbers back a packet is remembered.
	window = 1024
	// maxGap is the longest run of lost packets that is believed.
	maxGap  = 1 << 15
	maxRuns = 4
)

// A SequenceCounter counts lost, late and repeated packets in each flow, in at
// most 2 KB a flow. The zero value is ready to use.
//
// A number 1,024 or more from those before it starts a run of its own: it may
// be damaged, or from a sender that restarted, or from another stream on the
// same port. A leap forward counts as loss only if the new run goes on and the old one stops.
type SequenceCounter struct {
	flows   map[int]*flowSequence
	ignored int
}

type flowSequence struct {
	runs    []*run   // the last used first
	retired Sequence // of the runs that were dropped
}

// A run is sequence numbers that lie close together, counted on past any wrap.
type run struct {
	Sequence
	packets        int
	oldest, newest int64
	seen           [window / 64]uint64

	// from is the run that this one leapt ahead of, which had fromPackets then.
	from              *run
	fromPackets, leap int
}

// Add counts a decoded packet, whole or not. One without a seq is passed over.
func (c *SequenceCounter) Add(flow int, p *schema.Packet) {
	i := slices.IndexFunc(p.Entries, func(e schema.Entry) bool {
		return e.Kind == schema.Value && e.Field.Role == "seq" && e.Field.Record() == nil
	})
	switch {
	case i < 0:
		return
	case c.flows[flow] != nil:
	case len(c.flows) == MaxSequenceFlows:
		c.ignored++
		return
	case c.flows == nil:
		c.flows = map[int]*flowSequence{flow: {}}
	default:
		c.flows[flow] = &flowSequence{}
	}
	c.flows[flow].add(p.Entries[i].Field, p.Entries[i].Code)
}

// Total returns the counts over all flows.
func (c *SequenceCounter) Total() (total Sequence) {
	for flow := range c.flows {
		counts, _ := c.Flow(flow)
		total.add(counts)
	}
	return total
}

// Flow returns the counts of one flow, and whether any packet of it had a seq.
func (c *SequenceCounter) Flow(flow int) (counts Sequence, ok bool) {
	f := c.flows[flow]
	if f == nil {
		return counts, false
	}
	counts = f.retired
	for _, r := range f.runs {
		counts.add(r.counts())
	}
	return counts, true
}

// Ignored returns how many packets were in flows past MaxSequenceFlows.
func (c *SequenceCounter) Ignored() int { return c.ignored }

func (f *flowSequence) add(seq *schema.Field, code uint64) {
	for i, r := range f.runs {
		if ahead := distance(seq, code, r.newest); -window < ahead && ahead < window {
			r.add(r.newest + ahead)
			copy(f.runs[1:], f.runs[:i])
			f.runs[0] = r
			return
		}
	}
	r := &run{packets: 1, oldest: int64(code), newest: int64(code)}
	r.mark(r.newest)
	if i := slices.IndexFunc(f.runs, (*run).goesOn); i >= 0 {
		if gap := distance(seq, code, f.runs[i].newest); gap > 0 && gap <= maxGap {
			r.from, r.fromPackets, r.leap = f.runs[i], f.runs[i].packets, int(gap-1)
		}
	}
	if f.runs = slices.Insert(f.runs, 0, r); len(f.runs) > maxRuns {
		dropped := f.runs[maxRuns]
		f.retired.add(dropped.counts())
		f.runs, dropped.from = f.runs[:maxRuns], nil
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

func (r *run) goesOn() bool { return r.packets > 1 }

func (r *run) counts() Sequence {
	counts := r.Sequence
	if r.from != nil && r.goesOn() && r.from.packets == r.fromPackets {
		counts.Lost += r.leap
	}
	return counts
}

func (r *run) add(n int64) {
	r.packets++
	switch {
	case n-r.newest > 0:
		for back := range n - r.newest {
			word, bit := r.place(n - back)
			*word &^= bit
		}
		r.Lost += int(n - r.newest - 1)
		r.newest = n
		r.mark(n)
	case r.mark(n):
		r.Duplicated++
	case n-r.oldest < 0:
		r.Reordered++
		r.Lost += int(r.oldest - n - 1)
		r.oldest = n
	default:
		r.Reordered++
		r.Lost--
	}
}

// mark notes that a number has arrived, and tells whether it had before.
func (r *run) mark(n int64) (again bool) {
	word, bit := r.place(n)
	again = *word&bit != 0
	*word |= bit
	return again
}

func (r *run) place(n int64) (word *uint64, bit uint64) {
	return &r.seen[n&(window-1)/64], 1 << (n & 63)
}
