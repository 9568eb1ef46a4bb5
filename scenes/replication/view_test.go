package replication

import (
	"math"
	"slices"
	"testing"
	"time"

	"bitlens/scenes"
)

const floatX = "{name: x, type: float, bits: 64}"

// walk goes along x at 6 units a second, at 60 frames a second.
func walk(frames int) *script {
	return motion(1, frames, func(frame int, e actor) {
		e.set(scenes.X, float64(frame)/10)
		e.set(scenes.VX, 6)
		e.set(scenes.Speed, 6)
	}).at(60)
}

func TestShownErrorOfASteadyWalk(t *testing.T) {
	slow := Link{Latency: 100 * ms}
	for _, c := range []struct {
		name, fields string
		set          Settings
		want         float64 // on the last frame, two after a tick
	}{
		{"held", floatX, Settings{}, 0.2},
		{"held, late", floatX, Settings{Link: slow}, 0.8},
		{"interpolated", floatX, Settings{Smoothing: Interpolate}, 0.3},
		{"interpolated, late", floatX, Settings{Smoothing: Interpolate, Link: slow, Delay: 200 * ms}, 1.8},
		{"interpolated through jitter", floatX, Settings{Smoothing: Interpolate, Link: Link{Latency: 100 * ms, Jitter: 100 * ms}}, 1.5},
		{"extrapolated by its velocity", floatX + ", {name: vx, type: float}", Settings{Smoothing: Extrapolate, Link: slow}, 0},
		{"extrapolated by its positions", floatX, Settings{Smoothing: Extrapolate, Link: slow}, 0},
		{"integrated", "{name: vx, type: float}", Settings{}, 0},
		{"integrated from a heading", "{name: heading, type: float}", Settings{}, 0},
		{"drifting", "{name: vx, type: fixed, bits: 8, step: 5}", Settings{}, 59.0 / 60},
	} {
		near(t, c.name, measure(t, walk(60), records(t, c.fields), c.set).Shown.Final, c.want, 1e-9)
	}
}

func TestInterpolationTurnsTheShortWay(t *testing.T) {
	s := records(t, "{name: heading, type: float}, {name: rotation, type: quaternion, bits: 20}")
	// The rotation's largest component changes, and with it the sign that is decoded.
	src := motion(1, 4, func(frame int, e actor) {
		e.set(scenes.Heading, []float64{359, 0, 1, 1}[frame])
		e.turn([]float64{-80, 0, -100, -100}[frame])
	}).at(40)
	shown := play(t, src, s, Settings{Smoothing: Interpolate}, nil).Shown().Columns
	near(t, "the heading", math.Remainder(shown[scenes.Heading][0], 360), 0, 1e-6)
	near(t, "the rotation", math.Remainder(math.Atan2(shown[scenes.QZ][0], shown[scenes.QW][0])*360/math.Pi, 360), -90, 1e-3)
}

func TestARotationWithoutQWIsCompleted(t *testing.T) {
	s := records(t, "{name: qx, type: float}, {name: qy, type: float}, {name: qz, type: float}")
	r := play(t, motion(1, 1, func(_ int, e actor) { e.turn(300) }), s, Settings{}, nil)
	near(t, "qz", r.Shown().Columns[scenes.QZ][0], -0.5, 1e-6)
	near(t, "qw", r.Shown().Columns[scenes.QW][0], math.Sqrt(0.75), 1e-6)
	near(t, "the scale", r.Shown().Columns[scenes.SX][0], 1, 0)
}

func TestARotationsErrorIsInDegrees(t *testing.T) {
	s := records(t, "{name: q, optional: true, threshold: 10, fields: [{name: qz, type: float}, {name: qw, type: float}]}")
	report := measure(t, motion(1, 2, func(frame int, e actor) { e.turn(float64(358 + 7*frame)) }), s, Settings{})
	qw := report.Fields[slices.IndexFunc(report.Fields, func(f FieldReport) bool { return f.Name == "qw" })]
	near(t, "the error", qw.Error.Max, 7, 1e-4)
}

func TestATeleportSnapsAndIsCountedApart(t *testing.T) {
	src := motion(1, 60, func(frame int, e actor) {
		if e.state.Jumped[0] = frame == 31; frame >= 31 {
			e.set(scenes.X, 100)
		}
	}).at(60)
	for _, smoothing := range []Smoothing{None, Interpolate, Extrapolate} {
		r := play(t, src, records(t, floatX), Settings{Smoothing: smoothing, Link: Link{Latency: 100 * ms}}, func(r *Run) {
			if x := r.Shown().Columns[scenes.X][0]; x != 0 && x != 100 {
				t.Errorf("%s: x is drawn at %v", smoothing, x)
			}
		})
		if report := r.Report(); report.Teleports != 1 || report.Shown.Max != 0 || r.Shown().Columns[scenes.X][0] != 100 {
			t.Errorf("%s: %d teleports, and a shown error of %v", smoothing, report.Teleports, report.Shown.Max)
		}
	}
}

