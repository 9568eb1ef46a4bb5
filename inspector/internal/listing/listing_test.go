package listing

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"bitlens/assets"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/input"
)

func preset(t testing.TB, name string, sets ...string) *schema.Schema {
	t.Helper()
	s, err := input.Schema(name, sets)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func under(s *schema.Schema) flow.Options { return flow.Options{Layout: flow.Layout{Schema: s}} }

func noise(count, size int) []capture.Packet {
	random, packets := rand.NewChaCha8([32]byte{}), make([]capture.Packet, count)
	for i := range packets {
		packets[i] = capture.Packet{N: i + 1, Data: make([]byte, size)}
		_, _ = random.Read(packets[i].Data)
	}
	return packets
}

func list(t testing.TB, o Options, packets ...capture.Packet) string {
	t.Helper()
	var out strings.Builder
	if err := Print(&out, o, packets...); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// The wide x has codes that share a slot in the cache, and y and vx share a cache.
func TestCSVHasEveryRecordInOrderWithTheDigitsOfJSON(t *testing.T) {
	s := preset(t, "snapshot", "x.bits=20", "y.bits=10", "y.range=20", "vy.bits=8")
	packets := noise(3*batchPackets, 16*7)
	var want strings.Builder
	want.WriteString("n,time,src,dst,id,x,y,vx,vy,error\n")
	for line := range strings.Lines(list(t, Options{Options: under(s), Format: "json"}, packets...)) {
		var p struct {
			N      int
			Values struct{ Entities []map[string]json.Number }
		}
		if err := json.Unmarshal([]byte(line), &p); err != nil || p.N != packets[0].N {
			t.Fatalf("got %s (%v), want packet %d", line, err, packets[0].N)
		}
		for _, e := range p.Values.Entities {
			fmt.Fprintf(&want, "%d,,,,%s,%s,%s,%s,%s,\n", p.N, e["id"], e["x"], e["y"], e["vx"], e["vy"])
		}
		packets = packets[1:]
	}
	if got := list(t, Options{Options: under(s), Format: "csv"}, noise(3*batchPackets, 16*7)...); got != want.String() || len(packets) > 0 {
		t.Errorf("the CSV differs from the JSON, which left out %d packets", len(packets))
	}
}

func TestAStreamAllocatesByTheBatchAndNotByThePacket(t *testing.T) {
	packets := noise(20*batchPackets, 7)
	for i := range packets {
		copy(packets[i].Data, "\x0c\x04\x00\x00") // to LiteNetLib, one merged message of three bytes
	}
	for name, s := range map[string]*schema.Schema{"no schema": nil, "flat": preset(t, "snapshot"), "layered": preset(t, "over:litenetlib")} {
		formats := []string{"hex", "csv", "json"}
		if name == "layered" { // the others spell its bytes and its route
			formats = formats[:1]
		}
		for _, format := range formats {
			allocations := testing.AllocsPerRun(1, func() { _ = Print(io.Discard, Options{Options: under(s), Format: format}, packets...) })
			if allocations > float64(len(packets))/4 {
				t.Errorf("%s as %s: %g allocations for %d packets", name, format, allocations, len(packets))
			}
		}
	}
}

func TestColourAddsNothingButColour(t *testing.T) {
	o := Options{Options: under(preset(t, "delta")), Format: "text"}
	want := list(t, o, noise(5, 30)...)
	o.Colour = true
	coloured := list(t, o, noise(5, 30)...)
	if coloured == want || regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured, "") != want {
		t.Errorf("got\n%s", coloured)
	}
}

type fullDisk struct{ largest, room int }

func (d *fullDisk) Write(text []byte) (int, error) {
	if d.largest, d.room = max(d.largest, len(text)), d.room-len(text); d.room < 0 {
		return 0, io.ErrShortWrite
	}
	return len(text), nil
}

func TestHugePacketsAreWrittenInPiecesUntilAWriteFails(t *testing.T) {
	disk := fullDisk{room: 3 * spillBytes}
	err := Print(&disk, Options{Format: "text"}, noise(20, 128<<10)...)
	if !errors.Is(err, io.ErrShortWrite) || disk.largest > spillBytes+1000 {
		t.Errorf("got %v after a write of %d bytes", err, disk.largest)
	}
}

func FuzzAnyPacketPrintsWellFormed(f *testing.F) {
	var schemas []*schema.Schema
	for i, name := range assets.Presets() {
		schemas = append(schemas, preset(f, name))
		for _, p := range noise(4, 40) {
			f.Add(uint8(i), p.Data)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		as := func(format string) string {
			return list(t, Options{Options: under(schemas[int(which)%len(schemas)]), Format: format, Spans: true}, capture.Packet{N: 1, Data: data})
		}
		messages := 0
		for line := range strings.Lines(as("json")) {
			var p struct {
				Hex   string
				Spans []struct{ Bit, Width int }
			}
			err, next := json.Unmarshal([]byte(line), &p), 0
			for _, span := range p.Spans {
				if span.Bit == next {
					next += span.Width
				}
			}
			if messages++; err != nil || next != 4*len(p.Hex) {
				t.Errorf("spans reach bit %d (%v): %s", next, err, line)
			}
		}
		if s := schemas[int(which)%len(schemas)]; messages != 1 && !s.Connected() {
			t.Errorf("one packet gave %d lines", messages)
		}
		if rows, err := csv.NewReader(strings.NewReader(as("csv"))).ReadAll(); err != nil || len(rows) < 1+messages {
			t.Errorf("%v: %s", err, as("csv"))
		}
		if text := as("text") + as("csv"); strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\n' }) {
			t.Errorf("a control character got through: %q", text)
		}
	})
}

func TestACoordinateReadsBackAsItWas(t *testing.T) {
	for v, want := range map[float64]string{0: "0", -62: "-62", 613.625: "613.625", float64(float32(16.0534)): "16.0534", 0.1: "0.1", 1e9: "1000000000"} {
		if got := string(appendCoordinate(nil, v)); got != want {
			t.Errorf("%v is written as %s", v, got)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200_000 {
		v := float32(math.Pow(10, 12*random.Float64()-5) * float64(1-2*random.IntN(2)))
		if back, err := strconv.ParseFloat(string(appendCoordinate(nil, float64(v))), 32); err != nil || float32(back) != v {
			t.Fatalf("%v comes back as %v (%v)", v, back, err)
		}
	}
}

func TestSelfDescribingMessagesAsTables(t *testing.T) {
	var packets []capture.Packet
	for i := range samplePayloads + 1 {
		packets = append(packets, capture.Packet{N: i + 1, Data: []byte(`["state",{"n":7,"players":{"a":{"x":1,"y":2.5},"=b":{"x":3,"y":4}}}]`)})
	}
	packets[samplePayloads].Data = []byte(`{"late":"news"}`)
	for format, want := range map[string][3]string{
		"csv":      {"n,time,src,dst,message[0],message[1].n,key,x,y,other,error", "1,,,,state,7,'=b,3,4,,", `201,,,,,,,,,"message.late=""news""",`},
		"entities": {"n,time,src,dst,id,x,y,z,removed", "1,,,,'=b,3,4,,0", "200,,,,'=b,3,4,,0"},
	} {
		lines := strings.Fields(list(t, Options{Options: under(preset(t, "json")), Format: format}, packets...))
		if got := [3]string{lines[0], lines[2], lines[len(lines)-1]}; got != want {
			t.Errorf("%s gives %q", format, got)
		}
	}
}
