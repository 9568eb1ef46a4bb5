package export

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"bitlens/codec/schema"
)

// cpp is C++17 without exceptions, so that like Go its streams keep their first error.
type cpp struct{ cLike }

func (cpp) language() language {
	return language{name: "cpp", comment: "//", indent: "  ", ending: ";", body: 1, words: true, sticky: true, reuses: true, snake: true}
}

func (cpp) fileName(title string) string         { return snake(title) + ".h" }
func (cpp) memberName(name string) string        { return snake(name) }
func (cpp) codeLiteral(v uint64, _ size) string  { return fmt.Sprint(v, "u") }
func (cpp) alias(name, record string) string     { return "auto& " + name + " = " + record }
func (cpp) has(s slot, present bool) string      { return only(!present, "!") + s.text + ".present" }
func (cpp) unwrap(s slot) string                 { return s.text + only(s.nullable(), ".value") }
func (b cpp) orZero(s slot, _ string) string     { return b.unwrap(s) }
func (cpp) start(s slot, _ bool) string          { return only(s.nullable(), s.text+".present = true") }
func (cpp) push(list, value string) string       { return apply(list+".push_back", value) }
func (b cpp) length(value string, _ bool) string { return b.cast(integerType, value+".size()") }
func (b cpp) addRecord(s slot, local, _ string) string {
	return b.alias(local, s.get()+".emplace_back()")
}

// Neither a comment nor a string may hold a trigraph.
func (cpp) doc(text string) string { return "// " + strings.ReplaceAll(text, "??", "? ? ") }
func (cpp) quote(text string) string {
	return strings.ReplaceAll(quoteUnits([]byte(text), `\%03o`), "?", `\?`)
}

func (cpp) callee(name string) string {
	return name + only(name == "signed" || name == "w.unsigned", "_")
}

func (b cpp) cast(to valueType, value string) string {
	return apply("static_cast<"+b.typeName(to)+">", value)
}

func (cpp) let(name, value string, mutable bool) string {
	return only(!mutable, "const ") + "auto " + name + " = " + value
}

func (cpp) literal(v int64, _ size) string {
	return choose(v == math.MinInt64, "INT64_MIN", fmt.Sprint(v))
}

func (cpp) countWhile(index, condition string) string {
	return fmt.Sprintf("for (int64_t %s = 0; %s; %[1]s++) {", index, condition)
}

func (cpp) forEach(index, list string) string {
	return fmt.Sprintf("for (size_t %s = 0, %[1]s_end = %s.size(); %[1]s < %[1]s_end; %[1]s++) {", index, list)
}

func (b cpp) unary(op string, n size, x string) string {
	if op == "-" && n == big {
		return b.binary(operation{op: op, size: n, x: "0", y: x})
	}
	return b.cLike.unary(op, n, x)
}

func (b cpp) binary(o operation) string {
	switch {
	case o.stream != "":
		return apply(o.name(), o.stream, o.path, o.x, o.y)
	case o.op == "<<" && !o.codes:
		return b.cast(integerType, apply("unsignedOf", o.x)+" << "+o.y)
	case o.size == big && (o.op == "+" || o.op == "-" || o.op == "*"):
		return b.cast(integerType, apply("unsignedOf", o.x)+" "+o.op+" "+apply("unsignedOf", o.y))
	}
	return o.infix(o.op)
}

func (cpp) typeName(t valueType) string {
	return t.pick(t.integerName()+"_t", "bool", "double", "Rotation", "std::string", "std::vector<uint8_t>")
}

func (b cpp) declaration(m *member) string {
	name := choose(m.list != nil, "std::vector<"+itemType(b, m)+">", itemType(b, m))
	if m.nullable() {
		return "Optional<" + name + "> " + m.name + ";"
	}
	return name + " " + m.name + choose(m.list == nil && m.Holds == schema.Rotations, "{0, 0, 0, 1};", "{};")
}

// methods empties a record but keeps its vectors' storage, so that decoding into it again does not allocate.
func (cpp) methods(g *generator, group *member) {
	g.depth = 1
	g.block("void reset() {", func() {
		for _, m := range group.members {
			switch value := m.name + only(m.nullable(), ".value"); {
			case g.wordOf(m) != nil && !m.nullable(): // decoding sets its length and all its values
			case m.grows():
				g.do(value + ".clear()")
			case m.Shape == schema.Group:
				g.do(value + ".reset()")
			case m.nullable():
				g.do(value + " = {}")
			}
			g.do(only(m.nullable(), m.name+".present = false"))
		}
	})
}

func (b cpp) declare(g *generator) error {
	g.file.Package = strings.ReplaceAll(g.file.Package, ".", "::")
	if g.file.Package == "" { // the ending keeps a schema named time from clashing with the function
		g.file.Package = strings.TrimSuffix(snake(title(g.s))+"_", "protocol_") + "protocol"
	} else if err := g.checkPackage(strings.Split(g.file.Package, "::")...); err != nil {
		return err
	}
	slices.Reverse(g.file.Records) // a type comes before those that hold it
	for i, line := range g.file.Header {
		g.file.Header[i] = b.doc(line + ".")[len("// "):] // a backslash must not end it
	}
	for _, m := range g.enums() {
		g.indented("\n"+b.doc(describeEnum(m))+"\nstruct "+g.types.claim(pascal(m.Name))+" {", func() {
			taken := newNamespace(g.runtime.reserved)
			for _, label := range m.Enum {
				kind := choose(label.Value == int64(int32(label.Value)), "int", "int64_t")
				g.do("static constexpr " + kind + " " + taken.claim(snake(label.Name)) + " = " + b.literal(label.Value, big))
			}
		})
		g.line("};")
	}
	return nil
}
