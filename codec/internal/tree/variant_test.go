package tree

import (
	"encoding/binary"
	"strings"
	"testing"
)

// Mostly what the shared capture lacks, laid out as in Godot's marshalls.cpp.
var variantValues = map[string]string{
	"81":                  "true",
	"01":                  "false",
	"02 ff":               "-1",
	"42 0001":             "256",
	"c2 0000000001000000": "4294967296",

	"05000100 000000000000f03f 0000000000000040":                                             "(Vector2)@{x:1d y:2d}",
	"0b000000 0000803f 00000000 00000000 0000803f 00000040 00004040":                         "(Transform2D){xx:1f xy:0f yx:0f yy:1f origin:(Vector2)@{x:2f y:3f}}",
	"08000000 01000000 02000000 03000000 ffffffff":                                           "(Rect2i){position:(Vector2i){x:1 y:2} size:(Vector2i){x:3 y:-1}}",
	"16000000 02000080 01000000 01000000 0100000061000000 0100000062000000 0100000078000000": "(NodePath)'/a/b:x'",
	"17000000 0700000000000000":                                                              "(RID)7u",
	"18000100 0900000000000000":                                                              "(Object)9u",
	"18000000 00000000":                                                                      "(Object)null",
	"18000000 040000004e6f6465 01000000 0200000068700000 0200000005000000":                   "(Object){class:'Node' hp:5}",
	"19000000": "(Callable)null",
	"1a000000 0300000068697400 0900000000000000":                                            "(Signal){name:'hit' object:9u}",
	"1c000200 040000004e6f6465 01000080 00000000":                                           "(Array)[null]",
	"1b000d00 06000000 0100000061000000 01000000 060000000300000004000000 0100000001000000": "(Dictionary){(3, 4):true}",
	"22000000 01000000 0200000061000000":                                                    "(PackedStringArray)['a']",
	"23000100 01000000 000000000000f03f 0000000000000040":                                   "(PackedVector2Array)[(Vector2)@{x:1d y:2d}]",
}

func TestVariant(t *testing.T) {
	v := Variant{Compact: true}
	for text, want := range variantValues {
		if got := result(t, v.Decode, unhex(text)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
		checkCuts(t, v.Decode, unhex(text))
		checkNoAllocation(t, v.Decode, unhex(text))
	}
	for text, want := range map[string]string{
		"02000000 feffffff":         "-2",
		"02000100 0000000001000000": "4294967296",
		"27000000":                  "byte 0: 0x00000027 is not the header of a Godot 4 value",
		"03010000 00000000":         "byte 0: 0x00000103 is not the header of a Godot 4 value",
	} {
		if got := result(t, new(Variant).Decode, unhex(text)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
	}
}

// The capture has an RPC whose arguments are one value of nearly every type.
func TestVariantReadsGodotsSample(t *testing.T) {
	var all string
	for _, s := range segments(t, "godot4") {
		for commands := s[8+2+2*(s[8]>>7):]; len(commands) > 0; {
			kind := commands[0] & 15
			head, size := []int{0, 8, 48, 44, 8, 4, 6, 8, 24, 8, 12, 16, 24}[kind], 0
			if at := map[byte]int{6: 4, 7: 6, 8: 6, 9: 6, 12: 6}[kind]; at > 0 {
				size = int(binary.BigEndian.Uint16(commands[at:]))
			}
			message := commands[head : head+size]
			commands = commands[head+size:]
			if kind != 6 || size < 200 || message[0]&7 != 0 {
				continue
			}
			rest := message[1+1<<(message[0]>>4&3)+1:]
			count := rest[0]
			for rest = rest[1:]; count > 0; count-- {
				nodes, used, err := checked(t, (&Variant{Compact: true}).Decode, rest)
				all, rest = all+must(show(nodes, 1), err)+" ", rest[used:]
			}
			if message[0]>>4&3 < 2 && len(rest) > 0 {
				t.Errorf("%d bytes follow the arguments", len(rest))
			}
		}
	}
	for _, name := range strings.Fields(`Vector2 Vector2i Rect2 Rect2i Vector3 Vector3i Transform2D Vector4 Vector4i Plane
		Quaternion AABB Basis Transform3D Projection Color StringName NodePath Dictionary Array PackedByteArray PackedInt32Array
		PackedInt64Array PackedFloat32Array PackedFloat64Array PackedStringArray PackedVector2Array PackedVector3Array
		PackedColorArray PackedVector4Array`) {
		if !strings.Contains(all, "("+name+")") {
			t.Errorf("no %s", name)
		}
	}
}

func FuzzVariant(f *testing.F) {
	for text := range variantValues {
		f.Add(unhex(text), true)
	}
	f.Fuzz(func(t *testing.T, data []byte, compact bool) { feed(t, (&Variant{Compact: compact}).Decode, data) })
}
