package scenes

import (
	"math"
	"math/cmplx"
)

// A wheel is a point going round a circle at a steady speed.
type wheel struct {
	radius, phase float64
	rate          float64 // radians a second; negative is clockwise
}

func (s spawner) wheel(radius, speed float64) wheel {
	return wheel{radius, s.angle(), s.sign() * speed / radius}
}

func (w wheel) turn(seconds float64) (position, velocity complex128) {
	position = cmplx.Rect(w.radius, w.phase+w.rate*seconds)
	return position, position * complex(0, w.rate)
}

// A curve is one wheel riding on another. It never stops, as its speed stays
// between the sum and the difference of theirs.
type curve struct {
	centre       complex128
	large, small wheel
}

func (c *curve) trace(seconds float64) (position, velocity complex128) {
	p1, v1 := c.large.turn(seconds)
	p2, v2 := c.small.turn(seconds)
	return c.centre + p1 + p2, v1 + v2
}

func (c *curve) at(seconds float64) pose {
	position, velocity := c.trace(seconds)
	return flatPose(position, velocity, velocity)
}

// wander draws a curve that stays within reach of the origin and under topSpeed.
func (s spawner) wander(reach, topSpeed float64) curve {
	large, small := reach*s.between(0.3, 0.5), reach*s.between(0.05, 0.08)
	room := reach - large - small
	return curve{
		centre: cmplx.Rect(room*s.between(0.6, 1), 2*math.Pi*s.spread()),
		large:  s.wheel(large, topSpeed*s.between(0.72, 0.8)),
		small:  s.wheel(small, topSpeed*0.2),
	}
}

// ellipse is two wheels turning against each other. The phase is 0 at the end
// of the major axis, and topSpeed is reached at the ends of the minor one.
func ellipse(major, minor, tilt, phase, topSpeed float64) *curve {
	rate := topSpeed / major
	return &curve{
		large: wheel{(major + minor) / 2, tilt + phase, rate},
		small: wheel{(major - minor) / 2, tilt - phase, -rate},
	}
}

const cometReach = 125

func spawnOrbit(s spawner) mover {
	switch {
	case s.index == 0:
		return ellipse(58, 52, 0, s.between(1.9, 2.3), 17)
	case s.index == 1: // outside ±100 for the first five seconds
		return ellipse(cometReach, 66, s.between(0.1, 0.2), -0.35, 19)
	case s.index%12 == 2:
		return ellipse(cometReach, 66, math.Pi/2+s.between(-0.3, 0.3), s.between(1.2, 1.9)+float64(s.index-2), 19)
	}
	major := 20 + 74*fraction(float64(s.index)*math.Sqrt2)
	tilt := s.angle()
	phase := 2*math.Pi*s.spread() - tilt
	return ellipse(major, major*s.between(0.8, 1), tilt, phase, s.sign()*s.between(13, 19))
}

func spawnCrawl(s spawner) mover {
	c := s.wander(15, 1.4)
	return &c
}

const swarmWall = 106

// A bouncer flies straight between the walls of a square box.
type bouncer struct{ start, velocity complex128 }

func spawnSwarm(s spawner) mover {
	start := complex(s.between(-swarmWall, swarmWall), s.between(-swarmWall, swarmWall))
	return &bouncer{start, cmplx.Rect(s.between(10, 19), s.angle())}
}

func (b *bouncer) at(seconds float64) pose {
	x, vx := bounce(real(b.start), real(b.velocity), seconds)
	y, vy := bounce(imag(b.start), imag(b.velocity), seconds)
	return flatPose(complex(x, y), complex(vx, vy), complex(vx, vy))
}

// bounce folds a straight flight back and forth between two walls.
func bounce(start, speed, seconds float64) (position, velocity float64) {
	const lap = 4 * swarmWall
	along := lap * fraction((start+speed*seconds+swarmWall)/lap)
	if along < lap/2 {
		return along - swarmWall, speed
	}
	return 3*swarmWall - along, -speed
}
