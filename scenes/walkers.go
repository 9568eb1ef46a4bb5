package scenes

import (
	"math"
	"math/cmplx"
)

// A walker follows a curve in stints, with a rest after each. It keeps facing
// along the curve while it rests.
type walker struct {
	path curve
	// In seconds: a stint and its rest, the stint alone, and the head start.
	cycle, stint, lead float64
}

// ramp is the seconds that a walker takes to reach full speed, and to stop.
const ramp = 0.3

func spawnStopAndGo(s spawner) mover {
	const cycle = 10
	return &walker{path: s.wander(98, 19), cycle: cycle, stint: cycle * 0.2, lead: cycle*s.spread() + ramp}
}

// progress is how many seconds of full speed the walker has covered, and the
// share of full speed that it has now.
func (w *walker) progress(seconds float64) (covered, pace float64) {
	cycles := math.Floor((seconds + w.lead) / w.cycle)
	into := seconds + w.lead - cycles*w.cycle
	whole := w.stint - ramp
	switch left := w.stint - into; {
	case left <= 0:
		covered = whole
	case left < ramp:
		covered, pace = whole-left*left/(2*ramp), left/ramp
	case into < ramp:
		covered, pace = into*into/(2*ramp), into/ramp
	default:
		covered, pace = into-ramp/2, 1
	}
	return cycles*whole + covered, pace
}

func (w *walker) at(seconds float64) pose { return w.ahead(seconds, 0) }

// ahead is the pose, moved on along the path by some seconds of full speed.
func (w *walker) ahead(seconds, skipped float64) pose {
	covered, pace := w.progress(seconds)
	position, tangent := w.path.trace(covered + skipped)
	return flatPose(position, tangent*complex(pace, 0), tangent)
}

const (
	jumpHeight  = 2.5
	jumpSeconds = 0.7
)

// A player is a walker that jumps, dies, and respawns across the arena.
type player struct {
	walker
	// In seconds: a life with the wait after it, the life alone, and the age at 0.
	round, life, age float64
	// jumpEvery is the seconds of ground time and flight from jump to jump.
	jumpEvery float64
}

func spawnArena(s spawner) mover {
	p := &player{life: s.between(9, 15), jumpEvery: s.between(3, 6)}
	p.round = p.life + s.between(1, 2)
	p.age = 0.01 + 0.9*p.life*s.spread()
	p.cycle = s.between(3, 5)
	p.stint, p.lead = p.cycle*0.75, s.between(0, p.cycle)
	p.path = curve{
		centre: cmplx.Rect(s.between(5, 22), s.angle()),
		large:  s.wheel(s.between(28, 66), s.between(12.5, 14)),
		small:  s.wheel(s.between(3, 7), 5),
	}
	return p
}

func (p *player) at(seconds float64) pose {
	deaths := math.Floor((seconds + p.age) / p.round)
	born := deaths*p.round - p.age
	age := seconds - born
	halfLap := math.Pi / p.path.large.rate
	now := p.ahead(seconds, deaths*halfLap)
	now.respawned, now.worn, now.dead = born, age/p.life, age >= p.life
	if flight := 1 - p.jumpEvery*(1-fraction(age/p.jumpEvery))/jumpSeconds; flight > 0 {
		now.position[Z] = 4 * jumpHeight * flight * (1 - flight)
		now.velocity[Z] = 4 * jumpHeight * (1 - 2*flight) / jumpSeconds
		now.airborne = true
	}
	return now
}
