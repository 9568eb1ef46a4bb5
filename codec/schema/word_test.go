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

// randomTable returns a list of plain records. With a condition in place of
// each @, it is the same layout, taken field by field.
func randomTable(rng *rand.Rand) string {
	var members []string
	for i := range 1 + rng.IntN(6) {
		members = append(members, fmt.Sprintf("{name: f%d, %s@}", i, []string{
			fmt.Sprintf("type: uint, bits: %d", 1+rng.IntN(64)),
			fmt.Sprintf("type: int, bits: %d", 1+rng.IntN(20)),
			fmt.Sprintf("type: quantized, bits: %d, range: 9", 1+rng.IntN(32)),
			"type: quantized, bits: 4, range: 1, exact_zero: true", // code 15 is not valid
		}[rng.IntN(4)]))
	}
	return fmt.Sprintf(`{bit_order: %s, fields: [{name: n, type: uint, bits: 3},
  {name: rows, repeat: %s, fields: [{name: id, type: uint, bits: 8}, %s]}]}`,
		[]string{"lsb", "msb"}[rng.IntN(2)], []string{"end", "n"}[rng.IntN(2)], strings.Join(members, ", "))
}

func TestPlainRecordsActAsTheyDoFieldByField(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for range 200 {
		text := randomTable(rng)
		fast, slow := parse(t, strings.ReplaceAll(text, "@", "")), parse(t, strings.ReplaceAll(text, "@", `, if: "1 == 1"`))
		var got, want schema.Packet
		for range 30 {
			data := make([]byte, rng.IntN(120))
			for i := range data {
				data[i] = byte(rng.Uint32())
			}
			gotErr, wantErr := fast.Decode(&got, data), slow.Decode(&want, data)
			if fmt.Sprint(gotErr) != fmt.Sprint(wantErr) || !slices.EqualFunc(got.Entries, want.Entries, sameEntry) {
				t.Fatalf("%s\n%x: read %s (%v), want %s (%v)", text, data, got.AppendJSON(nil), gotErr, want.AppendJSON(nil), wantErr)
			}
			gotBytes, gotErr := fast.Encode(&got, nil)
			wantBytes, wantErr := slow.Encode(&want, nil)
			if fmt.Sprint(gotErr) != fmt.Sprint(wantErr) || !bytes.Equal(gotBytes, wantBytes) {
				t.Fatalf("%s\nwrote %x (%v), want %x (%v)", text, gotBytes, gotErr, wantBytes, wantErr)
			}
		}
	}
}

// sameEntry compares entries of two schemas that have the same fields.
func sameEntry(a, b schema.Entry) bool {
	if a.Field != nil && b.Field != nil && a.Field.Index == b.Field.Index {
		a.Field = b.Field
	}
	return a == b
}
