package infer

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"bitlens/codec"
	"bitlens/inspector/internal/english"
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

func newPart(width int, msb bool) *part { return &part{table: newTable(width, msb), maskBit: -1} }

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

func (p *part) overlapsKnown(s span) bool {
	return slices.ContainsFunc(p.known, func(f *field) bool { return f.overlaps(s) })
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
			if f := &p.prices[low][i]; !p.overlapsKnown(f.span) {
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
	var widths []string
	for _, other := range fields {
		widths = append(widths, strconv.Itoa(other.bits))
	}
	text := strings.Join(widths, " + ") + " bits"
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
