package scenes

import (
	"math"
	"math/cmplx"
	"slices"
	"sort"
)

const (
	driveSpeed        = 18
	driveAcceleration = 60
)

// Steer returns a Source that equals s up to and including frame. From there
// entity 0 accelerates to move in the direction (dx, dy), or brakes to rest for
// (0, 0), and any later steering in s is dropped. A Source other than the steer
// scene is returned as it is.
func Steer(s Source, frame int, dx, dy float64) Source {
	old, ok := s.(*builtIn)
	if !ok {
		return s
	}
	driver, ok := old.movers[0].(*driver)
	if !ok {
		return s
	}
	var target complex128
	if length := math.Hypot(dx, dy); length > 0 && !math.IsInf(length, 0) {
		target = complex(dx/length*driveSpeed, dy/length*driveSpeed)
	}
	next := &builtIn{info: old.info, movers: slices.Clone(old.movers)}
	steered := driver.steered(old.Time(max(frame, 0)), target)
	next.movers[0] = steered
	recipe, _ := findRecipe(old.info.Name)
	for axis, reach := range steered.reach(next.Time(next.info.Frames - 1)) {
		next.info.Min[axis] = min(-recipe.reach, reach[0])
		next.info.Max[axis] = max(recipe.reach, reach[1])
	}
	return next
}

func spawnSteer(s spawner) mover {
	if s.index == 0 {
		return &driver{}
	}
	c := s.wander(90, 16)
	return &c
}

// A driver follows a figure of eight until its first manoeuvre.
type driver struct{ manoeuvres []manoeuvre }

// A manoeuvre is a steady acceleration to a target velocity, which is then kept.
type manoeuvre struct {
	start                              float64
	position, velocity, facing, target complex128
}

// begun counts the manoeuvres that started before a moment.
func (d *driver) begun(seconds float64) int {
	return sort.Search(len(d.manoeuvres), func(i int) bool { return d.manoeuvres[i].start >= seconds })
}

func (d *driver) motion(seconds float64) (position, velocity, facing complex128) {
	if n := d.begun(seconds); n > 0 {
		return d.manoeuvres[n-1].motion(seconds)
	}
	const width, rate = 70, 0.19
	sin, cos := math.Sincos(rate * seconds)
	velocity = complex(width*rate*cos, width*rate*(cos*cos-sin*sin))
	return complex(width*sin, width*sin*cos), velocity, velocity
}

func (d *driver) at(seconds float64) pose { return flatPose(d.motion(seconds)) }

func (d *driver) steered(seconds float64, target complex128) *driver {
	m := manoeuvre{start: seconds, target: target}
	m.position, m.velocity, m.facing = d.motion(seconds)
	return &driver{append(slices.Clip(d.manoeuvres[:d.begun(seconds)]), m)}
}

// reach is the least and greatest X and Y that the manoeuvres lead to by the
// second end. Between their ends they overshoot by a braking distance at most.
func (d *driver) reach(end float64) (bounds [2][2]float64) {
	const overshoot = 20.0 * 20.0 / driveAcceleration
	include := func(p complex128) {
		for axis, v := range [2]float64{real(p), imag(p)} {
			bounds[axis] = [2]float64{min(bounds[axis][0], v-overshoot), max(bounds[axis][1], v+overshoot)}
		}
	}
	for _, m := range d.manoeuvres {
		include(m.position)
	}
	last, _, _ := d.motion(end)
	include(last)
	return bounds
}

func (m *manoeuvre) motion(seconds float64) (position, velocity, facing complex128) {
	elapsed := seconds - m.start
	change := m.target - m.velocity
	needed := cmplx.Abs(change) / driveAcceleration
	velocity = m.target
	if elapsed < needed {
		velocity = m.velocity + change*complex(elapsed/needed, 0)
	}
	spent := min(elapsed, needed)
	position = m.position + (m.velocity+velocity)*complex(spent/2, 0) + m.target*complex(elapsed-spent, 0)
	if velocity == 0 {
		return position, 0, m.facing
	}
	return position, velocity, velocity
}
