package export

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"bitlens/codec/schema"
)

// A dissector has no records: a member is the key of a Wireshark field, and to
// store a value is to show it. Variables live in a table, since a Lua function
// has room for only 200. Big integers are Wireshark's Int64 and UInt64.
var lua = language{
	name: "lua", comment: "--", indent: "  ", depth: 1, doubles: true, dissects: true,
	keywords: "and break do else elseif end false for function goto if in local nil not or repeat return then true until while",
	member:   snake, quote: quoteLua, declare: declareLua,
	callee: func(name string) string { return strings.Replace(name, ".", ":", 1) },
	forms: cForms(integerTypes("", ""), map[string]string{
		"boolType": "", "realType": "", "stringType": "", "bytesType": "", "rotationType": "", "listType": "",
		"uint64Type": "UInt64.new", "int64Type": "Int64.new",

		"if": "if #1 then", "else": "else", "end": "end", "switch": "", "firstCase": "if $1 then", "case": "elseif $1 then",
		"label": "$2 == $1", "betweenLabels": " or ", "default": "else", "endCase": "",
		"times":    "for $1 = 0, $2 - 1 do",
		"untilEnd": "for $1 = 0, math.huge do\n  if r:left() < $2 then break end",
		"local":    "v.$1", "let": "$1 = #2", "integer": "$1 = #2", "alias": "", "fail": "r:fail($2, $3)",

		"cast": "$1(#2)", "fromCode": "$1", "computed": "Int64.new(#1)", "truth": "($1 and 1 or 0)",
		"!=": "($1 ~= $2)", "&&": "($1 and $2)", "||": "($1 or $2)", "!": "(not $1)", "complement": "(-$1 - 1)",

		"literalBig": "Int64.new($2, $3)", "codeLiteralBig": "UInt64.new($2, $3)", "widen": "Int64.new(#1)",
		"amountBig": "(#1):tonumber()", "fromCodeBig": "Int64.new(#1)", "truthBig": "Int64.new($1 and 1 or 0)",
		"bitAndBig": "(#1):band(#2)", "bitOrBig": "(#1):bor(#2)", "bitXorBig": "(#1):bxor(#2)",
		"complementBig": "(#1):bnot()", "computedBig": "$1",

		"member": "$2", "unwrap": "$1", "unwrapScalar": "$1", "reset": "", "refill": "r:bytes($1, #2)",
		"store": "r:show($1, #2)", "storeNullable": "r:show($1, #2)", "append": "r:show($1, #2)",
		"startList": "", "startNullableList": "", "startGroup": "r:open($1)", "startNullableGroup": "r:open($1)",
		"appendGroup": "r:open($1, $4)", "endGroup": "r:close()",
	}),
}

func quoteLua(text string) string {
	var literal strings.Builder
	for _, b := range []byte(text) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&literal, `\%03d`, b)
		} else {
			literal.WriteByte(b)
		}
	}
	return `"` + literal.String() + `"`
}

func declareLua(g *generator) error {
	// The prefix keeps a schema named rtp from clashing with Wireshark's own dissector.
	g.blanks["PROTOCOL"] = "bitlens_" + snake(title(g.s))
	g.blanks["TITLE"] = quoteLua(title(g.s) + " (bitlens)")
	if g.options.Port != 0 {
		g.blanks["PORT"] = strconv.Itoa(g.options.Port)
	}
	declareLuaFields(g, g.s.Root, "")
	return nil
}

func declareLuaFields(g *generator, group *schema.Field, prefix string) {
	for _, f := range members(group) {
		key := prefix + g.names[f]
		g.names[f] = quoteLua(key)
		declare := func(suffix, label, kind, labels, description string) {
			g.line(fmt.Sprintf("field(%s, %s, ftypes.%s, %s, %s)", quoteLua(key+suffix), quoteLua(f.Name+label), kind, labels, quoteLua(description)))
		}
		declare("", "", wiresharkType(g, f), valueStrings(f), describe(f))
		if f.Relative != nil {
			declare(".difference", " difference", "INT64", "nil", "In codes, from the same entity in the baseline packet.")
			declare(".baseline", " baseline", "UINT64", "nil", "The sequence number of the baseline packet.")
			g.blanks["SEQBITS"] = strconv.Itoa(g.s.Seq.Bits)
		}
		if f.Shape == schema.Rotation {
			for _, axis := range []string{".x", ".y", ".z", ".w"} {
				declare(axis, axis, "DOUBLE", "nil", "One component.")
			}
		}
		declareLuaFields(g, f, key+".")
	}
}

func wiresharkType(g *generator, f *schema.Field) string {
	n, integer := f.Coding.(schema.Integer)
	switch kind := kindOf(f); {
	case !integer || kind == "bool":
		return map[string]string{
			"group": "NONE", "rotation": "NONE", "bool": "BOOLEAN", "real": "DOUBLE", "string": "STRING", "bytes": "BYTES",
		}[kind]
	case g.sizeOf(f) != big:
		return strings.ToUpper(kind)
	case n.Signed || n.Offset != 0:
		return "INT64"
	}
	return "UINT64"
}

func valueStrings(f *schema.Field) string {
	if f.Enum == nil {
		return "nil"
	}
	if f.Type == "bool" {
		return fmt.Sprintf("{%s, %s}", quoteLua(cmp.Or(f.Label(1), "True")), quoteLua(cmp.Or(f.Label(0), "False")))
	}
	var labels []string
	for _, label := range f.Enum {
		labels = append(labels, fmt.Sprintf("[%d] = %s", label.Value, quoteLua(label.Name)))
	}
	return "{" + strings.Join(labels, ", ") + "}"
}
