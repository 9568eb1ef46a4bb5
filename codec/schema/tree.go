package schema

import (
	"bytes"
	"errors"
	"math"
	"strconv"

	"bitlens/codec"
	"bitlens/codec/internal/tree"
)

// This file turns the nodes of a format that describes itself into entries.

// A Node is what the data said of a field that the schema does not list. Such a
// field has the Index of its Source, and belongs to the Packet that met it.
type Node struct {
	Source *Field // the schema's field, such as one of type json
	Key    string // the name as it was sent; the field's Name is safe to print
	Keyed  bool   // its members are named by the game, as players are by their ids
	Typed  bool   // its members are those of a declared type
	Place  bool   // its members x, y and z could be a position
	// Deleted marks a null that says that its key is gone.
	Deleted bool
	// Unplaced marks what holds objects whose place in the game's state was lost.
	Unplaced bool
	// Zeros is set if the format leaves out numbers that are 0, and nothing has put them back.
	Zeros bool

	kind   tree.Kind
	narrow bool
}

// A treePath is one place in a tree, with a field for each kind of value that has been met there.
type treePath struct {
	key, name, path string
	fields          []*Field
	members         map[string]*treePath
}

// A treeCache is what a Packet keeps between trees.
type treeCache struct {
	nodes    []tree.Node
	decoders map[treeKey]tree.Decoder
	roots    map[*Field]*treePath
	size     int
	aligned  []byte
}

type treeKey struct {
	field      *Field
	fromClient bool
}

var (
	nodeType = &descriptor{}
	nodeStep = &Step{Op: OpCompute}
)

// treeDecoder returns nil if the field cannot be read without its flow's past.
func (d *decoder) treeDecoder(f *Field) tree.Decoder {
	p := d.p
	if h := p.History; h != nil && f.format.kept != "" {
		return cachedDecoder(&h.trees, f.format.kept, f, p.Context.FromClient)
	} else if f.format.needsPast {
		return nil
	}
	return cachedDecoder(&p.trees.decoders, treeKey{f, p.Context.FromClient}, f, p.Context.FromClient)
}

func cachedDecoder[K comparable](decoders *map[K]tree.Decoder, key K, f *Field, fromClient bool) tree.Decoder {
	decoder := (*decoders)[key]
	if decoder == nil {
		if *decoders == nil || len(*decoders) > maxFields {
			*decoders = map[K]tree.Decoder{}
		}
		decoder = f.format.decoder(fromClient)
		(*decoders)[key] = decoder
	}
	return decoder
}

// tree reads a value out of the next size bytes.
func (d *decoder) tree(f *Field, with tree.Decoder, parent, index, size int) bool {
	trees, start := &d.p.trees, d.r.Pos()
	data := d.ahead(&trees.aligned, size)
	decode := with.Decode
	if f.format.reflection {
		decode = with.(*tree.Colyseus).Reflection
	}
	nodes, used, err := decode(trees.nodes[:0], data)
	if trees.nodes = nodes; len(d.p.Entries)+len(nodes) > maxEntries {
		return d.fail(f, parent, index, tooManyValues)
	}
	if err == nil && f.format.spaced {
		used = len(data) - len(bytes.TrimLeft(data[used:], " \t\r\n"))
	}
	if len(nodes) > 0 {
		if err != nil {
			used = nodes[0].End
		}
		t := treeFiller{d.p, f, nodes, start}
		t.fill(0, trees.root(f), f.Parent, parent, index, 0, used)
	}
	if err != nil {
		var fault *tree.Error
		if d.fail(f, parent, index, err.Error()); errors.As(err, &fault) {
			d.err.Bit, d.err.Message = start+8*fault.Offset, fault.Message
			d.wants(fault.Short && f.Size == nil, d.left()+8)
		}
		return false
	}
	d.r.Skip(8 * used)
	if f.Size != nil && used < size {
		d.take(nil, Unread, parent, -1, 8*(size-used))
	}
	return true
}

func (t *treeCache) root(f *Field) *treePath {
	if root := t.roots[f]; root != nil && t.size <= maxTreeNames {
		return root
	} else if t.roots == nil || t.size > maxTreeNames {
		t.roots, t.size = map[*Field]*treePath{}, 0
	}
	t.roots[f] = &treePath{key: f.Name, name: f.Name, path: f.jsonPath()[1:]}
	t.size++
	return t.roots[f]
}

// member returns the path of a key within another.
func (t *treeCache) member(of *treePath, key []byte) *treePath {
	m := of.members[string(key)]
	if m == nil {
		m = &treePath{key: string(key), name: string(key)}
		if !printable(m.name) {
			m.name = strconv.Quote(m.name[:min(len(key), maxName)])
		}
		if m.path = of.path + "." + m.name; of.members == nil {
			of.members = map[string]*treePath{}
		}
		of.members[m.key] = m
		t.size += 1 + len(key)/maxName
	}
	return m
}

