package window

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/browse"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
)

func init() {
	register(func(f *frame) panel { return &listPanel{frame: f} }, kind{
		name: "list", label: "Packets", hint: "Every packet of the capture.", slot: controlsSlot, applies: captured,
	})
}

type listPanel struct {
	*frame
	scroll   ui.Scroll
	followed int // the row last scrolled to
	row      browse.Row
}

const listRow = 18

var fitMarks = [...]struct {
	word, hint string
	tint       ui.Colour
}{
	flow.Unchecked:  {"", "", ui.Faint},
	flow.Fits:       {"ok", "The schema reads this packet to its end.", ui.Good},
	flow.LeftOver:   {"extra", "Whole bytes are left after the last field.", receivedColour},
	flow.NoBaseline: {"base", "It holds differences from a packet that is not in the capture.", receivedColour},
	flow.Cut:        {"cut", "The capture kept only the start of this packet.", receivedColour},
	flow.Failed:     {"FAIL", "The schema cannot read this packet.", ui.Warning},
}

func (p *listPanel) choose(form *ui.Form) {
	flows, current := append([]string{"all"}, p.Capture.FlowNames()...), strconv.Itoa(p.Options.Flow)
	if p.Options.Flow < len(flows) {
		current = flows[p.Options.Flow]
	}
	if picked, ok := form.Dropdown("flow", "One direction of one conversation.", current, flows); ok {
		p.do(workspace.Set{"flow": strconv.Itoa(slices.Index(flows, picked))})
	}
	const hint = "An expression over the fields, and n, time, len, src, dst, transport. For example: id == 3 && x > 50. (/)"
	if text, ok := form.TextBox("filter", hint, p.Options.Filter, "len > 20 && seq < 100"); ok {
		p.do(workspace.Set{"filter": text})
		if _, err := schema.NewFilter(p.Doc.Schema, text); err != nil && text != "" {
			p.Edit("filter", text, false) // to be corrected, not typed again
		}
	}
	if p.Capture.Err != nil {
		form.Note(ui.Warning, "Not in use. "+p.Capture.Err.Error())
	}
	if counts := p.Capture.Counts(); p.Doc.Schema == nil || counts.With[flow.Fits] == counts.Matched {
		return
	}
	form.Row(-1, -1)
	if form.Button(ui.Button{Label: "‹ Failure", Hint: "The previous packet that does not fit. (Shift+N)"}) {
		p.do(workspace.SeekFailure(-1))
	}
	if form.Button(ui.Button{Label: "Failure ›", Hint: "The next packet that does not fit. (N)"}) {
		p.do(workspace.SeekFailure(1))
	}
}

func (p *listPanel) show(_, column ui.Box) {
	b, top := p.Capture, column.Inset(ui.Pad, 6)
	p.Form("list", &top, p.choose)
	column.CutTop(top.Y + 6 - column.Y)
	p.listFooter(column.CutBottom(p.RowHeight() + 2))

	wide := column.W > 280
	number := max(26, p.Measure(ui.Small, strconv.Itoa(b.Len()))+6)
	columns := func(row ui.Box, tint, fit ui.Colour, cells ...string) {
		row = row.Inset(4, 0)
		p.TextRight(row.CutLeft(number), ui.Small, tint, cells[0])
		if wide {
			p.TextRight(row.CutLeft(44), ui.Small, tint, cells[1])
			p.TextRight(row.CutLeft(28), ui.Small, tint, cells[2])
		}
		p.TextRight(row.CutLeft(34), ui.Small, tint, cells[3])
		row.CutLeft(8)
		row.CutRight(p.TextRight(row, ui.Small, fit, cells[5]) + 4)
		p.Text(row, ui.Small, tint, cells[4])
	}
	header := column.CutTop(listRow)
	p.Fill(header, ui.Raised)
	header.CutRight(ui.ScrollbarWidth)
	columns(header, ui.Muted, ui.Muted, "n", "time", "flow", "bytes", "message", "status")

	if row := b.Row(); row != p.followed {
		p.followed = row
		p.scroll.Reveal(float64(row-1)*listRow, 3*listRow, column.H)
	}
	p.Name("packets", column.Inset(2, 2))
	p.List("packets", &p.scroll, column, b.Rows(), listRow, func(i int, row ui.Box) {
		r := &p.row
		if !b.ReadRow(i, r) {
			return
		}
		if p.ListRow(row, r.Index == b.Index()) {
			p.do(workspace.Seek(r.Index))
		}
		if r.Index == b.Marked {
			p.Fill(ui.Rect(row.X, row.Y, 3, row.H), pinnedColour)
		}
		time, mark := "", fitMarks[r.Fit]
		if r.Timed {
			time = listedTime(r.Time)
		}
		if p.Hovering(row) {
			p.Hint = fmt.Sprintf("%s  %s  %s", r.Flow(), r.Summary, mark.hint)
		}
		columns(row, ui.Ink, mark.tint, strconv.Itoa(r.N), time, strconv.Itoa(r.FlowNumber+1), strconv.Itoa(len(r.Header)+len(r.Data)), r.Summary, mark.word)
	})
}

func (p *listPanel) listFooter(row ui.Box) {
	b := p.Capture
	p.Fill(row, ui.Raised)
	text, loading := describe.Count(b.Len(), "packet"), b.Loading()
	if s := p.Doc.Schema; s != nil && s.Over() != nil {
		text = describe.Count(b.Len(), "message") + " in " + describe.Count(b.Packets(), "packet")
	}
	if b.Rows() != b.Len() {
		text = describe.Thousands(b.Rows()) + " of " + text
	}
	switch {
	case b.Tap() != nil:
		stats := b.Tap().Stats()
		if text += ", live from " + describe.Count(stats.Clients, "client"); stats.Unseen > 0 {
			text += fmt.Sprintf(", %d not shown", stats.Unseen)
		}
	case !loading.Done && loading.Share > 0:
		p.Fill(ui.Rect(row.X, row.Y, row.W*loading.Share, row.H), ui.Accent.Alpha(0.3))
		text += fmt.Sprintf(", loading: %.0f%%", loading.Share*100)
	case !loading.Done:
		text += ", loading"
	case loading.Err != nil:
		text += ", and not the rest"
		p.Tip(row, loading.Err.Error())
	}
	if row = row.Inset(ui.Pad, 0); !loading.Done && b.Rereadable() && p.ButtonRight(&row, ui.Button{Label: "Stop", Hint: "Keep what has been read, and read no more."}) {
		p.do(workspace.StopLoading{})
	}
	p.Text(row, ui.Small, ui.Muted, text)
}

// listedTime writes seconds in the few characters that their column holds.
func listedTime(seconds float64) string {
	if math.Abs(seconds) >= 1e6 {
		return strconv.FormatFloat(seconds, 'e', 1, 64)
	}
	return strconv.FormatFloat(seconds, 'f', ui.Clamp(6-len(strconv.Itoa(int(seconds))), 0, 3), 64)
}
