package replication

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"bitlens/scenes"
)

const (
	// leavingRadius, as a multiple of the radius, keeps an entity on the edge
	// from leaving and entering on every tick.
	leavingRadius = 1.1
	// nearPriority is how many times as fast an entity at the viewer gains
	// priority as one at the radius.
	nearPriority = 4
)

// An interest is the sphere around a viewer within which entities are sent.
type interest struct {
	viewer int
	radius float64
	// centre is where the viewer last was. Until it is placed, everything is relevant.
	centre [3]float64
	placed bool
}

// newInterest returns nil if there is no radius.
func newInterest(set Settings, info scenes.Info) (*interest, error) {
	if set.Radius == 0 {
		return nil, nil
	}
	in := &interest{radius: set.Radius}
	if set.Viewer == "" {
		return in, nil
	}
	first := "0"
	if info.IDs != nil {
		in.viewer, first = slices.Index(info.IDs, set.Viewer), info.IDs[0]
	} else if n, err := strconv.Atoi(set.Viewer); err == nil {
		in.viewer = n
	} else {
		in.viewer = -1
	}
	if in.viewer < 0 || in.viewer >= info.Entities {
		return nil, fmt.Errorf("--viewer is %q, and %s has no entity of that id; give one such as %s", set.Viewer, info.Name, first)
	}
	return in, nil
}

func (in *interest) follow(truth *scenes.State) {
	if truth.Live[in.viewer] {
		for axis := range in.centre {
			in.centre[axis] = truth.Columns[axis][in.viewer]
		}
		in.placed = true
	}
}

// distance is an entity's from the viewer, in radii.
func (in *interest) distance(truth *scenes.State, entity int) float64 {
	if !in.placed {
		return 0
	}
	var squares float64
	for axis, at := range in.centre {
		d := truth.Columns[axis][entity] - at
		squares += d * d
	}
	return finite(math.Sqrt(squares) / in.radius)
}

func (in *interest) holds(truth *scenes.State, entity int, already bool) bool {
	d := in.distance(truth, entity)
	return d <= 1 || already && d <= leavingRadius
}

// priority is what a live entity gains for each tick that it waits.
func (in *interest) priority(truth *scenes.State, entity int) float64 {
	return 1 + (nearPriority-1)*max(0, 1-in.distance(truth, entity))
}

// Relevant tells whether an entity is live and, if there is a radius, within it.
func (r *Run) Relevant(entity int) bool {
	return entity >= 0 && entity < r.info.Entities && r.lives.relevant[entity]
}

// Viewer returns the entity that the radius is around, or -1 if there is no radius.
func (r *Run) Viewer() int {
	if in := r.packer.interest; in != nil {
		return in.viewer
	}
	return -1
}
