package doctor

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"bitlens/assets/prereq"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/flow"
)

func says(t *testing.T, text, words string) {
	t.Helper()
	if !strings.Contains(text, words) {
		t.Errorf("%q does not say %q", text, words)
	}
}

func sequenceOf(s *schema.Schema, packets []Packet) Sequence {
	var c SequenceCounter
	var p schema.Packet
	for _, packet := range packets {
		fits(s, &p, packet.Data)
		c.Add(packet.Flow, &p, true)
	}
	return c.Total()
}

func TestTheCorpusCasesGetTheirAnswers(t *testing.T) {
	t.Parallel()
	const clean = "0 lost, 0 reordered, 0 duplicated"
	for _, c := range []struct{ name, flags, verdict, sequence string }{
		{"signed-read-as-unsigned", "--set x.type=int --set y.type=int", "x is signed", clean},
		{"swapped-fields", "", "y and fuel are swapped", clean},
		{"wrapping-coordinate", "", "x wraps", clean},
		{"compressed-bodies", "", "look compressed, with zlib from byte 3", clean},
		{"encrypted-bodies", "", "look random from byte 3 on, as encrypted", clean},
		{"seq-per-channel", "", "would explain them better", clean + ", counting each channel by itself"},
		{"seq-is-a-clock", "", "would explain them better", "loss cannot be counted"},
	} {
		folder := prereq.Corpus(t, "cases/doctor/"+c.name) + "/"
		text, err := os.ReadFile(folder + "schema.yaml")
		if err != nil {
			t.Fatal(err)
		}
		s := parse(t, string(text))
		packets, _ := readPath(t, folder+"input.pcap")
		says(t, expect(t, c.name, s, 0, packets, c.flags).Verdict, c.verdict)
		says(t, sequenceOf(s, packets).String(), c.sequence)
		if c.name == "wrapping-coordinate" || strings.HasSuffix(c.name, "bodies") {
			packets, _ = readPath(t, folder+"clean.pcap")
			says(t, expect(t, c.name, s, 0, packets, "").Verdict, "would explain them better")
		}
	}
}

func TestCompressedAndEncryptedBodiesAreNamed(t *testing.T) {
	t.Parallel()
	s := preset(t, "bodies")
	random := rand.NewChaCha8([32]byte{2})
	for words, open := range map[string]func(io.Writer) io.WriteCloser{
		"zlib from byte 3":    func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) },
		"gzip from byte 3":    func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
		"deflate from byte 3": func(w io.Writer) io.WriteCloser { z, _ := flate.NewWriter(w, flate.HuffmanOnly); return z },
		"random from byte 3":  nil,
	} {
		packets := play(t, s, "crawl", 1, 40, 30)
		for i, p := range packets {
			if open == nil {
				_, _ = random.Read(p.Data[3:])
				continue
			}
			out := bytes.NewBuffer(p.Data[:3:3])
			w := open(out)
			if _, err := w.Write(append(p.Data[3:], make([]byte, 200)...)); err != nil || w.Close() != nil {
				t.Fatal(err)
			}
			packets[i].Data = out.Bytes()
		}
		says(t, expect(t, words, s, 0, packets, "").Verdict, words)
	}
}

func TestSwappedNeighboursAreNamed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ preset, first, second string }{
		{"bodies", "y", "rotation"}, {"bodies", "seq", "count"}, {"halves", "id", "x"}, {"bodies", "rotation", "vx"},
	} {
		s := preset(t, c.preset)
		second, _ := s.Find(c.second)
		truth, err := swapped(s, second.Index)
		if err != nil || truth.Fields[second.Index].Name != c.first {
			t.Fatalf("%v: %v", c, err)
		}
		says(t, expect(t, c.first, s, 0, play(t, truth, "tumble", 1, 7, 80), "").Verdict, c.first+" and "+c.second+" are swapped")
	}
}

