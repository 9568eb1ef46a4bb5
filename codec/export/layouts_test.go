package export

import (
	"errors"
	"flag"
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
	"bitlens/assets/prereq"
	"bitlens/codec"
	"bitlens/codec/internal/randomschema"
	"bitlens/codec/schema"
)

var (
	tangledLayouts    = flag.Uint64("tangles", sampled(16), "how many of the most tangled random schemas to try")
	randomLayouts     = sampled(30)
	expressionLayouts = sampled(6)
)

// sampled returns how many of some random layouts this run takes.
func sampled(all uint64) uint64 {
	if prereq.Long() {
		return all
	}
	return all / 6
}

const (
	packetsPerLayout = 32
	firstSeq         = 1<<16 - 12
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

func allLayouts(t testing.TB) []*layout {
	layouts.once.Do(func() {
		add := func(name, text string) {
			l := &layout{name: strings.ReplaceAll(name, "-", ""), schema: parse(t, text)}
			l.packets = flow(l.schema, rand.New(rand.NewPCG(uint64(len(text)), 1)))
			layouts.all = append(layouts.all, l)
		}
		for _, name := range assets.Presets() {
			text, _ := assets.Preset(name)
			if !parse(t, string(text)).Connected() {
				add(name, string(text))
			}
		}
		files, _ := filepath.Glob("testdata/layouts/*.yaml")
		for i, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			orders := []string{"lsb", "msb"}
			if !prereq.Long() {
				orders = orders[i%2:][:1]
			}
			for _, order := range orders {
				name := strings.TrimSuffix(filepath.Base(file), ".yaml") + order
				add(name, fmt.Sprintf("name: %s\nbit_order: %s\n%s", name, order, text))
			}
		}
		for seed := range randomLayouts {
			add(fmt.Sprint("random", seed), string(randomschema.New(seed)))
		}
		for seed := range *tangledLayouts {
			add(fmt.Sprint("tangle", seed), randomTangle(seed))
		}
		for seed := range expressionLayouts {
			add(fmt.Sprint("expressions", seed), randomExpressions(seed))
		}
	})
	return layouts.all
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
	var decoded []byte
	var spans []schema.Entry
	var err error
	for done, retries := 0, 0; retries < 60; {
		if decoded == nil || !slices.Equal(data, decoded) {
			err, decoded = s.Decode(&p, data), slices.Clone(data)
			spans = slices.DeleteFunc(p.Entries, func(e schema.Entry) bool { return !e.IsSpan() || e.Field == nil })
		}
		var fault *schema.PacketError
		switch at := slices.IndexFunc(spans, func(e schema.Entry) bool { return e.Bit >= done }); {
		case at >= 0:
			e := &spans[at]
			done = e.Bit + 1
			switch f := e.Field; {
			case e.Kind == schema.DeltaFlag && seq < firstSeq+8: // so that later packets have baselines
				data[e.Bit/8] &^= s.Order.Mask(e.Bit)
			case f.Classes != nil || f.Step == 1 && f.Varint == 0 && e.Width != f.Bits: // a code is not simply its bits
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
			if retries++; e.Field != s.Seq && e.Field.Const == nil && e.Field.Classes == nil && e.Field.Shape == schema.Number {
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
