package tune

import (
	"encoding/binary"
	"math"
	"slices"

	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/internal/decimal"
	"bitlens/scenes/replication"
)

// A quantity is fields that are searched together, since their errors add up: the
// axes of position, the components of a rotation, or else one field.
type quantity struct {
	schema    *schema.Schema
	variables []*variable
	gates     []gate
	// limit is on the error of position. It is infinite for other quantities.
	limit float64
	// guaranteed is set if its limits must hold for all motion within its bounds.
	guaranteed bool
	// budgeted is set under a packet budget, where finer steps only make records wait longer.
	budgeted  bool
	gateSteps []*schema.Step
	motion    *motion // nil if it cannot be modelled
}

// A gate is variables that share a threshold. But for the components of a rotation,
// they are sent together.
type gate struct {
	step      *schema.Step
	variables []int
	// group holds the threshold of them all, if one does.
	group *schema.Field
}

// gateSteps returns, by Field.Index, the step of the innermost gate around each
// field within its record, or a step with no Gate.
func gateSteps(s *schema.Schema) []*schema.Step {
	steps, none := make([]*schema.Step, len(s.Fields)), new(schema.Step)
	var visit func(body []*schema.Step, around *schema.Step)
	visit = func(body []*schema.Step, around *schema.Step) {
		for _, step := range body {
			inner := around
			if step.Gate != nil {
				inner = step
			} else if step.Op == schema.OpRepeat {
				inner = none
			}
			if step.Op != schema.OpWord && step.Op != schema.OpCase {
				steps[step.Field.Index] = inner
			}
			visit(step.Body, inner)
		}
	}
	visit(s.Program().Body, none)
	return steps
}

func newQuantity(s *schema.Schema, variables []*variable) *quantity {
	q := &quantity{schema: s, variables: variables, limit: math.Inf(1), gateSteps: gateSteps(s)}
	for i, v := range variables {
		step := q.gateSteps[v.field.Index]
		v.gate = slices.IndexFunc(q.gates, func(g gate) bool { return g.step.Gate == step.Gate || isComponent(v.column) })
		if v.gate < 0 {
			v.gate, q.gates = len(q.gates), append(q.gates, gate{step: step})
		}
		q.gates[v.gate].variables = append(q.gates[v.gate].variables, i)
	}
	for i := range q.gates {
		q.gates[i].group = q.thresholdGroup(q.gates[i])
	}
	return q
}

// thresholdGroup returns the group whose threshold is that of a gate's variables
// and of no other field, or nil.
func (q *quantity) thresholdGroup(g gate) *schema.Field {
	group := g.step.Field
	if group == nil || group.Shape != schema.Group {
		return nil
	}
	edited, err := q.schema.Apply(q.schema.Set(group, "threshold", 2*group.Threshold+1))
	if err != nil {
		return nil
	}
	for _, f := range q.schema.Fields {
		tuned := slices.ContainsFunc(g.variables, func(i int) bool { return q.variables[i].field == f && q.variables[i].tunesThreshold() })
		if follows := edited.Fields[f.Index].Threshold != f.Threshold; f.Shape != schema.Group && follows != tuned {
			return nil
		}
	}
	return group
}

// variableOf returns the index of a field's variable, or -1. The field may be of an edited schema.
func (q *quantity) variableOf(f *schema.Field) int {
	return slices.IndexFunc(q.variables, func(v *variable) bool { return v.field.Index == f.Index })
}

func (q *quantity) sends(c scenes.Column) bool {
	return slices.ContainsFunc(q.variables, func(v *variable) bool { return v.column == c })
}

func (q *quantity) span() (widest float64) {
	for _, v := range q.variables {
		widest = max(widest, v.span())
	}
	return widest
}

// ceiling is the highest threshold worth trying at a gate: 0 if it has none to tune.
func (q *quantity) ceiling(g gate) (highest float64) {
	for _, i := range g.variables {
		if v := q.variables[i]; v.tunesThreshold() && v.column == scenes.Heading {
			highest = max(highest, min(v.limit, v.span()))
		} else if v.tunesThreshold() {
			highest = max(highest, min(v.limit, q.limit, decimal.RoundUp(v.span(), 1)))
		}
	}
	return highest
}

