package window

import (
	"fmt"
	"math"
	"slices"

	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
	"bitlens/scenes/replication"
)

type timelinePanel struct {
	*frame
}

func init() {
	register(func(f *frame) panel { return &timelinePanel{frame: f} }, kind{
		name: "timeline", tab: "Time", slot: timelineSlot, applies: func(t *workspace.Tab) bool { return t.Stage != workspace.StepByStep },
	})
}

var speeds = []float64{1, 0.25, 0.05, 4}

func (p *timelinePanel) show(title, rest ui.Box) {
	p.playButtons(&title)
	if p.Motion != nil {
		p.runPlots(title, rest.Inset(ui.Pad, 2))
	} else {
		p.capturePlot(title, rest.Inset(ui.Pad, 2))
	}
}

func (p *timelinePanel) playButtons(row *ui.Box) {
	play := ui.Button{Label: "Pause", Hint: "Play or pause. (Space)"}
	if !p.Playing {
		play.Label, play.On = "Play", true
	}
	if p.ButtonAt(row.CutLeft(52), play) {
		p.do(workspace.TogglePlay{})
	}
	row.CutLeft(3)
	if p.Button(row, ui.Button{Label: "‹ Back", Quiet: true, Hint: "One packet back. (Left, or comma)"}) {
		p.do(workspace.Step(-1))
	}
	if p.Button(row, ui.Button{Label: "Step ›", Quiet: true, Hint: "One packet on. (Right, or full stop)"}) {
		p.do(workspace.Step(1))
	}
	if p.Button(row, ui.Button{Label: fmt.Sprintf("%g×", p.Speed), Quiet: true, Hint: "The speed of play. Click to change it."}) {
		p.do(workspace.SetSpeed(speeds[(slices.Index(speeds, p.Speed)+1)%len(speeds)]))
	}
	row.CutLeft(6)
}

var causes = []struct {
	name string
	tint ui.Colour
	of   func(replication.Causes) float64
}{
	{"quantization", blue, func(c replication.Causes) float64 { return c.Quantization }},
	{"threshold", yellow, func(c replication.Causes) float64 { return c.Threshold }},
	{"clamping", ui.Warning, func(c replication.Causes) float64 { return c.Clamping }},
	{"rate and delay", ui.RGB(0x8d94a1), func(c replication.Causes) float64 { return c.Delay }},
	{"loss", violet, func(c replication.Causes) float64 { return c.Loss }},
	{"reckoning", pear, func(c replication.Causes) float64 { return c.DeadReckoning }},
	{"budget", pink, func(c replication.Causes) float64 { return c.Budget }},
	{"radius", mint, func(c replication.Causes) float64 { return c.Relevance }},
}

// runPlots shows the whole run: mean error by its cause, and bandwidth.
func (p *timelinePanel) runPlots(title, b ui.Box) {
	m := p.Motion
	if p.ButtonRight(&title, ui.Button{Label: "Worst moment", Hint: "Go to where an entity is drawn furthest from its true place. (W)"}) {
		p.do(workspace.SeekWorst{})
	}
	end := max(m.Time(m.Info.Frames-1), 1e-9)
	title.CutLeft(max(80, p.Text(title, ui.Body, ui.Ink, fmt.Sprintf("%.2f s of %s", m.Time(m.Frame()), describe.Number(end)))+6))
	plots := b
	plots.CutLeft(axisWidth)
	p.Places["scrub"] = plots
	if p.Dragged("scrub", plots.Inset(-4, 0)) {
		if frame := m.FrameAt((p.In.At.X - plots.X) / plots.W * end); frame != m.Frame() || p.Playing {
			p.do(workspace.Seek(frame))
		}
	}
	r := m.Report()
	if r == nil || len(r.Series) == 0 {
		return
	}
	columns := summarize(r.Series, end, plots.W, r.Seconds/float64(r.Ticks))
	errors := b.CutTop(math.Round(b.H * 0.58))
	legend := errors.CutTop(14)
	p.Write(&legend, ui.Small, ui.Ink, p.Fitting(ui.Small, legend.W-370, "mean error on screen, from", "error from"))
	for _, cause := range causes {
		if cause.of(r.Causes) > 0 && legend.W > p.Measure(ui.Small, cause.name)+11 {
			p.Swatch(&legend, cause.tint, cause.name)
		}
	}
	if label := p.Fitting(ui.Small, title.W-11, "lost packet", "lost", ""); r.Lost > 0 && label != "" {
		p.Swatch(&title, ui.Warning, label)
	}
	b.CutTop(5)
	var worst, busiest float64
	for i, c := range columns {
		if worst = max(worst, c.error); i > 0 || len(columns) == 1 { // the first tick sends everything, and would flatten the rest
			busiest = max(busiest, c.kbps)
		}
	}
	p.axis(&errors, 0, worst, "")
	p.axis(&b, 0, busiest, "kbit/s")
	for _, c := range columns {
		x, y := plots.X+c.X, errors.Bottom()
		for _, cause := range causes {
			h := cause.of(c.causes) / max(worst, 1e-12) * errors.H
			y -= h
			p.Fill(ui.Rect(x, y, c.width, h), cause.tint.Alpha(0.85))
		}
		h := min(1, c.kbps/max(busiest, 1e-12)) * b.H
		p.Fill(ui.Rect(x, b.Bottom()-h, c.width, h), receivedColour.Alpha(0.45))
		if c.lost {
			p.Fill(ui.Rect(x, b.Y, max(1, c.width), b.H), ui.Warning)
		}
	}
	x := math.Round(plots.X + m.Time(m.Frame())/end*plots.W)
	p.Fill(ui.Rect(x, errors.Y, 1, errors.H), ui.Ink)
	p.Fill(ui.Rect(x, b.Y, 1, b.H), ui.Ink)
	p.Tip(plots, "The error above, and the bandwidth below, with a red bar for a lost packet. Drag to move through the run.")
}

