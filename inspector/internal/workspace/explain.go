package workspace

import (
	"fmt"
	"math"
	"slices"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
)

// CodePlace returns which bit of an entry's code, counted from the least
// significant, the i-th of its bits on the wire carries.
func CodePlace(order codec.Order, e *schema.Entry, i int) int {
	place := i
	if order == codec.MSB {
		place = e.Width - 1 - i
	}
	if f := e.Field; f != nil && f.Swap && e.Width == f.Bits {
		place = (e.Width/8-1-place/8)*8 + place%8
	}
	return place
}

// Explain returns the arithmetic of a step with its real numbers. The code is
// always the codec's own; only the figures on the way there are worked out here.
func (w *Workspace) Explain(step Step) []Fact {
	p := &w.View.Packet
	e := &p.Entries[step.Entry]
	if e.Kind != schema.Value || e.Field.Shape == schema.Data {
		if step.Hidden && e.Kind != schema.Value {
			return []Fact{{Label: "what", Text: meaning(p, step.Entry)}, {Label: "code", Text: "?"}}
		}
		return []Fact{{Label: "what", Text: meaning(p, step.Entry)}}
	}
	f := e.Field
	truth, known := w.truth(step.Entry)
	if known {
		truth = w.asSent(f, w.View.Entities[step.Entry], truth)
	} else {
		truth = describe.Decoded(e)
	}
	delta, relative := p.Delta(step.Entry)
	if step.Reading {
		facts := []Fact{{Label: "code", Text: fmt.Sprint(e.Code)}}
		if relative {
			facts[0].Text = fmt.Sprintf("%d in packet %d, %+d = %d", delta.Base, delta.Baseline, delta.Difference, e.Code)
		}
		facts = append(facts, Fact{Label: "value", Text: reverse(e) + describe.Value(p, step.Entry)})
		if known {
			facts = append(facts, Fact{Label: "error", Text: fmt.Sprintf("%s from the true %s", distance(f, truth, describe.Decoded(e)), describe.Components(f, truth))})
		}
		return facts
	}
	value := Fact{Label: "value", Text: describe.Components(f, truth)}
	if f.Type == "mask" {
		value.Text = "a bit for each field that follows: " + maskText(f, e.Code)
	} else if _, integer := f.Coding.(schema.Integer); integer && !known {
		value.Text = describe.Value(p, step.Entry)
	}
	facts := slices.Concat([]Fact{value}, forward(e, truth, step.Hidden && !relative))
	code := Fact{Label: "code", Text: fmt.Sprint(e.Code)}
	switch {
	case relative && step.Hidden:
		code.Text = fmt.Sprintf("%d, less %d in packet %d = ?", e.Code, delta.Base, delta.Baseline)
	case relative:
		code.Text = fmt.Sprintf("%d, less %d in packet %d = %+d", e.Code, delta.Base, delta.Baseline, delta.Difference)
	case step.Hidden:
		code.Text = "?"
	}
	return append(facts, code)
}

// operand writes a number so that it can follow an operator.
func operand(v float64) string {
	if math.Signbit(v) {
		return fmt.Sprintf("− %.7g", -v)
	}
	return fmt.Sprintf("+ %.7g", v)
}

// forward returns the writer's steps between the value and its code.
func forward(e *schema.Entry, truth []float64, hidden bool) []Fact {
	f, v := e.Field, truth[0]
	result := func(x float64, then string) string {
		if hidden {
			return "?, " + then
		}
		return fmt.Sprintf("%.2f, %s", x, then)
	}
	var facts []Fact
	if _, integer := f.Coding.(schema.Integer); f.Shape == schema.Number && !integer && f.Step > 0 && f.Period == 0 {
		clamp := Fact{Label: "clamp", Text: fmt.Sprintf("inside %.7g to %.7g, so it stays", f.Min, f.Max)}
		if clamp.Warn = v < f.Min || v > f.Max; clamp.Warn {
			v = max(f.Min, min(v, f.Max))
			clamp.Text = fmt.Sprintf("outside %.7g to %.7g, so it becomes %.7g", f.Min, f.Max, v)
		}
		facts = append(facts, clamp)
	}
	add := func(label, format string, args ...any) []Fact {
		return append(facts, Fact{Label: label, Text: fmt.Sprintf(format, args...)})
	}
	number := describe.FieldNumber(f, v)
	switch c := f.Coding.(type) {
	case *codec.Quantizer:
		rounded := []string{"rounded", "rounded down", "rounded, halves to even"}[c.Rounding]
		return add("scale", "(%s %s) / %.7g × %.0f = %s", number, operand(-c.Min), c.Max-c.Min, c.Steps, result((v-c.Min)/(c.Max-c.Min)*c.Steps, rounded))
	case codec.Fixed:
		return add("scale", "%s / %.7g = %s", number, c.Step, result(v/c.Step, "rounded, in two's complement"))
	case codec.Angle:
		return add("scale", "%s / 360 × %d = %s", number, f.Top+1, result(v/360*float64(f.Top+1), "rounded, round the circle"))
	case codec.SplitDecimal:
		return add("split", "a byte for the floor, %d, then one for the hundredths above it, %d", int8(e.Code>>8), e.Code&0xff)
	case codec.SignedDecimal:
		if c.Wrap != 0 {
			facts = add("wrap", "within ±%g it is %s", c.Wrap/2, describe.FieldNumber(f, math.Remainder(v, c.Wrap)))
		}
		return add("split", "a byte for the sign, %d, and hundredths, %d, then one for the whole part, %d", e.Code>>15, e.Code>>8&0x7f, e.Code&0xff)
	case codec.Float:
		return add("float", "sign, exponent and fraction, as IEEE 754 lays them out in %d bits", c.Bits)
	case schema.Integer:
		switch {
		case c.Offset != 0:
			return add("shift", "less the minimum: %s %s", number, operand(-float64(c.Offset)))
		case f.Varint != 0:
			return add("varint", "cut into groups of 8 bits, as few as it needs")
		case v < 0:
			return add("sign", "two's complement: %s + 2^%d", number, c.Bits)
		}
	case nil:
		bits := f.Quaternion.Bits
		return add("drop", "%c is the largest, so 2 bits name it and the other three get %d each", "xyzw"[e.Code>>(3*bits)&3], bits)
	}
	return facts
}

// reverse returns the reader's arithmetic, up to the result.
func reverse(e *schema.Entry) string {
	switch c := e.Field.Coding.(type) {
	case *codec.Quantizer:
		return fmt.Sprintf("%d / %.0f × %.7g %s = ", e.Code, c.Steps, c.Max-c.Min, operand(c.Min))
	case codec.Fixed:
		return fmt.Sprintf("%d × %.7g = ", codec.Signed(e.Code, c.Bits), c.Step)
	case codec.Angle:
		return fmt.Sprintf("%d / %d × 360 = ", e.Code, e.Field.Top+1)
	case codec.SplitDecimal:
		return fmt.Sprintf("%d + %d / 100 = ", int8(e.Code>>8), e.Code&0xff)
	case codec.SignedDecimal:
		return fmt.Sprintf("%s(%d + %d / 100) = ", []string{"", "−"}[e.Code>>15], e.Code&0xff, e.Code>>8&0x7f)
	case schema.Integer:
		if c.Offset != 0 {
			return fmt.Sprintf("%d %s = ", e.Code, operand(float64(c.Offset)))
		}
	case nil:
		return "three components, and the fourth that makes the length 1: "
	}
	return ""
}
