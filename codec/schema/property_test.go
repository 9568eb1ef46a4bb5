package schema_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"bitlens/assets"
	"bitlens/codec/internal/randomschema"
	"bitlens/codec/schema"
)

func checkSpans(t testing.TB, p *schema.Packet, data []byte) {
	t.Helper()
	at := 0
	for i := range p.Entries {
		if e := &p.Entries[i]; e.IsSpan() {
			if e.Bit != at {
				t.Fatalf("%x: %s starts at bit %d, not %d", data, p.Path(i), e.Bit, at)
			}
			at += e.Width
		}
	}
	if at != len(data)*8 {
		t.Fatalf("%x: spans end at bit %d", data, at)
	}
}

func TestEveryWidthRoundTripsWithinHalfAStep(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for _, order := range []string{"lsb", "msb"} {
		for bits := 1; bits <= 64; bits++ {
			s := parse(t, fmt.Sprintf(`{bit_order: %s, fields: [{name: u, type: uint, bits: %d},
  {name: x, type: quantized, bits: %d, range: 50}, {name: i, type: int, bits: %[2]d}]}`, order, bits, (bits+1)/2))
			for range 20 {
				u, x, i := rng.Uint64()>>(64-bits), rng.Float64()*100-50, int64(rng.Uint64())>>(64-bits)
				data, err := encode(s, nil, fmt.Sprintf(`{"u":%d,"x":%v,"i":%d}`, u, x, i))
				var p schema.Packet
				if err != nil || s.Decode(&p, data) != nil {
					t.Fatal(order, bits, err)
				}
				half := 50 / (math.Exp2(float64((bits+1)/2)) - 1)
				if p.Entries[0].Code != u || math.Abs(p.Entries[1].Number-x) > half+1e-12 || string(p.AppendValue(nil, &p.Entries[2])) != fmt.Sprint(i) {
					t.Fatalf("%s, %d bits: %d %v %d came back as %s", order, bits, u, x, i, p.AppendJSON(nil))
				}
				for cut := range len(data) + 1 {
					if err := s.Decode(&p, data[:cut]); (err == nil) != (cut == len(data)) {
						t.Fatalf("%x cut to %d: %v", data, cut, err)
					}
					checkSpans(t, &p, data[:cut])
				}
			}
		}
	}
}

func TestRandomSchemasCoverEveryBitAndWriteWhatTheyRead(t *testing.T) {
	whole := 0
	for seed := range uint64(300) {
		s, data := parse(t, string(randomschema.New(seed))), make([]byte, 200)
		for i, rng := 0, rand.New(rand.NewPCG(seed, 2)); i < len(data); i++ {
			data[i] = byte(rng.Uint32())
		}
		var p, again schema.Packet
		for cut := range data {
			_ = s.Decode(&p, data[:cut]) // short packets fail, and must still be covered
			checkSpans(t, &p, data[:cut])
		}
		if s.Decode(&p, data) != nil {
			continue
		}
		whole++
		written, err := s.Encode(&p, nil)
		if err != nil || s.Decode(&again, written) != nil || !bytes.Equal(p.AppendJSON(nil), again.AppendJSON(nil)) {
			t.Fatalf("seed %d: %v\n%s\n%s", seed, err, p.AppendJSON(nil), again.AppendJSON(nil))
		}
	}
	if whole < 200 {
		t.Errorf("only %d of the packets decoded, too few to show much", whole)
	}
}

func FuzzSchema(f *testing.F) {
	for _, name := range assets.Presets() {
		text, _ := assets.Preset(name)
		f.Add(text, []byte("\x00\x01\x02\xff\x80abcdefgh"), "x.bits=9")
	}
	f.Add([]byte(predicted), packBits("0000 1 0000 11  0 111 1011010  0 110  10 01 111 0000101"), "id.before={name: a, type: bool}")
	f.Add([]byte(`fields: [{name: seq, type: uint, bits: 2}, {name: q, type: quaternion, steps: 6, relative: {baseline: seq - 1, bits: 2, flag: true}}]`), []byte("01"), "q.comment=a")
	f.Add(randomschema.New(1), []byte("0123456789"), "f1.min=1")
	f.Fuzz(func(t *testing.T, text, data []byte, set string) {
		s, err := schema.Parse("fuzz.yaml", text)
		if err != nil {
			return
		}
		exercise(t, s, data)
		if edit, err := schema.ParseEdit(set); err == nil {
			if edited, err := s.Apply(edit); err == nil {
				exercise(t, edited, data)
			}
		}
	})
}

func FuzzPacket(f *testing.F) {
	var schemas []*schema.Schema
	for _, name := range assets.Presets() {
		schemas = append(schemas, preset(f, name))
	}
	for seed := range uint64(50) {
		schemas = append(schemas, parse(f, string(randomschema.New(seed))))
	}
	f.Add(uint8(0), []byte("\x01\x00\x02\xff\x80abcdefgh"))
	f.Add(uint8(0), []byte(`{"seq":1,"entities":[{"id":1,"x":2}]}`))
	f.Fuzz(func(t *testing.T, which uint8, data []byte) { exercise(t, schemas[int(which)%len(schemas)], data) })
}

func FuzzExpression(f *testing.F) {
	f.Add("a&2 != 0 && !type || -a<<3 > 0x10 % a")
	f.Add(`values.a*1.5 > 2 || src == "x"`)
	f.Fuzz(func(t *testing.T, expression string) {
		const fields = "fields: [{name: a, type: int, bits: 8}, {name: type, type: bool}, {name: c, type: computed, value: %q}]"
		if s, err := schema.Parse("fuzz.yaml", fmt.Appendf(nil, fields, expression)); err == nil {
			exercise(t, s, []byte{0x80, 1})
		}
		s := parse(t, fmt.Sprintf(fields, "a"))
		if filter, err := schema.NewFilter(s, expression); err == nil {
			var p schema.Packet
			_ = s.Decode(&p, []byte{0, 1})
			if first := filter.Match(&p, schema.Envelope{}); first != filter.Match(&p, schema.Envelope{}) {
				t.Error("the filter changed its mind")
			}
		}
	})
}

// exercise takes data as a packet and as JSON, through everything that reads either.
func exercise(t *testing.T, s *schema.Schema, data []byte) {
	var p schema.Packet
	var h schema.History
	_ = s.Decode(&p, data)
	_ = h.Resolve(&p)
	checkSpans(t, &p, data)
	for _, values := range [][]byte{p.AppendJSON(nil), data} {
		if _, err := p.ReadJSON(s, values); err == nil {
			_, _ = s.Encode(&p, &h)
		}
	}
}
