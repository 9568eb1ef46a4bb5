package schema

import (
	"fmt"
	"math"

	"bitlens/codec"
)

func init() {
	register("float", descriptor{
		holds: Reals,
		keys:  []string{"bits", "endian", "unit"},
		read: func(k *keys, f *Field) {
			size := 1
			if k.has("bits") {
				size = k.choice("bits", "16", "32", "64")
			}
			f.setFloat(codec.Float{Bits: 16 << size})
			readUnit(k, f)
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

func (f *Field) setFloat(coding codec.Float) {
	f.setBits(coding.Bits)
	f.Holds, f.Coding, f.Step = Reals, coding, 0
	f.Max = []float64{65504, math.MaxFloat32, math.MaxFloat64}[coding.Bits/32]
	f.Min = -f.Max
}

// asFloat is the mistake of a whole number that is as wide as a float.
func asFloat(f *Field) []Mistake {
	if claim, ok := map[int]string{16: "a half float", 32: "a float"}[f.Bits]; ok {
		return []Mistake{{"float", claim, []Edit{{"type", "float"}}}}
	}
	return nil
}
