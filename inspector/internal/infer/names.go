package infer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
)

// motion is how a field's values go, from each entity's row to its next.
type motion struct {
	*field
	least, most, spread float64
	links, rises, falls int
	// leaps cross most of the values' extent. onward counts the changes that go the same way as the one before.
	leaps, onward int
	step          float64 // the typical change
	// rate is the field that gives this one's speed, and rateOf the reverse.
	rate, rateOf *motion
}

func measureMotion(f *field) *motion {
	m := &motion{field: f, least: math.Inf(1), most: math.Inf(-1)}
	values, ways := make([]float64, len(f.rows)), make([]float64, len(f.rows))
	for i := range values {
		values[i] = f.value(i)
		m.least, m.most = min(m.least, values[i]), max(m.most, values[i])
	}
	var steps []float64
	var sum, squares float64
	for i, r := range f.rows {
		if sum, squares = sum+values[i]-m.least, squares+(values[i]-m.least)*(values[i]-m.least); r.prev < 0 {
			continue
		}
		step := values[i] - values[r.prev]
		if m.links, ways[i] = m.links+1, ways[r.prev]; step == 0 {
			continue
		}
		if steps = append(steps, math.Abs(step)); step > 0 {
			m.rises++
		} else {
			m.falls++
		}
		if math.Abs(step) > 0.8*(m.most-m.least) {
			m.leaps++
		}
		if ways[i] = step; step*ways[r.prev] > 0 {
			m.onward++
		}
	}
	if n := float64(len(values)); steps != nil {
		m.spread = math.Sqrt(max(0, squares/n-sum*sum/n/n))
		m.step = slices.Sorted(slices.Values(excerpt(steps, 2000)))[min(len(steps), 2000)*3/4]
	}
	return m
}

func (m *motion) changes() int { return m.rises + m.falls }

// readSign takes an integer as signed if it then leaps less, or its values lie closer together.
func readSign(f *field) *motion {
	if f.reading == float || f.bits < 4 || f.keys != "" {
		return measureMotion(f)
	}
	f.reading = signed
	other := measureMotion(f)
	f.reading = unsigned
	own := measureMotion(f)
	wraps := func(m *motion) int {
		if m.most-m.least < 0.9*math.Exp2(float64(f.bits)) {
			return 0
		}
		return m.leaps
	}
	if 4*wraps(other) < wraps(own) || wraps(other) == 0 && other.most-other.least < 0.7*(own.most-own.least) {
		f.reading = signed
		return other
	}
	return own
}

// roughness is low for a position: it has small steps for its spread, goes
// both ways, keeps going, and does not leap. It is +Inf for what cannot be one.
func (m *motion) roughness() float64 {
	changes := float64(m.changes())
	if m.bits < 5 || m.changes() < 12 || 100*m.changes() < m.links || m.step > m.spread/2 {
		return math.Inf(1)
	}
	r := m.step / m.spread / math.Sqrt(changes/float64(m.links))
	for _, sign := range []struct {
		shown  bool
		factor float64
	}{
		{float64(min(m.rises, m.falls)) < 0.08*changes, 8},
		{float64(m.onward) < 0.7*changes, 8},
		{m.leaps >= 2 && 2000*m.leaps > m.changes(), 6},
		{m.rateOf != nil, 8},
		{m.rate != nil, 1.0 / 3},
	} {
		if sign.shown {
			r *= sign.factor
		}
	}
	return r
}

// follows returns how well another field's values correlate with this one's speed.
func (m *motion) follows(rate *field) float64 {
	const reach, samples = 4, 400
	var line regression
	for i := 0; i < len(m.rows); i += 1 + len(m.rows)/samples {
		middle, from := i, i
		for back := 1; back <= reach && m.rows[from].prev >= 0; back++ {
			if from = m.rows[from].prev; back <= reach/2 {
				middle = from
			}
		}
		record, moved, took := m.rows[middle].record, m.value(i)-m.value(from), m.rows[i].time-m.rows[from].time
		j := sort.Search(len(rate.rows), func(j int) bool { return rate.rows[j].record >= record })
		if took > 0 && math.Abs(moved) < 4*reach*m.step && j < len(rate.rows) && rate.rows[j].record == record {
			line.add(rate.value(j), moved/took)
		}
	}
	return line.correlation()
}

// name gives every field a type, a name and its evidence.
func (l *layout) name() {
	var moving []*motion
	for _, p := range l.parts() {
		for _, f := range p.fields {
			if f.keys == "" && f != l.id && f.name != "count" && f.name != "flags" {
				f.name = ""
			}
			if f.name == "" && len(f.rows) > 0 {
				m := readSign(f)
				if m.describe(); slices.Contains(l.entityParts(), p) && f.name == "field" {
					moving = append(moving, m)
				}
			}
		}
	}
	for _, p := range l.parts() {
		p.absorbConstants()
	}
	nameSeq(l.header)
	if !slices.ContainsFunc(l.positions, func(f *field) bool { return f.keys != "" }) { // or a log has named them
		l.positions = namePositions(moving)
	}
}

