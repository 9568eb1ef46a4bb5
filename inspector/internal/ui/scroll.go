package ui

import "math"

// A Scroll is how far a panel's contents have been scrolled.
type Scroll struct {
	Offset float64
	toEnd  int     // frames for which it keeps to the end, while the contents settle
	height float64 // of contents that flow, as of the last frame
}

// Scroll clips to a view, and returns the box of contents of a height within it.
func (c *Context) Scroll(id string, s *Scroll, view Box, height float64) Box {
	c.Clip(view)
	if c.Hovering(view) {
		s.Offset -= c.In.Wheel * 40
	}
	if c.In.swiping && height > view.H && c.Reachable(view, c.In.PressAt) {
		s.Offset, c.In.scrolled = s.Offset-c.In.Moved.Y, true
	}
	if height > view.H {
		track := view.CutRight(ScrollbarWidth)
		thumb := max(24, track.H*view.H/height)
		if c.Dragged(id, track.Inset(-3, 0)) {
			s.Offset = (c.In.At.Y - track.Y - thumb/2) / (track.H - thumb) * (height - view.H)
		}
		at := Clamp(s.Offset/(height-view.H), 0, 1)
		c.Fill(Rect(track.X+2, track.Y+at*(track.H-thumb), track.W-4, thumb), Faint.Alpha(0.6))
	}
	if s.toEnd > 0 {
		s.Offset, s.toEnd = height, s.toEnd-1
	}
	s.Offset = math.Round(Clamp(s.Offset, 0, max(0, height-view.H)))
	c.Clip(view)
	return Rect(view.X, view.Y-s.Offset, view.W, height)
}

// Flow scrolls contents that are laid out from the top, and so learn their height as they go.
func (c *Context) Flow(id string, s *Scroll, view Box, contents func(area *Box)) {
	area := c.Scroll(id, s, view, s.height).Inset(Pad, 4)
	top := area.Y
	contents(&area)
	s.height = area.Y - top + 8
}

// Reveal shows a stretch of the contents: with the least scrolling if it is
// near, and else in the middle.
func (s *Scroll) Reveal(top, height, view float64) {
	if top < s.Offset-2*height || top > s.Offset+view+height {
		s.Offset = top - math.Floor((view-height)/2/height)*height
	}
	s.Offset = min(top, max(s.Offset, top+height-view))
}

// List scrolls a list of equal rows, and lays out only those on screen.
func (c *Context) List(id string, s *Scroll, view Box, count int, height float64, row func(i int, b Box)) {
	contents := c.Scroll(id, s, view, float64(count)*height)
	for i := int(s.Offset / height); i < count && contents.Y+float64(i)*height < view.Bottom(); i++ {
		row(i, Rect(contents.X, contents.Y+float64(i)*height, contents.W, height))
	}
}

// ListRow shades a row that is selected or under the mouse, and tells whether it was clicked.
func (c *Context) ListRow(b Box, selected bool) bool {
	if selected {
		c.Fill(b, Accent.Alpha(0.18))
	} else if c.Hovering(b) {
		c.Fill(b, Ink.Alpha(0.06))
	}
	return c.Clicked(b)
}

// ToEnd scrolls to the end of contents that may just have grown.
func (s *Scroll) ToEnd() { s.toEnd = 3 }
