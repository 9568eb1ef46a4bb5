package schema_test

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"

	"bitlens/codec"
	"bitlens/codec/schema"
)

// packBits turns 0s and 1s into bytes, the first bit highest, and passes over spaces.
func packBits(text string) []byte {
	var w codec.Writer
	w.Reset(codec.MSB)
	for _, digit := range strings.ReplaceAll(text, " ", "") {
		w.Bool(digit == '1')
	}
	return w.Bytes()
}

const predicted = `bit_order: msb
fields:
  - {name: seq, type: uint, bits: 4}
  - {name: age, type: uint, bits: 4, classes: {"0": 1, "1": whole}}
  - {name: count, type: uint, bits: 2}
  - name: entities
    repeat: count
    fields:
      - {name: id, type: uint, bits: 4, classes: {"0": previous 1, "10": 8..11, "11": whole}}
      - {name: x, type: uint, min: 0, max: 99, relative: {baseline: seq - age},
         classes: {"0": prediction -1..0, "10": baseline -8..7, "110": previous 0, "111": whole}}`

func TestClassesGiveTheseBits(t *testing.T) {
	s := parse(t, predicted)
	var h schema.History
	for _, c := range []struct{ bits, values string }{
		{"0000 1 0000 11  0 111 1011010  0 110  10 01 111 0000101", `{"seq":0,"age":0,"count":3,"entities":[{"id":0,"x":90},{"id":1,"x":90},{"id":9,"x":5}]}`},
		{"0001 0 01  0 10 1101", `{"seq":1,"age":1,"count":1,"entities":[{"id":0,"x":95}]}`},
		// Two packets on at 5 a packet is 105, which wraps. Entity 1 was at rest in packet 1.
		{"0011 1 0010 10  0 0 1  0 0 0", `{"seq":3,"age":2,"count":2,"entities":[{"id":0,"x":5},{"id":1,"x":89}]}`},
		// Half of 10 is 5, and half of −1 is cut to 0.
		{"0100 0 10  0 0 1  0 0 1", `{"seq":4,"age":1,"count":2,"entities":[{"id":0,"x":10},{"id":1,"x":89}]}`},
	} {
		want := packBits(c.bits)
		if got, err := encode(s, &h, c.values); err != nil || string(got) != string(want) {
			t.Errorf("%s is %08b, with error %v; want %08b", c.values, got, err, want)
		}
		if got := resolved(t, s, &h, want); got != c.values {
			t.Errorf("%s reads as %s, want %s", c.bits, got, c.values)
		}
	}
}

func resolved(t *testing.T, s *schema.Schema, h *schema.History, data []byte) string {
	t.Helper()
	var p schema.Packet
	if err := s.Decode(&p, data); err != nil {
		return err.Error()
	} else if err := h.Resolve(&p); err != nil {
		return err.Error()
	}
	return string(p.AppendJSON(nil))
}

