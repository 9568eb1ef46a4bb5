package scenes

import "bitlens/scenes/internal/tracefile"

// A Column names one quantity of every entity. The columns below are motion;
// a Source may add more after them, listed in Info.Extra.
type Column int

// The motion columns. Velocity and speed are units a second; speed is measured
// in the ground plane, so that with heading it gives the velocity there. Heading is
// degrees in [0, 360), from the ground plane's first axis towards its second.
const (
	X Column = iota
	Y
	Z
	VX
	VY
	VZ
	Speed
	Heading
	QX
	QY
	QZ
	QW
	SX
	SY
	SZ
	// FirstExtra is the column of Info.Extra[0].
	FirstExtra
)

var columnNames = [FirstExtra]string(tracefile.MotionRoles)

// String returns the role by which schemas know the column.
func (c Column) String() string {
	if c < 0 || c >= FirstExtra {
		return "extra"
	}
	return columnNames[c]
}

// State is every entity at one moment: the truth, or what a receiver holds.
type State struct {
	// Live tells which entities exist. The columns of the others mean nothing.
	Live []bool
	// Jumped marks an entity that teleported since the frame before.
	Jumped []bool
	// Columns is indexed by Column, then by entity.
	Columns [][]float64
}

// NewState returns a State in which no entity is live and every value is 0.
func NewState(entities, extraColumns int) *State {
	s := &State{
		Live:    make([]bool, entities),
		Jumped:  make([]bool, entities),
		Columns: make([][]float64, int(FirstExtra)+extraColumns),
	}
	for c := range s.Columns {
		s.Columns[c] = make([]float64, entities)
	}
	return s
}
