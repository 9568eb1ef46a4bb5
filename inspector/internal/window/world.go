package window

import (
	"fmt"
	"math"
	"slices"

	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/english"
	"bitlens/inspector/internal/simulate"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/view"
	"bitlens/inspector/internal/workspace"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

func init() {
	pinned := func(t *workspace.Tab) bool { return t.Pinned != nil }
	register(func(f *frame) panel { return &worldPanel{frame: f} },
		kind{name: "world", label: "Side by side", hint: "The true motion beside what a client receives.", slot: stageSlot, buttons: true, stage: workspace.SideBySide, applies: simulated},
		kind{name: "world", label: "World", hint: "The decoded entities, replayed along the capture.", slot: stageSlot, buttons: true, stage: workspace.SideBySide, applies: captureStage(workspace.SideBySide)},
		kind{name: "world", label: "Overlay", hint: "Both in one picture, with a line for each error. (O)", slot: stageSlot, buttons: true, order: 1, stage: workspace.Overlay, applies: simulated},
		kind{name: "world", label: "Pinned", hint: "The pinned layout beside the current one.", slot: stageSlot, buttons: true, order: 2, stage: workspace.Versus, applies: pinned})
}

type worldPanel struct {
	*frame
	camera    camera
	solid     bool   // the entities have been seen to tumble
	loupeArea ui.Box // empty if there is none
}

// A side is one picture of the world.
type side struct {
	world           *view.World
	truth, received bool
	tint            ui.Colour // of the received entities
	caption         string
}

func (p *worldPanel) show(title, rest ui.Box) {
	w := p.World
	if w == nil || p.Capture != nil && w.Max == w.Min && !slices.Contains(w.Shown.Live, true) {
		p.Notice(rest, ui.Muted, p.whyNoWorld())
		return
	}
	if p.ButtonRight(&title, ui.Button{Label: "Fit", Quiet: true, Hint: "Show all the motion. Drag to pan; the wheel zooms. (F)"}) || p.Key("f") {
		p.camera = camera{}
	}
	if p.Motion != nil && p.ButtonRight(&title, ui.Button{Label: "Smooth", Quiet: true, Hint: "Interpolate between packets. The wire stays the same. (I)", On: p.smoothed()}) {
		p.toggleSmoothing()
	}
	if p.Motion != nil {
		p.Toggle(&title, "Loupe", "Magnify the selected entity, with the values that can be sent. (L)", &p.loupe)
	}
	p.Toggle(&title, "Arrows", "Velocity: where each entity would be in a second. (V)", &p.arrows)
	p.Toggle(&title, "Trails", "Where each entity has just been. (T)", &p.trails)
	p.banner(&rest, w)
	if p.loupeArea = p.loupeBox(rest); p.Clicked(p.loupeArea) {
		p.Sayf("The loupe follows the selected entity. Click another in the world to move it.")
	}
	sides := p.sides()
	width := math.Floor(rest.W / float64(len(sides)))
	for i, s := range sides {
		p.side(fmt.Sprint("side ", i), rest.CutLeft(width), s, i > 0)
	}
	if p.loupeArea.W > 0 {
		p.magnify(p.loupeArea, w)
	}
	p.camera.frozen = p.Steerable()
}

// banner warns of an axis that is not sent, or else says what to try.
func (p *worldPanel) banner(rest *ui.Box, w *view.World) {
	text, tint := p.advice(), ui.Accent
	if w.Doubt != "" {
		doubt := english.Capital(w.Doubt)
		b := rest.CutTop(p.TextHeight(ui.Body, doubt, rest.W-2*ui.Pad) + 8)
		p.Fill(b, ui.Warning.Alpha(0.13))
		p.Name("doubt", b)
		p.Paragraph(new(b.Inset(ui.Pad, 4)), ui.Body, ui.Warning, doubt)
	}
	axis, unsent := w.Unsent()
	if unsent {
		text, tint = fmt.Sprintf("This motion uses %s, and the schema does not send it.", axis), ui.Warning
	}
	if text == "" {
		return
	}
	row := rest.CutTop(24)
	p.Fill(row, tint.Alpha(0.13))
	row = row.Inset(ui.Pad, 0)
	if unsent {
		p.axisFix(&row)
	}
	p.TextCentred(row, ui.Body, tint, text)
}

// axisFix offers the fix for an axis that is not sent, where it cannot be missed.
func (p *worldPanel) axisFix(row *ui.Box) {
	if r := p.Motion.Report(); r != nil && !p.Motion.Measuring() {
		i := slices.IndexFunc(r.Findings, func(f replication.Finding) bool { return f.Kind == "axis-not-sent" && len(f.Set) > 0 })
		if i >= 0 && p.ButtonRight(row, ui.Button{Label: "Send it", Hint: "Apply " + simulate.FixText(r.Findings[i]), Primary: true}) {
			p.do(workspace.Fix(r.Findings[i]))
		}
	}
}

// advice says what to try, until the user has tried it.
func (p *worldPanel) advice() string {
	switch {
	case p.Steerable() && p.Lesson == nil:
		return "Steer the selected entity with the arrow keys."
	case p.guiding() && p.Places["first slider"].W == 0:
		return "Pause with Space, then click a bit to flip it."
	case p.guiding():
		return p.Fitting(ui.Body, p.Area.W-2*ui.Pad,
			"The client gets only what fits in the bits. Drag the bits slider down; then pause with Space and click a bit.",
			"Drag the bits slider down. Then pause with Space, and click a bit to flip it.", "Drag the bits slider down.")
	}
	return ""
}

func (p *worldPanel) sides() []side {
	w := p.World
	if p.Motion == nil {
		return []side{{w, false, true, receivedColour, "decoded"}}
	}
	if pinned := p.Motion.PinnedWorld(); p.Stage == workspace.Versus && pinned != nil {
		caption := func(name string, r *replication.Report) string {
			if r == nil {
				return name
			}
			return fmt.Sprintf("%s: %s kbit/s, error %s", name, describe.Number(r.Kbps), describe.Number(r.Error.Max))
		}
		_, before := p.Motion.Pinned()
		return []side{{pinned, true, true, pinnedColour, caption("pinned", before)}, {w, true, true, receivedColour, caption("now", p.Motion.Report())}}
	}
	if p.Stage == workspace.Overlay {
		return []side{{w, true, true, receivedColour, "received"}}
	}
	return []side{{w, true, false, receivedColour, ""}, {w, false, true, receivedColour, "received by the client"}}
}

func (p *worldPanel) side(id string, b ui.Box, s side, divided bool) {
	p.Clip(b)
	if p.Places[id] = b; divided {
		p.Fill(ui.Rect(b.X, b.Y, 1, b.H), ui.Rule)
	}
	p.legend(b.CutTop(22).Inset(ui.Pad, 0), s)
	b.CutLeft(1)
	p.Clip(b)
	w, free := s.world, b
	if covered := p.loupeArea.Within(b); covered.W > 0 && divided { // the motion is fitted beside the loupe
		free.CutLeft(covered.W)
	} else if covered.W > 0 {
		free.CutRight(b.Right() - covered.X)
	}
	proj := p.camera.projection(free, w)
	proj.area, proj.centre = b, proj.world(b.Centre())
	if x, y := w.Fields[0], w.Fields[1]; s.received && x != nil && y != nil && min(x.Step, y.Step)*proj.scale > 16 {
		p.grid(proj, x, 0, 0.16)
		p.grid(proj, y, 1, 0.16)
	}
	p.rangeEdge(proj, w)
	p.radius(proj, w)
	if p.In.Pressed && p.Reachable(b, p.In.PressAt) {
		p.pickEntity(proj, s)
	}
	p.steerCamera(id, proj)
	if p.entities(proj, s); p.Capture != nil {
		p.loggedRings(proj, w)
	}

	length := roundLength(70 / proj.scale)
	bar := ui.Rect(b.X+ui.Pad, b.Bottom()-7, length*proj.scale, 1)
	caption := ui.Rect(bar.X, bar.Y-15, b.W-2*ui.Pad, 14)
	if divided {
		bar.X = b.Right() - ui.Pad - bar.W
		p.TextRight(caption, ui.Small, ui.Muted, describe.Number(length)+" units")
	} else {
		p.Text(caption, ui.Small, ui.Muted, describe.Number(length)+" units")
	}
	p.Fill(bar, ui.Muted)
}

func (p *worldPanel) legend(row ui.Box, s side) {
	mark := func() ui.Point { return row.CutLeft(16).Centre().Sub(ui.Pt(2, 0)) }
	if s.truth && p.Stage != workspace.Versus {
		p.Ring(mark(), 5, 1.5, trueColour)
		p.Write(&row, ui.Strong, trueColour, "true")
	}
	if s.received {
		p.Disc(mark(), 4, s.tint)
		p.Write(&row, ui.Strong, s.tint, s.caption)
	}
	if s.world.Truth == nil {
		if p.Capture.Audit.Log != nil {
			p.Ring(mark(), 5, 1.5, trueColour)
			p.Write(&row, ui.Strong, trueColour, "logged")
		}
		if hidden := s.world.Hidden; hidden > 0 {
			row.CutRight(p.TextRight(row, ui.Small, receivedColour, describe.Count(hidden, "entity")+" with no known position") + ui.Pad)
		}
		axes := fmt.Sprintf("%s across, %s up", s.world.Axes[0], s.world.Axes[1])
		p.Text(row, ui.Small, ui.Muted, p.Fitting(ui.Small, row.W, axes+". Click an entity, or a dot of its trail to go to that packet.", axes))
	} else if s.truth && p.Stage != workspace.Versus && p.Motion.Report() != nil && p.Motion.Report().Clamped > 0 {
		row.CutLeft(6)
		p.Outline(ui.Around(mark(), 5), 1, ui.Warning)
		p.Text(row, ui.Small, ui.Muted, "out of range, so clamped")
	}
}

// radius draws the circle around the viewer within which entities are sent.
func (p *worldPanel) radius(proj projection, w *view.World) {
	if w.Radius == 0 || w.Viewer < 0 || !w.Truth.Live[w.Viewer] {
		return
	}
	const sides = 96
	centre := position(proj, w, w.Truth, w.Viewer)
	corner := func(i int) ui.Point {
		sin, cos := math.Sincos(float64(i) * 2 * math.Pi / sides)
		return centre.Add(ui.Pt(cos, sin).Times(w.Radius * proj.scale))
	}
	for i := range sides {
		p.Line(corner(i), corner(i+1), 1, mint.Alpha(0.7))
	}
}

// rangeEdge marks where the position fields run out.
func (p *worldPanel) rangeEdge(proj projection, w *view.World) {
	x, y := w.Fields[0], w.Fields[1]
	if x == nil || y == nil || x.Step == 0 && y.Step == 0 {
		return
	}
	far := proj.area.Inset(-10, -10)
	a, b := proj.place(x.Min, y.Max), proj.place(x.Max, y.Min)
	a, b = ui.Pt(math.Round(max(a.X, far.X)), math.Round(max(a.Y, far.Y))), ui.Pt(math.Round(min(b.X, far.Right())), math.Round(min(b.Y, far.Bottom())))
	edge, outside := ui.Rect(a.X, a.Y, b.X-a.X, b.Y-a.Y), far
	p.Dashes(edge, ui.Warning.Alpha(0.55))
	shade := ui.Warning.Alpha(0.04)
	p.Fill(outside.CutTop(edge.Y-outside.Y), shade)
	p.Fill(outside.CutBottom(outside.Bottom()-edge.Bottom()), shade)
	p.Fill(outside.CutLeft(edge.X-outside.X), shade)
	p.Fill(outside.CutRight(outside.Right()-edge.Right()), shade)
	if label := (ui.Rect(a.X, a.Y-15, edge.W, 14)); proj.area.Has(ui.Pt(label.X, label.Y)) && edge.W > 90 {
		p.Text(label, ui.Small, ui.Warning.Alpha(0.8), "edge of range")
	}
}

// pickEntity selects the entity nearest to a click. In a capture, a click on a
// dot of a trail also goes to the packet that put the entity there.
func (p *worldPanel) pickEntity(proj projection, s side) {
	w, best, packet, reach := s.world, -1, -1, 14.0
	consider := func(entity, at int, pt ui.Point) {
		if d := pt.Sub(p.In.PressAt).Length(); d < reach {
			best, packet, reach = entity, at, d
		}
	}
	for _, state := range []*scenes.State{w.Truth, w.Shown} {
		for e := 0; state != nil && e < len(state.Live); e++ {
			if state.Live[e] && (s.truth && state == w.Truth || s.received && state == w.Shown) {
				consider(e, -1, position(proj, w, state, e))
			}
		}
	}
	if p.Capture != nil && p.trails && reach > 5 {
		for e := range w.Shown.Live {
			for _, pt := range w.ShownTrails.Of(e) {
				consider(e, pt.At, proj.place(pt.X, pt.Y))
			}
		}
	}
	if packet >= 0 {
		p.do(workspace.Seek(packet))
	}
	if best >= 0 {
		p.do(workspace.SelectEntity(best))
	}
}

func (f *frame) whyNoWorld() string {
	switch {
	case f.Motion != nil && f.Motion.Err != nil:
		return f.Motion.Err.Error()
	case f.Capture != nil && f.Capture.Err != nil && f.Capture.Written():
		return f.Capture.Err.Error()
	case !f.View.Present && f.Capture != nil && f.Capture.Tap() != nil:
		return fmt.Sprintf("Waiting for packets. Point your game's client at %s.", f.Capture.Tap().Addr())
	case !f.View.Present:
		return "There are no packets to show yet."
	case f.World != nil && f.Doc.Name() == "protobuf":
		return "Without names, no field is known to be a position. Open the game's .proto file, or give the numbers under Source, as map."
	case f.World != nil:
		return "Nothing in this flow has a position. Select a packet of another flow or, if the game has its own names for x and y, give them under Source, as map."
	case f.Doc.Schema == nil:
		return "With a schema, the entities in these packets are replayed here. Pick one, or look at Changes to work one out."
	}
	return "This schema has no positions to draw. Fields named x and y, or given those roles, appear here."
}
