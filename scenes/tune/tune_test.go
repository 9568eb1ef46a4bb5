package tune_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"bitlens/assets"
	"bitlens/assets/prereq"
	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/replication"
	"bitlens/scenes/tune"
)

type limits = map[string]float64

func TestMain(m *testing.M) {
	debug.SetGCPercent(800) // a search keeps little and parses much, so collecting took a third of the time
	m.Run()
}

// sample returns all the cases in the long run, and otherwise every third.
func sample[T any](cases ...T) (taken []T) {
	for i, c := range cases {
		if prereq.Long() || i%3 == 0 {
			taken = append(taken, c)
		}
	}
	return taken
}

func must[T any](v T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
		return v
	}
}

func parse(tb testing.TB, text string) *schema.Schema {
	return must(schema.Parse("test.yaml", []byte(text)))(tb)
}

func preset(tb testing.TB, name string) *schema.Schema {
	text, _ := assets.Preset(name)
	return parse(tb, string(text))
}

// records returns a schema whose records have an id and then some fields, one a line.
func records(tb testing.TB, fields ...string) *schema.Schema {
	return parse(tb, `version: 1
name: test
fields:
  - {name: seq, type: uint, bits: 16}
  - {name: count, type: uint, bits: 8}
  - name: entities
    repeat: count
    fields:
      - {name: id, type: uint, bits: 8}
      - `+strings.Join(fields, "\n      - ")+"\n")
}

func masked(tb testing.TB) *schema.Schema {
	return records(tb, "{name: changed, type: mask, bits: 2}",
		"{name: x, type: quantized, bits: 16, range: 500, mask_bit: 0, threshold: 0.01}",
		"{name: y, type: quantized, bits: 16, range: 500, mask_bit: 1, threshold: 0.01}")
}

func scene(tb testing.TB, name string) scenes.Source {
	return must(scenes.New(name, scenes.Options{Entities: 8, FPS: 20, Duration: 3 * time.Second}))(tb)
}

func walkers(tb testing.TB) scenes.Source { return scene(tb, scenes.List()[0].Name) }

func field(tb testing.TB, s *schema.Schema, name string) *schema.Field { return must(s.Find(name))(tb) }

// search also checks that the result is what its edits give in a run of their own.
func search(t *testing.T, src scenes.Source, s *schema.Schema, set replication.Settings, goal tune.Goal) *tune.Result {
	t.Helper()
	r := must(tune.Search(t.Context(), src, s, set, goal))(t)
	edited := must(s.Apply(r.Edits...))(t)
	report := must(replication.Measure(t.Context(), src, edited, set, nil))(t)
	t.Logf("%d to %d bytes, error %g: %v", r.Before.PayloadBytes, report.PayloadBytes, report.Error.Max, r.Edits)
	if !bytes.Equal(edited.Text(), r.Schema.Text()) || report.Error.Max != r.Error || report.Kbps != r.Kbps || report.PayloadBytes != r.After.PayloadBytes {
		t.Errorf("the result says error %g at %g kbit/s, and its edits give %g at %g", r.Error, r.Kbps, report.Error.Max, report.Kbps)
	}
	met := goal.MaxKbps == 0 || report.Kbps <= goal.MaxKbps
	for name, limit := range goal.MaxError {
		got := report.Error.Max
		if i := slices.IndexFunc(report.Fields, func(f replication.FieldReport) bool { return f.Name == name }); i >= 0 {
			got = report.Fields[i].Error.Max
		}
		met = met && got <= limit
	}
	if met != r.Met && (r.Met || goal.Headroom == 0) {
		t.Errorf("Met is %t, and a run says %t", r.Met, met)
	}
	return r
}

// saves wants a goal met in at most a share of the bytes that it took before.
func saves(t *testing.T, r *tune.Result, share float64) {
	t.Helper()
	if !r.Met || float64(r.After.PayloadBytes) > share*float64(r.Before.PayloadBytes) {
		t.Errorf("met: %t, in %d bytes; want at most %g of %d", r.Met, r.After.PayloadBytes, share, r.Before.PayloadBytes)
	}
}

func touchesOnly(t *testing.T, r *tune.Result, names ...string) {
	t.Helper()
	for _, edit := range r.Edits {
		if name, _, _ := strings.Cut(edit.Path, "."); !slices.Contains(names, name) {
			t.Errorf("edit %s is of none of %v", edit, names)
		}
	}
}

