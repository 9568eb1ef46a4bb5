package export

import (
	"fmt"
	"math/bits"
	"strings"

	"bitlens/codec/schema"
)

type csharp struct{ cLike }

func (csharp) language() language {
	return language{name: "cs", comment: "//", indent: "    ", ending: ";", body: 3, throws: true, reuses: true}
}

func (csharp) fileName(title string) string             { return pascal(title) + ".cs" }
func (csharp) memberName(name string) string            { return pascal(name) }
func (csharp) quote(text string) string                 { return quoteUTF16(text) }
func (csharp) ifThen(condition string) string           { return "if (" + bare(condition) + ")\n{" }
func (csharp) orElse() string                           { return "}\nelse\n{" }
func (csharp) let(name, value string, _ bool) string    { return "var " + name + " = " + value }
func (b csharp) alias(name, record string) string       { return b.let(name, record, false) }
func (b csharp) cast(to valueType, value string) string { return "(" + b.typeName(to) + ")" + value }
func (csharp) length(value string, list bool) string {
	return value + choose(list, ".Count", ".Length")
}
func (csharp) push(list, value string) string { return apply(list+".Add", value) }

func (csharp) callee(name string) string {
	at := strings.Index(name, ".") + 1
	return name[:at] + capitalize(name[at:])
}

func (csharp) countWhile(index, condition string) string {
	return fmt.Sprintf("for (long %s = 0; %s; %[1]s++)\n{", index, condition)
}

func (csharp) forEach(index, list string) string {
	return fmt.Sprintf("for (int %s = 0; %[1]s < %s.Count; %[1]s++)\n{", index, list)
}

func (b csharp) binary(o operation) string {
	if o.stream != "" {
		return apply(b.callee(o.name()), o.stream, o.path, o.x, o.y)
	}
	return o.infix(o.op)
}

func (csharp) typeName(t valueType) string {
	integers := [...]string{"byte", "ushort", "uint", "ulong"}
	if t.signed {
		integers = [...]string{"sbyte", "short", "int", "long"}
	}
	return t.pick(integers[bits.Len(uint(t.bits/16))], "bool", "double", "double[]", "string", "byte[]")
}

func (csharp) has(s slot, present bool) string {
	return "(" + s.text + choose(present, " != ", " == ") + "null)"
}

// boxed tells a member that is a Nullable of a value type.
func (csharp) boxed(m *member) bool { return m.nullable() && m.list == nil && m.Coding != nil }

func (b csharp) unwrap(s slot) string { return s.text + only(b.boxed(s.member), ".Value") }

func (b csharp) orZero(s slot, _ string) string {
	return s.text + only(b.boxed(s.member), ".GetValueOrDefault()")
}

// spare spells an object of an earlier packet, or else a new one.
func (csharp) spare(class string) string {
	return "r.Spare<" + class + ">() ?? r.Own(new " + class + "())"
}

func (b csharp) start(s slot, merge bool) string {
	if merge {
		return only(s.nullable(), assign(s.text, s.text+" ?? new "+s.typeName+"()"))
	}
	return only(s.nullable(), assign(s.text, b.spare(b.memberType(s.member)))+";\n"+s.text+choose(s.list != nil, ".Clear()", ".reset()"))
}

func (b csharp) addRecord(s slot, local, _ string) string {
	return b.let(local, b.spare(s.typeName)+";\n", false) + b.push(s.text, local)
}

// methods empties a record that is being reused. No member starts in lower case.
func (csharp) methods(g *generator, group *member) {
	g.depth = 2
	g.block("internal void reset()\n{", func() {
		for _, m := range group.members {
			switch {
			case m.nullable():
				g.do(m.name + " = null")
			case m.list != nil || m.Shape == schema.Group:
				g.do(m.name + choose(m.list != nil, ".Clear()", ".reset()"))
			}
		}
	})
}

func (b csharp) memberType(m *member) string {
	if m.list != nil {
		return "List<" + itemType(b, m) + ">"
	}
	return itemType(b, m) + only(b.boxed(m), "?")
}

func (b csharp) declare(g *generator) error {
	if g.file.Package == "" { // the ending keeps a schema named transform from hiding Unity's class
		g.file.Package = strings.TrimSuffix(pascal(title(g.s)), "Protocol") + "Protocol"
	} else if err := g.checkPackage(strings.Split(g.file.Package, ".")...); err != nil {
		return err
	}
	g.depth = 1
	for _, m := range g.enums() {
		name := g.types.claim(pascal(m.Name))
		g.block("\n"+b.doc(describeEnum(m))+"\npublic static class "+name+"\n{", func() {
			taken := newNamespace(g.runtime.inherited + " " + name)
			for _, label := range m.Enum {
				kind := choose(label.Value == int64(int32(label.Value)), "int", "long") // a constant int converts to any type that holds it
				g.do(fmt.Sprintf("public const %s %s = %d", kind, taken.claim(pascal(label.Name)), label.Value))
			}
		})
	}
	return nil
}

// A member that is always sent is never null.
func (b csharp) declaration(m *member) string {
	initial := m.valueType().pick("", "", "", " = { 0, 0, 0, 1 }", ` = ""`, " = new byte[0]")
	if m.list != nil || m.Shape == schema.Group {
		initial = " = new " + b.memberType(m) + "()"
	}
	return "public " + b.memberType(m) + " " + m.name + only(!m.nullable(), initial) + ";"
}

func (csharp) doc(text string) string {
	return "/// <summary>" + strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text) + "</summary>"
}
