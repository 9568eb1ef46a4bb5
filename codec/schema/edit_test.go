package schema_test

import (
	"strings"
	"testing"

	"bitlens/codec/schema"
)

func TestAnEditChangesOnlyItsOwnText(t *testing.T) {
	const (
		flow  = "# 位置\nfields:\n  - {name: \"é, bits: 1\", role: x, type: quantized, bits: 12, range: 1e3} # keep\n  - {name: y, type: quantized, bits: 12, range: 5}\n# end\n"
		block = "fields:\n  - range: 5   # metres\n    name: y\n    type: quantized\n    bits: 12 # keep\n"
		json  = "{\"fields\": [{\"name\":\"y\",\"type\":\"uint\",\"bits\":12}]}"
		merge = "fields:\n  - &axis {name: x, type: quantized, bits: 12, range: 5}\n  - {<<: *axis, name: y}\n"
		delta = "fields:\n  - {name: seq, type: uint, bits: 8}\n  - name: y\n    type: uint\n    bits: 9\n    relative: {baseline: seq - 1, bits: 4}\n"
	)
	for _, c := range []struct{ text, sets, old, new string }{
		{flow, "é, bits: 1.bits=9", "12, range: 1e3", "9, range: 1e3"},
		{flow, "y.optional=true;y.threshold=0.5", "range: 5}", "range: 5, optional: true, threshold: 0.5}"},
		{flow, "y.min=0", "range: 5}", "min: 0, max: 5}"},
		{flow, "y.min=10;y.max=20;y.range=7", "range: 5}", "range: 7}"},
		{flow, "y.type=angle", "quantized, bits: 12, range: 5}", "angle, bits: 12}"},
		{flow, "y.if=!true", "range: 5}", `range: 5, if: "!true"}`},
		{flow, "bit_order=msb", "fields:", "bit_order: msb\nfields:"},
		{flow, "fields.add={name: z, type: bool}", "# end", "# end\n  - {name: z, type: bool}"},
		{block, "y.bits=7", "12 #", "7 #"},
		{block, "y.max=9", "range: 5   # metres\n    name: y\n    type: quantized\n    bits: 12 # keep",
			"# metres\n    name: y\n    type: quantized\n    bits: 12 # keep\n    max: 9\n    min: -5"},
		{json, "y.bits=16;y.endian=big", "12}", `16, "endian": "big"}`},
		{json, "fields.add={name: z, type: bool}", "12}", "12}, {name: z, type: bool}"},
		{merge, "y.bits=3", "name: y}", "name: y, bits: 3}"},
		{merge, "y.min=0", "name: y}", "name: y, min: 0, max: 5, range: null}"},
		{delta, "y.relative.bits=6", "bits: 4", "bits: 6"},
	} {
		for _, save := range []func(string) string{
			func(text string) string { return text },
			func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			var edits []schema.Edit
			for set := range strings.SplitSeq(c.sets, ";") {
				edit, _ := schema.ParseEdit(set)
				edits = append(edits, edit)
			}
			got, err := parse(t, save(c.text)).Apply(edits...)
			if want := save(strings.Replace(c.text, c.old, c.new, 1)); err != nil {
				t.Errorf("%s: %v", c.sets, err)
			} else if string(got.Text()) != want {
				t.Errorf("%s: got\n%s\nwant\n%s", c.sets, got.Text(), want)
			}
		}
	}
}

func TestABadEditSaysWhy(t *testing.T) {
	for path, want := range map[string]string{
		"x.bits": "bits is 99", "xx.bits": `did you mean "x"`, "x.bitz": `did you mean "bits"`, "bits": "FIELD.KEY",
	} {
		if _, err := preset(t, "snapshot").Apply(schema.Edit{Path: path, Value: "99"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func BenchmarkApply(b *testing.B) {
	s := preset(b, "delta")
	b.ReportAllocs()
	for b.Loop() {
		if _, err := s.Apply(schema.Edit{Path: "x.bits", Value: "9"}); err != nil {
			b.Fatal(err)
		}
	}
}
