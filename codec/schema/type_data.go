package schema

var bytesType = fieldType{
	keys: []string{"size"},
	read: func(k *keys, f *Field) {
		f.Shape = Data
		if !k.has("size") {
			k.failf("size", "size is missing; give a number of bytes, an expression, or end")
		}
	},
}

var stringType = fieldType{
	keys: []string{"size", "terminator"},
	read: func(k *keys, f *Field) {
		f.Shape = Data
		f.Terminator = int(k.wholeOr("terminator", -1, 0, 255))
		if !k.has("size") && f.Terminator < 0 {
			k.failf("size", "a string needs a size in bytes, or terminator: 0")
		}
	},
}
