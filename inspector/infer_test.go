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

	"bitlens/assets/prereq"
	"bitlens/inspector/internal/infer"
)

// groundPositions returns the first two axes in a CSV, by receiver, id and time.
func groundPositions(t *testing.T, text string) map[string][2]float64 {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	must(t, err)
	positions := map[string][2]float64{}
	for _, row := range rows[1:] {
		cell := func(name string) string { return row[slices.Index(rows[0], name)] }
		x, errX := strconv.ParseFloat(cell("x"), 64)
		y, errY := strconv.ParseFloat(cell("y"), 64)
		if time, _ := strconv.ParseFloat(cell("time"), 64); errX == nil && errY == nil {
			positions[cell("dst")+" "+cell("id")+" "+strconv.FormatFloat(time, 'f', 6, 64)] = [2]float64{x, y}
		}
	}
	return positions
}

func TestInferFindsThePositionsOfRealEngines(t *testing.T) {
	for engine, c := range map[string]struct {
		withLog         bool
		status, percent int
	}{
		"litenetlib": {false, 0, 100},
		// A crate, which is a tenth of the rows, has its position only in a baseline. A few packets have rare masks.
		"netquake": {true, 1, 85},
	} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			folder, layout := prereq.Corpus(t, "engines/"+engine), filepath.Join(t.TempDir(), "inferred.yaml")
			args := []string{"infer", folder + "/capture.pcap", "-o", layout}
			if c.withLog {
				args = append(args, "--truth", folder+"/truth.csv")
			}
			output(t, 0, "", args...)
			want := groundPositions(t, readFile(t, folder+"/expected.csv"))
			got := groundPositions(t, output(t, c.status, "", "decode", folder+"/capture.pcap", "--schema", layout, "--format", "entities"))
			right := 0
			for key, at := range got {
				if own, ok := want[key]; ok && math.Hypot(at[0]-own[0], at[1]-own[1]) < 0.001 {
					right++
				}
			}
			if t.Logf("%d right of %d decoded and %d expected", right, len(got), len(want)); 100*right < 99*len(got) || 100*right < c.percent*len(want) {
				t.Fail()
			}
		})
	}
}

func TestInferDraftsTheUnknownCaptures(t *testing.T) {
	for name, want := range map[string]string{
		"fixed":     "17 23 16 seq:14 id:13 x:9 13 3 10 y:9 13 14",
		"float":     "32 seq:8 x:32 8 id:8 y:32 z:32",
		"quantized": "seq:12 12 count:8 8 6 x:11 y:11 id:14",
	} {
		var draft infer.Draft
		must(t, json.Unmarshal([]byte(output(t, 0, "", "infer", prereq.Corpus(t, "unknown/"+name+".pcap"), "--json")), &draft))
		var got []string
		for _, f := range draft.Fields {
			if slices.Contains([]string{"seq", "count", "id", "x", "y", "z"}, f.Name) {
				got = append(got, f.Name+":"+strconv.Itoa(f.Bits))
			} else if f.Bits > 0 {
				got = append(got, strconv.Itoa(f.Bits))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", name, got, want)
		}
	}
}
