package infer

import (
	"math"
	"testing"

	"bitlens/scenes"
)

func curve(time float64) float64 { return time * time }

// newLog has entity a for ten seconds, and b for the middle two.
func newLog(t *testing.T) *gameLog {
	t.Helper()
	var r scenes.Recording
	for frame := range 200 {
		time := float64(frame) / 20
		if r.Add(time, "a", "x", curve(time)); frame >= 80 && frame < 120 {
			r.Add(time, "b", "x", 7)
		}
	}
	source, err := r.Source()
	if err != nil {
		t.Fatal(err)
	}
	return readLog(source, scenes.X)
}

func TestValuesLieBetweenFramesWhileAnEntityExists(t *testing.T) {
	l := newLog(t)
	for _, c := range []struct {
		id         string
		time, want float64
	}{{"a", 0, 0}, {"a", 2.025, 4.10125}, {"b", 5, 7}, {"b", 3.99, 7}, {"b", 3, math.NaN()}, {"b", 8, math.NaN()}} {
		entity, _ := l.Entity(c.id)
		m, ok := l.At(c.time)
		if got := l.Value(entity, 0, m); !ok || math.IsNaN(got) != math.IsNaN(c.want) || math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%s at %g is %g, want %g", c.id, c.time, got, c.want)
		}
	}
	if _, ok := l.At(10.1); ok {
		t.Error("a time after the log has a place in it")
	}
}

func TestAlignFindsAShiftBetweenFrames(t *testing.T) {
	l := newLog(t)
	const want = -96.683
	got, _ := l.Align(100, 102, func(offset float64) (miss float64) {
		for _, time := range []float64{100, 101, 102} {
			m, ok := l.At(time + offset)
			if !ok {
				return math.Inf(1)
			}
			miss += math.Abs(l.Value(0, 0, m) - curve(time+want))
		}
		return miss
	})
	if math.Abs(got-want) > 0.001 {
		t.Errorf("got %g, want %g", got, want)
	}
}