// measured returns the largest error of a trial's run in each variable, and of position.
func (q *quantity) measured(t *trial) (byVariable []float64, position float64) {
	byVariable = make([]float64, len(q.variables))
	for i, v := range q.variables {
		name := t.schema.ShortName(v.in(t.schema))
		if at := slices.IndexFunc(t.report.Fields, func(f replication.FieldReport) bool { return f.Name == name }); at >= 0 {
			byVariable[i] = t.report.Fields[at].Error.Max
		}
	}
	return byVariable, t.report.Error.Max
}

// errors returns those that a search goes by: the run's, or if they are more, those that a guarantee must allow for.
func (q *quantity) errors(t *trial) (byVariable []float64, position float64) {
	if !q.guaranteed {
		return q.measured(t)
	}
	byVariable, position = q.worstIn(t.schema)
	if q.budgeted {
		return byVariable, position
	}
	run, runPosition := q.measured(t)
	for i := range run {
		byVariable[i] = max(byVariable[i], run[i])
	}
	return byVariable, max(position, runPosition)
}

func (q *quantity) positionError(t *trial) float64 {
	_, position := q.errors(t)
	return position
}

// excess is the highest ratio of an error to its limit, or 0 if all are within them.
func (q *quantity) excess(t *trial) (worst float64) {
	check := func(got, limit float64) {
		if got > limit {
			worst = max(worst, got/limit)
		}
	}
	byVariable, position := q.errors(t)
	check(position, q.limit)
	for i, v := range q.variables {
		check(byVariable[i], v.limit)
	}
	return worst
}

// A layout is a setting of all that a quantity may change.
type layout struct {
	choices     []choice  // by variable
	differences []int     // by variable: the width of a relative field's difference
	thresholds  []float64 // by gate
}

func (l layout) clone() layout {
	return layout{slices.Clone(l.choices), slices.Clone(l.differences), slices.Clone(l.thresholds)}
}

// key is the same only for equal layouts of one quantity.
func (l layout) key() string {
	key := make([]byte, 0, 64)
	for i, c := range l.choices {
		key = append(key, byte(c.width), byte(c.variant), byte(l.differences[i]))
	}
	for _, threshold := range l.thresholds {
		key = binary.LittleEndian.AppendUint64(key, math.Float64bits(threshold))
	}
	return string(key)
}

// even returns the layout with no thresholds and every variable on one width, or its last.
func (q *quantity) even(width int) layout {
	l := layout{make([]choice, len(q.variables)), make([]int, len(q.variables)), make([]float64, len(q.gates))}
	for i, v := range q.variables {
		l.choices[i].width = min(width, len(v.widths)-1)
		if v.field.Relative != nil {
			l.differences[i] = v.field.Relative.Bits
		}
	}
	return l
}

// maxWidths is more than any variable has.
const maxWidths = 32

// widen moves a variable by some widths, as far as it goes, and tells whether it moved.
func (q *quantity) widen(l layout, variable, by int) bool {
	c := &l.choices[variable]
	from := c.width
	c.width = max(0, min(from+by, len(q.variables[variable].widths)-1))
	return c.width != from
}

// widenAll gives a bit more to every variable whose values vary.
func (q *quantity) widenAll(l layout) (moved bool) {
	for i, v := range q.variables {
		moved = v.span() > 0 && q.widen(l, i, 1) || moved
	}
	return moved
}

// coarsen takes a bit from each variable in turn, but for the spared, while the layout fits.
func (q *quantity) coarsen(l layout, fits func(layout) bool, spared ...int) layout {
	stuck := slices.Clone(spared)
	for len(stuck) < len(l.choices) {
		for i := range l.choices {
			if slices.Contains(stuck, i) {
				continue
			}
			if next := l.clone(); q.widen(next, i, -1) && fits(next) {
				l = next
			} else {
				stuck = append(stuck, i)
			}
		}
	}
	return l
}

func (q *quantity) edits(l layout) (edits []schema.Edit) {
	for i, v := range q.variables {
		edits = append(edits, v.grid(l.choices[i]).edits...)
		if v.tunesDifference() {
			edits = v.set(edits, "relative.bits", float64(l.differences[i]))
		}
		if v.tunesThreshold() && q.gates[v.gate].group == nil {
			edits = v.set(edits, "threshold", l.thresholds[v.gate])
		}
	}
	for i, g := range q.gates {
		if g.group != nil && g.group.Threshold != l.thresholds[i] {
			edits = append(edits, q.schema.Set(g.group, "threshold", l.thresholds[i]))
		}
	}
	return edits
}