func TestAPredictionFromAMissingPacketIsUnresolved(t *testing.T) {
	s := parse(t, predicted)
	var h schema.History
	resolved(t, s, &h, packBits("0001 0 01  0 111 1011111")) // whole, but its own baseline was not captured
	if got, want := resolved(t, s, &h, packBits("0010 0 10  0 0 1  0 110")), `[{"id":0},{"id":1}]`; !strings.Contains(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAPrefixIsInWireOrderUnderEitherBitOrder(t *testing.T) {
	s := parse(t, `fields: [{name: n, type: uint, bits: 8, classes: {"110": 4..7, "111": whole}}]`)
	if got, err := encode(s, nil, `{"n":6}`); err != nil || got[0] != 0b10_011 {
		t.Errorf("6 is %08b, with error %v", got, err)
	}
	for data, want := range map[string]string{"\x00\x00\x00": "prefix of no class", "\x07": "needs 11 bits", "": "prefix of no class"} {
		if got := resolved(t, s, new(schema.History), []byte(data)); !strings.Contains(got, want) {
			t.Errorf("%q reads as %s", data, got)
		}
	}
}

func TestARotationDiffersOnlyWhileItsLargestComponentStays(t *testing.T) {
	for _, keys := range []string{`classes: {"1": baseline -2..1, "0": whole}, relative: {baseline: seq - 1}`, "relative: {baseline: seq - 1, bits: 2, flag: true}"} {
		s := parse(t, "bit_order: msb\nfields: [{name: seq, type: uint, bits: 2}, {name: rotation, type: quaternion, steps: 14, "+keys+"}]")
		var h schema.History
		for seq, c := range []struct{ q, bits string }{
			{"[0,0,0,1]", "00 0 11 0111 0111 0111"}, {"[0.1,0,-0.2,0.97]", "01 1 11 10 00"}, {"[-1,0,0,0]", "10 0 00 0111 0111 0111"},
		} {
			got, err := encode(s, &h, fmt.Sprintf(`{"seq":%d,"rotation":%s}`, seq, c.q))
			if err != nil || string(got) != string(packBits(c.bits)) {
				t.Fatalf("%s is %08b, with error %v; want %s", c.q, got, err, c.bits)
			}
			if text := resolved(t, s, &h, got); seq == 1 && !strings.Contains(text, "[0.1010") {
				t.Errorf("%s reads as %s", c.q, text)
			}
		}
	}
}

func TestAnAngleOfAnyStepsWraps(t *testing.T) {
	f := parse(t, "fields: [{name: heading, type: angle, steps: 36}]").Fields[0]
	for degrees, want := range map[float64]uint64{14: 1, 356: 0, -10: 35, -359: 0, 725: 1} {
		if code, _ := f.Coding.Encode(degrees); code != want || math.Abs(f.Coding.Decode(code)-10*float64(want)) > 1e-9 || f.Bits != 6 {
			t.Errorf("%g° has the code %d, want %d", degrees, code, want)
		}
	}
}

func TestFaultyClassesSayWhatToDo(t *testing.T) {
	for want, keys := range map[string]string{
		"no prefix may begin":    `bits: 8, classes: {"1": 0, "10": whole}`,
		"last class must be":     `bits: 8, classes: {"1": 0}`,
		"move that to the end":   `bits: 8, classes: {"1": whole, "0": 3}`,
		"as in 0..7":             `bits: 8, classes: {"0": 0..4, "1": whole}`,
		"zeros and ones":         `bits: 8, classes: {"2": whole}`,
		"rising range":           `bits: 8, classes: {"0": last 3, "1": whole}`,
		"needs a base,":          `bits: 8, classes: {"0": -1..0, "1": whole}`,
		"add relative":           `bits: 8, classes: {"0": baseline 0, "1": whole}`,
		"only names an earlier":  `bits: 8, classes: {"1": whole}, relative: {baseline: seq - 1, bits: 3}`,
		"limit of 32 bits":       `bits: 33, classes: {"1": whole}`,
		"write classes as":       `bits: 8, classes: [1, 2]`,
		"classes and const":      `bits: 8, const: 1, classes: {"1": whole}`,
		"one baseline for the w": `bits: 8, classes: {"0": prediction 0, "1": whole}, relative: {baseline: own}`,
	} {
		text := "fields: [{name: seq, type: uint, bits: 8}, {name: e, repeat: 2, fields: [{name: own, type: uint, bits: 8}, {name: n, type: uint, " + keys + "}]}]"
		if _, err := schema.Parse("test.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the error is %v, want one with %q", keys, err, want)
		}
	}
}

func TestAHistoryWithAWindowStaysSmall(t *testing.T) {
	const relative = `type: uint, bits: 16, relative: {baseline: seq - 4}, classes: {"0": prediction 0, "1": whole}}`
	s := parse(t, "fields: [{name: seq, type: uint, bits: 16}, {name: e, repeat: 64, fields: [{name: x, "+relative+", {name: y, "+relative+
		", {name: z, "+relative+", {name: heading, "+relative+"]}]")
	var p schema.Packet
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	h := &schema.History{Window: 64}
	var last []byte
	for seq := range 300 {
		record := fmt.Sprintf(`{"x":%d,"y":%[1]d,"z":%[1]d,"heading":%[1]d}`, seq)
		last, _ = encode(s, h, fmt.Sprintf(`{"seq":%d,"e":[%s%s]}`, seq, strings.Repeat(record+",", 63), record))
		if err := s.Decode(&p, last); err != nil || h.Resolve(&p) != nil {
			t.Fatal(err)
		}
	}
	with := heap()
	runtime.KeepAlive(h)
	if size := with - heap(); size > 256_000 || len(last) != 2+64*4/8 {
		t.Errorf("the History takes %d bytes, and a packet %d", size, len(last))
	}
}

func TestFieldsAreInsertedRemovedAndCommentedInAnyStyle(t *testing.T) {
	edits := []schema.Edit{
		{Path: "b.before", Value: "{name: n, type: bool}"}, {Path: "n.comment", Value: "New: once."}, {Path: "n.comment", Value: "New: twice."},
		{Path: "a.remove", Value: "true"}, {Path: "c.remove", Value: "true"},
	}
	for text, want := range map[string]string{
		"fields:\n- name: a\n  type: bool\n# About b.\n- {name: b, type: bool}\n- {name: c,\n   type: bool} # gone": "fields:\n# New: twice.\n- {name: n, type: bool}\n# About b.\n- {name: b, type: bool}\n",
		"fields: [{name: a, type: bool}, {name: b, type: bool}, {name: c, type: bool}]":                             "fields: [{name: n, type: bool}, {name: b, type: bool}]",
	} {
		s, err := schema.Parse("test.yaml", []byte(text))
		if err == nil {
			s, err = s.Apply(edits...)
		}
		if err != nil {
			t.Fatal(err)
		} else if string(s.Text()) != want {
			t.Errorf("got\n%s\nwant\n%s", s.Text(), want)
		}
	}
}
