package inspector

import (
	"encoding/json"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"bitlens/assets/prereq"
	"bitlens/inspector/internal/breakdown"
	"bitlens/inspector/internal/truth"
)

// The tolerances are those of each engine's notes. Mirror's is 0.0051 on each of three axes.
func TestEachEnginesBytesAddUpAndItsPositionsAreItsLogs(t *testing.T) {
	engines := prereq.Corpus(t, "engines")
	for engine, c := range map[string]struct {
		schema    string
		tolerance float64
	}{
		"colyseus":         {"auto", 0.0001},
		"ddnet":            {"auto", 0},
		"godot4":           {"auto", 0.0001},
		"litenetlib":       {"../docs/examples/litenetlib.yaml", 0.0001},
		"mirror-kcp":       {"../docs/examples/mirror.yaml", 0.0051 * math.Sqrt(3)},
		"netquake":         {"auto", 0.103},
		"protobuf-ws":      {filepath.Join(engines, "protobuf-ws", "game.proto"), 0.0001},
		"socketio-json":    {"auto", 0.0001},
		"socketio-msgpack": {"auto", 0.0001},
	} {
		t.Run(engine, func(t *testing.T) {
			var got struct {
				breakdown.Result
				Error   truth.Stats
				Skipped int
			}
			folder := filepath.Join(engines, engine)
			text := output(t, 0, "", "measure", filepath.Join(folder, "capture.pcap"), "--schema", c.schema, "--truth", filepath.Join(folder, "truth.csv"), "--json")
			must(t, json.Unmarshal([]byte(text), &got))
			if checkSums(t, &got.Result); got.Error.Max > c.tolerance || got.Skipped > 0 {
				t.Errorf("the error is %+v, with %d skipped", got.Error, got.Skipped)
			}
		})
	}
}

func TestCompressedBytesAddUpToTheDatagrams(t *testing.T) {
	captures, _ := filepath.Glob(filepath.Join(prereq.Corpus(t, "engines/godot3-enet"), "*.pcap"))
	for _, path := range captures {
		var got breakdown.Result
		must(t, json.Unmarshal([]byte(output(t, 0, "", "measure", path, "--over", "enet", "--json")), &got))
		hex := strings.ReplaceAll(output(t, 0, "", "decode", path, "--format", "hex"), "\n", "")
		if checkSums(t, &got); got.PayloadBytes != int64(len(hex)/2) || got.TransportBytes > got.PayloadBytes/8 {
			t.Errorf("%s: %d bytes of %d, and %d of transport", path, got.PayloadBytes, len(hex)/2, got.TransportBytes)
		}
	}
}

func checkSums(t *testing.T, r *breakdown.Result) {
	t.Helper()
	var flows, messages, entities, bits int64
	for _, f := range r.Flows {
		flows += f.PayloadBytes
	}
	for _, m := range r.Messages {
		messages += m.Bytes
	}
	for _, e := range r.Entities {
		entities += e.Bytes
	}
	for _, f := range r.Fields {
		bits += f.Bits
	}
	if want := r.PayloadBytes; want == 0 || flows != want || messages != want || entities != want || bits != 8*want {
		t.Errorf("of %d bytes, flows have %d, messages %d, entities %d and fields %d bits", want, flows, messages, entities, bits)
	}
}
