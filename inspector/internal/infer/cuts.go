package infer

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"bitlens/codec"
	"bitlens/inspector/internal/english"
	"bitlens/inspector/internal/score"
)

const (
	maxIntegerBits = 32
	// fieldCost is the bits that a field must save to be worth naming.
	fieldCost = 24
)

// A reading is how codes become numbers.
type reading uint8

const (
	unsigned reading = iota
	signed
	float
)

// A field is a span of a table, with what is known of it.
type field struct {
	*table
	span
	reading reading
	cost    float64

	name, evidence, runnerUp string
	// keys, if set, stand in for the type and width that the reading gives.
	keys string
	// derived follows the field in the schema, if it is not nil.
	derived *node
}

func (f *field) value(i int) float64 {
	switch code := f.code(i, f.span); f.reading {
	case signed:
		return float64(codec.Signed(code, f.bits))
	case float:
		return codec.Float{Bits: f.bits}.Decode(code)
	default:
		return float64(code)
	}
}

// A part is a table that has been cut into fields.
type part struct {
	*table
	fields []*field // in wire order
	// known are the fields that no cut may move.
	known []*field
	cost  float64
	// single is set for a header, in which two counters side by side would pass for one.
	single bool
	// maskBit says when the part is sent, or is -1 for always.
	maskBit int

	columns []column
	prices  [][]field // by low column, the fields that may start there
}

// cut splits the rows, which are linked, into the fields that are cheapest to predict.
func (p *part) cut() {
	if p.prices == nil {
		p.columns, p.prices = p.table.columns(nil), make([][]field, p.width)
		for low := range p.prices {
			p.prices[low] = p.priceFrom(low)
		}
	}
	p.fields, p.cost = p.cheapest(nil)
	best := p.cost
	for _, r := range p.rows {
		if r.prev < 0 {
			p.cost += float64(p.width)
		}
	}
	for i, f := range p.fields {
		if !slices.Contains(p.known, f) {
			p.fields[i] = new(*f)
			p.fields[i].runnerUp = p.runnerUp(f, best)
		}
	}
	if p.single {
		p.mergeCarries()
	}
	if p.mergeFlags(); p.msb {
		slices.Reverse(p.fields)
	}
}

// cheapest finds the best split by dynamic programming. It may be told to do without one field.
func (p *part) cheapest(without *field) (fields []*field, cost float64) {
	costs, last := slices.Repeat([]float64{math.Inf(1)}, p.width+1), make([]*field, p.width+1)
	costs[0] = 0
	offer := func(f *field) {
		if total := costs[f.low] + f.cost; total < costs[f.end()] && f != without {
			costs[f.end()], last[f.end()] = total, f
		}
	}
	for low := range p.width {
		for i := range p.prices[low] {
			if f := &p.prices[low][i]; !slices.ContainsFunc(p.known, func(k *field) bool { return k.overlaps(f.span) }) {
				offer(f)
			}
		}
		for _, f := range p.known {
			if f.low == low {
				offer(f)
			}
		}
	}
	for f := last[p.width]; f != nil; f = last[f.low] {
		fields = append(fields, f)
	}
	slices.Reverse(fields)
	return fields, costs[p.width]
}

// runnerUp words the best reading of a field's bits but one.
func (p *part) runnerUp(f *field, best float64) string {
	fields, cost := p.cheapest(f)
	fields = slices.DeleteFunc(fields, func(other *field) bool { return !other.overlaps(f.span) })
	if len(fields) == 0 {
		return ""
	}
	if p.msb {
		slices.Reverse(fields)
	}
	widths := ""
	for _, other := range fields {
		widths += fmt.Sprintf("%d + ", other.bits)
	}
	text := widths[:len(widths)-3] + " bits"
	if len(fields) == 1 {
		if text = english.Count(fields[0].bits, "bit"); fields[0].reading == float {
			text = "a float of " + text
		} else if f.reading == float {
			text = "an integer of " + text
		}
	}
	if early := p.wire(f.span) - p.wire(fields[0].span); early > 0 {
		text += ", starting " + english.Count(early, "bit") + " earlier"
	}
	if cost-best < fieldCost {
		return text + ", which does as well"
	}
	return fmt.Sprintf("%s, which takes %s bits more to describe", text, english.Thousands(int(cost-best)))
}

