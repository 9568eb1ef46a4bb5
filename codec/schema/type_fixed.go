package schema

import (
	"fmt"

	"bitlens/codec"
)

func init() {
	register("fixed", descriptor{
		holds: Reals,
		keys:  []string{"bits", "step", "varint", "endian", "relative"},
		read: func(k *keys, f *Field) {
			k.exclusive("varint", "bits", "endian")
			if k.has("varint") {
				f.Varint = readVarint(k, "varint", true)
				f.setBits(64)
			} else {
				readBits(k, f, 64)
			}
			fixed := codec.Fixed{Step: k.positive("step"), Bits: f.Bits}
			f.Coding = fixed
			f.Params = append(f.Params, Param{Key: "step", Value: fixed.Step, Min: 1e-4, Max: 100})
			f.setGrid(fixed.Decode(1<<(f.Bits-1)), fixed.Decode(ones(f.Bits-1)), fixed.Step)
		},
		call: func(f *Field) Call {
			return Call{Encode: "encodeFixed", Decode: "decodeFixed", Constants: literals(f.Step, float64(f.Bits))}
		},
		writing: func(f *Field, v float64, number string, _ uint64) []Stage {
			return scaling(v/f.Step, "rounded, in two's complement", "%s / %.7g", number, f.Step)
		},
		reading: func(f *Field, code uint64) string {
			return fmt.Sprintf("%d × %.7g = ", codec.Signed(code, f.Bits), f.Step)
		},
		mistakes: func(f *Field) []Mistake {
			if f.Varint != 0 {
				return otherVarints(f, "varint")
			}
			return []Mistake{{"sign", "counted up from its minimum, not signed", []Edit{
				{"type", "quantized"}, {"range", formatNumber(-f.Min)}, {"divisor", "2^bits"},
			}}}
		},
	})
}
