package schema_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"bitlens/assets"
	"bitlens/codec/schema"
)

func parse(t testing.TB, text string) *schema.Schema {
	t.Helper()
	s, err := schema.Parse("game.yaml", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return s
}

func preset(t testing.TB, name string) *schema.Schema {
	text, _ := assets.Preset(name)
	return parse(t, string(text))
}

func unhex(t testing.TB, text string) []byte {
	t.Helper()
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func encode(s *schema.Schema, h *schema.History, values string) ([]byte, error) {
	var p schema.Packet
	if _, err := p.ReadJSON(s, []byte(values)); err != nil {
		return nil, err
	}
	return s.Encode(&p, h)
}

func lines(t *testing.T, name string) []string {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(data)), "\n")
}

func TestPresetsMatchOtherEncodersBothWays(t *testing.T) {
	type values struct{ Entities []map[string]float64 }
	for _, name := range []string{"snapshot", "transform", "velocity-split", "velocity-polar"} {
		s, packets := preset(t, name), lines(t, name+".hex")
		for i, line := range lines(t, name+".jsonl") {
			want := unhex(t, packets[i])
			if got, err := encode(s, nil, line); !bytes.Equal(got, want) {
				t.Errorf("%s line %d: wrote %x, want %x (%v)", name, i+1, got, want, err)
			}
			var p schema.Packet
			var given, read values
			if s.Decode(&p, want) != nil || json.Unmarshal([]byte(line), &given) != nil || json.Unmarshal(p.AppendJSON(nil), &read) != nil {
				t.Fatalf("%s line %d does not decode", name, i+1)
			}
			for j, record := range given.Entities {
				for key, v := range record {
					f, _ := s.Find(key)
					got, ok := read.Entities[j][key]
					off := got - max(f.Min, min(v, f.Max))
					if f.Period != 0 {
						off = math.Remainder(got-v, f.Period)
					}
					if !ok || math.Abs(off) > f.WorstError+1e-3 {
						t.Errorf("%s line %d: %s is %v, want about %v", name, i+1, key, got, v)
					}
				}
			}
		}
	}
}

