package infer

import (
	"maps"
	"math/bits"
	"slices"
)

const (
	maxCoreBits = 16
	maxIDBits   = 32
)

// linkBy ties rows by their codes in a span, or by their places if that has no bits.
func (t *table) linkBy(id span) {
	for i := range t.rows {
		if t.rows[i].entity = uint64(t.rows[i].place); id.bits > 0 {
			t.rows[i].entity = t.code(i, id)
		}
	}
	t.link()
}

// findID returns the columns that name a row's entity, within those allowed,
// and links the rows. The span has no bits if their places serve better.
func (t *table) findID(allowed span) span {
	id := t.findCore(allowed)
	if id.bits > 0 {
		t.linkBy(id)
		id = t.widenID(id, allowed)
	}
	t.linkBy(id)
	return id
}

// A linker prices spans as ids.
type linker struct {
	*table
	last []int32 // by code: the row that had it, counted on from base
	base int32
}

// price counts the bits in which rows differ from the last with the same code. It stops at a limit.
func (l *linker) price(s span, rows []int, limit int) (cost int) {
	l.base += int32(len(l.rows)) + 1
	for _, i := range rows {
		code := min(uint64(l.rows[i].place), ones(maxCoreBits))
		if s.bits > 0 {
			code = l.code(i, s)
		}
		switch prev := int(l.last[code] - l.base); {
		case prev < 0:
			cost += l.width/2 + 20
		case l.rows[prev].message == l.rows[i].message:
			cost += l.width
		default:
			cost += distance(l.row(i), l.row(prev)) + 2*bits.Len(uint(l.rows[i].message-l.rows[prev].message-1))
		}
		if l.last[code] = l.base + int32(i); cost > limit {
			break
		}
	}
	return cost
}

// findCore returns the shortest span that links rows as well as any.
func (t *table) findCore(allowed span) (best span) {
	l := &linker{table: t, last: make([]int32, 1<<maxCoreBits)}
	all := make([]int, len(t.rows))
	for i := range all {
		all[i] = i
	}
	some, least := excerpt(all, 600), 1<<62
	for n := 1; n <= min(maxCoreBits, best.bits+6); n++ {
		limit := least - least/100 // a bit that changes now and then can link a little better than none
		for s := (span{allowed.low, n}); s.end() <= allowed.end(); s.low++ {
			if cost := l.price(s, some, limit); cost < limit {
				best, least, limit = s, cost, cost
			}
		}
	}
	// Entities that the sample missed may need more bits to tell apart.
	least = l.price(best, all, 1<<62)
	for core, more := best, 1; more <= 6 && t.ids(best).repeats > t.misread && core.bits+more <= maxCoreBits; more++ {
		for s := (span{max(allowed.low, core.low-more), core.bits + more}); s.low <= core.low && s.end() <= allowed.end(); s.low++ {
			if cost := l.price(s, all, least); cost < least {
				best, least = s, cost
			}
		}
	}
	byPlace := l.price(span{}, all, 1<<62)
	if alone := !slices.ContainsFunc(t.rows, func(r row) bool { return r.place > 0 }); alone {
		byPlace = byPlace * 9 / 10 // any constant links these as well
	}
	if least > byPlace+byPlace/100+t.width {
		return span{}
	}
	return best
}

// widenID picks the id among the runs of columns that never change within an entity.
func (t *table) widenID(core, allowed span) span {
	// Across a long gap, two entities may have shared the core.
	var gaps []int
	for _, r := range t.rows {
		if r.prev >= 0 {
			gaps = append(gaps, r.message-t.rows[r.prev].message)
		}
	}
	if gaps == nil {
		return span{}
	}
	near := median(gaps)
	columns := t.columns(func(r *row) bool { return r.message-t.rows[r.prev].message <= near })
	best, rank := core, -1
	for _, run := range t.steadyRuns(columns, allowed) {
		ids := t.ids(run)
		if 200*ids.repeats > len(t.rows) || len(ids.codes) < max(2, len(t.ids(core).codes)*3/4) {
			continue
		}
		own := run.bits
		if dense := t.denseWithin(run, columns, ids.codes); dense.bits > 0 {
			run, own = dense, 200
		} else if ids.ascending {
			own += 100
		}
		if own > rank {
			best, rank = run, own
		}
	}
	return t.overConstants(best, columns, allowed, maxIDBits)
}

