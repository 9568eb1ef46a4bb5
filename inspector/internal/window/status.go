package window

import "time"

// message returns what the status bar has to say: an error, news, a hint, or the lasting trouble.
func (g *game) message() (string, colour) {
	fresh := g.Status.Text != "" && time.Since(g.Status.At) < 4*time.Second+time.Duration(len(g.Status.Text))*60*time.Millisecond
	switch {
	case fresh && g.Status.Error:
		return g.Status.Text, warning
	case g.Doc.Broken != nil:
		return g.Doc.Broken.Error() + ". The last good schema is still running.", warning
	case fresh && (g.hint == "" || g.Status.At.After(g.in.movedAt)):
		return g.Status.Text, good
	case g.hint != "":
		return g.hint, ink
	}
	return "Point at anything to learn what it is. Drop a capture, a trace or a schema here to open it.", faint
}

const statusRow = 24

// status is one row, and grows up over the panels for a message that needs more.
func (g *game) status(b box) {
	text, tint := g.message()
	lines := g.wrap(body, text, b.w-2*pad)
	lines = lines[:clamp(len(lines), 0, 6)]
	if more := float64(len(lines)-1) * body.lineHeight(); more > 0 {
		b.y, b.h = b.y-more, b.h+more
	}
	g.clip(b)
	g.fill(b, black)
	g.fill(box{b.x, b.y, b.w, 1}, rule)
	b = b.inset(pad, 4)
	for _, line := range lines {
		g.text(b.cutTop(body.lineHeight()), body, tint, line)
	}
}
