package schema

import (
	"fmt"
	"math"

	"bitlens/codec"
)

func init() {
	register("float", descriptor{
		holds: Reals,
		keys:  []string{"bits", "endian"},
		read: func(k *keys, f *Field) {
			size := 1
			if k.has("bits") {
				size = k.choice("bits", "16", "32", "64")
			}
			f.setBits(16 << size)
			f.Coding = codec.Float{Bits: f.Bits}
			f.Max = []float64{65504, math.MaxFloat32, math.MaxFloat64}[size]
			f.Min = -f.Max
			f.Params = []Param{{Key: "bits", Value: float64(f.Bits), Min: 16, Max: 64, Whole: true, Choices: []float64{16, 32, 64}}}
		},
		call: func(f *Field) Call {
			return Call{Encode: fmt.Sprint("encodeFloat", f.Bits), Decode: fmt.Sprint("decodeFloat", f.Bits)}
		},
		writing: func(f *Field, _ float64, _ string, _ uint64) []Stage {
			return stage("float", "sign, exponent and fraction, as IEEE 754 lays them out in %d bits", f.Bits)
		},
	})
}
