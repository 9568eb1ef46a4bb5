package tree

import (
	"bytes"
	"strings"
)

// Variant reads one value as Godot 4 writes it. Vectors, transforms and the
// like are Objects, and so is a Dictionary, whose keys become text. Type is
// Godot's name for all but nil, bool, int, float and String.
type Variant struct {
	// Compact selects the form of the multiplayer API, which shortens a bool
	// or an int that is not inside another value.
	Compact bool

	b builder
}

// Godot's numbers for the types that variantShapes and packedArrays lack.
const (
	variantNil        = 0
	variantBool       = 1
	variantInt        = 2
	variantFloat      = 3
	variantString     = 4
	variantStringName = 21
	variantNodePath   = 22
	variantRID        = 23
	variantObject     = 24
	variantCallable   = 25
	variantSignal     = 26
	variantDictionary = 27
	variantArray      = 28
	variantBytes      = 29
	variantTypes      = 39

	variantWide = 1 << 16 // in a header: 64 bits, or an Object sent as its id
)

// A shape is a value of fixed size: a number, or named parts.
type shape struct {
	name   string
	kind   Kind
	size   int // of a number, in bytes; 0 is 4 or 8, as the header says
	parts  []shapePart
	placed bool
}

type shapePart struct {
	name []byte
	*shape
}

// compound makes a shape of parts. The last shape given serves all remaining names.
func compound(name, names string, shapes ...*shape) *shape {
	s := &shape{name: name, kind: Object}
	for i, part := range strings.Fields(names) {
		s.parts = append(s.parts, shapePart{[]byte(part), shapes[min(i, len(shapes)-1)]})
	}
	return s
}

// position returns a copy of a vector's shape whose nodes have Place set.
func (s shape) position() *shape {
	s.placed = true
	return &s
}

var (
	realShape    = &shape{kind: Float}
	float32Shape = &shape{kind: Float, size: 4}
	int32Shape   = &shape{kind: Int, size: 4}
	vector2      = compound("Vector2", "x y", realShape)
	vector2i     = compound("Vector2i", "x y", int32Shape)
	vector3      = compound("Vector3", "x y z", realShape)
	vector4      = compound("Vector4", "x y z w", realShape)
	color        = compound("Color", "r g b a", float32Shape)
	// In a matrix, "yx" is what a script calls .y.x.
	basis = compound("Basis", "xx yx zx xy yy zy xz yz zz", realShape)

	variantShapes = [variantTypes]*shape{
		variantInt:   {kind: Int},
		variantFloat: realShape,
		5:            vector2.position(),
		6:            vector2i.position(),
		7:            compound("Rect2", "position size", vector2),
		8:            compound("Rect2i", "position size", vector2i),
		9:            vector3.position(),
		10:           compound("Vector3i", "x y z", int32Shape).position(),
		11:           compound("Transform2D", "xx xy yx yy origin", realShape, realShape, realShape, realShape, vector2.position()),
		12:           vector4,
		13:           compound("Vector4i", "x y z w", int32Shape),
		14:           compound("Plane", "normal d", vector3, realShape),
		15:           compound("Quaternion", "x y z w", realShape),
		16:           compound("AABB", "position size", vector3),
		17:           basis,
		18:           compound("Transform3D", "basis origin", basis, vector3.position()),
		19:           compound("Projection", "xx xy xz xw yx yy yz yw zx zy zz zw wx wy wz ww", realShape),
		20:           color,
		variantRID:   {name: "RID", kind: Uint, size: 8},
	}

	packedArrays = [variantTypes]struct {
		name    string
		element *shape // nil for text
	}{
		30: {"PackedInt32Array", int32Shape},
		31: {"PackedInt64Array", &shape{kind: Int, size: 8}},
		32: {"PackedFloat32Array", float32Shape},
		33: {"PackedFloat64Array", &shape{kind: Float, size: 8}},
		34: {"PackedStringArray", nil},
		35: {"PackedVector2Array", vector2.position()},
		36: {"PackedVector3Array", vector3.position()},
		37: {"PackedColorArray", color},
		38: {"PackedVector4Array", vector4},
	}

	nameClass, nameSignal, nameObject = []byte("class"), []byte("name"), []byte("object")
)

// Decode implements Decoder.
func (v *Variant) Decode(nodes []Node, data []byte) ([]Node, int, error) {
	b := &v.b
	b.begin(nodes, data)
	switch compact := v.Compact && len(data) > 0; {
	case compact && data[0]&63 == variantBool:
		b.boolean(place{}, b.byte()&0x80 != 0)
	case compact && data[0]&63 == variantInt:
		size := 1 << (b.byte() >> 6)
		b.integer(place{}, Int, signed(b.little(size), size))
	default:
		v.value(place{})
	}
	return b.finish()
}

