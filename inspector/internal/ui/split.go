package ui

import (
	"math"

	"github.com/hajimehoshi/ebiten/v2"
)

// Side is an edge of a box.
type Side int

// The sides.
const (
	Left Side = iota
	Right
	Top
	Bottom
)

// A Split is how large the user has made a pane. The zero value leaves it as preferred.
type Split struct{ share float64 }

// Split takes a pane off one side of an area. Dragging its inner edge resizes it.
func (c *Context) Split(id string, s *Split, area *Box, side Side, preferred float64) Box {
	const least, reach = 60, 3
	whole, shape := *area, ebiten.CursorShapeEWResize
	room := whole.W
	if side >= Top {
		room, shape = whole.H, ebiten.CursorShapeNSResize
	}
	size := preferred
	if s.share > 0 {
		size = math.Round(Clamp(s.share*room, least, room-2*least))
	}
	pane := [...]func(float64) Box{area.CutLeft, area.CutRight, area.CutTop, area.CutBottom}[side](size)
	edge := pane.Inset(-reach, -reach).Within(area.Inset(-reach, -reach)).Within(whole)
	c.Clip(whole)
	c.Places[id+" edge"] = edge
	if c.Dragged(id+" edge", edge) {
		at := c.In.At
		s.share = max(1, [...]float64{at.X - whole.X, whole.Right() - at.X, at.Y - whole.Y, whole.Bottom() - at.Y}[side]) / room
	}
	if c.In.Dragging == id+" edge" || c.Hovering(edge) {
		c.cursor = shape
	}
	return pane
}
