package view

import (
	"slices"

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
	// Landed is where the entities would be with the flipped bits, or nil, and Intact where without.
	Landed, Intact *scenes.State

	Axes [2]scenes.Column
	// Fields are those that carry the axes; either may be nil.
	Fields [2]*schema.Field
	// Min and Max bound the motion along the axes.
	Min, Max [2]float64

	// Doubt says why the entities may not be the game's, and Hidden counts those whose place is not known.
	Doubt  string
	Hidden int

	// Radius is how far from the Viewer entities are sent, or 0.
	Radius float64
	Viewer int

	Binding
	// Name returns an entity's id as its trace or its packets spell it.
	Name func(entity int) string
	// Clamped tells whether a value of the entity was out of range when last sent.
	Clamped func(entity int) bool
}

// A Binding ties a schema's fields to an entity's columns. Runs and replays both have one.
type Binding interface {
	Sends(scenes.Column) bool
	Column(*schema.Field) (scenes.Column, bool)
}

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
	if entity >= len(w.Intact.Live) || !w.Intact.Live[entity] {
		return true
	}
	for c := range scenes.FirstExtra {
		if w.Landed.Columns[c][entity] != w.Intact.Columns[c][entity] {
			return true
		}
	}
	return false
}

// FindFields fills in Fields.
func (w *World) FindFields() {
	for _, f := range w.Schema.Fields {
		column, ok := w.Column(f)
		if i := slices.Index(w.Axes[:], column); ok && i >= 0 && w.Fields[i] == nil {
			w.Fields[i] = f
		}
	}
}

// values returns an entity's value of a field in a state: one number, or four for a rotation.
func (w *World) values(state *scenes.State, f *schema.Field, entity int) ([]float64, bool) {
	column, ok := w.Column(f)
	if !ok || entity < 0 || entity >= len(state.Live) || int(column) >= len(state.Columns) {
		return nil, false
	}
	values := []float64{state.Columns[column][entity]}
	for f.Shape == schema.Rotation && len(values) < 4 {
		values = append(values, state.Columns[int(column)+len(values)][entity])
	}
	return values, true
}

// truth returns what the sender was given. It turns a quaternion's component
// round if the sender did: q and -q are one rotation, and it sends the one
// nearer to what the receiver holds.
func (w *World) truth(f *schema.Field, entity int) ([]float64, bool) {
	truth, ok := w.values(w.Sent, f, entity)
	dot := 0.0
	for c := scenes.QX; ok && len(f.Role) == 2 && f.Role[0] == 'q' && c <= scenes.QW; c++ {
		dot += w.Sent.Columns[c][entity] * w.Held.Columns[c][entity]
	}
	if dot < 0 {
		truth[0] = -truth[0]
	}
	return truth, ok
}
