package schema

import (
	"math"

	"bitlens/codec"
)

var floatType = fieldType{
	keys: []string{"bits", "endian"},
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
}