func football(tb testing.TB) (scenes.Source, *schema.Schema) {
	trace := must(os.ReadFile(prereq.Corpus(tb, "traces/football.csv")))(tb)
	text := must(os.ReadFile(prereq.Corpus(tb, "traces/position.yaml")))(tb)
	return must(scenes.ReadTrace(bytes.NewReader(trace), scenes.TraceOptions{}))(tb), parse(tb, string(text))
}

func TestFootballIsAsCheapAsAGridSearch(t *testing.T) {
	src, s := football(t)
	r := search(t, src, s, replication.Settings{}, tune.Goal{MaxError: limits{"": 0.25}})
	if !r.Met || float64(r.After.PayloadBytes) > 4565*1.01 {
		t.Errorf("met: %t, in %d bytes; a grid search takes 4565", r.Met, r.After.PayloadBytes)
	}
	touchesOnly(t, r, "x", "y")
}

func TestFootballWithinTheGridSearchsBandwidthIsAsExact(t *testing.T) {
	src, s := football(t)
	kbps := (4565 + 28*195) * 8 / 9.75 / 1000
	if r := search(t, src, s, replication.Settings{}, tune.Goal{MaxKbps: kbps}); !r.Met || r.Error > 0.25*1.01 {
		t.Errorf("met: %t, with error %g; a grid search has 0.25", r.Met, r.Error)
	}
}

func BenchmarkSearchFootball(b *testing.B) {
	src, s := football(b)
	const runs = 100
	began := time.Now()
	for range runs {
		must(replication.Measure(b.Context(), src, s, replication.Settings{}, nil))(b)
	}
	measure := time.Since(began) / runs
	for b.Loop() {
		must(tune.Search(b.Context(), src, s, replication.Settings{}, tune.Goal{MaxError: limits{"": 0.25}}))(b)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(measure), "measures/op")
}

// shooterLog is 64 players who run, stand, get hurt, die and come back elsewhere.
func shooterLog(tb testing.TB) scenes.Source {
	random := rand.New(rand.NewPCG(3, 4))
	var log bytes.Buffer
	log.WriteString("time,player,pos_x,pos_y,pos_z,health\n")
	for player := range 64 {
		var x, z, course, speed float64
		health, dead := 0, 0
		for frame := range 300 {
			if dead--; dead > 0 {
				continue
			}
			if health <= 0 {
				x, z, health = 200*random.Float64()-100, 120*random.Float64()-60, 100
			}
			if random.IntN(40) == 0 {
				course, speed = 2*math.Pi*random.Float64(), 3*float64(random.IntN(3))
			}
			x, z = x+speed*math.Cos(course)/60, z+speed*math.Sin(course)/60
			fmt.Fprintf(&log, "%.4f,%d,%.3f,%.3f,%.3f,%d\n", float64(frame)/60, player, x, 1+math.Sin(x/9), z, health)
			if random.IntN(60) == 0 {
				if health -= 35; health <= 0 {
					dead = 60
				}
			}
		}
	}
	return must(scenes.ReadTrace(&log, scenes.TraceOptions{Ground: "xz"}))(tb)
}

func TestAShootersLogTunesToFiveCentimetres(t *testing.T) {
	t.Parallel()
	r := search(t, shooterLog(t), preset(t, "shooter"), replication.Settings{Rate: 20}, tune.Goal{MaxError: limits{"": 0.05}, Headroom: 10})
	saves(t, r, 1)
	touchesOnly(t, r, "x", "y", "z", "position")
	if r.Before.Error.Max <= 0.05 || r.After.Clamped != 0 {
		t.Errorf("the error was %g, and now %d values are clamped", r.Before.Error.Max, r.After.Clamped)
	}
}

