package tune

import (
	"math/rand/v2"
	"testing"
	"time"

	"bitlens/assets"
	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

func TestTheModelAgreesWithRealRuns(t *testing.T) {
	all := scenes.List()
	for preset, list := range map[string][]scenes.Scene{"delta": all, "snapshot": all[:1], "transform": all[:1]} {
		random := rand.New(rand.NewPCG(5, 6))
		text, _ := assets.Preset(preset)
		s, err := schema.Parse(preset, text)
		if err != nil {
			t.Fatal(err)
		}
		for _, scene := range list {
			src, err := scenes.New(scene.Name, scenes.Options{Entities: 6, Duration: 2 * time.Second})
			if err != nil {
				t.Fatal(err)
			}
			tuner, err := newTuner(t.Context(), src, s, replication.Settings{Keyframe: 700 * time.Millisecond}, Goal{}, true)
			if err != nil {
				t.Fatal(err)
			}
			solver := tuner.newSolver(tuner.position)
			l := tuner.position.even(3 + random.IntN(8))
			for g := range l.thresholds {
				l.thresholds[g] = random.Float64()
			}
			want := solver.run(l)
			solver.model.limitScale, solver.quantity.limit = 1, want.report.Error.Max
			cost, fits := solver.model.evaluate(l)
			solver.quantity.limit *= 1 - 1e-9
			_, fitsTighter := solver.model.evaluate(l)
			if !fits || fitsTighter && want.report.Error.Max > 0 || int64(cost) != want.report.PayloadBytes {
				t.Errorf("%s in %s: %g bytes for %d; fits the real error: %t, and less: %t", scene.Name, preset, cost, want.report.PayloadBytes, fits, fitsTighter)
			}
		}
	}
}
