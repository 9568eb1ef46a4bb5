package infer

import (
	"cmp"
	"math"
	"slices"
)

// The limits of the search, in bits.
const (
	minRecordBits = 12
	maxRecordBits = 768
	maxHeaderBits = 384
	// A longer header needs stronger evidence than a counter, which an entity on a straight line resembles.
	usualHeaderBits = 160
)

// A framing divides messages into a header, records of one width, padding and a trailer.
type framing struct {
	msb                           bool
	header, width, padTo, trailer int
	// count is where on the wire the header gives the number of records. It has no bits if it does not.
	count span
	price float64 // for each bit, as a share of that bit
}

// records returns how many a message has, and whether that leaves only padding.
func (f *framing) records(m *message) (n int, fits bool) {
	size := m.size - f.trailer - f.header
	if size < 0 {
		return 0, false
	}
	rest := size % f.width
	return size / f.width, rest < f.padTo && m.uint(f.header+size-rest, rest) == 0
}

// framings returns the likeliest ways to divide messages. Their headers are shorter than a record so far.
func framings(orders [][]message) (list []framing) {
	const finalists, margin = 3, 1.06
	pairs := samplePairs(orders[0], 32)
	var groups [][]framing // of one width, in several phases
	for _, messages := range orders {
		for _, f := range endings(messages) {
			for _, phases := range fittingWidths(messages, f) {
				if f.padTo > 8 && slices.ContainsFunc(groups, func(g []framing) bool {
					return g[0].msb == f.msb && g[0].width == phases[0].width && g[0].header == phases[0].header
				}) {
					continue // the same records, with less padding allowed
				}
				phases[0].price = measureFlips(messages, &phases[0], pairs, 0)[0].price(messages, &phases[0])
				groups = append(groups, phases)
			}
		}
	}
	slices.SortStableFunc(groups, func(a, b []framing) int { return cmp.Compare(a[0].price, b[0].price) })
	var widths []int
	for _, phases := range groups {
		// A multiple of the true width does as well as that, and often a little better.
		f, best := phases[0], groups[0][0]
		if f.price > best.price*margin && (best.width%f.width != 0 || f.price > best.price*1.3) {
			continue
		}
		if !slices.Contains(widths, f.width) {
			if len(widths) >= finalists && best.width%f.width != 0 {
				continue
			}
			widths = append(widths, f.width)
		}
		if !slices.ContainsFunc(list, func(g framing) bool { return g.width == f.width && g.price > 0 && g.price*margin < f.price }) {
			list = append(list, phases...)
		}
	}
	slices.SortStableFunc(list, func(a, b framing) int { return a.width - b.width }) // since not all may be tried
	return list
}

// endings returns the paddings and checksums that the messages may end with.
func endings(messages []message) []framing {
	msb := messages[0].msb
	list := []framing{{msb: msb, padTo: 8}}
	if !slices.ContainsFunc(messages, func(m message) bool { return len(m.raw)%4 != 0 }) {
		list = append(list, framing{msb: msb, padTo: 32})
	}
	for size := 1; size <= 4; size++ {
		var flips [8]int
		for i := 1; i < len(messages); i++ {
			a, b := messages[i].raw, messages[i-1].raw
			if min(len(a), len(b)) > size {
				eachBit([]uint64{uint64(a[len(a)-size] ^ b[len(b)-size])}, nil, func(c int) { flips[c]++ })
			}
		}
		if n := float64(len(messages)); float64(slices.Min(flips[:])) < n/2-2*math.Sqrt(n) {
			break
		} else if size != 3 {
			list = append(list, framing{msb: msb, padTo: 8, trailer: 8 * size})
		}
	}
	return list
}

