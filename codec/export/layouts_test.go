package export

import (
	"errors"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"bitlens/assets"
	"bitlens/codec"
	"bitlens/codec/internal/randomschema"
	"bitlens/codec/schema"
)

const (
	randomLayouts     = 40
	expressionLayouts = 6
	packetsPerLayout  = 32
	firstSeq          = 1<<16 - 12
)

// A layout is a schema that every target is tried on, with a flow of packets.
type layout struct {
	name    string // also an identifier
	schema  *schema.Schema
	packets [][]byte
}

func parse(t testing.TB, text string) *schema.Schema {
	t.Helper()
	s, err := schema.Parse("test.yaml", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return s
}

var layouts struct {
	once sync.Once
	all  []*layout
}

func allLayouts(t *testing.T) []*layout {
	layouts.once.Do(func() {
		add := func(name, text string) {
			l := &layout{name: strings.ReplaceAll(name, "-", ""), schema: parse(t, text)}
			l.packets = flow(l.schema, rand.New(rand.NewPCG(uint64(len(text)), 1)))
			layouts.all = append(layouts.all, l)
		}
		for _, name := range assets.Presets() {
			text, _ := assets.Preset(name)
			add(name, string(text))
		}
		files, _ := filepath.Glob("testdata/layouts/*.yaml")
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			for _, order := range []string{"lsb", "msb"} {
				name := strings.TrimSuffix(filepath.Base(file), ".yaml") + order
				add(name, fmt.Sprintf("name: %s\nbit_order: %s\n%s", name, order, text))
			}
		}
		for seed := range uint64(randomLayouts) {
			add(fmt.Sprint("random", seed), string(randomschema.New(seed)))
		}
		for seed := range uint64(expressionLayouts) {
			add(fmt.Sprint("expressions", seed), randomExpressions(seed))
		}
	})
	return layouts.all
}

// randomExpressions returns a schema that computes with every operator, on integers of every size.
func randomExpressions(seed uint64) string {
	rng := rand.New(rand.NewPCG(seed, 3))
	pick := func(words string) string { all := strings.Fields(words); return all[rng.IntN(len(all))] }
	var expression func(depth int) string
	expression = func(depth int) string {
		switch n := rng.IntN(12); {
		case depth == 0:
			return pick("a a a b b b c c d e f 0 1 3 -1 40 0x7fffffff 0x8000000000000000")
		case n == 0:
			return pick("- ^ !") + "(" + expression(depth-1) + ")"
		case n == 1:
			return "(" + expression(depth-1) + pick("<< >>") + pick("a 3 31 40 63") + ")"
		case n == 2:
			return "(" + expression(depth-1) + pick("/ %") + " " + pick("7 -1 (b|1) (e|1) (a+b)") + ")"
		}
		return "(" + expression(depth-1) + " " + pick("+ - * & | ^ &^ + - * & | ^ &^ == != < <= > >= && ||") + " " + expression(rng.IntN(depth)) + ")"
	}
	text := fmt.Sprintf(`name: expressions%d
fields:
  - {name: a, type: uint, bits: 4}
  - {name: b, type: int, bits: 9}
  - {name: c, type: uint, bits: 32}
  - {name: d, type: int, bits: 45}
  - {name: e, type: uint, bits: 64}
  - {name: f, type: computed, value: b * a - 3}
`, seed)
	for i := range 40 {
		text += fmt.Sprintf("  - {name: v%d, type: computed, value: %q}\n", i, expression(1+i%3))
	}
	return text + "  - {name: last, type: bool, if: v1 > v2}\n"
}

// flow returns packets that mostly fit a schema, numbered across a wrap with some lost.
func flow(s *schema.Schema, rng *rand.Rand) (packets [][]byte) {
	seq := uint64(firstSeq)
	for range packetsPerLayout {
		seq += 1 + uint64(rng.IntN(6)/5)
		data := make([]byte, 40+rng.IntN(260))
		for i := range data {
			data[i] = byte(rng.Uint32())
		}
		packets = append(packets, steer(s, data, seq, rng))
	}
	return packets
}

var smallField = regexp.MustCompile(`^(id|baseline_age|huge)$`)

// steer goes through random bytes field by field, and rewrites what makes them fail.
func steer(s *schema.Schema, data []byte, seq uint64, rng *rand.Rand) []byte {
	var p schema.Packet
	for done, retries := 0, 0; retries < 60; {
		err := s.Decode(&p, data)
		spans := slices.DeleteFunc(slices.Clone(p.Entries), func(e schema.Entry) bool { return !e.IsSpan() || e.Field == nil })
		var fault *schema.PacketError
		switch at := slices.IndexFunc(spans, func(e schema.Entry) bool { return e.Bit >= done }); {
		case at >= 0:
			e := &spans[at]
			done = e.Bit + 1
			switch f := e.Field; {
			case e.Kind == schema.DeltaFlag && seq < firstSeq+8: // so that later packets have baselines
				data[e.Bit/8] &^= s.Order.Mask(e.Bit)
			case e.Kind != schema.Value && e.Kind != schema.Invalid || f.Shape != schema.Number:
			case f.Const != nil:
				overwrite(s, data, e, *f.Const)
			case f == s.Seq:
				overwrite(s, data, e, seq)
			case e.Kind == schema.Invalid || smallField.MatchString(f.Name) && rng.IntN(20) > 0:
				overwrite(s, data, e, rng.Uint64N(min(f.Top, 2)+1))
			case f.Counts != nil || rng.IntN(8) == 0:
				overwrite(s, data, e, rng.Uint64N(min(f.Top, 6)+1))
			}
		case !errors.As(err, &fault) || len(spans) == 0:
			return data
		case len(data)*8-fault.Bit < 64 && rng.IntN(2) == 0:
			data, retries = data[:len(data)-1], retries+1
		default:
			e := &spans[len(spans)-1-min(rng.IntN(len(spans)), rng.IntN(len(spans)))]
			if retries++; e.Field != s.Seq && e.Field.Const == nil && e.Field.Shape == schema.Number {
				overwrite(s, data, e, rng.Uint64N(24))
				done = e.Bit + 1
			}
		}
	}
	return data
}

func overwrite(s *schema.Schema, data []byte, e *schema.Entry, code uint64) {
	w := codec.NewWriter(s.Order)
	switch f := e.Field; {
	case f.Varint != 0 && e.Width%8 == 0:
		w.Varint(f.Varint, code)
	case f.Swap && e.Width == f.Bits:
		w.Uint(bits.ReverseBytes64(code)>>(64-f.Bits), f.Bits)
	default:
		w.Uint(code&ones(e.Width), e.Width)
	}
	for i := 0; i < w.Len() && e.Bit+i < len(data)*8; i++ {
		at := e.Bit + i
		if data[at/8] &^= s.Order.Mask(at); w.Bytes()[i/8]&s.Order.Mask(i) != 0 {
			data[at/8] |= s.Order.Mask(at)
		}
	}
}

// withCuts returns the flow with short packets in it: the first cut at every length, the others at two.
func (l *layout) withCuts() (packets [][]byte) {
	for i, data := range l.packets {
		var p schema.Packet
		_ = l.schema.Decode(&p, data) // one that fails is cut too
		used := min(len(data), 120, len(data)-p.Unread()/8)
		for cut := range used {
			if i == 0 || cut == used-1 || cut == i%used {
				packets = append(packets, data[:cut])
			}
		}
		packets = append(packets, data)
	}
	return packets
}