func TestNoOtherWidthOfADifferenceIsCheaper(t *testing.T) {
	t.Parallel()
	src, set := walkers(t), replication.Settings{Baseline: replication.Acked, Link: replication.Link{Latency: 60 * time.Millisecond, Loss: 5}}
	s := must(preset(t, "shooter").Apply(schema.Edit{Path: "x.relative.bits", Value: "1"}))(t)
	r := search(t, src, s, set, tune.Goal{MaxError: limits{"": 0.1}})
	saves(t, r, 1)
	for bits := range 16 {
		other := must(r.Schema.Apply(schema.Edit{Path: "x.relative.bits", Value: fmt.Sprint(bits + 1)}))(t)
		if got := must(replication.Measure(t.Context(), src, other, set, nil))(t).PayloadBytes; got < r.After.PayloadBytes {
			t.Errorf("%d bits take %d bytes, and the result %d", bits+1, got, r.After.PayloadBytes)
		}
	}
}

func TestEveryMotionPresetGetsCheaper(t *testing.T) {
	within := limits{
		"snapshot": 0.5, "delta": 8, "transform": 0.05, "shooter": 0.2,
		"velocity-split": 1, "velocity-polar": 1, "velocity-heading": 1,
	}
	for _, name := range sample(slices.Sorted(maps.Keys(within))...) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := search(t, walkers(t), preset(t, name), replication.Settings{}, tune.Goal{MaxError: limits{"": within[name]}, Headroom: 10})
			saves(t, r, 0.99)
			if strings.HasPrefix(name, "velocity") {
				touchesOnly(t, r, "vx", "vy", "speed", "heading")
			} else {
				touchesOnly(t, r, "x", "y", "z", "position")
			}
		})
	}
}

func TestEveryTypeTakesALimitAndKeepsItsDialect(t *testing.T) {
	for _, c := range []struct {
		name, keys, stays string
		limit             float64
	}{
		{"x", "type: fixed, bits: 32, step: 0.0001", "type: fixed", 0.1},
		{"x", "type: fixed, varint: zigzag, step: 0.00001", "varint: zigzag", 0.1},
		{"x", "type: quantized, range: 900, resolution: 0.0001", "resolution: ", 0.1},
		{"x", "type: quantized, range: 900, bits: 32, endian: big", "bits: 16", 0.1},
		{"x", "type: quantized, range: 900, bits: 24, rounding: down, divisor: 2^bits", "rounding: down", 0.1},
		{"vx", "type: quantized, range: 900, bits: 24, exact_zero: true, optional: true", "exact_zero: true", 0.1},
		{"heading", "type: angle, bits: 20", "bits: 7", 2}, // half of 360/128 is 1.4
		{"heading", "type: float, optional: true", "type: angle", 2},
		{"rotation", "type: quaternion, bits: 20, dialect: unity, optional: true", "dialect: unity", 2},
	} {
		t.Run(c.keys, func(t *testing.T) {
			t.Parallel()
			s := records(t, fmt.Sprintf("{name: %s, %s}", c.name, c.keys))
			r := search(t, walkers(t), s, replication.Settings{}, tune.Goal{MaxError: limits{c.name: c.limit}})
			saves(t, r, 0.8)
			if !bytes.Contains(r.Schema.Text(), []byte(c.stays)) {
				t.Errorf("want %q in\n%s", c.stays, r.Schema.Text())
			}
		})
	}
}

func TestFieldsAreTunedOnlyUnderALimitOfTheirOwn(t *testing.T) {
	t.Parallel()
	r := search(t, scene(t, "cubes"), preset(t, "transform"), replication.Settings{}, tune.Goal{MaxError: limits{"qx": 10}})
	saves(t, r, 0.99)
	touchesOnly(t, r, "qx", "qy", "qz", "qw")

	r = search(t, walkers(t), preset(t, "shooter"), replication.Settings{}, tune.Goal{MaxError: limits{"": 0.5, "x": 0.05, "heading": 10, "health": 0}})
	saves(t, r, 0.99)
	touchesOnly(t, r, "x", "y", "z", "position", "heading")
}

func TestPositionThatSharesAGateWithVelocityIsTuned(t *testing.T) {
	t.Parallel()
	s := records(t, "{name: changed, type: mask, bits: 1}",
		"{name: x, type: float, mask_bit: 0}", "{name: y, type: float, mask_bit: 0}", "{name: vx, type: float, mask_bit: 0}")
	saves(t, search(t, walkers(t), s, replication.Settings{}, tune.Goal{MaxError: limits{"": 0.2, "vx": 0.5}}), 0.5)
}

