package schema

func init() {
	register("bytes", descriptor{
		shape: Data, holds: Bytes,
		keys: []string{"size", "open"},
		read: func(k *keys, _ *Field) {
			if !k.has("size") {
				k.failf("size", "size is missing; give a number of bytes, an expression, or end")
			}
		},
	})
	register("string", descriptor{
		shape: Data, holds: Text,
		keys: []string{"size", "terminator", "chars"},
		read: func(k *keys, f *Field) {
			f.Terminator = int(k.wholeOr("terminator", -1, 0, 255))
			if k.exclusive("chars", "size", "terminator"); k.has("chars") {
				f.chars = new([256]bool)
				for _, b := range []byte(k.text("chars")) {
					f.chars[b] = true
				}
			} else if !k.has("size") && f.Terminator < 0 {
				k.failf("size", "a string needs a size in bytes, or terminator: 0")
			}
		},
	})
}
