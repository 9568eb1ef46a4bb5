package window

import (
	"maps"
	"math"
	"slices"

	"bitlens/inspector/internal/host"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
)

// The least room that the panels need. A smaller window shows them shrunk.
const (
	minWidth  = 1024
	minHeight = 640
)

// layOut runs every panel for one frame.
func (w *window) layOut(whole ui.Box) {
	w.serveHost()
	p := w.panels()
	width := 252.0
	if w.Capture != nil && w.Lesson == nil {
		width = math.Round(ui.Clamp(whole.W*0.29, 300, 460))
	}
	rest := whole
	column, toolbar, status := rest.CutLeft(width), rest.CutTop(30), rest.CutBottom(statusRow)
	w.toolbar(toolbar)
	p.of(kind{name: "controls", create: func(f *frame) panel { return newControls(f) }}).show(ui.Box{}, column)
	p.layOut(rest)
	w.handleKeys()

	w.Above()
	if !host.Browser && w.Key("Ctrl+V") {
		if text, err := host.Paste(); !w.Failed(err) {
			w.paste(text)
		}
	}
	w.learnButton(toolbar)
	w.showDialog(whole)
	w.status(status)
}

// panels returns those of the tab on show, and forgets those of tabs that have closed.
func (w *window) panels() *panels {
	if w.tabs[w.Tab] == nil {
		maps.DeleteFunc(w.tabs, func(t *workspace.Tab, _ *panels) bool { return !slices.Contains(w.Tabs, t) })
		w.tabs[w.Tab] = &panels{frame: &w.frame, made: map[string]panel{}, chosen: map[slot]string{}}
	}
	return w.tabs[w.Tab]
}

func (p *panels) layOut(rest ui.Box) {
	if p.has(lessonSlot) {
		p.show(lessonSlot, rest.CutTop(p.height(lessonSlot, rest.W, ui.HeaderRow+rest.H*0.36)))
	}
	right := rest.CutRight(math.Round(ui.Clamp(p.Size.X*0.23, 256, 380)))
	if p.has(timelineSlot) {
		p.show(timelineSlot, rest.CutBottom(ui.Clamp(math.Round(rest.H*0.17), 104, 150)))
	}
	rows := ui.Clamp(math.Floor(rest.H*0.32/packetRow), 1, 8)
	if p.Capture != nil && p.Capture.Written() {
		rows = min(rows, math.Ceil(float64(len(p.View.Data)+1)/5))
	}
	p.show(packetSlot, rest.CutBottom(ui.HeaderRow+rows*packetRow+6))
	p.show(stageSlot, rest)
	if p.has(summarySlot) {
		p.show(summarySlot, right.CutBottom(right.H-p.height(fieldsSlot, right.W, math.Round(right.H*0.52))))
	}
	p.show(fieldsSlot, right)
}
