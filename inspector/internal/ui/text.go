package ui

import (
	"math"
	"strings"
	"unicode"
)

// LineHeight returns the distance between lines.
func (s Style) LineHeight() float64 { return math.Round(typefaces[s].size * 1.3) }

func (c *Canvas) glyph(s Style, r rune) *Sprite {
	if unicode.IsControl(r) {
		r = ' '
	}
	return c.atlas.glyph(s, r)
}

// Measure returns a text's width.
func (c *Canvas) Measure(s Style, text string) (width float64) {
	for _, r := range text {
		width += c.glyph(s, r).advance
	}
	return width
}

// Shorten ends a text in an ellipsis if it is wider than the room for it.
func (c *Canvas) Shorten(s Style, text string, room float64) string {
	if c.Measure(s, text) <= room+0.5 {
		return text
	}
	width := c.Measure(s, "…")
	for i, r := range text {
		if width += c.glyph(s, r).advance; width > room {
			return text[:i] + "…"
		}
	}
	return text
}

// Text writes one line from the left of a box, and returns its width.
func (c *Canvas) Text(b Box, s Style, tint Colour, text string) float64 {
	if b.W < 4 {
		return 0
	}
	k := c.atlas.scale
	pen := Pt(math.Round(b.X*k)/k, math.Round((b.Y+b.H/2+typefaces[s].size*0.36)*k)/k)
	start, visible := pen.X, b.Bottom() > c.Area.Y && b.Y < c.Area.Bottom()
	for _, r := range c.Shorten(s, text, b.W) {
		g := c.glyph(s, r)
		if visible && r != ' ' {
			c.Sprite(g, pen, tint)
		}
		pen.X += g.advance
	}
	return pen.X - start
}

// Write takes the text's width, and a gap, off the left of a row.
func (c *Canvas) Write(row *Box, s Style, tint Colour, text string) {
	row.CutLeft(c.Text(*row, s, tint, text) + 8)
}

// TextRight is Text, from the right.
func (c *Canvas) TextRight(b Box, s Style, tint Colour, text string) float64 {
	return c.Text(b.CutRight(min(b.W, c.Measure(s, text))), s, tint, text)
}

// TextCentred is Text, in the middle.
func (c *Canvas) TextCentred(b Box, s Style, tint Colour, text string) {
	b.CutLeft(max(0, b.W-c.Measure(s, text)) / 2)
	c.Text(b, s, tint, text)
}

// Wrap breaks a text at spaces, and inside a word only if that alone is too wide.
func (c *Canvas) Wrap(s Style, text string, room float64) (lines []string) {
	for paragraph := range strings.Lines(text) {
		paragraph = strings.TrimRight(paragraph, "\n")
		start, space, width := 0, 0, 0.0
		for i, r := range paragraph {
			if r == ' ' {
				space = i
			}
			if width += c.glyph(s, r).advance; width <= room || i == start {
				continue
			}
			end, next := i, i
			if space > start {
				end, next = space, space+1
			}
			lines, start = append(lines, paragraph[start:end]), next
			if width = 0; next <= i {
				width = c.Measure(s, paragraph[next:i]) + c.glyph(s, r).advance
			}
		}
		lines = append(lines, paragraph[start:])
	}
	return lines
}

// Paragraph writes wrapped text, and takes its height off the top of an area.
func (c *Canvas) Paragraph(area *Box, s Style, tint Colour, text string) {
	for _, line := range c.Wrap(s, text, area.W) {
		c.Text(area.CutTop(s.LineHeight()), s, tint, line)
	}
}

// TextHeight returns the height that Paragraph takes.
func (c *Canvas) TextHeight(s Style, text string, room float64) float64 {
	return float64(len(c.Wrap(s, text, room))) * s.LineHeight()
}

// Fitting returns the first of some wordings that has room, or else the last.
func (c *Canvas) Fitting(s Style, room float64, wordings ...string) string {
	for _, text := range wordings {
		if c.Measure(s, text) <= room {
			return text
		}
	}
	return wordings[len(wordings)-1]
}

// PathEnd drops the start of a dotted path until it fits, since the end says most.
func (c *Canvas) PathEnd(s Style, path string, room float64) string {
	for c.Measure(s, path) > room && strings.Contains(path, ".") {
		_, path, _ = strings.Cut(path, ".")
	}
	return path
}

// Notice fills an empty panel with a reason.
func (c *Canvas) Notice(b Box, tint Colour, text string) {
	b = b.Inset(max(Pad, (b.W-460)/2), 0)
	lines := c.Wrap(Body, text, b.W)
	b.CutTop(max(0, (b.H-float64(len(lines))*Body.LineHeight())/2))
	for _, line := range lines {
		c.TextCentred(b.CutTop(Body.LineHeight()), Body, tint, line)
	}
}

// Swatch writes a swatch and what it stands for.
func (c *Canvas) Swatch(row *Box, tint Colour, label string) {
	c.Fill(Rect(row.X, math.Round(row.Centre().Y)-4, 8, 8), tint)
	row.CutLeft(11)
	c.Write(row, Small, Muted, label)
}
