package flow

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/hex"
	"fmt"
	"math"
	"math/rand/v2"
	"net/netip"
	"os"
	"slices"
	"sort"
	"strconv"
	"strings"
	"testing"

	"bitlens/assets/prereq"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/input"
	"bitlens/scenes"
)

const examples = "../../../docs/examples/"

// An engine is a recorded game. Its rows lie within reach of its own log, at most lag seconds later.
var engines = []struct {
	folder, schema, recognized string
	reach, lag                 float64
	udp                        bool
}{
	{"godot4", "godot4", "godot4", 0.0002, 0.006, true},
	{"netquake", "netquake", "netquake", 0.11, 0.06, true},
	{"ddnet", "ddnet", "ddnet", 0, 0.1, true},
	{"litenetlib", examples + "litenetlib.yaml", "litenetlib", 0.0002, 0.021, true},
	{"mirror-kcp", examples + "mirror.yaml", "mirror", 0.009, 0.051, true},
	{"colyseus", "colyseus", "colyseus", 0.0002, 0.061, false},
	{"socketio-json", "socketio", "socketio", 0.0002, 0.051, false},
	{"socketio-msgpack", "socketio", "socketio", 0.0002, 0.031, false},
	{"protobuf-ws", "game.proto", "protobuf", 0.0002, 0.031, false},
}

