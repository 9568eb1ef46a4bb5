package tree

import (
	"math"
	"slices"
	"strings"
)

const (
	maxStateTypes  = 4096
	maxStateFields = 64 // an operation has six bits for the field
)

// A stateType is a class of the game's state. It never changes once read.
type stateType struct {
	fields []stateField
}

// A stateField holds a value, or a collection of such values.
type stateField struct {
	name       []byte
	collection string     // "map", "array", "set", "collection", "stream" or ""
	object     *stateType // nil for a primitive
	primitive  string     // its name in the reflection
	kind       Kind       // with size, for a primitive of fixed width
	size       int

	// A quantized float is min + code/steps*(max-min).
	min, max, steps float64
}

var fixedPrimitives = map[string]struct {
	kind Kind
	size int
}{
	"int8": {Int, 1}, "int16": {Int, 2}, "int32": {Int, 4}, "int64": {Int, 8}, "bigint64": {Int, 8},
	"uint8": {Uint, 1}, "uint16": {Uint, 2}, "uint32": {Uint, 4}, "uint64": {Uint, 8}, "biguint64": {Uint, 8},
	"float32": {Float, 4}, "float64": {Float, 8}, "boolean": {Bool, 1},
}

func primitiveField(name, primitive string) stateField {
	fixed := fixedPrimitives[primitive]
	return stateField{name: []byte(name), primitive: primitive, kind: fixed.kind, size: fixed.size}
}

// An arrayRule says how a version of the schema library numbers an array's elements.
type arrayRule uint8

const (
	insertsInFront  arrayRule = iota // 3 and 4: by position; adding at 0 moves the rest up
	insertsAnywhere                  // 5: adding at any position does
	keepsIndexes                     // 1 and 2: an element keeps its index, as in a set
)

// The reflection is itself a state, of these types. Versions 3 and 4 lack the
// last two members of a field.
var (
	reflectedQuantizer = &stateType{[]stateField{
		primitiveField("min", "float64"), primitiveField("max", "float64"), primitiveField("bits", "uint8"), primitiveField("mode", "uint8"),
	}}
	reflectedFields = stateField{name: []byte("fields"), collection: "array", object: &stateType{[]stateField{
		primitiveField("name", "string"), primitiveField("type", "string"), primitiveField("referencedType", "number"),
		primitiveField("childPrimitive", "string"), {name: []byte("quantized"), object: reflectedQuantizer},
	}}}
	reflection2 = reflectionOf(primitiveField("id", "number"), reflectedFields)
	reflection3 = reflectionOf(primitiveField("id", "number"), primitiveField("extendsId", "number"), reflectedFields)
)

func reflectionOf(members ...stateField) *stateType {
	types := stateField{name: []byte("types"), collection: "array", object: &stateType{members}}
	return &stateType{[]stateField{types, primitiveField("rootType", "number")}}
}

// Reflection reads the types of a connection's state and starts it afresh.
// data is what follows the serializer's name in the message that joins a room.
// Colyseus 0.18 puts a length first, and may add sections, which are not used.
func (c *Colyseus) Reflection(nodes []Node, data []byte) ([]Node, int, error) {
	b := &c.b
	b.begin(nodes, data)
	start, rule := 0, insertsInFront
	if len(data) > 0 && data[0]&0xc0 != opAdd {
		size := len(b.take(uint64(c.id())))
		data, start, rule = data[:b.at], b.at-size, insertsAnywhere
	}
	if b.err == nil {
		c.reflect(nodes, data, start, reflection3, rule)
		if first := b.err; first != nil && start == 0 {
			if c.reflect(nodes, data, start, reflection2, keepsIndexes); b.err != nil && b.err.Offset <= first.Offset {
				c.reflect(nodes, data, start, reflection3, rule) // report on the layout that got further
			}
		}
	}
	if b.err != nil {
		c.types, c.refs = nil, refTable{}
	}
	return b.finish()
}

func (c *Colyseus) reflect(nodes []Node, data []byte, start int, layout *stateType, rule arrayRule) {
	b := &c.b
	b.begin(nodes, data)
	b.at, c.types, c.arrays = start, nil, rule
	c.refs.reset(layout)
	if c.operations(); b.err != nil {
		return
	}
	root := c.refs.get(0)
	records := map[uint64]*ref{}
	c.types = map[uint64]*stateType{}
	for _, record := range c.refs.elements(root.member("types")) {
		id := record.member("id").bits
		records[id], c.types[id] = record, new(stateType)
	}
	if len(records) > maxStateTypes {
		b.fail(start, "the state has more types than the limit of %d", maxStateTypes)
		return
	}
	for id, t := range c.types {
		if t.fields = c.reflectFields(records, records[id]); b.err != nil {
			b.err.Offset = start
			return
		}
	}
	rootType := c.types[root.member("rootType").bits]
	if rootType == nil {
		b.fail(start, "the reflection lacks the type of the state's root")
		return
	}
	c.refs.reset(rootType)
}

