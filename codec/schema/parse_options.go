package schema

import (
	"encoding/hex"
	"errors"
	"slices"
	"strings"

	"bitlens/codec"
)

// This file reads the keys that fields of any type may have.

func (c *checker) options(k *keys, f *Field) {
	c.presence(k, f)
	f.Repeat, f.Size, f.Value = c.expr(k, f, "repeat"), c.expr(k, f, "size"), c.expr(k, f, "value")
	readEndian(k, f, c.s.Order)
	c.relative(k, f)
	readRole(k, f)
	readSample(k, f)
}

func (c *checker) presence(k *keys, f *Field) {
	f.If = c.expr(k, f, "if")
	f.Optional = k.flag("optional")
	if k.has("mask_bit") {
		for _, earlier := range f.Parent.Fields {
			if earlier.Holds == Flags && earlier.Case == f.Case {
				f.Mask = earlier
			}
		}
		if f.Mask == nil && c.unsure || f.Mask != nil && f.Mask.faulty {
			k.keep(errFollows)
			return
		}
		if f.Mask == nil || f.Mask.Repeat != nil {
			k.failf("mask_bit", "mask_bit needs an earlier field of type mask in the same group, not repeated")
			return
		}
		owner := k.owner
		k.owner = "the mask " + f.Mask.Name
		f.MaskBit = int(k.whole("mask_bit", 0, int64(f.Mask.Bits-1)))
		k.owner = owner
		c.s.keepValue(f.Mask)
	}
	f.Threshold = f.Parent.Threshold
	if k.has("threshold") {
		if f.Threshold = k.number("threshold"); f.Threshold < 0 {
			k.failf("threshold", "threshold is %g; it cannot be below 0", f.Threshold)
		}
		if !f.Gated() {
			k.failf("threshold", "a threshold needs a way to leave the field out; add optional: true, or a mask_bit")
		}
	}
	if f.Gated() && (f.Holds == Reals || f.Holds == Rotations || f.Holds == Integers && f.Enum == nil) && f.Shape != Computed {
		f.Params = append(f.Params, Param{Key: "threshold", Value: f.Threshold, Max: 100})
	}
}

// expr compiles the expression under a key, or returns nil.
func (c *checker) expr(k *keys, f *Field, key string) *Expr {
	if !k.has(key) {
		return nil
	}
	text := k.text(key)
	if text == "end" && (key == "repeat" || key == "size") {
		return &Expr{Op: "end", text: text}
	}
	e, err := c.compileExpr(text, f)
	if errors.Is(err, errFollows) {
		k.keep(err)
		return nil
	} else if err != nil {
		k.failf(key, "%s is %q: %v", key, text, err)
		return nil
	}
	if e.Op == "field" && (key == "repeat" || key == "size") && e.Field.Shape == Number && e.Field.Const == nil {
		e.Field.Counts = append(e.Field.Counts, f)
	}
	return e
}

func readEndian(k *keys, f *Field, order codec.Order) {
	if !k.has("endian") && !f.bigEndian {
		return
	}
	big := k.choice("endian", "little", "big") == 1 || f.bigEndian
	if f.Bits%8 != 0 {
		k.failf("endian", "endian needs a width of whole bytes, and this is %d bits; change bits or remove endian", f.Bits)
	}
	f.Swap = big != (order == codec.MSB) && f.Bits > 8
}

func (c *checker) relative(k *keys, f *Field) {
	n := k.node.Get("relative")
	if n == nil {
		return
	}
	inner := &keys{node: n, owner: "relative"}
	inner.allow("baseline", "bits", "flag")
	if !inner.has("baseline") {
		k.failf("relative", "write relative as {baseline: EXPRESSION, bits: 6, flag: true}, where the expression gives an earlier packet's seq")
	}
	if f.Repeat != nil || f.Const != nil {
		k.failf("relative", "a relative field cannot be repeated or const; repeat a group that holds it")
	}
	f.Relative = &Relative{Baseline: c.expr(inner, f, "baseline"), Bits: int(inner.whole("bits", 1, 64)), Flag: inner.flag("flag")}
	f.Params = append(f.Params, Param{
		Key: "relative.bits", Value: float64(f.Relative.Bits), Min: 1, Max: float64(max(2, min(f.Bits, 32))), Whole: true,
	})
	k.keep(inner.err)
}

var roles = strings.Fields("seq id x y z vx vy vz speed heading qx qy qz qw rotation sx sy sz removed none")

func readRole(k *keys, f *Field) {
	role := strings.ToLower(f.Name)
	if k.has("role") {
		if role = k.text("role"); !slices.Contains(roles, role) {
			k.failf("role", "there is no role %q%s", role, suggest(role, roles))
		}
	}
	_, integer := f.Coding.(Integer)
	needs, fits := "a single number", f.Coding != nil
	switch role {
	case "rotation":
		needs, fits = "a quaternion", f.Shape == Rotation
	case "seq", "id", "removed":
		needs, fits = "a single integer that is not relative", integer && f.Relative == nil
	}
	switch {
	case role == "none" || !slices.Contains(roles, role):
	case fits && f.Repeat == nil:
		f.Role = role
	case k.has("role"):
		k.failf("role", "the role %s needs %s", role, needs)
	}
}

func readSample(k *keys, f *Field) {
	if !k.has("sample") {
		return
	}
	text := k.text("sample")
	f.Sample = &Sample{}
	switch n, integer := f.Coding.(Integer); {
	case f.Holds == Text:
		f.Sample.Data = []byte(text)
	case f.Holds == Bytes:
		var err error
		if f.Sample.Data, err = hex.DecodeString(text); err != nil {
			k.failf("sample", "sample is %s; write bytes as pairs of hex digits", text)
		}
	case integer:
		code, ok := f.parseInteger(text)
		if f.Sample.Number = n.Decode(code); !ok {
			k.failf("sample", "sample is %s; this field holds %s", text, n.span())
		}
	case f.Shape == Number:
		f.Sample.Number = k.number("sample")
	default:
		k.failf("sample", "%s takes no sample; remove it", k.owner)
	}
}
