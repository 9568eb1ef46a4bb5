package export

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"bitlens/codec/schema"
)

// A function is the body of one that is being written.
type function struct {
	*generator
	stream   string // r or w
	locals   namespace
	values   map[*schema.Field]string // the variables that expressions read
	read     map[*schema.Field]bool
	compared map[*schema.Field]bool
	// previous has the variables of the chained fields: those whose classes count from their last code.
	previous map[*member]string
	chained  map[*member]bool
	place    string // of the current record in its list
}

// function writes a body until it is known which values it reads, since Go
// refuses a variable that nothing does.
func (g *generator) function(stream string, write func(*function)) string {
	read, chained := map[*schema.Field]bool{}, map[*member]bool{}
	for {
		known, locals := len(read)+len(chained), g.reserved()
		maps.Copy(locals, g.runtime.pieces)
		g.depth = g.body
		write(&function{g, stream, locals, map[*schema.Field]string{}, read, map[*schema.Field]bool{}, map[*member]string{}, chained, "-1"})
		if text := g.take(); len(read)+len(chained) == known {
			return text
		}
	}
}

func (g *generator) slot(record string, m *member) slot {
	return slot{m, g.spell, g.spell.member(record, m)}
}

// fail writes the statement that reports a bad packet or value.
func (f *function) fail(at *schema.Field, message string) {
	f.do(only(f.throws, "throw ") + f.call(f.stream+choose(f.throws, ".error", ".fail"), f.path(at), f.spell.quote(message)))
}

func (f *function) path(at *schema.Field) string { return f.spell.quote(at.Path) }

// newLocal returns an unused name for a variable.
func (f *function) newLocal(name string) string { return f.spell.local(f.locals.claim(camel(name))) }

// let gives a value a name.
func (f *function) let(name, value string) string {
	local := f.newLocal(name)
	f.do(f.spell.let(local, bare(value), false))
	return local
}

func (f *function) variable(name, value string) string {
	local := f.newLocal(name)
	f.do(f.spell.let(local, bare(value), true))
	return local
}

// alias gives a record a short name for the length of body, if that uses it.
func (f *function) alias(name, record string, body func(local string)) {
	at, local := len(f.lines), f.newLocal(name)
	f.do(f.spell.alias(local, record))
	declared := len(f.lines) > at
	if body(local); declared && !slices.ContainsFunc(f.lines[at+1:], func(line string) bool { return mentions(line, local) }) {
		f.lines = slices.Delete(f.lines, at, at+1)
	}
}

func mentions(line, variable string) bool {
	if !strings.Contains(line, variable) {
		return false
	}
	all := tokens(line)
	for i, token := range all {
		if token == variable && (i == 0 || all[i-1] != ".") {
			return true
		}
	}
	return false
}

// each writes a loop over a list, and gives body the index and the item.
func (f *function) each(list string, body func(index, item string)) {
	index := f.locals.claim("i")
	f.block(f.spell.forEach(index, list), func() { body(index, f.spell.item(list, index)) })
}

// pass writes body for one item of a list, or with a nil list for the packet. Each
// of its fields that an expression reads gets a variable, which is 0 while it is absent.
func (f *function) pass(list *schema.Field, index string, body func()) {
	for _, m := range f.all {
		if f.read[m.Field] && m.Record() == list {
			f.values[m.Field] = f.variable(m.Name, f.spell.cast(integerType, f.spell.literal(0, m.size)))
		}
		if f.chained[m] && list == nil {
			f.previous[m] = f.variable("previous "+m.Name, f.spell.cast(integerType, f.spell.literal(int64(m.Top), exact)))
		}
	}
	outer := f.place
	f.place = index
	body()
	f.place = outer
}

// branches writes the steps of a group, or each case of a switch under its condition.
func (f *function) branches(s *schema.Step, run func([]*schema.Step)) {
	if s.Op != schema.OpSwitch {
		run(s.Body)
		return
	}
	for _, c := range s.Body {
		f.when(f.takes(s, c.Case.Values), func() { run(c.Body) })
	}
	if s.Body[len(s.Body)-1].Case.Values != nil {
		f.when(f.takes(s, nil), func() { f.fail(s.Field, "has no case for this "+s.Expr.String()) })
	}
}

// takes is the condition that a switch is on one of some values, or without any, on none that it lists.
func (f *function) takes(s *schema.Step, values []int64) string {
	if v, constant := s.Expr.Constant(); constant {
		c := s.Field.CaseOf(v)
		return strconv.FormatBool(c == nil && values == nil || c != nil && slices.Equal(c.Values, values))
	}
	n, tests := f.boundsOf(s.Expr).size, []string{}
	for _, c := range s.Body {
		for _, v := range c.Case.Values {
			if values == nil || slices.Contains(values, v) {
				tests = append(tests, f.op(f.comparable(s.Expr, s.Field, n), choose(values == nil, "!=", "=="), f.spell.literal(v, n), n))
			}
		}
	}
	return cmp.Or(f.join(choose(values == nil, "&&", "||"), tests...), "true")
}
