package infer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"bitlens/inspector/internal/english"
)

// A layout explains one type of message.
type layout struct {
	framing
	// header is the whole message if there are no records.
	header *part
	// record has one part, or with a mask one that is always sent and one for each bit.
	record    []*part
	id, mask  *field
	positions []*field

	messages, fitting int
	raw, cost         float64 // in bits
}

// entityParts returns the parts that are about entities.
func (l *layout) entityParts() []*part {
	if l.record == nil {
		return []*part{l.header}
	}
	return l.record
}

func (l *layout) has(name string) bool {
	return slices.ContainsFunc(l.entityParts(), func(p *part) bool {
		return slices.ContainsFunc(p.fields, func(f *field) bool { return f.name == name })
	})
}

func newPart(width int, msb bool) *part { return &part{table: newTable(width, msb), maskBit: -1} }

// bestLayout explains messages of one type, which are given in each bit order that they may have. It may be nil.
func bestLayout(ctx context.Context, orders [][]message) *layout {
	const mostTried, fewest, margin = 56, 32, 1.04
	candidates := framings(orders)
	candidates = candidates[:min(len(candidates), mostTried)]
	for i := range candidates {
		candidates[i].findHeader(inOrder(orders, candidates[i].msb))
	}
	candidates = append(candidates, unrepeated(orders)...)
	// Each round takes more messages, and the few layouts that did best in the last.
	for round, sampleBits := range []float64{20_000, 80_000} {
		var tried []*layout
		for _, f := range candidates {
			if messages := inOrder(orders, f.msb); len(candidates) > 1 && ctx.Err() == nil {
				tried = append(tried, f.explain(bursts(messages, max(fewest<<round, int(sampleBits*float64(len(messages))/rawBits(messages))))))
			}
		}
		if tried != nil {
			rivals := slices.Clone(tried)
			slices.SortStableFunc(tried, func(a, b *layout) int { return cmp.Compare(a.merit(rivals), b.merit(rivals)) })
			candidates = nil
			for _, l := range tried {
				divides := round == 0 && l.width > 0 && tried[0].width%l.width == 0 && !slices.ContainsFunc(candidates, func(f framing) bool { return f.width == l.width })
				if l.merit(rivals) <= margin*tried[0].merit(rivals) && len(candidates) < 4 || divides {
					candidates = append(candidates, l.framing)
				}
			}
		}
	}
	if len(candidates) == 0 || ctx.Err() != nil {
		return nil
	}
	best := candidates[0].explain(inOrder(orders, candidates[0].msb))
	for best.splitRates() {
		best.recut()
	}
	return best
}

func inOrder(orders [][]message, msb bool) []message {
	return orders[slices.IndexFunc(orders, func(messages []message) bool { return messages[0].msb == msb })]
}

func rawBits(messages []message) (total float64) {
	for i := range messages {
		total += float64(messages[i].size)
	}
	return total
}

// unrepeated offers to read messages that are all of one short length as a header alone.
func unrepeated(orders [][]message) (list []framing) {
	var sizes []int
	for _, m := range orders[0] {
		sizes = append(sizes, m.size)
	}
	size := median(sizes)
	others := slices.DeleteFunc(sizes, func(n int) bool { return n == size })
	if size > 0 && size <= maxRecordBits && 10*len(others) <= len(orders[0]) {
		for _, messages := range orders {
			list = append(list, framing{msb: messages[0].msb, header: size, padTo: 8})
		}
	}
	return list
}

// merit is the cost, less something for having found what games send. A
// multiple of the true width can learn each entity's habits, so it must win by a margin.
func (l *layout) merit(rivals []*layout) float64 {
	merit := l.cost
	if l.positions != nil {
		if merit *= 0.97; l.id != nil {
			merit *= 0.97
		}
	}
	margin := 1.0
	for _, r := range rivals {
		switch {
		case r.positions == nil || r.width == 0 || r.width == l.width || l.width%r.width != 0:
		case r.id != nil:
			margin = 1.2
		case l.id == nil:
			margin = max(margin, 1.08)
		}
	}
	merit *= margin
	if l.trailer > 0 || l.padTo > 8 {
		merit *= 1.005
	}
	if l.msb {
		merit++
	}
	return merit
}

// explain cuts and names the fields of the messages that fit.
func (f framing) explain(messages []message) *layout {
	l := &layout{framing: f, header: newPart(f.header, f.msb), messages: len(messages), raw: rawBits(messages)}
	records := newPart(f.width, f.msb)
	for i := range messages {
		m := &messages[i]
		n, fits := 0, m.size == f.header
		if f.width > 0 {
			n, fits = f.records(m)
		}
		if !fits {
			l.cost += float64(m.size)
			continue
		}
		l.fitting, l.cost = l.fitting+1, l.cost+float64(f.trailer)
		l.header.add(m, 0, row{message: i, record: i})
		for place := range n {
			records.add(m, f.header+place*f.width, row{message: i, place: place, record: len(records.rows)})
		}
	}
	if f.width > 0 {
		l.record = []*part{records}
	}
	l.identify(l.entityParts()[0], span{0, l.entityParts()[0].width})
	l.cutAll()
	return l
}