// mergeCarries joins a header's field to the one above if it carries into that
// when it wraps. The halves of a clock that jitters are as cheap as the whole.
func (p *part) mergeCarries() {
	for i := len(p.fields) - 2; i >= 0; i-- {
		low, high := p.fields[i], p.fields[i+1]
		both := span{low.low, low.bits + high.bits}
		if low.bits > 8 || both.bits > maxIntegerBits || high.reading == float || slices.Contains(p.known, low) || slices.Contains(p.known, high) {
			continue
		}
		var steps [2][]int64 // where it does not wrap, and where it does
		for r := 1; r < len(p.rows); r++ {
			wraps := 0
			if p.code(r, low.span) < p.code(r-1, low.span) {
				wraps = 1
			}
			steps[wraps] = append(steps[wraps], codec.Signed(p.code(r, both)-p.code(r-1, both), both.bits))
		}
		if len(steps[0]) < 8 || len(steps[1]) < 8 || slices.Min(steps[1]) <= 0 {
			continue
		}
		if plain, wrapping := median(steps[0]), median(steps[1]); plain >= 0 && wrapping < 1<<10 && 2*(plain-wrapping) < 1<<low.bits {
			low.span, low.cost, low.runnerUp = both, low.cost+high.cost, fmt.Sprintf("two fields, of %d and %d bits", low.bits, high.bits)
			p.fields = slices.Delete(p.fields, i+1, i+2)
		}
	}
}

// mergeFlags joins neighbouring single bits.
func (p *part) mergeFlags() {
	var merged []*field
	for _, f := range p.fields {
		if f.bits > 1 || slices.Contains(p.known, f) {
			merged = append(merged, f)
		} else if last := len(merged) - 1; last >= 0 && merged[last].name == "flags" && merged[last].bits < maxIntegerBits {
			merged[last].bits, merged[last].cost = merged[last].bits+1, merged[last].cost+f.cost
		} else {
			f.name, f.evidence, f.runnerUp = "flags", "each bit changes by itself", ""
			merged = append(merged, f)
		}
	}
	p.fields = merged
}

// priceFrom prices each span that starts at a column, by the better of its first and second differences.
func (p *part) priceFrom(low int) (fields []field) {
	window := span{low, min(maxIntegerBits, p.width-low)}
	codes := make([]uint32, len(p.rows))
	// Differences wrap, so their low bits serve every narrower span. Those of 0 are only counted.
	first, second, links := make([]uint32, 0, len(p.rows)), make([]uint32, 0, len(p.rows)), 0
	for i := range p.rows {
		codes[i] = uint32(p.code(i, window))
		prev := p.rows[i].prev
		if prev < 0 {
			continue
		}
		step, bend := codes[i]-codes[prev], codes[i]-codes[prev]
		if before := p.rows[prev].prev; before >= 0 {
			bend -= codes[prev] - codes[before]
		}
		if links++; step != 0 {
			first = append(first, step)
		}
		if bend != 0 {
			second = append(second, bend)
		}
	}
	narrower := 0.0
	for s := (span{low, 1}); s.bits <= window.bits; s.bits++ {
		cost := missCost(first, links, s.bits)
		if cost = min(cost, missCost(second, links, s.bits)+p.rateCost(first, s.bits)); p.single {
			cost = min(cost, p.clockCost(first, links, s.bits))
		}
		// A column that costs far more here than by itself is the low end of another field.
		if s.bits > 1 && cost-narrower > 2*entropy(p.columns[s.end()-1].flips, links)+float64(200+links/20) {
			break
		}
		// The low bits of a fast number are noise, and it is a little cheaper to code them apart.
		if narrower = cost; cost >= 0.97*float64(s.bits*links) {
			cost += 0.25 * float64(links)
		}
		fields = append(fields, field{table: p.table, span: s, cost: cost + p.priorCost(s)})
	}
	for _, s := range []span{{low, 16}, {low, 32}, {low, 64}} {
		if s.end() <= p.width && (s.bits > 16 || len(fields) >= 15) {
			if cost := p.floatCost(s); !math.IsInf(cost, 1) {
				fields = append(fields, field{table: p.table, span: s, reading: float, cost: cost})
			}
		}
	}
	return fields
}