func TestBoundsHoldTheDataAndItsHeadroom(t *testing.T) {
	t.Parallel()
	var rec scenes.Recording
	for frame := range 61 {
		// The ends are on frames that are not sent.
		at := map[int]float64{1: 20, 2: 120}[frame]
		rec.Add(float64(frame)/60, "a", "x", max(at, 50*float64(min(1, frame%60/3))+20))
		rec.Add(float64(frame)/60, "a", "y", -30+float64(frame))
	}
	s := records(t, "{name: x, type: quantized, bits: 24, range: 900}", "{name: y, type: quantized, bits: 24, range: 900, exact_zero: true}")
	r := search(t, must(rec.Source())(t), s, replication.Settings{}, tune.Goal{MaxError: limits{"": 0.1}, Headroom: 10})
	if x, y := field(t, r.Schema, "x"), field(t, r.Schema, "y"); x.Min != 15 || x.Max != 125 || y.Min != -33 || y.Max != 33 {
		t.Errorf("x is %g to %g and y %g to %g; want 15 to 125, and ±33", x.Min, x.Max, y.Min, y.Max)
	}
}

func TestValuesOnAGridOfTheirOwnGetItsBits(t *testing.T) {
	t.Parallel()
	var lift scenes.Recording
	for floor := range 4 {
		lift.Add(float64(floor)/20, "lift", "y", float64(10*floor))
	}
	r := search(t, must(lift.Source())(t), records(t, "{name: y, type: float}"), replication.Settings{}, tune.Goal{MaxError: limits{"": 0.01}})
	if y := field(t, r.Schema, "y"); y.Bits != 2 || r.Error != 0 {
		t.Errorf("four floors take %d bits, with error %g", y.Bits, r.Error)
	}
}

func TestWhatIsKeptStays(t *testing.T) {
	stays := map[string][]string{
		"x.range": {"x.min", "x.max", "x.range"}, "range": {"x.min", "x.max", "y.min", "y.max"},
		"x.bits": {"x.bits"}, "entities.y.threshold": {"y.threshold"}, "x": {"x.min", "x.max", "x.bits", "x.threshold"},
	}
	for _, keep := range sample(slices.Sorted(maps.Keys(stays))...) {
		t.Run(keep, func(t *testing.T) {
			t.Parallel()
			r := search(t, walkers(t), masked(t), replication.Settings{}, tune.Goal{MaxError: limits{"": 0.3}, Keep: []string{keep}})
			saves(t, r, 0.95)
			for _, edit := range r.Edits {
				if slices.Contains(stays[keep], edit.Path) {
					t.Errorf("it set %s", edit)
				}
			}
		})
	}
}

func TestCommentsAndHeadersStay(t *testing.T) {
	t.Parallel()
	s := preset(t, "shooter")
	r := search(t, walkers(t), s, replication.Settings{Keyframe: time.Second}, tune.Goal{MaxError: limits{"": 0.3}})
	saves(t, r, 0.99)
	for line := range strings.Lines(string(s.Text())) {
		if tuned := strings.Contains(line, "relative") || strings.Contains(line, " threshold: 0.05"); !tuned && !bytes.Contains(r.Schema.Text(), []byte(line)) {
			t.Errorf("lost the line %q", line)
		}
	}
}

func TestALayoutThatMeetsTheGoalIsNeverMadeWorse(t *testing.T) {
	t.Parallel()
	src, goal := walkers(t), tune.Goal{MaxError: limits{"": 0.3}, Headroom: 10}
	tight := search(t, src, masked(t), replication.Settings{}, goal)
	goal.Headroom = 5000
	saves(t, search(t, src, tight.Schema, replication.Settings{}, goal), 1)
	if r := search(t, src, tight.Schema, replication.Settings{}, tune.Goal{MaxKbps: tight.Kbps, Headroom: 5000}); !r.Met || r.Error > tight.Error {
		t.Errorf("met: %t, with error %g; it was %g", r.Met, r.Error, tight.Error)
	}
}