type treeFiller struct {
	p      *Packet
	source *Field
	nodes  []tree.Node
	start  int // the bit of the tree's first byte
}

// fill adds node i, which takes the bytes from one offset to another.
func (t *treeFiller) fill(i int, of *treePath, outer *Field, parent, index, from, to int) {
	p, n := t.p, &t.nodes[i]
	f := of.field(t.source, outer, n)
	at := len(p.Entries)
	e := p.push(f, Value, parent, index, t.start+8*from, 8*(to-from))
	switch n.Kind {
	case tree.Object, tree.Map, tree.Array:
		if e.Kind = Record; n.Kind == tree.Array {
			e.Kind = List
		}
		for child, place := i+1, 0; child < n.Next; child, place = t.nodes[child].Next, place+1 {
			c := &t.nodes[child]
			if begins := min(max(c.Start, from), to); place == 0 {
				from = t.frame(f, at, from, begins)
			}
			ends := min(max(c.End, from), to)
			if n.Kind == tree.Array {
				t.fill(child, of, f, at, place, from, ends)
			} else {
				t.fill(child, p.trees.member(of, c.Name), f, at, -1, from, ends)
			}
			from = ends
		}
		t.frame(f, at, from, to)
		p.Entries[at].End = len(p.Entries)
	case tree.Float:
		e.Number = n.Number
		e.Code, _ = f.Coding.Encode(n.Number)
	case tree.Bool, tree.Int, tree.Uint:
		e.Code, e.Number = n.Bits, f.Coding.Decode(n.Bits)
		if n.Label != "" && f.Label(n.Bits) == "" {
			f.Enum = append(f.Enum, Label{int64(n.Bits), n.Label})
		}
	default:
		e.Code, e.Number = uint64(len(p.blob)), float64(len(n.Data))
		p.blob = append(p.blob, n.Data...)
	}
}

// frame claims the bytes that a container takes besides its members.
func (t *treeFiller) frame(f *Field, container, from, to int) int {
	if to > from {
		t.p.push(f, Framing, container, -1, t.start+8*from, 8*(to-from))
	}
	return to
}

var nodeNames = [...]string{
	tree.Null: "null", tree.Bool: "bool", tree.Int: "integer", tree.Uint: "integer", tree.Float: "number",
	tree.Text: "text", tree.Bytes: "bytes", tree.Object: "object", tree.Map: "map", tree.Array: "array",
}

// field returns the path's field for a kind of node.
func (of *treePath) field(source, outer *Field, n *tree.Node) *Field {
	name := n.Type
	if name == "" || !printable(name) || len(of.fields) > maxName {
		name = nodeNames[n.Kind]
	}
	for _, f := range of.fields {
		if f.Node.kind == n.Kind && f.Node.narrow == n.Narrow && f.Node.Place == n.Place && f.Type == name {
			return f
		}
	}
	f := &Field{
		Name: of.name, Path: of.path, Type: name, Index: source.Index, Line: source.Line, Parent: outer, Terminator: -1,
		descriptor: nodeType, step: nodeStep, column: -1,
		Node: &Node{
			Source: source, Key: of.key, Keyed: n.Kind == tree.Map, Typed: source.format.kept != "", Place: n.Place, Zeros: source.format.zeros,
			Deleted: n.Kind == tree.Null && n.Type == tree.Deleted, Unplaced: n.Kind == tree.Map && n.Type == tree.Unplaced,
			kind: n.Kind, narrow: n.Narrow,
		},
	}
	switch n.Kind {
	case tree.Null:
		f.Shape = Data
	case tree.Text:
		f.Shape, f.Holds = Data, Text
	case tree.Bytes:
		f.Shape, f.Holds = Data, Bytes
	case tree.Bool:
		f.Holds = Booleans
		f.setInteger(Integer{Bits: 1, Top: 1})
	case tree.Int, tree.Uint:
		f.Holds = Integers
		f.setInteger(Integer{Bits: 64, Signed: n.Kind == tree.Int, Top: math.MaxUint64})
	case tree.Float:
		if f.setFloat(codec.Float{Bits: 64}); n.Narrow {
			f.setFloat(codec.Float{Bits: 32})
		}
	default:
		f.Shape = Group
	}
	of.fields = append(of.fields, f)
	return f
}

// SelfDescribing tells whether the field's members come from the data, each with a [Node].
func (f *Field) SelfDescribing() bool { return f.format != nil }
