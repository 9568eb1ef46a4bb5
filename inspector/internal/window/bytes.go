package window

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"bitlens/inspector/internal/breakdown"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
)

// A bytesPanel says where a capture's bytes go: over time, and as a sorted list.
type bytesPanel struct {
	*frame
	scroll ui.Scroll
	by     int // in groupings
	// rows are those of one result and grouping.
	rows   []byteRow
	rowsOf *breakdown.Result
}

func init() {
	register(func(f *frame) panel { return &bytesPanel{frame: f} }, kind{
		name: "bytes", label: "Bytes", hint: "Where the bytes go: by message, field, entity and flow.",
		slot: stageSlot, order: 6, stage: workspace.Bytes, applies: captureStage(workspace.Bytes),
	})
}

type byteRow struct {
	breakdown.Part
	bytes  float64
	remark string
}

func rowsOf[T any](items []T, row func(T) byteRow) (rows []byteRow) {
	for _, item := range items {
		rows = append(rows, row(item))
	}
	return rows
}

var groupings = []struct {
	label string
	rows  func(*breakdown.Result) []byteRow
}{
	{"By message", func(r *breakdown.Result) []byteRow {
		return rowsOf(r.Messages, func(m breakdown.Message) byteRow {
			if m.Count == 0 {
				return byteRow{m.Part, float64(m.Bytes), ""}
			}
			return byteRow{m.Part, float64(m.Bytes), fmt.Sprintf("%s × %s bytes", describe.Thousands(m.Count), describe.Number(float64(m.Bytes)/float64(m.Count)))}
		})
	}},
	{"By field", func(r *breakdown.Result) []byteRow {
		return rowsOf(r.Fields, func(f breakdown.Field) byteRow {
			remarks := map[string]string{breakdown.Always: "always " + f.Value, breakdown.PerEntity: "never changes for an entity"}
			return byteRow{f.Part, float64(f.Bits) / 8, remarks[f.Constant]}
		})
	}},
	{"By entity", func(r *breakdown.Result) []byteRow {
		return rowsOf(r.Entities, func(e breakdown.Entity) byteRow { return byteRow{e.Part, float64(e.Bytes), ""} })
	}},
	{"By flow", func(r *breakdown.Result) []byteRow {
		return rowsOf(r.Flows, func(f breakdown.Flow) byteRow {
			return byteRow{f.Part, float64(f.PayloadBytes), rates(f.Traffic)}
		})
	}},
}

func rates(t breakdown.Traffic) string {
	if t.Kbps == 0 {
		return describe.Count(int(t.WireBytes), "byte")
	}
	return fmt.Sprintf("%s kbit/s, peak %s", describe.Number(t.Kbps), describe.Number(t.PeakKbps))
}

func (p *bytesPanel) show(_, b ui.Box) {
	found := p.Capture.Audit.Findings()
	r := found.Bytes
	if r == nil {
		p.Notice(b, ui.Muted, "Counting the bytes...")
		return
	} else if r.Packets == 0 {
		p.Notice(b, ui.Muted, "There are no packets to count.")
		return
	}
	b = b.Inset(ui.Pad, 4)
	head := b.CutTop(22)
	p.Write(&head, ui.Strong, ui.Ink, rates(r.Traffic))
	share := func(bytes int64) float64 {
		return 100 * float64(max(bytes, 0)) / float64(max(r.WireBytes, r.PayloadBytes))
	}
	p.Text(head, ui.Small, ui.Muted, p.Fitting(ui.Small, head.W, fmt.Sprintf("%.0f%% the game's messages, %.0f%% its transport, %.0f%% network headers",
		share(r.PayloadBytes-r.TransportBytes), share(r.TransportBytes), share(r.WireBytes-r.PayloadBytes)), ""))
	if len(r.Timeline.Series) > 0 && b.H > 190 {
		p.stacked(b.CutTop(math.Round(ui.Clamp(b.H*0.38, 96, 220))), r.Timeline)
	}
	if found.Saving != nil && b.H > 150 {
		text := found.Saving.String()
		note := b.CutBottom(p.TextHeight(ui.Small, text, b.W) + 4)
		note.CutTop(4)
		p.Paragraph(&note, ui.Small, ui.Muted, text)
	}
	tabs := b.CutTop(p.HeaderHeight())
	for i, g := range groupings {
		if p.Button(&tabs, ui.Button{Label: g.label, Quiet: true, On: p.by == i}) {
			p.by, p.rowsOf, p.scroll = i, nil, ui.Scroll{}
		}
	}
	p.TextRight(tabs.Inset(ui.ScrollbarWidth, 0), ui.Small, ui.Faint, p.Fitting(ui.Small, tabs.W-2*ui.Pad, "bytes, and share of the payloads", "bytes", ""))
	if p.rowsOf != r {
		p.rows, p.rowsOf = groupings[p.by].rows(r), r
	}
	p.List("bytes", &p.scroll, b, len(p.rows), p.RowHeight()-2, func(i int, row ui.Box) { p.row(row, i, r) })
}