// absorbConstants gives a few zeros to the unsigned field that they top.
func (p *part) absorbConstants() {
	all := slices.Clone(p.fields)
	p.fields = slices.DeleteFunc(p.fields, func(f *field) bool {
		if f.bits >= 8 || f.name != "constant" && f.name != "flags" || slices.ContainsFunc(p.columns[f.low:f.end()], func(c column) bool { return c.set > 0 }) {
			return false
		}
		for _, below := range all {
			if below.name != "constant" && below.end() == f.low && below.reading == unsigned && below.keys == "" && below.bits+f.bits <= maxIntegerBits {
				below.bits += f.bits
				return true
			}
		}
		return false
	})
}

func (m *motion) describe() {
	share := func(n, of int) string { return fmt.Sprintf("%.0f%%", 100*float64(n)/float64(max(1, of))) }
	extent := fmt.Sprintf("%.6g to %.6g", m.least, m.most)
	switch m.name = "field"; {
	case m.least == m.most:
		m.name, m.evidence = "constant", fmt.Sprintf("always %.10g", m.least)
	case m.changes() == 0:
		m.name, m.evidence = "property", extent+", and never changes within an entity"
	case m.reading != float && m.cost >= 0.97*float64(m.bits*m.links):
		m.name, m.evidence = "noise", "no pattern: a checksum, say, or several fields"
	case m.falls <= m.leaps+m.links/50 && 2*m.rises > m.links && m.rows[len(m.rows)-1].entity == 0 && m.links == len(m.rows)-1:
		if m.reading == signed {
			m.reading = unsigned
		}
		m.name, m.evidence = "clock", fmt.Sprintf("rises by about %.3g a packet", m.step)
	default:
		m.evidence = fmt.Sprintf("%s; changes in %s, by about %.3g", extent, share(m.changes(), m.links), m.step)
	}
}

// nameSeq names the field that most often rises by one. Of two, the narrower is likelier than a tick.
func nameSeq(header *part) {
	var seq *field
	most := 0
	for _, f := range header.fields {
		n := 0
		for i := 1; i < len(f.rows) && f.bits >= 4 && f.reading != float && !slices.Contains(header.known, f); i++ {
			if (f.code(i, f.span)-f.code(i-1, f.span))&ones(f.bits) == 1 {
				n++
			}
		}
		if n > most || n == most && seq != nil && f.bits < seq.bits {
			seq, most = f, n
		}
	}
	if links := len(header.rows) - 1; seq != nil && 4*most >= 3*links {
		seq.name, seq.reading, seq.evidence = "seq", unsigned, fmt.Sprintf("rises by one in %d of %d packets", most, links)
	}
}

// namePositions names the two smoothest fields that are coded alike, and a third if it is like them.
func namePositions(moving []*motion) (positions []*field) {
	moving = slices.DeleteFunc(moving, func(m *motion) bool { return m.name != "field" || m.changes() < 12 })
	for _, m := range moving {
		best := 0.75
		for _, rate := range moving {
			if rate != m && len(moving) <= 24 {
				if r := m.follows(rate.field); r > best {
					m.rate, best = rate, r
				}
			}
		}
		if m.rate != nil {
			m.rate.rateOf = m
		}
	}
	alike := func(a, b *motion) bool { return a.bits == b.bits && (a.reading == float) == (b.reading == float) }
	var axes []*motion
	least := 0.15
	for i, a := range moving {
		for _, b := range moving[:i] {
			r := math.Sqrt(a.roughness() * b.roughness())
			if alike(a, b) {
				r /= 4
			}
			if r < least {
				axes, least = []*motion{b, a}, r
			}
		}
	}
	if axes == nil {
		return nil
	}
	for _, m := range moving {
		if len(axes) > 2 || slices.Contains(axes, m) || !alike(m, axes[0]) || !alike(m, axes[1]) {
			continue
		}
		lows := slices.Sorted(slices.Values([]int{m.low, axes[0].low, axes[1].low}))
		spaced := m.table != axes[0].table || lows[1]-lows[0] == lows[2]-lows[1]
		next := lows[1]-lows[0] == m.bits && m.low != lows[2] || lows[2]-lows[1] == m.bits && m.low != lows[0]
		between := m.table == axes[0].table && spaced && m.low == lows[1] && m.roughness() < 1
		if between || m.rateOf == nil && m.roughness() < max(0.1, 32*least) && m.leaps < 2 && (m.rate != nil || (spaced || next) && !hasTwin(m, moving, axes)) {
			axes = append(axes, m)
		}
	}
	slices.SortFunc(axes, func(a, b *motion) int { return cmp.Compare(slices.Index(moving, a), slices.Index(moving, b)) })
	for i, m := range axes {
		m.name = "xyz"[i : i+1]
		m.evidence = fmt.Sprintf("moves smoothly from %.6g to %.6g, by about %.3g a step", m.least, m.most, m.step)
		if positions = append(positions, m.field); m.rate != nil && !slices.Contains(axes, m.rate) {
			m.rate.name, m.rate.evidence = m.name+"_rate", "goes with the speed of "+m.name
		}
	}
	return positions
}

// hasTwin tells whether a field is one of two more that are coded alike, as the axes of another vector are.
func hasTwin(m *motion, moving, axes []*motion) bool {
	n := 0
	for _, other := range moving {
		if other.bits == m.bits && other.rateOf == nil && other.leaps < 2 && !slices.Contains(axes, other) && other.roughness() < 2*m.roughness() && other.roughness() > m.roughness()/2 {
			n++
		}
	}
	return n == 2
}
