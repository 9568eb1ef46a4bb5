package schema

import (
	"cmp"
	"slices"
	"strconv"
)

// link works out what depends on the whole layout, and checks it.
func (c *checker) link() {
	s := c.s
	for _, f := range s.Fields {
		f.Path = f.Parent.Path + f.pathStep()
		if f.Role == "seq" && s.Seq == nil && f.Record() == nil {
			s.Seq = f
		}
	}
	c.assignColumns()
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

// assignColumns gives a place in a History to each relative field. A whole
// field of the same name, in records of the same name, shares it, so that a
// full snapshot can be the baseline of a delta in another message.
func (c *checker) assignColumns() {
	s := c.s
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
			c.failf(f, "a relative field needs an earlier field named seq, outside the records, to find its baseline by")
			return
		}
		s.keepValue(s.Seq)
		if s.baseline == nil && f.Relative.Baseline.perPacket() {
			s.baseline = f.Relative.Baseline
		}
		if first := columns[key(f)]; first != nil && first.Record() == f.Record() && first.Case == f.Case && first.Parent != f.Parent {
			c.failf(f, "line %d has a relative field of this name in the same record; rename one", first.Line)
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
				f.id = id
				s.keepValue(id)
			}
		}
		if f.id != nil && f.id.Index > f.Index {
			c.failf(f, "a relative field must come after its record's id, which says whose baseline it uses")
		}
	}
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