func (p *bytesPanel) row(b ui.Box, i int, r *breakdown.Result) {
	row, tint := p.rows[i], structureColour
	if p.Places["bytes of "+row.Name] = b; row.Filter != "" {
		p.Tip(b, "Click to list only these packets, and again to list them all.")
		if p.ListRow(b, p.Options.Filter == row.Filter) {
			p.toggleFilter(row.Filter)
		}
	}
	if p.by == 0 {
		tint = seriesColour(r.Timeline, row.Name)
	} else if !strings.HasPrefix(row.Name, "(") {
		tint = blue
	}
	b.CutRight(4)
	p.TextRight(b.CutRight(52), ui.Body, ui.Muted, fmt.Sprintf("%.1f%%", 100*row.bytes/float64(max(1, r.PayloadBytes))))
	p.TextRight(b.CutRight(76), ui.Body, ui.Ink, describe.Thousands(int(math.Round(row.bytes))))
	bar := b.CutRight(math.Round(max(b.W*0.24, b.W-460))).Inset(0, 5)
	bar.W = max(1, bar.W*min(1, row.bytes/max(p.rows[0].bytes, 1)))
	p.Fill(bar, tint)
	b = b.Inset(4, 0)
	name := p.PathEnd(ui.Body, row.Name, b.W)
	p.Write(&b, ui.Body, ui.Ink, name)
	p.TextRight(b, ui.Small, ui.Muted, p.Fitting(ui.Small, b.W, row.remark, ""))
}

// toggleFilter lists only a row's packets, or all again.
func (p *bytesPanel) toggleFilter(filter string) {
	if p.Options.Filter == filter {
		filter = ""
	}
	p.do(workspace.Set{"filter": filter})
}

// seriesColour is a type of message's, in the chart and in the list.
func seriesColour(line breakdown.Timeline, name string) ui.Colour {
	tints := []ui.Colour{blue, orange, mint, yellow, violet, pink}
	i := slices.IndexFunc(line.Series, func(s breakdown.Series) bool { return s.Name == name })
	switch {
	case name == breakdown.Network:
		return ui.Faint.Alpha(0.55)
	case i < 0 || i >= len(tints) || name == breakdown.Others:
		return structureColour
	}
	return tints[i]
}

// stacked draws the rate of each type of message over time. A click on a band
// lists that type's packets, from that moment.
func (p *bytesPanel) stacked(b ui.Box, line breakdown.Timeline) {
	legend := b.CutTop(16)
	p.Write(&legend, ui.Small, ui.Ink, "kbit/s")
	for _, s := range line.Series {
		name := p.Shorten(ui.Small, s.Name, 140)
		if legend.W < p.Measure(ui.Small, name)+16 {
			legend = b.CutTop(14)
			legend.CutLeft(axisWidth)
		}
		p.Swatch(&legend, seriesColour(line, s.Name), name)
	}
	b.CutTop(3)
	steps, top := len(line.Series[0].Kbps), 0.0
	for at := range steps {
		sum := 0.0
		for _, s := range line.Series {
			sum += s.Kbps[at]
		}
		top = max(top, sum)
	}
	times := b.CutBottom(14)
	p.axis(&b, 0, top, "")
	times.CutLeft(axisWidth)
	p.Text(times, ui.Small, ui.Faint, describe.Number(line.Start)+" s")
	p.TextRight(times, ui.Small, ui.Faint, describe.Number(line.Start+float64(steps)*line.Step)+" s")
	p.Places["stacked"] = b
	edge := func(at float64) float64 { return b.X + math.Round(b.W*at/float64(steps)) }
	for at := range steps {
		left, right, y, start := edge(float64(at)), edge(float64(at+1)), b.Bottom(), line.Start+float64(at)*line.Step
		if right-left > 4 {
			right--
		}
		for _, s := range line.Series {
			h := b.H * s.Kbps[at] / top
			y -= h
			band := ui.Rect(left, y, right-left, h)
			if p.Fill(band, seriesColour(line, s.Name)); p.Hovering(band) {
				p.Tip(band, fmt.Sprintf("%s: %s kbit/s at %g s. Click to list its packets from there.", s.Name, describe.Number(s.Kbps[at]), start))
			}
			if p.Clicked(band) {
				p.do(workspace.Set{"filter": s.Filter})
				p.do(workspace.Seek(p.Capture.Audit.MessageAt(start) + 1))
			}
		}
	}
	p.Fill(ui.Rect(ui.Clamp(edge((p.Capture.Now()-line.Start)/line.Step), b.X, b.Right()), b.Y, 1, b.H), ui.Ink)
}
