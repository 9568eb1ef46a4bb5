// Package scenes supplies true motion: seeded built-in scenes, and traces
// recorded from a game. Both are a Source, which can be read at any frame.
package scenes

// A Source is motion that can be read in any order. It never changes, so any
// number of goroutines may read it.
type Source interface {
	// Info describes the motion. Callers must not change its slices.
	Info() Info
	// Time is the second at which a frame happens. Frame 0 is at 0.
	Time(frame int) float64
	// Frame fills a State made for Info's Entities and Extra. It does not allocate.
	Frame(frame int, into *State)
}

// Info describes a Source.
type Info struct {
	Name     string
	Entities int
	Frames   int
	// FPS is the typical number of frames a second.
	FPS float64
	// Untimed is set for a trace that has frame numbers and was given no frame
	// rate. Each of its frames is one packet, whatever the send rate.
	Untimed bool
	// IDs holds each entity's id as the trace spells it. Nil means its index.
	IDs []string
	// Extra names the columns that are no motion, such as health.
	Extra []string
	// Ground is the two position columns that the world is seen from above in.
	Ground [2]Column
	// Min and Max bound X, Y and Z over the whole motion.
	Min, Max [3]float64
	// Rounding is the spacing of the numbers in a trace's log, by Column: 0.01
	// for two decimals. It is nil or 0 where values were not rounded.
	Rounding []float64
	// Notes say how a trace was read, where the user should know.
	Notes []string
	// Start is the second on a trace's own clock at which frame 0 happens.
	Start float64
	// Read lists what was taken from a trace's file: its clock, its ids, its
	// motion and its extras. It is nil for any other Source.
	Read []Reading
}

// A Reading says where in a trace's file a quantity came from.
type Reading struct {
	// Role is time, frame, id, rotation, a motion column or an extra's name.
	Role string `json:"role"`
	// Column is the file's name for it.
	Column string `json:"column"`
	// Unit is the file's, or empty for the game's own.
	Unit string `json:"unit,omitempty"`
}

// Only returns a Source whose Frame need fill no columns but the given ones,
// which spares a trace the work of deriving the others.
func Only(s Source, columns ...Column) Source {
	p, ok := s.(*playback)
	if !ok {
		return s
	}
	narrowed := *p
	narrowed.unwanted = ^setOf(columns...)
	return &narrowed
}
