package window

import (
	"fmt"
	"math"

	"bitlens/inspector/internal/describe"
	"bitlens/scenes/replication"
)

var speeds = []float64{1, 0.25, 0.05, 4}

func (g *game) timeline(b box) {
	title, rest := g.panel("timeline", b)
	g.transport(&title)
	if g.Motion != nil {
		g.runPlots(title, rest.inset(pad, 2))
	} else {
		g.capturePlot(title, rest.inset(pad, 2))
	}
}

func (g *game) transport(row *box) {
	play := chip{label: "Pause", hint: "Play or pause. (Space)"}
	if !g.Playing {
		play.label, play.on = "Play", true
	}
	if g.chipAt(row.cutLeft(52), play) {
		g.TogglePlay()
	}
	row.cutLeft(3)
	if g.chip(row, chip{label: "‹ Back", hint: "One packet back. (Left, or comma)"}) {
		g.Step(-1)
	}
	if g.chip(row, chip{label: "Step ›", hint: "One packet on. (Right, or full stop)"}) {
		g.Step(1)
	}
	if g.chip(row, chip{label: fmt.Sprintf("%g×", g.Speed), hint: "The speed of play. Click to change it."}) {
		for i, speed := range speeds {
			if speed == g.Speed {
				g.Speed = speeds[(i+1)%len(speeds)]
				break
			}
		}
	}
	row.cutLeft(6)
}

var causes = []struct {
	name string
	tint colour
	of   func(replication.Causes) float64
}{
	{"quantization", blue, func(c replication.Causes) float64 { return c.Quantization }},
	{"threshold", yellow, func(c replication.Causes) float64 { return c.Threshold }},
	{"clamping", warning, func(c replication.Causes) float64 { return c.Clamping }},
	{"rate and delay", rgb(0x8d94a1), func(c replication.Causes) float64 { return c.Delay }},
	{"loss", violet, func(c replication.Causes) float64 { return c.Loss }},
}

const axisWidth = 44

// runPlots shows the whole run: mean error by its cause, and bandwidth.
func (g *game) runPlots(title, b box) {
	m := g.Motion
	if g.chipRight(&title, chip{label: "Worst moment", hint: "Go to where an entity is drawn furthest from its true place. (W)"}) {
		g.SeekWorst()
	}
	end := max(m.Time(m.Info.Frames-1), 1e-9)
	g.text(title, body, ink, fmt.Sprintf("%.2f s of %s", m.Time(m.Frame()), describe.Number(end)))
	plots := b
	plots.cutLeft(axisWidth)
	g.spots["scrub"] = plots
	if g.dragged("scrub", plots.inset(-4, 0)) {
		if frame := m.FrameAt((g.in.at.x - plots.x) / plots.w * end); frame != m.Frame() || g.Playing {
			g.Seek(frame)
		}
	}
	r := m.Report()
	if r == nil || len(r.Series) == 0 {
		return
	}
	columns := summarize(r.Series, end, plots.w, r.Seconds/float64(r.Ticks))
	errors := b.cutTop(math.Round(b.h * 0.6))
	legend := errors.cutTop(14)
	g.write(&legend, small, ink, g.fitting(small, legend.w-370, "mean error on screen, from", "error from"))
	for _, cause := range causes {
		g.key(&legend, cause.tint, cause.name)
	}
	legend = b.cutTop(14)
	g.write(&legend, small, ink, "kbit/s")
	if r.Lost > 0 {
		g.key(&legend, warning, "lost packet")
	}
	var worst, busiest float64
	for i, c := range columns {
		if worst = max(worst, c.error); i > 0 || len(columns) == 1 { // the first tick sends everything, and would flatten the rest
			busiest = max(busiest, c.kbps)
		}
	}
	g.axis(&errors, 0, worst)
	g.axis(&b, 0, busiest)
	for _, c := range columns {
		x, y := plots.x+c.x, errors.bottom()
		for _, cause := range causes {
			h := cause.of(c.causes) / max(worst, 1e-12) * errors.h
			y -= h
			g.fill(box{x, y, c.width, h}, cause.tint.alpha(0.85))
		}
		h := min(1, c.kbps/max(busiest, 1e-12)) * b.h
		g.fill(box{x, b.bottom() - h, c.width, h}, receivedColour.alpha(0.45))
		if c.lost {
			g.fill(box{x, b.y, max(1, c.width), b.h}, warning)
		}
	}
	x := math.Round(plots.x + m.Time(m.Frame())/end*plots.w)
	g.fill(box{x, errors.y, 1, errors.h}, ink)
	g.fill(box{x, b.y, 1, b.h}, ink)
	g.explain(plots, "Drag to move through the run.")
}

