package view

import (
	"fmt"
	"strings"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
)

// This file puts into words a field that was sent in one of its classes.

// classFacts goes from what a class counts from to the code that results. It is nil for a field without classes.
func classFacts(p *schema.Packet, entry int) (facts []Fact) {
	c, e := p.Classed(entry), &p.Entries[entry]
	if c == nil {
		return nil
	}
	f, class := e.Field, c.Class
	base, _ := c.Base(class.Base)
	switch class.Base {
	case schema.BasePrediction:
		baseline, _ := c.Base(schema.BaseBaseline)
		facts = []Fact{
			{Label: "predicted", Text: fmt.Sprintf("%s, moved on from %s in packet %d", partsText(f, base), partsText(f, baseline), c.Baseline)},
			{Label: "miss", Text: describe.Differences(f, c)},
		}
	case schema.BaseBaseline:
		facts = []Fact{{Label: "change", Text: fmt.Sprintf("%s from %s in packet %d", describe.Differences(f, c), partsText(f, base), c.Baseline)}}
	case schema.BasePrevious:
		facts = []Fact{{Label: "gap", Text: fmt.Sprintf("%s from the %s before, %s", describe.Differences(f, c), f.Name, partsText(f, base))}}
	}
	size := fmt.Sprintf("%s means %s", class.Prefix, class)
	if rest := e.Width - len(class.Prefix); rest > 0 {
		size += fmt.Sprintf(", in %d more", rest)
	}
	return append(facts, Fact{Label: "class", Text: size}, Fact{Label: "code", Text: partsText(f, e.Code)})
}

// partsText spells a code, or that of a quaternion as its three parts.
func partsText(f *schema.Field, code uint64) string {
	if f.Shape != schema.Rotation {
		return fmt.Sprint(code)
	}
	bits := f.Quaternion.Bits
	top := uint64(1)<<bits - 1
	return fmt.Sprint(code>>(2*bits)&top, code>>bits&top, code&top)
}

// describeClassBit says what the i-th bit of a field with classes is for.
func describeClassBit(p *schema.Packet, entry, i int) string {
	part := "the place in its size class"
	if i < len(p.Classed(entry).Class.Prefix) {
		part = "the prefix of its size class"
	}
	var facts []string
	for _, fact := range classFacts(p, entry) {
		facts = append(facts, fact.Label+" "+fact.Text)
	}
	return fmt.Sprintf("%s, %s: %s.", p.Path(entry), part, strings.Join(facts, "; "))
}
