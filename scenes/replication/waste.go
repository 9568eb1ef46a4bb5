package replication

import (
	"fmt"
	"math"
	"slices"

	"bitlens/codec"
	"bitlens/codec/schema"
)

// This file has the findings about bits that carry nothing.

// gapClasses suit ids that rise by small steps, whatever the game.
const gapClasses = `{"0": previous 1, "10": previous 2..9, "11": whole}`

func (m *meter) costlyIDs() []Finding {
	s, id := m.run.schema, m.run.binding.id
	var motion int64
	for _, c := range m.run.packer.channels {
		if isMotion(c.column) {
			motion += m.bits[c.field.Index]
		}
	}
	if id == nil || id.Classes != nil || m.run.packer.count == nil || m.bits[id.Index] <= motion {
		return nil
	}
	finding := Finding{Kind: "costly-ids", Field: s.ShortName(id), Message: fmt.Sprintf(
		"%s takes %d bytes, and all the motion %d; send each id as its gap from the one before", id.Name, m.bits[id.Index]/8, motion/8)}
	if id.Bits > 32 || !id.Takes("classes") {
		finding.Set = integerOf(s, id, 32, id.Min < 0)
	} else if hasEndian(s, id) {
		finding.Set = []schema.Edit{setText(s, id, "endian", "")}
	}
	finding.Set = append(finding.Set, setText(s, id, "classes", gapClasses))
	return []Finding{finding}
}

// wastefulDialect finds a field that would be as exact in fewer bits if it did
// not follow some engine. Such a fix changes the wire, so both ends must take it.
func (m *meter) wastefulDialect(c *channel) *Finding {
	s, f := m.run.schema, c.field
	var why string
	var edits []schema.Edit
	switch q, _ := f.Coding.(*codec.Quantizer); {
	case c.column < 0 || m.bits[f.Index] == 0 || hasEndian(s, f) || f.Relative != nil:
	case f.Shape == schema.Rotation && !f.Quaternion.Unity && f.Quaternion.Steps == 0 && f.Quaternion.Bits > 5:
		why = "the mirror dialect cuts its components where it could round them, which wastes 3 bits"
		edits = []schema.Edit{setText(s, f, "dialect", "unity"), s.Set(f, "bits", float64(f.Quaternion.Bits-1))}
	case q != nil && q.Rounding == codec.Down && f.Bits > 5:
		why = "rounding down doubles its error, which wastes a bit"
		edits = []schema.Edit{setText(s, f, "rounding", "nearest"), s.Set(f, "bits", float64(f.Bits-1))}
		if i := slices.IndexFunc(f.Params, func(p schema.Param) bool { return p.Key == "resolution" }); i >= 0 {
			edits[1] = s.Set(f, "resolution", 2*f.Params[i].Value)
		}
	case f.Varint != 0:
		why, edits = m.wastefulVarint(c)
	case q == nil && f.Holds == schema.Reals && f.Step > 0 && f.Period == 0 && bitsFor((f.Max-f.Min)/f.Step) < f.Bits && !f.Takes("bits"):
		bits := bitsFor((f.Max - f.Min) / f.Step)
		why = fmt.Sprintf("its two bytes hold only %.0f values, which fit %d bits", (f.Max-f.Min)/f.Step, bits)
		edits = []schema.Edit{setText(s, f, "type", "quantized"), s.Set(f, "range", f.Max), s.Set(f, "bits", float64(bits)), setText(s, f, "exact_zero", "true")}
	}
	if edits == nil {
		return nil
	}
	return &Finding{Kind: "wasteful-dialect", Set: edits, Message: fmt.Sprintf("%s: %s; change it if you own both ends", f.Name, why)}
}

// wastefulVarint compares a varint's mean width with a fixed one that holds twice its values.
func (m *meter) wastefulVarint(c *channel) (why string, edits []schema.Edit) {
	s, f, values := m.run.schema, c.field, m.fields[c.index].values
	mean := float64(m.bits[f.Index]) / float64(m.sent[f.Index])
	bits := bitsFor(math.Max(-values.low, values.high)/f.Step) + 1
	if f.Min < 0 {
		bits++
	}
	if mean < float64(bits+minWaste) || !isMotion(c.column) {
		return "", nil
	}
	if edits = []schema.Edit{s.Set(f, "bits", float64(bits))}; f.Holds == schema.Integers {
		edits = integerOf(s, f, bits, f.Min < 0)
	}
	return fmt.Sprintf("as a varint it takes %.3g bits, and %d plain bits would hold twice its values", mean, bits), edits
}
