package export

import (
	"fmt"
	"strings"

	"bitlens/codec/schema"
)

var typescript = language{
	name: "ts", comment: "//", indent: "  ", depth: 1, ending: ";", doubles: true,
	keywords: `arguments as async await break case catch class const continue debugger declare default delete do else
		enum eval export exports extends false finally for function if implements import in instanceof interface let
		module new null package private protected public require return static super switch this throw true try
		typeof undefined var void while with yield Array ArrayBuffer ArrayLike BigInt DataView Error Infinity Map Math NaN
		Number Object Set String Uint8Array Code Note Rotation Snapshot`,
	inherited: `constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf unresolved`,
	member:    camel, callee: same, quote: quoteUTF16, declare: declareTypeScript,
	forms: cForms(map[string]string{
		"boolType": "boolean", "realType": "number", "stringType": "string", "bytesType": "Uint8Array",
		"rotationType": "Rotation", "listType": "$1[]",

		"if": "if (#1) {", "switch": "switch (#1) {", "case": "$1", "label": "case $1:", "betweenLabels": "\n",
		"default":  "default:",
		"each":     "for (let $1 = 0; $1 < $2.length; $1++) {",
		"times":    "for (let $1 = 0; $1 < $2; $1++) {",
		"untilEnd": "for (let $1 = 0; r.left() >= $2; $1++) {",
		"let":      "const $1 = #2", "alias": "const $1 = $2", "variable": "let $1 = #2", "integer": "let $1 = #2",
		"discard": "void $1", "fail": "throw $1.error($2, $3)",

		"cast": "$2", "toCode": "$1", "typedCode": "$1", "toInteger": "$1", "fromCode": "$1",
		"computed": "$1 + 0", // never negative zero
		"==":       "($1 === $2)", "!=": "($1 !== $2)", "truth": "Number(#1)", "again": "Number(#1)",
		"bitAnd32": "($1 & $2)", "bitOr32": "($1 | $2)", "bitXor32": "($1 ^ $2)", "complement": "(-$1 - 1)",
		"setBit32": "$1 |= $2", "setBit": "$1 = bitOr($1, $2)",
		"divideByConstant": "Math.trunc($1 / $2)", "remainderByConstant": "($1 % $2)",
		"shiftLeftByConstant": "($1 * 2 ** $2)", "shiftRightByConstant": "Math.floor($1 / 2 ** $2)",

		"literalBig": "$1n", "codeLiteralBig": "$1n", "widen": "BigInt(#1)", "amountBig": "Number(#1)",
		"realBig": "Number(#1)", "truthBig": "BigInt(#1)", "againBig": "BigInt(#1)", "computedBig": "$1",
		"fromCodeBig": "BigInt.asIntN(64, #1)", "signedBig": "BigInt.asIntN($2, #1)",
		"+Big": "BigInt.asIntN(64, $1 + $2)", "-Big": "BigInt.asIntN(64, $1 - $2)", "*Big": "BigInt.asIntN(64, $1 * $2)",
		"negateBig": "BigInt.asIntN(64, -$1)", "complementBig": "(~$1)", "setBitBig": "$1 |= $2",
		"bitAndBig": "($1 & $2)", "bitOrBig": "($1 | $2)", "bitXorBig": "($1 ^ $2)", "divideByConstantBig": "($1 / $2)",
		"shiftLeftByConstantBig": "BigInt.asIntN(64, $1 << $2)", "shiftRightByConstantBig": "($1 >> $2)",

		"present": "($1 !== undefined)", "absent": "($1 === undefined)", "unwrap": "$1", "unwrapScalar": "$1",
		"given": "($1 ?? $2)", "givenNullable": "($1 ?? $2)", "storeNullable": "$1 = #2",
		"append": "$1.push(#2)", "appendGroup": "const $3 = {} as $2;\n$1.push($3)", "reset": "",
		"startList": "$1 = []", "startNullableList": "$1 = []",
		"startGroup": "$1 = {} as $2", "startNullableGroup": "$1 = {} as $2",
		"startMerge": "$1 = $1 ?? ({} as $2)", "startNullableMerge": "$1 = $1 ?? ({} as $2)",
		"listLength": "$1.length", "byteLength": "$1.length", "textLength": "utf8($1).length",
		"refill": "r.bytes($1, #2)", "countUnresolved": "p.unresolved = (p.unresolved ?? 0) + 1",

		"changes": `/**
 * Returns now without the fields that need not be sent, and whether there is anything to
 * send. held is each state that the receiver may be in, the newest last; with none,
 * everything is sent. A field is sent when, for any of them, it is more than its
 * threshold away and would decode differently. Lists are always sent.
 */
export function changesOf$1(now: $1, held: readonly $1[]): { send: $1; changed: boolean } {
  const send = {} as $1;
  let changed = held.length === 0;`,
		"newRotations": "const $1: Rotation[] = []", "rotationOf": "[$1]",
		"eachHeld": "for (const $1 of $2) {", "returnChanges": "return { send, changed }",
		"apply": `/** Brings a receiver's state up to date with a decoded record. They then share its arrays. */
export function applyTo$1(held: $1, update: $1): void {`,
	}, integerTypes("number", "bigint")),
}

// integerTypes gives every kind of integer one type, and another when it is big.
func integerTypes(ordinary, long string) map[string]string {
	forms := map[string]string{}
	for kind := range strings.FieldsSeq("uint8 uint16 uint32 uint64 int8 int16 int32 int64") {
		forms[kind+"Type"], forms[kind+"TypeBig"] = ordinary, long
	}
	return forms
}

func declareTypeScript(g *generator) error {
	for _, group := range g.groups() {
		declareInterface(g, group)
	}
	for _, f := range g.s.Fields {
		g.set("ROTATION", f.Shape == schema.Rotation)
		if column, id := f.Column(); column >= 0 {
			g.set("BIGHISTORY", g.sizeOf(f) == big || id != nil && g.sizeOf(id) == big)
		}
		if f.Enum == nil {
			continue
		}
		g.line(jsDoc("The named values of " + oneLine(f.Path) + "."))
		g.indented("export const "+g.types.claim(pascal(f.Name))+" = {", func() {
			taken := namespace{}
			for _, label := range f.Enum {
				g.line(fmt.Sprintf("%s: %s,", taken.claim(camel(label.Name)), g.literal(label.Value, g.sizeOf(f))))
			}
		})
		g.line("} as const;\n")
	}
	return nil
}

func declareInterface(g *generator, group *schema.Field) {
	g.line(jsDoc(capitalize(describeGroup(group))))
	g.block("export interface "+g.typeNames[group]+" {", func() {
		for _, f := range members(group) {
			name := g.names[f]
			if nullable(f) || derived(f) {
				name += "?"
			}
			g.line(jsDoc(describe(f)) + "\n" + name + ": " + g.memberType(f) + ";")
		}
		if group == g.s.Root && g.hasHistory() {
			g.line(jsDoc(describeUnresolved) + "\nunresolved?: number;")
		}
	})
	g.line("")
}

// jsDoc keeps text from ending the comment, or from being read as a tag.
func jsDoc(text string) string {
	return "/** " + strings.NewReplacer("*/", `*\/`, "@", "(at)").Replace(text) + " */"
}
