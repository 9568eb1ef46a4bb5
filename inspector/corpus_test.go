package inspector

import (
	"encoding/json"
	"math"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bitlens/assets/prereq"
)

func TestFootballCostsWhatAnIndependentSimulationFound(t *testing.T) {
	trace := prereq.Corpus(t, "traces/football.csv")
	var got struct {
		PayloadBytes int `json:"payload_bytes"`
		Error        struct{ Max float64 }
	}
	measure := func(layout string) {
		must(t, json.Unmarshal([]byte(output(t, 0, "", "measure", trace, "--schema", layout, "--json")), &got))
	}
	if measure(prereq.Corpus(t, "traces/position.yaml")); got.PayloadBytes != 3958 || math.Abs(got.Error.Max-0.341914) > 5e-7 {
		t.Errorf("position.yaml gives %+v, want 3958 bytes and 0.341914", got)
	}
	if measure("snapshot"); got.PayloadBytes != 26715 {
		t.Errorf("snapshot gives %d bytes, want 26715", got.PayloadBytes)
	}
}

func TestCapturesGiveTheirPayloads(t *testing.T) {
	for file, expected := range map[string]string{
		"raknet.pcap":            "raknet.udp.txt",
		"raknet-snap64.pcap":     "raknet-snap64.udp.txt",
		"raknet-zstd.pcapng.zst": "raknet-zstd.udp.txt",
		"photon.pcapng":          "photon.udp.txt",
		"sections.pcapng":        "sections.udp.txt",
		"ws-echo.pcap":           "ws-echo.ws.txt",
	} {
		got := output(t, 0, readFile(t, prereq.Corpus(t, "captures/"+file)), "decode", "-", "--format", "hex")
		if got != readFile(t, prereq.Corpus(t, "captures/expected/"+expected)) {
			t.Errorf("%s differs from %s", file, expected)
		}
	}
	output(t, 2, "", "decode", prereq.Corpus(t, "captures/sll2-no-udp.pcap"))
}

func TestCutCaptureGivesWhatItHasAndFails(t *testing.T) {
	whole := readFile(t, prereq.Corpus(t, "captures/raknet.pcap"))
	if got := output(t, 1, whole[:len(whole)-30], "decode", "-", "--format", "hex"); strings.Count(got, "\n") != 44 {
		t.Errorf("got %d packets, want all but the last of 45", strings.Count(got, "\n"))
	}
}

func TestSnapCutPacketsAreMarked(t *testing.T) {
	path := prereq.Corpus(t, "captures/raknet-snap64.pcap")
	for format, mark := range map[string]string{"text": "cut short", "csv": "cut short", "json": `"missing":`} {
		if got := strings.Count(output(t, 0, "", "decode", path, "--format", format), mark); got != 29 {
			t.Errorf("%s marks %d packets, want 29", format, got)
		}
	}
}

func TestReferenceVectorsGoBothWays(t *testing.T) {
	for _, preset := range []string{"snapshot", "transform", "velocity-polar", "velocity-split"} {
		path := prereq.Corpus(t, "vectors/"+preset)
		want := readFile(t, path+".hex")
		if output(t, 0, "", "encode", path+".jsonl", "--schema", preset) != want {
			t.Errorf("%s encodes to other bytes", preset)
		}
	}
	want := readFile(t, prereq.Corpus(t, "vectors/snapshot.hex"))
	decoded := output(t, 0, want, "decode", "-", "--schema", "snapshot", "--format", "json", "--spans")
	if output(t, 0, decoded, "encode", "-", "--schema", "snapshot") != want {
		t.Error("what decode prints encodes to other bytes")
	}
}

func TestWiresharkReadsARecording(t *testing.T) {
	tshark, path := prereq.Program(t, "tshark"), filepath.Join(t.TempDir(), "run.pcap")
	output(t, 0, "", "measure", "--duration", "1s", "--record", path)
	want, err := exec.Command(tshark, "-n", "-r", path, "-T", "fields", "-e", "udp.payload").Output()
	must(t, err)
	if got := output(t, 0, "", "decode", path, "--format", "hex"); got != string(want) || strings.Count(got, "\n") != 20 {
		t.Errorf("decode reads\n%s\nand tshark\n%s", got, want)
	}
}
