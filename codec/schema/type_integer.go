package schema

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"

	"bitlens/codec"
)

func init() {
	register("uint", integerType(0, Mistake{"sign", "signed", []Edit{{"type", "int"}}}))
	register("int", integerType(math.MinInt64, Mistake{"sign", "unsigned", []Edit{{"type", "uint"}}}))
	register("bool", descriptor{
		holds: Booleans,
		keys:  []string{"bits", "enum", "const", "endian"},
		read: func(k *keys, f *Field) {
			setInteger(k, f, Integer{Bits: int(k.wholeOr("bits", 1, 1, 64)), Top: 1})
		},
	})
	register("mask", descriptor{
		holds: Flags,
		keys:  []string{"bits", "endian", "classes"},
		read: func(k *keys, f *Field) {
			width := int(k.whole("bits", 1, 64))
			setInteger(k, f, Integer{Bits: width, Top: ones(width)})
		},
	})
	register("varint", descriptor{
		holds: Integers,
		keys:  []string{"dialect", "signed", "enum", "const", "relative"},
		read: func(k *keys, f *Field) {
			f.Varint = readVarint(k, "dialect", k.flag("signed"))
			setInteger(k, f, Integer{Bits: 64, Signed: f.Varint.Signed(), Top: math.MaxUint64})
		},
		writing:  writeInteger,
		mistakes: func(f *Field) []Mistake { return otherVarints(f, "dialect") },
	})
}

func integerType(lowest int64, otherSign Mistake) descriptor {
	return descriptor{
		holds: Integers,
		keys:  []string{"bits", "min", "max", "enum", "const", "endian", "relative", "classes"},
		read: func(k *keys, f *Field) {
			if text := k.text("bits"); text != "" && !isNumber(text) {
				k.exclusive("bits", "min", "max", "relative")
				f.width = &Expr{} // compiled with the field's other expressions
				setInteger(k, f, Integer{Bits: 64, Signed: lowest < 0, Top: math.MaxUint64})
				return
			}
			if !k.has("min") && !k.has("max") {
				readBits(k, f, 64)
				setInteger(k, f, Integer{Bits: f.Bits, Signed: lowest < 0, Top: f.Top})
				return
			}
			k.exclusive("bits", "min", "max")
			lo := k.whole("min", lowest, math.MaxInt64-1)
			hi := k.whole("max", lo+1, math.MaxInt64)
			top := uint64(hi - lo)
			setInteger(k, f, Integer{Bits: bits.Len64(top), Offset: lo, Top: top})
			f.Params = append(f.Params, Param{Key: "max", Value: float64(hi), Min: float64(lo + 1), Max: float64(lo) + 1023, Whole: true})
		},
		writing: writeInteger,
		reading: func(f *Field, code uint64) string {
			if offset := f.Coding.(Integer).Offset; offset != 0 {
				return fmt.Sprintf("%d %s = ", code, addend(float64(offset)))
			}
			return ""
		},
		mistakes: func(f *Field) []Mistake {
			if n := f.Coding.(Integer); n.Offset != 0 || n.Signed != (lowest < 0) || f.Enum != nil {
				return nil
			}
			return append([]Mistake{otherSign}, asFloat(f)...)
		},
	}
}

func writeInteger(f *Field, v float64, number string, _ uint64) []Stage {
	switch n := f.Coding.(Integer); {
	case n.Offset != 0:
		return stage("shift", "less the minimum: %s %s", number, addend(-float64(n.Offset)))
	case f.Varint != 0:
		return stage("varint", "cut into groups of 8 bits, as few as it needs")
	case v < 0:
		return stage("sign", "two's complement: %s + 2^%d", number, n.Bits)
	}
	return nil
}

// readVarint gives the unsigned dialects a sign, when asked, by zigzag.
func readVarint(k *keys, key string, signed bool) codec.Varint {
	dialects := []codec.Varint{codec.LEB128, codec.ZigZag, codec.Mirror, codec.Teeworlds}
	if signed {
		dialects[0], dialects[2] = codec.ZigZag, codec.MirrorSigned
	}
	return dialects[k.choice(key, "leb128", "zigzag", "mirror", "teeworlds")]
}

// otherVarints lists the dialects that a key can give a field in place of its own.
func otherVarints(f *Field, key string) (list []Mistake) {
	names := []string{"leb128", "zigzag", "teeworlds", "mirror", "mirror"}
	for i, d := range []codec.Varint{codec.LEB128, codec.ZigZag, codec.Teeworlds, codec.Mirror, codec.MirrorSigned} {
		m := Mistake{"dialect", "in the " + names[i] + " dialect of varint", []Edit{{key, names[i]}}}
		switch {
		case d == f.Varint || !d.Signed() && !f.Takes("signed"):
			continue
		case d == codec.MirrorSigned && (key == "dialect" || !f.Varint.Signed()): // fixed is signed by default
			m.Claim, m.Keys = m.Claim+", and signed", append(m.Keys, Edit{"signed", "true"})
		case !d.Signed() && f.Varint.Signed():
			m.Claim, m.Keys = m.Claim+", and unsigned", append(m.Keys, Edit{"signed", "false"})
		}
		list = append(list, m)
	}
	return list
}

func isNumber(text string) bool {
	_, whole := parseWhole(text)
	_, err := strconv.ParseFloat(text, 64)
	return whole || err == nil
}

func (f *Field) setInteger(n Integer) {
	f.Coding, f.Bits, f.Top = n, n.Bits, n.Top
	f.Min, f.Max, f.Step = n.Decode(0), n.Decode(n.Top), 1
	if n.Signed {
		f.Min, f.Max = n.Decode(1<<(n.Bits-1)), n.Decode(ones(n.Bits-1))
	}
}

func setInteger(k *keys, f *Field, n Integer) {
	f.setInteger(n)
	readEnum(k, f)
	if k.has("const") {
		code, ok := f.parseInteger(k.text("const"))
		if !ok {
			k.failf("const", "const is %s; this field holds %s", k.text("const"), n.span())
		}
		f.Const, f.Params = &code, nil
	}
}

// readEnum takes a list of names counted from 0, or a mapping of values to names.
func readEnum(k *keys, f *Field) {
	enum := k.node.Get("enum")
	if enum == nil {
		return
	}
	for i, name := range enum.Items {
		f.Enum = append(f.Enum, Label{int64(i), name.Text})
	}
	for _, p := range enum.Pairs {
		v, ok := parseWhole(p.Key.Text)
		name := p.Value.Text
		if !ok { // written as C writes them, the name first
			v, ok = parseWhole(name)
			name = p.Key.Text
		}
		if !ok {
			name = ""
		}
		f.Enum = append(f.Enum, Label{v, name})
	}
	if len(f.Enum) == 0 || slices.ContainsFunc(f.Enum, func(l Label) bool { return !printable(l.Name) }) {
		k.failf("enum", "write enum as a list of names, [idle, walk], or of values and names, {1: idle, 5: walk}")
	}
}
