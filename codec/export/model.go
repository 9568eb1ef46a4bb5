package export

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"bitlens/codec/schema"
)

// A model is a schema as typed records.
type model struct {
	s    *schema.Schema
	root *member
	// all are in the order of the text. byIndex has nil for what is no member.
	all, byIndex []*member
	// shortVarints is set if integer varints have only shortBits.
	shortVarints bool
	opens        bool // the fields inside opened bytes are members too
}

// shortBits leaves a float64 room for a sum.
const shortBits = 52

// A member is a field, with its steps.
type member struct {
	*schema.Field
	// These are the field's own, but for a short varint.
	Coding schema.Coding
	Bits   int
	Top    uint64

	// condition, bit, flag and list are the steps around value, each nil if there is none.
	condition, bit, flag, list, value *schema.Step

	parent   *member
	members  []*member // of a group: those that have a value
	name     string    // within its record
	typeName string    // of a group
	table    string    // the number of its classes, if it has any
	bounds   bounds    // of an integer
	size     size      // of its code and its value
}

func (m *model) of(f *schema.Field) *member { return m.byIndex[f.Index] }

func (m *model) add(parent *member, steps []*schema.Step) {
	for _, s := range steps {
		if s.Op == schema.OpWord || s.Op == schema.OpCase {
			m.add(parent, s.Body)
			continue
		}
		f := &member{Field: s.Field, parent: parent}
		f.takeSteps(s)
		if parent == nil {
			m.root = f
		} else if m.byIndex[f.Index] = f; f.value.Op != schema.OpAlign {
			parent.members = append(parent.members, f)
		}
		if m.measure(f); f.Shape == schema.Group {
			m.add(f, f.value.Body)
		} else if m.opens && f.Opened() {
			inside, _ := f.Opening()
			m.add(f, inside)
		}
	}
}

func (m *member) takeSteps(s *schema.Step) {
	switch {
	case s.Op == schema.OpIf && s.Gate == nil:
		m.condition = s
	case s.Op == schema.OpIf:
		m.bit = s
	case s.Op == schema.OpFlag:
		m.flag = s
	case s.Op == schema.OpRepeat || s.Op == schema.OpUntil:
		m.list = s
	default:
		m.value = s
		return
	}
	m.takeSteps(s.Body[0])
}

func (m *model) measure(f *member) {
	n, integer := f.Field.Coding.(schema.Integer)
	f.Coding, f.Bits, f.Top, f.bounds = f.Field.Coding, f.Field.Bits, f.Field.Top, bounds{lo: f.Min, hi: f.Max}
	if column, _ := f.Column(); m.shortVarints && integer && f.Varint != 0 && column < 0 && (f.Const == nil || *f.Const < 1<<(shortBits-1)) {
		n.Bits, n.Top = shortBits, ones(shortBits)
		f.Coding, f.Bits, f.Top, f.bounds = n, n.Bits, n.Top, bounds{lo: max(f.Min, -1<<(shortBits-1)), hi: float64(n.Top)}
	}
	switch {
	case f.value.Op == schema.OpCompute:
		f.bounds = m.boundsOf(f.value.Expr)
		f.size = f.bounds.size
	case f.Bits > 53, integer && f.bounds.magnitude() >= 1<<53:
		f.size = big
	case f.relative() && max(f.Bits, f.Relative.Bits) > 52: // a sum takes one bit more
		f.size = big
	case f.Bits > 31:
		f.size = exact
	}
}

// groups returns the packet and each group in it.
func (m *model) groups() []*member {
	return slices.DeleteFunc(append([]*member{m.root}, m.all...), func(f *member) bool { return f.Shape != schema.Group && f.members == nil })
}

func (m *model) enums() []*member {
	return slices.DeleteFunc(slices.Clone(m.all), func(f *member) bool { return f.Enum == nil })
}

