package schema

import "bitlens/codec"

var fixedType = fieldType{
	keys: []string{"bits", "step", "varint", "endian", "relative"},
	read: func(k *keys, f *Field) {
		k.exclusive("varint", "bits", "endian")
		if k.has("varint") {
			f.Varint = readVarint(k, "varint", true)
			f.setBits(64)
		} else {
			f.readBits(k, 64)
		}
		fixed := codec.Fixed{Step: k.positive("step"), Bits: f.Bits}
		f.Coding = fixed
		f.Params = append(f.Params, Param{Key: "step", Value: fixed.Step, Min: 1e-4, Max: 100})
		f.setGrid(fixed.Decode(1<<(f.Bits-1)), fixed.Decode(ones(f.Bits-1)), fixed.Step)
	},
}
