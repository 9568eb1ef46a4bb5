package scenes

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

const (
	maxSceneEntities = 10_000
	minFPS           = 0.001
	maxFPS           = 10_000
	maxDuration      = 24 * time.Hour
)

// Scene describes a built-in scene.
type Scene struct {
	Name string
	// About is one sentence on what the scene shows.
	About string
	// Entities is the count that the scene has unless Options gives another.
	Entities int
}

// Options adjusts a built-in scene. The zero value is the scene's own entity
// count at 60 frames a second for 20 seconds.
type Options struct {
	// Entities is 1 to 10,000.
	Entities int
	Seed     uint64
	FPS      float64
	Duration time.Duration
}

// A design is the recipe of a built-in scene.
type design struct {
	Scene
	// reach bounds X and Y either side of 0; floor and ceiling bound Z.
	reach, floor, ceiling float64
	cast                  func(d draw) mover
}

var designs = []design{
	{Scene{"orbits", "Smooth curves, two of which leave the range.", 12}, cometReach, 0, 0, castOrbit},
	{Scene{"swarm", "A crowd bouncing in a box just larger than the range.", 60}, swarmWall, 0, 0, castSwarm},
	{Scene{"crawl", "Motion so slow that steps and thresholds show.", 6}, 15, 0, 0, castCrawl},
	{Scene{"stop-and-go", "Most entities at rest, where sending only changes pays.", 30}, 98, 0, 0, castStopAndGo},
	{Scene{"tumble", "Bodies that fly, tumble and pulse: a full 3D transform.", 8}, 90, -tumbleLift, tumbleLift, castTumble},
	{Scene{"steer", "One entity that you drive with the keyboard.", 8}, 90, 0, 0, castSteer},
	{Scene{"arena", "Shooter players that run, jump, die and respawn.", 16}, 95, 0, jumpHeight, castArena},
	{Scene{"cubes", "One cube rolling through a field of cubes at rest.", 901}, cubeField + cubePush, cubeRest, cubeRest + cubeHop, castCube},
}

// List returns the built-in scenes. The first is the default.
func List() []Scene {
	list := make([]Scene, len(designs))
	for i, d := range designs {
		list[i] = d.Scene
	}
	return list
}

// New returns a built-in scene. It has the extra columns health (0 to 100) and
// animation (0 idle, 1 walk, 2 run, 3 jump). Except in cubes, whose grid fills
// the world, an entity moves the same however many others there are.
func New(name string, o Options) (Source, error) {
	d, err := findDesign(name)
	if err != nil {
		return nil, err
	}
	o.Entities = cmp.Or(o.Entities, d.Entities)
	o.FPS = cmp.Or(o.FPS, 60)
	o.Duration = cmp.Or(o.Duration, 20*time.Second)
	if err := o.check(); err != nil {
		return nil, err
	}
	s := &stage{movers: make([]mover, o.Entities), info: Info{
		Name:     d.Name,
		Entities: o.Entities,
		Frames:   max(1, int(math.Round(o.Duration.Seconds()*o.FPS))),
		FPS:      o.FPS,
		Extra:    []string{"health", "animation"},
		Ground:   [2]Column{X, Y},
		Min:      [3]float64{-d.reach, -d.reach, d.floor},
		Max:      [3]float64{d.reach, d.reach, d.ceiling},
	}}
	for i := range s.movers {
		s.movers[i] = d.cast(draw{rand.New(rand.NewPCG(o.Seed, uint64(i))), i, o.Entities})
	}
	return s, nil
}

func findDesign(name string) (design, error) {
	if i := slices.IndexFunc(designs, func(d design) bool { return d.Name == name }); i >= 0 {
		return designs[i], nil
	}
	var names []string
	for _, d := range designs {
		names = append(names, d.Name)
	}
	return design{}, fmt.Errorf("no scene is called %q; the scenes are %s", name, strings.Join(names, ", "))
}

func (o Options) check() error {
	if o.Entities < 1 || o.Entities > maxSceneEntities {
		return fmt.Errorf("%d entities is outside a scene's limit of 1 to %d", o.Entities, maxSceneEntities)
	}
	if o.Duration < 0 || o.Duration > maxDuration {
		return fmt.Errorf("a duration of %v is outside a scene's limit of 0 to 24 hours", o.Duration)
	}
	return checkFPS(o.FPS)
}

func checkFPS(fps float64) error {
	if fps >= minFPS && fps <= maxFPS {
		return nil
	}
	return fmt.Errorf("%g frames a second is outside the limit of %g to %d", fps, minFPS, maxFPS)
}

// A stage is a built-in scene as a Source.
type stage struct {
	info   Info
	movers []mover
}

func (s *stage) Info() Info { return s.info }

func (s *stage) Time(frame int) float64 { return float64(frame) / s.info.FPS }

func (s *stage) Frame(frame int, into *State) {
	now, before := s.Time(frame), s.Time(frame-1)
	for i, m := range s.movers {
		p := m.at(now)
		into.Live[i] = !p.dead
		into.Jumped[i] = !p.dead && p.respawned > max(before, 0)
		p.store(into.Columns, i)
		into.Columns[healthColumn][i] = health(i, now, &p)
		into.Columns[animationColumn][i] = p.animation()
	}
}

// A draw is what one entity is cast from: its place and its own random numbers.
type draw struct {
	*rand.Rand
	index, count int
}

func (d draw) between(low, high float64) float64 { return low + (high-low)*d.Float64() }

func (d draw) angle() float64 { return d.between(0, 2*math.Pi) }

func (d draw) sign() float64 { return float64(2*d.IntN(2) - 1) }

// spread is in [0, 1), and covers it evenly over any number of entities.
func (d draw) spread() float64 { return fraction(float64(d.index) * math.Phi) }

func fraction(v float64) float64 { return v - math.Floor(v) }
