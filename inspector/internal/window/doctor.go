package window

import (
	"fmt"
	"strings"

	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/document"
	"bitlens/inspector/internal/english"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
)

type doctorPanel struct {
	*frame
	scroll ui.Scroll
}

func init() {
	register(func(f *frame) panel { return &doctorPanel{frame: f} }, kind{name: "doctor", label: "Doctor", slot: summarySlot, applies: captured})
}

func (p *doctorPanel) show(title, rest ui.Box) {
	c := p.Capture
	if p.World != nil && p.ButtonRight(&title, ui.Button{Label: "Tune on this", Hint: "Take this flow's motion as a trace, and try other layouts on it."}) {
		p.do(workspace.TuneOnCapture{})
	}
	p.Flow("doctor", &p.scroll, rest, func(area *ui.Box) {
		p.protocol(area)
		p.offerGuess(area)
		if p.Doc.Schema == nil {
			p.Paragraph(area, ui.Body, ui.Muted, "With a schema, the doctor says why packets do not fit it.")
		} else {
			p.counts(area)
			p.suggestions(area)
		}
		if err := c.ReplayErr(); err != nil {
			p.Paragraph(area, ui.Small, ui.Warning, err.Error())
		}
		loading := c.Loading()
		if len(loading.Notes) > 0 || loading.Err != nil {
			p.subtitle(area, "HOW THE INPUT WAS READ")
		}
		if loading.Err != nil {
			p.Paragraph(area, ui.Small, ui.Warning, loading.Err.Error())
		}
		for _, note := range loading.Notes {
			p.Paragraph(area, ui.Small, ui.Muted, note)
		}
		for _, format := range c.OtherFormats() {
			if p.buttonRow(area, ui.Button{Label: "Read as " + format, Hint: "Read the same text another way."}) {
				p.do(workspace.Set{"input": format})
			}
		}
	})
}

func (p *doctorPanel) counts(area *ui.Box) {
	t, tint := p.Capture.Counts(), ui.Good
	switch {
	case t.Matched == 0:
		tint = ui.Muted
	case t.With[flow.Failed] > 0:
		tint = ui.Warning
	case t.With[flow.Fits] < t.Matched:
		tint = ui.Ink
	}
	p.Text(area.CutTop(24), ui.Heading, tint, fmt.Sprintf("%s of %s fit", describe.Thousands(t.With[flow.Fits]), describe.Thousands(t.Matched)))
	if t.Matched < p.Capture.Rows() {
		p.Paragraph(area, ui.Small, ui.Muted, "so far; the rest are being checked")
	}
	if t.With[flow.LeftOver] > 0 {
		p.Paragraph(area, ui.Small, ui.Muted, describe.Thousands(t.With[flow.LeftOver])+" read without an error, but with bytes left over")
	}
	if p.Doc.Schema.Seq != nil {
		p.Paragraph(area, ui.Small, ui.Muted, "By "+p.Doc.Schema.Seq.Name+": "+t.Sequence.String())
	}
	area.CutTop(6)
}

func (p *doctorPanel) suggestions(area *ui.Box) {
	d := p.Capture.Diagnosis()
	switch {
	case !p.Capture.Diagnosable():
	case d == nil:
		p.Paragraph(area, ui.Body, ui.Muted, "Trying the usual mistakes...")
	case len(d.Suggestions) == 0:
		p.Paragraph(area, ui.Body, ui.Muted, d.Verdict)
		if d.Packets < p.Capture.Rows() {
			p.Paragraph(area, ui.Small, ui.Faint, fmt.Sprintf("The doctor looked at the first %d.", d.Packets))
		}
	default:
		for i, s := range d.Suggestions {
			row := area.CutTop(p.RowHeight() + 3)
			if p.ButtonRight(&row, ui.Button{Label: "Apply", Hint: "Make this change. Undo takes it back.", Primary: i == 0}) {
				p.do(workspace.Repair(s))
			}
			p.Places[fmt.Sprint("Apply ", i+1)] = p.Places["Apply"]
			change := strings.TrimSpace(strings.NewReplacer("--set ", "", "--", "").Replace(strings.Join(s.Flags, " ")))
			p.Tip(row, change)
			p.Text(row, ui.Strong, ui.Ink, change)
			p.Paragraph(area, ui.Small, ui.Muted, s.Reason)
			area.CutTop(6)
		}
	}
}

// protocol says what the capture was recognised as, and offers that if another schema is in use.
func (p *doctorPanel) protocol(area *ui.Box) {
	found := p.Protocol()
	counts := p.Capture.Counts()
	if found == nil || p.Doc.Schema != nil && !p.Recognized() && (found.Name == "" || counts.With[flow.Fits] == counts.Matched) {
		return
	}
	for s := p.Doc.Schema; s != nil && !p.Recognized(); s = s.Over() {
		if s.Name == found.Name {
			return
		}
	}
	p.Paragraph(area, ui.Body, ui.Accent, english.Capital(found.String())+".")
	if found.Name != "" && !p.Recognized() && p.buttonRow(area, ui.Button{Label: "Read as " + found.Name, Hint: "Undo brings back the schema in use."}) {
		p.do(workspace.Open(flow.Auto))
	}
	area.CutTop(4)
}

// offerGuess is for packets that have no layout, or none that fits any of them.
func (p *doctorPanel) offerGuess(area *ui.Box) {
	s, counts := p.Doc.Schema, p.Capture.Counts()
	none := s == nil || document.IsBare(s)
	if !p.View.Present || p.Capture.Scanning() && !p.Capture.Live() || !none && (counts.With[flow.Fits] > 0 || p.Lesson != nil) {
		return
	}
	guess := ui.Button{Label: "Guess a layout", Hint: "Draft a schema from the packets of the flow on show. Undo takes it back.", Primary: none, Disabled: p.Task.Name != ""}
	if p.buttonRow(area, guess) {
		p.do(workspace.GuessLayout{})
	}
}
