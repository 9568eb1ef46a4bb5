package tune

import (
	"cmp"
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

	kept      []kept      // by Field.Index
	variables []*variable // one for each field that the source gives values

	given *schema.Schema
	// start is the given schema, with room for the entities.
	start *trial
	// current has the edits of the quantities that are settled.
	current  *trial
	settled  []*quantity
	fields   []*quantity
	position *quantity // nil if the goal leaves it alone
	// leader is the best trial so far, by the goal as a whole.
	leader *trial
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

func (t *trial) point() Point {
	return Point{Edits: slices.Clone(t.edits), Error: t.report.Error.Max, Kbps: t.report.Kbps}
}

func newTuner(ctx context.Context, src scenes.Source, s *schema.Schema, set replication.Settings, goal Goal, position bool) (*tuner, error) {
	if err := goal.check(); err != nil {
		return nil, err
	}
	t := &tuner{ctx: ctx, source: src, settings: set, goal: goal, given: s}
	var err error
	if t.kept, err = readKeep(s, goal); err != nil {
		return nil, err
	}
	run, err := replication.New(src, s, set, 0)
	if err != nil {
		return nil, err
	}
	for _, f := range s.Fields {
		if column, ok := run.Column(f); ok {
			inf := math.Inf(1)
			t.variables = append(t.variables, &variable{schema: s, field: f, column: column, kept: t.kept[f.Index], goal: inf, limit: inf, values: extent{inf, -inf}})
		}
	}
	t.source = scenes.Only(src, run.Reads()...)
	if err := t.limitFields(); err != nil {
		return nil, err
	}
	if t.findQuantities(position); position && t.position == nil {
		return nil, errors.New("the schema sends neither position nor velocity, so it has no error of position; limit a field, as in --max-error rotation=2")
	}
	return t, t.begin(run.Schema())
}

// begin runs the given schema as the simulation has widened it, and fits the variables to what it finds.
func (t *tuner) begin(s *schema.Schema) (err error) {
	modelled := slices.DeleteFunc(t.quantities(), func(q *quantity) bool { return !t.canModel(q) })
	if t.start, err = t.survey(s, t.variables, modelled...); err != nil {
		return err
	}
	for _, v := range t.variables {
		if v.values.width() < 0 {
			v.values = extent{}
		}
		v.seen = v.values
		if v.values = v.values.widened(t.goal.Headroom); v.column == scenes.Speed {
			v.values.low = 0
		}
	}
	for i, f := range s.Fields {
		if was := t.given.Fields[i]; f.Bits != was.Bits || f.Top != was.Top {
			t.start.edits = []schema.Edit{{Path: f.Path + ".type", Value: f.Type}, s.Set(f, "bits", float64(f.Bits))}
		}
	}
	t.current = t.start
	t.offer(t.start)
	return nil
}

// quantities returns all that the goal limits, position last.
func (t *tuner) quantities() []*quantity {
	if t.position == nil {
		return slices.Clone(t.fields)
	}
	return append(slices.Clone(t.fields), t.position)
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
	if !(g.MaxPeakKbps >= 0) || math.IsInf(g.MaxPeakKbps, 0) {
		return fmt.Errorf("--max-peak-kbps is %g; give a number above 0", g.MaxPeakKbps)
	}
	if !(g.Headroom >= 0 && g.Headroom <= maxHeadroom) {
		return fmt.Errorf("--headroom is %g; the limit is 0 to %v percent", g.Headroom, maxHeadroom)
	}
	return nil
}

// survey runs a schema. It records the motion of some quantities, and the
// extents of some variables over every frame, sent or not.
func (t *tuner) survey(s *schema.Schema, variables []*variable, quantities ...*quantity) (*trial, error) {
	var recorders []*recorder
	made, err := t.play(s, func(run *replication.Run) func() {
		for _, q := range quantities {
			recorders = append(recorders, newRecorder(q, run, t.settings))
		}
		run.WatchPackets(func(p *schema.Packet, entities []int) {
			for _, r := range recorders {
				r.packet(p, entities)
			}
		})
		return func() {
			for _, v := range variables {
				v.values = v.values.including(run.Truth().Columns[v.column], run.Truth().Live)
			}
			for i := 0; i < len(recorders) && run.Tick().Frame == run.Frame(); i++ {
				recorders[i].endTick()
			}
		}
	})
	for i := 0; i < len(quantities) && err == nil; i++ {
		quantities[i].motion = recorders[i].finish()
	}
	return made, err
}

// play runs a schema. watch is called first, and returns what to do after each frame.
func (t *tuner) play(s *schema.Schema, watch func(*replication.Run) (afterFrame func())) (*trial, error) {
	run, err := replication.New(t.source, s, t.settings, 0)
	if err != nil {
		return nil, err
	}
	for afterFrame := watch(run); run.Step() && t.ctx.Err() == nil; {
		afterFrame()
	}
	return &trial{schema: s, report: run.Report()}, cmp.Or(t.ctx.Err(), run.Err())
}

// try gives some edits of the given schema a real run.
func (t *tuner) try(edits []schema.Edit) (*trial, error) {
	edited, err := t.given.Apply(edits...)
	if err != nil {
		return nil, err
	}
	report, err := replication.Measure(t.ctx, t.source, edited, t.settings, nil)
	if err != nil {
		return nil, err
	}
	made := &trial{edits: edits, schema: edited, report: report}
	t.offer(made)
	return made, nil
}

// offer makes a trial the leader if it is better, and reports progress.
func (t *tuner) offer(candidate *trial) {
	if t.leader == nil || t.meets(candidate) && !t.prefers(t.leader, candidate) {
		t.leader = candidate
	}
	if t.goal.Progress != nil {
		t.goal.Progress(t.result(t.leader))
	}
}

// prefers tells whether a meets the goal, and b does not or is no better.
func (t *tuner) prefers(a, b *trial) bool {
	order := cmp.Compare(a.bytes(), b.bytes())
	if t.goal.wantsLeastError() {
		order = cmp.Or(cmp.Compare(t.position.positionError(a), t.position.positionError(b)), order)
	}
	return t.meets(a) && (order <= 0 || !t.meets(b))
}

func (t *tuner) limitFields() error {
	for _, name := range slices.Sorted(maps.Keys(t.goal.MaxError)) {
		if name == "" {
			continue
		}
		f, err := t.given.Find(name)
		if err != nil {
			return fmt.Errorf("--max-error %s: %w", name, err)
		}
		i := slices.IndexFunc(t.variables, func(v *variable) bool { return v.field == f })
		if i < 0 {
			return fmt.Errorf("--max-error %s: %s gives that field no values, so it has no error; name a field of motion, or a column of the trace", name, t.source.Info().Name)
		}
		for _, v := range t.variables {
			if v == t.variables[i] || isComponent(v.column) && isComponent(t.variables[i].column) {
				v.goal = min(v.goal, t.goal.MaxError[name])
				v.limit = v.goal
			}
		}
	}
	return nil
}

func (t *tuner) findQuantities(position bool) {
	s, places := t.given, positionColumns(t.variables, t.source.Info().Ground)
	var axes, components []*variable
	for _, v := range t.variables {
		switch {
		case places(v.column) && (position || v.limited()):
			axes = append(axes, v)
		case !v.limited():
		case isComponent(v.column):
			components = append(components, v)
		default:
			t.fields = append(t.fields, newQuantity(s, []*variable{v}))
		}
	}
	if components != nil {
		t.fields = append(t.fields, newQuantity(s, components))
	}
	if axes != nil {
		t.position = newQuantity(s, axes)
	}
	for _, q := range t.quantities() {
		// The error of velocities that are added up has no bound.
		q.guaranteed = (t.goal.Headroom > 0 || t.goal.Redesign) && (q != t.position || isPosition(axes[0].column))
		q.budgeted = t.settings.PacketBudget > 0 && !t.goal.wantsLeastError()
	}
}

// positionColumns returns a test for the columns from which a receiver has its positions.
func positionColumns(variables []*variable, ground [2]scenes.Column) func(scenes.Column) bool {
	switch {
	case slices.ContainsFunc(variables, func(v *variable) bool { return isPosition(v.column) }):
		return isPosition
	case slices.ContainsFunc(variables, func(v *variable) bool { return slices.Contains(ground[:], v.column-scenes.VX) }):
		return isVelocity
	}
	return func(c scenes.Column) bool { return isVelocity(c) || c == scenes.Speed || c == scenes.Heading }
}

// settleFields comes before position, whose cost depends on when they are sent.
func (t *tuner) settleFields() {
	for _, q := range t.fields {
		t.settle(q, math.Inf(1))
	}
}

// settle gives a quantity its cheapest layout within an error of position.
func (t *tuner) settle(q *quantity, limit float64) {
	s := t.newSolver(q)
	t.adopt(q, s.tidy(s.cheapest(limit, thorough)))
}

// settleWithin gives position its most exact layout within the goal's bandwidth.
func (t *tuner) settleWithin() {
	s := t.newSolver(t.position)
	t.adopt(t.position, s.tidy(s.mostExact()))
}

func (t *tuner) adopt(q *quantity, best *trial) {
	t.current = &trial{edits: best.edits, schema: best.schema, report: best.report}
	t.settled = append(t.settled, q)
}

func (t *tuner) meets(candidate *trial) bool {
	return t.withinError(candidate) && t.goal.affords(candidate.report)
}

// withinError goes by the goal's own limits, not those that were eased to be in reach.
func (t *tuner) withinError(candidate *trial) bool {
	for _, q := range t.quantities() {
		byVariable, position := q.errors(candidate)
		run, runPosition := q.measured(candidate)
		for i, v := range q.variables {
			if max(byVariable[i], run[i]) > v.goal {
				return false
			}
		}
		if limit, limited := t.goal.MaxError[""]; limited && max(position, runPosition) > limit {
			return false
		}
	}
	return true
}
