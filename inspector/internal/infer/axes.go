package infer

import (
	"slices"

	"bitlens/inspector/internal/english"
)

// This file moves the cuts that differences alone get wrong, once the axes of the position are known.

// splitRates cuts a field whose low end goes with the speed of an axis. The axes
// of a velocity may change only together and by any amount, so differences cannot part them.
func (l *layout) splitRates() (split bool) {
	const narrowest = 5
	for _, axis := range l.positions {
		if l.has(axis.name + "_rate") {
			continue
		}
		m := measureMotion(axis)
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
			if best != nil && !p.overlapsKnown(best.span) {
				p.known, split = append(p.known, best), true
			}
		}
	}
	return split
}

func (l *layout) has(name string) bool {
	return slices.ContainsFunc(l.entityParts(), func(p *part) bool {
		return slices.ContainsFunc(p.fields, func(f *field) bool { return f.name == name })
	})
}

// resize fixes a field at another width, for the next cut.
func (p *part) resize(f *field, s span) {
	p.known = append(p.known, &field{table: p.table, span: s, cost: f.cost, runnerUp: english.Count(f.bits, "bit") + ", which does as well"})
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
				p.resize(f, s)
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
			p.resize(f, wider)
			return true
		}
	}
	return false
}
