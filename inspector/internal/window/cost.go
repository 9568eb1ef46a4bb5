package window

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/workspace"
	"bitlens/scenes/replication"
)

// cost shows the figures of the whole run, which are those that `measure` prints.
func (g *game) cost(b box) {
	title, rest := g.panel("cost", b)
	m := g.Motion
	pinned, before := m.Pinned()
	if g.chipRight(&title, chip{label: "Pin", hint: "Keep this layout, and compare the next ones with it on the same motion.", on: pinned != nil}) {
		g.Pin(pinned == nil)
	}
	g.write(&title, strong, ink, "Cost")
	r := m.Report()
	if r == nil || r.Ticks == 0 {
		return
	}
	if whole := m.Time(m.Info.Frames - 1); r.Seconds < whole {
		g.text(title, body, muted, fmt.Sprintf("of %.0f s so far", r.Seconds))
	} else {
		g.text(title, body, muted, "over "+describe.Number(math.Round(r.Seconds*100)/100)+" s")
	}
	g.flow("cost", &g.scrolls.cost, rest, func(area *box) {
		g.headline(area, r, before)
		g.sizes(area, r)
		g.findings(area, r)
		g.fieldBits(area, r)
	})
}

func bandwidth(kbps float64) string {
	if kbps >= 1000 {
		return describe.Number(kbps/1000) + " Mbit/s"
	}
	return describe.Number(kbps) + " kbit/s"
}

func (g *game) headline(area *box, r, pinned *replication.Report) {
	row, captions := area.cutTop(24), area.cutTop(15)
	half := math.Round(row.w * 0.54)
	g.explain(row, "Bandwidth to one client, with 28 bytes of IP and UDP a packet; and the furthest that the encoding puts any entity from its true place.")
	g.text(row.cutLeft(half), heading, ink, bandwidth(r.Kbps))
	g.text(row, heading, ink, describe.Number(r.Error.Max))
	g.text(captions.cutLeft(half), small, muted, "to each client")
	caption, tint := g.fitting(small, captions.w, "worst encoding error", "encoding error"), muted
	for _, f := range r.Findings {
		if f.Kind == "axis-not-sent" {
			caption, tint = "error, without "+f.Field, warning
		}
	}
	g.text(captions, small, tint, caption)
	if pinned != nil {
		row := area.cutTop(18)
		g.text(row.cutLeft(half), body, pinnedColour, bandwidth(pinned.Kbps)+" pinned")
		g.text(row, body, pinnedColour, describe.Number(pinned.Error.Max))
	}
	area.cutTop(4)
	g.figure(area, "typical error", describe.Number(r.Error.RMS), "The root mean square of the error, over every entity in every packet.")
	g.figure(area, "worst on screen", describe.Number(r.Shown.Max), "The worst error that a player sees, after the send rate, the link and smoothing.")
	g.figure(area, "bytes a packet", describe.Number(float64(r.PayloadBytes)/float64(max(1, r.Packets))), "The mean payload, without IP and UDP.")
	if r.Players > 1 {
		g.figure(area, fmt.Sprintf("server, to %d players", r.Players), bandwidth(r.ServerKbps), "What the server sends in all.")
	}
	if r.Lost > 0 {
		g.figure(area, "packets lost", fmt.Sprintf("%s of %s", describe.Thousands(r.Lost), describe.Thousands(r.Packets)), "")
	}
}

func (g *game) figure(area *box, label, value, hint string) {
	row := area.cutTop(body.lineHeight())
	g.explain(row, hint)
	row.cutRight(g.textRight(row, body, ink, value) + 6)
	g.text(row, body, muted, label)
}

func (g *game) subtitle(area *box, text string) {
	area.cutTop(6)
	g.text(area.cutTop(16), small, faint, text)
}

func (g *game) bar(area *box, label string, share float64, tint colour, value string) (row box) {
	row = area.cutTop(16)
	b := row
	g.text(b.cutLeft(66), small, ink, label)
	g.textRight(b.cutRight(48), small, ink, value)
	g.fill(box{b.x, b.y + 4, max(1, math.Round(b.w*share)), 8}, tint)
	return row
}

func (g *game) sizes(area *box, r *replication.Report) {
	g.subtitle(area, "BYTES FOR THE SAME STATE, EACH TICK")
	most := float64(max(r.PayloadBytes, r.FloatBytes, r.JSONBytes, 1))
	size := func(label string, bytes int64, tint colour) {
		g.bar(area, label, float64(bytes)/most, tint, describe.Number(float64(bytes)/float64(r.Ticks)))
	}
	size("this layout", r.PayloadBytes, receivedColour)
	size("as floats", r.FloatBytes, faint)
	size("as JSON", r.JSONBytes, faint)
}

func (g *game) findings(area *box, r *replication.Report) {
	if len(r.Findings) > 0 {
		g.subtitle(area, "FINDINGS")
	}
	for _, f := range workspace.Alike(r.Findings) {
		row := area.cutTop(22)
		if fix := workspace.FixText(f); fix != "" && g.chipRight(&row, chip{label: "Fix", hint: "Apply " + fix, disabled: g.Motion.Measuring()}) {
			g.Mend(f)
		} else if fix != "" {
			g.spot("fix "+f.Kind, g.spots["Fix"])
		}
		g.write(&row, strong, warning, strings.ReplaceAll(f.Kind, "-", " "))
		g.text(row, body, muted, g.fitting(body, row.w, f.Field, describe.Count(strings.Count(f.Field, ",")+1, "field"), ""))
		first, _, _ := strings.Cut(f.Message, "\n")
		top := *area
		g.paragraph(area, small, muted, first)
		g.explain(top.cutTop(area.y-top.y), strings.ReplaceAll(f.Message, "\n", ". "))
	}
	for _, note := range slices.Concat(g.Motion.Info.Notes, r.Notes) {
		area.cutTop(4)
		g.paragraph(area, small, muted, note)
	}
}

func (g *game) fieldBits(area *box, r *replication.Report) {
	g.subtitle(area, "BITS OF EACH FIELD, EACH TICK")
	var most int64
	for _, measured := range r.Fields {
		most = max(most, measured.Bits)
	}
	for _, measured := range r.Fields {
		if measured.Bits == 0 {
			continue
		}
		f, _ := g.Doc.Schema.Find(measured.Name) // nil for padding
		row := g.bar(area, measured.Name, float64(measured.Bits)/float64(most), fieldColour(f), describe.Number(float64(measured.Bits)/float64(r.Ticks)))
		if g.hovering(row) {
			g.hint = fmt.Sprintf("%s is %.0f%% of the payload. Its worst error is %s.",
				measured.Name, float64(measured.Bits)/8/float64(r.PayloadBytes)*100, describe.Number(measured.Error.Max))
		}
		if f != nil && g.clicked(row) {
			g.SelectField(f)
		}
	}
}
