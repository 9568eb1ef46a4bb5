package schema

// A Step is one operation of a lowered layout. What a field's keys say of
// presence, repetition and size is resolved into steps once, and the decoder,
// the encoder, the simulation and the exporters all follow those.
//
// A field's steps nest in this order, each only if it applies: OpIf for its
// condition, OpIf for its mask bit, OpFlag, OpRepeat, and then its value. Later
// releases may add operations, so refuse one that you do not know.
type Step struct {
	Op    Op
	Field *Field // the first one, for OpWord
	Expr  *Expr
	// Size is the bytes that a group or data takes. Its Op is "end" for all that
	// are left, and "value" or "chars" where the bytes themselves say.
	Size *Expr
	Body []*Step
	// Gate is set where it is the sender that chooses whether Body is there.
	Gate *Gate
	Case *Case
	// Bits is the width of OpWord, and Shift where a step of its Body lies in
	// it. For OpRepeat, it is the fewest bits that one pass takes.
	Bits, Shift int
	// Padding ends an OpRepeat that has no count: it stops when fewer bits are left.
	Padding int
	// Origin says how the encoder gets the value of OpCode and OpClass. Of a mask, Spare
	// are the bits that no field decides, which stay as they were given.
	Origin Origin
	Spare  uint64

	slots []int  // of OpRepeat: the values that each pass starts without
	cells []cell // of OpWord: Body, packed for speed
	parts []part // of OpRepeat: its record, if that holds nothing but words and groups of them
	words bool   // of OpRepeat: its records hold nothing but words
	// plain is the same step, if this one also checks, opens or notes something once it is read.
	plain *Step
}

// Op is what a Step does.
type Op uint8

// The operations.
const (
	OpCode       Op = iota // one code, of Field.Bits or as a varint
	OpWord                 // the OpCode steps of Body, which can be moved at once
	OpDifference           // from the packet Expr. With a Body, a flag first chooses that or this
	OpData                 // bytes, of Size or up to the field's terminator
	OpAlign                // zeros up to a multiple of Field.Bits
	OpCompute              // nothing on the wire; the value is Expr
	OpGroup                // a record of Body, within Size if that is set
	OpSwitch               // a record likewise, of the OpCase in Body that Expr picks
	OpCase                 // Body, for the values of Case
	OpRepeat               // Body, Expr times, or if that is nil up to the Padding
	OpIf                   // Body, if Expr is not 0
	OpFlag                 // one bit, and Body if it is set
	OpUntil                // Body, again and again until Expr holds after it
	OpVarying              // one code, as wide as Expr says
	OpChange               // the field's varint, which is a difference from the packet Expr
	OpClass                // a prefix that picks one of Field.Classes, and its numbers. Expr is the baseline, or nil
)

// Origin is where the encoder gets a value.
type Origin uint8

// The origins.
const (
	Given    Origin = iota
	Constant        // Field.Const
	Presents        // a mask: which of the later fields have values
	Length          // that of a field in Field.Counts
)

// A Gate is a mask bit or a presence bit. The steps of fields on one mask bit share it.
type Gate struct {
	// Outer must be open for this one to be sent at all. It is nil if none must.
	Outer *Gate
}

// Program returns the OpGroup step of the whole packet. Do not change it.
func (s *Schema) Program() *Step { return s.program }

// Members returns the steps of a group, or those that a switch takes for a
// value. It fails if the switch has no case for that.
func (s *Step) Members(value int64) (steps []*Step, ok bool) {
	if s.Op != OpSwitch {
		return s.Body, true
	}
	for _, c := range s.Body {
		if c.Case.takes(value) {
			return c.Body, true
		}
	}
	return nil, false
}

// MinBits returns the fewest bits that the step can take.
func (s *Step) MinBits() int {
	f, sized := s.Field, int(s.Size.constant())*8
	switch s.Op {
	case OpCode:
		if f.Varint != 0 {
			return 8
		}
		return f.Bits
	case OpDifference:
		if s.Body != nil {
			return 1 + min(f.Relative.Bits, s.Body[0].MinBits())
		}
		return f.Relative.Bits
	case OpClass:
		least := maxPacket
		for _, c := range f.Classes {
			least = min(least, f.ClassBits(c))
		}
		return least
	case OpChange:
		return 8
	case OpUntil:
		return s.Body[0].MinBits()
	case OpData:
		if s.Size == nil || s.Size.Op == selfSized {
			return 8
		}
		return sized
	case OpWord, OpGroup, OpCase:
		sum := 0
		for _, member := range s.Body {
			sum += member.MinBits()
		}
		return max(sum, sized)
	case OpSwitch:
		least := maxPacket
		for _, c := range s.Body {
			least = min(least, c.MinBits())
		}
		return max(least, sized)
	case OpRepeat:
		return int(min(s.Expr.constant()*int64(s.Bits), maxPacket))
	case OpFlag:
		return 1
	}
	return 0
}

// MinBits returns the fewest bits that f can take in a packet.
func (f *Field) MinBits() int { return f.step.MinBits() }

// List returns the OpRepeat or OpUntil step of a field that is repeated, or nil.
func (f *Field) List() *Step {
	s := f.step
	for s != nil && (s.Op == OpIf || s.Op == OpFlag) {
		s = s.Body[0]
	}
	if s == nil || s.Op != OpRepeat && s.Op != OpUntil {
		return nil
	}
	return s
}
