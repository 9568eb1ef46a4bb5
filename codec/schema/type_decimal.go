package schema

import (
	"fmt"
	"math"

	"bitlens/codec"
)

// The two bytes of these decimals keep their order under any bit order.
func init() {
	register("split_decimal", descriptor{
		holds: Reals, strict: true,
		read: func(_ *keys, f *Field) {
			f.setBits(16)
			f.Coding, f.bigEndian = codec.SplitDecimal{}, true
			f.setGrid(-128, 128, 0.01)
		},
		call: func(*Field) Call { return Call{Encode: "encodeSplitDecimal", Decode: "decodeSplitDecimal"} },
		writing: func(_ *Field, _ float64, _ string, code uint64) []Stage {
			return stage("split", "a byte for the floor, %d, then one for the hundredths above it, %d", int8(code>>8), code&0xff)
		},
		reading: func(_ *Field, code uint64) string { return fmt.Sprintf("%d + %d / 100 = ", int8(code>>8), code&0xff) },
	})
	register("signed_decimal", descriptor{
		holds: Reals, strict: true,
		keys: []string{"wrap"},
		read: func(k *keys, f *Field) {
			f.setBits(16)
			f.setGrid(-255, 255, 0.01)
			if k.has("wrap") {
				if f.Period = k.positive("wrap"); f.Period > 510 {
					k.failf("wrap", "wrap is %g; two bytes hold a wrap of at most 510", f.Period)
				}
				f.Min, f.Max = -f.Period/2, f.Period/2
			}
			f.Coding, f.bigEndian = codec.SignedDecimal{Wrap: f.Period}, true
		},
		call: func(f *Field) Call {
			return Call{Encode: "encodeSignedDecimal", Decode: "decodeSignedDecimal", EncodeConstants: literals(f.Period)}
		},
		writing: func(f *Field, v float64, _ string, code uint64) (stages []Stage) {
			if f.Period != 0 {
				stages = stage("wrap", "within ±%g it is %g", f.Max, math.Round(math.Remainder(v, f.Period)*1000)/1000)
			}
			return append(stages, stage("split", "a byte for the sign, %d, and hundredths, %d, then one for the whole part, %d", code>>15, code>>8&0x7f, code&0xff)...)
		},
		reading: func(_ *Field, code uint64) string {
			return fmt.Sprintf("%s(%d + %d / 100) = ", []string{"", "−"}[code>>15], code&0xff, code>>8&0x7f)
		},
	})
}
