package workspace

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"bitlens/assets"
	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/input"
)

// A Control is the sliders of one field, or of several that move together.
type Control struct {
	// Name is the first field's, as an edit spells it.
	Name   string
	Fields []*schema.Field
	// Family is set when the fields can be linked, as x and y can.
	Family string
	Linked bool
}

// Title returns the names of the control's fields.
func (c Control) Title() string {
	if len(c.Fields) == 1 {
		return c.Name
	}
	var names []string
	for _, f := range c.Fields {
		names = append(names, f.Name)
	}
	return strings.Join(names, ", ")
}

// Outcome says what the sliders come to.
func (c Control) Outcome() string {
	f, unit := c.Fields[0], ""
	if f.Period == 360 || f.Shape == schema.Rotation {
		unit = "°"
	}
	switch _, integer := f.Coding.(schema.Integer); {
	case integer && f.Varint != 0:
		return "as many bytes as it needs"
	case integer:
		return fmt.Sprintf("holds %.10g to %.10g", f.Min, f.Max)
	case f.Step == 0:
		return fmt.Sprintf("about %d significant digits", f.Bits/4-1)
	}
	if f.Threshold > f.WorstError && f.Role != "" && f.Role[0] != 'q' {
		return fmt.Sprintf("step %s%s, worst %s%[2]s (threshold)", describe.Number(f.Step), unit, describe.Number(f.Threshold))
	}
	return fmt.Sprintf("step %s%s, worst error %s%[2]s", describe.Number(f.Step), unit, describe.Number(f.WorstError))
}

// Has tells whether a field, perhaps of another revision of the schema, is one of the control's.
func (c Control) Has(f *schema.Field) bool {
	return slices.ContainsFunc(c.Fields, func(g *schema.Field) bool { return g.Path == f.Path })
}

// Widened returns the bits that the run gave a control's field, to hold every
// entity, or 0 if it has those of the schema.
func (w *Workspace) Widened(c Control) int {
	if w.Motion == nil || w.Motion.main.run == nil {
		return 0
	}
	for _, f := range w.Motion.main.run.Schema().Fields {
		if f.Path == c.Fields[0].Path && f.Bits > c.Fields[0].Bits {
			return f.Bits
		}
	}
	return 0
}

// ExactZero tells whether the fields have exact_zero, and whether it is worth offering.
func (c Control) ExactZero() (on, offered bool) {
	f := c.Fields[0]
	q, ok := f.Coding.(*codec.Quantizer)
	if !ok || f.Min != -f.Max || f.Params[0].Key != "bits" || q.Steps != float64(q.Top) {
		return false, false
	}
	on = q.Top%2 == 0
	return on, on || len(f.Role) != 1 // a position is as likely to rest anywhere else
}

// Params returns a control's sliders. In a capture the question is what the
// sender did, so the mask bit takes the place of the threshold.
func (w *Workspace) Params(c Control) []schema.Param {
	f := c.Fields[0]
	if w.Capture == nil {
		return f.Params
	}
	params := slices.DeleteFunc(slices.Clone(f.Params), func(p schema.Param) bool { return p.Key == "threshold" })
	if f.Mask != nil && len(c.Fields) == 1 {
		params = append(params, schema.Param{Key: "mask_bit", Value: float64(f.MaskBit), Max: float64(f.Mask.Bits - 1), Whole: true})
	}
	return params
}

// CanGate tells whether the fields are always sent, and could be sent on change.
func (c Control) CanGate() bool {
	f := c.Fields[0]
	return f.Record() != nil && isMotion(f) && f.Mask == nil && !f.Parent.Gated()
}

func isMotion(f *schema.Field) bool {
	return f.Role != "" && f.Role != "id" && f.Role != "seq" && f.Role != "removed"
}

// family returns what a field has in common with its other axes, or "".
func family(f *schema.Field) string {
	if isMotion(f) && len(f.Role) <= 2 {
		return f.Parent.Path + "/" + f.Role[:len(f.Role)-1]
	}
	return ""
}

// Controls returns the sliders of the schema, those for motion first.
func (w *Workspace) Controls() []Control {
	if w.Doc.Schema == nil {
		return nil
	}
	var motion, rest []Control
	for _, f := range w.Doc.Schema.Fields {
		if !isMotion(f) && len(f.Params) == 0 {
			continue
		}
		c := Control{Name: w.Doc.Schema.ShortName(f), Fields: []*schema.Field{f}}
		if !isMotion(f) {
			rest = append(rest, c)
			continue
		}
		if kin := w.kin(f); len(kin) > 1 && w.Motion != nil {
			c.Family = family(f)
			if c.Linked = w.linked(kin); c.Linked {
				c.Fields = kin
			}
		}
		if c.Fields[0] == f {
			motion = append(motion, c)
		}
	}
	return append(motion, rest...)
}

// kin returns f and the other axes that have the same sliders.
func (w *Workspace) kin(f *schema.Field) (kin []*schema.Field) {
	for _, g := range f.Parent.Fields {
		if family(f) != "" && family(g) == family(f) && g.Case == f.Case && g.Type == f.Type &&
			slices.EqualFunc(f.Params, g.Params, func(a, b schema.Param) bool { return a.Key == b.Key }) {
			kin = append(kin, g)
		}
	}
	return kin
}

// linked is true until the user unlinks the fields, or something sets them apart.
func (w *Workspace) linked(kin []*schema.Field) bool {
	return !w.unlinked[family(kin[0])] && !slices.ContainsFunc(kin, func(f *schema.Field) bool {
		return !slices.EqualFunc(f.Params, kin[0].Params, func(a, b schema.Param) bool { return a.Value == b.Value })
	})
}

// Link ties a control's axes together, giving them all its values, or frees them.
func (w *Workspace) Link(c Control, linked bool) {
	w.unlinked[c.Family] = !linked
	if !linked {
		return
	}
	var edits []schema.Edit
	for _, f := range w.kin(c.Fields[0]) {
		for i, p := range c.Fields[0].Params {
			if f.Params[i].Value != p.Value {
				edits = append(edits, w.Doc.Schema.Set(f, p.Key, p.Value))
			}
		}
	}
	w.Edit(edits...)
}

// Slide sets one parameter of a control. All slides until [Workspace.Release] are one undo step.
func (w *Workspace) Slide(c Control, key string, value float64) {
	var edits []schema.Edit
	for _, f := range c.Fields {
		edits = append(edits, w.Doc.Schema.Set(f, key, value))
	}
	w.edit(true, edits)
}

// Release ends a drag.
func (w *Workspace) Release() { w.Doc.dragging = false }

// Switch turns exact_zero or optional on or off. A threshold goes with its presence bit.
func (w *Workspace) Switch(c Control, key string, on bool) {
	var edits []schema.Edit
	for _, f := range c.Fields {
		name := w.Doc.Schema.ShortName(f)
		edit := schema.Edit{Path: name + "." + key}
		if on {
			edit.Value = "true"
		} else if key == "optional" {
			edits = append(edits, schema.Edit{Path: name + ".threshold"})
		}
		edits = append(edits, edit)
	}
	w.Edit(edits...)
}

// MotionPresets returns the presets that can carry a scene, the default first.
var MotionPresets = sync.OnceValue(func() []string {
	names := []string{assets.DefaultPreset}
	for _, name := range assets.Presets() {
		if s, err := input.Schema(name, nil); err == nil && carriesMotion(s) && name != names[0] {
			names = append(names, name)
		}
	}
	return names
})
