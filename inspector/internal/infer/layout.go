package infer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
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

func (l *layout) parts() []*part { return append([]*part{l.header}, l.record...) }

// entityParts returns the parts that are about entities.
func (l *layout) entityParts() []*part {
	if l.record == nil {
		return []*part{l.header}
	}
	return l.record
}

// uncountedRecords returns how many records every message has, if only their
// likeness says that they are records. Otherwise it is 0.
func (l *layout) uncountedRecords() int {
	if l.record == nil || l.id != nil || l.mask != nil || l.count.bits > 0 {
		return 0
	}
	rows := l.record[0].rows
	n := len(rows) / max(1, l.fitting)
	if n < 2 || slices.ContainsFunc(rows, func(r row) bool { return r.place >= n }) {
		return 0
	}
	return n
}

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
				tried = append(tried, f.explain(excerpt(messages, max(fewest<<round, int(sampleBits*float64(len(messages))/rawBits(messages))))))
			}
		}
		if tried != nil {
			rivals := slices.Clone(tried)
			slices.SortStableFunc(tried, func(a, b *layout) int { return cmp.Compare(a.adjustedCost(rivals), b.adjustedCost(rivals)) })
			candidates = nil
			for _, l := range tried {
				divides := round == 0 && l.width > 0 && tried[0].width%l.width == 0 && !slices.ContainsFunc(candidates, func(f framing) bool { return f.width == l.width })
				if l.adjustedCost(rivals) <= margin*tried[0].adjustedCost(rivals) && len(candidates) < 4 || divides {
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

// adjustedCost is the cost, less something for having found what games send. A
// multiple of the true width can learn each entity's habits, so it must win by a margin.
func (l *layout) adjustedCost(rivals []*layout) float64 {
	cost := l.cost
	if l.positions != nil {
		if cost *= 0.97; l.id != nil {
			cost *= 0.97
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
	cost *= margin
	if l.trailer > 0 || l.padTo > 8 {
		cost *= 1.005
	}
	if l.msb {
		cost++
	}
	return cost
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
	for _, p := range l.parts() {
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
