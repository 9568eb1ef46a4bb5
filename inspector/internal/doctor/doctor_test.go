package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"bitlens/assets"
	"bitlens/assets/prereq"
	"bitlens/codec/schema"
	"bitlens/scenes"
)

var seeds = flag.Uint64("seeds", 1, "how many seeds each planted mistake is tried with")

// Layouts for the dialects that no preset has.
var layouts = map[string]string{
	"bodies": `version: 1
fields:
  - {name: seq, type: uint, bits: 16}
  - {name: count, type: uint, bits: 8}
  - name: entities
    repeat: count
    fields:
      - {name: id, type: uint, bits: 16}
      - {name: x, type: fixed, bits: 16, step: 0.01}
      - {name: y, type: fixed, bits: 16, step: 0.01}
      - {name: rotation, type: quaternion}
      - {name: vx, type: int, bits: 8}
`,
	"halves": `version: 1
fields:
  - name: entities
    repeat: end
    fields:
      - {name: id, type: uint, bits: 8}
      - {name: x, type: float, bits: 16}
      - {name: y, type: float, bits: 16}
      - {name: heading, type: fixed, bits: 16, step: 0.02}
`,
	"unsigned": `version: 1
fields:
  - name: entities
    repeat: end
    fields:
      - {name: x, type: quantized, bits: 16, range: 131.072}
      - {name: id, type: uint, bits: 8}
`,
	"varints": `version: 1
fields:
  - {name: seq, type: varint}
  - name: entities
    repeat: end
    fields:
      - {name: id, type: uint, bits: 8}
      - {name: x, type: fixed, varint: zigzag, step: 0.01}
      - {name: y, type: fixed, varint: zigzag, step: 0.01}
`,
}

func parse(t testing.TB, text string) *schema.Schema {
	t.Helper()
	s, err := schema.Parse("test.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func preset(t testing.TB, name string) *schema.Schema {
	t.Helper()
	if text, ok := assets.Preset(name); ok {
		return parse(t, string(text))
	}
	return parse(t, layouts[name])
}

// TestMain keeps each edit of a preset, since hundreds of searches make the same ones.
func TestMain(m *testing.M) {
	debug.SetGCPercent(400) // a search keeps little and parses much
	caches := map[string]*sync.Map{}
	for _, name := range motionPresets {
		text, _ := assets.Preset(name)
		caches[string(text)] = &sync.Map{}
	}
	apply = func(s *schema.Schema, edits ...schema.Edit) (*schema.Schema, error) {
		cache := caches[string(s.Text())]
		if cache == nil {
			return s.Apply(edits...)
		}
		once, _ := cache.LoadOrStore(fmt.Sprint(edits), sync.OnceValues(func() (*schema.Schema, error) { return s.Apply(edits...) }))
		return once.(func() (*schema.Schema, error))()
	}
	m.Run()
}

// motionPresets are those that a scene can be sent with.
var motionPresets = []string{"delta", "shooter", "snapshot", "transform", "velocity-heading", "velocity-polar", "velocity-split"}

// sample returns all cases in the long run, and otherwise a seeded one in every so many.
func sample[T any](oneIn int, cases []T) (taken []T) {
	if prereq.Long() {
		return cases
	}
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(cases))[:(len(cases)+oneIn-1)/oneIn] {
		taken = append(taken, cases[i])
	}
	return taken
}

