package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"bitlens/codec/schema"
)

const deltas = `fields:
  - {name: seq, type: uint, bits: 8}
  - {name: base, type: uint, bits: 8}
  - name: entities
    repeat: end
    fields:
      - {name: id, type: uint, bits: 8}
      - {name: x, type: uint, bits: 15, relative: {baseline: base, bits: 7, flag: true}}`

func TestDifferencesAreFromTheNamedBaseline(t *testing.T) {
	s := parse(t, deltas)
	var h schema.History
	for _, c := range []struct {
		hex       string
		want      string // the entities
		encodable bool
	}{
		{"fe fe 07 1400", `[{"id":7,"x":10}]`, true},
		{"ff fe 07 07", `[{"id":7,"x":13}]`, true},
		{"00 fe 07 0b", `[{"id":7,"x":15}]`, true}, // not 18, and across the wrap
		{"01 00", `[]`, true},
		{"02 01 07 ff", `[{"id":7,"x":14}]`, true},     // packet 1 has it from packet 0
		{"03 02 07 d007", `[{"id":7,"x":1000}]`, true}, // too far for a difference
		{"05 04 07 03", `[{"id":7}]`, false},           // packet 4 was never seen
		{"06 05 07 03", `[{"id":7}]`, false},
		{"07 03 08 03", `[{"id":8}]`, false}, // nor was this entity
	} {
		data := unhex(t, c.hex)
		values := fmt.Sprintf(`{"seq":%d,"base":%d,"entities":%s}`, data[0], data[1], c.want)
		if got, err := encode(s, &h, values); c.encodable && string(got) != string(data) {
			t.Errorf("%s: wrote %x (%v)", c.hex, got, err)
		}
		var p schema.Packet
		if s.Decode(&p, data) != nil || h.Resolve(&p) != nil || string(p.AppendJSON(nil)) != values {
			t.Errorf("%s: read %s", c.hex, p.AppendJSON(nil))
		}
	}
}

func TestALostBaselineIsNotTakenFromTheLapBefore(t *testing.T) {
	s := parse(t, deltas)
	var h schema.History
	var p schema.Packet
	for seq := range 260 {
		if seq != 258 && (s.Decode(&p, []byte{byte(seq), byte(seq), 7, 2, 0}) != nil || h.Resolve(&p) != nil) {
			t.Fatal(seq)
		}
	}
	if s.Decode(&p, []byte{4, 2, 7, 3}) != nil || h.Resolve(&p) != nil || strings.Contains(string(p.AppendJSON(nil)), `"x"`) {
		t.Errorf("read %s", p.AppendJSON(nil))
	}
}

func TestASchemaSaysWhatAHistoryKeeps(t *testing.T) {
	s := parse(t, deltas)
	id, x := s.Fields[3], s.Fields[4]
	if column, by := x.Column(); column != 0 || by != id || s.Baseline().String() != "base" {
		t.Errorf("x is in column %d by %v, against %v", column, by, s.Baseline())
	}
	if column, _ := id.Column(); column != -1 {
		t.Errorf("id is in column %d", column)
	}
}
