package tune_test

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"bitlens/assets/prereq"
	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/replication"
	"bitlens/scenes/tune"
)

var acked = replication.Settings{Baseline: replication.Acked, Link: replication.Link{Latency: 50 * time.Millisecond}}

func redesign(within limits, keep ...string) tune.Goal {
	return tune.Goal{MaxError: within, Redesign: true, Headroom: 10, Keep: keep}
}

func taken(r *tune.Result) (names []string) {
	for _, c := range r.Ladder {
		if !c.KeptOut {
			names = append(names, c.Name)
		}
	}
	return names
}

func TestRedesignsAreAsSmallAsTheReferenceCoder(t *testing.T) {
	for _, c := range []struct {
		name, trace string
		fps, rate   float64
		within      limits
		reference   int64
	}{
		{"football", "traces/football.csv", 20, 20, limits{"": 0.02}, 3101},
		{"shooter", "motion/shooter-a.csv.gz", 60, 20, limits{"": 0.02, "heading": 1}, 28265},
		{"melee", "motion/melee-a.csv.gz", 60, 60, limits{"": 0.05}, 86102},
		{"cubes", "motion/cubes-a.csv.gz", 60, 60, limits{"": 0.002, "rotation": 1}, 218488},
	} {
		t.Run(c.name, func(t *testing.T) {
			if t.Parallel(); c.name != "football" {
				prereq.LongOnly(t, "a redesign of a large trace")
			}
			src := must(scenes.ReadTrace(bytes.NewReader(must(os.ReadFile(prereq.Corpus(t, c.trace)))(t)), scenes.TraceOptions{FPS: c.fps}))(t)
			s, set := parse(t, string(must(os.ReadFile(prereq.Corpus(t, "motion/"+c.name+".yaml")))(t))), acked
			set.Rate = c.rate
			r := search(t, src, s, set, redesign(c.within))
			if !r.Met || r.After.PayloadBytes > c.reference {
				t.Errorf("met: %t, in %d bytes; the reference coder takes %d", r.Met, r.After.PayloadBytes, c.reference)
			}
			if was, is := field(t, s, "x"), field(t, r.Schema, "x"); is.Min != was.Min || is.Max != was.Max {
				t.Errorf("x is bounded by %g and %g", is.Min, is.Max)
			}
		})
	}
}

func TestALaddersSavingsAndPartsAddUp(t *testing.T) {
	t.Parallel()
	r := search(t, walkers(t), masked(t), acked, redesign(limits{"": 0.05}))
	saves(t, r, 0.6)
	saved := int64(0)
	for _, c := range r.Ladder {
		saved += c.Saved
	}
	if saved != r.Before.PayloadBytes-r.After.PayloadBytes || r.Trained.After+r.HeldOut.After != r.After.PayloadBytes || r.HeldOut.Ticks < r.After.Ticks/5 {
		t.Errorf("%d bytes became %d by %+v, in the parts %+v and %+v", r.Before.PayloadBytes, r.After.PayloadBytes, r.Ladder, r.Trained, r.HeldOut)
	}
	again := search(t, walkers(t), r.Schema, acked, redesign(limits{"": 0.05}))
	if saves(t, again, 1); bytes.Count(again.Schema.Text(), []byte("# Redesigned")) > len(again.Schema.Fields) || !bytes.Contains(r.Schema.Text(), []byte("prediction saved")) {
		t.Errorf("the comments are\n%s", again.Schema.Text())
	}
}

func TestAChangeCanBeKeptOut(t *testing.T) {
	for name, word := range map[string]string{
		"steps": "resolution", "differences": "relative", "prediction": ": prediction", "gaps": "id, type: uint, bits: 8, classes", "removal": "removed",
		"x": "x, type: quantized, range: 500, resolution",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := search(t, walkers(t), masked(t), acked, redesign(limits{"": 0.05}, name))
			if saves(t, r, 0.9); slices.Contains(taken(r), name) || strings.Contains(string(r.Schema.Text()), word) {
				t.Errorf("it took %v:\n%s", taken(r), r.Schema.Text())
			}
		})
	}
}

func TestFirstLayoutsOfEveryKindAreRedesigned(t *testing.T) {
	const floats = "{name: x, type: float}, {name: y, type: float}"
	for name, c := range map[string]struct {
		s      *schema.Schema
		within limits
	}{
		"floats to the end, in one line": {parse(t, "fields: [{name: e, repeat: end, fields: ["+floats+"]}]"), nil},
		"JSON":                           {parse(t, `{"fields": [{"name": "e", "repeat": "end", "fields": [{"name": "x", "type": "float"}, {"name": "y", "type": "float"}]}]}`), nil},
		"a packet an entity":             {parse(t, "fields: [{name: id, type: uint, bits: 8}, "+floats+"]"), nil},
		"bytes in order":                 {records(t, "{name: x, type: fixed, bits: 32, step: 0.001, endian: big}", "{name: y, type: fixed, varint: zigzag, step: 0.001}", "{name: heading, type: float}"), limits{"heading": 2}},
		"snapshot":                       {preset(t, "snapshot"), limits{"vx": 0.2}},
		"delta":                          {preset(t, "delta"), limits{"": 8}},
		"transform":                      {preset(t, "transform"), limits{"qx": 3}},
		"shooter":                        {preset(t, "shooter"), nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			within := limits{"": cmp.Or(c.within[""], 0.1)}
			maps.Copy(within, c.within)
			r := search(t, walkers(t), c.s, acked, redesign(within))
			if saves(t, r, 0.95); slices.ContainsFunc(r.Notes, func(note string) bool { return strings.Contains(note, "could not") }) {
				t.Errorf("the notes are %q", r.Notes)
			}
			for _, was := range c.s.Fields {
				if other := was.Role == "" && was.Fields == nil && !was.Derived() && was.Name != "baseline_age"; other {
					if is := field(t, r.Schema, was.Path); is.Bits != was.Bits || is.Classes != nil || is.Gated() != was.Gated() {
						t.Errorf("%s has changed:\n%s", was.Path, r.Schema.Text())
					}
				}
			}
		})
	}
}