// steadyRuns returns the spans that differ among entities and never within one. Four constant columns divide two.
func (t *table) steadyRuns(columns []column, allowed span) (runs []span) {
	open := false
	for c := allowed.low; c < allowed.end(); c++ {
		switch last := len(runs) - 1; {
		case columns[c].flips > t.misread:
			open = false
		case t.constant(columns[c]):
		case open && c-runs[last].end() < 4 && c-runs[last].low < maxIDBits:
			runs[last].bits = c + 1 - runs[last].low
		default:
			runs, open = append(runs, span{c, 1}), true
		}
	}
	return runs
}

// overConstants widens a span over the constant bits above it. It stops at a
// width of whole bytes if it passes one, and takes in those below it to start on a byte.
func (t *table) overConstants(s span, columns []column, allowed span, most int) span {
	varying := func(c column) bool { return !t.constant(c) }
	if low := s.low &^ 7; t.width%8 == 0 && low >= allowed.low && s.end()-low <= most && !slices.ContainsFunc(columns[low:s.low], varying) {
		s = span{low, s.end() - low}
	}
	end := s.end()
	for end < allowed.end() && end-s.low < most && !varying(columns[end]) && (columns[end].set == 0 || end-s.low < 12) {
		end++
	}
	for _, n := range []int{32, 16, 8} {
		if s.bits <= n && s.low+n <= end && s.low%8 == 0 {
			return span{s.low, n}
		}
	}
	return span{s.low, end - s.low}
}

type idList struct {
	codes     []uint64 // sorted
	repeats   int      // within a message
	ascending bool
}

func (t *table) ids(s span) (list idList) {
	last, rises, falls := map[uint64]int{}, 0, 0
	for i, r := range t.rows {
		code := t.code(i, s)
		if message, ok := last[code]; ok && message == r.message {
			list.repeats++
		}
		if last[code] = r.message; r.place > 0 && i > 0 {
			if code > t.code(i-1, s) {
				rises++
			} else {
				falls++
			}
		}
	}
	list.codes, list.ascending = slices.Sorted(maps.Keys(last)), rises > 0 && 20*falls <= rises
	return list
}

// denseWithin returns the part of a run that counts the entities one by one, if chance would not.
func (t *table) denseWithin(run span, columns []column, whole []uint64) (best span) {
	entities := len(whole)
	for low := run.low; low < run.end() && best.bits == 0; low++ {
		for s := (span{low, 1}); s.end() <= run.end(); s.bits++ {
			var codes []uint64
			for _, code := range whole {
				codes = append(codes, code>>(low-run.low)&ones(s.bits))
			}
			slices.Sort(codes)
			n := len(slices.Compact(codes))
			if n < entities || codes[n-1]-codes[0] >= uint64(n+n/8) {
				continue
			}
			capped := s.end()+2 <= t.width && t.constant(columns[s.end()]) && t.constant(columns[s.end()+1])
			if n >= 8 || capped || s == run || n >= 4 && t.ids(s).ascending {
				best = s
			}
		}
	}
	return best
}

// idCost is the bits that it takes to give the order of the entities, when each is expected to follow the one that it last did.
func (t *table) idCost(id span) float64 {
	next, surprises := map[uint64]uint64{}, 0
	for i, r := range t.rows {
		before := ^uint64(0)
		if r.place > 0 && i > 0 {
			before = t.rows[i-1].entity
		}
		if expected, ok := next[before]; !ok || expected != r.entity {
			surprises++
		}
		next[before] = r.entity
	}
	return entropy(surprises, len(t.rows)) + float64(surprises)*min(float64(id.bits), log2(len(next)))
}
