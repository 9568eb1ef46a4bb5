package schema

func init() {
	register("bytes", descriptor{
		shape: Data, holds: Bytes,
		keys: []string{"size"},
		read: func(k *keys, _ *Field) {
			if !k.has("size") {
				k.failf("size", "size is missing; give a number of bytes, an expression, or end")
			}
		},
	})
	register("string", descriptor{
		shape: Data, holds: Text,
		keys: []string{"size", "terminator"},
		read: func(k *keys, f *Field) {
			f.Terminator = int(k.wholeOr("terminator", -1, 0, 255))
			if !k.has("size") && f.Terminator < 0 {
				k.failf("size", "a string needs a size in bytes, or terminator: 0")
			}
		},
	})
}
