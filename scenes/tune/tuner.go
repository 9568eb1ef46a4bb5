package tune

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

// maxHeadroom is a percentage: bounds a thousand times as wide as the data.
const maxHeadroom = 100_000

// A tuner settles the quantities of a goal, one after another.
type tuner struct {
	ctx      context.Context
	source   scenes.Source
	settings replication.Settings
	goal     Goal

	start *trial
	// current has the edits of the quantities that are settled.
	current  *trial
	settled  []*quantity
	fields   []*quantity
	position *quantity // nil if the goal leaves it alone
	limited  map[*variable]float64
}

// A trial is a layout that had a real run.
type trial struct {
	// layout is of the quantity that is being searched. It is nil while that is as given.
	layout *layout
	edits  []schema.Edit
	schema *schema.Schema
	report *replication.Report
}

func (t *trial) bytes() int64 { return t.report.WireBytes }

func (t *trial) cost() float64 {
	var bits int64
	for _, f := range t.report.Fields {
		if f.Name != "(padding)" {
			bits += f.Bits
		}
	}
	return costOf(t.bytes(), bits)
}

func (t *trial) error() float64 { return t.report.Error.Max }

func (t *trial) point() Point {
	return Point{Edits: slices.Clone(t.edits), Error: t.error(), Kbps: t.report.Kbps}
}

func newTuner(ctx context.Context, src scenes.Source, s *schema.Schema, set replication.Settings, goal Goal, position bool) (*tuner, error) {
	if err := goal.check(); err != nil {
		return nil, err
	}
	t := &tuner{ctx: ctx, source: src, settings: set, goal: goal, limited: map[*variable]float64{}}
	kept, err := readKeep(s, goal.Keep)
	if err != nil {
		return nil, err
	}
	variables, err := t.survey(s, kept)
	if err != nil {
		return nil, err
	}
	if err := t.limitFields(s, variables); err != nil {
		return nil, err
	}
	t.findQuantities(s, variables, position)
	if position && t.position == nil {
		return nil, errors.New("the schema sends neither position nor velocity, so it has no error of position; limit a field, as in --max-error rotation=2")
	}
	return t, ctx.Err()
}

func (g Goal) check() error {
	for _, name := range slices.Sorted(maps.Keys(g.MaxError)) {
		if limit := g.MaxError[name]; !(limit >= 0) || math.IsInf(limit, 0) {
			return fmt.Errorf("--max-error is %g; give a number from 0 up", limit)
		}
	}
	if !(g.MaxKbps >= 0) || math.IsInf(g.MaxKbps, 0) {
		return fmt.Errorf("--max-kbps is %g; give a number above 0", g.MaxKbps)
	}
	if !(g.Headroom >= 0 && g.Headroom <= maxHeadroom) {
		return fmt.Errorf("--headroom is %g; the limit is 0 to %d percent", g.Headroom, maxHeadroom)
	}
	return nil
}

// survey runs the given schema, and returns a variable for each field that the
// source gives values. Their extents cover every frame, sent or not.
func (t *tuner) survey(s *schema.Schema, kept []kept) (variables []*variable, err error) {
	run, err := replication.New(t.source, s, t.settings, 0)
	if err != nil {
		return nil, err
	}
	for _, f := range s.Fields {
		if column, ok := run.Column(f); ok {
			none := extent{math.Inf(1), math.Inf(-1)}
			variables = append(variables, &variable{schema: s, field: f, column: column, kept: kept[f.Index], limit: math.Inf(1), values: none})
		}
	}
	report, err := replication.Measure(t.ctx, t.source, s, t.settings, func(r *replication.Run) {
		for _, d := range variables {
			d.values = d.values.including(r.Truth().Columns[d.column], r.Truth().Live)
		}
	})
	for _, d := range variables {
		if d.values.width() < 0 {
			d.values = extent{}
		}
		if d.values = d.values.widened(t.goal.Headroom); d.column == scenes.Speed {
			d.values.low = 0
		}
	}
	t.start = &trial{schema: s, report: report}
	t.current = t.start
	return variables, err
}

func (t *tuner) limitFields(s *schema.Schema, variables []*variable) error {
	for _, name := range slices.Sorted(maps.Keys(t.goal.MaxError)) {
		if name == "" {
			continue
		}
		f, err := s.Find(name)
		if err != nil {
			return fmt.Errorf("--max-error %s: %w", name, err)
		}
		i := slices.IndexFunc(variables, func(d *variable) bool { return d.field == f })
		if i < 0 {
			return fmt.Errorf("--max-error %s: %s gives that field no values, so it has no error; name a field of motion, or a column of the trace", name, t.source.Info().Name)
		}
		for _, d := range variables {
			if d == variables[i] || isComponent(d.column) && isComponent(variables[i].column) {
				d.limit = min(d.limit, t.goal.MaxError[name])
				t.limited[d] = d.limit
			}
		}
	}
	return nil
}

func (t *tuner) findQuantities(s *schema.Schema, variables []*variable, position bool) {
	places := placing(variables, t.source.Info().Ground)
	var axes, components []*variable
	for _, d := range variables {
		_, limited := t.limited[d]
		switch {
		case places(d.column) && (position || limited):
			axes = append(axes, d)
		case !limited:
			continue
		case isComponent(d.column):
			components = append(components, d)
		default:
			t.fields = append(t.fields, newQuantity(s, []*variable{d}))
		}
		d.findWidths(t.ctx)
	}
	if components != nil {
		t.fields = append(t.fields, newQuantity(s, components))
	}
	if axes != nil {
		t.position = newQuantity(s, axes)
	}
}

// placing returns a test for the columns from which a receiver has its positions.
func placing(variables []*variable, ground [2]scenes.Column) func(scenes.Column) bool {
	switch {
	case slices.ContainsFunc(variables, func(d *variable) bool { return isPosition(d.column) }):
		return isPosition
	case slices.ContainsFunc(variables, func(d *variable) bool { return slices.Contains(ground[:], d.column-scenes.VX) }):
		return isVelocity
	}
	return func(c scenes.Column) bool { return isVelocity(c) || c == scenes.Speed || c == scenes.Heading }
}

// settleFields comes before position, whose cost depends on when they are sent.
func (t *tuner) settleFields() {
	for _, a := range t.fields {
		t.settle(a, math.Inf(1))
	}
}

// settle gives a quantity its cheapest layout within an error of position.
func (t *tuner) settle(a *quantity, limit float64) {
	s := t.newSolver(a)
	t.adopt(a, s.tidy(s.cheapest(limit, thorough)))
}

// settleWithin gives position its most exact layout within a bandwidth.
func (t *tuner) settleWithin(kbps float64) {
	s := t.newSolver(t.position)
	t.adopt(t.position, s.tidy(s.mostExact(kbps)))
}

func (t *tuner) adopt(a *quantity, best *trial) {
	t.current = &trial{edits: best.edits, schema: best.schema, report: best.report}
	t.settled = append(t.settled, a)
}

// meets goes by the goal's own limits, not those that were eased to be in reach.
func (t *tuner) meets(candidate *trial) bool {
	r := candidate.report
	for d, limit := range t.limited {
		if d.errorIn(r) > limit {
			return false
		}
	}
	limit, limited := t.goal.MaxError[""]
	return (!limited || r.Error.Max <= limit) && (t.goal.MaxKbps == 0 || r.Kbps <= t.goal.MaxKbps)
}
