package infer

import (
	"cmp"
	"context"
	"maps"
	"math"
	"math/bits"
	"slices"
)

// This file finds where records of varying length start. Each starts with an id
// and a mask, which recur, so the right rule for their lengths leads from one
// familiar word to the next. A wrong one lands in noise.

const (
	wordBits = 12
	// A mask is looked for from behind bits before the word to ahead bits past its start.
	behind, ahead = 24, 32
	maxMaskTerms  = 16
	maxTermBits   = 192
	minBaseBits   = 10
	maxDepth      = 48
)

// A lengthRule gives the length of each record: a base, and more for some bits of its mask.
type lengthRule struct {
	first int // where the word of the first record is
	base  int
	terms []term
	gain  float64
}

// A term adds to a record's length if a bit is set. The bit counts from behind the word.
type term struct{ bit, bits int }

// A wireBits is a message in wire order, with zeros before and after it.
type wireBits struct {
	data []byte
	size int
	msb  bool
}

func inWireOrder(messages []message) (all []wireBits) {
	for _, m := range messages {
		w := wireBits{make([]byte, (behind+m.size)/8+24), m.size, m.msb}
		for at := 0; at < m.size; at += 8 {
			n := min(8, m.size-at)
			b := uint8(m.uint(at, n))
			if m.msb {
				b = bits.Reverse8(b << (8 - n))
			}
			w.data[(behind+at)/8] = b
		}
		all = append(all, w)
	}
	return all
}

// around returns the bits about a word. It may be up to ahead bits past the end.
func (w *wireBits) around(at int) uint64 { return load(w.data, at, behind+ahead) }

func (w *wireBits) word(at int) int {
	word := uint16(load(w.data, behind+at, wordBits))
	if w.msb {
		word = bits.Reverse16(word) >> (16 - wordBits)
	}
	return int(word)
}

// countsOn tells whether a word could hold the id after that of the last.
func countsOn(last, word int) bool { return word > last && last > 0 && (word-last)&(word-last-1) == 0 }

func (c *lengthRule) length(around uint64) int {
	n := c.base
	for _, t := range c.terms {
		n += t.bits * int(around>>t.bit&1)
	}
	return n
}

// Where the bits for a term may come from, besides another term.
const (
	fromBase    = -1
	fromNowhere = -2
)

// with returns the rule with more bits for a term, taken from the term of another bit.
func (c lengthRule) with(bit, more, from int) (lengthRule, bool) {
	c.terms = slices.Clone(c.terms)
	add := func(bit, n int) bool {
		if bit == fromBase {
			c.base += n
			return c.base >= minBaseBits
		}
		i := slices.IndexFunc(c.terms, func(t term) bool { return t.bit == bit })
		if i < 0 {
			i, c.terms = len(c.terms), append(c.terms, term{bit: bit})
		}
		c.terms[i].bits += n
		return c.terms[i].bits >= 0 && c.terms[i].bits <= maxTermBits
	}
	ok := add(bit, more) && (from == fromNowhere || add(from, -more))
	c.terms = slices.DeleteFunc(c.terms, func(t term) bool { return t.bits == 0 })
	return c, ok && len(c.terms) <= maxMaskTerms
}

// A lengthSearch scores rules on some messages, as far as a depth.
type lengthSearch struct {
	messages []wireBits
	depth    int
	// counts has each word's at each depth, and then at any.
	counts  []uint16
	touched []int
	gains   []float64 // of a word, by how often it has come
	// common has the bits by which each word is likelier than chance at any place.
	common [1 << wordBits]float64
	places [1 << wordBits]int // where each word last was
}

func newLengthSearch(messages []wireBits, n, depth int) *lengthSearch {
	s := &lengthSearch{depth: depth, counts: make([]uint16, (depth+1)<<wordBits), gains: make([]float64, n*depth+1)}
	for k := range min(n, len(messages)) {
		s.messages = append(s.messages, messages[k*len(messages)/min(n, len(messages))])
	}
	for count := 1; count < len(s.gains); count++ {
		s.gains[count] = 4 + math.Log2(float64(min(count, n)))
	}
	places := 0.0
	for _, m := range s.messages {
		for at := range m.size {
			s.common[m.word(at)]++
			places++
		}
	}
	for word, count := range s.common {
		s.common[word] = max(0, math.Log2(count/places*(1<<wordBits)))
	}
	return s
}