// A column is the ticks that fall on one strip of a plot.
type column struct {
	X, width    float64
	causes      replication.Causes // of its worst tick
	error, kbps float64
	lost        bool
}

func summarize(series []replication.Sample, end, width, tick float64) (columns []column) {
	for _, s := range series {
		x := math.Floor(s.Time/end*width/2) * 2
		if n := len(columns); n == 0 || columns[n-1].X != x {
			if n > 0 {
				columns[n-1].width = x - columns[n-1].X
			}
			columns = append(columns, column{X: x, width: ui.Clamp(width-x, 0, max(2, tick/end*width))})
		}
		c := &columns[len(columns)-1]
		if total := s.Causes.Sum(); total >= c.error {
			c.error, c.causes = total, s.Causes
		}
		c.kbps, c.lost = max(c.kbps, float64(s.WireBytes)*8/1000/tick), c.lost || s.Lost > 0
	}
	return columns
}

// capturePlot shows the selected field along the flow. A click goes to the nearest point's packet.
func (p *timelinePanel) capturePlot(title, b ui.Box) {
	if p.World != nil && p.ButtonRight(&title, ui.Button{Label: "Largest jump", Hint: "Go to the packet that moves an entity furthest. (W)"}) {
		p.do(workspace.SeekWorst{})
	}
	plot := p.Capture.Plot()
	if plot == nil {
		return
	}
	p.Text(b.CutTop(14), ui.Small, ui.Ink, p.Fitting(ui.Small, b.W, plot.Title+", over time. Select any field to plot it.", plot.Title))
	if len(plot.Points) == 0 {
		p.Notice(b, ui.Muted, "No packet of this flow has it.")
		return
	}
	first := plot.Points[0]
	lo, hi := ui.Pt(first.Time, first.Value), ui.Pt(first.Time, first.Value)
	for _, pt := range plot.Points {
		lo, hi = ui.Pt(min(lo.X, pt.Time), min(lo.Y, pt.Value)), ui.Pt(max(hi.X, pt.Time), max(hi.Y, pt.Value))
	}
	if lo.Y == hi.Y { // a constant runs through the middle
		lo.Y, hi.Y = lo.Y-1, hi.Y+1
	}
	now := p.Capture.Now()
	p.Text(title, ui.Body, ui.Ink, p.Fitting(ui.Body, title.W, fmt.Sprintf("%.2f s of %s", now, describe.Number(max(now, hi.X))), fmt.Sprintf("%.1f s", now), ""))
	b.CutBottom(3)
	p.axis(&b, lo.Y, hi.Y, "")
	p.Places["scrub"] = b
	place := func(time, value float64) ui.Point {
		return ui.Pt(b.X+(time-lo.X)/max(hi.X-lo.X, 1e-9)*(b.W-2), b.Bottom()-3-(value-lo.Y)/max(hi.Y-lo.Y, 1e-300)*(b.H-6))
	}
	tint, nearest, reach := fieldColour(p.SelectedField()), 0, math.Inf(1)
	if p.SelectedField() == nil {
		tint = ui.Accent
	}
	from := place(first.Time, first.Value)
	for _, pt := range plot.Points {
		to := place(pt.Time, pt.Value)
		if p.Line(from, to, 1.5, tint); len(plot.Points) < 300 {
			p.Disc(to, 1.5, tint)
		}
		// Height counts for little, so a click anywhere scrubs, and one near a spike finds it.
		if d := math.Abs(to.X-p.In.At.X) + math.Abs(to.Y-p.In.At.Y)/4; d < reach {
			nearest, reach = pt.Index, d
		}
		from = to
	}
	p.Fill(ui.Rect(math.Round(place(now, 0).X), b.Y, 1, b.H), ui.Ink)
	if p.Dragged("scrub", b.Inset(-4, -4)) && (nearest != p.Capture.Index() || p.Playing) {
		p.do(workspace.Seek(nearest))
	}
}
