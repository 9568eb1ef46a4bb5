package view

import (
	"fmt"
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
func (in *Inspector) Explain(step Step) []Fact {
	p := &in.View.Values
	e := &p.Entries[step.Entry]
	if e.Kind != schema.Value || e.Field.Shape == schema.Data || e.Field.Node != nil {
		if step.Hidden && e.Kind != schema.Value {
			return []Fact{{Label: "what", Text: meaning(p, step.Entry)}, {Label: "code", Text: "?"}}
		}
		return []Fact{{Label: "what", Text: meaning(p, step.Entry)}}
	}
	f := e.Field
	truth, known := in.truth(step.Entry)
	if !known {
		truth = describe.Decoded(e)
	}
	delta, relative := p.Delta(step.Entry)
	classed := classFacts(p, step.Entry)
	if step.Reading {
		facts := []Fact{{Label: "code", Text: fmt.Sprint(e.Code)}}
		if classed != nil {
			facts = classed
		} else if relative {
			facts[0].Text = fmt.Sprintf("%d in %s, %+d = %d", delta.Base, describe.Baseline(e, delta, "packet"), delta.Difference, e.Code)
		}
		facts = append(facts, Fact{Label: "value", Text: f.Reading(e.Code) + describe.Value(p, step.Entry)})
		if known {
			facts = append(facts, Fact{Label: "error", Text: fmt.Sprintf("%s from the true %s", distance(f, truth, describe.Decoded(e)), describe.Components(f, truth))})
		}
		return facts
	}
	value := Fact{Label: "value", Text: describe.Components(f, truth)}
	if f.Holds == schema.Flags {
		value.Text = "a bit for each field that follows: " + maskText(f, e.Code)
	} else if (f.Holds == schema.Integers || f.Holds == schema.Booleans) && !known {
		value.Text = describe.Value(p, step.Entry)
	}
	facts := slices.Concat([]Fact{value}, forward(e, truth[0], step.Hidden && (!relative || classed != nil)))
	code := Fact{Label: "code", Text: fmt.Sprint(e.Code)}
	switch {
	case classed != nil && !step.Hidden:
		return append(append(facts, classed[len(classed)-1]), classed[:len(classed)-1]...)
	case classed != nil:
		code.Text = "?"
	case relative && step.Hidden:
		code.Text = fmt.Sprintf("%d, less %d in %s = ?", e.Code, delta.Base, describe.Baseline(e, delta, "packet"))
	case relative:
		code.Text = fmt.Sprintf("%d, less %d in %s = %+d", e.Code, delta.Base, describe.Baseline(e, delta, "packet"), delta.Difference)
	case step.Hidden:
		code.Text = "?"
	}
	return append(facts, code)
}

// forward returns the writer's steps between the value and its code.
func forward(e *schema.Entry, v float64, hidden bool) (facts []Fact) {
	f := e.Field
	if f.Holds == schema.Reals && f.Step > 0 && f.Period == 0 {
		clamp := Fact{Label: "clamp", Text: fmt.Sprintf("inside %.7g to %.7g, so it stays", f.Min, f.Max)}
		if clamp.Warn = v < f.Min || v > f.Max; clamp.Warn {
			v = max(f.Min, min(v, f.Max))
			clamp.Text = fmt.Sprintf("outside %.7g to %.7g, so it becomes %.7g", f.Min, f.Max, v)
		}
		facts = append(facts, clamp)
	}
	for _, stage := range f.Writing(v, describe.FieldNumber(f, v), e.Code) {
		if stage.Result != "" && hidden {
			stage.Result = "?"
		}
		if stage.Result != "" {
			stage.Text += " = " + stage.Result + ", " + stage.Then
		}
		facts = append(facts, Fact{Label: stage.Name, Text: stage.Text})
	}
	return facts
}
