package tree

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"bitlens/codec"
)

// Limits on one Decode.
const (
	maxDepth = 64
	maxNodes = 1 << 19
)

// A builder reads input and appends nodes. Its first error sticks: after it,
// reads give zeros and no node is added, so only loops need to check.
type builder struct {
	data  []byte
	at    int
	nodes []Node
	first int // the root's index
	depth int
	made  []byte // names and text that the input does not hold as they are
	err   *Error
	spare Node // stands in for a node that was not added
}

func (b *builder) begin(nodes []Node, data []byte) {
	*b = builder{data: data, nodes: nodes, first: len(nodes), made: b.made[:0]}
	if b.made == nil {
		b.made = []byte{} // an empty name is not a missing one
	}
}

func (b *builder) finish() ([]Node, int, error) {
	nodes := b.nodes
	b.nodes, b.data = nil, nil
	if b.err != nil {
		return nodes, b.at, b.err
	}
	return nodes, b.at, nil
}

func (b *builder) fail(offset int, format string, args ...any) {
	if b.err == nil {
		b.err = &Error{Offset: offset, Message: fmt.Sprintf(format, args...)}
	}
}

func (b *builder) short() {
	if b.err == nil {
		b.err = &Error{Offset: len(b.data), Message: "the data ends inside a value", Short: true}
	}
}

// more reports whether there is input left, and no error.
func (b *builder) more() bool { return b.err == nil && b.at < len(b.data) }

// skip passes over the next byte if it is c.
func (b *builder) skip(c byte) bool {
	if b.more() && b.data[b.at] == c {
		b.at++
		return true
	}
	return false
}

func (b *builder) take(n uint64) []byte {
	if b.err != nil || n > uint64(len(b.data)-b.at) {
		b.short()
		return nil
	}
	b.at += int(n)
	return b.data[b.at-int(n) : b.at : b.at]
}

func (b *builder) byte() byte {
	if !b.more() {
		b.short()
		return 0
	}
	b.at++
	return b.data[b.at-1]
}

// little reads an unsigned little-endian integer of 1, 2, 4 or 8 bytes.
func (b *builder) little(size int) uint64 {
	switch p := b.take(uint64(size)); len(p) {
	case 1:
		return uint64(p[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(p))
	case 4:
		return uint64(binary.LittleEndian.Uint32(p))
	case 8:
		return binary.LittleEndian.Uint64(p)
	}
	return 0
}

// signed extends the sign of an integer of size bytes.
func signed(bits uint64, size int) uint64 { return uint64(codec.Signed(bits, 8*size)) }

// A place is what a parent knows of a child before its value is read.
type place struct {
	name  []byte
	start int
}

// here is the place of a value that starts at the next byte.
func (b *builder) here(name []byte) place { return place{name, b.at} }

// leaf adds a node that ends at the next byte. The pointer is valid until another is added.
func (b *builder) leaf(p place, kind Kind) *Node {
	if len(b.nodes)-b.first >= maxNodes {
		b.fail(p.start, "there are more values than the limit of %d", maxNodes)
	}
	if b.err != nil {
		return &b.spare
	}
	b.nodes = append(b.nodes, Node{})
	n := &b.nodes[len(b.nodes)-1]
	n.Kind, n.Name, n.Start, n.End, n.Next = kind, p.name, p.start, b.at, len(b.nodes)
	return n
}

func (b *builder) integer(p place, kind Kind, bits uint64) *Node {
	n := b.leaf(p, kind)
	n.Bits = bits
	return n
}

// natural adds a number from a format that has one kind of integer.
func (b *builder) natural(p place, value uint64) {
	if value > math.MaxInt64 {
		b.integer(p, Uint, value)
	} else {
		b.integer(p, Int, value)
	}
}

func (b *builder) boolean(p place, value bool) {
	if n := b.leaf(p, Bool); value {
		n.Bits = 1
	}
}

// float adds the float of 4 or 8 bytes that has the given bits.
func (b *builder) float(p place, bits uint64, size int) {
	n := b.leaf(p, Float)
	if n.Narrow = size == 4; n.Narrow {
		n.Number = float64(math.Float32frombits(uint32(bits)))
	} else {
		n.Number = math.Float64frombits(bits)
	}
}

func (b *builder) bytes(p place, kind Kind, data []byte) *Node {
	n := b.leaf(p, kind)
	n.Data = data
	return n
}

// text adds a string, as Bytes if it is not UTF-8.
func (b *builder) text(p place, data []byte) *Node {
	if utf8.Valid(data) {
		return b.bytes(p, Text, data)
	}
	return b.bytes(p, Bytes, data)
}

// open adds a node that has children, and returns what close takes.
func (b *builder) open(p place, kind Kind, typeName string) int {
	if b.depth++; b.depth > maxDepth {
		b.fail(p.start, "values are nested deeper than the limit of %d", maxDepth)
	}
	b.leaf(p, kind).Type = typeName
	if b.err != nil {
		return -1
	}
	return len(b.nodes) - 1
}

func (b *builder) close(index int) *Node {
	b.depth--
	if index < 0 {
		return &b.spare
	}
	n := &b.nodes[index]
	n.End, n.Next = b.at, len(b.nodes)
	return n
}

// key takes the value at index, the last one added, out of the nodes, and
// returns it as the place of a value that it names.
func (b *builder) key(index int) place {
	var p place
	if b.err == nil {
		n := &b.nodes[index]
		if p = (place{n.Data, n.Start}); n.Kind != Text || n.Data == nil {
			from := len(b.made)
			b.spell(index)
			p.name = b.made[from:]
		}
	}
	b.nodes = b.nodes[:index]
	return p
}

// spell appends a value to made as text, such as 7 or (3, 4).
func (b *builder) spell(index int) {
	switch n := &b.nodes[index]; n.Kind {
	case Null:
		b.made = append(b.made, "null"...)
	case Bool:
		b.made = strconv.AppendBool(b.made, n.Bits != 0)
	case Int:
		b.made = strconv.AppendInt(b.made, int64(n.Bits), 10)
	case Uint:
		b.made = strconv.AppendUint(b.made, n.Bits, 10)
	case Float:
		size := 64
		if n.Narrow {
			size = 32
		}
		b.made = strconv.AppendFloat(b.made, n.Number, 'g', -1, size)
	case Text:
		b.made = append(b.made, n.Data...)
	case Bytes:
		b.made = hex.AppendEncode(append(b.made, "0x"...), n.Data)
	default:
		b.made = append(b.made, '(')
		for i := index + 1; i < n.Next; i = b.nodes[i].Next {
			if i > index+1 {
				b.made = append(b.made, ", "...)
			}
			b.spell(i)
		}
		b.made = append(b.made, ')')
	}
}

// decimal returns a number as a name.
func (b *builder) decimal(value uint64) []byte {
	from := len(b.made)
	b.made = strconv.AppendUint(b.made, value, 10)
	return b.made[from:]
}
