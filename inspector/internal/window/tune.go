package window

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/simulate"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
	"bitlens/scenes/tune"
)

type tunePanel struct {
	*frame
	// byBandwidth asks for the least error within maxKbps, not the fewest bytes within maxError.
	byBandwidth, keepBounds, redesign bool
	maxError, maxKbps, headroom       float64
	maxAngles                         map[string]float64 // by field; 0 leaves it alone
	keptOut                           map[string]bool    // the changes of a redesign that are unticked
	scroll                            ui.Scroll
	started                           time.Time
}

func init() {
	register(func(f *frame) panel {
		return &tunePanel{frame: f, maxError: 0.5, maxKbps: 16, headroom: 10, maxAngles: map[string]float64{}, keptOut: map[string]bool{}}
	}, kind{
		name: "tune", label: "Tune", hint: "Search for a cheaper layout.", slot: controlsSlot, order: 3, applies: simulated,
	})
}

func (p *tunePanel) show(_, body ui.Box) { p.ScrollForm("tune", &p.scroll, body, p.fill) }

func (p *tunePanel) goal() workspace.Search {
	goal := workspace.Search{MaxError: map[string]float64{"": p.maxError}, Headroom: p.headroom}
	if p.byBandwidth {
		goal.MaxError, goal.MaxKbps = map[string]float64{}, p.maxKbps
	}
	for _, name := range p.angles() {
		if p.maxAngles[name] > 0 {
			goal.MaxError[name] = p.maxAngles[name]
		}
	}
	if p.redesign {
		goal.Redesign, goal.Keep = true, slices.Sorted(maps.Keys(p.keptOut))
	} else if p.keepBounds {
		goal.Keep = []string{"range"}
	}
	return goal
}

func (p *tunePanel) search() {
	p.started = time.Now()
	p.do(p.goal())
}

func (p *tunePanel) fill(form *ui.Form) {
	t := &p.Motion.Search
	goals := []string{"fewest bytes", "least error", "a redesign"}
	goal := ui.Slider{ID: "max error", Label: "max error", Hint: "The largest position error to accept.", Value: p.maxError, Lo: 0.001, Hi: 20, Log: true}
	current, limit := goals[0], &p.maxError
	if p.byBandwidth {
		goal = ui.Slider{ID: "max kbps", Label: "max kbit/s", Hint: "The most bandwidth to spend on one client.", Value: p.maxKbps, Lo: 1, Hi: 10000, Log: true}
		current, limit = goals[1], &p.maxKbps
	} else if p.redesign {
		current = goals[2]
	}
	if picked, ok := form.Dropdown("find", "What to search for, within the limit below.", current, goals); ok {
		p.byBandwidth, p.redesign = picked == goals[1], picked == goals[2]
	}
	*limit, _ = form.Slider(goal)
	for _, name := range p.angles() {
		p.maxAngles[name], _ = form.Slider(ui.Slider{
			ID: "max " + name, Label: name + " °", Hint: "The largest error of " + name + " to accept, in degrees. 0 leaves the field as it is.",
			Value: p.maxAngles[name], Hi: 45, Log: true,
		})
	}
	if !p.keepBounds && !p.redesign {
		p.headroom, _ = form.Slider(ui.Slider{ID: "headroom", Label: "headroom", Hint: "Bounds are fitted to the motion, plus this many percent. At 0 the error is fitted to it too.", Value: p.headroom, Hi: 100, Whole: true})
	}
	form.Row(-1)
	if !p.redesign && form.Checkbox("keep", "keep the bounds as they are", "Bounds often come from the level, not from one recording.", p.keepBounds) {
		p.keepBounds = !p.keepBounds
	}
	if t.Busy() && form.Button(ui.Button{Label: "Cancel", Hint: "Stop, and keep what has been found."}) {
		p.do(workspace.CancelSearch{})
	} else if !t.Busy() && form.Button(ui.Button{Label: "Search", Primary: true, Hint: "Search bits, bounds and thresholds, and check each answer by a real run."}) {
		p.search()
	}
	form.Space(2)
	switch found := t.Found(); {
	case found != nil && found.Result != nil:
		p.result(form, found)
	case found != nil && found.Err != nil:
		form.Note(ui.Warning, found.Err.Error())
	case t.Busy():
		form.Note(ui.Muted, fmt.Sprintf("Searching, for %.0f s so far...", time.Since(p.started).Seconds()))
	default:
		form.Note(ui.Muted, "The search plots error against bandwidth here. A click on a point applies that layout.")
	}
}

