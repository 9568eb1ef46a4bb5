package window

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/workspace"
)

type packetList struct {
	scroller
	followed int // the row last scrolled to
	row      workspace.Row
}

const (
	listRow     = 18
	listedFlows = 200 // the filter reaches the rest
)

var fitMarks = [...]struct {
	word, hint string
	tint       colour
}{
	flow.Unchecked:  {"", "", faint},
	flow.Fits:       {"ok", "The schema reads this packet to its end.", good},
	flow.LeftOver:   {"extra", "Whole bytes are left after the last field.", receivedColour},
	flow.NoBaseline: {"base", "It holds differences from a packet that is not in the capture.", receivedColour},
	flow.Cut:        {"cut", "The capture kept only the start of this packet.", receivedColour},
	flow.Failed:     {"FAIL", "The schema cannot read this packet.", warning},
}

// packetList fills the column below the tabs.
func (g *game) packetList(column box) {
	b := g.Capture
	g.flowPicker()
	g.row(sliderLabel-uiSpacing, -1)
	g.text(g.cell(), control, ink, "filter")
	cell := g.cell()
	g.explain(cell, `An expression over the fields, and n, time, len, src, dst, transport. For example: id == 3 && x > 50`)
	if text, ok := g.textBox(cell, textBox{id: "filter", value: b.Filter, placeholder: "len > 20 && seq < 100", style: control}); ok {
		if g.SetFilter(text); g.Status.Error {
			g.editor.focus("filter", text) // to be corrected, not typed again
			g.editor.selected = false
		}
	}
	g.row(-1, -1)
	if g.button("< failure", "The previous packet that does not fit. (Shift+N)") {
		g.SeekFailure(-1)
	}
	if g.button("failure >", "The next packet that does not fit. (N)") {
		g.SeekFailure(1)
	}
	g.ctx.SetGridLayout(nil, []int{1})
	column.cutTop(g.cell().y)
	g.fill(column, background)
	g.listFooter(column.cutBottom(20))

	wide := column.w > 280
	number := max(26, g.measure(small, strconv.Itoa(b.Len()))+6)
	columns := func(row box, tint, fit colour, cells ...string) {
		row = row.inset(4, 0)
		g.textRight(row.cutLeft(number), small, tint, cells[0])
		if wide {
			g.textRight(row.cutLeft(54), small, tint, cells[1])
			g.textRight(row.cutLeft(30), small, tint, cells[2])
		}
		g.textRight(row.cutLeft(36), small, tint, cells[3])
		row.cutLeft(8)
		g.textRight(row.cutRight(34), small, fit, cells[5])
		g.text(row, small, tint, cells[4])
	}
	header := column.cutTop(listRow)
	g.fill(header, raised)
	header.cutRight(scrollbarWidth)
	columns(header, muted, muted, "n", "time", "flow", "bytes", "summary", "status")

	if row := b.Row(); row != g.list.followed {
		g.list.followed = row
		g.list.reveal(float64(row-1)*listRow, 3*listRow, column.h)
	}
	g.spot("packets", column.inset(2, 2))
	g.rows("packets", &g.list.scroller, column, b.Rows(), listRow, func(i int, row box) {
		r := &g.list.row
		if !b.ReadRow(i, r) {
			return
		}
		if g.listRow(row, r.Index == b.Index()) {
			g.Seek(r.Index)
		}
		if r.Index == b.Marked {
			g.fill(box{row.x, row.y, 3, row.h}, pinnedColour)
		}
		time, mark := "", fitMarks[r.Fit]
		if r.Packet.Timed {
			time = listedTime(r.Packet.Time)
		}
		if g.hovering(row) {
			g.hint = fmt.Sprintf("%s  %s  %s", r.Packet.Flow(), r.Summary, mark.hint)
		}
		columns(row, ink, mark.tint, strconv.Itoa(r.Packet.N), time, strconv.Itoa(r.FlowNumber+1), strconv.Itoa(len(r.Header)+len(r.Data)), r.Summary, mark.word)
	})
}

func (g *game) flowPicker() {
	b := g.Capture
	if flows := b.FlowCount(); flows != len(g.dock.flows)-1 && len(g.dock.flows) <= listedFlows || g.dock.flowsOf != b {
		g.dock.flows, g.dock.flowsOf = []string{"all"}, b
		for i, f := range b.Flows()[:min(flows, listedFlows)] {
			g.dock.flows = append(g.dock.flows, fmt.Sprintf("%d: %s", i+1, f.Flow))
		}
	}
	flows := g.dock.flows
	if picked, ok := g.dropdown("flow", "One direction of one conversation.", flows[min(b.Flow+1, len(flows)-1)], flows); ok {
		g.SetFlow(slices.Index(flows, picked) - 1)
	}
}

func (g *game) listFooter(row box) {
	b := g.Capture
	g.fill(row, raised)
	text, loading := describe.Count(b.Len(), "packet"), b.Loading()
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
		g.fill(box{row.x, row.y, row.w * loading.Share, row.h}, accent.alpha(0.3))
		text += fmt.Sprintf(", loading: %.0f%%", loading.Share*100)
	case !loading.Done:
		text += ", loading"
	case loading.Err != nil:
		text += ", then damage"
		g.explain(row, loading.Err.Error())
	}
	g.text(row.inset(pad, 0), small, muted, text)
}

// listedTime writes seconds in the few characters that their column holds.
func listedTime(seconds float64) string {
	if math.Abs(seconds) >= 1e6 {
		return strconv.FormatFloat(seconds, 'e', 1, 64)
	}
	return strconv.FormatFloat(seconds, 'f', clamp(6-len(strconv.Itoa(int(seconds))), 0, 3), 64)
}
