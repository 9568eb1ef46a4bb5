package inspector

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestRecordingHoldsWhatArrivedInThatOrder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.pcapng")
	var run struct{ Packets, Lost int }
	must(t, json.Unmarshal([]byte(output(t, 0, "", "measure", "--duration", "5s", "--json", "--record", path,
		"--loss", "20%", "--latency", "200ms", "--jitter", "150ms")), &run))
	var times []float64
	var numbers []int
	for line := range strings.Lines(output(t, 0, "", "decode", path, "--schema", "delta", "--format", "json")) {
		var p struct {
			Time   float64
			Values struct{ Seq int }
		}
		must(t, json.Unmarshal([]byte(line), &p))
		times, numbers = append(times, p.Time), append(numbers, p.Values.Seq)
	}
	if !slices.IsSorted(times) || slices.IsSorted(numbers) {
		t.Errorf("want rising times and some late packets, got %v and %v", times, numbers)
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(numbers))); run.Lost == 0 || len(distinct) != run.Packets-run.Lost || len(distinct) != len(numbers) {
		t.Errorf("of %+v the recording holds %v", run, numbers)
	}
}
