package replication

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/internal/decimal"
)

// This file works out the edits that findings offer.

func setText(s *schema.Schema, f *schema.Field, key, value string) schema.Edit {
	return schema.Edit{Path: s.ShortName(f) + "." + key, Value: value}
}

func spell(edits []schema.Edit) string {
	var words []string
	for _, edit := range edits {
		words = append(words, edit.String())
	}
	return strings.Join(words, " ")
}

// hasEndian tells whether a field may have the key, which needs whole bytes. A
// Field does not keep an endian that changes nothing, so this errs towards yes.
func hasEndian(s *schema.Schema, f *schema.Field) bool {
	return f.Bits%8 == 0 && bytes.Contains(s.Text(), []byte("endian"))
}

// legalBits returns the least width from bits up that a field can be given.
func legalBits(s *schema.Schema, f *schema.Field, bits int) int {
	if hasEndian(s, f) {
		return (bits + 7) / 8 * 8
	}
	return bits
}

// bitsFor returns the width that holds the codes from 0 to top.
func bitsFor(top float64) int { return max(1, int(math.Ceil(math.Log2(math.Ceil(top)+1)))) }

// outward rounds bounds away from each other, to three digits of the distance between them.
func outward(x extent) (low, high float64) {
	place := max(-12, decimal.LastPlace(cmp.Or(x.width(), math.Abs(x.high), 1), 3))
	return decimal.Floor(x.low, place), decimal.Ceil(x.high, place)
}

// reach is the symmetric bound that holds some values.
func reach(x extent) float64 {
	_, high := outward(extent{high: max(-x.low, x.high)})
	return high
}

// widen makes a field hold some values.
func widen(s *schema.Schema, f *schema.Field, values extent) []schema.Edit {
	farthest := max(-values.low, values.high)
	switch coding := f.Coding.(type) {
	case *codec.Quantizer:
		if f.Min == -f.Max {
			return []schema.Edit{s.Set(f, "range", reach(values))}
		}
		low, high := outward(extent{low: min(values.low, f.Min), high: max(values.high, f.Max)})
		return []schema.Edit{s.Set(f, "min", low), s.Set(f, "max", high)}
	case codec.Fixed:
		if bits := legalBits(s, f, bitsFor(farthest/coding.Step)+1); bits <= 64 {
			return []schema.Edit{s.Set(f, "bits", float64(bits))}
		}
	case schema.Integer:
		bits, signed := bitsFor(farthest), coding.Signed || f.Min < 0 || values.low < 0
		if signed {
			bits++
		}
		if bits = legalBits(s, f, max(bits, f.Bits)); bits <= 64 {
			return integerOf(s, f, bits, signed)
		}
	}
	bits := 32.0
	if farthest > math.MaxFloat32 {
		bits = 64
	}
	return []schema.Edit{setText(s, f, "type", "float"), s.Set(f, "bits", bits)}
}

// integerOf makes a field a plain integer of some width.
func integerOf(s *schema.Schema, f *schema.Field, bits int, signed bool) (edits []schema.Edit) {
	if f.Holds != schema.Integers || f.Varint != 0 || signed != (f.Min < 0) {
		edits = append(edits, setText(s, f, "type", map[bool]string{false: "uint", true: "int"}[signed]))
	}
	return append(edits, s.Set(f, "bits", float64(bits)))
}

// narrow fits a quantized field to some values, in the fewest bits that keep its
// step. A velocity stays symmetric, and so does a field with exact_zero.
func narrow(s *schema.Schema, c *channel, values extent) (edits []schema.Edit, bits int) {
	f := c.field
	low, high := outward(values)
	edits = []schema.Edit{s.Set(f, "min", low), s.Set(f, "max", high)}
	exact := f.Top == 1<<f.Bits-2
	if f.Min == -f.Max && (exact || c.column >= scenes.VX && c.column <= scenes.VZ) {
		high = reach(values)
		low, edits = -high, []schema.Edit{s.Set(f, "range", high)}
	} else if c.column == scenes.Speed && f.Min == 0 {
		low, edits = 0, edits[1:]
	}
	steps := (high - low) / f.Step
	if exact {
		steps = max(2, steps+1)
	}
	bits = legalBits(s, f, bitsFor(steps))
	return append(edits, s.Set(f, "bits", float64(bits))), bits
}

func exactZero(s *schema.Schema, f *schema.Field) (edits []schema.Edit) {
	if f.Min != -f.Max {
		edits = append(edits, s.Set(f, "range", max(-f.Min, f.Max)))
	}
	if q := f.Coding.(*codec.Quantizer); q.Steps > float64(q.Top) {
		edits = append(edits, setText(s, f, "divisor", ""))
	}
	// Giving bits takes the place of a resolution.
	if f.Bits < 2 || f.Params[0].Key != "bits" {
		edits = append(edits, s.Set(f, "bits", float64(max(2, f.Bits))))
	}
	return append(edits, setText(s, f, "exact_zero", "true"))
}

// addField appends a field with a role to the records.
func addField(s *schema.Schema, b *binding, role, keys string) []schema.Edit {
	path, name := "fields.add", role
	if b.records != nil {
		if b.records.Switch != nil {
			return nil
		}
		path = s.ShortName(b.records) + "." + path
	}
	for _, f := range s.Fields {
		if f.Name == role {
			name, keys = "sent_"+role, keys+", role: "+role
			break
		}
	}
	return []schema.Edit{{Path: path, Value: fmt.Sprintf("{name: %s, %s}", name, keys)}}
}

// giveSample writes down the value that a node is sent with anyway.
func giveSample(s *schema.Schema, n *node) []schema.Edit {
	switch f := n.field; {
	case f.Shape == schema.Number:
		return []schema.Edit{s.Set(f, "sample", max(f.Min, min(0, f.Max)))}
	case f.Holds == schema.Bytes:
		return []schema.Edit{setText(s, f, "sample", strconv.Quote(hex.EncodeToString(n.data)))}
	case f.Holds == schema.Text:
		return []schema.Edit{setText(s, f, "sample", strconv.Quote(strings.Repeat(" ", len(n.data))))}
	}
	return nil
}
