package window

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
)

const (
	// The room that the panels need side by side. A smaller window shows them
	// shrunk, down to leastZoom, and below that one at a time, as on a phone.
	minWidth  = 1024
	minHeight = 640
	leastZoom = 0.85
)

// layOut runs every panel for one frame.
func (w *window) layOut(whole ui.Box) {
	w.serveHost()
	if w.tabs[w.Tab] == nil {
		maps.DeleteFunc(w.tabs, func(t *workspace.Tab, _ *panels) bool { return !slices.Contains(w.Tabs, t) })
		w.tabs[w.Tab] = newPanels(&w.frame)
	}
	p, rest := w.tabs[w.Tab], whole
	if w.toolbar(rest.CutTop(w.HeaderHeight() + 4)); w.Key("F2") {
		p.showText(!w.editingText || w.Focused() != textID)
	}
	if p.guesses != w.Guesses {
		p.guesses, p.pane, w.editingText = w.Guesses, textSlot, true
	}
	if captured(w.Tab) && w.Key("/") {
		p.chosen[controlsSlot], p.pane, w.editingText = "Packets", controlsSlot, false
		w.Edit("filter", w.Options.Filter, true)
	}
	status := rest.CutBottom(statusRow)
	w.errorBar(&rest)
	switch {
	case w.maximised != noSlot && p.has(w.maximised):
		p.show(w.maximised, rest)
	case w.Roomy:
		p.stack(rest)
	default:
		p.tile(rest)
	}
	w.handleKeys()
	w.Above()
	if w.dialog != nil {
		w.pasteKey()
	}
	w.showDialog(whole)
	w.status(status)
}

// showText shows the schema's text with the keyboard in it, or puts it away.
func (p *panels) showText(on bool) {
	if p.editingText = on; !on {
		p.pane, p.maximised = controlsSlot, noSlot
		return
	}
	p.pane, p.maximised = textSlot, noSlot
	p.do(workspace.StartSchema{})
	_, k := p.in(textSlot)
	p.of(k).(*editorPanel).focus()
}

// cut takes a slot's pane off one side of an area, at the size that the user has dragged it to.
func (p *panels) cut(s slot, area *ui.Box, side ui.Side, preferred float64) ui.Box {
	_, k := p.in(s)
	return p.Split(k.name, &p.splits[s], area, side, math.Round(preferred))
}

// A placed is a slot and its area. All are cut before any is shown, so that their edges get a press first.
type placed struct {
	slot slot
	area ui.Box
}

func (p *panels) showAll(list []placed) {
	for _, each := range list {
		p.show(each.slot, each.area)
	}
}

// tile shows all the panels: controls on the left, figures on the right.
func (p *panels) tile(rest ui.Box) {
	var list []placed
	place := func(s slot, area *ui.Box, side ui.Side, preferred float64) {
		if p.has(s) {
			list = append(list, placed{s, p.cut(s, area, side, preferred)})
		}
	}
	if p.editingText {
		place(textSlot, &rest, ui.Left, ui.Clamp(p.Size.X*0.36, 360, 720))
	} else {
		width := 264.0
		if p.Capture != nil && p.Lesson == nil {
			width = ui.Clamp(p.Size.X*0.29, 300, 460)
		}
		column := p.cut(controlsSlot, &rest, ui.Left, width)
		top := column.CutTop(p.height(setupSlot, column.W, column.H))
		list = append(list, placed{setupSlot, top}, placed{controlsSlot, column})
	}
	if p.has(lessonSlot) {
		place(lessonSlot, &rest, ui.Top, p.height(lessonSlot, rest.W, p.HeaderHeight()+rest.H*0.36))
	}
	right := p.cut(fieldsSlot, &rest, ui.Right, ui.Clamp(p.Size.X*0.23, 256, 380))
	place(timelineSlot, &rest, ui.Bottom, ui.Clamp(rest.H*0.17, 104, 150))
	rows := ui.Clamp(math.Floor(rest.H*0.32/packetRow), 1, 8)
	if p.Capture != nil && p.Capture.Written() {
		rows = min(rows, math.Ceil(float64(len(p.View.Data)+1)/5))
	}
	height := p.HeaderHeight() + rows*packetRow + 6
	if s := p.Doc.Schema; p.Capture != nil && s != nil && s.Over() != nil { // for the path
		height += p.RowHeight() + 3
	}
	place(packetSlot, &rest, ui.Bottom, height)
	share := 0.52
	if p.Recognized() { // its trees are deep, and the doctor has little to say
		share = 0.75
	}
	place(summarySlot, &right, ui.Bottom, right.H-p.height(fieldsSlot, right.W, right.H*share))
	p.showAll(append(list, placed{stageSlot, rest}, placed{fieldsSlot, right}))
}

// stack shows a lesson, the stage and one other panel, with a bar that chooses which.
func (p *panels) stack(rest ui.Box) {
	var list []placed
	wide := rest.W > rest.H
	bar := rest.CutBottom(p.HeaderHeight())
	p.paneBar(bar)
	if p.has(lessonSlot) && wide {
		list = append(list, placed{lessonSlot, rest.CutLeft(math.Round(rest.W * 0.45))})
	} else if p.has(lessonSlot) {
		list = append(list, placed{lessonSlot, rest.CutTop(math.Round(p.height(lessonSlot, rest.W, rest.H*0.44)))})
	}
	switch shown := p.pane != noSlot && p.has(p.pane); {
	case !shown:
	case wide && !p.has(lessonSlot):
		list = append(list, placed{p.pane, rest.CutLeft(math.Round(rest.W / 2))})
	case rest.H < 340: // too low for both
		p.showAll(append(list, placed{p.pane, rest}))
		return
	default:
		list = append(list, placed{p.pane, rest.CutBottom(math.Round(rest.H * 0.48))})
	}
	p.showAll(append(list, placed{stageSlot, rest}))
}

func (p *panels) paneBar(bar ui.Box) {
	p.Clip(bar)
	p.Fill(bar, ui.Raised)
	slots := slices.DeleteFunc([]slot{setupSlot, controlsSlot, packetSlot, fieldsSlot, summarySlot, timelineSlot, textSlot}, func(s slot) bool { return !p.has(s) })
	for i, s := range slots {
		_, k := p.in(s)
		label := cmp.Or(k.tab, k.label)
		if s == controlsSlot {
			label = "Controls"
		}
		width := bar.W / float64(len(slots)-i)
		if !p.ButtonAt(bar.CutLeft(math.Round(max(width, p.Measure(ui.Body, label)+8))), ui.Button{Label: label, Tab: true, On: p.pane == s}) {
			continue
		} else if s == textSlot {
			p.do(workspace.StartSchema{})
		}
		if p.pane == s {
			s = noSlot
		}
		p.pane = s
	}
}
