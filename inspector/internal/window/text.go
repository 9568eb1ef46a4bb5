package window

import (
	"math"
	"strings"
	"unicode"
)

func (s style) lineHeight() float64 { return math.Round(typefaces[s].size * 1.3) }

func (c *canvas) glyph(s style, r rune) *sprite {
	if unicode.IsControl(r) {
		r = ' '
	}
	return c.atlas.glyph(s, r)
}

func (c *canvas) measure(s style, text string) (width float64) {
	for _, r := range text {
		width += c.glyph(s, r).advance
	}
	return width
}

// shorten ends a text in an ellipsis if it is wider than the room for it.
func (c *canvas) shorten(s style, text string, room float64) string {
	if c.measure(s, text) <= room+0.5 {
		return text
	}
	width := c.measure(s, "…")
	for i, r := range text {
		if width += c.glyph(s, r).advance; width > room {
			return text[:i] + "…"
		}
	}
	return text
}

// text writes one line from the left of a box, and returns its width.
func (c *canvas) text(b box, s style, tint colour, text string) float64 {
	if b.w < 4 {
		return 0
	}
	k := c.atlas.scale
	pen := point{math.Round(b.x*k) / k, math.Round((b.y+b.h/2+typefaces[s].size*0.36)*k) / k}
	start, visible := pen.x, b.bottom() > c.area.y && b.y < c.area.bottom()
	for _, r := range c.shorten(s, text, b.w) {
		g := c.glyph(s, r)
		if visible && r != ' ' {
			c.sprite(g, pen, tint)
		}
		pen.x += g.advance
	}
	return pen.x - start
}

// write takes the text's width, and a gap, off the left of a row.
func (c *canvas) write(row *box, s style, tint colour, text string) {
	row.cutLeft(c.text(*row, s, tint, text) + 8)
}

func (c *canvas) textRight(b box, s style, tint colour, text string) float64 {
	return c.text(b.cutRight(min(b.w, c.measure(s, text))), s, tint, text)
}

func (c *canvas) textCentred(b box, s style, tint colour, text string) {
	b.cutLeft(max(0, b.w-c.measure(s, text)) / 2)
	c.text(b, s, tint, text)
}

// wrap breaks a text at spaces, and inside a word only if that alone is too wide.
func (c *canvas) wrap(s style, text string, room float64) (lines []string) {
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
				width = c.measure(s, paragraph[next:i]) + c.glyph(s, r).advance
			}
		}
		lines = append(lines, paragraph[start:])
	}
	return lines
}

// paragraph writes wrapped text, and takes its height off the top of an area.
func (c *canvas) paragraph(area *box, s style, tint colour, text string) {
	for _, line := range c.wrap(s, text, area.w) {
		c.text(area.cutTop(s.lineHeight()), s, tint, line)
	}
}

// fitting returns the first of some wordings that has room, or else the last.
func (c *canvas) fitting(s style, room float64, wordings ...string) string {
	for _, text := range wordings {
		if c.measure(s, text) <= room {
			return text
		}
	}
	return wordings[len(wordings)-1]
}

// pathEnd drops the start of a dotted path until it fits, since the end says most.
func (c *canvas) pathEnd(s style, path string, room float64) string {
	for c.measure(s, path) > room && strings.Contains(path, ".") {
		_, path, _ = strings.Cut(path, ".")
	}
	return path
}
