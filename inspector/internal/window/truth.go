package window

import (
	"fmt"
	"math"
	"path/filepath"

	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/truth"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/view"
	"bitlens/inspector/internal/workspace"
)

// A truthPanel says how far a capture's positions are from the game's own log.
type truthPanel struct {
	*frame
	scroll ui.Scroll
}

func init() {
	logged := func(t *workspace.Tab) bool { return captured(t) && t.Capture.Audit.Log != nil }
	create, hint := func(f *frame) panel { return &truthPanel{frame: f} }, "The decoded positions against the game's own log."
	// With a log it comes first, so that it is the one on show.
	register(create,
		kind{name: "truth", label: "Truth", hint: hint, slot: summarySlot, order: -1, applies: logged},
		kind{name: "truth", label: "Truth", hint: hint, slot: summarySlot, order: 9, applies: func(t *workspace.Tab) bool { return captured(t) && !logged(t) }})
}

func (p *truthPanel) show(title, rest ui.Box) {
	audit := &p.Capture.Audit
	if audit.Log != nil && p.ButtonRight(&title, ui.Button{Label: "Remove", Quiet: true, Hint: "Stop comparing with this log."}) {
		p.do(workspace.UseAsTruth{})
	}
	p.Flow("truth", &p.scroll, rest, func(area *ui.Box) {
		if audit.Log == nil {
			p.offerLogs(area)
			return
		}
		switch found := audit.Findings(); {
		case found.TruthErr != nil:
			p.Paragraph(area, ui.Body, ui.Warning, found.TruthErr.Error())
		case found.Truth == nil:
			p.Paragraph(area, ui.Body, ui.Muted, "Finding the clock offset...")
		default:
			p.comparison(area, found.Truth)
		}
	})
}

func (p *truthPanel) offerLogs(area *ui.Box) {
	p.Paragraph(area, ui.Body, ui.Muted, "If the game logged its positions during this capture, open that trace too and choose it here. "+
		"Its entities are then drawn as rings beside the decoded ones.")
	for _, t := range p.Tabs {
		if t.Motion == nil || t.IsScene || t.Captured != nil {
			continue
		}
		if p.buttonRow(area, ui.Button{Label: p.Shorten(ui.Body, "Compare with "+filepath.Base(t.Source), area.W-24), Primary: true}) {
			p.do(workspace.UseAsTruth{Tab: t})
		}
	}
}

func (p *truthPanel) comparison(area *ui.Box, c *truth.Comparison) {
	p.Text(area.CutTop(24), ui.Heading, ui.Ink, "at most "+describe.Number(c.Error.Max)+" off")
	p.Paragraph(area, ui.Small, ui.Muted, fmt.Sprintf("99%% within %s; RMS %s", describe.Number(c.Error.P99), describe.Number(c.Error.RMS)))
	area.CutTop(4)
	if c.Error.Max > 0 {
		p.errorPlot(area, c)
	}
	p.Paragraph(area, ui.Small, ui.Muted, "The log is "+filepath.Base(c.Log.Info().Name)+". "+c.String())
}

// errorPlot shows the largest error along the capture. A click goes to the worst message under it.
func (p *truthPanel) errorPlot(area *ui.Box, c *truth.Comparison) {
	p.Text(area.CutTop(14), ui.Small, ui.Ink, "largest error, over time")
	b := area.CutTop(56)
	area.CutTop(8)
	p.axis(&b, 0, c.Error.Max, "")
	first, last := c.Moments[0].Time, c.Moments[len(c.Moments)-1].Time
	place := func(time float64) float64 { return b.X + math.Floor((time-first)/max(last-first, 1e-9)*(b.W-2)/2)*2 }
	p.Places["error plot"] = b
	clicked, worst := p.Clicked(b), truth.Moment{Error: -1}
	x, h := b.X, 0.0
	for _, m := range c.Moments {
		at := place(m.Time)
		if at != x {
			p.Fill(ui.Rect(x, b.Bottom()-h, 2, h), blue)
			x, h = at, 0
		}
		if h = max(h, b.H*m.Error/c.Error.Max); clicked && math.Abs(at-p.In.At.X) < 6 && m.Error > worst.Error {
			worst = m
		}
	}
	p.Fill(ui.Rect(x, b.Bottom()-h, 2, h), blue)
	p.Fill(ui.Rect(ui.Clamp(place(p.Capture.Now()), b.X, b.Right()), b.Y, 1, b.H), ui.Ink)
	if p.Tip(b, "Click to go to the worst message there."); worst.Error >= 0 {
		p.do(workspace.Seek(p.Capture.Audit.MessageAt(worst.Time)))
	}
}

// loggedRings draws the game's logged positions, each with a line to its decoded one.
func (f *frame) loggedRings(proj projection, w *view.World) {
	logged, c := f.Capture.Audit.Logged(f.Capture.Now())
	if logged == nil {
		return
	}
	for e, live := range w.Shown.Live {
		if own, paired := c.Entities[w.Name(e)]; live && paired && logged.Live[own] {
			f.Line(position(proj, w, logged, own), position(proj, w, w.Shown, e), 1, ui.Warning)
		}
	}
	ring := f.Dot(7, 5.5)
	for e, live := range logged.Live {
		if at := position(proj, w, logged, e); live && proj.area.Has(at) {
			f.Sprite(ring, at, trueColour)
		}
	}
}
