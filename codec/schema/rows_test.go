package schema_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"bitlens/codec/schema"
)

func randomRows(rng *rand.Rand) string {
	members := []string{"{name: id, type: uint, bits: 32}"}
	for i := range rng.IntN(6) {
		members = append(members, fmt.Sprintf("{name: f%d, %s}", i, []string{
			fmt.Sprintf("type: uint, bits: %d", 1+rng.IntN(53)),
			fmt.Sprintf("type: int, bits: %d", 1+rng.IntN(20)),
			fmt.Sprintf("type: quantized, bits: %d, range: 9", 1+rng.IntN(32)),
			"type: quantized, bits: 4, range: 1, exact_zero: true", // code 15 is not valid
			"type: float, bits: 64",
			"type: bool",
		}[rng.IntN(6)]))
	}
	return fmt.Sprintf("{bit_order: %s, pad_to: %d, fields: [{name: rows, repeat: end, fields: [%s]}]}",
		[]string{"lsb", "msb"}[rng.IntN(2)], 8<<rng.IntN(3), strings.Join(members, ", "))
}

func TestRowsAgreeWithPackets(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	for range 300 {
		text := randomRows(rng)
		s := parse(t, text)
		rows, err := s.Rows()
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		var p schema.Packet
		var values []float64
		list, wantClamped := s.Root.Fields[0], false
		p.BeginList(list)
		for range rng.IntN(5) {
			p.Begin(list)
			for _, f := range list.Fields {
				v := rng.Float64()*1.1 - 0.05 + float64(rng.IntN(20)/19*-20)
				values, wantClamped = append(values, v), p.Add(f, v) || wantClamped
			}
			p.End()
		}
		p.End()
		want, _ := s.Encode(&p, nil)
		data, clamped, err := rows.Encode(values)
		if err != nil || !bytes.Equal(data, want) || clamped != wantClamped {
			t.Fatalf("%s: wrote %x, clamped %t (%v), want %x, %t", text, data, clamped, err, want, wantClamped)
		}
		for cut := range len(data) + 1 {
			if cut < len(data) {
				data[cut] ^= byte(rng.IntN(256) & rng.IntN(256))
			}
			checkRowsDecode(t, s, rows, data[:cut])
			checkRowsDecode(t, s, rows, data)
		}
	}
}

func checkRowsDecode(t *testing.T, s *schema.Schema, rows *schema.Rows, data []byte) {
	t.Helper()
	var p schema.Packet
	want, wantErr := []float64{7}, s.Decode(&p, data)
	for _, e := range p.Entries {
		if e.Kind == schema.Value && wantErr == nil {
			want = append(want, e.Number)
		}
	}
	got, err := rows.Decode([]float64{7}, data)
	if fmt.Sprint(err) != fmt.Sprint(wantErr) || !slices.EqualFunc(got, want, func(a, b float64) bool { return a == b || a != a && b != b }) {
		t.Fatalf("%s\n%x: read %v (%v), want %v (%v)", s.Text(), data, got, err, want, wantErr)
	}
}

func TestRowsRefuseWhatAFlatSliceCannotHold(t *testing.T) {
	for _, fields := range []string{
		"{name: a, type: uint, bits: 8}",
		"{name: n, type: uint, bits: 8}, {name: rows, repeat: end, fields: [{name: a, type: uint, bits: 8}]}",
		"{name: rows, repeat: 2, fields: [{name: a, type: uint, bits: 8}]}",
		"{name: rows, repeat: end, fields: [{name: a, type: uint, bits: 8, optional: true}, {name: b, type: uint, bits: 8}]}",
		"{name: rows, repeat: end, fields: [{name: a, type: uint, bits: 54}]}",
	} {
		if _, err := parse(t, "fields: ["+fields+"]").Rows(); err == nil || !strings.Contains(err.Error(), "use a Packet") {
			t.Errorf("%s: got %v", fields, err)
		}
	}
	rows, _ := parse(t, "fields: [{name: rows, repeat: end, fields: [{name: a, type: uint, bits: 8}, {name: b, type: bool}]}]").Rows()
	if _, _, err := rows.Encode([]float64{1, 0, 2}); err == nil {
		t.Error("a record and a half was encoded")
	}
}
