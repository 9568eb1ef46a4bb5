package schema

import "bitlens/codec"

var splitDecimalType = fieldType{
	read: func(_ *keys, f *Field) {
		f.setBits(16)
		f.Coding = codec.SplitDecimal{}
		f.setGrid(-128, 128, 0.01)
	},
}

var signedDecimalType = fieldType{
	keys: []string{"wrap"},
	read: func(k *keys, f *Field) {
		f.setBits(16)
		f.setGrid(-255, 255, 0.01)
		if k.has("wrap") {
			if f.Period = k.positive("wrap"); f.Period > 510 {
				k.failf("wrap", "wrap is %g; two bytes hold a wrap of at most 510", f.Period)
			}
			f.Min, f.Max = -f.Period/2, f.Period/2
		}
		f.Coding = codec.SignedDecimal{Wrap: f.Period}
	},
}

// isDecimal tells the two-byte decimals, whose bytes keep their order under any bit order.
func (f *Field) isDecimal() bool { return f.Type == "split_decimal" || f.Type == "signed_decimal" }
