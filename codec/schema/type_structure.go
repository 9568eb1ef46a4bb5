package schema

import "math"

func init() {
	register("align", descriptor{
		shape: Align,
		keys:  []string{"bits"},
		read: func(k *keys, f *Field) {
			f.Bits = int(k.wholeOr("bits", 8, 1, 4096))
			refuseOnZeroWidth(k)
		},
	})
	register("computed", descriptor{
		shape: Computed, holds: Integers,
		keys: []string{"value", "enum"},
		read: func(k *keys, f *Field) {
			setInteger(k, f, Integer{Bits: 64, Signed: true, Top: math.MaxUint64})
			if !k.has("value") {
				k.failf("value", "value is missing; give an expression over earlier fields")
			}
			refuseOnZeroWidth(k)
		},
		writing: writeInteger,
	})
}

var groupType = &descriptor{
	shape: Group,
	keys:  []string{"fields", "size", "switch", "cases", "default"},
	read:  func(k *keys, _ *Field) { k.exclusive("fields", "switch", "cases", "default") },
}

// refuseOnZeroWidth keeps keys that need a value off fields that are given none.
func refuseOnZeroWidth(k *keys) {
	for _, key := range []string{"repeat", "optional", "mask_bit"} {
		if k.has(key) {
			k.failf(key, "%s takes no %s; put it in a group that has one", k.owner, key)
		}
	}
}
