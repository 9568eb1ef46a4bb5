package ui

import (
	"strings"

	"github.com/hajimehoshi/ebiten/v2"
)

// Insert pastes into the box with the keyboard, and tells whether there is one.
func (c *Context) Insert(text string) bool {
	if c.focus.id != "" {
		c.Err = c.focus.buffer.insert(text)
	}
	return c.focus.id != ""
}

// pressedOutside tells whether a press is about to reach something other than a box.
func (c *Context) pressedOutside(b Box) bool { return c.In.waiting && !b.Has(c.In.PressAt) }

// A TextBox shows a value of one line that can be typed over. debugui's own has
// no caret, no paste and no way to cancel.
type TextBox struct {
	ID, Value, Placeholder string
	// Stays keeps the keyboard until Enter, whatever else is clicked.
	Stays bool
}

// TextBox returns what was typed when Enter is pressed, or when a click
// elsewhere leaves it changed. Escape puts the value back.
func (c *Context) TextBox(b Box, t TextBox) (text string, entered bool) {
	inner := b.Inset(5, 0)
	if c.focus.id != t.ID && c.Clicked(b) {
		c.Edit(t.ID, t.Value, true)
	}
	c.Name(t.ID, b)
	edge := Rule
	if c.focus.id == t.ID {
		edge = Accent
	}
	c.Round(b, edge)
	c.Round(b.Inset(1, 1), Black)
	c.takesText(b)
	if c.focus.id != t.ID {
		if t.Value == "" {
			c.Text(inner, Body, Faint, t.Placeholder)
		}
		c.Text(inner, Body, Ink, t.Value)
		return "", false
	}
	c.focus.seen = true
	e, escaped := c.focus.buffer, false
	c.In.take(func(key string) bool {
		entered, escaped = entered || key == "Enter", escaped || key == "Escape" && !t.Stays
		return e.press(c, key) || key == "Enter" || escaped || key == "Ctrl+Z" || key == "Ctrl+Y"
	})
	if c.drawTyping(t.ID, inner); len(e.text) == 0 {
		c.Text(inner, Body, Faint, t.Placeholder)
	}
	if text = strings.TrimSpace(e.String()); !entered && !escaped && (t.Stays || !c.pressedOutside(b)) {
		return "", false
	}
	c.Blur()
	return text, !escaped && (entered || text != t.Value)
}

// drawTyping draws the text being edited, slid along so that the caret shows.
func (c *Context) drawTyping(id string, inner Box) {
	e, outer := c.focus.buffer, c.Area
	c.Clip(inner.Inset(-1, 0).Within(outer))
	along := func(at int) float64 { return c.Measure(Body, string(e.text[:at])) }
	line := Rect(inner.X-max(0, along(e.caret)-inner.W+1), inner.Y, along(len(e.text))+4, inner.H)
	if pressed := c.In.Pressed; c.Dragged(id, inner) {
		e.moveTo(e.nearest(c, Body, 0, len(e.text), c.In.At.X-line.X), !pressed)
	}
	from, to := e.selection()
	c.Fill(Rect(line.X+along(from), line.Y+2, along(to)-along(from), line.H-4), Accent.Alpha(0.35))
	c.Text(line, Body, Ink, e.String())
	c.Fill(Rect(line.X+along(e.caret), line.Y+3, 1, line.H-6), Ink)
	c.Clip(outer)
}

func (c *Context) takesText(b Box) {
	if c.Hovering(b) {
		c.cursor = ebiten.CursorShapeText
	}
	if c.awake() {
		c.TextPlaces = append(c.TextPlaces, b.Within(c.Area))
	}
}
