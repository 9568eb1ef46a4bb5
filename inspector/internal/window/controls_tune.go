package window

import (
	"fmt"
	"math"
	"slices"

	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/workspace"
	"bitlens/scenes/tune"
)

func (g *game) tuneControls() {
	t := &g.Tuning
	goals := []string{"fewest bytes", "least error"}
	goal := slider{id: "max error", label: "max error", hint: "The largest position error to accept.", value: t.MaxError, lo: 0.001, hi: 20, log: true}
	current, limit := goals[0], &t.MaxError
	if t.ByBandwidth {
		goal = slider{id: "max kbps", label: "max kbit/s", hint: "The most bandwidth to spend on one client.", value: t.MaxKbps, lo: 1, hi: 10000, log: true}
		current, limit = goals[1], &t.MaxKbps
	}
	if picked, ok := g.dropdown("find", "What to search for, within the limit below.", current, goals); ok {
		t.ByBandwidth = picked == goals[1]
	}
	if v, ok := g.sliderRow(goal); ok {
		*limit = v
	}
	if !t.KeepBounds {
		headroom := slider{id: "headroom", label: "headroom %", hint: "Bounds are fitted to the motion, plus this much.", value: t.Headroom, hi: 100, whole: true}
		if v, ok := g.sliderRow(headroom); ok {
			t.Headroom = v
		}
	}
	g.row(-1)
	if g.checkbox("keep", "keep the bounds as they are", "Bounds often come from the level, not from one recording.", t.KeepBounds) {
		t.KeepBounds = !t.KeepBounds
	}
	if t.Busy() && g.button("Cancel", "Stop, and keep what has been found.") {
		t.Cancel()
	} else if !t.Busy() && g.button("Search", "Search bits, bounds and thresholds, and check each answer by a real run.") {
		g.Tune()
	}
	g.gap(2)
	switch found := t.Found(); {
	case found != nil && found.Result != nil:
		g.tuneResult(found)
	case found != nil && found.Err != nil:
		g.note(warning, found.Err.Error())
	case t.Busy():
		g.note(muted, "Searching...")
	default:
		g.note(muted, "The search plots error against bandwidth here. A click on a point applies that layout.")
	}
}

func (g *game) tuneResult(found *workspace.Search) {
	r := found.Result
	if !r.Met {
		g.note(warning, "The limit cannot be met. This is the best that is possible.")
	}
	number := describe.Number
	g.note(muted, fmt.Sprintf("was   %s kbit/s, error %s", number(r.Before.Kbps), number(r.Before.Error.Max)))
	g.note(good, fmt.Sprintf("found %s kbit/s, error %s", number(r.Kbps), number(r.Error)))
	g.row(-1)
	if g.SearchIsStale() {
		g.note(warning, "The schema has changed since. Search again to apply a result.")
	} else if g.button("Apply", "Make the layout that was found the current one.") {
		g.Adopt(r.Point)
	}
	g.ctx.SetGridLayout(nil, []int{190})
	g.frontier(g.cell(), found)
}

// frontier plots each layout that no other beats on both error and bandwidth.
func (g *game) frontier(b box, found *workspace.Search) {
	g.fill(b, background)
	g.spot("frontier", b)
	points := slices.Concat(found.Frontier, []tune.Point{found.Result.Point})
	var now tune.Point
	if report := g.Motion.Report(); report != nil {
		now = tune.Point{Error: report.Error.Max, Kbps: report.Kbps}
	}
	lo, hi := point{math.Inf(1), math.Inf(1)}, point{}
	for _, p := range slices.Concat(points, []tune.Point{now}) {
		if p.Error > 0 {
			lo, hi = point{min(lo.x, p.Error), min(lo.y, p.Kbps)}, point{max(hi.x, p.Error), max(hi.y, p.Kbps)}
		}
	}
	if !(lo.x <= hi.x) {
		return
	}
	b = b.inset(4, 2)
	top, bottom := b.cutTop(15), b.cutBottom(15)
	g.write(&top, small, muted, "kbit/s")
	g.ring(point{top.right() - 34, top.centre().y}, 5, 1.5, ink)
	g.textRight(top, small, muted, "now")
	axis := b.cutLeft(30)
	g.text(axis.cutTop(14), small, faint, describe.Number(hi.y))
	g.text(axis.cutBottom(14), small, faint, describe.Number(lo.y))
	bottom.cutLeft(30)
	g.text(bottom, small, faint, describe.Number(lo.x))
	g.textCentred(bottom, small, muted, "worst error")
	g.textRight(bottom, small, faint, describe.Number(hi.x))
	g.outline(b, 1, rule)
	b = b.inset(8, 8)
	place := func(p tune.Point) point {
		return point{b.x + b.w*math.Log(max(p.Error, lo.x)/lo.x)/math.Log(hi.x/lo.x+1e-9), b.bottom() - b.h*clamp((p.Kbps-lo.y)/(hi.y-lo.y+1e-9), 0, 1)}
	}
	nearest := 0
	for i, p := range points {
		tint := accent
		if i == len(points)-1 {
			tint = good
		} else if i > 0 {
			g.line(place(points[i-1]), place(p), 1, accent.alpha(0.5))
		}
		g.disc(place(p), 3, tint)
		if g.spots[fmt.Sprint("point ", i)] = around(place(p), 3); place(p).sub(g.in.at).length() <= place(points[nearest]).sub(g.in.at).length() {
			nearest = i
		}
	}
	g.ring(place(now), 6, 1.5, ink)
	p := points[nearest]
	if target := around(place(p), 10); g.clicked(target) {
		g.Adopt(p)
	} else if g.hovering(target) {
		g.disc(place(p), 5, ink)
		g.hint = fmt.Sprintf("Error %s at %s kbit/s. Click to apply.", describe.Number(p.Error), describe.Number(p.Kbps))
	}
}
