// Package tree reads formats that describe themselves (JSON, MessagePack,
// Godot's Variant, Protocol Buffers and Colyseus state) into one flat list of
// nodes in wire order, each with the bytes that it came from.
//
// Once warm, a decoder allocates nothing for a node. None is safe for
// concurrent use.
package tree

import "fmt"

// Kind says which of a node's members hold its value.
type Kind uint8

// The kinds of node. Object is a record with fixed names; Map is a collection
// that the format itself says is keyed by the game. Either may have a key more
// than once.
const (
	Null Kind = iota
	Bool
	Int
	Uint
	Float
	Text
	Bytes
	Object
	Map
	Array
)

// Node is one value. Its descendants follow it directly, lie within its bytes,
// in order, and do not overlap. Name and Data point into the input or into the
// decoder: they must not be written to, and are valid until its next Decode.
type Node struct {
	Kind   Kind
	Narrow bool // a Float that was a float32 on the wire
	Place  bool // an Object with children x, y and perhaps z that could be a position

	Name       []byte // its key in an Object or Map; nil in an Array and at the root
	Start, End int    // bytes of the input, with its key or tag; empty if it was implied
	Next       int    // the index after its last descendant

	Bits   uint64  // Bool, Int (two's complement), Uint
	Number float64 // Float
	Data   []byte  // Text (unescaped), Bytes
	Label  string  // an enum value's name, or ""
	Type   string  // the format's own name for it, where that says more than Kind
}

// Error says where an input stopped making sense.
type Error struct {
	Offset  int
	Message string
	Short   bool // the input ended early
}

func (e *Error) Error() string { return fmt.Sprintf("byte %d: %s", e.Offset, e.Message) }

// Decoder reads one format.
type Decoder interface {
	// Decode reads one value from the start of data, appends its nodes, the
	// root first, and returns the bytes used. Next counts from the start of
	// nodes. An error is an *Error, and comes with the nodes read so far,
	// properly closed; there may be none.
	Decode(nodes []Node, data []byte) ([]Node, int, error)
}