func (p *tunePanel) result(form *ui.Form, found *simulate.Found) {
	r := found.Result
	if !r.Met {
		form.Note(ui.Warning, "The limit cannot be met. This is the best that is possible.")
	}
	form.Note(ui.Muted, fmt.Sprintf("Was %s kbit/s, error %s", describe.Number(r.Before.Kbps), describe.Number(r.Before.Error.Max)))
	form.Note(ui.Good, fmt.Sprintf("Found %s kbit/s, error %s", describe.Number(r.Kbps), describe.Number(r.Error)))
	form.Row(-1)
	if changed := p.Motion.Stale(); changed != "" {
		form.Note(ui.Warning, "Stale: the "+changed+" has changed since. Search again to apply a result.")
	} else if form.Button(ui.Button{Label: "Apply", Hint: "Make the layout that was found the current one."}) {
		p.do(workspace.Adopt(r.Point))
	}
	if r.Ladder != nil {
		p.changes(form, r)
	}
	p.frontier(form.Space(190), found)
	for _, note := range r.Notes {
		form.Note(ui.Muted, note)
	}
}

// frontier plots each layout that no other beats on both error and bandwidth.
func (p *tunePanel) frontier(b ui.Box, found *simulate.Found) {
	p.Round(b, ui.Black)
	p.Name("frontier", b)
	points := slices.Concat(found.Frontier, []tune.Point{found.Result.Point})
	var now tune.Point
	if report := p.Motion.Report(); report != nil {
		now = tune.Point{Error: report.Error.Max, Kbps: report.Kbps}
	}
	lo, hi := ui.Pt(math.Inf(1), math.Inf(1)), ui.Point{}
	for _, pt := range slices.Concat(points, []tune.Point{now}) {
		if pt.Error > 0 {
			lo, hi = ui.Pt(min(lo.X, pt.Error), min(lo.Y, pt.Kbps)), ui.Pt(max(hi.X, pt.Error), max(hi.Y, pt.Kbps))
		}
	}
	if !(lo.X <= hi.X) {
		return
	}
	b = b.Inset(4, 2)
	top, bottom := b.CutTop(15), b.CutBottom(15)
	p.Write(&top, ui.Small, ui.Muted, "kbit/s")
	p.Ring(ui.Pt(top.Right()-34, top.Centre().Y), 5, 1.5, ui.Ink)
	p.TextRight(top, ui.Small, ui.Muted, "now")
	axis := b.CutLeft(30)
	p.Text(axis.CutTop(14), ui.Small, ui.Faint, describe.Number(hi.Y))
	p.Text(axis.CutBottom(14), ui.Small, ui.Faint, describe.Number(lo.Y))
	bottom.CutLeft(30)
	p.Text(bottom, ui.Small, ui.Faint, describe.Number(lo.X))
	p.TextCentred(bottom, ui.Small, ui.Muted, "worst error")
	p.TextRight(bottom, ui.Small, ui.Faint, describe.Number(hi.X))
	p.Outline(b, 1, ui.Rule)
	b = b.Inset(8, 8)
	place := func(pt tune.Point) ui.Point {
		return ui.Pt(b.X+b.W*math.Log(max(pt.Error, lo.X)/lo.X)/math.Log(hi.X/lo.X+1e-9), b.Bottom()-b.H*ui.Clamp((pt.Kbps-lo.Y)/(hi.Y-lo.Y+1e-9), 0, 1))
	}
	nearest := 0
	for i, pt := range points {
		tint := ui.Accent
		if i == len(points)-1 {
			tint = ui.Good
		} else if i > 0 {
			p.Line(place(points[i-1]), place(pt), 1, ui.Accent.Alpha(0.5))
		}
		p.Disc(place(pt), 3, tint)
		if p.Places[fmt.Sprint("point ", i)] = ui.Around(place(pt), 3); place(pt).Sub(p.In.At).Length() <= place(points[nearest]).Sub(p.In.At).Length() {
			nearest = i
		}
	}
	p.Ring(place(now), 6, 1.5, ui.Ink)
	pt := points[nearest]
	if target := ui.Around(place(pt), 10); p.Clicked(target) {
		p.do(workspace.Adopt(pt))
	} else if p.Hovering(target) {
		p.Disc(place(pt), 5, ui.Ink)
		p.Hint = fmt.Sprintf("Error %s at %s kbit/s. Click to apply.", describe.Number(pt.Error), describe.Number(pt.Kbps))
	}
}

// angles names the fields that hold a heading or a whole rotation.
func (p *tunePanel) angles() (names []string) {
	for _, f := range p.Doc.Schema.Fields {
		if f.Role == "heading" || f.Shape == schema.Rotation {
			names = append(names, p.Doc.Schema.ShortName(f))
		}
	}
	return names
}