func edited(t testing.TB, s *schema.Schema, settings string) *schema.Schema {
	t.Helper()
	var edits []schema.Edit
	for setting := range strings.FieldsSeq(settings) {
		edit, err := schema.ParseEdit(setting)
		if err != nil {
			t.Fatal(err)
		}
		edits = append(edits, edit)
	}
	s, err := s.Apply(edits...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// expect checks the flags of the first suggestion, in any order, or that there is none.
func expect(t *testing.T, name string, s *schema.Schema, skip int, packets []Packet, flags string) Diagnosis {
	t.Helper()
	d, err := Diagnose(t.Context(), s, skip, packets)
	if err != nil {
		t.Fatal(err)
	}
	var first Suggestion
	if len(d.Suggestions) > 0 {
		first = d.Suggestions[0]
	}
	if !slices.Equal(slices.Sorted(slices.Values(first.Flags)), slices.Sorted(strings.FieldsSeq(flags))) {
		t.Errorf("%s: want %q, got %q. %s %s", name, flags, first.Flags, d.Verdict, first.Reason)
	}
	return d
}

func asFlags(settings string) (flags string) {
	for setting := range strings.FieldsSeq(settings) {
		flags += " --set " + setting
	}
	return flags
}

// withHeader puts a magic number and then noise before each packet.
func withHeader(packets []Packet, size int) []Packet {
	random := rand.NewChaCha8([32]byte{})
	for i := range packets {
		header := make([]byte, size+2)
		_, _ = random.Read(header)
		copy(header, "\xfe\x42")
		packets[i].Data = append(header[:size], packets[i].Data...)
	}
	return packets
}

// Each is what the game really does, as settings on top of the schema that it is read with.
var mistakes = []struct{ preset, scene, truth string }{
	{"snapshot", "swarm", "bit_order=msb"},
	{"delta", "orbits", "bit_order=msb"},
	{"shooter", "arena", "bit_order=msb"},
	{"transform", "tumble", "bit_order=msb"},
	{"snapshot", "orbits", "x.bits=11"},
	{"snapshot", "stop-and-go", "y.bits=15"},
	{"snapshot", "arena", "vy.bits=9"},
	{"snapshot", "swarm", "x.bits=14 y.bits=14"},
	{"snapshot", "orbits", "vx.bits=8 vy.bits=8"},
	{"snapshot", "swarm", "x.bits=13 y.bits=11"},
	{"snapshot", "orbits", "x.bits=10 y.bits=14"},
	{"snapshot", "swarm", "x.bits=13 vy.bits=9"},
	{"snapshot", "swarm", "x.bits=13 y.bits=13 vx.bits=9 vy.bits=9"},
	{"snapshot", "swarm", "id.bits=6"},
	{"snapshot", "orbits", "id.bits=10"},
	{"snapshot", "orbits", "id.bits=7 x.bits=13"},
	{"shooter", "arena", "pad_to=32"},
	{"delta", "swarm", "x.bits=6"},
	{"delta", "orbits", "x.bits=8 y.bits=8"},
	{"delta", "arena", "count.bits=6"},
	{"delta", "swarm", "changed.bits=5"},
	{"delta", "orbits", "id.bits=12"},
	{"delta", "swarm", "seq.bits=8"},
	{"delta", "swarm", "seq.endian=big"},
	{"delta", "orbits", "pad_to=32"},
	{"delta", "swarm", "x.mask_bit=1 y.mask_bit=0"},
	{"delta", "swarm", "x.mask_bit=3 y.mask_bit=2 vx.mask_bit=1 vy.mask_bit=0"},
	{"transform", "tumble", "x.mask_bit=10"},
	{"transform", "tumble", "y.endian=big"},
	{"transform", "tumble", "changed.endian=big"},
	{"transform", "tumble", "x.bits=16 y.bits=16 z.bits=16"},
	{"shooter", "arena", "x.relative.bits=7 y.relative.bits=7 z.relative.bits=7"},
	{"shooter", "arena", "x.relative.bits=9"},
	{"shooter", "arena", "heading.bits=9"},
	{"shooter", "orbits", "count.bits=8"},
	{"bodies", "tumble", "rotation.dialect=unity"},
	{"bodies", "crawl", "rotation.dialect=unity"},
	{"bodies", "tumble", "rotation.bits=9"},
	{"bodies", "tumble", "x.endian=big y.endian=big"},
	{"varints", "swarm", "x.varint=mirror y.varint=mirror"},
	{"varints", "orbits", "x.varint=teeworlds y.varint=teeworlds"},
	{"varints", "orbits", "seq.dialect=zigzag"},
	{"snapshot", "stop-and-go", "vx.exact_zero=true vy.exact_zero=true"},
	{"snapshot", "swarm", "bit_order=msb x.bits=11"},
	{"delta", "swarm", "count.bits=7 y.bits=8"},
}

func TestEachPlantedMistakeIsRankedFirst(t *testing.T) {
	t.Parallel()
	for i, m := range sample(8, mistakes) {
		s := preset(t, m.preset)
		for n := range *seeds {
			seed := uint64(i) + 100*n
			packets := play(t, edited(t, s, m.truth), m.scene, seed, 5+int(seed%7), 120)
			expect(t, fmt.Sprint(m.preset, " in ", m.scene, ", seed ", seed), s, 0, packets, asFlags(m.truth))
		}
	}
}

func TestAHeaderIsFound(t *testing.T) {
	t.Parallel()
	for i, c := range sample(4, []struct {
		preset, scene, truth string
		header, skip         int
	}{
		{"snapshot", "swarm", "", 2, 0},
		{"delta", "orbits", "", 1, 0},
		{"shooter", "arena", "", 12, 0},
		{"transform", "tumble", "", 4, 8},
		{"velocity-split", "orbits", "", 3, 0},
		{"delta", "swarm", "", 0, 2},
		{"snapshot", "orbits", "y.bits=11", 4, 0},
	}) {
		s := preset(t, c.preset)
		for n := range *seeds {
			packets := withHeader(play(t, edited(t, s, c.truth), c.scene, uint64(i)+100*n, 7, 80), c.header)
			d := expect(t, c.preset, s, c.skip, packets, fmt.Sprint("--skip ", c.header, asFlags(c.truth)))
			if len(d.Suggestions) > 0 && d.Suggestions[0].Skip != c.header {
				t.Errorf("%s: Skip is %d, want %d", c.preset, d.Suggestions[0].Skip, c.header)
			}
		}
	}
}

func TestWhatTheSchemaGetsWrongAboutMeaningIsFound(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ preset, scene, mistake, fix string }{
		{"bodies", "orbits", "vx.type=uint", "vx.type=int"},
		{"bodies", "tumble", "rotation.dialect=unity", "rotation.dialect=mirror"},
		{"bodies", "orbits", "x.type=quantized x.range=327.675", "x.type=fixed x.step=0.01"},
		{"bodies", "swarm", "seq.endian=big id.endian=big x.endian=big y.endian=big rotation.endian=big",
			"seq.endian=little id.endian=little x.endian=little y.endian=little rotation.endian=little"},
		{"halves", "orbits", "x.type=int y.type=int", "x.type=float y.type=float"},
		{"halves", "swarm", "x.type=uint y.type=uint", "x.type=float y.type=float"},
		{"halves", "arena", "x.type=fixed x.step=0.01", "x.type=float"},
		{"unsigned", "swarm", "x.type=fixed x.step=0.004", "x.type=quantized x.range=131.072 x.divisor=2^bits"},
		{"snapshot", "stop-and-go", "vx.exact_zero=true", "vx.exact_zero=false vx.divisor=2^bits"},
	} {
		s := preset(t, c.preset)
		expect(t, c.mistake, edited(t, s, c.mistake), 0, play(t, s, c.scene, 1, 12, 300), asFlags(c.fix))
	}
}

func TestNothingIsSuggestedForACorrectSchema(t *testing.T) {
	t.Parallel()
	all := scenes.List()
	for i, name := range sample(3, append(motionPresets, "bodies", "varints")) {
		s := preset(t, name)
		for n := range 3 * int(*seeds) {
			scene := all[(i+3*n)%len(all)].Name
			packets := play(t, s, scene, uint64(n), 1+(i+5*n)%12, 100)
			if d := expect(t, fmt.Sprint(name, " in ", scene, ", seed ", n), s, 0, packets, ""); d.Fitting != len(packets) {
				t.Errorf("%s in %s: %d of %d fit", name, scene, d.Fitting, len(packets))
			}
		}
	}
}

func TestQuantizersThatBytesCannotTellApartAreNotSuggested(t *testing.T) {
	s := preset(t, "snapshot")
	for _, truth := range []string{"x.rounding=down y.arithmetic=float32", "x.divisor=2^bits vx.divisor=2^bits", "x.range=500"} {
		expect(t, truth, s, 0, play(t, edited(t, s, truth), "stop-and-go", 1, 8, 100), "")
	}
}

func TestNothingIsSuggestedForRandomBytes(t *testing.T) {
	t.Parallel()
	source := rand.NewChaCha8([32]byte{1})
	random := rand.New(source)
	for _, name := range sample(7, append(motionPresets, "bodies", "varints", "raknet", "photon", "teeworlds7", "rtp")) {
		for n := range 2 * int(*seeds) {
			packets, size := make([]Packet, 5+random.IntN(100)), 4+random.IntN(60)
			for i := range packets {
				packets[i].Data = make([]byte, size+n%2*random.IntN(20))
				_, _ = source.Read(packets[i].Data)
			}
			expect(t, name, preset(t, name), 0, packets, "")
		}
	}
}

func TestAFewDamagedPacketsAreNoMistakeOfTheSchema(t *testing.T) {
	s := preset(t, "delta")
	packets := play(t, s, "swarm", 1, 20, 100)
	for i := 0; i < len(packets); i += 10 {
		packets[i].Data = packets[i].Data[:2]
	}
	if d := expect(t, "cut packets", s, 0, packets, ""); !strings.HasPrefix(d.Verdict, "90 of 100 packets fit") {
		t.Errorf("the verdict is %q", d.Verdict)
	}
}

func TestAFaultIsFoundAmongInterleavedAndForeignFlows(t *testing.T) {
	s := preset(t, "snapshot")
	truth := edited(t, s, "y.bits=13")
	a, b := play(t, truth, "swarm", 1, 9, 60), play(t, truth, "orbits", 2, 9, 60)
	var packets []Packet
	for i := range a {
		packets = append(packets, Packet{Flow: 4, Data: a[i].Data}, Packet{Flow: -1, Data: []byte{1, byte(i), 0}}, Packet{Flow: 9, Data: b[i].Data})
	}
	d := expect(t, "three flows", s, 0, packets, "--set y.bits=13")
	for _, evidence := range []string{"y is 13 bits wide, not 12", "120 of 180 packets fit, against 0 now", "times more smoothly"} {
		if len(d.Suggestions) == 0 || !strings.Contains(d.Suggestions[0].Reason, evidence) {
			t.Errorf("%+v does not say %q", d.Suggestions, evidence)
		}
	}
}

func TestNoPacketsGiveAVerdictAndAnEmptyList(t *testing.T) {
	text, err := json.Marshal(expect(t, "no packets", preset(t, "delta"), 0, nil, ""))
	if want := `{"packets":0,"fitting":0,"suggestions":[],"verdict":"There are no packets to examine."}`; err != nil || string(text) != want {
		t.Errorf("got %s and error %v", text, err)
	}
}

func TestACancelledSearchReturnsNoResult(t *testing.T) {
	s := preset(t, "delta")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Diagnose(ctx, s, 0, play(t, s, "swarm", 1, 5, 20)); !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v", err)
	}
}

