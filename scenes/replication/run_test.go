package replication

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"bitlens/assets/prereq"
	"bitlens/codec/schema"
	"bitlens/scenes"
)

func TestFootballMatchesAnIndependentSimulation(t *testing.T) {
	trace := must(os.ReadFile(prereq.Corpus(t, "traces/football.csv")))(t)
	src := must(scenes.ReadTrace(bytes.NewReader(trace), scenes.TraceOptions{}))(t)
	position := must(schema.Parse("position.yaml", must(os.ReadFile(prereq.Corpus(t, "traces/position.yaml")))(t)))(t)
	report := measure(t, src, position, Settings{})
	near(t, "the payload", float64(report.PayloadBytes), 3958, 0)
	near(t, "the largest error", report.Error.Max, 0.341914, 5e-7)
	near(t, "the payload of snapshot", float64(measure(t, src, preset(t, "snapshot"), Settings{}).PayloadBytes), 26715, 0)

	faster := measure(t, src, position, Settings{Rate: 40})
	near(t, "the ticks of an untimed trace at another rate", float64(faster.Ticks), 195, 0)
	near(t, "its bandwidth", faster.Kbps, 2*report.Kbps, 1e-9)
}

func TestEveryPresetRunsInEveryScene(t *testing.T) {
	smoothings := []Smoothing{None, Interpolate, Extrapolate}
	for i, sc := range scenes.List() {
		sources := []scenes.Source{scene(t, sc.Name, 1, time.Second), scene(t, sc.Name, 10_000, 70*ms)}
		for j, name := range motionPresets {
			t.Run(sc.Name+"/"+name, func(t *testing.T) {
				for k, src := range sources {
					if crowd := k == 1; crowd && !prereq.Long() && i%len(motionPresets) != j {
						continue // each scene and each preset still has one
					}
					r := play(t, src, preset(t, name), Settings{Smoothing: smoothings[(i+j)%3]}, nil)
					checkReport(t, r.Report())
					if !slices.Equal(r.Shown().Live, r.Tick().Truth.Live) && smoothings[(i+j)%3] != Interpolate && name == "shooter" {
						t.Error("the entities shown are not those sent")
					}
					if large := r.meter.largestPacket > 1200; large && r.binding.id != nil {
						t.Errorf("a packet has %d bytes", r.meter.largestPacket)
					}
				}
			})
		}
	}
}

func checkReport(t *testing.T, report *Report) {
	t.Helper()
	var bits int64
	for _, f := range report.Fields {
		bits += f.Bits
	}
	if bits != 8*report.PayloadBytes || report.WireBytes != report.PayloadBytes+28*int64(report.Packets) {
		t.Errorf("%d packets have %d bits in fields, %d bytes of payload and %d on the wire", report.Packets, bits, report.PayloadBytes, report.WireBytes)
	}
	if text := must(json.Marshal(report))(t); bytes.Contains(text, []byte("null")) {
		t.Errorf("the JSON has a null: %s", text)
	}
}

func TestCostsOfAKnownRun(t *testing.T) {
	// Two records of snapshot are 13 bytes; 60 frames at 60 a second are 20 ticks.
	src := motion(2, 60, func(_ int, e actor) { e.set(scenes.X, 1.5) }).at(60)
	report := measure(t, src, preset(t, "snapshot"), Settings{Players: 10})
	const asJSON = `[{"id":0,"x":1.5,"y":0,"vx":0,"vy":0},{"id":1,"x":1.5,"y":0,"vx":0,"vy":0}]`
	got := []int64{int64(report.Ticks), report.PayloadBytes, report.FloatBytes, report.JSONBytes, int64(len(report.Series))}
	if want := []int64{20, 20 * 13, 20 * 2 * 16, 20 * int64(len(asJSON)), 20}; !slices.Equal(got, want) {
		t.Errorf("ticks, payload, floats, JSON and samples are %v, want %v", got, want)
	}
	near(t, "kbps", report.Kbps, 20*(13+28)*8/1000.0, 1e-9)
	near(t, "the server's kbps", report.ServerKbps, 10*report.Kbps, 1e-9)
}

func TestTheSameSeedGivesTheSameBytes(t *testing.T) {
	record := func(seed uint64) string {
		var all strings.Builder
		set := Settings{Seed: seed, Link: Links()[5].Link, Baseline: Acked}
		play(t, scene(t, "arena", 0, 3*time.Second), preset(t, "shooter"), set, func(r *Run) { fmt.Fprint(&all, r.Tick().Packets) })
		return all.String()
	}
	if first := record(1); first != record(1) || first == record(2) {
		t.Error("the packets do not follow from the seed")
	}
}

func TestALateStartIsATick(t *testing.T) {
	r := must(New(scene(t, "orbits", 0, time.Second), preset(t, "delta"), Settings{}, 7))(t)
	checkReport(t, r.Report())
	var frames []int
	for r.Step() && r.Frame() < 13 {
		if r.Tick().Frame == r.Frame() {
			frames = append(frames, r.Frame())
		}
	}
	if !slices.Equal(frames, []int{7, 9, 12}) {
		t.Errorf("ticks were on frames %v", frames)
	}
}

func TestBadSettingsAreRefusedByTheirFlags(t *testing.T) {
	for flag, set := range map[string]Settings{
		"--rate": {Rate: math.NaN()}, "--players": {Players: -1}, "--loss": {Link: Link{Loss: 101}},
		"--burst": {Link: Link{Burst: math.Inf(1)}}, "--latency": {Link: Link{Latency: -ms}}, "--jitter": {Link: Link{Jitter: time.Hour}},
		"--keyframe": {Keyframe: -ms}, "--baseline": {Baseline: "ack"}, "--smoothing": {Smoothing: "lerp"}, "--delay": {Delay: -ms},
	} {
		if _, err := New(along(scenes.X, 0), preset(t, "delta"), set, 0); err == nil || !strings.Contains(err.Error(), flag) {
			t.Errorf("%s: the error is %v", flag, err)
		}
	}
}

func TestMeasureStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	frames := 0
	_, err := Measure(ctx, along(scenes.X, 0, 1, 2), preset(t, "delta"), Settings{}, func(*Run) { frames++; cancel() })
	if !errors.Is(err, context.Canceled) || frames != 1 {
		t.Errorf("after %d frames the error is %v", frames, err)
	}
}

func TestAReportIsIndependentAndSurvivesJSON(t *testing.T) {
	r := must(New(scene(t, "swarm", 0, time.Second), preset(t, "snapshot"), Settings{}, 0))(t)
	r.Step()
	report := r.Report()
	first := report.Series[0]
	for r.Step() {
		r.Report()
	}
	if report.Series[0] != first {
		t.Error("later frames changed the report")
	}
	text := must(json.Marshal(report.Findings))(t)
	var back []Finding
	if err := json.Unmarshal(text, &back); err != nil || !reflect.DeepEqual(back[0].Set, report.Findings[0].Set) {
		t.Errorf("%s reads back as %v, %v", text, back, err)
	}
	if !bytes.Contains(text, []byte(`"set":["vx.exact_zero=true"]`)) {
		t.Errorf("the findings are %s", text)
	}
}

func TestInspectShowsWhereAFlippedBitLands(t *testing.T) {
	s := records(t, "{name: x, type: uint, bits: 8}")
	r := play(t, motion(2, 1, func(_ int, e actor) { e.set(scenes.X, float64(10+e.index)) }), s, Settings{}, nil)
	var p schema.Packet
	entities, landed, err := r.Inspect(0, []byte{0, 2, 0, 10, 1, 11 + 64}, &p)
	if want := []int{-1, -1, -1, 0, 0, 0, 1, 1, 1}; err != nil || !slices.Equal(entities, want) {
		t.Errorf("the entities are %v, with error %v", entities, err)
	}
	if x := landed.Columns[scenes.X]; !slices.Equal(x, []float64{10, 75}) || r.Shown().Columns[scenes.X][1] != 11 {
		t.Errorf("x landed at %v, and the run shows %v", x, r.Shown().Columns[scenes.X])
	}
	_, landed, err = r.Inspect(0, []byte{0, 3, 0, 10, 9, 11}, &p)
	if err == nil || !slices.Equal(landed.Live, []bool{true, false}) {
		t.Errorf("with a count too high and an unknown id, live is %v and the error %v", landed.Live, err)
	}
}

func TestInspectCarriesOnAChangedVelocity(t *testing.T) {
	r := play(t, motion(2, 1, func(_ int, e actor) { e.set(scenes.X, 7); e.set(scenes.VX, 2) }), preset(t, "velocity-split"), Settings{}, nil)
	_, landed, err := r.Inspect(0, []byte{2, 0, 0, 0, 10, 0, 0, 0}, new(schema.Packet))
	if x := landed.Columns[scenes.X]; err != nil || !slices.Equal(x, []float64{7, 12}) {
		t.Errorf("x landed at %v, with error %v", x, err)
	}
}

func TestInspectingEveryBitChangesNothingInTheRun(t *testing.T) {
	src := scene(t, "arena", 3, 300*ms)
	for _, name := range motionPresets {
		s := preset(t, name)
		var p schema.Packet
		inspected := play(t, src, s, Settings{}, func(r *Run) {
			data := slices.Clone(r.Tick().Packets[0].Data)
			if _, landed, err := r.Inspect(0, data, &p); err != nil || r.Sends(scenes.X) && !slices.Equal(landed.Columns[scenes.X], r.Held().Columns[scenes.X]) {
				t.Fatalf("%s: the packet as sent lands elsewhere, with error %v", name, err)
			}
			for bit := range len(data) * 8 {
				data[bit/8] ^= 1 << (bit % 8)
				_, landed, _ := r.Inspect(0, data, &p)
				must(json.Marshal(landed.Columns[:3]))(t) // refuses NaN and the infinities
				data[bit/8] ^= 1 << (bit % 8)
			}
		})
		if !reflect.DeepEqual(inspected.Report(), measure(t, src, s, Settings{})) {
			t.Errorf("%s: inspecting changed the report", name)
		}
	}
}

func TestAWarmRunDoesNotAllocate(t *testing.T) {
	for _, name := range motionPresets[:6] { // differences need a History, which allocates for each packet
		for _, smoothing := range []Smoothing{Interpolate, Extrapolate} {
			set := Settings{Link: Links()[4].Link, Baseline: Acked, Smoothing: smoothing}
			r := must(New(scene(t, "swarm", 100, 0), preset(t, name), set, 0))(t)
			for range 300 {
				r.Step()
			}
			tick := func() {
				for range 3 {
					r.Step()
				}
			}
			if n := testing.AllocsPerRun(50, tick); n != 0 {
				t.Errorf("%s, %s: %v allocations a tick", name, smoothing, n)
			}
		}
	}
}

func BenchmarkMeasure(b *testing.B) {
	for _, name := range []string{"delta", "transform", "shooter"} {
		for _, entities := range []int{60, 1000, 10_000} {
			b.Run(fmt.Sprint(name, "/", entities), func(b *testing.B) {
				src, s := scene(b, "swarm", entities, 2*time.Second), preset(b, name)
				b.ReportAllocs()
				for b.Loop() {
					measure(b, src, s, Settings{})
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*entities*src.Info().Frames), "ns/entity-frame")
			})
		}
	}
}
