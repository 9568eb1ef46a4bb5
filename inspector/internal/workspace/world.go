package workspace

import (
	"strconv"

	"bitlens/codec/schema"
	"bitlens/scenes"
)

// A World is what there is to draw of one receiver, now.
type World struct {
	Schema *schema.Schema
	// Truth is nil for a capture.
	Truth *scenes.State
	// Sent is the truth as of the last packet.
	Sent        *scenes.State
	TruthTrails *Trails
	// Shown is what the receiver draws, and Held what it last decoded.
	Shown, Held *scenes.State
	ShownTrails *Trails
	// Landed is where the entities would be with the flipped bits, or nil.
	Landed *scenes.State

	Axes [2]scenes.Column
	// Fields are those that carry the axes; either may be nil.
	Fields [2]*schema.Field
	// Min and Max bound the motion along the axes.
	Min, Max [2]float64

	binding
	intact  *scenes.State // what Landed would be without the flips
	clamped func(entity int) bool
}

// binding ties a schema's fields to an entity's columns. Runs and replays both have one.
type binding interface {
	Sends(scenes.Column) bool
	Column(*schema.Field) (scenes.Column, bool)
}

// Clamped tells whether a value of the entity was out of range when last sent.
func (w *World) Clamped(entity int) bool { return w.clamped != nil && w.clamped(entity) }

// Unsent returns an axis of the picture that the schema has no field for,
// though it sends positions. The error figures leave that axis out.
func (w *World) Unsent() (scenes.Column, bool) {
	for i, axis := range w.Axes {
		if w.Truth != nil && w.Fields[i] == nil && w.Max[i] > w.Min[i] && (w.Sends(scenes.X) || w.Sends(scenes.Y) || w.Sends(scenes.Z)) {
			return axis, true
		}
	}
	return 0, false
}

// Moved tells whether the flips change anything about an entity.
func (w *World) Moved(entity int) bool {
	if entity >= len(w.intact.Live) || !w.intact.Live[entity] {
		return true
	}
	for c := range scenes.FirstExtra {
		if w.Landed.Columns[c][entity] != w.intact.Columns[c][entity] {
			return true
		}
	}
	return false
}

func (w *World) findFields() {
	for _, f := range w.Schema.Fields {
		if column, ok := w.Column(f); ok {
			for i, axis := range w.Axes {
				if column == axis && w.Fields[i] == nil {
					w.Fields[i] = f
				}
			}
		}
	}
}

// EntityName returns an entity's id as its trace or its packets spell it.
func (w *Workspace) EntityName(entity int) string {
	switch {
	case w.Motion != nil && entity < len(w.Motion.Info.IDs):
		return w.Motion.Info.IDs[entity]
	case w.Capture != nil && w.Capture.at.last.Replay != nil && entity < len(w.Capture.at.last.Replay.State().Live):
		return w.Capture.at.last.Replay.ID(entity)
	}
	return strconv.Itoa(entity)
}
