package tune

import (
	"math"
	"slices"

	"bitlens/codec/schema"
	"bitlens/scenes"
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
}

// A gate is variables that share a threshold. But for the components of a rotation,
// they are sent together.
type gate struct {
	key       gateKey
	variables []int
	// group holds the threshold of them all, if one does.
	group *schema.Field
}

// A gateKey is a presence bit, or a bit of a mask. The zero value is no gate.
type gateKey struct {
	field *schema.Field
	bit   int
}

// gateOf returns the innermost gate around a field within its record, and the
// field or group that it stands before.
func gateOf(f *schema.Field) (gateKey, *schema.Field) {
	for record := f.Record(); f != nil && f != record; f = f.Parent {
		if f.Optional {
			return gateKey{field: f}, f
		}
		if f.Mask != nil {
			return gateKey{f.Mask, f.MaskBit}, f
		}
	}
	return gateKey{}, nil
}

func newQuantity(s *schema.Schema, variables []*variable) *quantity {
	a := &quantity{schema: s, variables: variables, limit: math.Inf(1)}
	for i, d := range variables {
		key, _ := gateOf(d.field)
		d.gate = slices.IndexFunc(a.gates, func(g gate) bool { return g.key == key || isComponent(d.column) })
		if d.gate < 0 {
			d.gate, a.gates = len(a.gates), append(a.gates, gate{key: key})
		}
		a.gates[d.gate].variables = append(a.gates[d.gate].variables, i)
	}
	for i := range a.gates {
		a.gates[i].group = a.thresholdGroup(a.gates[i])
	}
	return a
}

// thresholdGroup returns the group whose threshold is that of a gate's variables
// and of no other field, or nil.
func (a *quantity) thresholdGroup(g gate) *schema.Field {
	_, group := gateOf(a.variables[g.variables[0]].field)
	if group == nil || group.Shape != schema.Group {
		return nil
	}
	edited, err := a.schema.Apply(a.schema.Set(group, "threshold", 2*group.Threshold+1))
	if err != nil {
		return nil
	}
	for _, f := range a.schema.Fields {
		tuned := slices.ContainsFunc(g.variables, func(i int) bool { return a.variables[i].field == f && a.variables[i].tunesThreshold() })
		if follows := edited.Fields[f.Index].Threshold != f.Threshold; f.Shape != schema.Group && follows != tuned {
			return nil
		}
	}
	return group
}

// variableOf returns the index of a field's variable, or -1. The field may be of an edited schema.
func (a *quantity) variableOf(f *schema.Field) int {
	return slices.IndexFunc(a.variables, func(d *variable) bool { return d.field.Index == f.Index })
}

func (a *quantity) span() (widest float64) {
	for _, d := range a.variables {
		widest = max(widest, d.span())
	}
	return widest
}

// ceiling is the highest threshold worth trying at a gate: 0 if it has none to tune.
func (a *quantity) ceiling(g gate) (highest float64) {
	for _, i := range g.variables {
		if d := a.variables[i]; d.tunesThreshold() && d.column == scenes.Heading {
			highest = max(highest, min(d.limit, d.span()))
		} else if d.tunesThreshold() {
			highest = max(highest, min(d.limit, a.limit, roundUp(d.span(), 1)))
		}
	}
	return highest
}

// excess is the highest ratio of an error to its limit, or 0 if all are within them.
func (a *quantity) excess(r *replication.Report) (worst float64) {
	check := func(got, limit float64) {
		if got > limit {
			worst = max(worst, got/limit)
		}
	}
	check(r.Error.Max, a.limit)
	for _, d := range a.variables {
		check(d.errorIn(r), d.limit)
	}
	return worst
}

func (d *variable) errorIn(r *replication.Report) float64 {
	name := d.schema.ShortName(d.field)
	for _, f := range r.Fields {
		if f.Name == name {
			return f.Error.Max
		}
	}
	return 0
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

// even returns the layout with no thresholds and every variable on one width, or its last.
func (a *quantity) even(width int) layout {
	l := layout{make([]choice, len(a.variables)), make([]int, len(a.variables)), make([]float64, len(a.gates))}
	for i, d := range a.variables {
		l.choices[i].width = min(width, len(d.widths)-1)
		if d.field.Relative != nil {
			l.differences[i] = d.field.Relative.Bits
		}
	}
	return l
}

// maxWidths is more than any variable has.
const maxWidths = 32

func (a *quantity) edits(l layout) (edits []schema.Edit) {
	for i, d := range a.variables {
		edits = append(edits, d.grid(l.choices[i]).edits...)
		if d.tunesDifference() {
			edits = d.set(edits, "relative.bits", float64(l.differences[i]))
		}
		if d.tunesThreshold() && a.gates[d.gate].group == nil {
			edits = d.set(edits, "threshold", l.thresholds[d.gate])
		}
	}
	for i, g := range a.gates {
		if g.group != nil && g.group.Threshold != l.thresholds[i] {
			edits = append(edits, a.schema.Set(g.group, "threshold", l.thresholds[i]))
		}
	}
	return edits
}