func load(t testing.TB, name string, sets ...string) *schema.Schema {
	t.Helper()
	if name == "game.proto" {
		name = prereq.Corpus(t, "engines/protobuf-ws/game.proto")
	}
	s, err := input.Schema(name, sets)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func payloads(t testing.TB, name string) (list []capture.Packet) {
	t.Helper()
	data, err := os.ReadFile(prereq.Corpus(t, name))
	if err != nil {
		t.Fatal(err)
	}
	reader, err := capture.NewReader(bytes.NewReader(data), capture.Options{Polling: true})
	if err == nil {
		err = capture.Source(reader.Next).Each(func(p *capture.Packet) error {
			list = append(list, p.Clone())
			return nil
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return list
}

func decodeAll(t testing.TB, s *schema.Schema, packets []capture.Packet, visit func(*Message)) *Decoder {
	t.Helper()
	d, err := NewDecoder(Options{Layout: Layout{Schema: s}, Replay: true})
	if err != nil {
		t.Fatal(err)
	}
	if err := d.Each(capture.Prepend(packets, nil), &Summary{}, visit); err != nil {
		t.Fatal(err)
	}
	return d
}

// A sighting is a row of a trace. An axis that is blank is NaN.
type sighting struct {
	time    float64
	dst, id string
	at      [3]float64
}

func (s sighting) near(other sighting, reach float64) bool {
	for axis, v := range s.at {
		if math.Abs(v-other.at[axis]) > reach {
			return false
		}
	}
	return true
}

func sightingsOf(m *Message) (list []sighting) {
	for i := 0; m.Replay != nil && i < len(m.Replay.Changed()); i++ {
		if entity := m.Replay.Changed()[i]; !m.Replay.Removed(entity) {
			s := sighting{time: m.Time, dst: m.Dst.String(), id: m.Replay.ID(entity)}
			for axis := range s.at {
				var known bool
				if s.at[axis], known = m.Replay.Value(entity, scenes.Column(axis)); !known {
					s.at[axis] = math.NaN()
				}
			}
			list = append(list, s)
		}
	}
	return list
}

func replay(t *testing.T, s *schema.Schema, packets []capture.Packet, strict bool) (list []sighting) {
	decodeAll(t, s, packets, func(m *Message) {
		if strict && m.Status() != Fits {
			t.Fatalf("packet %d: %s", m.N, m.Explain(m.Status()))
		}
		list = append(list, sightingsOf(m)...)
	})
	return list
}

func table(t *testing.T, name string) (list []sighting) {
	text, err := os.ReadFile(prereq.Corpus(t, "engines/"+name))
	rows, csvErr := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err = cmp.Or(err, csvErr); err != nil {
		t.Fatal(err)
	}
	for _, row := range rows[1:] {
		s := sighting{at: [3]float64{2: math.NaN()}}
		for i, cell := range row {
			v, _ := strconv.ParseFloat(cell, 64)
			switch name := rows[0][i]; name {
			case "time":
				s.time = v
			case "dst":
				s.dst = cell
			case "id":
				s.id = cell
			case "x", "y", "z":
				s.at[name[0]-'x'] = v
			}
		}
		list = append(list, s)
	}
	return list
}

func byID(list []sighting) map[string][]sighting {
	index := map[string][]sighting{}
	for _, s := range list {
		index[s.id] = append(index[s.id], s)
	}
	return index
}

// moved gives the server a port above its clients', which the lower port would get wrong.
func moved(packets []capture.Packet) []capture.Packet {
	packets = slices.Clone(packets)
	for i := range packets {
		p, end := &packets[i], &packets[i].Dst
		if p.FromServer {
			end = &p.Src
		}
		*end, p.FromServer = netip.AddrPortFrom(end.Addr(), 65000), p.FromServer == p.ServerKnown
	}
	return packets
}

func TestEnginesGiveThePositionsThatASeparateDecoderFound(t *testing.T) {
	for _, e := range engines {
		t.Run(e.folder, func(t *testing.T) {
			packets, want := payloads(t, "engines/"+e.folder+"/capture.pcap"), table(t, e.folder+"/expected.csv")
			order := func(a, b sighting) int {
				return cmp.Or(cmp.Compare(math.Round(a.time*1e6), math.Round(b.time*1e6)), strings.Compare(a.dst, b.dst), strings.Compare(a.id, b.id))
			}
			slices.SortStableFunc(want, order)
			for _, packets := range [][]capture.Packet{packets, moved(packets)} {
				if found := Recognize(packets[:min(len(packets), autoPayloads)], 0); found.Name != e.recognized {
					t.Errorf("recognised %q", found.Name)
				}
				got := replay(t, load(t, e.schema), packets, true)
				if slices.SortStableFunc(got, order); len(got) != len(want) {
					t.Fatalf("%d rows, want %d", len(got), len(want))
				}
				for i, s := range got {
					if order(s, want[i]) != 0 || math.IsNaN(s.at[0]+s.at[1]) || !s.near(want[i], 0.0002) {
						t.Fatalf("got %v, want %v", s, want[i])
					}
				}
			}
		})
	}
}

func TestEnginesFollowTheGamesOwnLogs(t *testing.T) {
	for _, e := range engines {
		truth, got := table(t, e.folder+"/truth.csv"), replay(t, load(t, e.schema), payloads(t, "engines/"+e.folder+"/capture.pcap"), true)
		logged, delays := byID(truth), []float64{}
		for _, s := range got {
			var at []float64
			for _, row := range logged[s.id] {
				if s.near(row, e.reach) {
					at = append(at, s.time-row.time)
				}
			}
			if at == nil {
				t.Fatalf("%s: %v is nowhere in the log", e.folder, s)
			} else if len(at) == 1 {
				delays = append(delays, at[0])
			}
		}
		// The log has its own clock, so only the spread of the delays counts.
		slices.Sort(delays)
		if spread := delays[len(delays)*95/100] - delays[len(delays)*5/100]; spread > e.lag {
			t.Errorf("%s: rows follow the log by times that differ by %g s", e.folder, spread)
		}
	}
}

// disturb drops, repeats and reorders datagrams, which keep the times of their places.
func disturb(packets []capture.Packet, rng *rand.Rand, drop, repeat, reorder float64) (out []capture.Packet) {
	for _, p := range packets {
		if rng.Float64() >= drop {
			out = append(out, p)
		}
		if rng.Float64() < repeat {
			out = append(out, p)
		}
	}
	for i := range out {
		if j := min(len(out)-1, i+1+rng.IntN(12)); rng.Float64() < reorder {
			out[i], out[j] = out[j], out[i]
			out[i].Time, out[j].Time = out[j].Time, out[i].Time
		}
		out[i].N = i + 1
	}
	return out
}

// withinASecond takes a list that is in order of time.
func withinASecond(list []sighting, time float64) []sighting {
	from := sort.Search(len(list), func(i int) bool { return time-list[i].time < 1 })
	to := sort.Search(len(list), func(i int) bool { return list[i].time-time >= 1 })
	return list[from:to]
}

func TestADisturbedCaptureNeverShowsAWrongPosition(t *testing.T) {
	for _, e := range engines {
		packets, s := payloads(t, "engines/"+e.folder+"/capture.pcap"), load(t, e.schema)
		all := table(t, e.folder+"/expected.csv")
		slices.SortFunc(all, func(a, b sighting) int { return cmp.Compare(a.time, b.time) })
		expected := byID(all)
		for seed := range uint64(map[bool]int{false: 1, true: 8}[prereq.Long()]) {
			rng := rand.New(rand.NewPCG(seed, 12))
			cases := map[string][]capture.Packet{"a late start": slices.Clone(packets[len(packets)/4+rng.IntN(len(packets)/4):])}
			if cases["a late start"][0].Gap = !e.udp; e.udp {
				cases["loss"], cases["repeats"] = disturb(packets, rng, 0.03, 0, 0), disturb(packets, rng, 0, 0.2, 0)
				cases["reordering"], cases["all three"] = disturb(packets, rng, 0, 0, 0.1), disturb(packets, rng, 0.02, 0.1, 0.1)
			}
			for name, packets := range cases {
				whole := 0
				for _, got := range replay(t, s, packets, false) {
					candidates := expected[got.id]
					if strings.HasPrefix(got.id, "#") { // a node whose spawn is missing
						candidates = all
					}
					if !slices.ContainsFunc(withinASecond(candidates, got.time), func(want sighting) bool { return got.near(want, 0.0002) }) {
						t.Fatalf("%s with %s, seed %d: %v was never so", e.folder, name, seed, got)
					}
					if !math.IsNaN(got.at[0] + got.at[1]) {
						whole++
					}
				}
				// These build each position on all that came before it.
				// DDNet's come unreliably, so reordering here can put one before the one that it builds on.
				chained := name != "repeats" && (e.folder == "ddnet" || (e.folder == "mirror-kcp" || e.folder == "colyseus") && name != "reordering")
				if least := len(all) / 4; whole < least && !chained || name == "repeats" && whole < len(all) {
					t.Errorf("%s with %s, seed %d: only %d of %d positions", e.folder, name, seed, whole, len(all))
				}
			}
		}
	}
}

func TestENetGivesEachMessageOnceInEveryCompressionMode(t *testing.T) {
	bare := load(t, "over:enet")
	for _, mode := range []string{"none", "range-coder", "fastlz", "zlib", "zstd"} {
		packets := payloads(t, "engines/godot3-enet/capture-"+mode+".pcap")
		text, err := os.ReadFile(prereq.Corpus(t, "engines/godot3-enet/messages-"+mode+".txt"))
		if err != nil {
			t.Fatal(err)
		}
		messages := func(packets []capture.Packet) (list []string) {
			decodeAll(t, bare, packets, func(m *Message) {
				if m.FromServer {
					list = append(list, hex.EncodeToString(m.Data))
				}
			})
			return list
		}
		want := strings.Fields(string(text))
		if got := messages(packets); !slices.Equal(got, want) {
			t.Errorf("%s: %d messages, and not the %d that were sent", mode, len(got), len(want))
		}
		got := messages(disturb(packets, rand.New(rand.NewPCG(1, 2)), 0, 0.3, 0.2))
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("%s, repeated and reordered: %d messages, and not the %d that were sent", mode, len(got), len(want))
		}
		if found := Recognize(packets, 0); found.Name != "enet" || !found.Transport {
			t.Errorf("%s is recognised as %q", mode, found.Name)
		}
	}
}

func TestAStoredMessageIsTheStreamedOne(t *testing.T) {
	for _, e := range engines {
		packets, s := payloads(t, "engines/"+e.folder+"/capture.pcap"), load(t, e.schema)
		var streamed []string
		spell := func(m *Message) string { return fmt.Sprint(m.N, m.Time, m.Route(), string(m.Values.AppendJSON(nil))) }
		decodeAll(t, s, packets, func(m *Message) { streamed = append(streamed, spell(m)) })
		stored := keep(t, Options{Layout: Layout{Schema: s}}, packets)
		if stored.Scan(t.Context(), func(int, *Message) {}, func() {}); stored.Len() != len(streamed) {
			t.Fatalf("%s: %d messages are stored, and %d streamed", e.folder, stored.Len(), len(streamed))
		}
		for i := 5; i < len(streamed); i += len(streamed) / 4 {
			m, _ := seek(stored, i)
			if spell(m) != streamed[i] {
				t.Errorf("%s: message %d is\n%.300s\nand was\n%.300s", e.folder, i, spell(m), streamed[i])
			}
			if path := stored.Path(i); e.udp && (!strings.HasPrefix(path[0].Name, "datagram ") || !bytes.Equal(path[0].Data, packets[m.N-1].Data) || !bytes.Equal(path[len(path)-1].Data, m.Data)) {
				t.Errorf("%s: the path of message %d does not lead from its datagram to it", e.folder, i)
			}
		}
	}
}

func TestALayeredPacketShorterThanTheSkipFailsWhenStoredToo(t *testing.T) {
	stored := keep(t, Options{Layout: Layout{Schema: load(t, "over:litenetlib"), Skip: 2}}, datagrams(7777, "x", "xx\x00a"))
	stored.Scan(t.Context(), func(int, *Message) {}, func() {})
	var short, whole Message
	if !stored.Read(&short, 0, nil) || short.Status() != Failed || !stored.Read(&whole, 1, nil) || string(whole.Data) != "a" {
		t.Errorf("of %d messages, the first has the fault %v and the second is %q", stored.Len(), short.Fault, whole.Data)
	}
}

func TestAutoClaimsNoOtherProtocol(t *testing.T) {
	for name, want := range map[string]string{
		"captures/raknet.pcap": "raknet-messages", "captures/teeworlds7.pcap": "", "captures/cryengine.pcap": "", "captures/rtp.pcapng": "",
		"captures/source-query.pcap": "", "captures/ws-binary.pcap": "", "unknown/fixed.pcap": "", "unknown/float.pcap": "", "unknown/quantized.pcap": "",
	} {
		packets := payloads(t, name)
		if found := Recognize(packets, 0); found.Name != want {
			t.Errorf("%s is recognised as %q", name, found.Name)
		}
		for window := range slices.Chunk(packets, 20) {
			if found := Recognize(window, 0); found.Name != want && found.Name != "" {
				t.Errorf("%s, from packet %d, is recognised as %q", name, window[0].N, found.Name)
			}
		}
	}
}