// axis takes the left of a plot for its bounds.
func (g *game) axis(plot *box, lo, hi float64) {
	labels := plot.cutLeft(axisWidth)
	labels.cutRight(4)
	number := func(v float64) string {
		return g.fitting(small, labels.w, describe.Number(v), fmt.Sprintf("%.2g", v), fmt.Sprintf("%.0e", v))
	}
	g.textRight(labels.cutTop(10), small, muted, number(hi))
	if labels.h > 12 {
		g.textRight(labels.cutBottom(10), small, faint, number(lo))
	}
	g.fill(box{plot.x, plot.bottom(), plot.w, 1}, rule)
}

// A column is the ticks that fall on one strip of a plot.
type column struct {
	x, width    float64
	causes      replication.Causes // of its worst tick
	error, kbps float64
	lost        bool
}

func summarize(series []replication.Sample, end, width, tick float64) (columns []column) {
	for _, s := range series {
		x := math.Floor(s.Time/end*width/2) * 2
		if n := len(columns); n == 0 || columns[n-1].x != x {
			if n > 0 {
				columns[n-1].width = x - columns[n-1].x
			}
			columns = append(columns, column{x: x, width: clamp(width-x, 0, max(2, tick/end*width))})
		}
		c := &columns[len(columns)-1]
		k := s.Causes
		if total := k.Quantization + k.Threshold + k.Clamping + k.Delay + k.Loss; total >= c.error {
			c.error, c.causes = total, k
		}
		c.kbps, c.lost = max(c.kbps, float64(s.WireBytes)*8/1000/tick), c.lost || s.Lost > 0
	}
	return columns
}

// capturePlot shows the selected field along the flow. A click goes to the nearest point's packet.
func (g *game) capturePlot(title, b box) {
	if g.World != nil && g.chipRight(&title, chip{label: "Largest jump", hint: "Go to the packet that moves an entity furthest. (W)"}) {
		g.SeekWorst()
	}
	plot := g.Capture.Plot()
	if plot == nil {
		return
	}
	g.text(b.cutTop(14), small, ink, g.fitting(small, b.w, plot.Title+", over time. Select any field to plot it.", plot.Title))
	if len(plot.Points) == 0 {
		g.notice(b, muted, "No packet of this flow has it.")
		return
	}
	first := plot.Points[0]
	lo, hi := point{first.Time, first.Value}, point{first.Time, first.Value}
	for _, p := range plot.Points {
		lo, hi = point{min(lo.x, p.Time), min(lo.y, p.Value)}, point{max(hi.x, p.Time), max(hi.y, p.Value)}
	}
	if lo.y == hi.y { // a constant runs through the middle
		lo.y, hi.y = lo.y-1, hi.y+1
	}
	now := g.Capture.Now()
	g.text(title, body, ink, g.fitting(body, title.w, fmt.Sprintf("%.2f s of %s", now, describe.Number(max(now, hi.x))), fmt.Sprintf("%.1f s", now), ""))
	b.cutBottom(3)
	g.axis(&b, lo.y, hi.y)
	g.spots["scrub"] = b
	place := func(time, value float64) point {
		return point{b.x + (time-lo.x)/max(hi.x-lo.x, 1e-9)*(b.w-2), b.bottom() - 3 - (value-lo.y)/max(hi.y-lo.y, 1e-300)*(b.h-6)}
	}
	tint, nearest, reach := fieldColour(g.SelectedField()), 0, math.Inf(1)
	if g.SelectedField() == nil {
		tint = accent
	}
	from := place(first.Time, first.Value)
	for _, p := range plot.Points {
		to := place(p.Time, p.Value)
		if g.line(from, to, 1, tint.alpha(0.8)); len(plot.Points) < 300 {
			g.disc(to, 1.5, tint)
		}
		// Height counts for little, so a click anywhere scrubs, and one near a spike finds it.
		if d := math.Abs(to.x-g.in.at.x) + math.Abs(to.y-g.in.at.y)/4; d < reach {
			nearest, reach = p.Index, d
		}
		from = to
	}
	g.fill(box{math.Round(place(now, 0).x), b.y, 1, b.h}, ink)
	if g.dragged("scrub", b.inset(-4, -4)) && (nearest != g.Capture.Index() || g.Playing) {
		g.Seek(nearest)
	}
}
