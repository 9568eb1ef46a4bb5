package window

import (
	"math"
	"time"
)

// This file holds the small widgets of our own panels. Like debugui's they are
// immediate: one call draws a widget and says what was done to it.

const (
	pad       = 8
	headerRow = 26
	chipRow   = 20
)

// reachable tells whether a point is on a box, on its visible part, and under no dialog.
func (g *game) reachable(b box, p point) bool {
	return b.has(p) && g.area.has(p) && (g.dialog == nil || g.canvas == &g.layers.top)
}

func (g *game) hovering(b box) bool { return g.in.dragging == "" && g.reachable(b, g.in.at) }

// clicked takes this frame's press if it is on a box.
func (g *game) clicked(b box) bool {
	hit := g.in.pressed && g.reachable(b, g.in.pressAt)
	g.in.pressed = g.in.pressed && !hit
	return hit
}

// dragged is true from a press on a box until the button is let go.
func (g *game) dragged(id string, b box) bool {
	if g.clicked(b) {
		g.in.dragging = id
	}
	return g.in.dragging == id
}

// explain puts a sentence in the status bar while the mouse is on a box.
func (g *game) explain(b box, text string) {
	if text != "" && g.hovering(b) {
		g.hint = text
	}
}

// spot names a place on screen, and lights it up if a lesson points at it.
func (g *game) spot(name string, b box) {
	g.spots[name] = b
	if g.Highlighted(name) {
		g.glow(b)
	}
}

func (g *game) glow(b box) {
	beat := math.Sin(float64(time.Since(g.started).Milliseconds()) / 300)
	g.outline(b.inset(-2, -2), 2, accent.alpha(0.75+0.25*beat))
}

// A chip is a small button, which may also show that something is on.
type chip struct {
	label, hint string
	on, primary bool
	disabled    bool
}

func (g *game) chipWidth(label string) float64 { return g.measure(body, label) + 14 }

func (g *game) chip(row *box, c chip) bool {
	defer row.cutLeft(3)
	return g.chipAt(row.cutLeft(g.chipWidth(c.label)), c)
}

func (g *game) chipRight(row *box, c chip) bool {
	defer row.cutRight(3)
	return g.chipAt(row.cutRight(g.chipWidth(c.label)), c)
}

func (g *game) chipAt(b box, c chip) bool {
	b = b.inset(0, math.Floor((b.h-chipRow)/2))
	face, text := button, ink
	switch {
	case c.disabled:
		face, text = raised, faint
	case c.primary:
		face, text = accent, black
	case c.on:
		face, text = accent.alpha(0.22), accent
	}
	g.fill(b, face)
	if c.on {
		g.fill(box{b.x, b.bottom() - 2, b.w, 2}, accent)
	}
	if g.hovering(b) && !c.disabled {
		g.fill(b, ink.alpha(0.1))
	}
	g.textCentred(b, body, text, c.label)
	g.explain(b, c.hint)
	g.spot(c.label, b)
	return g.clicked(b) && !c.disabled
}

func (g *game) toggle(row *box, label, hint string, on *bool) {
	if g.chipRight(row, chip{label: label, hint: hint, on: *on}) {
		*on = !*on
	}
}

// panel starts a docked panel, and returns its title row and the rest.
func (g *game) panel(name string, b box) (title, rest box) {
	g.clip(b)
	title = b.cutTop(headerRow)
	g.fill(title, raised)
	g.fill(box{title.x, title.y, title.w, 1}, rule)
	g.fill(box{title.x, title.y, 1, title.h + b.h}, rule)
	if g.spots[name] = g.area; g.Highlighted(name) {
		g.lit = append(g.lit, g.area.inset(2, 2))
	}
	return title.inset(pad, 0), b
}

// A scroller is how far a panel's contents have been scrolled.
type scroller struct {
	offset float64
	height float64 // of contents that flow, as of the last frame
}

const scrollbarWidth = 8

// scroll clips to a view, and returns the box of contents of a height within it.
func (g *game) scroll(id string, s *scroller, view box, height float64) box {
	g.clip(view)
	if g.hovering(view) {
		s.offset -= g.in.wheel * 40
	}
	if height > view.h {
		track := view.cutRight(scrollbarWidth)
		thumb := max(24, track.h*view.h/height)
		if g.dragged(id, track.inset(-3, 0)) {
			s.offset = (g.in.at.y - track.y - thumb/2) / (track.h - thumb) * (height - view.h)
		}
		at := clamp(s.offset/(height-view.h), 0, 1)
		g.fill(track, raised)
		g.fill(box{track.x + 1, track.y + at*(track.h-thumb), track.w - 2, thumb}, faint)
	}
	s.offset = math.Round(clamp(s.offset, 0, max(0, height-view.h)))
	g.clip(view)
	return box{view.x, view.y - s.offset, view.w, height}
}

// flow scrolls contents that are laid out from the top, and so learn their height as they go.
func (g *game) flow(id string, s *scroller, view box, contents func(area *box)) {
	area := g.scroll(id, s, view, s.height).inset(pad, 4)
	top := area.y
	contents(&area)
	s.height = area.y - top + 8
}

// reveal shows a stretch of the contents: with the least scrolling if it is
// near, and else in the middle.
func (s *scroller) reveal(top, height, view float64) {
	if top < s.offset-2*height || top > s.offset+view+height {
		s.offset = top - math.Floor((view-height)/2/height)*height
	}
	s.offset = min(top, max(s.offset, top+height-view))
}

// rows scrolls a list of equal rows, and lays out only those on screen.
func (g *game) rows(id string, s *scroller, view box, count int, height float64, row func(i int, b box)) {
	contents := g.scroll(id, s, view, float64(count)*height)
	for i := int(s.offset / height); i < count && contents.y+float64(i)*height < view.bottom(); i++ {
		row(i, box{contents.x, contents.y + float64(i)*height, contents.w, height})
	}
}

// listRow shades a row that is selected or under the mouse, and tells whether it was clicked.
func (g *game) listRow(b box, selected bool) bool {
	if selected {
		g.fill(b, accent.alpha(0.22))
	} else if g.hovering(b) {
		g.fill(b, ink.alpha(0.06))
	}
	return g.clicked(b)
}

// notice fills an empty panel with a reason.
func (g *game) notice(b box, tint colour, text string) {
	b = b.inset(max(pad, (b.w-460)/2), 0)
	lines := g.wrap(body, text, b.w)
	b.cutTop(max(0, (b.h-float64(len(lines))*body.lineHeight())/2))
	for _, line := range lines {
		g.textCentred(b.cutTop(body.lineHeight()), body, tint, line)
	}
}

// key writes a swatch and what it stands for.
func (g *game) key(row *box, tint colour, label string) {
	g.fill(box{row.x, math.Round(row.centre().y) - 4, 8, 8}, tint)
	row.cutLeft(11)
	g.write(row, small, muted, label)
}
