package inspector

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"bitlens/assets/prereq"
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
