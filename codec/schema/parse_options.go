package schema

import (
	"encoding/hex"
	"slices"
	"strings"

	"bitlens/codec"
)

// This file reads the keys that fields of any type may have.

func (f *Field) readPresence(k *keys) {
	f.If = f.readExpr(k, "if")
	f.Optional = k.flag("optional")
	if k.has("mask_bit") {
		for _, earlier := range f.Parent.Fields {
			if earlier.Type == "mask" && earlier.Case == f.Case {
				f.Mask = earlier
			}
		}
		if f.Mask == nil || f.Mask.Repeat != nil {
			k.failf("mask_bit", "mask_bit needs an earlier field of type mask in the same group, not repeated")
			return
		}
		owner := k.owner
		k.owner = "the mask " + f.Mask.Name
		f.MaskBit = int(k.whole("mask_bit", 0, int64(f.Mask.Bits-1)))
		k.owner, f.Mask.referenced = owner, true
		if f.If == nil && !f.Optional {
			f.Mask.claimed |= 1 << f.MaskBit
		}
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
	if f.Gated() && (f.Shape == Number || f.Shape == Rotation) && f.Type != "mask" && f.Type != "bool" && f.Enum == nil {
		f.Params = append(f.Params, Param{Key: "threshold", Value: f.Threshold, Max: 100})
	}
}

// readExpr compiles the expression under a key, or returns nil.
func (f *Field) readExpr(k *keys, key string) *Expr {
	if !k.has(key) {
		return nil
	}
	text := k.text(key)
	if text == "end" && (key == "repeat" || key == "size") {
		return &Expr{Op: "end", text: text}
	}
	e, err := compileExpr(text, f)
	if err != nil {
		k.failf(key, "%s is %q: %v", key, text, err)
		return nil
	}
	if e.Op == "field" && (key == "repeat" || key == "size") && e.Field.Shape == Number && e.Field.Const == nil {
		e.Field.Counts = append(e.Field.Counts, f)
	}
	return e
}

func (f *Field) readEndian(k *keys, order codec.Order) {
	if f.isDecimal() {
		f.Swap = order == codec.LSB
	}
	if !k.has("endian") {
		return
	}
	big := k.choice("endian", "little", "big") == 1
	if f.Bits%8 != 0 {
		k.failf("endian", "endian needs a width of whole bytes, and this is %d bits; change bits or remove endian", f.Bits)
	}
	f.Swap = big != (order == codec.MSB) && f.Bits > 8
}

func (f *Field) readRelative(k *keys) {
	n := k.node.get("relative")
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
	f.Relative = &Relative{Baseline: f.readExpr(inner, "baseline"), Bits: int(inner.whole("bits", 1, 64)), Flag: inner.flag("flag")}
	f.Params = append(f.Params, Param{
		Key: "relative.bits", Value: float64(f.Relative.Bits), Min: 1, Max: float64(max(2, min(f.Bits, 32))), Whole: true,
	})
	k.keep(inner.err)
}

var roles = strings.Fields("seq id x y z vx vy vz speed heading qx qy qz qw rotation sx sy sz removed none")

func (f *Field) readRole(k *keys) {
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

func (f *Field) readSample(k *keys) {
	if !k.has("sample") {
		return
	}
	text := k.text("sample")
	f.Sample = &Sample{}
	switch n, integer := f.Coding.(Integer); {
	case f.Type == "string":
		f.Sample.Data = []byte(text)
	case f.Type == "bytes":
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
