package ui

import "math"

// A Button may also show that something is on.
type Button struct {
	Label, Hint string
	On, Primary bool
	Disabled    bool
}

// ButtonWidth returns the room that a label needs.
func (c *Context) ButtonWidth(label string) float64 { return c.Measure(Body, label) + 14 }

// Button takes a button off the left of a row, and tells whether it was clicked.
func (c *Context) Button(row *Box, t Button) bool {
	defer row.CutLeft(3)
	return c.ButtonAt(row.CutLeft(c.ButtonWidth(t.Label)), t)
}

// ButtonRight is Button, off the right.
func (c *Context) ButtonRight(row *Box, t Button) bool {
	defer row.CutRight(3)
	return c.ButtonAt(row.CutRight(c.ButtonWidth(t.Label)), t)
}

// ButtonAt is Button, as wide as a box.
func (c *Context) ButtonAt(b Box, t Button) bool {
	b = b.Inset(0, math.Floor((b.H-buttonRow)/2))
	face, text := Face, Ink
	switch {
	case t.Disabled:
		face, text = Raised, Faint
	case t.Primary:
		face, text = Accent, Black
	case t.On:
		face, text = Accent.Alpha(0.22), Accent
	}
	c.Fill(b, face)
	if t.On {
		c.Fill(Rect(b.X, b.Bottom()-2, b.W, 2), Accent)
	}
	if c.Hovering(b) && !t.Disabled {
		c.Fill(b, Ink.Alpha(0.1))
	}
	c.TextCentred(b, Body, text, t.Label)
	c.Tip(b, t.Hint)
	c.Name(t.Label, b)
	return c.Clicked(b) && !t.Disabled
}

// Toggle is ButtonRight for something that is on or off.
func (c *Context) Toggle(row *Box, label, hint string, on *bool) {
	if c.ButtonRight(row, Button{Label: label, Hint: hint, On: *on}) {
		*on = !*on
	}
}

// Notice fills an empty panel with a reason.
func (c *Context) Notice(b Box, tint Colour, text string) {
	b = b.Inset(max(Pad, (b.W-460)/2), 0)
	lines := c.Wrap(Body, text, b.W)
	b.CutTop(max(0, (b.H-float64(len(lines))*Body.LineHeight())/2))
	for _, line := range lines {
		c.TextCentred(b.CutTop(Body.LineHeight()), Body, tint, line)
	}
}

// Swatch writes a swatch and what it stands for.
func (c *Context) Swatch(row *Box, tint Colour, label string) {
	c.Fill(Rect(row.X, math.Round(row.Centre().Y)-4, 8, 8), tint)
	row.CutLeft(11)
	c.Write(row, Small, Muted, label)
}