// score sets a rule's gain: about the bits saved on the words that it lands on.
func (s *lengthSearch) score(c *lengthRule) {
	c.gain = s.count(c) - 4*float64(len(c.terms))
	s.forget()
}

func (s *lengthSearch) count(c *lengthRule) (gain float64) {
	for i := range s.messages {
		m, at := &s.messages[i], c.first
		for depth, last, step := 0, -1, 0; depth <= s.depth && at+wordBits/2 <= m.size; depth++ {
			word := m.word(at)
			if depth > 0 && word != last { // or it is a run of zeros
				own, anywhere := (depth-1)<<wordBits|word, s.depth<<wordBits|word
				saved := max(0, s.gains[s.counts[own]]+s.gains[s.counts[anywhere]]-2*s.common[word])
				// A word that has not moved may be any constant. One that was followed elsewhere is evidence.
				if s.counts[anywhere] > 0 && s.places[word] == at {
					saved /= 4
				}
				if countsOn(last, word) && word-last == step {
					saved += wordBits
				}
				gain, s.places[word] = gain+saved-0.5, at
				s.counts[own]++
				s.counts[anywhere]++
				s.touched = append(s.touched, own, anywhere)
			}
			at, last, step = at+c.length(m.around(at)), word, word-last
		}
	}
	return gain
}

func (s *lengthSearch) forget() {
	for _, place := range s.touched {
		s.counts[place] = 0
	}
	s.touched = s.touched[:0]
}

// A lengthError is the records after which a familiar word comes so many bits late, or early.
type lengthError struct {
	bits, records int
	set           [behind + ahead]int // of the bits about their own words
}

func (s *lengthError) add(around uint64) {
	s.records++
	for ; around != 0; around &= around - 1 {
		s.set[bits.TrailingZeros64(around)]++
	}
}

// lengthErrors follows each message until the rule is lost, and looks about for where
// it should have led. It returns the records that led right, and the commonest errors.
func (s *lengthSearch) lengthErrors(c *lengthRule) (right lengthError, wrong []lengthError) {
	const reach, most = 200, 10
	s.count(c)
	defer s.forget()
	familiar := func(m *wireBits, at int) bool {
		return at >= 0 && at+wordBits/2 <= m.size && s.gains[s.counts[s.depth<<wordBits|m.word(at)]] >= max(5.5, s.common[m.word(at)]+2)
	}
	wrong = make([]lengthError, 2*reach+1)
	for i := range s.messages {
		for m, at, depth, step := &s.messages[i], c.first, 0, 0; depth < s.depth && at < m.size; depth++ {
			around := m.around(at)
			next := at + c.length(around)
			follows := func(next int) bool {
				return familiar(m, next) || step > 0 && next < m.size && m.word(next) == m.word(at)+step
			}
			if follows(next) {
				if right.add(around); countsOn(m.word(at), m.word(next)) {
					step = m.word(next) - m.word(at)
				}
				at = next
				continue
			}
			for by := max(-reach, at+6-next); by <= reach; by++ {
				if follows(next + by) {
					wrong[by+reach].bits = max(by, -by)
					wrong[by+reach].add(around)
				}
			}
			break
		}
	}
	slices.SortStableFunc(wrong, func(a, b lengthError) int { return cmp.Or(b.records-a.records, a.bits-b.bits) })
	return right, slices.DeleteFunc(wrong[:most], func(s lengthError) bool { return s.records == 0 })
}

// tellingBits returns the bits that best tell the records of an error from those that led right.
func (s *lengthError) tellingBits(right *lengthError) (list []int) {
	const most = 6
	differs := func(bit int) float64 {
		return math.Abs(float64(s.set[bit])/float64(s.records) - float64(right.set[bit])/float64(max(1, right.records)))
	}
	for bit := range s.set {
		if differs(bit) > 0.25 {
			list = append(list, bit)
		}
	}
	slices.SortStableFunc(list, func(a, b int) int { return cmp.Compare(differs(b), differs(a)) })
	return list[:min(len(list), most)]
}

