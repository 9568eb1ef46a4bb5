package export

import (
	"cmp"
	"fmt"
	"go/format"
	"slices"
	"strconv"
	"strings"

	"bitlens/codec/schema"
)

type golang struct{ cLike }

func (golang) language() language {
	return language{name: "go", comment: "//", indent: "\t", body: 1, words: true, sticky: true, reuses: true}
}

// An ending such as _test or _linux would leave the file out of a build.
func (golang) fileName(title string) string { return strings.ToLower(pascal(title)) + ".go" }

func (golang) format(source []byte) ([]byte, error)     { return format.Source(source) }
func (golang) doc(text string) string                   { return "// " + text }
func (b golang) declaration(m *member) string           { return m.name + " " + b.memberType(m) }
func (golang) quote(text string) string                 { return strconv.Quote(text) }
func (golang) ifThen(condition string) string           { return "if " + bare(condition) + " {" }
func (golang) let(name, value string, _ bool) string    { return name + " := " + value }
func (golang) alias(name, record string) string         { return name + " := &" + record }
func (b golang) cast(to valueType, value string) string { return apply(b.typeName(to), value) }
func (golang) byReference(value string) string          { return "&" + value }
func (b golang) orZero(s slot, _ string) string         { return b.unwrap(s) }
func (golang) addRecord(s slot, local, _ string) string { return local + " := grow(&" + s.get() + ")" }
func (golang) push(list, value string) string           { return assign(list, apply("append", list, value)) }
func (golang) length(value string, _ bool) string       { return "int64(len(" + value + "))" }

func (golang) memberName(name string) string {
	stem, id := strings.CutSuffix(pascal(name), "Id")
	return stem + only(id, "ID")
}

func (golang) countWhile(index, condition string) string {
	return fmt.Sprintf("for %s := int64(0); %s; %[1]s++ {", index, condition)
}

func (b golang) forEach(index, list string) string {
	return fmt.Sprintf("for %s, %s := 0, %s; %[1]s < len(%[2]s); %[1]s++ {", index, b.items(index), list)
}

// items names a loop's own copy of its slice, which spares it a bounds check. No other variable has an underscore.
func (golang) items(index string) string { return "list_" + index }

func (b golang) item(_, index string) string { return b.items(index) + "[" + index + "]" }

func (b golang) unary(op string, n size, x string) string {
	return choose(op == "^", "(^"+x+")", b.cLike.unary(op, n, x))
}

func (golang) binary(o operation) string {
	if o.stream != "" {
		return apply(o.name(), o.stream+".fail", o.path, o.x, o.y)
	}
	return o.infix(o.op)
}

func (golang) typeName(t valueType) string {
	return t.pick(t.integerName(), "bool", "float64", "[4]float64", "string", "[]byte")
}

func (golang) has(s slot, present bool) string { return only(!present, "!") + s.text + ".Present" }
func (golang) unwrap(s slot) string            { return s.text + only(s.nullable(), ".Value") }
func (golang) start(s slot, _ bool) string     { return only(s.nullable(), s.text+".Present = true") }

func (golang) store(s slot, value string) string {
	return assign(s.text, choose(s.nullable(), apply("Some", value), value))
}

func (b golang) memberType(m *member) string {
	name := only(m.list != nil, "[]") + itemType(b, m)
	return choose(m.nullable(), "Optional["+name+"]", name)
}

func (b golang) declare(g *generator) error {
	name := strings.ToLower(pascal(title(g.s)))
	if newNamespace(g.runtime.reserved)[name] {
		name += "packet"
	}
	if g.file.Package = cmp.Or(g.file.Package, name); g.file.Package != "main" {
		if err := g.checkPackage(g.file.Package); err != nil {
			return err
		}
	}
	for _, m := range g.enums() {
		g.line("\n// " + describeEnum(m) + "\nconst (")
		for _, label := range m.Enum {
			g.line(fmt.Sprintf("%s = %d", g.types.claim(pascal(m.Name+" "+label.Name)), label.Value))
		}
		g.line(")")
	}
	return nil
}

// methods empties a record but keeps its slices, so that decoding into it again does not allocate.
func (b golang) methods(g *generator, group *member) {
	if !group.needsReset() || group.plainGroup() && group != g.root && !holdsSlices(group) {
		return
	}
	g.block("\nfunc (p *"+group.typeName+") reset() {", func() {
		var kept []string
		for _, m := range group.members {
			value := g.slot("p", m).get()
			switch {
			case m.grows():
				value += "[:0]"
			case m.Shape == schema.Group && holdsSlices(m):
				g.do(value + ".reset()")
			default:
				continue
			}
			if m.nullable() {
				value = b.memberType(m) + "{Value: " + value + "}"
			}
			kept = append(kept, m.name+": "+value)
		}
		g.line("*p = " + group.typeName + "{" + strings.Join(kept, ", ") + "}")
	})
}

func holdsSlices(group *member) bool { return slices.ContainsFunc(group.flatten(), (*member).grows) }