func FuzzDiagnose(f *testing.F) {
	f.Add(uint8(0), uint8(0), uint8(7), []byte("\x01\x00\x01\x00\x40\x1c\x02\x02\x00\x01\x00\x40\x1c\x02"))
	f.Fuzz(func(t *testing.T, which, skip, size uint8, data []byte) {
		names := append(assets.Presets(), "bodies", "varints")
		s := preset(t, names[int(which)%len(names)])
		var packets []Packet
		for chunk := range slices.Chunk(data, int(size)+1) {
			packets = append(packets, Packet{Data: chunk})
		}
		d, err := Diagnose(t.Context(), s, int(skip), packets)
		if err != nil || d.Verdict == "" {
			t.Fatalf("got %+v and error %v", d, err)
		}
		for _, suggestion := range d.Suggestions {
			if _, err := s.Apply(suggestion.Edits...); err != nil {
				t.Error(err)
			}
		}
	})
}

// BenchmarkDiagnose uses the worst case: a full load that no one fix mends.
func BenchmarkDiagnose(b *testing.B) {
	for _, name := range []string{"snapshot", "transform", "shooter"} {
		s := preset(b, name)
		packets := withHeader(play(b, edited(b, s, "bit_order=msb"), "tumble", 1, 60, MaxPackets), 2)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Diagnose(b.Context(), s, 0, packets); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