// flatten returns the members of a group and of the groups in it, but not of its lists.
func (m *member) flatten() (all []*member) {
	for _, f := range m.members {
		if all = append(all, f); f.list == nil {
			all = append(all, f.flatten()...)
		}
	}
	return all
}

// gate returns the outer one of the bits by which a sender leaves the field out, or nil.
func (m *member) gate() *schema.Gate {
	if s := cmp.Or(m.bit, m.flag); s != nil {
		return s.Gate
	}
	return nil
}

// mask returns the field and the bit that an OpIf with a Gate tests.
func (m *member) mask() (*schema.Field, uint64) {
	if m.bit == nil {
		return nil, 0
	}
	return m.bit.Expr.X.Field, uint64(m.bit.Expr.Y.Value)
}

func (m *member) relative() bool { return m.Relative != nil }

// count returns what gives the length of a list, or nil.
func (m *member) count() *schema.Expr {
	if m.list == nil || m.list.Op != schema.OpRepeat {
		return nil
	}
	return m.list.Expr
}

// sure tells whether the field is in the packet whenever its group and its case are.
func (m *member) sure() bool { return m.condition == nil && m.gate() == nil }

// nullable tells whether a decoded record may lack the member.
func (m *member) nullable() bool { return m.Case != nil || !m.sure() || m.relative() }

// plainGroup tells a group that is not repeated.
func (m *member) plainGroup() bool { return m.Shape == schema.Group && m.list == nil }

// grows tells a list or bytes, whose storage is kept from one packet to the next.
func (m *member) grows() bool { return m.list != nil || m.Holds == schema.Bytes }

// needsReset tells whether decoding may leave some of a group as it was.
func (m *member) needsReset() bool {
	return len(m.members) == 0 || // nothing else would use its variable
		slices.ContainsFunc(m.members, func(f *member) bool { return f.nullable() || f.grows() || f.plainGroup() && f.needsReset() })
}

// A valueType is the type of one value that is not a group.
type valueType struct {
	holds schema.Content // Integers for a mask
	// Of an integer: the narrowest of 8, 16, 32 and 64 bits that holds it.
	bits   int
	signed bool
	size   size
}

var (
	codeType    = valueType{holds: schema.Integers, bits: 64}
	integerType = valueType{holds: schema.Integers, bits: 64, signed: true}
	realType    = valueType{holds: schema.Reals}
)

func (m *member) valueType() valueType {
	n, integer := m.Coding.(schema.Integer)
	if !integer || m.Holds == schema.Booleans {
		return valueType{holds: m.Holds}
	}
	width := bits.Len64(uint64(n.Int(n.Top)))
	if n.Signed {
		width = n.Bits
	} else if n.Offset < 0 {
		width = 1 + bits.Len64(uint64(max(^n.Offset, n.Int(n.Top))))
	}
	return valueType{schema.Integers, max(8, 1<<bits.Len(uint(width-1))), n.Signed || n.Offset < 0, m.size}
}

// pick returns the one of some spellings that is for the type.
func (t valueType) pick(integer, boolean, number, rotation, text, bytes string) string {
	return [...]string{
		schema.Integers: integer, schema.Booleans: boolean, schema.Reals: number,
		schema.Rotations: rotation, schema.Text: text, schema.Bytes: bytes,
	}[t.holds]
}

// integerName spells an integer's type as Go does.
func (t valueType) integerName() string { return fmt.Sprint(only(!t.signed, "u"), "int", t.bits) }

// itemType spells the type of one of a member's values.
func itemType(b backend, m *member) string {
	if m.Shape == schema.Group {
		return m.typeName
	}
	return b.typeName(m.valueType())
}

// A slot is where a record keeps a member.
type slot struct {
	*member
	spell backend
	text  string
}

// present is the condition that the member has a value, or empty if it always has.
func (s slot) present() string { return only(s.nullable(), s.spell.has(s, true)) }

// get reads a member that is present.
func (s slot) get() string { return s.spell.unwrap(s) }
