// Package schema turns a packet layout, written in YAML, into a codec.
//
// [Parse] checks the text and returns an immutable [Schema].
//
// To read a packet, call [Schema.Decode]. It fills a reusable [Packet] with one
// [Entry] per field, each with its bit span. To write one, build a Packet with
// [Packet.Add] or [Packet.ReadJSON] and call [Schema.Encode]. Fields that are
// differences from an earlier packet also need a [History]. A layout that lies
// over a transport is read through [Schema.Connect].
//
// To change a layout, [Schema.Apply] edits its text, keeping the comments.
package schema

import (
	"fmt"
	"strings"

	"bitlens/codec"
	"bitlens/codec/internal/yamldoc"
)

// A Schema is a checked packet layout. Neither it nor its fields may be
// changed, so any number of goroutines can use it.
type Schema struct {
	Name  string
	About string
	Order codec.Order
	// PadTo is the multiple of bits that a packet is padded to.
	PadTo int
	// Root is the nameless group that holds the top-level fields.
	Root *Field
	// Fields is every field under Root, in the order of the text.
	Fields []*Field
	// Seq is the packet's sequence number, or nil.
	Seq *Field
	// Map says, for a role such as id or x, what it is named in a format that describes itself.
	Map map[string]string

	file     string
	text     []byte
	doc      yamldoc.Document // of text, kept so that an edit need not parse it again
	program  *Step
	slots    int      // how many values a packet keeps for expressions; the first is unused
	baseline *Expr    // what relative fields refer to, if it is one packet for them all
	columns  int      // how many values of an entity a History keeps
	classed  []*Field // those that have Classes
	last     bool     // those are each entity's last values, and belong to no packet

	read       func(path string) ([]byte, error) // for the files that it names, or nil
	over       *Schema
	types      map[string]*yamldoc.Node // an Empty node stands for an imported one, its only item
	variables  []variable
	builtins   builtins
	borrowed   []borrowed
	signatures [][]*Field // from `recognize`: all of any one tell the protocol
	// handshake is set if some field is expected of one side only.
	connected, stream, handshake bool
}

// Shape is how a field sits on the wire. Types that differ only in their
// [Coding] share a Shape.
type Shape uint8

// The shapes.
const (
	Number   Shape = iota // one code, with a Coding
	Rotation              // one code, with a Quaternion
	Data                  // bytes or a string
	Align                 // zeros up to a multiple of Bits
	Computed              // nothing on the wire
	Group                 // other fields
)

// A Coding turns numbers into codes and back. It is an [Integer], or one of
// package codec's: *Quantizer, Fixed, Angle, Float, SplitDecimal, SignedDecimal.
type Coding interface {
	Encode(v float64) (code uint64, clamped bool)
	Decode(code uint64) float64
}

// A Field is one item of a layout.
type Field struct {
	Name string
	// Path is dotted and unique. Where two cases of a switch use one name, it
	// includes the case's first value, or "default".
	Path  string
	Type  string // as the schema spells it, or "group"
	Shape Shape
	Holds Content
	// Role is the field's meaning to the world view, such as "x", or empty.
	Role   string
	Index  int // in Schema.Fields
	Line   int
	Parent *Field

	// A field is in a packet when all of these that are set allow it, in this order.
	Case     *Case
	If       *Expr
	Mask     *Field // the mask whose MaskBit must be set
	MaskBit  int
	Optional bool // a presence bit comes first
	// Threshold is how far a value may drift before it is sent again. A field
	// without one of its own has its group's.
	Threshold float64

	Repeat *Expr
	Size   *Expr // in bytes, of a Group or of Data

	// Fields are a group's members, those of all its cases included.
	Fields []*Field
	Switch *Expr
	Cases  []*Case // a default is last

	Coding     Coding
	Quaternion codec.Quaternion
	// Bits is the width of a code: 64 for a varint, whose width on the wire varies.
	Bits   int
	Varint codec.Varint
	// Swap is set when the code's bytes are reversed before it is written.
	Swap bool
	// Top is the highest valid code.
	Top      uint64
	Const    *uint64 // the only valid code, if set
	Enum     []Label
	Relative *Relative
	// Classes, if any, are the ways in which its code can be sent.
	Classes []Class
	// Terminator is the byte that ends a string, or -1.
	Terminator int
	Value      *Expr // of a Computed field
	// Counts are the later fields whose Repeat or Size is just this field.
	// Encoding works this one out from them.
	Counts []*Field

	// Min and Max bound a Number. Step is the distance between its values, 0
	// for floats, and WorstError the most that a value within bounds is off by.
	// For a Rotation those two are in degrees.
	Min, Max, Step, WorstError float64
	// Period is 360 for an angle, which wraps, and otherwise 0.
	Period float64
	// Radians is set where an angle is in radians, with a Period of 2π, and not in degrees.
	Radians bool
	// Sample is what a simulation sends when nothing else gives a value: a
	// number, or the bytes of Data.
	Sample *Sample
	// Params are the keys that a slider can adjust.
	Params []Param
	// Node is set on a field that the data made, inside one that describes itself.
	Node *Node

	descriptor *descriptor
	step       *Step
	node       *yamldoc.Node
	named      []string         // the named types that it is made from
	vector     string           // of a group: what goes before the role of a member x, y or z
	faulty     bool             // its text has an error
	bigEndian  bool             // under either bit order
	slot       int              // in a packet's values, or 0 if no expression or History reads it
	quantizer  *codec.Quantizer // Coding, if it is one: calls through this are inlined
	classSlot  int              // with Classes: its place among the fields that have them
	column     int              // where a History keeps it, or -1
	id         *Field           // with a column: what tells its record's entity, or nil
	base       *Field           // with a column: the first relative field that has it
	self       *Field           // of the stand-in from placeAfter: the field just read
	nearColumn bool             // it has a column, or holds a field that does

	width, until, expect *Expr
	chars                *[256]bool // that a string is made of
	sets                 *variable
	opening              *opening
	format               *format
	entity               *entity
	buildsOn             *Expr
	marks                []Effect
}

