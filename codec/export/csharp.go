package export

import (
	"cmp"
	"fmt"
	"strings"

	"bitlens/codec/schema"
)

var csharp = language{
	name: "cs", comment: "//", indent: "    ", depth: 3, ending: ";",
	keywords: `abstract as async await base bool break byte case catch char checked class const continue decimal default
		delegate do double else enum event explicit extern false finally fixed float for foreach goto if implicit in int
		interface internal is lock long namespace new null object operator out override params private protected public
		readonly ref return sbyte sealed short sizeof stackalloc static string struct switch this throw true try typeof
		uint ulong unchecked unsafe ushort using var virtual void volatile while ArgumentException Array BitConverter
		BitStream Codec Dictionary Encoding Exception HashSet IList List Math PacketException Reader StringBuilder System
		UTF8Encoding Writer`,
	inherited: "Equals Finalize GetHashCode GetType MemberwiseClone ReferenceEquals ToString Unresolved",
	member:    pascal, quote: quoteUTF16, declare: declareCSharp,
	callee: func(name string) string {
		at := strings.Index(name, ".") + 1
		return name[:at] + capitalize(name[at:])
	},
	forms: cForms(map[string]string{
		"boolType": "bool", "realType": "double", "stringType": "string", "bytesType": "byte[]",
		"uint8Type": "byte", "uint16Type": "ushort", "uint32Type": "uint", "uint64Type": "ulong",
		"int8Type": "sbyte", "int16Type": "short", "int32Type": "int", "int64Type": "long",
		"rotationType": "double[]", "listType": "List<$1>",

		"if": "if (#1)\n{", "else": "}\nelse\n{", "switch": "switch (#1)\n{", "case": "$1", "label": "case $1:",
		"betweenLabels": "\n", "default": "default:",
		"each":     "for (int $1 = 0; $1 < $2.Count; $1++)\n{",
		"times":    "for (long $1 = 0; $1 < $2; $1++)\n{",
		"untilEnd": "for (long $1 = 0; r.Left >= $2; $1++)\n{",
		"let":      "var $1 = #2", "alias": "var $1 = $2", "variable": "var $1 = #2", "integer": "long $1 = #2",
		"discard": "Math.Sign(#1)", "fail": "throw $1.Error($2, $3)", "r.position": "r.Position", "w.position": "w.Position",

		"cast": "($1)$2", "toCode": "(ulong)$1", "typedCode": "$1UL", "toInteger": "(long)$1", "fromCode": "(long)$1",
		"truth": "($1 ? 1L : 0L)", "setBit": "$1 |= $2",
		"bitAnd": "($1 & $2)", "bitOr": "($1 | $2)", "bitXor": "($1 ^ $2)", "complement": "(~$1)",
		"divideByConstant": "($1 / $2)", "remainderByConstant": "($1 % $2)",
		"shiftLeftByConstant": "($1 << $2)", "shiftRightByConstant": "($1 >> $2)",

		"present": "($1 != null)", "absent": "($1 == null)", "unwrap": "$1", "unwrapScalar": "$1.Value",
		"given": "$1", "givenNullable": "($1 ?? $2)", "storeNullable": "$1 = #2",
		"append": "$1.Add(#2)", "appendGroup": "var $3 = new $2();\n$1.Add($3)", "reset": "",
		"startList": "", "startNullableList": "$1 = new $2()", "startGroup": "", "startNullableGroup": "$1 = new $2()",
		"startMerge": "", "startNullableMerge": "$1 = $1 ?? new $2()",
		"listLength": "$1.Count", "byteLength": "$1.Length", "textLength": "Utf8($1).Length",
		"refill": "r.Bytes($1, #2)", "r.bytesLeft": "r.Left / 8", "countUnresolved": "p.Unresolved++",

		"changes": `/// <summary>
/// Returns now without the fields that need not be sent, and says whether there is anything
/// to send. held is each state that the receiver may be in, the newest last; with none,
/// everything is sent. A field is sent when, for any of them, it is more than its
/// threshold away and would decode differently. Lists are always sent.
/// </summary>
public static $1 Changes($1 now, IList<$1> held, out bool changed)
{
    var send = new $1();
    changed = held.Count == 0;`,
		"newRotations": "var $1 = new List<double[]>()", "rotationOf": "new double[] { $1 }",
		"eachHeld": "foreach (var $1 in $2)\n{", "returnChanges": "return send",
		"apply": `/// <summary>Brings a receiver's state up to date with a decoded record. They then share its lists.</summary>
public static void Apply($1 held, $1 update)
{`,
	}),
}

func declareCSharp(g *generator) error {
	// The ending keeps a schema named transform from hiding Unity's class.
	g.blanks["PACKAGE"] = cmp.Or(g.options.Package, strings.TrimSuffix(pascal(title(g.s)), "Protocol")+"Protocol")
	if g.options.Package != "" {
		if err := g.checkPackage(strings.Split(g.options.Package, ".")...); err != nil {
			return err
		}
	}
	g.depth = 1
	for _, group := range g.groups() {
		declareClass(g, group)
	}
	for _, f := range g.s.Fields {
		if f.Enum != nil {
			declareConstants(g, f)
		}
	}
	return nil
}

func declareClass(g *generator, group *schema.Field) {
	g.line(summary(capitalize(describeGroup(group))))
	g.block("public sealed class "+g.typeNames[group]+"\n{", func() {
		for _, f := range members(group) {
			memberType, initial := g.memberType(f), ""
			if !nullable(f) {
				initial = initialValue(g, f)
			} else if scalar(f) {
				memberType += "?"
			}
			g.line(summary(describe(f)) + "\npublic " + memberType + " " + g.names[f] + initial + ";")
		}
		if group == g.s.Root && g.hasHistory() {
			g.line(summary(describeUnresolved) + "\npublic int Unresolved;")
		}
	})
	g.line("")
}

// initialValue keeps a member that is always sent from being null.
func initialValue(g *generator, f *schema.Field) string {
	if f.Repeat != nil || f.Shape == schema.Group {
		return " = new " + g.memberType(f) + "()"
	}
	return map[string]string{"string": ` = ""`, "bytes": " = new byte[0]", "rotation": " = { 0, 0, 0, 1 }"}[kindOf(f)]
}

func declareConstants(g *generator, f *schema.Field) {
	name := g.types.claim(pascal(f.Name))
	g.line(summary("The named values of " + oneLine(f.Path) + "."))
	g.block("public static class "+name+"\n{", func() {
		taken := newNamespace(g.lang.inherited + " " + name)
		for _, label := range f.Enum {
			kind := "int" // a constant int converts to any type that holds it
			if label.Value != int64(int32(label.Value)) {
				kind = "long"
			}
			g.line(fmt.Sprintf("public const %s %s = %d;", kind, taken.claim(pascal(label.Name)), label.Value))
		}
	})
	g.line("")
}

func summary(text string) string {
	return "/// <summary>" + strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text) + "</summary>"
}
