package ui

import "math"

// A Button may also show that something is on.
type Button struct {
	Label, Hint string
	On, Primary bool
	Disabled    bool
	// Tab is one of a row of choices, and Quiet has no face until it is pointed at.
	Tab, Quiet bool
}

// ButtonWidth returns the room that a label needs.
func (c *Context) ButtonWidth(label string) float64 { return c.Measure(Body, label) + 14 }

// Button takes a button off the left of a row, and tells whether it was clicked.
// With no room there is no button.
func (c *Context) Button(row *Box, t Button) bool {
	if c.ButtonWidth(t.Label) > row.W {
		return false
	}
	defer row.CutLeft(3)
	return c.ButtonAt(row.CutLeft(c.ButtonWidth(t.Label)), t)
}

// ButtonRight is Button, off the right.
func (c *Context) ButtonRight(row *Box, t Button) bool {
	if c.ButtonWidth(t.Label) > row.W {
		return false
	}
	defer row.CutRight(3)
	return c.ButtonAt(row.CutRight(c.ButtonWidth(t.Label)), t)
}

// ButtonAt is Button, as wide as a box.
func (c *Context) ButtonAt(b Box, t Button) bool {
	c.drawButton(b, t)
	return c.Clicked(b) && !t.Disabled
}

func (c *Context) drawButton(whole Box, t Button) {
	b := whole
	b.H = min(b.H, c.RowHeight())
	b.Y += math.Ceil((whole.H - b.H) / 2)
	face, text := Face, Ink
	switch {
	case t.Disabled:
		face, text = Colour{}, Faint
	case t.Primary:
		face, text = Accent, Black
	case t.Tab && t.On:
		face = Colour{}
		c.Fill(Rect(b.X+4, whole.Bottom()-2, b.W-8, 2), Accent)
	case t.On:
		face, text = Accent.Alpha(0.16), Accent
	case t.Tab:
		face, text = Colour{}, Muted
	case t.Quiet:
		face = Colour{}
	}
	if c.Round(b, face); c.Hovering(b) && !t.Disabled && !c.In.Touched {
		c.Round(b, Ink.Alpha(0.08))
	}
	c.TextCentred(b, Body, text, t.Label)
	c.Tip(b, t.Hint)
	c.Name(t.Label, b)
}

// Cross is a small button that closes something, off the right of a row.
func (c *Context) Cross(row *Box, name, hint string) bool {
	b, tint := c.icon(row, name, hint)
	at := b.Centre()
	c.Line(at.Add(Pt(-3.5, -3.5)), at.Add(Pt(3.5, 3.5)), 1, tint)
	c.Line(at.Add(Pt(-3.5, 3.5)), at.Add(Pt(3.5, -3.5)), 1, tint)
	return c.Clicked(b)
}

// Maximise is a small button that gives a pane the whole window, or takes that back.
func (c *Context) Maximise(row *Box, name string, on bool) bool {
	hint, reach, arm := "Give this panel the whole window.", 5.0, -4.0
	if on {
		hint, reach, arm = "Put the panels back. (Esc)", 1.5, 4
	}
	b, tint := c.icon(row, name, hint)
	for _, way := range []Point{{1, -1}, {-1, 1}} { // two corners that point out, or in
		corner := Pt(math.Round(b.Centre().X)+0.5, math.Round(b.Centre().Y)+0.5).Add(way.Times(reach))
		c.Line(corner, corner.Add(Pt(way.X*arm, 0)), 1, tint)
		c.Line(corner, corner.Add(Pt(0, way.Y*arm)), 1, tint)
	}
	return c.Clicked(b)
}

func (c *Context) icon(row *Box, name, hint string) (Box, Colour) {
	b := row.CutRight(c.RowHeight() - 3)
	c.Places[name] = b
	if c.Tip(b, hint); c.Hovering(b) {
		return b, Ink
	}
	return b, Faint
}

// Toggle is ButtonRight for something that is on or off.
func (c *Context) Toggle(row *Box, label, hint string, on *bool) {
	if c.ButtonRight(row, Button{Label: label, Hint: hint, On: *on, Quiet: true}) {
		*on = !*on
	}
}
