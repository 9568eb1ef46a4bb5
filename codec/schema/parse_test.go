package schema_test

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"bitlens/codec/schema"
)

func TestABadSchemaSaysWhereAndWhatToDo(t *testing.T) {
	for field, want := range map[string]string{
		"{name: x, type: quantized, bits: 40, range: 1}":                        "game.yaml:4: x: bits is 40; a quantized field takes 1 to 32",
		"{name: x, type: quantized, bits: 12.7, range: 1}":                      "a whole number",
		"{name: x, type: quantized, bits: 8, rnage: 1}":                         `did you mean "range"?`,
		"{name: x, type: quantised, bits: 8}":                                   `did you mean "quantized"?`,
		"{name: x, typ: uint, bits: 8}":                                         `did you mean "type"?`,
		"{name: x, type: quantized, bits: 8}":                                   "add range: 100",
		"{name: x, type: quantized, bits: 8, min: 0, max: 1, exact_zero: true}": "symmetric",
		"{name: x, type: quantized, bits: 8, range: .nan}":                      "write a number",
		"{name: x, type: bool, if: !a}":                                         "quote this expression",
		"{name: x, type: bool, if: a // 2}":                                     "comment",
		"{name: x, type: bool, if: a == 010}":                                   "leading zero",
		"{name: x, type: bool, if: x}":                                          "no earlier field",
		"{name: x, type: bool, mask_bit: 0}":                                    "earlier field of type mask",
		"{name: x, type: bool, threshold: 1}":                                   "optional: true",
		"{name: x, type: uint, bits: 7, repeat: end}":                           "pass for the padding",
		"{name: x, type: uint, bits: 12, endian: big}":                          "whole bytes",
		"{name: x, type: uint, bits: 8, relative: {baseline: a, bits: 3}}":      "named seq",
		"{name: a, type: bool}":                                                 "line 3 has a field of this name",
		"{name: x, type: bool":                                                  "not valid YAML",
		"name: x\n    type: bool\n    if:":                                      "game.yaml:6: x: if needs one value",
	} {
		text := "version: 1\nfields:\n  - {name: a, type: bool}\n  - " + field + "\n"
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			if _, err := schema.Parse("game.yaml", []byte(saved)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", field, err, want)
			}
		}
	}
}

func TestANoBreakSpaceIsNamedOnlyWhenItIsTheFault(t *testing.T) {
	for field, want := range map[string]string{
		"\u00a0\u00a0- {name: x, type: bool}": "game.yaml:4: this line has a no-break space (U+00A0)",
		"  -\u202f{name: x, type: bool}":      "game.yaml:4: this line has a no-break space (U+202F)",
		"  - {name: x,\u00a0type: bool}":      "game.yaml:4: this line has a no-break space",
		"  - {name: x, type: boal}":           `did you mean "bool"`,
	} {
		text := "about: at 20\u00a0Hz # note:\u00a0harmless\nfields:\n  - {name: a, type: bool}\n" + field + "\n"
		if _, err := schema.Parse("game.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", field, err, want)
		}
	}
}

func TestHugeSchemasAreRefusedCheaplyByTheirLimit(t *testing.T) {
	aliases := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 9; i++ {
		aliases += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	fields := "fields:\n"
	for i := range 4097 {
		fields += fmt.Sprintf("- {name: f%d, type: bool}\n", i)
	}
	uses := "types: {t: {type: uint, bits: 16, enum: [" + strings.Repeat("a, ", 4000) + "]}}\nfields:\n"
	for i := range 1000 {
		uses += fmt.Sprintf("- {name: f%d, type: t}\n", i)
	}
	expression := func(text string) string { return fmt.Sprintf("fields: [{name: c, type: computed, value: %q}]", text) }
	for name, text := range map[string]string{
		"size":             strings.Repeat("#", 1<<20),
		"brackets":         strings.Repeat("[", 20000) + strings.Repeat("]", 20000),
		"dashes":           strings.Repeat("- ", 20000),
		"aliases":          aliases,
		"fields":           fields,
		"uses of a type":   uses,
		"expression size":  expression(strings.Repeat("1+", 1000) + "1"),
		"expression depth": expression(strings.Repeat("(", 100) + "1" + strings.Repeat(")", 100)),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := schema.Parse("game.yaml", []byte(text))
		runtime.ReadMemStats(&after)
		if used := (after.TotalAlloc - before.TotalAlloc) >> 20; err == nil || !strings.Contains(err.Error(), "limit") || used > 100 {
			t.Errorf("%s: %d MiB, %.200v", name, used, err)
		}
	}
}

func TestOnlyArithmeticOnNumbersIsConstant(t *testing.T) {
	for text, want := range map[string]bool{"1<<3 - 2": true, "a*0 + 6": false, "6 / 0": false} {
		s := parse(t, `fields: [{name: a, type: bool}, {name: b, type: computed, value: "`+text+`"}]`)
		if v, ok := s.Fields[1].Value.Constant(); ok != want || ok && v != 6 {
			t.Errorf("%s: got %d, %v", text, v, ok)
		}
	}
}

func TestAWideSchemaInBlockStyleIsWithinTheLimits(t *testing.T) {
	var text strings.Builder
	text.WriteString("fields:\n- name: kind\n  type: uint\n  bits: 12\n  enum:\n")
	for i := range 4096 {
		fmt.Fprintf(&text, "    %d: k%[1]d\n", i)
	}
	for i := range 1500 {
		fmt.Fprintf(&text, "- name: g%d\n  fields:\n  - &a%[1]d\n    \"name\": x # why\n    type: bool\n", i)
	}
	if s := parse(t, text.String()); len(s.Fields) != 3001 || len(s.Fields[0].Enum) != 4096 {
		t.Errorf("got %d fields", len(s.Fields))
	}
}

func TestEveryFaultIsReportedWithItsPlace(t *testing.T) {
	_, err := schema.Parse("game.yaml", []byte(`fields:
  - {name: count, type: uint, bits: 99}
  - name: players
    repeat: count
    fields:
      - {name: x, type: quantized, bits: 8, rnage: 1}
      - {name: y, type: flaot}
`))
	var got schema.Errors
	errors.As(err, &got)
	want := schema.Errors{ // the repeat is faulty only because its count is
		{File: "game.yaml", Line: 2, Column: 31, Path: "count", Message: "bits is 99", Hint: "a uint field takes 1 to 64"},
		{File: "game.yaml", Line: 6, Column: 45, Path: "players.x", Message: `a quantized field has no key "rnage"`, Hint: `did you mean "range"?`},
		{File: "game.yaml", Line: 7, Column: 19, Path: "players.y", Message: `there is no type "flaot"`, Hint: `did you mean "float"?`},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got\n%v", err)
	}
}

func TestUTF16IsReadByItsMarkAndSavedAgain(t *testing.T) {
	save := func(bits int, mark unicode.BOMPolicy) []byte {
		text, _ := unicode.UTF16(unicode.BigEndian, mark).NewEncoder().Bytes(fmt.Appendf(nil, "fields: [{name: é, type: uint, bits: %d}]", bits))
		return text
	}
	s, err := parse(t, string(save(3, unicode.UseBOM))).Apply(schema.Edit{Path: "é.bits", Value: "5"})
	if err != nil || string(s.Text()) != string(save(5, unicode.UseBOM)) {
		t.Errorf("got %v", err)
	}
	if _, err := schema.Parse("game.yaml", save(3, unicode.IgnoreBOM)); err == nil || !strings.Contains(err.Error(), "save it as UTF-8") {
		t.Errorf("with no mark, got %v", err)
	}
}
