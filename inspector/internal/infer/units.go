package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"bitlens/inspector/internal/truth"
	"bitlens/scenes"
)

var errNoMatch = errors.New("no field follows the log's positions at any shift of its clock")

// loggedColumns returns the position, then whatever else the log itself has.
func loggedColumns(info scenes.Info) []scenes.Column {
	columns := []scenes.Column{scenes.X, scenes.Y, scenes.Z}
	for c := scenes.VX; c < scenes.FirstExtra; c++ {
		if slices.ContainsFunc(info.Read, func(r scenes.Reading) bool { return r.Role == c.String() }) {
			columns = append(columns, c)
		}
	}
	for i := range min(len(info.Extra), 8) {
		columns = append(columns, scenes.FirstExtra+scenes.Column(i))
	}
	return columns
}

// A comparison sets the rows of a layout beside a log.
type comparison struct {
	*layout
	log      *gameLog
	entities map[uint64]int // the log's, by the rows'
	offset   float64
	// snap takes the nearest frame, in place of a line between two.
	snap bool
}

// takeUnits gives fields the names and units of the log's columns, and returns the offset of its clock.
func (l *layout) takeUnits(ctx context.Context, log *gameLog) (offset float64, err error) {
	c := &comparison{layout: l, log: log}
	rows := l.entityParts()[0].rows
	if len(rows) == 0 {
		return 0, errNoMatch
	}
	c.matchIDs()
	first := rows[0].time
	start := truth.Align(ctx, log.source, rows[len(rows)-1].time-first, maxShifts, c.startCost(first))[0]
	c.offset = start.Second - first
	var found []match
	for column := range log.columns {
		if m, ok := c.bestMatch(column, found); ok {
			found = append(found, m)
		}
	}
	positions := slices.DeleteFunc(slices.Clone(found), func(m match) bool { return m.column >= 3 })
	if len(positions) < 2 {
		return 0, errNoMatch
	}
	l.positions = nil
	names := log.columnNames()
	for _, m := range found {
		m.field.name = names[m.column]
		m.field.evidence = fmt.Sprintf("follows the log's %s to within %.2g", m.field.name, m.typicalError())
		m.setKeys()
		m.part.known = append(slices.DeleteFunc(m.part.known, func(f *field) bool { return f.overlaps(m.field.span) }), m.field)
		if m.column < 3 {
			l.positions = append(l.positions, m.field)
		}
	}
	for _, p := range l.entityParts() {
		p.known = slices.DeleteFunc(p.known, func(f *field) bool { return f.keys == "" && f != l.id && f != l.mask && f.name != "count" })
	}
	l.recut()
	return c.offset, nil
}

var oddCharacters = regexp.MustCompile(`\W+`)

// reserved are the names that mean something to a schema, or to the stages of this package.
var reserved = strings.Fields(`seq count id changed removed handle connection entities rotation none left peek
	field constant flags noise property`)

// columnNames returns a field's name for each of a log's columns. All differ, and an expression can spell each.
func (l *gameLog) columnNames() (names []string) {
	for _, column := range l.columns {
		if column < scenes.FirstExtra {
			names = append(names, column.String())
			continue
		}
		name := oddCharacters.ReplaceAllString(l.Extra[column-scenes.FirstExtra], "_")
		if slices.Contains(reserved, name) {
			name = "log_" + name
		} else if name == "" || name[0] <= '9' || strings.EqualFold(name, "null") {
			name = "_" + name
		}
		for slices.Contains(names, name) {
			name += "_"
		}
		names = append(names, name)
	}
	return names
}

// matchIDs finds the bits in and around the id that spell the log's ids. If none do, both are taken in order.
func (c *comparison) matchIDs() {
	p := c.entityParts()[0]
	first := map[uint64]int{}
	for i, r := range slices.Backward(p.rows) {
		first[r.entity] = i
	}
	if c.id != nil {
		const reach = 8
		best, most := c.id.span, len(c.entitiesBy(c.id.span, first))
		for low := max(0, c.id.low-reach); low < c.id.end(); low++ {
			for s := (span{low, 1}); s.end() <= min(p.width, c.id.end()+reach) && s.bits <= maxIDBits && p.columns[s.end()-1].flips == 0; s.bits++ {
				if n := len(c.entitiesBy(s, first)); n > most && (c.mask == nil || !s.overlaps(c.mask.span)) {
					best, most = s, n
				}
			}
		}
		if c.entities = c.entitiesBy(best, first); 2*most > min(len(first), c.log.Entities) {
			if best != c.id.span {
				c.id.span, p.known = best, slices.DeleteFunc(p.known, func(f *field) bool { return f != c.id && f.overlaps(best) })
				c.recut()
			}
			c.id.evidence = fmt.Sprintf("%d of its %d values are ids in the log", most, len(first))
			return
		}
	}
	c.entities = map[uint64]int{}
	for i, entity := range slices.Sorted(maps.Keys(first)) {
		if i < c.log.Entities {
			c.entities[entity] = i
		}
	}
}

