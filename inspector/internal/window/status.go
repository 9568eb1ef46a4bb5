package window

import (
	"time"

	"bitlens/inspector/internal/ui"
)

// message returns what the status bar has to say: an error, news, a hint, or the lasting trouble.
func (f *frame) message() (string, ui.Colour) {
	fresh := f.Status.Text != "" && time.Since(f.Status.At) < 4*time.Second+time.Duration(len(f.Status.Text))*60*time.Millisecond
	switch {
	case fresh && f.Status.Error:
		return f.Status.Text, ui.Warning
	case f.Doc.Broken != nil:
		return f.Doc.Broken.Error() + ". The last good schema is still running.", ui.Warning
	case fresh && (f.Hint == "" || f.Status.At.After(f.In.MovedAt)):
		return f.Status.Text, ui.Good
	case f.Hint != "":
		return f.Hint, ui.Ink
	}
	return "Point at anything to learn what it is. Drop a capture, a trace or a schema here to open it.", ui.Faint
}

const statusRow = 24

// status is one row, and grows up over the panels for a message that needs more.
func (f *frame) status(b ui.Box) {
	text, tint := f.message()
	lines := f.Wrap(ui.Body, text, b.W-2*ui.Pad)
	lines = lines[:ui.Clamp(len(lines), 0, 6)]
	if more := float64(len(lines)-1) * ui.Body.LineHeight(); more > 0 {
		b.Y, b.H = b.Y-more, b.H+more
	}
	f.Clip(b)
	f.Fill(b, ui.Black)
	f.Fill(ui.Rect(b.X, b.Y, b.W, 1), ui.Rule)
	b = b.Inset(ui.Pad, 4)
	for _, line := range lines {
		f.Text(b.CutTop(ui.Body.LineHeight()), ui.Body, tint, line)
	}
}
