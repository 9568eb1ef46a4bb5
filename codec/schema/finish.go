package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// finish works out what depends on the whole layout, and checks it.
func (s *Schema) finish() error {
	for _, f := range s.Fields {
		f.Path = f.Parent.Path + f.pathStep()
		if f.Role == "seq" && s.Seq == nil && f.Record() == nil {
			s.Seq = f
		}
	}
	if err := s.assignColumns(); err != nil {
		return err
	}
	for _, f := range s.Fields {
		if padding := s.padding(f); f.Repeat.toEnd() && f.valueBits() < padding {
			return f.errorf("a record can be %d bits, which would pass for the padding of up to %d at the end; repeat by a count, or make it wider",
				f.valueBits(), padding-1)
		}
		f.plain = f.Shape == Number && f.Case == nil && f.If == nil && f.Mask == nil && !f.Optional &&
			f.Repeat == nil && f.Varint == 0 && !f.Swap && f.Const == nil && f.Relative == nil &&
			f.Type != "mask" && !f.referenced
	}
	for _, f := range s.Fields {
		f.table = newTable(f, s.Order)
	}
	return nil
}

func (f *Field) errorf(format string, args ...any) error {
	return &textError{line: f.Line, field: f.Name, message: fmt.Sprintf(format, args...)}
}

func (f *Field) pathStep() string {
	step := f.Name
	if slices.ContainsFunc(f.Parent.Fields, func(g *Field) bool { return g != f && g.Name == f.Name }) {
		branch := "default"
		if len(f.Case.Values) > 0 {
			branch = strconv.FormatInt(f.Case.Values[0], 10)
		}
		step = branch + "." + step
	}
	if f.Parent.Parent != nil {
		step = "." + step
	}
	return step
}

// padding is the number of bits left below which `repeat: end` stops.
func (s *Schema) padding(f *Field) int {
	for g := f.Parent; g != nil; g = g.Parent {
		if g.Size != nil {
			return 8
		}
	}
	return s.PadTo
}

// assignColumns gives a place in a History to each relative field. A whole
// field of the same name, in records of the same name, shares it, so that a
// full snapshot can be the baseline of a delta in another message.
func (s *Schema) assignColumns() error {
	key := func(f *Field) string {
		if record := f.Record(); record != nil {
			return record.Name + "." + cmp.Or(f.Role, f.Name)
		}
		return cmp.Or(f.Role, f.Name)
	}
	columns := map[string]*Field{}
	for _, f := range s.Fields {
		if f.Relative == nil {
			continue
		}
		if s.Seq == nil || s.Seq.Index > f.Index {
			return f.errorf("a relative field needs an earlier field named seq, outside the records, to find its baseline by")
		}
		s.Seq.referenced = true
		if s.baseline == nil && f.Relative.Baseline.perPacket() {
			s.baseline = f.Relative.Baseline
		}
		if first := columns[key(f)]; first != nil && first.Record() == f.Record() && first.Case == f.Case && first.Parent != f.Parent {
			return f.errorf("line %d has a relative field of this name in the same record; rename one", first.Line)
		} else if first == nil {
			columns[key(f)], f.column = f, s.columns
			s.columns++
		}
	}
	for _, f := range s.Fields {
		first := columns[key(f)]
		if first == nil || f.Shape != Number || f.Repeat != nil || f.Relative == nil && !sameCodes(f, first) {
			continue
		}
		f.column = first.column
		for _, id := range s.Fields {
			if id.Role == "id" && id.Record() == f.Record() && f.id == nil {
				f.id, id.referenced = id, true
			}
		}
		if f.id != nil && f.id.Index > f.Index {
			return f.errorf("a relative field must come after its record's id, which says whose baseline it uses")
		}
	}
	return nil
}

// sameCodes tells whether a whole field can stand in for a relative one: it
// has the same values, and never shares a packet's record with it.
func sameCodes(whole, relative *Field) bool {
	if whole.Record() == relative.Record() && !whole.conditional() {
		return false
	}
	return whole.Bits == relative.Bits && whole.Min == relative.Min && whole.Max == relative.Max
}

func (f *Field) conditional() bool {
	return f.If != nil || f.Case != nil || f.Parent != nil && f.Parent.conditional()
}

// MinBits returns the fewest bits that f can take in a packet.
func (f *Field) MinBits() int {
	switch {
	case f.If != nil || f.Mask != nil:
		return 0
	case f.Optional:
		return 1
	case f.Repeat != nil:
		return int(min(f.Repeat.constant()*int64(f.valueBits()), maxPacket))
	}
	return f.valueBits()
}

// valueBits is the least that one present value or record takes.
func (f *Field) valueBits() int {
	sized := int(f.Size.constant()) * 8
	switch {
	case f.Shape == Group:
		sums := map[*Case]int{}
		for _, member := range f.Fields {
			sums[member.Case] += member.MinBits()
		}
		least := sums[nil]
		for i, c := range f.Cases {
			if i == 0 || sums[c] < least {
				least = sums[c]
			}
		}
		return max(least, sized)
	case f.Shape == Data && f.Size != nil:
		return sized
	case f.Shape == Align || f.Shape == Computed:
		return 0
	}
	whole := f.Bits
	if f.Shape == Data || f.Varint != 0 {
		whole = 8
	}
	switch r := f.Relative; {
	case r == nil:
		return whole
	case r.Flag:
		return 1 + min(whole, r.Bits)
	default:
		return r.Bits
	}
}
