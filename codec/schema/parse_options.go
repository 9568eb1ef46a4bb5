package schema

import (
	"cmp"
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
	if k.exclusive("until", "repeat"); k.has("until") {
		f.Repeat = &Expr{Op: "until", text: "until"}
	}
	if f.Value != nil && f.Value.real {
		f.setFloat(codec.Float{Bits: 64})
	}
	if f.width != nil {
		f.width = c.expr(k, f, "bits")
	}
	readEndian(k, f, c.s.Order)
	c.relative(k, f)
	c.classes(k, f)
	readRole(k, f)
	readSample(k, f)
	c.s.connected = c.s.connected || f.format != nil
}

// afterwards reads the keys that apply once a field has been read, and so can use its value.
func (c *checker) afterwards(k *keys, f *Field) {
	after := placeAfter(f)
	f.until, f.expect = c.expr(k, after, "until"), c.expr(k, after, "expect")
	c.s.handshake = c.s.handshake || f.expect.reads(c.s.builtins.fromServer)
	if name := k.text("sets"); name != "" {
		if f.sets = c.s.variable(name); f.sets == nil || len(f.sets.choices) > 1 || !f.lendable() {
			k.failf("sets", "sets needs an integer field, and a name under variables that has one value to start with")
		}
	}
	c.entity(k, f, after)
	c.open(k, f)
}

// placeAfter stands for the place just after f's value, from which f and its members are in sight.
func placeAfter(f *Field) *Field {
	if f.Shape == Group {
		return &Field{Parent: f}
	}
	return &Field{Parent: f.Parent, Case: f.Case, self: f}
}

// exprs compiles an expression or a short list of them.
func (c *checker) exprs(k *keys, f *Field, key string) (list []*Expr) {
	for _, n := range k.list(key) {
		list = append(list, c.compileKey(k, f, key, n.Text))
	}
	if len(list) > maxIDParts {
		k.failf(key, "%s is past the limit of %d parts", key, maxIDParts)
	}
	return list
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
		if !f.Gated() && !k.has("classes") {
			k.failf("threshold", "a threshold needs a way to leave the field out; add optional: true, or a mask_bit")
		}
	}
	if (f.Gated() || k.has("classes") && k.has("relative")) && (f.Holds == Reals || f.Holds == Rotations || f.Holds == Integers && f.Enum == nil) && f.Shape != Computed {
		f.Params = append(f.Params, Param{Key: "threshold", Value: f.Threshold, Max: 100})
	}
}

// expr compiles the expression under a key, or returns nil.
func (c *checker) expr(k *keys, f *Field, key string) *Expr {
	if !k.has(key) {
		return nil
	}
	return c.compileKey(k, f, key, k.text(key))
}

// amountKeys take a number as such, and not only to compare it or to tell things apart.
var amountKeys = strings.Fields("repeat size bits baseline builds_on present number index count")

func (c *checker) compileKey(k *keys, f *Field, key, text string) *Expr {
	if text == "end" && (key == "repeat" || key == "size") {
		return &Expr{Op: "end", text: text}
	}
	e, err := c.compileExpr(text, f)
	if err == nil && e.real && key != "value" {
		err = errors.New("it is not a whole number; compare it, or use it in a computed field")
	} else if err == nil && e.textual && slices.Contains(amountKeys, key) {
		err = errors.New("it is a string, even if it holds digits; use an integer field")
	}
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
	if f.Bits%8 != 0 || f.width != nil {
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
	inner.allow("baseline", "bits", "flag", "new")
	if !inner.has("baseline") {
		k.failf("relative", "write relative as {baseline: EXPRESSION, bits: 6, flag: true}, where the expression gives an earlier packet's seq")
	}
	if f.Repeat != nil || f.Const != nil {
		k.failf("relative", "a relative field cannot be repeated or const; repeat a group that holds it")
	}
	r := &Relative{Flag: inner.flag("flag"), FromZero: inner.choice("new", "whole", "zero") == 1}
	if found, _ := f.earlier([]string{lastValue}); inner.text("baseline") == lastValue && found == nil {
		r.Baseline = &Expr{Op: lastValue, text: lastValue}
	} else {
		r.Baseline = c.expr(inner, f, "baseline")
	}
	if f.Relative = r; k.has("classes") {
		if len(n.Pairs) > 1 || r.Baseline != nil && r.Last() {
			k.failf("relative", "with classes, relative only names an earlier packet; write relative: {baseline: EXPRESSION}")
		}
	} else if inner.has("bits") || r.Flag || !f.Varint.Signed() {
		r.Bits = int(inner.whole("bits", 1, 64))
		f.Params = append(f.Params, Param{Key: "relative.bits", Value: float64(r.Bits), Min: 1, Max: float64(max(2, min(f.Bits, 32))), Whole: true})
	}
	if k.keep(inner.err); f.Shape == Rotation && !k.has("classes") {
		c.flagClasses(k, f)
	}
}

var roles = strings.Fields("seq id x y z vx vy vz speed heading qx qy qz qw rotation sx sy sz removed handle connection none")

// vectorRoles gives, for the role of a group, what goes before the role of its x, y, z and w.
var vectorRoles = map[string]string{"position": "", "velocity": "v", "rotation": "q", "scale": "s", "none": "none"}

// lastValue is the baseline that is an entity's last value.
const lastValue = "last"

// Last tells whether the difference is from the entity's last value, and from no numbered packet.
func (r *Relative) Last() bool { return r.Baseline.Op == lastValue }

// readVectorRole lets one type, such as a vec3, serve as a position and as a velocity.
func readVectorRole(k *keys, f *Field) bool {
	role := k.text("role")
	if f.vector = f.Parent.vector; f.named != nil {
		role = cmp.Or(role, strings.ToLower(f.Name))
	}
	prefix, ok := vectorRoles[role]
	if ok = ok && f.Shape == Group && (f.named != nil || role != "none"); ok {
		f.vector = prefix
	}
	return ok
}

func readRole(k *keys, f *Field) {
	if readVectorRole(k, f) {
		return
	}
	role := strings.ToLower(f.Name)
	switch {
	case k.has("role"):
		if role = k.text("role"); !slices.Contains(roles, role) {
			k.failf("role", "there is no role %q%s", role, suggest(role, roles))
		}
	case role == "handle" || role == "connection":
		role = "none" // common names, so these roles must be asked for
	case f.vector != "":
		role = f.vector + role
	case f.SelfDescribing():
		role = "position"
	}
	if role == "position" && f.SelfDescribing() {
		f.Role = role
	}
	_, integer := f.Coding.(Integer)
	needs, fits := "a single number", f.Coding != nil
	switch role {
	case "rotation":
		needs, fits = "a quaternion", f.Shape == Rotation
	case "seq", "id", "removed", "handle", "connection":
		needs, fits = "a single integer that is not relative", integer && f.Relative == nil
	}
	switch {
	case role == "none" || !slices.Contains(roles, role):
	case fits && (f.Repeat == nil || role == "handle"):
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
