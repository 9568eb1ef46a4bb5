package schema

import "cmp"

// This file lays out the values that a History keeps of each entity.

// assignColumns gives a place in a History to each relative field. A whole
// field of the same name, in records of the same name, shares it, so that a
// full snapshot can be the baseline of a delta in another message.
func (c *checker) assignColumns() {
	s := c.s
	key := func(f *Field) string {
		if f.Entity() != nil {
			return "entity " + cmp.Or(f.Role, f.Parent.Name+"."+f.Name)
		} else if record := f.Record(); record != nil {
			return record.Name + "." + cmp.Or(f.Role, f.Name)
		}
		return cmp.Or(f.Role, f.Name)
	}
	columns := map[string]*Field{}
	for _, f := range s.Fields {
		if f.Relative == nil {
			continue
		}
		if s.columns > 0 && s.last != f.Relative.Last() {
			c.failf(f, "a schema's baselines are all last, or all numbered packets; make this one like the others")
			return
		}
		if s.last = f.Relative.Last(); s.last {
			s.connected = true // to hear of losses
		} else if s.Seq == nil || s.Seq.Index > f.Index {
			c.failf(f, "a relative field needs an earlier field named seq, outside the records, to find its baseline by")
			return
		} else if s.keepValue(s.Seq); s.baseline == nil && f.Relative.Baseline.perPacket() {
			s.baseline = f.Relative.Baseline
		}
		if first := columns[key(f)]; first != nil && first.Record() == f.Record() && first.Case == f.Case && first.Parent != f.Parent && first.Entity() == f.Entity() {
			c.failf(f, "line %d has a relative field of this name in the same record; rename one", first.Line)
		} else if first == nil {
			columns[key(f)], f.column = f, s.columns
			s.columns++
		}
	}
	for _, f := range s.Fields {
		first := columns[key(f)]
		if first == nil || f.Shape != Number && f.Relative == nil || f.Repeat != nil || f.Relative == nil && !sameCodes(f, first) && (!s.last || f.Entity() == nil) {
			continue
		}
		f.column, f.base = first.column, first
		for g := f; g.Parent != nil; g = g.Parent {
			g.nearColumn = g.nearColumn || g.Switch == nil
		}
		if f.Entity() != nil {
			continue
		}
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
	return sameValues(whole, relative)
}

func sameValues(f, g *Field) bool { return f.Bits == g.Bits && f.Min == g.Min && f.Max == g.Max }

func (f *Field) conditional() bool {
	return f.If != nil || f.Case != nil || f.Parent != nil && f.Parent.conditional()
}