func TestAnOldPacketNeverOverwritesNewerState(t *testing.T) {
	var newest float64
	play(t, walk(1200), records(t, floatX), Settings{Link: Link{Latency: 200 * ms, Jitter: 200 * ms}}, func(r *Run) {
		x := r.Held().Columns[scenes.X][0]
		if x < newest {
			t.Fatalf("x went back from %v to %v", newest, x)
		}
		newest = x
	})
	near(t, "the last x, after seq has wrapped", newest, 120, 3)
}

func TestEachCauseIsToldApart(t *testing.T) {
	steady := func() *script { return walk(200).at(20) }
	for _, c := range []struct {
		fields string
		src    *script
		set    Settings
		cause  func(Causes) float64
	}{
		{"{name: x, type: fixed, bits: 8, step: 1}", steady(), Settings{}, func(c Causes) float64 { return c.Quantization }},
		{"{name: x, type: quantized, bits: 8, range: 1}", along(scenes.X, 5), Settings{}, func(c Causes) float64 { return c.Clamping }},
		{"{name: x, type: float, bits: 64, optional: true, threshold: 1}", steady(), Settings{}, func(c Causes) float64 { return c.Threshold }},
		{floatX, walk(200), Settings{Link: Link{Latency: 30 * ms}}, func(c Causes) float64 { return c.Delay }},
		{floatX, steady(), Settings{Link: Link{Loss: 30}}, func(c Causes) float64 { return c.Loss }},
		{"{name: vx, type: fixed, bits: 8, step: 5}", walk(200), Settings{Rate: 60}, func(c Causes) float64 { return c.Quantization }},
	} {
		causes := measure(t, c.src, records(t, c.fields), c.set).Causes
		if got := c.cause(causes); got <= 0 || got < causes.Sum()*(1-1e-9) {
			t.Errorf("%s under %+v has the causes %+v", c.fields, c.set.Link, causes)
		}
	}
}

func TestShownStatisticsMatchWhatIsDrawn(t *testing.T) {
	var errs []float64
	var sum, squares float64
	worst := [2]int{}
	set := Settings{Link: Links()[4].Link, Smoothing: Interpolate}
	report := play(t, scene(t, "swarm", 0, 5*time.Second), preset(t, "delta"), set, func(r *Run) {
		truth, shown := r.Truth().Columns, r.Shown().Columns
		for e, live := range r.Shown().Live {
			if d := math.Hypot(truth[0][e]-shown[0][e], truth[1][e]-shown[1][e]); live {
				errs, sum, squares = append(errs, d), sum+d, squares+d*d
				if d > errs[0] {
					errs[0], errs[len(errs)-1], worst = d, errs[0], [2]int{r.Frame(), e}
				}
			}
		}
	}).Report()
	slices.Sort(errs)
	n, c := float64(len(errs)), report.Causes
	p99 := errs[int(math.Ceil(0.99*n))-1]
	near(t, "max", report.Shown.Max, errs[len(errs)-1], 1e-9)
	near(t, "p99", report.Shown.P99, p99, p99*0.004)
	near(t, "rms", report.Shown.RMS, math.Sqrt(squares/n), 1e-9)
	near(t, "the sum of the causes", c.Sum(), sum/n, 1e-9)
	if min(c.Quantization, c.Clamping, c.Threshold, c.Delay, c.Loss) < 0 || worst != [2]int{report.WorstFrame, report.WorstEntity} {
		t.Errorf("the causes are %+v; the worst is entity %d on frame %d, want %v", c, report.WorstEntity, report.WorstFrame, worst)
	}
}

func TestALinkLosesItsShareInBurstsOfItsLength(t *testing.T) {
	for _, c := range []struct{ loss, burst, run float64 }{{10, 0, 1 / 0.9}, {10, 4, 4}, {90, 2, 9}} {
		p := newPath(Link{Loss: c.loss, Burst: c.burst, Latency: 10 * ms, Jitter: 20 * ms}, 1, 0)
		var losses, bursts float64
		const packets = 200_000
		for i, before := 0, false; i < packets; i++ {
			arrival, lost := p.cross(0)
			if arrival < 0 || arrival > 0.03 {
				t.Fatalf("a packet took %v seconds", arrival)
			}
			if lost {
				losses++
			}
			if lost && !before {
				bursts++
			}
			before = lost
		}
		near(t, "the loss", 100*losses/packets, c.loss, 0.5)
		near(t, "the mean burst", losses/bursts, c.run, c.run/20)
	}
}
