package infer

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
)

// maskedLayout explains messages as records whose masks say which fields follow. It may be nil.
func maskedLayout(ctx context.Context, orders [][]message) (best *layout) {
	type start struct {
		lengthRule
		messages []message
		wire     []wireBits
	}
	var starts []start
	for _, messages := range orders {
		wire := inWireOrder(messages)
		for _, c := range bestRules(ctx, wire) {
			starts = append(starts, start{c, messages, wire})
		}
	}
	slices.SortStableFunc(starts, func(a, b start) int { return byGain(a.lengthRule, b.lengthRule) })
	for _, s := range starts {
		if best != nil && best.fitting == best.messages && best.count.bits > 0 && best.msb == s.messages[0].msb || s.gain < starts[0].gain/2 {
			continue
		}
		s.complete(ctx, s.wire)
		for _, c := range s.variants() {
			leads, fitting := c.bestLeads(s.wire)
			if 20*fitting < 19*len(s.wire) || ctx.Err() != nil {
				continue
			}
			some, wire := excerpt(s.messages, 80), excerpt(s.wire, 80)
			costs := map[int]float64{}
			for _, lead := range leads {
				if len(leads) > 1 {
					costs[lead] = c.explain(some, wire, lead).adjustedCost(nil)
				}
			}
			lead := slices.MinFunc(leads, func(a, b int) int { return cmp.Compare(costs[a], costs[b]) })
			if l := c.explain(s.messages, s.wire, lead); best == nil || l.maskedCost() < best.maskedCost() {
				best = l
			}
		}
	}
	return best
}

// maskedCost holds a long header against a layout: the first record is cheaper as a part of that.
func (l *layout) maskedCost() float64 {
	return l.adjustedCost(nil) * (1 + float64(l.header.width)/2000)
}

// complete follows whole messages, for the rare bits. Those that do not fit yet have them.
func (c *lengthRule) complete(ctx context.Context, messages []wireBits) {
	const some = 48
	newLengthSearch(messages, some, maxDepth).improve(ctx, c, 10)
	for range 3 {
		leads, fitting := c.bestLeads(messages)
		if fitting == len(messages) || 3*fitting < len(messages) {
			return
		}
		unfit := slices.DeleteFunc(slices.Clone(messages), func(m wireBits) bool { _, fits := c.walk(&m, leads[0]); return fits })
		mixed := slices.Concat(excerpt(unfit, some), excerpt(messages, some))
		better := *c
		newLengthSearch(mixed, len(mixed), maxDepth).improve(ctx, &better, 4)
		if _, n := better.bestLeads(messages); n <= fitting {
			return
		}
		*c = better
	}
}

// variants adds the rules of which this one may be a misreading: the zeros of
// a wide id pass for a record with an empty mask, and so do those of a header.
func (c lengthRule) variants() (list []lengthRule) {
	for _, times := range []int{1, 2} {
		for _, later := range []int{0, c.base} {
			list = append(list, lengthRule{first: c.first + later, base: times * c.base, terms: c.terms})
		}
	}
	return list
}

// bestLeads returns how far before its word a record may start, and how many messages then fit.
func (c *lengthRule) bestLeads(messages []wireBits) (leads []int, most int) {
	if len(c.terms) == 0 {
		return nil, 0
	}
	c.terms = slices.Clone(c.terms)
	slices.SortFunc(c.terms, func(a, b term) int { return cmp.Compare(a.bit, b.bit) })
	low, high := c.terms[0].bit-behind, c.terms[len(c.terms)-1].bit-behind
	for lead := max(-low, -wordBits); lead <= min(c.first, ahead, c.base-high-1); lead++ {
		if n := c.ends(messages, lead); n > most {
			leads, most = []int{lead}, n
		} else if n == most {
			leads = append(leads, lead)
		}
	}
	return leads, most
}

// explain cuts the header, the part of a record that is always sent, and that of each bit.
func (c *lengthRule) explain(messages []message, wire []wireBits, lead int) *layout {
	msb := messages[0].msb
	f := framing{msb: msb, header: c.first - lead, padTo: 8}
	l := &layout{framing: f, header: newPart(f.header, msb), messages: len(messages), raw: rawBits(messages)}
	always := newPart(c.base, msb)
	var fitting []message
	var counts, starts []int
	for i := range messages {
		own, fits := c.walk(&wire[i], lead)
		if !fits {
			l.cost += float64(messages[i].size)
			continue
		}
		l.header.add(&messages[i], 0, row{message: i, record: i})
		for place, at := range own {
			always.add(&messages[i], at, row{message: i, place: place, record: len(always.rows)})
		}
		fitting, counts, starts = append(fitting, messages[i]), append(counts, len(own)), append(starts, own...)
	}
	if l.fitting = len(fitting); l.fitting > 0 && slices.Min(counts) < slices.Max(counts) {
		l.count = findCount(fitting, counts, 0, f.header)
	}
	first, last := c.terms[0].bit, c.terms[len(c.terms)-1].bit
	l.mask = &field{table: always.table, span: always.spanAt(first-behind+lead, last-first+1), name: "changed"}
	l.mask.keys, l.mask.evidence = "type: mask, bits: "+number(float64(l.mask.bits)), "its bits give the length of the record"
	always.known = []*field{l.mask}
	// An id is on the wider side of the mask.
	below, above := span{0, l.mask.low}, span{l.mask.end(), c.base - l.mask.end()}
	if above.bits > below.bits {
		below = above
	}
	always.misread = len(always.rows) / 1000
	always.linkBy(span{})
	l.identify(always, below)
	l.mask.cost = 0.5 * float64(l.mask.bits*len(always.rows))

	var parts []*part
	for _, t := range c.terms {
		p := newPart(t.bits, msb)
		p.maskBit = always.spanAt(t.bit-behind+lead, 1).low - l.mask.low
		parts = append(parts, p)
	}
	fill := func(parts []*part) int { return l.fillParts(parts, messages, always, starts) }
	parts = bestOrder(parts, fill)
	fill(parts)
	l.record = append([]*part{always}, parts...)
	l.cutAll()
	return l
}

// fillParts reads the optional parts of each record in some order, and counts the bits that flip in them.
func (l *layout) fillParts(parts []*part, messages []message, always *part, starts []int) (flips int) {
	for _, p := range parts {
		p.reset()
	}
	for i, r := range always.rows {
		at, mask := starts[i]+always.width, always.code(i, l.mask.span)
		for _, p := range parts {
			if mask>>p.maskBit&1 != 0 {
				p.add(&messages[r.message], at, r)
				at += p.width
			}
		}
	}
	for _, p := range parts {
		p.link()
		for i, r := range p.rows {
			if r.prev >= 0 {
				flips += distance(p.row(i), p.row(r.prev)) + bits.Len64(p.row(i)[0]^p.row(r.prev)[0])
			}
		}
	}
	return flips
}

// bestOrder starts from the order of the bits or its reverse, and swaps neighbours while that helps.
func bestOrder(parts []*part, cost func([]*part) int) []*part {
	reversed := slices.Clone(parts)
	slices.Reverse(reversed)
	least := cost(parts)
	if other := cost(reversed); other < least {
		parts, least = reversed, other
	}
	for improved := true; improved; {
		improved = false
		for i := 1; i < len(parts); i++ {
			other := slices.Clone(parts)
			other[i-1], other[i] = other[i], other[i-1]
			if c := cost(other); c < least {
				parts, least, improved = other, c, true
			}
		}
	}
	return parts
}
