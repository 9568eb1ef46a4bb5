package window

import (
	"cmp"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"bitlens/inspector/internal/document"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
)

func init() {
	register(func(f *frame) panel {
		return &editorPanel{frame: f, area: ui.TextArea{Colour: colourYAML, Complete: document.Complete}}
	}, kind{name: "editor", tab: "Text", slot: textSlot})
}

// editorPanel is the schema's text. Each key that changes it is decoded at once.
type editorPanel struct {
	*frame
	area   ui.TextArea
	text   string // as the area and the document last agreed
	line   int    // of the caret, when a field was last selected by it
	field  string // the selection, when the caret last followed it
	faults ui.Scroll
}

const (
	textID = "schema text"
	// typingPause is the silence that ends a step of undo.
	typingPause = 700 * time.Millisecond
)

func (p *editorPanel) focus() { p.Focus(textID, &p.area) }

func (p *editorPanel) show(title, body ui.Box) {
	// As runes, so that bytes which are not UTF-8 do not pass for an edit.
	if text := string([]rune(p.Doc.Typed())); text != p.text { // a slider, an undo or the file has changed it
		first := p.text == ""
		p.text = text
		if p.area.SetText(text); first {
			p.area.GoTo(1, 1)
		}
		p.line = p.area.CaretLine()
	}
	p.Write(&title, ui.Strong, ui.Ink, filepath.Base(cmp.Or(p.Doc.Name(), "No schema")))
	if p.Doc.Unsaved() {
		p.Text(title, ui.Small, receivedColour, "not saved")
	}
	p.showFaults(&body)
	p.followSelection()
	p.TextArea(textID, body, &p.area)
	if text := p.area.String(); text != p.text {
		p.text, p.typedAt = text, time.Now()
		p.do(workspace.Type(text))
	} else if line := p.area.CaretLine(); line != p.line && p.Doc.Broken == nil && p.Doc.Schema != nil {
		if f := p.Doc.FieldAt(line); f != nil {
			p.field = f.Path
			p.do(workspace.SelectField{Field: f})
		}
		p.line = line
	}
}

// followSelection lights the line of a field that was selected elsewhere, and goes there.
func (p *editorPanel) followSelection() {
	p.area.Lit = 0
	if f := p.SelectedField(); f != nil && p.Doc.Broken == nil && p.Doc.Owns(f) {
		if p.area.Lit = f.Line; f.Path != p.field && p.typedAt.Before(time.Now().Add(-typingPause)) {
			p.area.GoTo(f.Line, math.MaxInt32)
			p.line = f.Line
		}
	}
	p.field = p.Selection.Field
}

// showFaults takes the foot of the panel for the errors, which are also underlined.
func (p *editorPanel) showFaults(body *ui.Box) {
	p.area.Faults = p.area.Faults[:0]
	height := 8 + ui.Small.LineHeight()
	for _, e := range p.Doc.Faults() {
		note := "Line " + strings.TrimPrefix(e.Error(), e.File+":")
		p.area.Faults = append(p.area.Faults, ui.Fault{Line: e.Line, Column: e.Column, Note: note})
		height += p.TextHeight(ui.Body, note, body.W-3*ui.Pad)
	}
	if len(p.area.Faults) == 0 {
		return
	}
	b, outer := body.CutBottom(min(height, math.Round(body.H/3))), p.Area
	p.Fill(b, ui.Warning.Alpha(0.12))
	p.Flow("faults", &p.faults, b, func(area *ui.Box) {
		for _, fault := range p.area.Faults {
			row := *area
			if p.Paragraph(area, ui.Body, ui.Warning, fault.Note); p.Clicked(row.CutTop(area.Y - row.Y)) {
				p.area.GoTo(fault.Line, fault.Column)
				p.focus()
			}
		}
		if p.Doc.Schema != nil {
			p.Paragraph(area, ui.Small, ui.Muted, "The last good layout is still running.")
		}
	})
	p.Clip(outer)
}

var (
	yamlToken   = regexp.MustCompile(`((?:^|\s)#.*)|([A-Za-z_]\w*):(?:\s|$)|("[^"]*"|'[^']*')|(\b\d[\w.]*|\btrue\b|\bfalse\b)|([{}\[\],]|^\s*- )`)
	yamlColours = []ui.Colour{ui.Faint, blue, mint, receivedColour, ui.Faint} // of its groups
)

func colourYAML(line []rune) []ui.Colour {
	text, colours := string(line), slices.Repeat([]ui.Colour{ui.Ink}, len(line))
	at, done := 0, 0 // the same place, in characters and in bytes
	for _, m := range yamlToken.FindAllStringSubmatchIndex(text, -1) {
		for group, colour := range yamlColours {
			if from, to := m[2*group+2], m[2*group+3]; from >= 0 {
				at += utf8.RuneCountInString(text[done:from])
				for range text[from:to] {
					colours[at] = colour
					at++
				}
				done = to
			}
		}
	}
	return colours
}
