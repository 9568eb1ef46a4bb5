package document

import (
	"maps"
	"strings"
	"testing"

	"bitlens/codec/schema"
)

const layout = `# mine
fields:
  - {name: n, type: uint, bits: 8} # how many
  - name: a
    type: uint
    bits: 16
  - {name: b, type: bytes, size: n}
`

func TestFieldsAreChangedInTheirOwnText(t *testing.T) {
	const n, a, b = "  - {name: n, type: uint, bits: 8} # how many\n", "  - name: a\n    type: uint\n    bits: 16\n", "  - {name: b, type: bytes, size: n}\n"
	for name, c := range map[string]struct {
		change func(d *Document, f []*schema.Field) error
		want   string // after the head, or part of the error
	}{
		"rename": {
			func(d *Document, f []*schema.Field) error { return d.Rename(f[0], "length") },
			"  - {name: length, type: uint, bits: 8} # how many\n" + a + "  - {name: b, type: bytes, size: length}\n",
		},
		"retype": {func(d *Document, f []*schema.Field) error { return d.Retype(f[1], "float", 16) }, n + strings.Replace(a, "uint", "float", 1) + b},
		"move":   {func(d *Document, f []*schema.Field) error { return d.Move(f[1], -1) }, a + n + b},
		"delete": {func(d *Document, f []*schema.Field) error { return d.Delete(f[1]) }, n + b},
		"repeat": {
			func(d *Document, f []*schema.Field) error { return d.Repeat(f[1], f[2], "rows", "n") },
			n + "  - name: rows\n    repeat: n\n    fields:\n      - name: a\n        type: uint\n        bits: 16\n    " + b,
		},
		"delete what is read": {func(d *Document, f []*schema.Field) error { return d.Delete(f[0]) }, `"n"`},
		"retype to no fit":    {func(d *Document, f []*schema.Field) error { return d.Retype(f[0], "float", 8) }, "cannot be read as float"},
		"move off the end":    {func(d *Document, f []*schema.Field) error { return d.Move(f[2], 1) }, "already at that end"},
	} {
		for _, end := range []string{"\n", "\r\n"} {
			text := strings.ReplaceAll(layout, "\n", end)
			d, err := Parse("game.yaml", []byte(text))
			if err != nil {
				t.Fatal(err)
			}
			if err = c.change(&d, d.Schema.Fields); err != nil && (!strings.Contains(err.Error(), c.want) || string(d.Text()) != text) {
				t.Errorf("%s: %v", name, err)
			} else if err == nil && string(d.Text()) != strings.ReplaceAll("# mine\nfields:\n"+c.want, "\n", end) {
				t.Errorf("%s gave\n%s", name, d.Text())
			}
		}
	}
}

func TestCompletionOffersWhatFitsThePlace(t *testing.T) {
	for before, want := range map[string]string{
		"bit":                          "bit_order: ",
		layout + "  - {name: c, ty":    "type: ",
		layout + "  - {type: qua":      "quantized|quaternion",
		layout + "  - name: c\n    th": "threshold: ",
		layout + "  - {repeat: ":       "a|b|end|n",
		layout + "  - {name: ty":       "",
		"# ty":                         "",
	} {
		if words, _ := Complete(before); strings.Join(words, "|") != want {
			t.Errorf("%q offers %q", strings.TrimPrefix(before, layout), words)
		}
	}
}

func TestFlagsComeBackAsTheyWereSaved(t *testing.T) {
	d, _ := Parse("game.yaml", []byte(layout))
	flags := map[string]string{"port": "7777", "filter": `src == "10.0.0.1:5" && n --port > 2`}
	if d.SetFlags(flags); !maps.Equal(d.Flags(), flags) || d.Broken != nil {
		t.Errorf("read %v from\n%s", d.Flags(), d.Text())
	}
	if d.SetFlags(nil); string(d.Text()) != layout {
		t.Errorf("without flags it is\n%s", d.Text())
	}
}
