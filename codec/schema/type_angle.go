package schema

import (
	"fmt"

	"bitlens/codec"
)

func init() {
	register("angle", descriptor{
		holds: Reals,
		keys:  []string{"bits", "endian", "relative"},
		read: func(k *keys, f *Field) {
			readBits(k, f, 32)
			angle := codec.Angle{Bits: f.Bits}
			f.Coding, f.Period = angle, 360
			f.setGrid(0, 360, angle.Decode(1))
		},
		call: func(f *Field) Call {
			return Call{Encode: "encodeAngle", Decode: "decodeAngle", Constants: literals(float64(f.Top) + 1)}
		},
		writing: func(f *Field, v float64, number string, _ uint64) []Stage {
			return scaling(v/360*float64(f.Top+1), "rounded, round the circle", "%s / 360 × %d", number, f.Top+1)
		},
		reading: func(f *Field, code uint64) string { return fmt.Sprintf("%d / %d × 360 = ", code, f.Top+1) },
	})
}
