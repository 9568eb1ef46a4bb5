package schema

import "slices"

// A lowering turns checked fields into steps. It is the only code that knows
// what the keys for presence, repetition and derived values mean.
type lowering struct {
	*checker
	gates map[maskBit]*Gate
	// around holds the innermost gate of each mask.
	around map[*Field]*Gate
}

type maskBit struct {
	mask *Field
	bit  int
}

// An enclosure is what the steps around a field decide for it.
type enclosure struct {
	gate    *Gate
	padding int // fewer bits than this at the end are no record
}

func (c *checker) lower() {
	l := lowering{c, map[maskBit]*Gate{}, map[*Field]*Gate{}}
	c.s.program = l.field(c.s.Root, enclosure{padding: c.s.PadTo})
}

func (l lowering) field(f *Field, in enclosure) *Step {
	var chain []*Step
	if f.If != nil {
		chain = append(chain, &Step{Op: OpIf, Expr: f.If})
	}
	if f.Mask != nil {
		key := maskBit{f.Mask, f.MaskBit}
		if l.gates[key] == nil {
			l.gates[key] = &Gate{Outer: l.around[f.Mask]}
		}
		in.gate = l.gates[key]
		bit := &Expr{Op: "&", X: &Expr{Op: "field", Field: f.Mask, slot: f.Mask.slot}, Y: &Expr{Op: "number", Value: 1 << f.MaskBit}}
		chain = append(chain, &Step{Op: OpIf, Expr: bit, Gate: in.gate})
	}
	if f.Optional {
		in.gate = &Gate{Outer: in.gate}
		chain = append(chain, &Step{Op: OpFlag, Gate: in.gate})
	}
	if f.Holds == Flags {
		l.around[f] = in.gate
	}
	if f.step = l.value(f, in); f.expect != nil || f.sets != nil || f.opening != nil || f.entity != nil || f.marks != nil || f.Role == "connection" {
		f.step.plain = new(*f.step)
	}
	if f.Repeat != nil {
		chain = append(chain, l.repeat(f, f.step, in))
	}
	for _, outer := range slices.Backward(chain) {
		outer.Field, outer.Body = f, []*Step{f.step}
		f.step = outer
	}
	return f.step
}

func (l lowering) repeat(f *Field, item *Step, in enclosure) *Step {
	s := &Step{Op: OpRepeat, Expr: f.Repeat, Bits: item.MinBits(), slots: slotsWithin(f, nil)}
	if f.until != nil {
		s.Op, s.Expr = OpUntil, f.until
		return s
	}
	s.parts, _, _ = flatten(item, -1, nil, 0)
	s.words = s.parts != nil && !slices.ContainsFunc(item.Body, func(member *Step) bool { return member.Op != OpWord })
	if f.Repeat.toEnd() {
		if s.Expr, s.Padding = nil, in.padding; s.Bits < s.Padding {
			l.failf(f, "a record can be %d bits, which would pass for the padding of up to %d at the end; repeat by a count, or make it wider",
				s.Bits, s.Padding-1)
		}
	}
	return s
}

// slotsWithin appends the slots of a group's members, but for those in lists of their own.
func slotsWithin(group *Field, slots []int) []int {
	for _, f := range group.Fields {
		if f.slot != 0 {
			slots = append(slots, f.slot)
		} else if f.Repeat == nil && f.Shape == Group {
			slots = slotsWithin(f, slots)
		}
	}
	return slots
}

func (l lowering) value(f *Field, in enclosure) *Step {
	switch f.Shape {
	case Group:
		return l.group(f, in)
	case Data:
		if f.opening != nil && !f.handsUp() {
			f.opening.members = l.members(f, nil, enclosure{padding: 8})
		}
		return &Step{Op: OpData, Field: f, Size: dataSize(f)}
	case Align:
		return &Step{Op: OpAlign, Field: f}
	case Computed:
		return &Step{Op: OpCompute, Field: f, Expr: f.Value}
	}
	if f.width != nil {
		return &Step{Op: OpVarying, Field: f, Expr: f.width, Origin: f.origin()}
	}
	code := &Step{Op: OpCode, Field: f, Origin: f.origin()}
	if code.Origin == Presents {
		code.Spare = f.Top
		for _, member := range f.Parent.Fields {
			if member.Mask == f && member.If == nil && !member.Optional {
				code.Spare &^= 1 << member.MaskBit
			}
		}
	}
	switch r := f.Relative; {
	case f.Classes != nil:
		if code.Op = OpClass; r != nil {
			code.Expr = r.Baseline
		}
		return code
	case r == nil:
		return code
	case r.Bits == 0:
		return &Step{Op: OpChange, Field: f, Expr: r.Baseline}
	case r.Flag:
		return &Step{Op: OpDifference, Field: f, Expr: r.Baseline, Body: []*Step{code}}
	default:
		return &Step{Op: OpDifference, Field: f, Expr: r.Baseline}
	}
}

// The Ops of a Size that the bytes themselves decide.
const (
	selfSized = "value"
	charSized = "chars"
)

// dataSize returns the Size of a step that reads bytes.
func dataSize(f *Field) *Expr {
	switch last := f.Parent.Fields[len(f.Parent.Fields)-1]; {
	case f.chars != nil:
		return &Expr{Op: charSized, text: charSized}
	case f.Size != nil || f.format == nil:
		return f.Size
	case f.format.delimited && (f.Repeat != nil || f != last || f.Parent.Parent != nil && f.Parent.Size == nil):
		return &Expr{Op: selfSized, text: selfSized}
	}
	return &Expr{Op: "end", text: "end"}
}

func (f *Field) origin() Origin {
	switch {
	case f.Repeat != nil:
		return Given
	case f.Holds == Flags:
		return Presents
	case f.Const != nil:
		return Constant
	case f.Counts != nil:
		return Length
	}
	return Given
}

// Derived tells whether the encoder works out the field's value, if it has one.
func (f *Field) Derived() bool {
	return f.origin() != Given || f.Shape == Computed || f.Shape == Align
}

func (l lowering) group(f *Field, in enclosure) *Step {
	if f.Size != nil {
		in.padding = 8
	}
	if f.Switch == nil {
		return &Step{Op: OpGroup, Field: f, Size: f.Size, Body: l.members(f, nil, in)}
	}
	s := &Step{Op: OpSwitch, Field: f, Expr: f.Switch, Size: f.Size}
	for _, c := range f.Cases {
		s.Body = append(s.Body, &Step{Op: OpCase, Field: f, Case: c, Body: l.members(f, c, in)})
	}
	return s
}

// wordBits is what one load gives at any offset.
const wordBits = 56

// members lowers one case of a group, and joins neighbouring plain codes into words.
func (l lowering) members(group *Field, c *Case, in enclosure) (steps []*Step) {
	var word *Step
	for _, f := range group.Fields {
		if f.Case != c {
			continue
		}
		s := l.field(f, in)
		if s.Op != OpCode || s.Origin != Given || f.Shape != Number || f.Varint != 0 || f.Swap || f.slot != 0 || s.plain != nil {
			steps, word = append(steps, s), nil
			continue
		}
		if word == nil || word.Bits+f.Bits > wordBits {
			word = &Step{Op: OpWord, Field: f}
			steps = append(steps, word)
		}
		word.join(s, l.s.Order)
	}
	return steps
}