// entitiesBy pairs entities by a span of their first rows, leaving out any that share a code.
func (c *comparison) entitiesBy(s span, first map[uint64]int) map[uint64]int {
	p, entities, uses := c.entityParts()[0], map[uint64]int{}, map[int]int{}
	for entity, i := range first {
		if e, ok := c.log.entityOf[strconv.FormatUint(p.code(i, s), 10)]; ok {
			entities[entity] = e
			uses[e]++
		}
	}
	maps.DeleteFunc(entities, func(_ uint64, e int) bool { return uses[e] > 1 })
	return entities
}

// logged returns the log's value for a row, or NaN.
func (c *comparison) logged(r *row, column int) float64 {
	entity, known := c.entities[r.entity]
	at, ok := c.log.at(r.time + c.offset)
	if !known || !ok {
		return math.NaN()
	} else if c.snap {
		at = at.nearest()
	}
	return c.log.value(entity, column, at)
}

// spread returns about n of a table's rows, from all over it.
func (t *table) spread(n int) (rows []int) {
	for k := range min(n, len(t.rows)) {
		if len(t.rows) > n {
			_, share := math.Modf(float64(k) * math.Phi) // a stride could meet the same entity every time
			k = int(share * float64(len(t.rows)))
		}
		rows = append(rows, k)
	}
	return rows
}