// A Case is one branch of a switch.
type Case struct {
	Values []int64 // empty for the default
}

// A Label names one value of an integer.
type Label struct {
	Value int64
	Name  string
}

// A Sample is a field's `sample:` value.
type Sample struct {
	Number float64
	Data   []byte
}

// Relative makes a field a signed difference from the same entity's code in an
// earlier packet. Differences are taken modulo the width of the code.
type Relative struct {
	Baseline *Expr // the earlier packet's sequence number. Its Op is "last" for the entity's last value
	Bits     int   // 0 if the difference is the field's own varint
	// FromZero makes it a difference from 0 for an entity that the baseline lacks.
	FromZero bool
	// Flag puts one bit first: 1 for a difference, 0 for the whole code.
	Flag bool
}

// A Param is a number in a field's text that can be adjusted, by an [Edit] of
// the field's path and this key.
type Param struct {
	Key   string
	Value float64
	// Min and Max are a useful span for a slider. Value may lie outside it.
	Min, Max float64
	// Whole is set for integers. Other parameters span decades.
	Whole bool
	// Choices, if not empty, are the only valid values.
	Choices []float64
}

// Text returns the text that the schema was parsed from. Do not change it.
func (s *Schema) Text() []byte { return s.text }

// Find returns the field with a path, or with a name or end of a path that only one has.
func (s *Schema) Find(name string) (*Field, error) {
	var found []*Field
	var names, paths []string
	for _, f := range s.Fields {
		if f.Path == name {
			return f, nil
		}
		names = append(names, f.Name)
		if strings.HasSuffix(f.Path, "."+name) {
			found, paths = append(found, f), append(paths, f.Path)
		}
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("%s has no field %q%s", s.file, name, suggest(name, names))
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("%s has several fields named %q; write one of %s", s.file, name, strings.Join(paths, ", "))
}

// ShortName returns the field's name if [Schema.Find] needs no more, else its path.
func (s *Schema) ShortName(f *Field) string {
	for _, other := range s.Fields {
		if other != f && other.Name == f.Name {
			return f.Path
		}
	}
	return f.Name
}

// Label returns the enum's name for a code, or "".
func (f *Field) Label(code uint64) string {
	if n, ok := f.Coding.(Integer); ok {
		for _, l := range f.Enum {
			if l.Value == n.Int(code) {
				return l.Name
			}
		}
	}
	return ""
}

// Record returns the nearest repeated group that holds f in its own message, or nil.
func (f *Field) Record() *Field {
	for g := f.Parent; g != nil && g.opening == nil; g = g.Parent {
		if g.Repeat != nil {
			return g
		}
	}
	return nil
}

// Within tells whether f is the group or lies inside it. A nil f does not.
func (f *Field) Within(group *Field) bool {
	return f != nil && (f == group || f.Parent.Within(group))
}

// Gated tells whether a mask or a presence bit, its own or a group's, can leave f out.
func (f *Field) Gated() bool {
	return f.Mask != nil || f.Optional || f.Parent != nil && f.Parent.Gated()
}

// Expect returns what must hold once the field has been read, or nil.
func (f *Field) Expect() *Expr { return f.expect }
