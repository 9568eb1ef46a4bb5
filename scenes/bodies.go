package scenes

import (
	"math"
	"math/cmplx"

	"bitlens/scenes/internal/geometry"
)

const tumbleLift = 30

// A tumbler flies in 3D, spins about two axes at once and pulses.
type tumbler struct {
	path   curve
	lift   wheel
	pulses [3]wheel
	axes   [2][3]float64
	spins  [2]float64 // radians a second
}

func spawnTumble(s spawner) mover {
	t := &tumbler{path: s.wander(90, 17), lift: s.wheel(s.between(15, tumbleLift), 8)}
	for i := range t.pulses {
		t.pulses[i] = s.wheel(1.5, s.between(1, 2.5))
	}
	for i := range t.axes {
		z := s.between(-1, 1)
		around := cmplx.Rect(math.Sqrt(1-z*z), s.angle())
		t.axes[i], t.spins[i] = [3]float64{real(around), imag(around), z}, s.between(0.5, 1.5)
	}
	return t
}

func (t *tumbler) at(seconds float64) pose {
	p := t.path.at(seconds)
	height, climb := t.lift.turn(seconds)
	p.position[Z], p.velocity[Z] = real(height), real(climb)
	for axis, pulse := range t.pulses {
		swell, _ := pulse.turn(seconds)
		p.scale[axis] = 2.5 + real(swell)
	}
	first := geometry.TurnAbout(t.axes[0], t.lift.phase+t.spins[0]*seconds)
	p.rotation = geometry.TurnAbout(t.axes[1], t.spins[1]*seconds).After(first)
	return p
}

const (
	cubeField = 90  // half the side of the grid
	cubeRest  = 0.5 // height of a resting cube's centre
	cubePush  = 7   // how far the roller shoves a cube right in its way
	cubeHop   = 5
	cubeWake  = 14  // the roller disturbs cubes this near its track
	cubeFlip  = 1.5 // seconds from shove to rest
)

var rollerTrack = wheel{radius: 55, rate: 16.0 / 55}

// The roller goes round rollerTrack, end over end.
type roller struct{}

func (roller) at(seconds float64) pose {
	position, velocity := rollerTrack.turn(seconds)
	p := flatPose(position, velocity, velocity)
	p.position[Z] = cubeRest
	p.rotation = p.rotation.After(geometry.TurnAbout([3]float64{Y: 1}, 6*seconds))
	return p
}

// A cube is shoved aside as the roller passes, and back on the next lap.
type cube struct {
	home complex128
	// away is the unit direction of the first shove, and force its share of
	// the strongest: 0 for a cube that is out of reach.
	away  complex128
	force float64
	// hit is the second of the first shove.
	hit  float64
	axis [3]float64
}

func spawnCube(s spawner) mover {
	if s.index == 0 {
		return roller{}
	}
	side := int(math.Ceil(math.Sqrt(float64(s.count - 1))))
	place := func(cell int) float64 { return cubeField * (float64(2*cell+1)/float64(side) - 1) }
	c := &cube{home: complex(place((s.index-1)%side), place((s.index-1)/side))}
	radius, bearing := cmplx.Polar(c.home)
	offTrack := radius - rollerTrack.radius
	c.force = max(0, 1-math.Abs(offTrack)/cubeWake)
	c.away = cmplx.Rect(math.Copysign(1, offTrack), bearing+s.between(-0.6, 0.6))
	c.hit = 2*math.Pi*fraction(bearing/(2*math.Pi))/rollerTrack.rate - cubeFlip/3
	c.axis[s.IntN(2)] = s.sign()
	return c
}

func (c *cube) at(seconds float64) pose {
	if c.force == 0 || seconds < c.hit {
		p := flatPose(c.home, 0, 1)
		p.position[Z] = cubeRest
		return p
	}
	lap := 2 * math.Pi / rollerTrack.rate
	laps := math.Floor((seconds - c.hit) / lap)
	u := min(1, (seconds-c.hit-laps*lap)/cubeFlip)
	eased, easing := u*u*(3-2*u), 6*u*(1-u)/cubeFlip
	from, shove := c.home, c.away*complex(cubePush*c.force, 0)
	if int(laps)%2 == 1 {
		from, shove = from+shove, -shove
	}
	p := flatPose(from+shove*complex(eased, 0), shove*complex(easing, 0), shove)
	p.position[Z] = cubeRest + 4*cubeHop*c.force*eased*(1-eased)
	p.velocity[Z] = 4 * cubeHop * c.force * (1 - 2*eased) * easing
	p.rotation = geometry.TurnAbout(c.axis, (laps+eased)*math.Pi/2)
	p.airborne = u < 1
	return p
}
