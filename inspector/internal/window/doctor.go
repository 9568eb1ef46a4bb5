package window

import (
	"fmt"
	"strings"

	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/flow"
)

func (g *game) doctor(b box) {
	title, rest := g.panel("doctor", b)
	c := g.Capture
	if g.World != nil && g.chipRight(&title, chip{label: "Tune on this", hint: "Take this flow's motion as a trace, and try other layouts on it."}) {
		g.TuneOnCapture()
	}
	g.text(title, strong, ink, "Doctor")
	g.flow("doctor", &g.scrolls.doctor, rest, func(area *box) {
		if g.Doc.Schema == nil {
			g.paragraph(area, body, muted, "With a schema, the doctor says why packets do not fit it.")
		} else {
			g.tally(area)
			g.suggestions(area)
		}
		if err := c.ReplayErr(); err != nil {
			g.paragraph(area, small, warning, err.Error())
		}
		loading := c.Loading()
		if len(loading.Notes) > 0 || loading.Err != nil {
			g.subtitle(area, "HOW THE INPUT WAS READ")
		}
		if loading.Err != nil {
			g.paragraph(area, small, warning, loading.Err.Error())
		}
		for _, note := range loading.Notes {
			g.paragraph(area, small, muted, note)
		}
		for _, format := range g.OtherReadings() {
			if row := area.cutTop(24); g.chip(&row, chip{label: "Read as " + format, hint: "Read the same text another way."}) {
				g.ReadAs(format)
			}
		}
	})
}

func (g *game) tally(area *box) {
	t, tint := g.Capture.Tally(), good
	if t.With[flow.Failed] > 0 {
		tint = warning
	} else if t.With[flow.Fits] < t.Matched {
		tint = ink
	}
	g.text(area.cutTop(24), heading, tint, fmt.Sprintf("%s of %s fit", describe.Thousands(t.With[flow.Fits]), describe.Thousands(t.Matched)))
	if t.Matched < g.Capture.Rows() {
		g.paragraph(area, small, muted, "so far; the rest are being checked")
	}
	if t.With[flow.LeftOver] > 0 {
		g.paragraph(area, small, muted, describe.Thousands(t.With[flow.LeftOver])+" read without an error, but with bytes left over")
	}
	if g.Doc.Schema.Seq != nil {
		s := t.Sequence
		g.paragraph(area, small, muted, fmt.Sprintf("By %s: %d lost, %d reordered, %d duplicated", g.Doc.Schema.Seq.Name, s.Lost, s.Reordered, s.Duplicated))
	}
	area.cutTop(6)
}

func (g *game) suggestions(area *box) {
	d := g.Capture.Diagnosis()
	switch {
	case !g.Capture.Diagnosable():
	case d == nil:
		g.paragraph(area, body, muted, "Trying the usual mistakes...")
	case len(d.Suggestions) == 0:
		g.paragraph(area, body, muted, d.Verdict)
		if d.Packets < g.Capture.Rows() {
			g.paragraph(area, small, faint, fmt.Sprintf("The doctor looked at the first %d.", d.Packets))
		}
	default:
		for i, s := range d.Suggestions {
			row := area.cutTop(24)
			if g.chipRight(&row, chip{label: "Apply", hint: "Make this change. Undo takes it back.", primary: i == 0}) {
				g.Follow(s)
			}
			g.spots[fmt.Sprint("Apply ", i+1)] = g.spots["Apply"]
			change := strings.TrimSpace(strings.NewReplacer("--set ", "", "--", "").Replace(strings.Join(s.Flags, " ")))
			g.explain(row, change)
			g.text(row, strong, ink, change)
			g.paragraph(area, small, muted, s.Reason)
			area.cutTop(6)
		}
	}
}
