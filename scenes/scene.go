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

// A recipe says how to make a built-in scene.
type recipe struct {
	Scene
	// reach bounds X and Y either side of 0; floor and ceiling bound Z.
	reach, floor, ceiling float64
	spawn                 func(s spawner) mover
}

var recipes = []recipe{
	{Scene{"orbits", "Smooth curves, two of which leave the range.", 12}, cometReach, 0, 0, spawnOrbit},
	{Scene{"swarm", "A crowd bouncing in a box just larger than the range.", 60}, swarmWall, 0, 0, spawnSwarm},
	{Scene{"crawl", "Motion so slow that steps and thresholds show.", 6}, 15, 0, 0, spawnCrawl},
	{Scene{"stop-and-go", "Most entities at rest, where sending only changes pays.", 30}, 98, 0, 0, spawnStopAndGo},
	{Scene{"tumble", "Bodies that fly, tumble and pulse: a full 3D transform.", 8}, 90, -tumbleLift, tumbleLift, spawnTumble},
	{Scene{"steer", "One entity that you drive with the keyboard.", 8}, 90, 0, 0, spawnSteer},
	{Scene{"arena", "Shooter players that run, jump, die and respawn.", 16}, 95, 0, jumpHeight, spawnArena},
	{Scene{"cubes", "One cube rolling through a field of cubes at rest.", 901}, cubeField + cubePush, cubeRest, cubeRest + cubeHop, spawnCube},
}

// List returns the built-in scenes. The first is the default.
func List() []Scene {
	list := make([]Scene, len(recipes))
	for i, r := range recipes {
		list[i] = r.Scene
	}
	return list
}

// New returns a built-in scene. It has the extra columns health (0 to 100) and
// animation (0 idle, 1 walk, 2 run, 3 jump). Except in cubes, whose grid fills
// the world, an entity moves the same however many others there are.
func New(name string, o Options) (Source, error) {
	r, err := findRecipe(name)
	if err != nil {
		return nil, err
	}
	o.Entities = cmp.Or(o.Entities, r.Entities)
	o.FPS = cmp.Or(o.FPS, 60)
	o.Duration = cmp.Or(o.Duration, 20*time.Second)
	if err := o.check(); err != nil {
		return nil, err
	}
	s := &builtIn{movers: make([]mover, o.Entities), info: Info{
		Name:     r.Name,
		Entities: o.Entities,
		Frames:   max(1, int(math.Round(o.Duration.Seconds()*o.FPS))),
		FPS:      o.FPS,
		Extra:    []string{"health", "animation"},
		Ground:   [2]Column{X, Y},
		Min:      [3]float64{-r.reach, -r.reach, r.floor},
		Max:      [3]float64{r.reach, r.reach, r.ceiling},
	}}
	for i := range s.movers {
		s.movers[i] = r.spawn(spawner{rand.New(rand.NewPCG(o.Seed, uint64(i))), i, o.Entities})
	}
	return s, nil
}

func findRecipe(name string) (recipe, error) {
	if i := slices.IndexFunc(recipes, func(r recipe) bool { return r.Name == name }); i >= 0 {
		return recipes[i], nil
	}
	var names []string
	for _, r := range recipes {
		names = append(names, r.Name)
	}
	return recipe{}, fmt.Errorf("no scene is called %q; the scenes are %s", name, strings.Join(names, ", "))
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

// A builtIn is a built-in scene as a Source.
type builtIn struct {
	info   Info
	movers []mover
}

func (s *builtIn) Info() Info { return s.info }

func (s *builtIn) Time(frame int) float64 { return float64(frame) / s.info.FPS }

func (s *builtIn) Frame(frame int, into *State) {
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

// A spawner makes one entity, from its place and its own random numbers.
type spawner struct {
	*rand.Rand
	index, count int
}

func (s spawner) between(low, high float64) float64 { return low + (high-low)*s.Float64() }

func (s spawner) angle() float64 { return s.between(0, 2*math.Pi) }

func (s spawner) sign() float64 { return float64(2*s.IntN(2) - 1) }

// spread is in [0, 1), and covers it evenly over any number of entities.
func (s spawner) spread() float64 { return fraction(float64(s.index) * math.Phi) }

func fraction(v float64) float64 { return v - math.Floor(v) }