// reflectFields returns a type's fields, after those that it inherits.
func (c *Colyseus) reflectFields(records map[uint64]*ref, record *ref) (fields []stateField) {
	for generation := 0; record != nil; generation++ {
		members := c.refs.elements(record.member("fields"))
		if len(fields)+len(members) > maxStateFields || generation > maxDepth {
			c.b.fail(0, "a type is over the limit of %d fields or %d ancestors", maxStateFields, maxDepth)
			return nil
		}
		for _, member := range slices.Backward(members) {
			fields = append(fields, c.reflectField(member))
		}
		parent := record.member("extendsId")
		if record = records[parent.bits]; parent.kind == Null {
			break
		}
	}
	slices.Reverse(fields)
	return fields
}

func (c *Colyseus) reflectField(record *ref) stateField {
	name := string(record.member("name").text)
	kind, element, _ := strings.Cut(string(record.member("type").text), ":")
	switch kind {
	case "quantized":
		if id := record.member("quantized").ref; id != 0 {
			return quantizedField(name, c.refs.get(id))
		}
	case "ref", "map", "array", "set", "collection", "stream":
		f := primitiveField(name, element+string(record.member("childPrimitive").text))
		if referenced := record.member("referencedType"); referenced.kind != Null {
			f.object = c.types[referenced.bits]
		}
		if kind != "ref" {
			f.collection = kind
		}
		return f
	}
	return primitiveField(name, kind)
}

func quantizedField(name string, record *ref) stateField {
	f := primitiveField(name, "quantized")
	f.min, f.max = math.Float64frombits(record.member("min").bits), math.Float64frombits(record.member("max").bits)
	if bits := record.member("bits").bits; bits == 8 || bits == 16 || bits == 32 {
		f.kind, f.size, f.steps = Float, int(bits/8), float64(uint64(1)<<bits)
	}
	switch wraps := record.member("mode").bits == 1; {
	case wraps:
	case f.min == -f.max: // one step fewer, so that zero is exact
		f.steps -= 2
	default:
		f.steps--
	}
	return f
}

// primitive reads a value that is not a ref. Its text points into the input.
func (c *Colyseus) primitive(f *stateField) slot {
	b := &c.b
	switch {
	case f.size > 0:
		s := slot{kind: f.kind, bits: b.little(f.size)}
		switch {
		case f.steps > 0:
			s.bits = math.Float64bits(f.min + float64(float64(s.bits)/f.steps*(f.max-f.min)))
		case f.kind == Float:
			s.narrow = f.size == 4
		case f.kind == Int:
			s.bits = signed(s.bits, f.size)
		}
		return s
	case f.primitive == "number":
		return c.number()
	case f.primitive == "string":
		return slot{kind: Text, text: c.string()}
	}
	b.fail(b.at, "the field %q has the type %q, which is not one of Colyseus's own", f.name, f.primitive)
	return slot{}
}

// number reads MessagePack's numbers, but little-endian.
func (c *Colyseus) number() slot {
	b := &c.b
	switch first := b.byte(); {
	case first < 0x80 || first >= 0xe0:
		return slot{kind: Int, bits: signed(uint64(first), 1)}
	case first == 0xca || first == 0xcb:
		return slot{kind: Float, narrow: first == 0xca, bits: b.little(4 << (first - 0xca))}
	case first == 0xcf:
		return slot{kind: Uint, bits: b.little(8)}
	case first >= 0xcc && first <= 0xce:
		return slot{kind: Int, bits: b.little(1 << (first - 0xcc))}
	case first >= 0xd0 && first <= 0xd3:
		return slot{kind: Int, bits: signed(b.little(1<<(first-0xd0)), 1<<(first-0xd0))}
	default:
		b.fail(b.at-1, "no Colyseus number starts with 0x%02x", first)
		return slot{}
	}
}

// id reads the number of a ref, a type or a slot.
func (c *Colyseus) id() uint32 {
	start := c.b.at
	n := c.number()
	if n.kind != Int || n.bits > math.MaxInt32 {
		c.b.fail(start, "this number is not an id or an index")
		return 0
	}
	return uint32(n.bits)
}

func (c *Colyseus) string() []byte {
	b := &c.b
	switch first := b.byte(); {
	case first&0xe0 == 0xa0:
		return b.take(uint64(first & 31))
	case first >= 0xd9 && first <= 0xdb:
		return b.take(b.little(1 << (first - 0xd9)))
	default:
		b.fail(b.at-1, "no Colyseus string starts with 0x%02x", first)
		return nil
	}
}