func missCost(misses []uint32, links, width int) float64 {
	var m score.Misses
	m.AddExact(links - len(misses))
	shift := uint(32-width) & 31
	for _, miss := range misses {
		m.Add(int64(int32(miss<<shift) >> shift))
	}
	return m.Cost()
}

// clockCost prices steps against the usual one.
func (p *part) clockCost(steps []uint32, links, width int) float64 {
	if 2*len(steps) < links || links == 0 {
		return math.Inf(1)
	}
	misses := append(make([]uint32, links-len(steps), links), steps...)
	for i := range misses {
		misses[i] &= uint32(ones(width))
	}
	usual := median(bursts(misses, 32))
	for i := range misses {
		misses[i] -= usual
	}
	return missCost(misses, links, width) + p.rateCost([]uint32{usual}, width)
}

// rateCost charges a header's field for the size of its step.
func (p *part) rateCost(steps []uint32, width int) float64 {
	if !p.single || len(steps) == 0 {
		return 0
	}
	rate := steps[len(steps)/2] & uint32(ones(width))
	return 6 * float64(bits.Len32(rate))
}

// priorCost prices what the differences cannot see: bits that never flip are free on top of any field.
func (p *part) priorCost(s span) (cost float64) {
	columns := p.columns[s.low:s.end()]
	if s.low%8 != 0 || s.bits != 8 && s.bits != 16 && s.bits != 32 {
		cost += 4
	}
	if !slices.ContainsFunc(columns, func(c column) bool { return !p.constant(c) }) && s.bits >= 6 {
		return cost + 4
	}
	for i := len(columns) - 1; i >= 0 && p.constant(columns[i]); i-- {
		if cost += 0.1; columns[i].set > 0 {
			cost += 1.5
		}
	}
	// A number that crosses one power of two often would cross the next now and then.
	below := 0
	for i, c := range columns {
		switch {
		case c.flips > 0:
			below = c.flips
		case !p.constant(c) && below > 0:
			if cost += 3 * float64(below); p.constant(columns[i-1]) {
				cost += fieldCost
			}
			below = 0
		}
	}
	return cost + fieldCost
}

// floatCost prices a span as a float, or is +Inf if its exponents are not those of a game's numbers.
func (p *part) floatCost(s span) float64 {
	coding, fraction := codec.Float{Bits: s.bits}, score.FractionBits[s.bits]
	var used, varied uint64
	odd := 0
	for i := range p.rows {
		code := p.code(i, s)
		used, varied = used|code, varied|code^p.code(0, s)
		if size := math.Abs(coding.Decode(code)); size != 0 && !(size >= 1e-5 && size <= 1e7) {
			if odd++; odd > 8+i/20 || math.IsNaN(size-size) {
				return math.Inf(1)
			}
		}
	}
	if varied>>(fraction-3) == 0 || s.bits == 16 && bits.OnesCount64(varied>>fraction) < 2 {
		return math.Inf(1)
	}
	shift := min(fraction, bits.TrailingZeros64(used))
	var first, second score.Misses
	for i, r := range p.rows {
		if r.prev < 0 {
			continue
		}
		rank, expected := score.FloatRank(p.code(i, s), s.bits), p.code(r.prev, s)
		first.Add((rank - score.FloatRank(expected, s.bits)) >> shift)
		if before := p.rows[r.prev].prev; before >= 0 && p.code(before, s) != expected {
			expected, _ = coding.Encode(2*coding.Decode(expected) - coding.Decode(p.code(before, s)))
		}
		second.Add((rank - score.FloatRank(expected, s.bits)) >> shift)
	}
	cost := min(first.Cost(), second.Cost())
	if s.bits == 16 {
		return cost + 2*fieldCost
	}
	return 0.85 * cost // for exponents that chance would hardly give
}

func log2(n int) float64 { return math.Log2(float64(max(1, n))) }
