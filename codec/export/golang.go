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

// Go has no exceptions, so its reader and writer keep their first error and the walk runs on.
var golang = language{
	name: "go", comment: "//", indent: "\t", depth: 1, word: 56,
	keywords: `break case chan const continue default defer else fallthrough for func go goto if import
		interface map package range return select struct switch type var any append bool byte cap clear copy
		error false float32 float64 int int8 int16 int32 int64 len make max min new nil string true uint uint8
		uint16 uint32 uint64 main init binary fmt math`,
	inherited: "Encode Decode Changes Apply Unresolved",
	member:    func(name string) string { return initialisms(pascal(name)) },
	callee:    same, quote: strconv.Quote, declare: declareGo, format: format.Source,
	forms: cForms(map[string]string{
		"boolType": "bool", "realType": "float64", "stringType": "string", "bytesType": "[]byte",
		"uint8Type": "uint8", "uint16Type": "uint16", "uint32Type": "uint32", "uint64Type": "uint64",
		"int8Type": "int8", "int16Type": "int16", "int32Type": "int32", "int64Type": "int64",
		"rotationType": "[4]float64", "listType": "[]$1",

		"if": "if #1 {", "switch": "switch $1 {", "case": "case $1:", "label": "$1", "betweenLabels": ", ",
		"default": "default:", "endCase": "",
		"each":        "for $1 := range $2 {",
		"eachUnnamed": "for range $1 {",
		"times":       "for $1 := int64(0); $1 < $2 && r.err == nil; $1++ {",
		"untilEnd":    "for $1 := 0; r.left() >= $2; $1++ {",
		"let":         "$1 := #2", "variable": "$1 := #2", "integer": "$1 := int64(#2)", "alias": "$1 := &$2",
		"discard": "_ = #1", "fail": "$1.fail($2, $3)",

		"cast": "$1(#2)", "toCode": "uint64(#1)", "typedCode": "uint64($1)", "real": "float64(#1)",
		"toInteger": "int64(#1)", "fromCode": "int64(#1)", "place": "int64($1)",
		"bitAnd": "($1 & $2)", "bitOr": "($1 | $2)", "bitXor": "($1 ^ $2)", "complement": "(^$1)", "setBit": "$1 |= $2",
		"divideByConstant": "($1 / $2)", "remainderByConstant": "($1 % $2)",
		"shiftLeftByConstant": "($1 << $2)", "shiftRightByConstant": "($1 >> $2)",
		"divide": "divide($1.fail, $2, #3, #4)", "remainder": "remainder($1.fail, $2, #3, #4)",
		"shiftLeft": "shiftLeft($1.fail, $2, #3, #4)", "shiftRight": "shiftRight($1.fail, $2, #3, #4)",
		"shiftDown": "$1>>$2", "lowBits": "($1&$2)", "shiftUp": "$1<<$2", "betweenCodes": " |\n",

		"present": "$1.Present", "absent": "!$1.Present", "unwrap": "$1.Value", "unwrapScalar": "$1.Value",
		"given": "$1", "givenNullable": "$1.Value", "storeNullable": "$1 = Some(#2)",
		"append": "$1 = append($1, #2)", "appendGroup": "$3 := grow(&$1)", "resize": "resize(&$1, $2)", "reset": "$1.reset()",
		"startList": "", "startGroup": "", "startMerge": "", "startNullableList": "$1.Present = true",
		"startNullableGroup": "$1.Present = true", "startNullableMerge": "$1.Present = true",
		"listLength": "int64(len($1))", "byteLength": "int64(len($1))", "textLength": "int64(len($1))",
		"utf8": "[]byte($1)", "sameBytes": "(string($1) == string($2))",
		"r.bytes": "r.bytes($1, #2, nil)", "refill": "r.bytes($1, #2, $3)", "countUnresolved": "p.Unresolved++",
		"quantizeFinite": "w.quantized($1, #2, $3, $4, $5)", "r.readBig": "r.readLong($1, $2)",

		"changes": `// Changes returns now without the fields that need not be sent, and whether there is
// anything to send. held is each state that the receiver may be in, the newest last;
// with none, everything is sent. A field is sent when, for any of them, it is more than
// its threshold away and would decode differently. Lists are always sent.
func (now *$1) Changes(held ...$1) (send $1, changed bool) {
changed = len(held) == 0`,
		"newRotations": "$1 := make([][4]float64, 0, 8)", "rotationOf": "[4]float64{$1}",
		"eachHeld": "for _, $1 := range $2 {", "returnChanges": "return send, changed",
		"apply": `// Apply brings a receiver's state up to date with a decoded record. They then share its slices.
func (held *$1) Apply(update *$1) {`,
	}),
}

func initialisms(name string) string {
	if stem, ok := strings.CutSuffix(name, "Id"); ok {
		return stem + "ID"
	}
	return name
}

func declareGo(g *generator) error {
	name := strings.ToLower(pascal(title(g.s)))
	if slices.Contains(strings.Fields(g.lang.keywords), name) {
		name += "packet"
	}
	g.blanks["PACKAGE"] = cmp.Or(g.options.Package, name)
	if g.options.Package != "main" {
		if err := g.checkPackage(g.blanks["PACKAGE"]); err != nil {
			return err
		}
	}
	for _, group := range g.groups() {
		declareGoStruct(g, group)
	}
	for _, f := range g.s.Fields {
		if f.Enum != nil {
			declareGoEnum(g, f)
		}
	}
	for _, group := range g.groups() {
		if needsReset(group) && (group == g.s.Root || group.Repeat != nil || holdsSlices(group)) {
			declareGoReset(g, group)
		}
	}
	return nil
}

func declareGoStruct(g *generator, group *schema.Field) {
	name := g.typeNames[group]
	g.block(fmt.Sprintf("// %s is %s\ntype %[1]s struct {", name, describeGroup(group)), func() {
		for _, f := range members(group) {
			memberType := g.memberType(f)
			if nullable(f) {
				memberType = "Optional[" + memberType + "]"
			}
			g.line("// " + describe(f) + "\n" + g.names[f] + " " + memberType)
		}
		if group == g.s.Root && g.hasHistory() {
			g.line("// " + describeUnresolved + "\nUnresolved int")
		}
	})
	g.line("")
}

func declareGoEnum(g *generator, f *schema.Field) {
	g.line("// The named values of " + oneLine(f.Path) + ".\nconst (")
	for _, label := range f.Enum {
		g.line(fmt.Sprintf("%s = %d", g.types.claim(pascal(f.Name+" "+label.Name)), label.Value))
	}
	g.line(")\n")
}

// declareGoReset empties a record but keeps its slices, so that decoding into it again does not allocate.
func declareGoReset(g *generator, group *schema.Field) {
	name := g.typeNames[group]
	g.block("func (p *"+name+") reset() {", func() {
		var kept []string
		for _, f := range members(group) {
			s := g.slot("p", f)
			value := s.value()
			switch {
			case f.Repeat != nil || f.Type == "bytes":
				value += "[:0]"
			case holdsSlices(f) && needsReset(f):
				g.do("reset", value)
			default:
				continue
			}
			if nullable(f) {
				value = "Optional[" + g.memberType(f) + "]{Value: " + value + "}"
			}
			kept = append(kept, g.names[f]+": "+value)
		}
		g.line("*p = " + name + "{" + strings.Join(kept, ", ") + "}")
	})
	g.line("")
}

func holdsSlices(f *schema.Field) bool {
	return f.Repeat != nil || f.Type == "bytes" || slices.ContainsFunc(f.Fields, holdsSlices)
}