// identify links the rows of a part, and fences off their id if they have one.
func (l *layout) identify(p *part, allowed span) {
	if len(p.rows) == 0 {
		return
	}
	if id := p.findID(allowed); id.bits > 0 {
		ids := p.ids(id)
		l.id = &field{table: p.table, span: id, name: "id", cost: p.idCost(id)}
		l.id.evidence = fmt.Sprintf("%d values that recur, each with fields that go on from where they were", len(ids.codes))
		p.known = append(p.known, l.id)
	}
}

// cutAll cuts and names every part. The records have been linked.
func (l *layout) cutAll() {
	if h := l.header; l.record != nil || l.id == nil {
		h.single = true
		h.link()
		if l.count.bits > 0 {
			zeros := h.table.columns(nil)
			s := h.spanAt(l.count.low, l.count.bits)
			for s.end() < h.width && zeros[s.end()].set == 0 && s.bits < 16 && (s.bits != 8 || s.low%8 != 0) {
				s.bits++
			}
			h.known = append(h.known, &field{table: h.table, span: s, name: "count", evidence: "the number of records, in every packet"})
		}
	}
	for _, p := range append([]*part{l.header}, l.record...) {
		p.cut()
		l.cost += p.cost
	}
	l.name()
	for l.evenAxes() || l.trimAxis() {
		l.recut()
	}
}

// recut cuts again, after the known fields have changed.
func (l *layout) recut() {
	for _, p := range l.entityParts() {
		p.cut()
	}
	l.name()
}

// splitRates cuts a field whose low end goes with the speed of an axis. The axes
// of a velocity may change only together and by any amount, so differences cannot part them.
func (l *layout) splitRates() (split bool) {
	const narrowest = 5
	for _, axis := range l.positions {
		m := measureMotion(axis)
		if l.has(axis.name + "_rate") {
			continue
		}
		for _, p := range l.entityParts() {
			best, most := (*field)(nil), 0.85
			for _, f := range p.fields {
				if f.reading == float || slices.Contains(l.positions, f) || slices.Contains(p.known, f) {
					continue
				}
				for n := narrowest; n <= f.bits-narrowest; n++ {
					for _, r := range []reading{unsigned, signed} {
						low := &field{table: p.table, span: span{f.low, n}, reading: r, cost: f.cost / 2}
						if c := m.follows(low); c > most {
							best, most = low, c
						}
					}
				}
			}
			if best != nil && !slices.ContainsFunc(p.known, func(f *field) bool { return f.overlaps(best.span) }) {
				p.known, split = append(p.known, best), true
			}
		}
	}
	return split
}

// trimAxis takes from a coordinate the few top bits that never change, if it is then as wide as the other.
func (l *layout) trimAxis() bool {
	if l.positions == nil {
		return false
	}
	narrowest := slices.MinFunc(l.positions, func(a, b *field) int { return a.bits - b.bits })
	for _, p := range l.entityParts() {
		for _, f := range l.positions {
			s := span{f.low, narrowest.bits}
			if f.table == p.table && f.reading != float && f.bits > s.bits && f.bits <= s.bits+4 && !slices.Contains(p.known, f) &&
				!slices.ContainsFunc(p.columns[s.end():f.end()], func(c column) bool { return c.flips > 0 }) {
				p.known = append(p.known, &field{table: p.table, span: s, cost: f.cost, runnerUp: english.Count(f.bits, "bit") + ", which does as well"})
				return true
			}
		}
	}
	return false
}

// evenAxes widens a coordinate to match the one beside it, over bits that could
// be its top: a slow one's never change, and may have been taken for the id's.
func (l *layout) evenAxes() bool {
	if l.positions == nil {
		return false
	}
	widest := slices.MaxFunc(l.positions, func(a, b *field) int { return a.bits - b.bits })
	for _, p := range l.entityParts() {
		for _, f := range p.fields {
			beside := f.table == widest.table && slices.ContainsFunc(l.positions, func(axis *field) bool { return axis.end() == f.low })
			wider := span{f.low, widest.bits}
			if !slices.Contains(l.positions, f) && (!beside || f.name != "field" || f.bits+4 < wider.bits) ||
				f.reading == float || widest.reading == float || f.bits >= wider.bits || wider.end() > p.width {
				continue
			}
			top := p.columns[f.end()-1].flips
			if slices.ContainsFunc(p.fields, func(g *field) bool { return g.name == "property" && g.low == f.end() && g.end() == wider.end() }) {
				top = 0 // it fills the gap exactly
			}
			if slices.ContainsFunc(p.columns[f.end():wider.end()], func(c column) bool { return c.set > 0 && c.flips != top && (c.flips > 0 || top >= 16) }) ||
				slices.ContainsFunc(p.known, func(k *field) bool { return k != l.id && k.overlaps(wider) }) {
				continue
			}
			if l.id != nil && l.id.table == f.table && l.id.overlaps(wider) {
				rest := span{wider.end(), l.id.end() - wider.end()}
				if rest.bits < 1 || len(p.ids(rest).codes) != len(p.ids(l.id.span).codes) {
					continue
				}
				l.id.span = rest
			}
			p.known = append(p.known, &field{table: p.table, span: wider, cost: f.cost, runnerUp: english.Count(f.bits, "bit") + ", which does as well"})
			return true
		}
	}
	return false
}
