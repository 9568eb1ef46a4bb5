package window

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/simulate"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
	"bitlens/scenes/replication"
)

type costPanel struct {
	*frame
	scroll ui.Scroll
}

func init() {
	register(func(f *frame) panel { return &costPanel{frame: f} }, kind{name: "cost", label: "Cost", slot: summarySlot, applies: simulated})
}

// show gives the figures of the whole run, which are those that `measure` prints.
func (p *costPanel) show(title, rest ui.Box) {
	m := p.Motion
	pinned, before := m.Pinned()
	if p.ButtonRight(&title, ui.Button{Label: "Pin", Hint: "Keep this layout, and compare the next ones with it on the same motion.", On: pinned != nil}) {
		p.do(workspace.Pin(pinned == nil))
	}
	r := m.Report()
	if r == nil || r.Ticks == 0 {
		return
	}
	if whole := m.Time(m.Info.Frames - 1); r.Seconds < whole {
		p.Text(title, ui.Body, ui.Muted, fmt.Sprintf("of %.0f s so far", r.Seconds))
	} else {
		p.Text(title, ui.Body, ui.Muted, "over "+describe.Number(math.Round(r.Seconds*100)/100)+" s")
	}
	p.Flow("cost", &p.scroll, rest, func(area *ui.Box) {
		p.headline(area, r, before)
		p.sizes(area, r)
		p.findings(area, r)
		p.fieldBits(area, r)
	})
}

func bandwidth(kbps float64) string {
	if kbps >= 1000 {
		return describe.Number(kbps/1000) + " Mbit/s"
	}
	return describe.Number(kbps) + " kbit/s"
}

func (p *costPanel) headline(area *ui.Box, r, pinned *replication.Report) {
	row, captions := area.CutTop(24), area.CutTop(15)
	half := math.Round(row.W * 0.54)
	p.Tip(row, "Bandwidth to one client, with 28 bytes of IP and UDP a packet; and the furthest that the encoding puts any entity from its true place.")
	p.Text(row.CutLeft(half), ui.Heading, ui.Ink, bandwidth(r.Kbps))
	p.Text(row, ui.Heading, ui.Ink, describe.Number(r.Error.Max))
	p.Text(captions.CutLeft(half), ui.Small, ui.Muted, "to each client")
	caption, tint := p.Fitting(ui.Small, captions.W, "worst encoding error", "encoding error"), ui.Muted
	for _, f := range r.Findings {
		if f.Kind == "axis-not-sent" {
			caption, tint = "error, without "+f.Field, ui.Warning
		}
	}
	p.Text(captions, ui.Small, tint, caption)
	if pinned != nil {
		row := area.CutTop(18)
		p.Text(row.CutLeft(half), ui.Body, pinnedColour, bandwidth(pinned.Kbps)+" pinned")
		p.Text(row, ui.Body, pinnedColour, describe.Number(pinned.Error.Max))
	}
	if c := p.Captured; c != nil {
		row := area.CutTop(18)
		p.Tip(row, "What the flow that this motion came from really cost, with every message in it.")
		if p.Text(row, ui.Body, pinnedColour, bandwidth(c.Kbps)+" as captured"); c.Unresolved > 0 {
			p.Paragraph(area, ui.Small, ui.Warning, describe.Count(c.Unresolved, "record")+" had no baseline in the capture. Their entities are left out meanwhile.")
		}
	}
	area.CutTop(4)
	p.figure(area, "typical error", describe.Number(r.Error.RMS), "The root mean square of the error, over every entity in every packet.")
	p.figure(area, "worst on screen", describe.Number(r.Shown.Max), "The worst error that a player sees, after the send rate, the link and smoothing.")
	p.figure(area, "bytes a packet", describe.Number(float64(r.PayloadBytes)/float64(max(1, r.Packets))), "The mean payload, without IP and UDP.")
	if r.Players > 1 {
		p.figure(area, fmt.Sprintf("server, to %d players", r.Players), bandwidth(r.ServerKbps), "What the server sends in all.")
	}
	if r.Lost > 0 {
		p.figure(area, "packets lost", fmt.Sprintf("%s of %s", describe.Thousands(r.Lost), describe.Thousands(r.Packets)), "")
	}
}

