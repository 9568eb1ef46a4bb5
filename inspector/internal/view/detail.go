package view

import (
	"fmt"
	"math"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
)

// A Fact is one labelled line about a value.
type Fact struct {
	Label, Text string
	Warn        bool
	// Baseline is the sequence number of the packet that it speaks of, if any.
	Baseline *uint64
}

// truth returns what the sender was given for an entry, if that is known.
func (in *Inspector) truth(entry int) ([]float64, bool) {
	v := &in.View
	e := &v.Values.Entries[entry]
	switch {
	case e.Kind != schema.Value && e.Kind != schema.Invalid:
	case in.simulated():
		return in.World.truth(e.Field, v.Entities[entry])
	case v.Given != nil && e.Field.Holds == schema.Reals:
		numbers := func(entries []schema.Entry) (list []float64) {
			for _, other := range entries {
				if other.Field == e.Field && other.Kind == schema.Value {
					list = append(list, other.Number)
				}
			}
			return list
		}
		if given, earlier := numbers(v.Given.Entries), len(numbers(v.Values.Entries[:entry])); earlier < len(given) {
			return given[earlier:][:1], true
		}
	}
	return nil, false
}

// distance is in degrees the short way round for angles and rotations.
func distance(f *schema.Field, a, b []float64) string {
	if len(a) == 4 {
		dot := math.Abs(a[0]*b[0] + a[1]*b[1] + a[2]*b[2] + a[3]*b[3])
		return describe.Number(2*math.Acos(min(1, dot))*180/math.Pi) + "°"
	}
	if f.Period == 360 || f.Role == "heading" {
		return describe.Number(math.Abs(math.Remainder(a[0]-b[0], 360))) + "°"
	}
	return describe.Number(math.Abs(a[0] - b[0]))
}

// Detail returns a title and facts about what is selected.
func (in *Inspector) Detail() (title string, facts []Fact) {
	v, entry := &in.View, in.Selection.Entry
	if entry < 0 {
		return in.absentDetail()
	}
	e := &v.Values.Entries[entry]
	title = v.Values.Path(entry)
	if e.Width > 0 {
		title += fmt.Sprintf(" · %s from bit %d", describe.Count(e.Width, "bit"), e.Bit)
	}
	if e.Kind != schema.Value || e.Field.Shape == schema.Data {
		return title, []Fact{{Text: meaning(&v.Values, entry), Warn: e.Kind == schema.Invalid || e.Kind == schema.Unresolved}}
	}
	f := e.Field
	truth, known := in.truth(entry)
	if known {
		facts = append(facts, Fact{Label: "true", Text: describe.Components(f, truth)})
	}
	if classed := classFacts(&v.Values, entry); classed != nil {
		facts = append(facts, classed...)
	} else if d, ok := v.Values.Delta(entry); ok {
		fact := Fact{Label: "code", Text: fmt.Sprintf("%d %+d = %d", d.Base, d.Difference, e.Code)}
		if f.Relative != nil && !f.Relative.Last() {
			fact.Baseline = &d.Baseline
		}
		facts = append(facts, fact)
	} else if f.Shape != schema.Computed && f.Node == nil {
		facts = append(facts, Fact{Label: "code", Text: codeText(f, e.Code)})
	}
	facts = append(facts, Fact{Label: "decoded", Text: describe.Value(&v.Values, entry)})
	if known {
		fact := Fact{Label: "error", Text: distance(f, truth, describe.Decoded(e))}
		if f.Shape == schema.Number {
			if _, fact.Warn = f.Coding.Encode(truth[0]); fact.Warn {
				fact.Text += ", clamped to the range"
			}
		}
		facts = append(facts, fact)
	} else if f.Holds == schema.Flags {
		facts = append(facts, Fact{Label: "sends", Text: maskText(f, e.Code)})
	}
	return title, facts
}

func codeText(f *schema.Field, code uint64) string {
	if f.Bits > 20 {
		return fmt.Sprintf("%d = %#x", code, code)
	}
	return fmt.Sprintf("%d = %0*b", code, f.Bits, code)
}

