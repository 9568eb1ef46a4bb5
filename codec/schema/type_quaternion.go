package schema

import (
	"math"

	"bitlens/codec"
)

var quaternionType = fieldType{
	keys: []string{"bits", "dialect", "endian"},
	read: func(k *keys, f *Field) {
		bits := int(k.wholeOr("bits", 10, 2, 20))
		f.Shape = Rotation
		f.Quaternion = codec.Quaternion{Bits: bits, Unity: k.choice("dialect", "mirror", "unity") == 1}
		f.setBits(2 + 3*bits)
		f.Params = []Param{{Key: "bits", Value: float64(bits), Min: 2, Max: 20, Whole: true}}

		// A small change of length d turns a unit quaternion by 2d radians. At
		// worst all four components are a half: the three that are sent err by e
		// and the fourth by 3e, so d is e times the root of 12.
		step := math.Sqrt2 / float64(ones(bits))
		e := step // Mirror truncates
		if f.Quaternion.Unity {
			step = math.Sqrt2 / float64(ones(bits)-1)
			e = step / 2
		}
		const degrees = 2 * 180 / math.Pi
		f.Step, f.WorstError = step*degrees, min(180, e*math.Sqrt(12)*degrees)
	},
}
