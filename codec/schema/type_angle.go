package schema

import (
	"fmt"
	"math"

	"bitlens/codec"
)

func init() {
	register("angle", descriptor{
		holds: Reals,
		keys:  []string{"bits", "endian", "relative", "unit"},
		read: func(k *keys, f *Field) {
			readBits(k, f, 32)
			angle := codec.Angle{Bits: f.Bits}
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

func readUnit(k *keys, f *Field) { f.Radians = k.choice("unit", "degrees", "radians") == 1 }

// radians is the Coding of an angle that is not in degrees.
type radians struct{ angle codec.Angle }

func (r radians) Encode(v float64) (uint64, bool) { return r.angle.Encode(v * (180 / math.Pi)) }
func (r radians) Decode(code uint64) float64      { return r.angle.Decode(code) * (math.Pi / 180) }