func (p *costPanel) figure(area *ui.Box, label, value, hint string) {
	row := area.CutTop(ui.Body.LineHeight())
	p.Tip(row, hint)
	row.CutRight(p.TextRight(row, ui.Body, ui.Ink, value) + 6)
	p.Text(row, ui.Body, ui.Muted, label)
}

func (p *costPanel) bar(area *ui.Box, label string, share float64, tint ui.Colour, value string) (row ui.Box) {
	row = area.CutTop(16)
	b := row
	p.Text(b.CutLeft(66), ui.Small, ui.Ink, label)
	p.TextRight(b.CutRight(48), ui.Small, ui.Ink, value)
	p.Fill(ui.Rect(b.X, b.Y+4, max(1, math.Round(b.W*share)), 8), tint)
	return row
}

func (p *costPanel) sizes(area *ui.Box, r *replication.Report) {
	p.subtitle(area, "BYTES FOR THE SAME STATE, EACH TICK")
	most := float64(max(r.PayloadBytes, r.FloatBytes, r.JSONBytes, 1))
	size := func(label string, bytes int64, tint ui.Colour) {
		p.bar(area, label, float64(bytes)/most, tint, describe.Number(float64(bytes)/float64(r.Ticks)))
	}
	size("this layout", r.PayloadBytes, receivedColour)
	size("as floats", r.FloatBytes, ui.Faint)
	size("as JSON", r.JSONBytes, ui.Faint)
}

func (p *costPanel) findings(area *ui.Box, r *replication.Report) {
	if len(r.Findings) > 0 {
		p.subtitle(area, "FINDINGS")
	}
	for _, f := range simulate.Alike(r.Findings) {
		row := area.CutTop(22)
		if fix := simulate.FixText(f); fix != "" && p.ButtonRight(&row, ui.Button{Label: "Fix", Hint: "Apply " + fix, Disabled: p.Motion.Measuring()}) {
			p.do(workspace.Fix(f))
		} else if fix != "" {
			p.Name("fix "+f.Kind, p.Places["Fix"])
		}
		p.Write(&row, ui.Strong, ui.Warning, strings.ReplaceAll(f.Kind, "-", " "))
		p.Text(row, ui.Body, ui.Muted, p.Fitting(ui.Body, row.W, f.Field, describe.Count(strings.Count(f.Field, ",")+1, "field"), ""))
		first, _, _ := strings.Cut(f.Message, "\n")
		top := *area
		p.Paragraph(area, ui.Small, ui.Muted, first)
		p.Tip(top.CutTop(area.Y-top.Y), strings.ReplaceAll(f.Message, "\n", ". "))
	}
	for _, note := range slices.Concat(p.Motion.Info.Notes, r.Notes) {
		area.CutTop(4)
		p.Paragraph(area, ui.Small, ui.Muted, note)
	}
}

func (p *costPanel) fieldBits(area *ui.Box, r *replication.Report) {
	p.subtitle(area, "BITS OF EACH FIELD, EACH TICK")
	var most int64
	for _, measured := range r.Fields {
		most = max(most, measured.Bits)
	}
	for _, measured := range r.Fields {
		if measured.Bits == 0 {
			continue
		}
		f, _ := p.Doc.Schema.Find(measured.Name) // nil for padding
		row := p.bar(area, measured.Name, float64(measured.Bits)/float64(most), fieldColour(f), describe.Number(float64(measured.Bits)/float64(r.Ticks)))
		if p.Hovering(row) {
			p.Hint = fmt.Sprintf("%s is %.0f%% of the payload. Its worst error is %s.",
				measured.Name, float64(measured.Bits)/8/float64(r.PayloadBytes)*100, describe.Number(measured.Error.Max))
		}
		if f != nil && p.Clicked(row) {
			p.do(workspace.SelectField{Field: f})
		}
	}
}
