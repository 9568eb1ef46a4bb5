package export

import (
	"math"
	"math/bits"
	"slices"
	"strconv"

	"bitlens/codec/schema"
)

// This file says how a field appears in a typed record.

// groups returns the packet and each group in it.
func (g *generator) groups() []*schema.Field {
	groups := []*schema.Field{g.s.Root}
	for _, f := range g.s.Fields {
		if f.Shape == schema.Group {
			groups = append(groups, f)
		}
	}
	return groups
}

// members returns the fields of a group that have a value.
func members(group *schema.Field) []*schema.Field {
	return slices.DeleteFunc(slices.Clone(group.Fields), func(f *schema.Field) bool { return f.Shape == schema.Align })
}

// conditional tells whether a packet may leave a field out of its group.
func conditional(f *schema.Field) bool { return f.Case != nil || f.If != nil || gated(f) }

// gated tells whether it is the sender that chooses to leave a field out.
func gated(f *schema.Field) bool { return f.Mask != nil || f.Optional }

// nullable tells whether a decoded record may lack the member.
func nullable(f *schema.Field) bool { return conditional(f) || f.Relative != nil }

// derived tells whether encoding works the value out.
func derived(f *schema.Field) bool {
	return f.Repeat == nil && (f.Type == "mask" || f.Counts != nil || f.Const != nil || f.Shape == schema.Computed)
}

func toEnd(e *schema.Expr) bool { return e != nil && e.Op == "end" }

// kindOf names the type of one value: bool, real, rotation, string, bytes,
// group, or the narrowest of uint8 to int64 that holds it.
func kindOf(f *schema.Field) string {
	n, integer := f.Coding.(schema.Integer)
	switch {
	case f.Shape == schema.Rotation:
		return "rotation"
	case f.Type == "bool" || f.Coding == nil:
		return f.Type
	case !integer:
		return "real"
	case n.Signed:
		return "int" + machineWidth(n.Bits)
	case n.Offset < 0:
		return "int" + machineWidth(1+bits.Len64(uint64(max(^n.Offset, n.Int(n.Top)))))
	}
	return "uint" + machineWidth(bits.Len64(uint64(n.Int(n.Top))))
}

func machineWidth(width int) string { return strconv.Itoa(max(8, 1<<bits.Len(uint(width-1)))) }

// sizeOf says which integers a field's code and value need.
func (g *generator) sizeOf(f *schema.Field) size {
	_, integer := f.Coding.(schema.Integer)
	switch {
	case f.Shape == schema.Computed:
		return g.sizeOfExpr(f.Value)
	case f.Bits > 53, integer && math.Max(-f.Min, f.Max) >= 1<<53:
		return big
	case f.Relative != nil && max(f.Bits, f.Relative.Bits) > 52: // a sum takes one bit more
		return big
	case f.Bits > 31:
		return exact
	}
	return small
}

// A slot is where a record keeps a member.
type slot struct {
	g     *generator
	field *schema.Field
	text  string
}

func (g *generator) slot(record string, f *schema.Field) slot {
	return slot{g, f, g.form("member", record, g.names[f])}
}

// present is the condition that the member has a value, or empty if it always has.
func (s slot) present() string {
	if !nullable(s.field) {
		return ""
	}
	return s.g.form("present", s.text)
}

func (s slot) absent() string {
	if !nullable(s.field) {
		return ""
	}
	return s.g.form("absent", s.text)
}

// value reads a member that is present.
func (s slot) value() string {
	switch {
	case !nullable(s.field):
		return s.text
	case scalar(s.field):
		return s.g.form("unwrapScalar", s.text)
	}
	return s.g.form("unwrap", s.text)
}

func scalar(f *schema.Field) bool { return f.Repeat == nil && f.Coding != nil }

// given reads a derived integer, which is 0 if it was left out.
func (s slot) given() string {
	form := "given"
	if nullable(s.field) {
		form = "givenNullable"
	}
	n := s.g.sizeOf(s.field)
	if s.field.Type == "bool" {
		return s.g.sized(n, "truth", s.g.form(form, s.text, "false"))
	}
	return s.g.form(form, s.text, s.g.literal(0, n))
}

// store sets the member, or adds to it if it is a list.
func (s slot) store(value string) {
	if s.field.Repeat != nil {
		s.g.do("append", s.value(), value)
	} else {
		s.replace(value)
	}
}

func (s slot) replace(value string) {
	if nullable(s.field) {
		s.g.do("storeNullable", s.text, value)
	} else {
		s.g.do("store", s.text, value)
	}
}
