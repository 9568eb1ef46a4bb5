package export

import (
	"cmp"
	"fmt"
	"strings"

	"bitlens/codec/schema"
)

// A dissector has no records: a member is the key of a Wireshark field, and to
// store a value is to show it. Variables live in a table, since a Lua function
// has room for only 200. Big integers are Wireshark's Int64 and UInt64.
type lua struct{ cLike }

func (lua) language() language {
	return language{name: "lua", comment: "--", indent: "  ", body: 1, doubles: true, dissects: true}
}

func (lua) fileName(title string) string             { return snake(title) + ".lua" }
func (lua) memberName(name string) string            { return snake(name) }
func (lua) callee(name string) string                { return strings.Replace(name, ".", ":", 1) }
func (lua) ifThen(condition string) string           { return "if " + bare(condition) + " then" }
func (lua) orElse() string                           { return "else" }
func (lua) end() string                              { return "end" }
func (lua) local(name string) string                 { return "v." + name }
func (lua) let(name, value string, _ bool) string    { return assign(name, value) }
func (lua) alias(_, _ string) string                 { return "" }
func (lua) cast(_ valueType, value string) string    { return value }
func (lua) widen(value string) string                { return apply("Int64.new", value) }
func (lua) narrow(value string) string               { return apply("", value) + ":tonumber()" }
func (b lua) member(_ string, m *member) string      { return b.quote(b.key(m)) }
func (lua) unwrap(s slot) string                     { return s.text }
func (lua) start(s slot, _ bool) string              { return only(s.list == nil, apply("r:open", s.text)) }
func (lua) addRecord(s slot, _, index string) string { return apply("r:open", s.text, index) }
func (lua) endGroup() string                         { return "r:close()" }

// These are for records, which a dissector neither declares nor reads.
func (lua) declaration(*member) string { return "" }
func (lua) doc(string) string          { return "" }
func (lua) forEach(_, _ string) string { return "" }
func (lua) has(slot, bool) string      { return "" }
func (lua) orZero(slot, string) string { return "" }
func (lua) push(_, _ string) string    { return "" }
func (lua) length(string, bool) string { return "" }

func (lua) quote(text string) string { return quoteUnits([]byte(text), `\%03d`) }

func (b lua) key(m *member) string {
	if m.parent.parent == nil {
		return m.parent.name + m.name
	}
	return b.key(m.parent) + "." + m.name
}

func (lua) countWhile(index, condition string) string {
	return "for " + index + " = 0, math.huge do\n  if not (" + condition + ") then break end"
}

func (lua) literal(v int64, n size) string {
	return choose(n == big, fmt.Sprintf("Int64.new(%d, %d)", uint32(v), uint64(v)>>32), fmt.Sprint(v))
}

func (b lua) codeLiteral(v uint64, n size) string {
	return only(n == big, "U") + b.literal(int64(v), n)
}

func (lua) unary(op string, n size, x string) string {
	switch {
	case op == "!":
		return "(not " + x + ")"
	case op == "^" && n == big:
		return apply("", x) + ":bnot()"
	}
	return "(-" + x + only(op == "^", " - 1") + ")"
}

func (lua) binary(o operation) string {
	switch o.op {
	case "/", "%", "<<", ">>":
		return apply(o.name()+only(o.size == big, "Big"), "r", cmp.Or(o.path, "nil"), o.x, o.y)
	case "&", "|", "^":
		if o.size == big {
			return apply("", o.x) + apply(":b"+strings.ToLower(o.name()[len("bit"):]), o.y)
		}
		return apply(o.name(), o.x, o.y)
	}
	return o.infix(strings.NewReplacer("!=", "~=", "&&", "and", "||", "or").Replace(o.op))
}

func (lua) typeName(t valueType) string {
	return t.pick(strings.ToUpper(t.integerName()), "BOOLEAN", "DOUBLE", "NONE", "STRING", "BYTES")
}

// fieldType is a member's type in Wireshark, where a big integer always has 64 bits.
func (b lua) fieldType(m *member) string {
	t := m.valueType()
	if n, _ := m.Coding.(schema.Integer); t.size == big {
		t.bits, t.signed = 64, n.Signed || n.Offset != 0
	}
	return cmp.Or(b.typeName(t), "NONE")
}

func (lua) store(s slot, value string) string {
	if t := s.valueType(); t.bits == 64 && t.size != big {
		value = apply(only(!t.signed, "U")+"Int64.new", value)
	}
	return apply("r:show", s.text, value)
}

func (b lua) declare(g *generator) error {
	// The prefix keeps a schema named rtp from clashing with Wireshark's own dissector.
	g.file.Package, g.file.Title = "bitlens_"+snake(title(g.s)), b.quote(title(g.s)+" (bitlens)")
	for _, m := range g.all {
		declare := func(suffix, label, kind, labels, description string) {
			g.line(apply("field", b.quote(b.key(m)+suffix), b.quote(m.Name+label), "ftypes."+kind, labels, b.quote(description)))
		}
		if m.name != "" {
			declare("", "", b.fieldType(m), b.valueStrings(m), describe(m))
		}
		if m.relative() {
			declare(".difference", " difference", "INT64", "nil", "In codes, from the same entity in the baseline packet.")
			declare(".baseline", " baseline", "UINT64", "nil", "The sequence number of the baseline packet.")
		}
		if m.Holds == schema.Rotations {
			for _, axis := range []string{".x", ".y", ".z", ".w"} {
				declare(axis, axis, "DOUBLE", "nil", "One component.")
			}
		}
	}
	return nil
}

func (b lua) valueStrings(m *member) string {
	if m.Enum == nil {
		return "nil"
	}
	if m.Holds == schema.Booleans {
		return fmt.Sprintf("{%s, %s}", b.quote(cmp.Or(m.Label(1), "True")), b.quote(cmp.Or(m.Label(0), "False")))
	}
	var labels []string
	for _, label := range m.Enum {
		labels = append(labels, fmt.Sprintf("[%d] = %s", label.Value, b.quote(label.Name)))
	}
	return "{" + strings.Join(labels, ", ") + "}"
}