// startCost prices a second of the log as that of the capture's first time, by how well the smoothest fields then follow the axes.
func (c *comparison) startCost(first float64) truth.Miss {
	const samples, mostFields = 96, 8
	type series struct {
		*motion
		rows []int
	}
	var all []series
	for _, p := range c.entityParts() {
		for _, f := range p.fields {
			if m := measureMotion(f); m.changes() > 0 && f.bits >= 4 {
				all = append(all, series{m, p.spread(samples)})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b series) int { return cmp.Compare(a.roughness(), b.roughness()) })
	all = all[:min(len(all), mostFields)]
	logged := make([]float64, samples)
	return func(second, _ float64) (cost float64) {
		c.offset = second - first
		for axis := range 3 {
			least := 0.0
			var from *table
			for _, s := range all {
				var line regression
				for k, i := range s.rows {
					if from != s.table {
						logged[k] = c.logged(&s.table.rows[i], axis)
					}
					if !math.IsNaN(logged[k]) {
						line.add(s.value(i), logged[k])
					}
				}
				from, least = s.table, min(least, (line.n-8)*math.Log(line.unexplained()+1e-9))
			}
			cost += least
		}
		return cost
	}
}

// A match is a field that follows a column of the log.
type match struct {
	regression
	column int
	part   *part
	field  *field
}

func (m *match) typicalError() float64 { return math.Sqrt(m.unexplained() * m.yy / m.n) }

// bestMatch tries every field against a column, and then the best few with their top ends moved.
func (c *comparison) bestMatch(column int, taken []match) (best match, ok bool) {
	const samples, reach = 500, 10
	for _, c.snap = range []bool{true, false} {
		for _, p := range c.entityParts() {
			rows := p.spread(samples)
			logged := c.loggedAt(p, rows, column)
			try := func(f field, margin float64) {
				free := f.bits >= 2 && f.end() <= p.width && !slices.ContainsFunc(taken, func(m match) bool { return m.part == p && m.field.overlaps(f.span) })
				for _, known := range []*field{c.id, c.mask} {
					free = free && (known == nil || known.table != p.table || !known.overlaps(f.span))
				}
				if !free {
					return
				}
				if line := fit(&f, rows, logged); best.field == nil || line.unexplained() < margin*best.unexplained() {
					best = match{line, column, p, &f}
				}
			}
			for _, f := range p.fields {
				try(*f, 1)
			}
			for _, f := range p.fields {
				for n := max(2, f.bits-reach); n <= min(maxIntegerBits, f.bits+reach) && (best.field == nil || best.unexplained() > 1e-4 || f.low == best.field.low); n++ {
					for _, r := range []reading{unsigned, signed, float} {
						if r != float || n == 16 || n == 32 {
							try(field{table: p.table, span: span{f.low, n}, reading: r, cost: f.cost}, 0.5)
						}
					}
				}
			}
		}
	}
	if best.field == nil {
		return best, false
	}
	// A line through every row is finer, whichever way the log is best read.
	rows, coarse := best.part.spread(20*samples), best.regression
	best.regression = regression{}
	for _, c.snap = range []bool{true, false} {
		if line := fit(best.field, rows, c.loggedAt(best.part, rows, column)); line.unexplained() < best.unexplained() {
			best.regression = line
		}
	}
	rounding := 0.0
	if slope, _ := best.line(); best.field.reading != float {
		rounding = slope * slope / 8 * best.n / best.yy
	}
	return best, coarse.n >= 20 && best.unexplained() < min(0.02, 0.001+rounding)
}

func (c *comparison) loggedAt(p *part, rows []int, column int) (values []float64) {
	for _, i := range rows {
		values = append(values, c.logged(&p.rows[i], column))
	}
	return values
}

// fit draws a line from a field's values to the log's, and again without the
// few that are furthest from it: a teleport may fall on either side of a frame.
func fit(f *field, rows []int, logged []float64) (line regression) {
	values := make([]float64, len(rows))
	for k, i := range rows {
		if values[k] = f.value(i); !math.IsNaN(values[k] + logged[k] - values[k]) {
			line.add(values[k], logged[k])
		}
	}
	if line.unexplained() > 0.2 {
		return line
	}
	for range 2 {
		slope, intercept := line.line()
		limit := 4*math.Sqrt(line.unexplained()*line.yy/line.n) + 1e-6*math.Sqrt(line.yy/line.n)
		var trimmed regression
		for k, v := range values {
			if math.Abs(slope*v+intercept-logged[k]) <= limit {
				trimmed.add(v, logged[k])
			}
		}
		if trimmed.n < 0.97*line.n {
			break
		}
		line = trimmed
	}
	return line
}

// setKeys writes the line as the field's type, in the roundest numbers that the evidence allows.
func (m *match) setKeys() {
	f := m.field
	slope, intercept := m.line()
	reach := math.Abs(m.x) + 2*math.Sqrt(m.xx/m.n) // of the codes
	slack := 4 * m.typicalError() / math.Sqrt(m.n)
	if f.reading == float {
		slack += m.typicalError() + 1e-5*reach*math.Abs(slope)
	} else {
		slack += 0.08 * math.Abs(slope)
	}
	step, top := round(slope, slack/math.Sqrt(m.xx/m.n)), float64(ones(f.bits))
	fromZero := math.Abs(intercept) <= slack || f.reading != float && math.Abs(intercept) <= 0.55*slope+slack
	if fromZero {
		step = round(slope, slack/reach)
	}
	switch f.keys = f.plainKeys(); {
	case fromZero && step == 1:
	case fromZero && step > 0 && f.reading == signed:
		f.keys = fmt.Sprintf("type: fixed, bits: %d, step: %s", f.bits, number(step))
	case fromZero && step > 0 && f.reading == unsigned:
		f.keys = fmt.Sprintf("type: fixed, bits: %d, step: %s, signed: false", f.bits, number(step))
	case step > 0 && f.reading == unsigned:
		f.keys = fmt.Sprintf("type: quantized, bits: %d, min: %s, max: %s", f.bits, number(round(intercept, slack)), number(round(intercept+slope*top, slack)))
	case f.reading == float: // expressions read only integers
		f.evidence = fmt.Sprintf("times %.6g, plus %.6g, it %s", slope, intercept, f.evidence)
	default:
		value := fmt.Sprintf("%s_code * %.12f + %.12f", f.name, slope, intercept) // with a point, they are reals
		f.derived = &node{name: f.name, keys: "type: computed, value: " + strconv.Quote(value), evidence: "in the log's units"}
		f.name += "_code"
	}
}

// round returns the number with the fewest digits, or the power of two, that is within some slack of v.
func round(v, slack float64) float64 {
	if math.Abs(v) <= slack {
		return 0
	}
	power := math.Copysign(math.Exp2(math.Round(math.Log2(math.Abs(v)))), v)
	for digits := 1; digits < 12; digits++ {
		if r, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64); math.Abs(r-v) <= slack {
			return r
		} else if digits == 2 && math.Abs(power-v) <= slack {
			return power
		}
	}
	return v
}

func number(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }
