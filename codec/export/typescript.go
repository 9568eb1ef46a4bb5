package export

import (
	"fmt"
	"strings"

	"bitlens/codec/schema"
)

type typescript struct {
	cLike
	es2015 bool
}

func (typescript) language() language {
	return language{name: "ts", comment: "//", indent: "  ", ending: ";", body: 1, doubles: true, throws: true}
}

func (typescript) fileName(title string) string          { return snake(title) + ".ts" }
func (typescript) memberName(name string) string         { return camel(name) }
func (typescript) quote(text string) string              { return quoteUTF16(text) }
func (b typescript) alias(name, record string) string    { return b.let(name, record, false) }
func (b typescript) literal(v int64, n size) string      { return b.digits(fmt.Sprint(v), n) }
func (b typescript) codeLiteral(v uint64, n size) string { return b.digits(fmt.Sprint(v), n) }
func (typescript) cast(_ valueType, value string) string { return value }
func (typescript) widen(value string) string             { return apply("BigInt", value) }
func (typescript) narrow(value string) string            { return apply("Number", value) }
func (typescript) orZero(s slot, zero string) string     { return "(" + s.text + " ?? " + zero + ")" }
func (typescript) push(list, value string) string        { return apply(list+".push", value) }
func (typescript) item(list, index string) string        { return list + "[" + index + "]!" }
func (typescript) length(value string, _ bool) string    { return value + ".length" }

// A derived member may be left out even where it is always sent.
func (typescript) unwrap(s slot) string { return s.text + only(s.Derived() && !s.nullable(), "!") }

func (b typescript) digits(text string, n size) string {
	return choose(n == big, choose(b.es2015, `BigInt("`+text+`")`, text+"n"), text)
}

func (typescript) countWhile(index, condition string) string {
	return fmt.Sprintf("for (let %s = 0; %s; %[1]s++) {", index, condition)
}

func (b typescript) forEach(index, list string) string {
	return b.countWhile(index, index+" < "+list+".length")
}

func (typescript) let(name, value string, mutable bool) string {
	return choose(mutable, "let ", "const ") + name + " = " + value
}

// The compiler remembers the outcome of a test, and refuses a second one that it can foresee.
func (typescript) again(variable string, n size) string {
	return apply(choose(n == big, "BigInt", "Number"), variable)
}

func (b typescript) unary(op string, n size, x string) string {
	switch {
	case op == "^" && n != big:
		return "(-" + x + " - 1)"
	case op == "-" && n == big:
		return "BigInt.asIntN(64, -" + x + ")"
	}
	return b.cLike.unary(op, n, x)
}

func (typescript) binary(o operation) string {
	switch long := o.size == big; {
	case o.stream != "":
		return apply(o.name()+only(long, "Big"), o.stream, o.path, o.x, o.y)
	case o.op == "==" || o.op == "!=":
		return o.infix(o.op + "=")
	case long && (o.op == "+" || o.op == "-" || o.op == "*" || o.op == "<<"):
		return apply("BigInt.asIntN", "64", o.infix(o.op))
	case long:
	case o.op == "/":
		return "Math.trunc" + o.infix("/")
	case o.op == "<<":
		return o.infix("* 2 **")
	case o.op == ">>":
		return "Math.floor" + o.infix("/ 2 **")
	case o.size != small && (o.op == "&" || o.op == "|" || o.op == "^"):
		return apply(o.name(), o.x, o.y)
	}
	return o.infix(o.op)
}

func (typescript) typeName(t valueType) string {
	return t.pick(choose(t.size == big, "bigint", "number"), "boolean", "number", "Rotation", "string", "Uint8Array")
}

func (typescript) has(s slot, present bool) string {
	return "(" + s.text + choose(present, " !== ", " === ") + "undefined)"
}

func (typescript) store(s slot, value string) string {
	return assign(s.text, value+only(s.Shape == schema.Computed && s.size != big, " + 0")) // never negative zero
}

func (typescript) start(s slot, merge bool) string {
	if s.list != nil {
		return assign(s.text, "[]")
	}
	return assign(s.text, only(merge, s.text+" ?? ")+"({} as "+s.typeName+")")
}

func (b typescript) addRecord(s slot, local, _ string) string {
	return b.let(local, "{} as "+s.typeName+";\n", false) + b.push(s.text, local)
}

func (b typescript) declaration(m *member) string {
	return m.name + only(m.nullable() || m.Derived(), "?") + ": " + itemType(b, m) + only(m.list != nil, "[]") + ";"
}

func (b typescript) declare(g *generator) error {
	for _, m := range g.enums() {
		g.indented("\n"+b.doc(describeEnum(m))+"\nexport const "+g.types.claim(pascal(m.Name))+" = {", func() {
			taken := namespace{}
			for _, label := range m.Enum {
				g.line(taken.claim(camel(label.Name)) + ": " + b.literal(label.Value, m.size) + ",")
			}
		})
		g.line("} as const;")
	}
	return nil
}

// doc keeps text from ending the comment, or from being read as a tag.
func (typescript) doc(text string) string {
	return "/** " + strings.NewReplacer("*/", `*\/`, "@", "(at)").Replace(text) + " */"
}