func TestLayoutsBothWays(t *testing.T) {
	for _, c := range []struct{ name, text, hex, values string }{
		{"kaitai", `fields: [{name: a, type: uint, bits: 8}, {name: b, type: uint, bits: 8}, {name: c, type: uint, bits: 1}, {name: d, type: uint, bits: 3},
  {name: e, type: uint, bits: 4}, {name: f, type: uint, bits: 10}, {name: g, type: uint, bits: 3}, {name: h, type: uint, bits: 11}]`,
			"5041434b2d31", `{"a":80,"b":65,"c":1,"d":1,"e":4,"f":331,"g":3,"h":393}`},
		{"heading", `fields: [{name: h, type: signed_decimal, wrap: 360}]`, "cd09", `{"h":-9.77}`},
		{"decimals keep their order", "bit_order: msb\nfields: [{name: v, type: split_decimal}]", "8032", `{"v":-127.5}`},
		{"endian", "bit_order: msb\nfields: [{name: a, type: uint, bits: 4}, {name: b, type: uint, bits: 16, endian: little}]", "f34120", `{"a":15,"b":4660}`},
		{"whole words", `fields: [{name: a, type: uint, bits: 64}, {name: b, type: int, bits: 64}]`,
			"ffffffffffffffff 0000000000000080", `{"a":18446744073709551615,"b":-9223372036854775808}`},
		{"optional", `fields: [{name: a, type: uint, bits: 3, optional: true}, {name: b, type: uint, bits: 3, optional: true}]`, "16", `{"b":5}`},
		{"keywords", `fields: [{name: type, type: int, bits: 8}, {name: range, type: uint, bits: 8, if: type<-1}]`, "fe07", `{"type":-2,"range":7}`},
		{"switch", `fields: [{name: k, type: uint, bits: 8, enum: [a, b]}, {name: m, switch: k, cases: {a: [{name: v, type: bool}], b: [{name: v, type: uint, bits: 8}]}}]`,
			"0101", `{"k":1,"m":{"v":1}}`},
		{"strings", `fields: [{name: a, type: string, terminator: 0}, {name: b, type: string, size: 2}, {name: c, type: bytes, size: end}]`,
			"1b4100 ff41 beef", `{"a":"\u001bA","b":{"hex":"ff41"},"c":"beef"}`},
		{"header count", `fields: [{name: h, fields: [{name: n, type: uint, bits: 8}]}, {name: v, type: uint, bits: 8, repeat: h.n}]`, "020304", `{"h":{"n":2},"v":[3,4]}`},
		{"pad_to", "pad_to: 32\nfields: [{name: v, type: uint, bits: 40, repeat: end}]", "0100000000 000000", `{"v":[1]}`},
		{"mirror position", `fields: [{name: x, type: fixed, step: 0.1, varint: mirror}]`, "d2", `{"x":10.5}`},
		{"infinity", `fields: [{name: x, type: float, bits: 16}]`, "00fc", `{"x":"-Inf"}`},
		{"unity", `fields: [{name: rotation, type: quaternion, dialect: unity}]`, "000000c0", `{"rotation":[0,0,0,1]}`},
		{"serialize", `fields: [{name: a, type: uint, bits: 4}, {name: b, type: uint, bits: 11}, {name: c, type: uint, bits: 24}, {name: d, type: uint, bits: 32},
  {name: e, type: int, min: -100, max: 100}, {name: f, type: int, min: -2147483648, max: 2147483647}, {name: g, type: bool}, {name: h, type: float, bits: 32},
  {name: i, type: quantized, min: 0, max: 10, resolution: 0.01}, {name: j, type: float, bits: 64}, {name: k, type: uint, bits: 8}, {name: l, type: uint, bits: 16},
  {name: m, type: uint, bits: 32}, {name: n, type: uint, bits: 64}, {name: rest, type: uint, bits: 6}]`,
			"5ddaf7e6d577df56ef9f751952bcda0f4940f455555555555555fffcd148e059d148c07bf36ae259d14884b706"[:86],
			`{"a":13,"b":1445,"c":11259375,"d":3735928559,"e":-37,"f":-123456789,"g":true,"h":3.141592502593994,"i":5,"j":0.3333333333333333,` +
				`"k":127,"l":4660,"m":305419896,"n":1311768467463790320,"rest":33}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, data := parse(t, c.text), unhex(t, c.hex)
			var p schema.Packet
			if err := s.Decode(&p, data); err != nil || string(p.AppendJSON(nil)) != c.values || p.Unread() != 0 {
				t.Errorf("read %s (%v, %d bits unread)", p.AppendJSON(nil), err, p.Unread())
			}
			if got, err := encode(s, nil, c.values); !bytes.Equal(got, data) {
				t.Errorf("wrote %x (%v)", got, err)
			}
		})
	}
}

func TestEncodeWorksOutCountsSizesAndConstants(t *testing.T) {
	s := parse(t, `fields:
  - {name: magic, type: uint, bits: 8, const: 0xab}
  - {name: length, type: varint}
  - name: body
    size: length
    fields:
      - {name: n, type: uint, bits: 8}
      - {name: text, type: string, size: n}`)
	got, err := encode(s, nil, `{"body":{"text":"`+strings.Repeat("a", 200)+`"}}`)
	if err != nil || !bytes.HasPrefix(got, unhex(t, "ab c901 c8 61")) || len(got) != 204 {
		t.Errorf("wrote %x (%v)", got, err)
	}
}

func TestEncodeRefusesWhatWouldBeLost(t *testing.T) {
	conditional := parse(t, `fields: [{name: a, type: bool}, {name: b, type: uint, bits: 8, if: a}, {name: n, type: uint, bits: 1}, {name: v, type: bool, repeat: n}]`)
	for _, c := range []struct {
		s            *schema.Schema
		values, want string
	}{
		{preset(t, "snapshot"), `{"entities":[{"id":256}]}`, "entities[0].id is 256; this field holds whole numbers from 0 to 255"},
		{preset(t, "snapshot"), `{"entities":[{"id":1.5}]}`, "whole numbers"},
		{preset(t, "snapshot"), `{"entities":[{"id":1,"x":"NaN"}]}`, "only a float"},
		{preset(t, "snapshot"), `{"entitys":[]}`, `did you mean "entities"`},
		{preset(t, "velocity-split"), `{"entities":[{"vx":1,"vy":1},{"vx":1}]}`, "entities[1].vy at bit 48: has no value"},
		{preset(t, "velocity-split"), `{"entities":[{"vx":129}]}`, "holds -128 to 128"},
		{conditional, `{"a":false,"b":1}`, "b at bit 1: has a value"},
		{conditional, `{"a":false,"v":[true,true]}`, "n at bit 1: would be 2"},
	} {
		if _, err := encode(c.s, nil, c.values); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.values, err, c.want)
		}
	}
	var p schema.Packet
	if clamped, _ := p.ReadJSON(preset(t, "transform"), []byte(`{"entities":[{"qx":5}]}`)); len(clamped) != 1 {
		t.Errorf("the clamp was reported as %q", clamped)
	}
}

func TestABadPacketNamesTheFieldAndKeepsWhatWasRead(t *testing.T) {
	const n = "{name: n, type: uint, bits: 32}"
	for _, c := range []struct{ fields, hex, want, values string }{
		{`{name: e, repeat: end, fields: [{name: x, type: uint, bits: 4}, {name: y, type: uint, bits: 12}]}`, "010002",
			"e[1].y at bit 20: needs 12 bits, 4 left", `{"e":[{"x":1,"y":0},{"x":2}]}`},
		{`{name: x, type: quantized, bits: 8, range: 1, exact_zero: true}`, "ff", "x at bit 0: code 255 is above the highest, 254", `{}`},
		{`{name: v, type: uint, bits: 8, const: 2}`, "03", "v at bit 0: is 3, and must be 2", `{}`},
		{`{name: v, type: varint}`, "8080", "v at bit 0: the varint does not end in the 16 bits left", `{}`},
		{n + `, {name: b, type: bytes, size: n}`, "ffffffff00", "b at bit 32: needs 4294967295 bytes, 1 left", `{"n":4294967295}`},
		{n + `, {name: c, type: computed, value: 1/n}`, "00000000", "c at bit 32: value: 1/n divides by zero", `{"n":0}`},
		{n + `, {name: m, switch: n, cases: {1: []}}`, "02000000", "m at bit 32: n is 2, which has no case; add one, or a default", `{"n":2}`},
		{n + `, {name: e, repeat: n, fields: [{name: c, type: computed, value: 1}]}`, "ffffffff", "e[4096] at bit 32: the packet is past the limit of 4096 records of no width", ""},
	} {
		var p schema.Packet
		err := parse(t, "fields: ["+c.fields+"]").Decode(&p, unhex(t, c.hex))
		if err == nil || err.Error() != c.want || c.values != "" && string(p.AppendJSON(nil)) != c.values {
			t.Errorf("got %v with %.80s, want %s", err, p.AppendJSON(nil), c.want)
		}
	}
}

func TestAWarmPacketDoesNotAllocate(t *testing.T) {
	s, data := preset(t, "transform"), unhex(t, strings.Join(lines(t, "transform.hex"), ""))
	var p schema.Packet
	if n := testing.AllocsPerRun(5, func() {
		if err := s.Decode(&p, data); err != nil {
			t.Fatal(err)
		}
		if again, _ := s.Encode(&p, nil); !bytes.Equal(again, data) {
			t.Fatalf("wrote %x", again)
		}
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
