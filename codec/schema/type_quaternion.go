package schema

import (
	"cmp"
	"math"
	"math/bits"
	"strconv"

	"bitlens/codec"
)

func init() {
	register("quaternion", descriptor{
		shape: Rotation, holds: Rotations,
		keys: []string{"bits", "steps", "dialect", "endian", "relative", "classes"},
		read: readQuaternion,
		call: func(f *Field) Call {
			if q := f.Quaternion; q.Steps != 0 {
				return Call{Encode: "encodeSteppedRotation", Decode: "decodeSteppedRotation", Constants: literals(float64(q.Bits), float64(q.Steps))}
			}
			constants := []string{strconv.Itoa(f.Quaternion.Bits), strconv.FormatBool(f.Quaternion.Unity)}
			return Call{Encode: "encodeRotation", Decode: "decodeRotation", Constants: constants}
		},
		writing: func(f *Field, _ float64, _ string, code uint64) []Stage {
			bits := f.Quaternion.Bits
			return stage("drop", "%c is the largest, so 2 bits name it and the other three get %d each", "xyzw"[code>>(3*bits)&3], bits)
		},
		reading: func(*Field, uint64) string { return "three components, and the fourth that makes the length 1: " },
		mistakes: func(f *Field) []Mistake {
			if f.Quaternion.Steps != 0 {
				return nil
			} else if f.Quaternion.Unity {
				return []Mistake{{"dialect", "packed as Mirror packs a quaternion", []Edit{{"dialect", "mirror"}}}}
			}
			return []Mistake{{"dialect", "packed as Unity packs a quaternion", []Edit{{"dialect", "unity"}}}}
		},
	})
}

func readQuaternion(k *keys, f *Field) {
	q := codec.Quaternion{Bits: int(k.wholeOr("bits", 10, 2, 20)), Unity: k.choice("dialect", "mirror", "unity") == 1}
	if k.exclusive("steps", "bits", "dialect"); !k.has("steps") {
		f.Params = []Param{{Key: "bits", Value: float64(q.Bits), Min: 2, Max: 20, Whole: true}}
	} else if q.Steps = int(k.whole("steps", 2, 1<<20-2)); q.Steps%2 != 0 {
		k.failf("steps", "steps is %d; make it even, so that a component can be 0", q.Steps)
	} else {
		q.Bits = bits.Len(uint(q.Steps))
	}
	f.Quaternion = q
	f.setBits(2 + 3*q.Bits)

	// A small change of length d turns a unit quaternion by 2d radians. At
	// worst all four components are a half: the three that are sent err by e
	// and the fourth by 3e, so d is e times the root of 12.
	step := math.Sqrt2 / float64(ones(q.Bits))
	e := step // Mirror truncates
	if q.Unity || q.Steps != 0 {
		step = math.Sqrt2 / float64(cmp.Or(uint64(q.Steps), ones(q.Bits)-1))
		e = step / 2
	}
	const degrees = 2 * 180 / math.Pi
	f.Step, f.WorstError = step*degrees, min(180, e*math.Sqrt(12)*degrees)
}
