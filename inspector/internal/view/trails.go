package view

import (
	"iter"

	"bitlens/scenes"
)

const (
	// TrailPoints is the length of a trail.
	TrailPoints = 50
	// crowd is the number of entities above which only the selected one has a trail.
	crowd = 128
)

// A TrailPoint is where an entity was.
type TrailPoint struct {
	X, Y float64
	// At is the frame, or a capture's packet, that put it there.
	At     int
	Live   bool
	Jumped bool
}

// Trails are the last positions of the entities of one State.
type Trails struct {
	points []TrailPoint // a ring of TrailPoints for each entity
	next   int          // how many have been recorded
	only   int          // in a crowd, the one entity that is followed; else -1
}

// Reset forgets every point.
func (t *Trails) Reset() { t.points, t.next = t.points[:0], 0 }

// Record adds a point for each entity, or in a crowd for the selected one.
func (t *Trails) Record(s *scenes.State, axes [2]scenes.Column, selected, at int) {
	first, count, only := 0, len(s.Live), -1
	if count > crowd {
		first = max(0, min(selected, count-1))
		count, only = 1, first
	}
	if only != t.only {
		t.Reset()
		t.only = only
	}
	for len(t.points) < count*TrailPoints {
		t.points = append(t.points, TrailPoint{})
	}
	for i := range count {
		e := first + i
		t.points[i*TrailPoints+t.next%TrailPoints] = TrailPoint{s.Columns[axes[0]][e], s.Columns[axes[1]][e], at, s.Live[e], s.Jumped[e]}
	}
	t.next++
}

// Retract forgets the newest point, for the next to take its place.
func (t *Trails) Retract() { t.next = max(0, t.next-1) }

// Of yields an entity's trail from the newest point back, with each point's age from 0 to 1.
func (t *Trails) Of(entity int) iter.Seq2[float64, TrailPoint] {
	return func(yield func(float64, TrailPoint) bool) {
		slot := entity
		if t.only >= 0 {
			slot -= t.only
		}
		if slot < 0 || slot*TrailPoints >= len(t.points) {
			return
		}
		for age := range min(t.next, TrailPoints) {
			p := t.points[slot*TrailPoints+(t.next-1-age)%TrailPoints]
			if !p.Live || !yield(float64(age)/TrailPoints, p) {
				return
			}
		}
	}
}
