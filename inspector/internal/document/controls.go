package document

import (
	"fmt"
	"slices"
	"strings"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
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
	switch integer := f.Holds != schema.Reals && f.Holds != schema.Rotations; {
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
func (c Control) Params(captured bool) []schema.Param {
	f := c.Fields[0]
	if !captured {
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
	return f.Record() != nil && IsMotion(f) && f.Mask == nil && !f.Parent.Gated()
}

// CarriesMotion tells whether a schema, which may be nil, has a field of motion.
func CarriesMotion(s *schema.Schema) bool { return s != nil && slices.ContainsFunc(s.Fields, IsMotion) }

// IsMotion tells whether a field moves an entity, or turns or scales it.
func IsMotion(f *schema.Field) bool {
	return !slices.Contains([]string{"", "id", "seq", "removed", "handle", "connection", "position"}, f.Role)
}

// family returns what a field has in common with its other axes, or "".
func family(f *schema.Field) string {
	if IsMotion(f) && len(f.Role) <= 2 {
		return f.Parent.Path + "/" + f.Role[:len(f.Role)-1]
	}
	return ""
}

// Controls returns the sliders of the schema, those for motion first. Axes
// move together, if linkable, until the user or their values set them apart.
func (d *Document) Controls(linkable bool) []Control {
	if d.Schema == nil {
		return nil
	}
	var motion, rest []Control
	lines := linesOf(d.Schema.Text())
	for _, f := range d.Schema.Fields {
		if !IsMotion(f) && len(f.Params) == 0 || !writtenIn(lines, f) {
			continue
		}
		c := Control{Name: d.Schema.ShortName(f), Fields: []*schema.Field{f}}
		if !IsMotion(f) {
			rest = append(rest, c)
			continue
		}
		if axes := axesOf(f); len(axes) > 1 && linkable {
			c.Family = family(f)
			if c.Linked = !d.unlinked[c.Family] && alike(axes); c.Linked {
				c.Fields = axes
			}
		}
		if c.Fields[0] == f {
			motion = append(motion, c)
		}
	}
	return append(motion, rest...)
}

// axesOf returns f and the other axes that have the same sliders.
func axesOf(f *schema.Field) (axes []*schema.Field) {
	for _, g := range f.Parent.Fields {
		if family(f) != "" && family(g) == family(f) && g.Case == f.Case && g.Holds == f.Holds &&
			slices.EqualFunc(f.Params, g.Params, func(a, b schema.Param) bool { return a.Key == b.Key }) {
			axes = append(axes, g)
		}
	}
	return axes
}

func alike(axes []*schema.Field) bool {
	return !slices.ContainsFunc(axes, func(f *schema.Field) bool {
		return !slices.EqualFunc(f.Params, axes[0].Params, func(a, b schema.Param) bool { return a.Value == b.Value })
	})
}

// Link ties a control's axes together, giving them all its values, or frees them.
func (d *Document) Link(c Control, linked bool) error {
	if d.unlinked[c.Family] = !linked; !linked {
		return nil
	}
	var edits []schema.Edit
	for _, f := range axesOf(c.Fields[0]) {
		for i, p := range c.Fields[0].Params {
			if f.Params[i].Value != p.Value {
				edits = append(edits, d.Schema.Set(f, p.Key, p.Value))
			}
		}
	}
	return d.Apply(edits...)
}

// Slide returns the edits that set one parameter of a control.
func (d *Document) Slide(c Control, key string, value float64) (edits []schema.Edit) {
	for _, f := range c.Fields {
		edits = append(edits, d.Schema.Set(f, key, value))
	}
	return edits
}

// Switch returns the edits that turn exact_zero or optional on or off. A threshold goes with its presence bit.
func (d *Document) Switch(c Control, key string, on bool) (edits []schema.Edit) {
	for _, f := range c.Fields {
		name := d.Schema.ShortName(f)
		edit := schema.Edit{Path: name + "." + key}
		if on {
			edit.Value = "true"
		} else if key == "optional" {
			edits = append(edits, schema.Edit{Path: name + ".threshold"})
		}
		edits = append(edits, edit)
	}
	return edits
}