// neighbours returns the rules that keep the terms' sizes, which are found
// first, but move them to other bits; and if asked, that have another base or start.
func (c *lengthRule) neighbours(far bool) (list []lengthRule) {
	const near, longestBase = 8, 56
	for _, t := range c.terms {
		for bit := max(0, t.bit-near); bit <= min(behind+ahead-1, t.bit+near); bit++ {
			if other, ok := c.with(bit, t.bits, t.bit); ok {
				list = append(list, other)
			}
		}
	}
	if !far || len(c.terms) == 0 {
		return list
	}
	for drop := range len(c.terms) + 1 {
		terms := slices.Delete(slices.Clone(c.terms), drop, min(drop+1, len(c.terms)))
		for base := minBaseBits; base <= longestBase; base++ {
			list = append(list, lengthRule{first: c.first, base: base, terms: terms})
		}
	}
	for first := range min(c.first+longestBase, maxHeaderBits) {
		list = append(list, lengthRule{first: first, base: c.base, terms: c.terms})
		// The same mask, with the word elsewhere in the record.
		terms := slices.Clone(c.terms)
		for i := range terms {
			terms[i].bit -= first - c.first
		}
		if !slices.ContainsFunc(terms, func(t term) bool { return t.bit < 0 || t.bit >= behind+ahead }) {
			list = append(list, lengthRule{first: first, base: c.base, terms: terms})
		}
	}
	return list
}

// improve makes the best change of one term, so many times or until none helps.
func (s *lengthSearch) improve(ctx context.Context, c *lengthRule, times int) {
	s.score(c)
	for ; times > 0 && ctx.Err() == nil; times-- {
		best := *c
		try := func(other lengthRule, ok bool) {
			if ok {
				if s.score(&other); other.gain > best.gain+1 {
					best = other
				}
			}
		}
		right, wrong := s.lengthErrors(c)
		for _, e := range wrong {
			for _, bit := range e.tellingBits(&right) {
				for _, more := range []int{e.bits, -e.bits} {
					try(c.with(bit, more, fromNowhere))
					try(c.with(bit, more, fromBase))
					// Bits that are nearly always set together hide behind one term at first.
					for _, t := range c.terms {
						try(c.with(bit, more, t.bit))
					}
				}
			}
		}
		for _, other := range c.neighbours(s.depth < maxDepth) {
			try(other, true)
		}
		if best.gain <= c.gain {
			break
		}
		*c = best
	}
}

// firstRules returns, for each place where the first record may start, the fixed lengths that do best.
func firstRules(messages []wireBits) (rules []lengthRule) {
	const stride, longest, mostPlaces = 3, 320, 36
	s := newLengthSearch(messages, 48, 5)
	for first := 0; first < maxHeaderBits && len(rules) < mostPlaces; first += stride {
		words := map[int]int{}
		for i := range s.messages {
			if m := &s.messages[i]; first < m.size {
				words[m.word(first)]++
			}
		}
		if len(words) == 0 || slices.Max(slices.Collect(maps.Values(words))) < len(s.messages)/6 {
			continue
		}
		best := lengthRule{first: first, base: wordBits, gain: math.Inf(-1)}
		for c := best; c.base <= longest; c.base++ {
			if s.score(&c); c.gain > best.gain {
				best = c
			}
		}
		rules = append(rules, best)
	}
	return rules
}

func byGain(a, b lengthRule) int { return cmp.Compare(b.gain, a.gain) }

// bestRules keeps fewer rules in each round, and tries them deeper and on more messages.
func bestRules(ctx context.Context, messages []wireBits) []lengthRule {
	rules := firstRules(messages)
	for _, round := range []struct{ messages, depth, steps, keep int }{{48, 5, 3, 10}, {64, 12, 9, 4}} {
		s := newLengthSearch(messages, round.messages, round.depth)
		for i := range rules {
			s.improve(ctx, &rules[i], round.steps)
		}
		slices.SortStableFunc(rules, byGain)
		rules = rules[:min(len(rules), round.keep)]
	}
	return rules
}

// ends counts the messages whose records end with only padding left, if each starts so many bits before its word.
func (c *lengthRule) ends(messages []wireBits, lead int) (n int) {
	for i := 0; i < len(messages) && (i < 64 || 8*n >= i); i++ {
		if _, fits := c.walk(&messages[i], lead); fits {
			n++
		}
	}
	return n
}

// walk returns where each record starts.
func (c *lengthRule) walk(m *wireBits, lead int) (starts []int, fits bool) {
	at := c.first - lead
	for at+c.base <= m.size && at+lead >= 0 && (m.size-at >= 8 || load(m.data, behind+at, m.size-at) != 0) {
		starts = append(starts, at)
		at += c.length(m.around(at + lead))
	}
	return starts, at >= 0 && at <= m.size && m.size-at < 8 && load(m.data, behind+at, m.size-at) == 0
}
