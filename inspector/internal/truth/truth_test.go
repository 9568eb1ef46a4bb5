package truth_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"bitlens/inspector/internal/truth"
	"bitlens/scenes"
)

// match is an arena at 60 frames a second.
func match(t *testing.T, seed uint64) scenes.Source {
	t.Helper()
	s, err := scenes.New("arena", scenes.Options{Entities: 6, Seed: seed, Duration: 10 * time.Second})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// logOf writes some frames on a clock that starts at 5000, with ids from firstID.
func logOf(t *testing.T, s scenes.Source, from, to, stride, firstID int) scenes.Source {
	t.Helper()
	var text strings.Builder
	text.WriteString("time,id,x,y\n")
	state := scenes.NewState(s.Info().Entities, len(s.Info().Extra))
	for frame := from; frame < to; frame += stride {
		s.Frame(frame, state)
		for e, live := range state.Live {
			if live {
				fmt.Fprintf(&text, "%.4f,%d,%.5f,%.5f\n", 5000+s.Time(frame), firstID+e, state.Columns[scenes.X][e], state.Columns[scenes.Y][e])
			}
		}
	}
	log, err := scenes.ReadTrace(strings.NewReader(text.String()), scenes.TraceOptions{Name: "log.csv"})
	if err != nil {
		t.Fatal(err)
	}
	return log
}

// sent rounds every third frame to a step, and captures it 2 s late, give or take 40 ms.
func sent(s scenes.Source, step float64) (updates []truth.Update) {
	random := rand.New(rand.NewPCG(1, 2))
	state := scenes.NewState(s.Info().Entities, len(s.Info().Extra))
	for frame := 0; frame < s.Info().Frames; frame += 3 {
		s.Frame(frame, state)
		u := truth.Update{Time: s.Time(frame) + 1.96 + 0.08*random.Float64()}
		for e, live := range state.Live {
			rounded := func(c scenes.Column) float64 { return math.Round(state.Columns[c][e]/step) * step }
			if live {
				u.Samples = append(u.Samples, truth.Sample{ID: fmt.Sprint(e), Position: [3]float64{rounded(scenes.X), rounded(scenes.Y), math.NaN()}})
			}
		}
		updates = append(updates, u)
	}
	return updates
}

func TestTheErrorIsThatOfTheRoundingWhateverTheClocksAndIDs(t *testing.T) {
	const step = 0.1
	s := match(t, 1)
	for name, c := range map[string]struct {
		log     scenes.Source
		renamed bool
	}{
		"same ids":          {logOf(t, s, 0, 600, 1, 0), false},
		"other ids":         {logOf(t, s, 0, 600, 1, 100), true},
		"ids that are off":  {logOf(t, s, 0, 600, 1, 1), true},
		"a part of the log": {logOf(t, s, 300, 420, 1, 0), false},
	} {
		got, err := truth.Compare(t.Context(), c.log, sent(s, step))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		// Rounding two axes leaves an RMS of step/√6, and at most step/√2.
		if math.Abs(got.Offset-4998) > 0.02 || got.Renamed != c.renamed || got.Interpolated ||
			math.Abs(got.Error.RMS-step/math.Sqrt(6)) > step/30 || got.Error.Max > step/math.Sqrt2 {
			t.Errorf("%s: offset %f, error %+v, renamed %v, interpolated %v", name, got.Offset, got.Error, got.Renamed, got.Interpolated)
		}
	}
}

func TestAFaultShowsAtItsMoment(t *testing.T) {
	s := match(t, 1)
	updates := sent(s, 0.001)
	faulty := updates[100]
	faulty.Samples[2].Position[1] += 0.25
	got, err := truth.Compare(t.Context(), logOf(t, s, 0, 600, 1, 0), updates)
	if err != nil {
		t.Fatal(err)
	}
	worst := got.Worst()
	if frame, _ := got.FrameAt(faulty.Time); worst.Time != faulty.Time || worst.ID != faulty.Samples[2].ID || math.Abs(worst.Error-0.25) > 0.001 || frame != 300 {
		t.Errorf("the worst is %+v, and the frame %d", worst, frame)
	}
}

func TestMessagesBetweenTheLogsFramesAreInterpolated(t *testing.T) {
	s := match(t, 1)
	got, err := truth.Compare(t.Context(), logOf(t, s, 1, 600, 6, 0), sent(s, 0.001))
	// Players run some 8 units a second, so the nearest frames are 0.13 and 0.27 away.
	if err != nil || !got.Interpolated || got.Error.RMS > 0.05 || math.Abs(got.Offset-4998) > 0.02 {
		t.Errorf("got %v; offset %f, error %+v", err, got.Offset, got.Error)
	}
}

func TestAnotherMatchIsRefused(t *testing.T) {
	for seed := range uint64(5) {
		got, err := truth.Compare(t.Context(), logOf(t, match(t, 2+seed), 0, 600, 1, 0), sent(match(t, 1), 0.1))
		if err == nil {
			t.Errorf("seed %d: offset %f, error %+v", seed, got.Offset, got.Error)
		} else if !strings.Contains(err.Error(), "same match") {
			t.Error(err)
		}
	}
}

func TestAlignFindsEachStretchBetweenFramesAndAfterAPause(t *testing.T) {
	var r scenes.Recording
	for frame := range 200 {
		r.Add(float64(frame)/20+float64(frame/100)*1e6, "a", "x", 1)
	}
	log, err := r.Source()
	if err != nil {
		t.Fatal(err)
	}
	wanted := []float64{-1.234, 3.317, 1e6 + 7.777}
	var misses []truth.Miss
	for _, want := range wanted {
		misses = append(misses, func(second, _ float64) float64 { return min(0.2, math.Abs(second-want)) })
	}
	for _, tries := range []int{1000, 100} {
		for i, got := range truth.Align(t.Context(), log, 2, tries, misses...) {
			if math.Abs(got.Second-wanted[i]) > 0.002 {
				t.Errorf("in %d tries got %f, want %f", tries, got.Second, wanted[i])
			}
		}
	}
}
