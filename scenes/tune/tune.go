// Package tune searches for the cheapest layout that sends some motion within
// an error, or for the most exact one within a bandwidth.
package tune

import (
	"context"
	"errors"

	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

// A Goal says what a layout must achieve, and what may change to get there.
type Goal struct {
	// MaxError limits the error of position, under the key "", and of fields by name.
	MaxError map[string]float64
	// MaxKbps limits the bandwidth to one client. 0 is no limit.
	MaxKbps float64
	// Headroom is the percentage by which fitted bounds are wider than the data.
	Headroom float64
	// Keep names what must not change: x.range, x.bits, x.threshold, a whole field, or range.
	Keep []string
}

// A Point is a layout and what it cost in a real run.
type Point struct {
	// Edits apply to the schema that was given.
	Edits       []schema.Edit
	Error, Kbps float64
}

// A Result is the layout that a search chose.
type Result struct {
	Point
	Schema        *schema.Schema
	Before, After *replication.Report
	// Met is false if the goal is out of reach. The layout is then the best possible.
	Met bool
}

// Search returns the best layout that it finds for a goal.
func Search(ctx context.Context, src scenes.Source, s *schema.Schema, set replication.Settings, goal Goal) (*Result, error) {
	return nil, errors.ErrUnsupported
}

// Frontier reports about a dozen layouts that trade error for bandwidth, as it finds them.
func Frontier(ctx context.Context, src scenes.Source, s *schema.Schema, set replication.Settings, goal Goal, each func(Point)) error {
	return errors.ErrUnsupported
}