func TestAnImpossibleBandwidthGivesTheCheapestLayout(t *testing.T) {
	t.Parallel()
	r := search(t, walkers(t), masked(t), replication.Settings{}, tune.Goal{MaxKbps: 1})
	// Every tick has a header of 3 bytes, and each entity is sent once in 12 bits.
	if want := int64(3*r.After.Ticks + 8*12/8); r.Met || r.After.PayloadBytes != want {
		t.Errorf("met: %t, in %d bytes; want %d", r.Met, r.After.PayloadBytes, want)
	}
	if r = search(t, walkers(t), masked(t), replication.Settings{}, tune.Goal{MaxKbps: 1, MaxError: limits{"": 0.3}}); r.Met || r.Error > 0.3 {
		t.Errorf("met: %t, with error %g", r.Met, r.Error)
	}
}

func TestAnImpossibleErrorGivesTheMostExactLayout(t *testing.T) {
	t.Parallel()
	r := search(t, walkers(t), masked(t), replication.Settings{}, tune.Goal{MaxError: limits{"": 0.001}, Keep: []string{"bits", "range"}})
	if corner := math.Sqrt2 * 500 / 65535; r.Met || r.Error > corner*1.01 {
		t.Errorf("met: %t, with error %g; 16 bits allow %g", r.Met, r.Error, corner)
	}
}

func TestASourceTooLargeForTheModelStillMeetsTheGoal(t *testing.T) {
	t.Parallel()
	src := must(scenes.New(scenes.List()[0].Name, scenes.Options{Entities: 250, FPS: 20, Duration: 14 * time.Second}))(t)
	saves(t, search(t, src, masked(t), replication.Settings{}, tune.Goal{MaxError: limits{"": 0.3}}), 0.7)
}

func TestFrontierTradesErrorForBandwidthAroundTheGoal(t *testing.T) {
	t.Parallel()
	src, s := walkers(t), masked(t)
	var points []tune.Point
	if err := tune.Frontier(t.Context(), src, s, replication.Settings{}, tune.Goal{MaxError: limits{"": 0.3}}, func(p tune.Point) { points = append(points, p) }); err != nil {
		t.Fatal(err)
	}
	if len(points) < 10 || points[0].Error > 0.1 || points[len(points)-1].Error < 1 {
		t.Fatalf("the frontier is %v", points)
	}
	for i, p := range points {
		report := must(replication.Measure(t.Context(), src, must(s.Apply(p.Edits...))(t), replication.Settings{}, nil))(t)
		if report.Error.Max != p.Error || report.Kbps != p.Kbps || i > 0 && (p.Error <= points[i-1].Error || p.Kbps >= points[i-1].Kbps) {
			t.Errorf("point %d of %v runs as %g at %g kbit/s", i, points, report.Error.Max, report.Kbps)
		}
	}
}

// countdown is cancelled once it has been asked some number of times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestASearchCanBeCancelledAtAnyStage(t *testing.T) {
	t.Parallel()
	src, s := walkers(t), masked(t)
	for _, asks := range sample(0, 30, 70, 150, 220, 3000, 400) {
		for _, goal := range []tune.Goal{{MaxError: limits{"": 0.3}}, {MaxKbps: 7}} {
			if r, err := tune.Search(&countdown{t.Context(), asks}, src, s, replication.Settings{}, goal); r != nil || !errors.Is(err, context.Canceled) {
				t.Errorf("Search, after %d: %v", asks, err)
			}
			if err := tune.Frontier(&countdown{t.Context(), asks}, src, s, replication.Settings{}, goal, func(tune.Point) {}); !errors.Is(err, context.Canceled) {
				t.Errorf("Frontier, after %d: %v", asks, err)
			}
		}
	}
}

func TestABadGoalSaysWhatToDo(t *testing.T) {
	for want, goal := range map[string]tune.Goal{
		"give --max-error":         {},
		"--max-error is NaN":       {MaxError: limits{"": math.NaN()}},
		"--max-kbps is -1":         {MaxKbps: -1},
		"the limit is 0 to":        {MaxKbps: 1, Headroom: 1e9},
		"--max-error w:":           {MaxError: limits{"w": 1}},
		"gives that field no":      {MaxError: limits{"seq": 1}},
		"--keep x.colour:":         {MaxKbps: 1, Keep: []string{"x.colour"}},
		"needs an error to keep":   {MaxKbps: 1, Redesign: true},
		"neither position nor vel": {MaxKbps: 1},
	} {
		_, err := tune.Search(t.Context(), walkers(t), records(t, "{name: rotation, type: quaternion}"), replication.Settings{}, goal)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", goal, err, want)
		}
	}
}
