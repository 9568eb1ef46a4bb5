package dissect

import "slices"

const (
	maxCandidates = 256
	// This many matches let a candidate win while an older one is still possible.
	convincingMatches = 4
)

// A resync looks for the start of a unit in a stream joined midway or broken by
// a gap. Senders mostly write whole messages, so each segment's start is a
// candidate, and it is believed when its chain of lengths ends where a segment does: a match.
type resync struct {
	candidates []candidate // oldest first
}

type candidate struct {
	start, cursor int // cursor is past the last whole unit
	matches       int
}

func (r *resync) consider(start int) {
	if len(r.candidates) == maxCandidates {
		r.candidates = slices.Delete(r.candidates, 1, 2) // the oldest may be a long message
	}
	r.candidates = append(r.candidates, candidate{start: start, cursor: start})
}

func (r *resync) shift(by int) {
	for i := range r.candidates {
		r.candidates[i].start -= by
		r.candidates[i].cursor -= by
	}
}

// advance follows the candidates through buf. It returns the start of a unit if
// found, and otherwise the first byte still worth keeping. With final, no more
// bytes will follow, and with lenient the oldest candidate then needs no match.
func (r *resync) advance(buf []byte, f framing, final, lenient bool) (start int, found bool) {
	live := r.candidates[:0]
	for _, c := range r.candidates {
		if c.follow(buf, f) {
			live = append(live, c)
		}
	}
	r.candidates = live
	for i, c := range live {
		if c.matches >= convincingMatches || c.matches > 0 && (i == 0 || final) {
			return c.start, true
		}
	}
	if final && lenient && len(live) > 0 && live[0].cursor > live[0].start {
		return live[0].start, true
	}
	if final || len(live) == 0 {
		r.candidates = nil
		return len(buf), false
	}
	return live[0].start, false
}

// follow reports whether the candidate is still possible.
func (c *candidate) follow(buf []byte, f framing) bool {
	for c.cursor-c.start <= MaxMessage {
		rest := buf[c.cursor:]
		size, err := f.measure(rest)
		if err != nil {
			return false
		}
		if size == 0 || size > len(rest) {
			return true
		}
		if c.cursor == c.start && !f.canStart(rest[:size]) {
			return false
		}
		if c.cursor += size; c.cursor == len(buf) {
			c.matches++
			return true
		}
	}
	return false
}