func TestRadiansAreNamed(t *testing.T) {
	s := parse(t, "version: 1\nfields: [{name: heading, type: float}]")
	for unit, radians := range map[float64]bool{1: true, 180 / math.Pi: false} {
		var packets []Packet
		for i := range 200 {
			heading := float32(unit * math.Remainder(float64(i)/10, 2*math.Pi))
			packets = append(packets, Packet{Data: binary.LittleEndian.AppendUint32(nil, math.Float32bits(heading))})
		}
		if d, err := Diagnose(t.Context(), s, 0, packets); err != nil || strings.Contains(d.Verdict, "radians") != radians {
			t.Errorf("in units of %g: %q, error %v", unit, d.Verdict, err)
		}
		if radians {
			expect(t, "degrees", s, 0, packets, "--set heading.unit=radians")
			expect(t, "radians", edited(t, s, "heading.unit=radians"), 0, packets, "")
		}
	}
}

func TestCountsAreThoseOfThePacketList(t *testing.T) {
	t.Parallel()
	s := preset(t, "shooter")
	packets := play(t, s, "arena", 1, 4, 40)
	says(t, expect(t, "no baseline", s, 0, packets[1:], "").Verdict, "lack a baseline")

	s = preset(t, "snapshot")
	packets = play(t, s, "arena", 1, 4, 40)
	for i := range 10 {
		packets[i].Data, packets[i].Missing = packets[i].Data[:13], 13
	}
	d := expect(t, "cut", s, 0, packets, "")
	says(t, d.Verdict, "30 of 40 packets fit, and the capture cut the rest short")

	all := flow.Summary{Matched: 900}
	all.With[flow.Fits], all.With[flow.Failed] = 880, 20
	says(t, d.Over(&all).Verdict, "880 of 900 packets fit")
}

func TestOnlyACounterGivesACountOfLoss(t *testing.T) {
	s := parse(t, "version: 1\nfields: [{name: kind, type: uint, bits: 8}, {name: seq, type: uint, bits: 16}, {name: body, type: uint, bits: 16}]")
	random := rand.New(rand.NewPCG(3, 4))
	for name, c := range map[string]struct {
		packet func(i int) (kind, seq int)
		want   string
	}{
		"milliseconds":       {func(i int) (int, int) { return 0, i*50 + random.IntN(3) }, "cannot be counted"},
		"every third tick":   {func(i int) (int, int) { return 0, 3 * i }, "cannot be counted"},
		"two packets a tick": {func(i int) (int, int) { return 0, i / 2 }, "cannot be counted"},
		"a constant":         {func(int) (int, int) { return 0, 7 }, "cannot be counted"},
		"noise":              {func(int) (int, int) { return 0, random.IntN(1 << 16) }, "cannot be counted"},
		"small noise":        {func(int) (int, int) { return 0, random.IntN(16) }, "cannot be counted"},
		"channels in step":   {func(i int) (int, int) { return i % 3, i / 3 }, "0 lost, 0 reordered, 0 duplicated, counting each kind"},
		"a lossy channel":    {func(i int) (int, int) { return i % 2, i/2 + i%2*(200+i/1000) }, "2 lost, 0 reordered, 0 duplicated, counting each kind"},
		"kinds that share":   {func(i int) (int, int) { return i % 2, i + i/1000 }, "2 lost, 0 reordered, 0 duplicated."},
	} {
		var packets []Packet
		for i := range 3000 {
			kind, seq := c.packet(i)
			packets = append(packets, Packet{Data: []byte{byte(kind), byte(seq), byte(seq >> 8), byte(i), byte(i >> 8)}})
		}
		says(t, name+": "+sequenceOf(s, packets).String()+".", c.want)
	}
}

func TestPacketsThatAFilterLeavesOutAreNotLost(t *testing.T) {
	var c SequenceCounter
	var p schema.Packet
	s := seqSchema(t, "bits: 8")
	for n := range 100 {
		fits(s, &p, []byte{byte(n)})
		c.Add(0, &p, n%10 > 0)
		if n%10 > 0 {
			c.Add(1, &p, false)
		}
	}
	if c.Total() != (Sequence{}) {
		t.Errorf("got %+v", c.Total())
	}
}
