package export

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"bitlens/codec/schema"
)

// This file lets a dissector read the transports under a layout. It opens what
// one datagram holds whole, and names what it leaves shut.

// A layer is the function that shows one schema's message.
type layer struct {
	Decode string
	MSB    bool
}

// variables are those of a schema and the layers under it, whose values a dissector finds by trying.
type variables struct {
	names   []string
	choices [][]int64
	texts   []int64 // the hashes that expressions have for text
}

// small returns a number for a value that fits any language's integers.
func (v *variables) small(value int64) int64 {
	if value == int64(int32(value)) {
		return value
	}
	if !slices.Contains(v.texts, value) {
		v.texts = append(v.texts, value)
	}
	return -1 - int64(slices.Index(v.texts, value))
}

// context spells what an expression takes from outside the packet's fields.
func (f *function) context(e *schema.Expr) string {
	v := f.variables
	switch name, choices := f.s.Choices(e); {
	case e.Op == "from_server":
		return f.call("r.fromServer")
	case e.Op == "peek":
		return f.call("r.peek")
	case e.Op == "left":
		return f.call("r.bytesLeft")
	case e.Op == "text":
		return f.spell.literal(v.small(e.Value), exact)
	case len(choices) == 1:
		return f.spell.literal(v.small(choices[0]), exact)
	default:
		if !slices.Contains(v.names, name) {
			v.names, v.choices = append(v.names, name), append(v.choices, choices)
		}
		return "r.variables[" + strconv.Itoa(1+slices.Index(v.names, name)) + "]"
	}
}

// combinations returns every way to give the variables values.
func (v *variables) combinations() [][]int64 {
	all := [][]int64{nil}
	for _, choices := range v.choices {
		var longer [][]int64
		for _, start := range all {
			for _, value := range choices {
				longer = append(longer, append(slices.Clip(start), v.small(value)))
			}
		}
		all = longer
	}
	return all
}

// dissect adds to the file the layers under g's schema, the lowest first, and then its own.
func (g *generator) dissect(top *file) error {
	top.Types += g.take() + "\n"
	if over := g.s.Over(); over != nil {
		lower, err := newGenerator(over, g.spell, Options{})
		if err != nil {
			return fmt.Errorf("over %s: %w", title(over), err)
		}
		if i := slices.IndexFunc(lower.all, func(m *member) bool { return m.relative() || m.Classes != nil }); i >= 0 {
			return fmt.Errorf("over %s: %s: a transport's differences and size classes cannot be exported", title(over), lower.all[i].Path)
		}
		lower.variables, lower.root.name = g.variables, "_"+snake(title(over))+"."
		if err := cmp.Or(g.spell.declare(lower), lower.dissect(top)); err != nil {
			return err
		}
	} else if g.s.Stream() {
		return fmt.Errorf("%s: a layout that cuts its messages out of a stream cannot be exported to %s", title(g.s), g.name)
	}
	g.file.Above = len(top.Layers) + 2
	top.Layers = append(top.Layers, layer{g.function("r", func(f *function) { decoder{f}.packet() }), g.file.MSB})
	return nil
}

// open shows the message in the bytes that were read from start on, if they are all of it.
func (d decoder) open(from slot, start string) {
	members, passages := from.Opening()
	for _, p := range passages {
		condition, reason := "", "a fragment of a longer message"
		switch {
		case p.Kind == "decompress":
			reason = "compressed"
		case p.Kind == "join" && p.Last != nil:
			condition = d.call("r.unfinished", d.condition(p.Last, from.Field))
		case p.Kind == "join":
			condition = d.condition(&schema.Expr{Op: ">", X: p.Count, Y: &schema.Expr{Op: "number", Value: 1}}, from.Field)
		default:
			continue
		}
		if p.When != nil {
			condition = d.join("&&", d.condition(p.When, from.Field), condition)
		}
		d.when(condition, func() { d.do(d.call("r.shut", d.path(from.Field), d.spell.quote(reason))) })
	}
	if members == nil {
		d.do(d.call("r.inside", start, fmt.Sprintf("layers[%d]", d.file.Above)))
		return
	}
	d.indented("r:inside("+start+", function()", func() {
		for _, m := range d.all {
			if d.read[m.Field] && m != from.member && m.Within(from.Field) && m.Record() == nil {
				d.do(assign(d.values[m.Field], d.spell.literal(0, m.size)))
			}
		}
		d.run(members, "")
	})
	d.line("end)")
}