// fittingWidths returns each width that explains nearly every length, in each phase that does.
func fittingWidths(messages []message, f framing) (groups [][]framing) {
	type ending struct{ size, zeros int }
	counts, longest := map[ending]int{}, 0
	for _, m := range messages {
		if m.size -= f.trailer; m.size > 0 {
			counts[ending{m.size, m.zerosAtEnd(f.padTo - 1)}]++
			longest = max(longest, m.size)
		}
	}
	for f.width = max(minRecordBits, f.padTo); f.width <= min(maxRecordBits, longest/2); f.width++ {
		votes := make([]int, f.width)
		for e, n := range counts {
			for padding := range e.zeros + 1 {
				votes[(e.size-padding)%f.width] += n
			}
		}
		most := slices.Max(votes)
		var phases []framing
		for f.header = range votes {
			if 10*most >= 9*len(messages) && votes[f.header] == most {
				phases = append(phases, f)
			}
		}
		if phases != nil && (f.padTo == 8 || len(phases) <= 8) {
			groups = append(groups, phases)
		}
	}
	return groups
}

// samplePairs picks messages evenly, each with the recent one that it is most
// like. That is the one before, unless a tick takes several.
func samplePairs(messages []message, n int) (pairs [][2]int) {
	const reach = 8
	n = min(n, len(messages)-1)
	for k := range n {
		i := 1 + k*(len(messages)-1)/n
		like, least := i-1, byteDistance(messages[i].raw, messages[i-1].raw)*3/4
		for j := i - 2; j >= max(0, i-reach); j-- {
			if d := byteDistance(messages[i].raw, messages[j].raw); d < least {
				like, least = j, d
			}
		}
		pairs = append(pairs, [2]int{i, like})
	}
	return pairs
}

// flips counts how rows differ from the nearest row of an earlier message.
type flips struct {
	columns []int
	// rows were compared. Of those, some changed, and some did not follow the match of the row before.
	rows, changed, strayed int
	places                 float64 // bits to say where those were
}

func (a *flips) merge(b *flips) {
	a.rows, a.changed, a.strayed, a.places = a.rows+b.rows, a.changed+b.changed, a.strayed+b.strayed, a.places+b.places
	for c, n := range b.columns {
		a.columns[c] += n
	}
}

// measureFlips returns the flips of each of so many first rows, and then those of all the rest.
func measureFlips(messages []message, f *framing, pairs [][2]int, apart int) []flips {
	const mostBits = 2048 // of one message
	all := make([]flips, apart+1)
	for i := range all {
		all[i].columns = make([]int, f.width)
	}
	now, before := newTable(f.width, f.msb), newTable(f.width, f.msb)
	for _, pair := range pairs {
		for i, t := range []*table{now, before} {
			t.reset()
			if n, fits := f.records(&messages[pair[i]]); fits {
				for place := range min(n, (1+5*i)*mostBits/f.width) {
					t.add(&messages[pair[i]], f.header+place*f.width, row{})
				}
			}
		}
		for i, next := 0, 0; i < len(now.rows) && len(before.rows) > 0; i++ {
			to, match := &all[min(i, apart)], nearest(now.row(i), before, next)
			if to.rows++; match != next {
				to.strayed, to.places = to.strayed+1, to.places+math.Log2(float64(len(before.rows)))
			}
			if next = match + 1; !slices.Equal(now.row(i), before.row(match)) {
				to.changed++
				eachBit(now.row(i), before.row(match), func(c int) { to.columns[c]++ })
			}
		}
	}
	return all
}

// nearest returns the row of a table that differs least, unless the expected one is nearly as good.
func nearest(to []uint64, t *table, expected int) (match int) {
	least := math.MaxInt
	if expected < len(t.rows) {
		if match, least = expected, distance(to, t.row(expected))-2; least < t.width/8 {
			return match
		}
	}
	for i := range t.rows {
		if d := distance(to, t.row(i)); d < least {
			match, least = i, d
		}
	}
	return match
}

// price is the share of their bits that rows take when they are coded by their flips.
func (a *flips) price(messages []message, f *framing) float64 {
	const rateCost = 3 // bits to give a column's rate
	if a.rows == 0 {
		return math.Inf(1)
	}
	cost := a.places + entropy(a.strayed, a.rows) + entropy(a.changed, a.rows)
	for _, n := range a.columns {
		cost += rateCost + entropy(n, a.changed)
	}
	left, total := 0, 0 // bits that are in no record
	for i := range messages {
		if _, fits := f.records(&messages[i]); fits {
			left += f.trailer
		} else {
			left += messages[i].size
		}
		total += messages[i].size
	}
	rest := float64(left) / float64(total)
	return rest + (1-rest)*cost/float64(a.rows*f.width)
}