// wild is motion that no search saw: entities that creep, rest, jump anywhere
// within a schema's bounds, and come and go. Rotations keep near their worst case.
func wild(tb testing.TB, s *schema.Schema, seed uint64) scenes.Source {
	random := rand.New(rand.NewPCG(seed, 1))
	var rec scenes.Recording
	for e := range 12 {
		values := map[string]float64{}
		for frame := range 150 {
			pace := math.Pow10(-random.IntN(6)) * float64(random.IntN(2))
			for _, name := range []string{"x", "y", "z", "heading", "qx", "qy", "qz", "qw"} {
				low, high := 0.48, 0.52
				if f, err := s.Find(name); err == nil && name[0] != 'q' {
					low, high = f.Min, f.Max
				}
				if frame == 0 {
					values[name] = low + (high-low)*random.Float64()
				}
				if values[name] = max(low, min(values[name]+pace*(high-low)*random.NormFloat64(), high)); frame%50 < 40+e {
					rec.Add(float64(frame)/20, fmt.Sprint(e), name, values[name])
				}
			}
		}
	}
	return must(rec.Source())(tb)
}

func TestTheErrorHoldsOnMotionThatTheSearchNeverSaw(t *testing.T) {
	layouts := [][]string{
		{"{name: m, type: mask, bits: 5}", "{name: x, type: quantized, bits: 20, range: 200, mask_bit: 0}", "{name: y, type: quantized, bits: 20, range: 200, mask_bit: 1}",
			"{name: z, type: quantized, resolution: 0.001, range: 200, mask_bit: 2}", "{name: heading, type: angle, bits: 16, mask_bit: 3}", "{name: rotation, type: quaternion, bits: 16, mask_bit: 4}"},
		{"{name: p, optional: true, fields: [{name: x, type: float}, {name: y, type: fixed, bits: 32, step: 0.0001}]}", "{name: heading, type: float, optional: true}",
			"{name: rotation, type: quaternion, bits: 16, dialect: unity}"},
	}
	for _, seed := range sample[uint64](0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			goal := tune.Goal{Headroom: 10, Redesign: seed%2 == 0, MaxError: limits{"": 0.01 + random.Float64(), "heading": 0.2 + 5*random.Float64(), "rotation": 0.2 + 5*random.Float64()}}
			r := search(t, scene(t, "cubes"), records(t, layouts[seed/2%2]...), acked, goal)
			set := acked
			set.Seed, set.Link = seed, replication.Links()[seed%6].Link
			other := must(replication.Measure(t.Context(), wild(t, r.Schema, seed), r.Schema, set, nil))(t)
			got := limits{"": other.Error.Max}
			for _, f := range other.Fields {
				got[f.Name] = f.Error.Max
			}
			for name, limit := range goal.MaxError {
				if !r.Met || got[name] > r.Guarantees[name] || r.Guarantees[name] > limit {
					t.Errorf("%q is off by %g, with a guarantee of %g for a limit of %g:\n%s", name, got[name], r.Guarantees[name], limit, r.Schema.Text())
				}
			}
		})
	}
}

func TestNarrowedBoundsAreSaid(t *testing.T) {
	t.Parallel()
	r := search(t, walkers(t), masked(t), acked, tune.Goal{MaxError: limits{"": 0.3}, Headroom: 10, Keep: []string{"y.range"}})
	if len(r.Notes) != 1 || !strings.Contains(r.Notes[0], "x now holds") || !strings.Contains(r.Notes[0], "clamped") {
		t.Errorf("the notes are %q", r.Notes)
	}
}

func TestProgressGivesTheBestSoFarInFewRuns(t *testing.T) {
	t.Parallel()
	var results []*tune.Result
	goal := tune.Goal{MaxError: limits{"": 0.3, "heading": 2}, Headroom: 10, Progress: func(r *tune.Result) { results = append(results, r) }}
	r := search(t, walkers(t), preset(t, "shooter"), acked, goal)
	if last := results[len(results)-1]; len(results) > 4 || last.Kbps > r.Kbps || !last.Met {
		t.Errorf("%d runs end at %g kbit/s, and the result is %g", len(results), last.Kbps, r.Kbps)
	}
}

func TestAPeakIsAGoalToo(t *testing.T) {
	t.Parallel()
	if r := search(t, walkers(t), masked(t), acked, tune.Goal{MaxPeakKbps: 9, Headroom: 10}); !r.Met || r.After.PeakKbps > 9 || r.After.PeakKbps < 8.5 {
		t.Errorf("met: %t, with a peak of %g", r.Met, r.After.PeakKbps)
	}
}

func TestWaitingForRoomIsNotMetWithMoreBits(t *testing.T) {
	t.Parallel()
	r := search(t, walkers(t), masked(t), replication.Settings{PacketBudget: 12}, tune.Goal{MaxError: limits{"": 0.3}, Headroom: 10})
	if x := field(t, r.Schema, "x"); r.Met || x.Bits > 12 || len(r.Guarantees) > 0 {
		t.Errorf("met: %t, with %d bits and the guarantees %v", r.Met, x.Bits, r.Guarantees)
	}
}
