package replication

import (
	"math"
	"slices"

	"bitlens/scenes"
	"bitlens/scenes/internal/geometry"
)

// This file turns the columns that a schema carries into state that can be drawn.

// newState returns entities that are upright and of size 1, unless the schema says otherwise.
func (b *binding) newState(entities int) *scenes.State {
	s := scenes.NewState(0, len(b.sends)-int(scenes.FirstExtra))
	b.growState(s, entities)
	return s
}

func (b *binding) growState(s *scenes.State, entities int) {
	s.Live, s.Jumped = extend(s.Live, entities, false), extend(s.Jumped, entities, false)
	for c := range scenes.Column(len(s.Columns)) {
		var blank float64
		if c >= scenes.QW && c <= scenes.SZ && !b.sends[c] {
			blank = 1
		}
		s.Columns[c] = extend(s.Columns[c], entities, blank)
	}
}

func cloneState(s *scenes.State) *scenes.State {
	clone := &scenes.State{Live: slices.Clone(s.Live), Jumped: slices.Clone(s.Jumped)}
	for _, column := range s.Columns {
		clone.Columns = append(clone.Columns, slices.Clone(column))
	}
	return clone
}

// copyCarried copies who of some entities is live, and the columns that the schema carries.
func (b *binding) copyCarried(dst, src *scenes.State, entities []int) {
	gather(dst.Live, src.Live, entities)
	for _, c := range b.carried {
		gather(dst.Columns[c], src.Columns[c], entities)
	}
}

// complete derives velocities and makes rotations unit. Of speed and heading,
// one that the schema lacks comes from known.
func (b *binding) complete(s, known *scenes.State, entities []int) {
	b.deriveVelocity(s, known, entities)
	if !b.rotates {
		return
	}
	for _, e := range entities {
		storeQuaternion(s, e, b.rotation(quaternionOf(s, e)))
	}
}

func (b *binding) deriveVelocity(s, known *scenes.State, entities []int) {
	if !b.polar {
		return
	}
	for _, c := range [...]scenes.Column{scenes.Speed, scenes.Heading} {
		if !b.sends[c] {
			gather(s.Columns[c], known.Columns[c], entities)
		}
	}
	along, across, speed := s.Columns[scenes.VX+b.ground[0]], s.Columns[scenes.VX+b.ground[1]], s.Columns[scenes.Speed]
	for _, e := range entities {
		sin, cos := math.Sincos(s.Columns[scenes.Heading][e] * (math.Pi / 180))
		along[e], across[e] = speed[e]*cos, speed[e]*sin
	}
}

// integrate moves entities on at their velocities, if positions are not sent.
func (b *binding) integrate(s *scenes.State, seconds float64, entities []int) {
	if !b.integrates {
		return
	}
	for _, axis := range b.axes {
		position, velocity := s.Columns[axis], s.Columns[scenes.VX+axis]
		for _, e := range entities {
			position[e] += velocity[e] * seconds
		}
	}
}

// place starts an entity's integration from its true position.
func (b *binding) place(s, truth *scenes.State, entity int) {
	for _, axis := range b.axes {
		s.Columns[axis][entity] = truth.Columns[axis][entity]
	}
}

// distance is how far apart two states have an entity, over the schema's axes.
func (b *binding) distance(s, t *scenes.State, entity int) float64 {
	var sum float64
	for _, axis := range b.axes {
		d := s.Columns[axis][entity] - t.Columns[axis][entity]
		sum += d * d
	}
	return finite(math.Sqrt(sum))
}

// rotation is what a receiver makes of the components it holds. Without qw,
// that is taken to be positive.
func (b *binding) rotation(q quaternion) quaternion {
	for i := range q {
		if !b.sends[scenes.QX+scenes.Column(i)] {
			q[i] = 0
		}
	}
	if !b.sends[scenes.QW] {
		q[3] = math.Sqrt(max(0, 1-q.Dot(q)))
	}
	return q.Unit()
}

type quaternion = geometry.Quaternion

func quaternionOf(s *scenes.State, entity int) quaternion {
	c := s.Columns[scenes.QX : scenes.QW+1]
	return quaternion{c[0][entity], c[1][entity], c[2][entity], c[3][entity]}
}

func storeQuaternion(s *scenes.State, entity int, q quaternion) {
	for i, v := range q {
		s.Columns[scenes.QX+scenes.Column(i)][entity] = v
	}
}

// largest is far beyond any world, and small enough that sums of its square stay finite.
const largest = 1e100

// finite bounds a number so that it can be drawn and written as JSON. NaN counts as largest.
func finite(v float64) float64 {
	switch {
	case math.Abs(v) <= largest:
		return v
	case v < 0:
		return -largest
	}
	return largest
}