func maskText(mask *schema.Field, code uint64) string {
	text, unclaimed := "", code
	for _, f := range mask.Parent.Fields {
		if f.Mask == mask && code>>f.MaskBit&1 != 0 {
			text, unclaimed = text+f.Name+" ", unclaimed&^(1<<f.MaskBit)
		}
	}
	if unclaimed != 0 {
		return fmt.Sprintf("%s(no field has %#x)", text, unclaimed)
	}
	if text == "" {
		return "nothing"
	}
	return text
}

// meaning says what an entry that is no number stands for.
func meaning(p *schema.Packet, entry int) string {
	switch e := &p.Entries[entry]; e.Kind {
	case schema.Presence:
		return fmt.Sprintf("A presence bit: %s is %s.", e.Field.Name, describe.Value(p, entry))
	case schema.DeltaFlag:
		return fmt.Sprintf("A flag: %s follows as %s.", e.Field.Name, []string{"its whole code", "a difference"}[e.Code])
	case schema.Padding:
		if e.Code != 0 {
			return "Padding that is not zero. A field may be missing here."
		}
		return "Padding: zeros that fill up the byte."
	case schema.Framing:
		return "Framing: what the format puts around its values, such as keys, types and brackets."
	case schema.Unread:
		return "No field reads these bits."
	case schema.Record:
		return "A group of fields."
	}
	return describe.Value(p, entry)
}

// absentDetail explains a field that this packet leaves out.
func (in *Inspector) absentDetail() (string, []Fact) {
	f, entity := in.SelectedField(), in.Selection.Entity
	if f == nil {
		return "", nil
	}
	title := f.Name + " · not in this packet"
	if in.World == nil || in.View.Schema != in.World.Schema { // a layer's fields are no entity's
		return title, nil
	}
	held, ok := in.World.values(in.World.Held, f, entity)
	if !ok || !in.World.Held.Live[entity] {
		return title, nil
	}
	holds := Fact{Label: "holds", Text: describe.Components(f, held)}
	if !in.simulated() {
		return title, []Fact{holds}
	}
	truth, _ := in.World.truth(f, entity)
	facts := []Fact{{Label: "true", Text: describe.Components(f, truth)}}
	if f.Shape == schema.Number {
		code, _ := f.Coding.Encode(held[0])
		facts = append(facts, Fact{Label: "code", Text: codeText(f, code) + ", sent earlier"})
	}
	off := Fact{Label: "error", Text: distance(f, truth, held)}
	if f.Threshold > 0 {
		off.Text += ", threshold " + describe.Number(f.Threshold)
	}
	return title, append(facts, holds, off)
}

// DescribeBit says whose bit this is, and what it is worth.
func (in *Inspector) DescribeBit(bit int) string {
	v := &in.View
	text, entry := fmt.Sprint("Bit ", bit), v.SpanAt(bit)
	if entry < 0 {
		return text
	}
	e := &v.Values.Entries[entry]
	if e.Kind != schema.Value || e.Field.Shape == schema.Data || e.Field.Node != nil {
		return fmt.Sprintf("%s: %s. %s", text, v.Values.Path(entry), meaning(&v.Values, entry))
	}
	if e.Field.Classes != nil {
		return text + " is in " + describeClassBit(&v.Values, entry, bit-e.Bit)
	}
	place := CodePlace(v.Order, e, bit-e.Bit)
	text = fmt.Sprintf("%s is bit %d of %s = %s", text, place, v.Values.Path(entry), describe.Value(&v.Values, entry))
	if d, ok := v.Values.Delta(entry); ok {
		return fmt.Sprintf("%s: code %d in %s, %+d, is %d.", text, d.Base, describe.Baseline(e, d, "packet"), d.Difference, e.Code)
	}
	if e.Field.Holds == schema.Flags {
		return fmt.Sprintf("%s. It sends %s", text, maskText(e.Field, 1<<place))
	}
	if f := e.Field; f.Step > 0 && f.Shape == schema.Number && f.Varint == 0 && len(f.Params) > 0 {
		text += ", and is worth " + describe.Number(math.Ldexp(f.Step, place))
	}
	return text + "."
}
