package scenes

import (
	"math"

	"bitlens/scenes/internal/geometry"
)

// A mover is one entity of a built-in scene, as a pure function of time.
type mover interface {
	at(seconds float64) pose
}

// A pose is one entity at one moment.
type pose struct {
	position, velocity, scale [3]float64
	heading                   float64 // radians
	rotation                  geometry.Quaternion
	airborne, dead            bool
	// respawned is the second of the latest respawn, or at most 0 if none.
	respawned float64
	// worn is the share of its life that a mortal entity has used, else 0.
	worn float64
}

// flatPose is upright on the ground. Points of the plane are complex numbers,
// which makes turning a product.
func flatPose(position, velocity, facing complex128) pose {
	heading := math.Atan2(imag(facing), real(facing))
	return pose{
		position: [3]float64{real(position), imag(position)},
		velocity: [3]float64{real(velocity), imag(velocity)},
		scale:    [3]float64{1, 1, 1},
		heading:  heading,
		rotation: geometry.TurnAbout([3]float64{Z: 1}, heading),
	}
}

func (p *pose) speed() float64 {
	return math.Sqrt(p.velocity[X]*p.velocity[X] + p.velocity[Y]*p.velocity[Y])
}

func (p *pose) store(columns [][]float64, entity int) {
	for axis := range Column(3) {
		columns[X+axis][entity] = p.position[axis]
		columns[VX+axis][entity] = p.velocity[axis] + 0 // adding 0 turns −0 into 0
		columns[SX+axis][entity] = p.scale[axis]
	}
	for i, v := range p.rotation {
		columns[QX+Column(i)][entity] = v + 0
	}
	columns[Speed][entity] = p.speed()
	columns[Heading][entity] = geometry.WrapDegrees(p.heading * (180 / math.Pi))
}

const (
	healthColumn = FirstExtra + iota
	animationColumn
)

const (
	idle = iota
	walking
	running
	jumping
)

func (p *pose) animation() float64 {
	switch speed := p.speed(); {
	case p.airborne:
		return jumping
	case speed == 0:
		return idle
	case speed < 8:
		return walking
	}
	return running
}

// health falls by a few hits: over its life for a mortal entity, and otherwise
// one every few seconds until it is healed.
func health(entity int, seconds float64, p *pose) float64 {
	const hits = 6
	worn := p.worn
	if worn == 0 {
		worn = fraction(seconds/40 + float64(entity)*math.Sqrt2)
	}
	if p.dead {
		return 0
	}
	return 100 - math.Floor(worn*hits)*float64(11+entity%8)
}
