package schema

import "bitlens/codec"

var angleType = fieldType{
	keys: []string{"bits", "endian", "relative"},
	read: func(k *keys, f *Field) {
		f.readBits(k, 32)
		angle := codec.Angle{Bits: f.Bits}
		f.Coding, f.Period = angle, 360
		f.setGrid(0, 360, angle.Decode(1))
	},
}
