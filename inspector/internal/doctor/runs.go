package doctor

import (
	"slices"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/score"
)

const (
	// window is how many numbers back a packet is remembered.
	window = 1024
	// maxGap is the longest run of lost packets that is believed.
	maxGap  = 1 << 15
	maxRuns = 4
)

// A numbering is the sequence numbers of one flow, or of one channel of it.
//
// A number 1,024 or more from those before it starts a run of its own: it may
// be damaged, or from a sender that restarted, or from another stream on the
// same port. A leap forward counts as loss only if the new run goes on and the old one stops.
type numbering struct {
	runs    []*run   // the last used first
	retired Sequence // of the runs that were dropped
	// reported is the total as of the last wanted packet, if others have come since.
	reported *Sequence

	packets int
	// adjacent counts the numbers that are next to one that had come, and
	// reused those that came again with other contents.
	adjacent, reused int
	digests          [32]uint8 // of the latest packets, by their numbers
}

// total returns the counts, unless the numbers are no counter's.
func (f *numbering) total() Sequence {
	if f.reported != nil {
		return *f.reported
	}
	counts := f.retired
	for _, r := range f.runs {
		counts.add(r.counts())
	}
	steps := f.packets - 1 - counts.Duplicated
	if f.packets < score.FewPackets && counts.Lost <= f.packets || 3*f.adjacent >= steps && 8*f.reused <= f.packets {
		return counts
	}
	return Sequence{Uncounted: f.packets}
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

func (f *numbering) add(seq *schema.Field, code uint64, digest uint8) {
	f.packets++
	for i, r := range f.runs {
		if ahead := distance(seq, code, r.newest); -window < ahead && ahead < window {
			n := r.newest + ahead
			switch last := &f.digests[n&31]; {
			case !r.has(n):
				if *last = digest; r.has(n-1) || r.has(n+1) {
					f.adjacent++
				}
			case ahead > -int64(len(f.digests)) && *last != digest:
				f.reused++
			}
			r.add(n)
			copy(f.runs[1:], f.runs[:i])
			f.runs[0] = r
			return
		}
	}
	r := &run{packets: 1, oldest: int64(code), newest: int64(code)}
	r.mark(r.newest)
	f.digests[r.newest&31] = digest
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

// has tells whether a number in the window has arrived.
func (r *run) has(n int64) bool {
	word, bit := r.place(n)
	return n-r.newest <= 0 && *word&bit != 0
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
