package scenes_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"bitlens/scenes"
)

func scene(t testing.TB, name string, o scenes.Options) scenes.Source {
	t.Helper()
	s, err := scenes.New(name, o)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func frameOf(s scenes.Source, frame int) *scenes.State {
	state := scenes.NewState(s.Info().Entities, len(s.Info().Extra))
	s.Frame(frame, state)
	return state
}

func valuesOf(state *scenes.State, entity int) []float64 {
	var values []float64
	for _, column := range state.Columns {
		values = append(values, column[entity])
	}
	return values
}

// eachLive visits every live entity of every frame.
func eachLive(s scenes.Source, visit func(frame, entity int, v []float64)) {
	info := s.Info()
	state, values := frameOf(s, 0), make([]float64, int(scenes.FirstExtra)+len(info.Extra))
	for frame := range info.Frames {
		s.Frame(frame, state)
		for e, live := range state.Live {
			for c := range values {
				values[c] = state.Columns[c][e]
			}
			if live {
				visit(frame, e, values)
			}
		}
	}
}

func near(a, b, tolerance float64) bool { return math.Abs(a-b) <= tolerance }

func checkColumnsAgree(t *testing.T, s scenes.Source) {
	t.Helper()
	info := s.Info()
	flat := info.Max[2] == 0
	eachLive(s, func(frame, e int, v []float64) {
		sin, cos := math.Sincos(v[scenes.Heading] * math.Pi / 180)
		q, health := v[scenes.QX:scenes.QW+1], v[scenes.FirstExtra]
		var fault string
		switch {
		case !near(v[scenes.Speed]*cos, v[scenes.VX], 1e-9) || !near(v[scenes.Speed]*sin, v[scenes.VY], 1e-9):
			fault = "speed and heading are not the velocity"
		case v[scenes.Heading] < 0 || v[scenes.Heading] >= 360:
			fault = "heading is outside [0, 360)"
		case !near(q[0]*q[0]+q[1]*q[1]+q[2]*q[2]+q[3]*q[3], 1, 1e-9):
			fault = "the quaternion is not a unit one"
		case flat && (!near(2*q[2]*q[3], sin, 1e-9) || !near(1-2*q[2]*q[2], cos, 1e-9)):
			fault = "the quaternion is not the heading about Z"
		case health < 1 || health > 100 || health != math.Floor(health):
			fault = "health is not a whole 1 to 100"
		}
		for axis := range 3 {
			if v[axis] < info.Min[axis]-1e-9 || v[axis] > info.Max[axis]+1e-9 || math.Abs(v[int(scenes.VX)+axis]) > 20 {
				fault = "out of bounds"
			}
		}
		if fault != "" {
			t.Fatalf("frame %d, entity %d: %s: %v", frame, e, fault, v)
		}
	})
}

func TestSceneColumnsAgreeWithEachOther(t *testing.T) {
	for _, sc := range scenes.List() {
		t.Run(sc.Name, func(t *testing.T) {
			checkColumnsAgree(t, scene(t, sc.Name, scenes.Options{Entities: 200, Seed: 7, FPS: 10, Duration: time.Minute}))
		})
	}
}

// checkDerivative accepts the slope on either side, since a bounce has two.
func checkDerivative(t *testing.T, s scenes.Source) {
	t.Helper()
	info := s.Info()
	for frame := 1; frame < info.Frames; frame += 1777 {
		before, now, after := frameOf(s, frame-1), frameOf(s, frame), frameOf(s, frame+1)
		for e := range info.Entities {
			for axis := range scenes.Column(3) {
				p, v := now.Columns[axis][e], now.Columns[scenes.VX+axis][e]
				back, ahead := (p-before.Columns[axis][e])*info.FPS, (after.Columns[axis][e]-p)*info.FPS
				if !near(v, back, 0.01) && !near(v, ahead, 0.01) {
					t.Fatalf("%s, frame %d, entity %d: v%v is %g, but it moves at %g", info.Name, frame, e, axis, v, ahead)
				}
			}
		}
	}
}

func TestVelocityIsTheDerivativeOfPosition(t *testing.T) {
	for _, sc := range scenes.List() {
		checkDerivative(t, scene(t, sc.Name, scenes.Options{FPS: 10_000, Duration: 30 * time.Second}))
	}
}

func TestAnEntityDependsOnTheSeedAndNotOnTheCount(t *testing.T) {
	for _, sc := range scenes.List() {
		if sc.Name == "cubes" {
			continue
		}
		third := func(o scenes.Options) []float64 { return valuesOf(frameOf(scene(t, sc.Name, o), 500), 3) }
		if few, many := third(scenes.Options{Entities: 4}), third(scenes.Options{Entities: 10_000}); !slices.Equal(few, many) {
			t.Errorf("%s: %v among 4, %v among 10,000", sc.Name, few, many)
		}
		if slices.Equal(third(scenes.Options{}), third(scenes.Options{Seed: 1})) {
			t.Errorf("%s ignores the seed", sc.Name)
		}
	}
}

func TestFrameDoesNotAllocate(t *testing.T) {
	sources := []scenes.Source{read(t, cleanTrace), scenes.Steer(scene(t, "steer", scenes.Options{}), 0, 1, 0)}
	for _, sc := range scenes.List() {
		sources = append(sources, scene(t, sc.Name, scenes.Options{Entities: 1}))
	}
	for _, s := range sources {
		state := frameOf(s, 0)
		if n := testing.AllocsPerRun(5, func() { s.Frame(1, state) }); n != 0 {
			t.Errorf("%q allocates %g times", s.Info().Name, n)
		}
	}
}

func TestOrbitsLeaveTheRangeAtOnce(t *testing.T) {
	s := scene(t, scenes.List()[0].Name, scenes.Options{})
	for frame := range 180 {
		if x := frameOf(s, frame).Columns[scenes.X]; slices.Max(x) <= 100 || math.Abs(x[0]) > 60 {
			t.Fatalf("frame %d: x is %v", frame, x)
		}
	}
}

func TestCrawlIsSlow(t *testing.T) {
	eachLive(scene(t, "crawl", scenes.Options{}), func(frame, e int, v []float64) {
		if v[scenes.Speed] >= 1.5 {
			t.Fatalf("frame %d: entity %d has speed %g", frame, e, v[scenes.Speed])
		}
	})
}

func TestMostEntitiesAreExactlyAtRest(t *testing.T) {
	for name, share := range map[string][2]float64{"stop-and-go": {0.7, 0.9}, "cubes": {0.95, 0.999}} {
		s := scene(t, name, scenes.Options{})
		for frame := 0; frame < 1200; frame += 37 {
			now, next, resting := frameOf(s, frame), frameOf(s, frame+1), 0.0
			for e := range now.Live {
				if slices.Equal(valuesOf(now, e)[:scenes.FirstExtra], valuesOf(next, e)[:scenes.FirstExtra]) {
					resting += 1 / float64(len(now.Live))
				}
			}
			if resting < share[0] || resting > share[1] {
				t.Errorf("%s, frame %d: %.3f are at rest, want %v", name, frame, resting, share)
			}
		}
	}
}

func TestArenaPlayersDieAndRespawnElsewhere(t *testing.T) {
	s := scene(t, "arena", scenes.Options{})
	type sighting struct {
		frame int
		x, y  float64
	}
	last, animations, respawns := map[int]sighting{}, map[float64]bool{}, 0
	eachLive(s, func(frame, e int, v []float64) {
		animations[v[scenes.FirstExtra+1]] = true
		before, seen := last[e]
		last[e] = sighting{frame, v[scenes.X], v[scenes.Y]}
		away := frame - before.frame
		returned := seen && away > 1
		if (returned || frame%50 == 0) && frameOf(s, frame).Jumped[e] != returned {
			t.Fatalf("frame %d, entity %d: Jumped is not %v", frame, e, returned)
		}
		if distance := math.Hypot(v[scenes.X]-before.x, v[scenes.Y]-before.y); returned {
			if respawns++; away < 60 || away > 122 || distance < 20 {
				t.Errorf("entity %d came back after %d frames, %g away", e, away, distance)
			}
		}
	})
	if respawns < 16 || len(animations) != 4 {
		t.Errorf("%d respawns, animations %v", respawns, animations)
	}
}

func TestSteeringChangesOnlyTheFuture(t *testing.T) {
	free := scene(t, "steer", scenes.Options{})
	right := scenes.Steer(free, 100, 5, 0)
	stopped := scenes.Steer(right, 700, 0, 0)
	up := scenes.Steer(stopped, 200, 0, 1)
	if !reflect.DeepEqual(frameOf(free, 100), frameOf(up, 100)) || !reflect.DeepEqual(frameOf(right, 200), frameOf(up, 200)) {
		t.Error("steering changed the past")
	}
	for _, c := range []struct {
		s    scenes.Source
		want []float64 // vx, vy, vz, speed, heading
	}{{right, []float64{18, 0, 0, 18, 0}}, {stopped, []float64{0, 0, 0, 0, 0}}, {up, []float64{0, 18, 0, 18, 90}}} {
		if got := valuesOf(frameOf(c.s, 1000), 0)[scenes.VX:scenes.QX]; !slices.Equal(got, c.want) {
			t.Errorf("got %v, want %v", got, c.want)
		}
		checkColumnsAgree(t, c.s)
	}
	fine := scene(t, "steer", scenes.Options{FPS: 10_000, Duration: 3 * time.Second})
	checkDerivative(t, scenes.Steer(scenes.Steer(scenes.Steer(fine, 1000, -1, -1), 4000, 1, 0), 20_000, 0, 0))
	if other := scene(t, "swarm", scenes.Options{}); scenes.Steer(other, 0, 1, 0) != other {
		t.Error("another scene was steered")
	}
}

func TestNewExplainsWhatItRefuses(t *testing.T) {
	for _, o := range []scenes.Options{{Entities: 10_001}, {Entities: -1}, {FPS: math.NaN()}, {FPS: -1}, {Duration: -1}, {Duration: 25 * time.Hour}} {
		if _, err := scenes.New("swarm", o); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%+v: %v", o, err)
		}
	}
	if _, err := scenes.New("orbit", scenes.Options{}); err == nil || !strings.Contains(err.Error(), "orbits, swarm") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkFrameOf10000Entities(b *testing.B) {
	for _, sc := range scenes.List() {
		b.Run(sc.Name, func(b *testing.B) {
			s := scene(b, sc.Name, scenes.Options{Entities: 10_000})
			state := frameOf(s, 0)
			for frame := 0; b.Loop(); frame++ {
				s.Frame(frame%1200, state)
			}
		})
	}
}
