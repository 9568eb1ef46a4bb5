package inspector

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"bitlens/assets/prereq"
	"bitlens/scenes"
)

func TestFootballTunesToASchemaThatPassesTheGate(t *testing.T) {
	trace, tuned := prereq.Corpus(t, "traces/football.csv"), filepath.Join(t.TempDir(), "tuned.yaml")
	output(t, 0, "", "tune", trace, "--schema", prereq.Corpus(t, "traces/position.yaml"), "--max-error", "0.25", "--headroom", "0", "-o", tuned)
	var got struct {
		PayloadBytes float64 `json:"payload_bytes"`
	}
	must(t, json.Unmarshal([]byte(output(t, 0, "", "measure", trace, "--schema", tuned, "--max-error", "0.25", "--json")), &got))
	if got.PayloadBytes > 4565*1.01 {
		t.Errorf("the tuned schema takes %g bytes; a grid search takes 4565", got.PayloadBytes)
	}
}

func TestARedesignedLayoutsRecordingDecodesToItsMotion(t *testing.T) {
	const within, entities = 0.05, 900
	folder := t.TempDir()
	layout, recording := filepath.Join(folder, "small.yaml"), filepath.Join(folder, "run.pcap")
	motion := []string{"swarm", "--entities", strconv.Itoa(entities), "--duration", "1s", "--fps", "20", "--baseline", "acked", "--latency", "60ms"}
	output(t, 0, "", slices.Concat([]string{"tune", "--redesign", "--schema", "snapshot", "--max-error", "0.05", "-o", layout}, motion)...)
	output(t, 0, "", slices.Concat([]string{"measure", "--schema", layout, "--loss", "20", "--jitter", "20ms", "--record", recording}, motion)...)
	rows, err := csv.NewReader(strings.NewReader(output(t, 0, "", "decode", recording, "--schema", layout, "--format", "entities"))).ReadAll()
	must(t, err)
	source, err := scenes.New("swarm", scenes.Options{Entities: entities, Duration: time.Second, FPS: 20})
	must(t, err)
	number := func(text string) float64 {
		v, err := strconv.ParseFloat(text, 64)
		must(t, err)
		return v
	}
	truth := make([]*scenes.State, source.Info().Frames)
	for frame := range truth {
		truth[frame] = scenes.NewState(entities, len(source.Info().Extra))
		source.Frame(frame, truth[frame])
	}
	for _, row := range rows[1:] {
		id, x, y := int(number(row[4])), number(row[5]), number(row[6])
		if !slices.ContainsFunc(truth, func(s *scenes.State) bool {
			return math.Hypot(s.Columns[scenes.X][id]-x, s.Columns[scenes.Y][id]-y) <= within
		}) {
			t.Fatalf("the entity was never at %v", row)
		}
	}
	if packets := number(rows[len(rows)-1][0]); len(rows) < 10*entities || packets <= float64(len(truth)) {
		t.Errorf("%d rows in %g packets; want most of the motion, and split ticks", len(rows), packets)
	}
}
