package window

import (
	"fmt"
	"time"

	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
)

const statusRow = 24

// message returns what the status bar has to say: news, a hint, or the lasting trouble.
func (f *frame) message() (string, ui.Colour) {
	s := f.Status
	switch fresh := s.Text != "" && !s.Error && time.Since(s.At) < 4*time.Second+time.Duration(len(s.Text))*60*time.Millisecond; {
	case f.Doc.Broken != nil && !f.editingText:
		return f.Doc.Faults()[0].Error() + ". The last good schema is still running; F2 shows the text.", ui.Warning
	case fresh && (f.Hint == "" || s.At.After(f.In.MovedAt) || f.In.Touched):
		return s.Text, ui.Good
	case f.Hint != "" && f.In.Touched: // it would cover what the finger is after next
		return f.Shorten(ui.Body, f.Hint, f.Size.X-2*ui.Pad), ui.Muted
	case f.Hint != "":
		return f.Hint, ui.Ink
	}
	return f.Fitting(ui.Body, f.Size.X-2*ui.Pad, "Point at anything to learn what it is. Drop a capture, a trace or a schema here to open it.", ""), ui.Faint
}

// status is one row, and grows up over the panels for a message that needs more.
func (f *frame) status(b ui.Box) {
	if f.Task.Name != "" {
		f.progress(b)
		return
	}
	text, tint := f.message()
	lines := f.Wrap(ui.Body, text, b.W-2*ui.Pad)
	lines = lines[:min(len(lines), 6)]
	if more := float64(len(lines)-1) * ui.Body.LineHeight(); more > 0 {
		b.Y, b.H = b.Y-more, b.H+more
	}
	f.Clip(b)
	f.Fill(b, ui.Black)
	b = b.Inset(ui.Pad, 4)
	for _, line := range lines {
		f.Text(b.CutTop(ui.Body.LineHeight()), ui.Body, tint, line)
	}
}

func (f *frame) progress(b ui.Box) {
	f.Clip(b)
	f.Fill(b, ui.Black)
	text, share := f.Task.Name+"...", f.Task.Share()
	if share > 0 {
		text += fmt.Sprintf(" %.0f%%", share*100)
	}
	f.Fill(ui.Rect(b.X, b.Y, b.W*share, b.H), ui.Accent.Alpha(0.25))
	if b = b.Inset(ui.Pad, 1); f.ButtonRight(&b, ui.Button{Label: "Cancel"}) {
		f.do(workspace.Cancel{})
	}
	f.Text(b, ui.Body, ui.Ink, text)
}

// errorBar takes a strip off the foot of the panels, until the error is dismissed.
func (f *frame) errorBar(rest *ui.Box) {
	if f.Error == "" {
		return
	}
	buttons := f.ButtonWidth("Dismiss") + 3
	if f.Refused != nil {
		buttons += f.ButtonWidth("Read another way") + 3
	}
	lines := f.Wrap(ui.Body, f.Error, rest.W-buttons-3*ui.Pad)
	lines = lines[:min(len(lines), 8)]
	b := rest.CutBottom(max(f.HeaderHeight(), float64(len(lines))*ui.Body.LineHeight()+12))
	f.Clip(b)
	f.Fill(b, ui.Warning.Alpha(0.16))
	f.Fill(ui.Rect(b.X, b.Y, 3, b.H), ui.Warning)
	b = b.Inset(ui.Pad+2, 0)
	if f.ButtonRight(&b, ui.Button{Label: "Dismiss", Hint: "Take this message away. (Esc)"}) {
		f.do(workspace.Dismiss{})
	}
	if f.Refused != nil && f.ButtonRight(&b, ui.Button{Label: "Read another way", Hint: "Say how the file is to be read, and try again."}) {
		f.askHowToRead(*f.Refused)
	}
	b.CutTop((b.H - float64(len(lines))*ui.Body.LineHeight()) / 2)
	for _, line := range lines {
		f.Text(b.CutTop(ui.Body.LineHeight()), ui.Body, ui.Ink, line)
	}
}
