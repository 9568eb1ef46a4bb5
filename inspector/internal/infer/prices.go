package infer

import (
	"math"
	"math/bits"
	"slices"

	"bitlens/codec"
	"bitlens/inspector/internal/score"
)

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
	m.AddWrapped(misses, width, links-len(misses))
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
	usual := median(excerpt(misses, 32))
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
