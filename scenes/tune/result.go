package tune

import (
	"fmt"

	"bitlens/codec/schema"
)

func (t *tuner) result(best *trial) *Result {
	r := &Result{
		Point: best.point(), Schema: best.schema, Before: t.start.report, After: best.report,
		Met: t.meets(best), Guarantees: map[string]float64{},
	}
	for _, q := range t.quantities() {
		for _, v := range q.variables {
			r.Notes = append(r.Notes, narrowing(v.field, v.in(best.schema))...)
		}
		switch {
		case t.goal.Headroom == 0 && !t.goal.Redesign:
		case t.settings.PacketBudget > 0:
		case q.guaranteed:
			t.addGuarantees(r, q)
		default:
			r.Notes = append(r.Notes, "positions come from adding up velocities, so the error is fitted to this motion, and other or longer motion may drift further")
		}
	}
	if t.settings.PacketBudget > 0 {
		r.Notes = append(r.Notes, "records wait for room in the packet budget, so the error is that of this motion, and busier motion may have more")
	}
	return r
}

func (t *tuner) addGuarantees(r *Result, q *quantity) {
	byVariable, position := q.worstIn(r.Schema)
	if q == t.position {
		r.Guarantees[""] = position
	}
	for name := range t.goal.MaxError {
		if f, err := q.schema.Find(name); err == nil && q.variableOf(f) >= 0 {
			r.Guarantees[name] = byVariable[q.variableOf(f)]
		}
	}
}

// narrowing says what a field no longer holds, if anything.
func narrowing(was, is *schema.Field) []string {
	if is.Shape != schema.Number || is.Period != 0 || is.Min <= was.Min && is.Max >= was.Max {
		return nil
	}
	before := fmt.Sprintf("%.6g to %.6g", was.Min, was.Max)
	if was.Step == 0 {
		before = "any number"
	}
	return []string{fmt.Sprintf("%s now holds %.6g to %.6g, not %s: a value past that is clamped, and is off by all of the excess; --keep %[1]s.range leaves its bounds",
		is.Name, is.Min, is.Max, before)}
}