func (v *Variant) value(p place) {
	b := &v.b
	header := b.little(4)
	kind, wide := header&0xff, header&variantWide != 0
	if kind >= variantTypes || header&^0xf00ff != 0 {
		b.fail(b.at-4, "0x%08x is not the header of a Godot 4 value", header)
		return
	}
	if s := variantShapes[kind]; s != nil {
		v.shape(p, s, wide)
		return
	}
	switch kind {
	case variantNil:
		b.leaf(p, Null)
	case variantBool:
		b.boolean(p, b.little(4) != 0)
	case variantString:
		b.text(p, v.padded())
	case variantStringName:
		b.text(p, v.padded()).Type = "StringName"
	case variantBytes:
		b.bytes(p, Bytes, v.padded()).Type = "PackedByteArray"
	case variantNodePath:
		b.text(p, v.nodePath()).Type = "NodePath"
	case variantObject:
		v.object(p, wide)
	case variantCallable:
		b.leaf(p, Null).Type = "Callable"
	case variantSignal:
		index := b.open(p, Object, "Signal")
		b.text(b.here(nameSignal), v.padded())
		b.integer(b.here(nameObject), Uint, b.little(8))
		b.close(index)
	case variantDictionary:
		v.elementType(header >> 16)
		v.elementType(header >> 18)
		v.container(p, Object, "Dictionary")
	case variantArray:
		v.elementType(header >> 16)
		v.container(p, Array, "Array")
	default:
		v.packed(p, packedArrays[kind].name, packedArrays[kind].element, wide)
	}
}

func (v *Variant) shape(p place, s *shape, wide bool) {
	b := &v.b
	size := s.size
	if size == 0 {
		if size = 4; wide {
			size = 8
		}
	}
	switch s.kind {
	case Object:
		index := b.open(p, Object, s.name)
		for _, part := range s.parts {
			v.shape(b.here(part.name), part.shape, wide)
		}
		b.close(index).Place = s.placed && b.err == nil
	case Float:
		b.float(p, b.little(size), size)
	default:
		b.integer(p, s.kind, signed(b.little(size), size)).Type = s.name
	}
}

// padded reads a size, that many bytes, and padding to a multiple of 4.
func (v *Variant) padded() []byte {
	size := v.b.little(4)
	data := v.b.take(size)
	v.b.take(-size % 4)
	return data
}

// elementType passes over the type of a typed container, which each element repeats.
func (v *Variant) elementType(flags uint64) {
	switch flags & 3 {
	case 1:
		v.b.take(4)
	case 2, 3: // a class's name or a script's path
		v.padded()
	}
}

func (v *Variant) container(p place, kind Kind, name string) {
	b := &v.b
	index := b.open(p, kind, name)
	for count := b.little(4) &^ (1 << 31); count > 0 && b.err == nil; count-- {
		child := b.here(nil)
		if kind == Object {
			key := len(b.nodes)
			v.value(child)
			child = b.key(key)
		}
		v.value(child)
	}
	b.close(index)
}

func (v *Variant) packed(p place, name string, element *shape, wide bool) {
	b := &v.b
	index := b.open(p, Array, name)
	for count := b.little(4); count > 0 && b.err == nil; count-- {
		if element != nil {
			v.shape(b.here(nil), element, wide)
		} else {
			b.text(b.here(nil), bytes.TrimSuffix(v.padded(), []byte{0}))
		}
	}
	b.close(index)
}

// nodePath returns a path as a script writes it: /root/Player:position:x.
func (v *Variant) nodePath() []byte {
	b := &v.b
	start, from := b.at, len(b.made)
	names, subnames, flags := b.little(4), b.little(4), b.little(4)
	if names&(1<<31) == 0 {
		b.fail(start, "this NodePath is in a form older than Godot 4")
	}
	names &^= 1 << 31
	if flags&1 != 0 {
		b.made = append(b.made, '/')
	}
	for i := uint64(0); i < names+subnames+flags>>1&1 && b.err == nil; i++ {
		if i >= names {
			b.made = append(b.made, ':')
		} else if i > 0 {
			b.made = append(b.made, '/')
		}
		b.made = append(b.made, v.padded()...)
	}
	return b.made[from:]
}

func (v *Variant) object(p place, asID bool) {
	b := &v.b
	if asID {
		b.integer(p, Uint, b.little(8)).Type = "Object"
		return
	}
	if bytes.HasPrefix(b.data[b.at:], []byte{0, 0, 0, 0}) { // no class
		b.take(4)
		b.leaf(p, Null).Type = "Object"
		return
	}
	index := b.open(p, Object, "Object")
	b.text(b.here(nameClass), v.padded())
	for count := b.little(4); count > 0 && b.err == nil; count-- {
		start := b.at
		v.value(place{v.padded(), start})
	}
	b.close(index)
}
