package ui

import "slices"

// A menu is the list of the one dropdown that is open.
type menu struct {
	id      string
	under   Box
	options []string
	current string
	scroll  Scroll
	picked  int // from 1, on the frame of the choice
}

// Dropdown shows the current choice, and returns another when it is picked.
func (c *Context) Dropdown(id string, b Box, current string, options []string) (picked string, ok bool) {
	if c.Round(b, Face); c.Hovering(b) {
		c.Round(b, Ink.Alpha(0.08))
	}
	c.Name(id, b)
	if c.Clicked(b) {
		c.menu = menu{id: id, under: b, options: options, current: current}
		c.menu.scroll.Reveal(float64(slices.Index(options, current))*c.RowHeight(), c.RowHeight(), c.menu.box(c).H-8)
	}
	tip := b.CutRight(20).Centre().Add(Pt(0, 2))
	c.Line(tip, tip.Add(Pt(-4, -4)), 1, Muted)
	c.Line(tip, tip.Add(Pt(4, -4)), 1, Muted)
	b.CutLeft(7)
	c.Text(b, Body, Ink, current)
	if m := c.menu; m.id == id && m.picked > 0 {
		return m.options[m.picked-1], true
	}
	return "", false
}

func (m *menu) open() bool { return m.id != "" && m.picked == 0 }

// box is below the dropdown, or above it if there is more room there.
func (m *menu) box(c *Context) Box {
	b := Rect(0, m.under.Bottom()+2, m.under.W, float64(len(m.options))*c.RowHeight()+8)
	for _, option := range m.options {
		b.W = min(max(b.W, c.Measure(Body, option)+24), c.Size.X)
	}
	b.X = min(m.under.X, c.Size.X-b.W)
	if below := c.Size.Y - b.Y - 4; b.H <= below || below > m.under.Y {
		b.H = min(b.H, below)
	} else {
		b.H = min(b.H, m.under.Y-6)
		b.Y = m.under.Y - 2 - b.H
	}
	return b
}

// show comes first in a frame, so that it has the press before anything beneath it.
func (m *menu) show(c *Context) {
	if !m.open() {
		*m = menu{}
		return
	}
	c.Canvas = &c.layers[menuLayer]
	b := m.box(c)
	c.Card(b)
	c.List("menu", &m.scroll, b.Inset(1, 4), len(m.options), c.RowHeight(), func(i int, row Box) {
		if c.Places["option "+m.options[i]] = row; c.ListRow(row, m.options[i] == m.current) {
			m.picked = i + 1
		}
		c.Text(row.Inset(7, 0), Body, Ink, m.options[i])
	})
	if c.In.Pressed || c.Key("Escape") {
		*m, c.In.Pressed = menu{}, false
	}
	c.Canvas = &c.layers[baseLayer]
}
