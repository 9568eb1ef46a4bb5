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
		if f.buildsOn != nil && s.Seq == nil {
			c.failf(f, "builds_on needs an earlier field named seq, outside the records, which numbers the packets")
		} else if f.buildsOn != nil {
			s.keepValue(s.Seq)
		}
	}
	c.assignColumns()
	c.checkStream()
}

// checkStream refuses what would take the later messages of a stream for part of the first.
func (c *checker) checkStream() {
	for _, f := range c.s.Fields {
		bounded := !c.s.stream
		for g := f.Parent; g != nil; g = g.Parent {
			bounded = bounded || g.Size != nil
		}
		looks := slices.ContainsFunc([]*Expr{f.If, f.Size, f.Repeat, f.Value, f.Switch, f.until, f.expect, f.width}, func(e *Expr) bool { return e != nil && e.looks })
		if !bounded && (f.Size.toEnd() || f.Repeat.toEnd() || looks || f.chars != nil || f.format != nil && !f.format.delimited && f.Size == nil) {
			c.failf(f, "a stream has no end to read up to or to look ahead to; put this in a group with a size")
		}
	}
}

// recognize reads the fields that tell this protocol from others.
func (c *checker) recognize(k *keys) {
	n := k.node.Get("recognize")
	for i := 0; n != nil && c.errs == nil && i < len(scalars(n)); i++ {
		var together []*Field
		for _, name := range scalars(scalars(n)[i]) {
			at := slices.IndexFunc(c.s.Fields, func(f *Field) bool { return f.Name == name.Text })
			if at < 0 {
				k.keep(name.Errorf("recognize names %q, and there is no such field", name.Text))
				return
			}
			together = append(together, c.s.Fields[at])
		}
		c.s.signs = append(c.s.signs, together)
	}
}

// Recognized tells whether some packets are of this layer's protocol, given
// which names of fields were met in those that fit.
func (s *Schema) Recognized(met func(name string) bool) bool {
	return slices.ContainsFunc(s.signs, func(together []*Field) bool {
		return !slices.ContainsFunc(together, func(f *Field) bool { return !met(f.Name) })
	})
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
