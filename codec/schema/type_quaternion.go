package schema

import (
	"math"
	"strconv"

	"bitlens/codec"
)

func init() {
	register("quaternion", descriptor{
		shape: Rotation, holds: Rotations,
		keys: []string{"bits", "dialect", "endian"},
		read: readQuaternion,
		call: func(f *Field) Call {
			constants := []string{strconv.Itoa(f.Quaternion.Bits), strconv.FormatBool(f.Quaternion.Unity)}
			return Call{Encode: "encodeRotation", Decode: "decodeRotation", Constants: constants}
		},
		writing: func(f *Field, _ float64, _ string, code uint64) []Stage {
			bits := f.Quaternion.Bits
			return stage("drop", "%c is the largest, so 2 bits name it and the other three get %d each", "xyzw"[code>>(3*bits)&3], bits)
		},
		reading: func(*Field, uint64) string { return "three components, and the fourth that makes the length 1: " },
		mistakes: func(f *Field) []Mistake {
			if f.Quaternion.Unity {
				return []Mistake{{"dialect", "packed as Mirror packs a quaternion", []Edit{{"dialect", "mirror"}}}}
			}
			return []Mistake{{"dialect", "packed as Unity packs a quaternion", []Edit{{"dialect", "unity"}}}}
		},
	})
}

func readQuaternion(k *keys, f *Field) {
	bits := int(k.wholeOr("bits", 10, 2, 20))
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
}
