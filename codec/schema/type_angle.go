package schema

import (
	"fmt"
	"math"
	"math/bits"

	"bitlens/codec"
)

func init() {
	register("angle", descriptor{
		holds: Reals,
		keys:  []string{"bits", "steps", "endian", "relative", "classes", "unit"},
		read: func(k *keys, f *Field) {
			angle := readAngle(k, f)
			f.Coding, f.Period = angle, 360
			if readUnit(k, f); f.Radians {
				f.Coding, f.Period = radians{angle}, 2*math.Pi
			}
			f.setGrid(0, f.Period, f.Coding.Decode(1))
		},
		call: func(f *Field) Call {
			if f.Radians {
				return Call{Encode: "encodeRadians", Decode: "decodeRadians", Constants: literals(float64(f.Top) + 1)}
			}
			return Call{Encode: "encodeAngle", Decode: "decodeAngle", Constants: literals(float64(f.Top) + 1)}
		},
		writing: func(f *Field, v float64, number string, _ uint64) []Stage {
			return scaling(v/f.Period*float64(f.Top+1), "rounded, round the circle", "%s / %.7g × %d", number, f.Period, f.Top+1)
		},
		reading: func(f *Field, code uint64) string { return fmt.Sprintf("%d / %d × %.7g = ", code, f.Top+1, f.Period) },
	})
}

func readAngle(k *keys, f *Field) codec.Angle {
	if k.exclusive("steps", "bits"); !k.has("steps") {
		readBits(k, f, 32)
		return codec.Angle{Bits: f.Bits}
	}
	f.Top = uint64(k.whole("steps", 2, 1<<32)) - 1
	f.Bits = bits.Len64(f.Top)
	f.Params = append(f.Params, Param{Key: "steps", Value: float64(f.Top + 1), Min: 2, Max: 720, Whole: true})
	return codec.Angle{Bits: f.Bits, Steps: f.Top + 1}
}

func readUnit(k *keys, f *Field) { f.Radians = k.choice("unit", "degrees", "radians") == 1 }

// radians is the Coding of an angle that is not in degrees.
type radians struct{ angle codec.Angle }

func (r radians) Encode(v float64) (uint64, bool) { return r.angle.Encode(v * (180 / math.Pi)) }
func (r radians) Decode(code uint64) float64      { return r.angle.Decode(code) * (math.Pi / 180) }
