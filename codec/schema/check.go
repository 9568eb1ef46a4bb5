package schema

import (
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
		c.s.signatures = append(c.s.signatures, together)
	}
}

// Recognized tells whether some packets are of this layer's protocol, given
// which names of fields were met in those that fit.
func (s *Schema) Recognized(met func(name string) bool) bool {
	return slices.ContainsFunc(s.signatures, func(together []*Field) bool {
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
