package window

import (
	"fmt"
	"math"
	"slices"

	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/workspace"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

type worldPanel struct {
	camera                camera
	trails, arrows, loupe bool
	solid                 bool // the entities have been seen to tumble
}

// A side is one picture of the world.
type side struct {
	world           *workspace.World
	truth, received bool
	tint            colour // of the received entities
	caption         string
}

func (g *game) worldPanel(title, rest box) {
	w, p := g.World, &g.world
	if w == nil {
		g.notice(rest, muted, g.whyNoWorld())
		return
	}
	if g.chipRight(&title, chip{label: "Fit", hint: "Show all the motion. Drag to pan; the wheel zooms. (F)"}) {
		p.camera = camera{}
	}
	if m := g.Motion; m != nil && g.chipRight(&title, chip{label: "Smooth", hint: "Interpolate between packets. The wire stays integer. (I)", on: g.smoothed()}) {
		g.toggleSmoothing()
		w = g.World
	}
	for _, t := range []struct {
		label, hint string
		on          *bool
	}{
		{"Loupe", "Magnify the selected entity, with the values that can be sent. (L)", &p.loupe},
		{"Arrows", "Velocity: where each entity would be in a second. (V)", &p.arrows},
		{"Trails", "Where each entity has just been. (T)", &p.trails},
	} {
		if title.w > g.chipWidth(t.label) && (g.Motion != nil || t.on != &p.loupe) {
			g.toggle(&title, t.label, t.hint, t.on)
		}
	}
	if w == nil {
		return
	}
	g.banner(&rest, w)
	if w = g.World; w == nil {
		return
	}
	sides, loupe := g.sides(), g.loupeBox(rest)
	if g.clicked(loupe) {
		g.Sayf("The loupe follows the selected entity. Click another in the world to move it.")
	}
	width := math.Floor(rest.w / float64(len(sides)))
	for i, s := range sides {
		g.side(fmt.Sprint("side ", i), rest.cutLeft(width), loupe, s, i > 0)
	}
	if loupe.w > 0 {
		g.loupe(loupe, w)
	}
	p.camera.frozen = g.Steerable()
}

// banner warns of an axis that is not sent, or else says what to try.
func (g *game) banner(rest *box, w *workspace.World) {
	text, tint := g.advice(), accent
	axis, unsent := w.Unsent()
	if unsent {
		text, tint = fmt.Sprintf("This motion uses %s, and the schema does not send it.", axis), warning
	}
	if text == "" {
		return
	}
	row := rest.cutTop(24)
	g.fill(row, tint.alpha(0.13))
	row = row.inset(pad, 0)
	if unsent {
		g.axisFix(&row)
	}
	g.textCentred(row, body, tint, text)
}

// axisFix offers the fix for an axis that is not sent, where it cannot be missed.
func (g *game) axisFix(row *box) {
	if r := g.Motion.Report(); r != nil && !g.Motion.Measuring() {
		i := slices.IndexFunc(r.Findings, func(f replication.Finding) bool { return f.Kind == "axis-not-sent" && len(f.Set) > 0 })
		if i >= 0 && g.chipRight(row, chip{label: "Send it", hint: "Apply " + workspace.FixText(r.Findings[i]), primary: true}) {
			g.Mend(r.Findings[i])
		}
	}
}

func (g *game) whyNoWorld() string {
	switch {
	case g.Motion != nil && g.Motion.Err != nil:
		return g.Motion.Err.Error()
	case !g.View.Present && g.Capture != nil && g.Capture.Tap() != nil:
		return fmt.Sprintf("Waiting for packets. Point your game's client at %s.", g.Capture.Tap().Addr())
	case !g.View.Present:
		return "There are no packets to show yet."
	case g.Doc.Schema == nil:
		return "With a schema, the entities in these packets are replayed here. Pick one, or look at Changes to work one out."
	}
	return "This schema has no positions to draw. Fields named x and y, or given those roles, appear here."
}

// advice says what to try, until the user has tried it.
func (g *game) advice() string {
	switch {
	case g.Steerable() && g.Lesson == nil:
		return "Steer the selected entity with the arrow keys."
	case g.teaching() && g.spots["first slider"].w == 0:
		return "Pause with Space, then click a bit to flip it."
	case g.teaching():
		return g.fitting(body, g.area.w-2*pad,
			"The client gets only what fits in the bits. Drag the bits slider down; then pause with Space and click a bit.",
			"Drag the bits slider down. Then pause with Space, and click a bit to flip it.")
	}
	return ""
}

func (g *game) sides() []side {
	w := g.World
	if g.Motion == nil {
		return []side{{w, false, true, receivedColour, "decoded"}}
	}
	if pinned := g.Motion.PinnedWorld(); g.Stage == workspace.Versus && pinned != nil {
		caption := func(name string, r *replication.Report) string {
			if r == nil {
				return name
			}
			return fmt.Sprintf("%s: %s kbit/s, error %s", name, describe.Number(r.Kbps), describe.Number(r.Error.Max))
		}
		_, before := g.Motion.Pinned()
		return []side{{pinned, true, true, pinnedColour, caption("pinned", before)}, {w, true, true, receivedColour, caption("now", g.Motion.Report())}}
	}
	if g.Stage == workspace.Overlay {
		return []side{{w, true, true, receivedColour, "received"}}
	}
	return []side{{w, true, false, receivedColour, ""}, {w, false, true, receivedColour, "received by the client"}}
}

func (g *game) side(id string, b, loupe box, s side, divided bool) {
	g.clip(b)
	if g.spots[id] = b; divided {
		g.fill(box{b.x, b.y, 1, b.h}, rule)
	}
	g.legend(b.cutTop(22).inset(pad, 0), s)
	b.cutLeft(1)
	g.clip(b)
	w, free := s.world, b
	if covered := loupe.within(b); covered.w > 0 && divided { // the motion is fitted beside the loupe
		free.cutLeft(covered.w)
	} else if covered.w > 0 {
		free.cutRight(b.right() - covered.x)
	}
	l := g.world.camera.lens(free, w)
	l.view, l.centre = b, l.world(b.centre())
	if x, y := w.Fields[0], w.Fields[1]; s.received && x != nil && y != nil && min(x.Step, y.Step)*l.scale > 16 {
		g.grid(l, x, 0, 0.16)
		g.grid(l, y, 1, 0.16)
	}
	g.rangeEdge(l, w)
	if g.in.pressed && g.reachable(b, g.in.pressAt) {
		g.pickEntity(l, s)
	}
	g.steerCamera(id, l)
	g.entities(l, s)

	length := roundLength(70 / l.scale)
	bar := box{b.x + pad, b.bottom() - 7, length * l.scale, 1}
	caption := box{bar.x, bar.y - 15, b.w - 2*pad, 14}
	if divided {
		bar.x = b.right() - pad - bar.w
		g.textRight(caption, small, muted, describe.Number(length)+" units")
	} else {
		g.text(caption, small, muted, describe.Number(length)+" units")
	}
	g.fill(bar, muted)
}

func (g *game) legend(row box, s side) {
	mark := func() point { return row.cutLeft(16).centre().sub(point{2, 0}) }
	if s.truth && g.Stage != workspace.Versus {
		g.ring(mark(), 5, 1.5, trueColour)
		g.write(&row, strong, trueColour, "true")
	}
	if s.received {
		g.disc(mark(), 4, s.tint)
		g.write(&row, strong, s.tint, s.caption)
	}
	if s.world.Truth == nil {
		g.text(row, small, muted, fmt.Sprintf("%s across, %s up. Click an entity, or a dot of its trail to go to that packet.", s.world.Axes[0], s.world.Axes[1]))
	} else if s.truth && g.Stage != workspace.Versus && g.Motion.Report() != nil && g.Motion.Report().Clamped > 0 {
		row.cutLeft(6)
		g.outline(around(mark(), 5), 1, warning)
		g.text(row, small, muted, "out of range, so clamped")
	}
}

// rangeEdge marks where the position fields run out.
func (g *game) rangeEdge(l lens, w *workspace.World) {
	x, y := w.Fields[0], w.Fields[1]
	if x == nil || y == nil || x.Step == 0 && y.Step == 0 {
		return
	}
	far := l.view.inset(-10, -10)
	a, b := l.place(x.Min, y.Max), l.place(x.Max, y.Min)
	a, b = point{math.Round(max(a.x, far.x)), math.Round(max(a.y, far.y))}, point{math.Round(min(b.x, far.right())), math.Round(min(b.y, far.bottom()))}
	edge, outside := box{a.x, a.y, b.x - a.x, b.y - a.y}, far
	g.dashes(edge, warning.alpha(0.55))
	shade := warning.alpha(0.04)
	g.fill(outside.cutTop(edge.y-outside.y), shade)
	g.fill(outside.cutBottom(outside.bottom()-edge.bottom()), shade)
	g.fill(outside.cutLeft(edge.x-outside.x), shade)
	g.fill(outside.cutRight(outside.right()-edge.right()), shade)
	if label := (box{a.x, a.y - 15, edge.w, 14}); l.view.has(point{label.x, label.y}) && edge.w > 90 {
		g.text(label, small, warning.alpha(0.8), "edge of range")
	}
}

// pickEntity selects the entity nearest to a click. In a capture, a click on a
// dot of a trail also goes to the packet that put the entity there.
func (g *game) pickEntity(l lens, s side) {
	w, best, packet, reach := s.world, -1, -1, 14.0
	consider := func(entity, at int, p point) {
		if d := p.sub(g.in.pressAt).length(); d < reach {
			best, packet, reach = entity, at, d
		}
	}
	for _, state := range []*scenes.State{w.Truth, w.Shown} {
		for e := 0; state != nil && e < len(state.Live); e++ {
			if state.Live[e] && (s.truth && state == w.Truth || s.received && state == w.Shown) {
				consider(e, -1, position(l, w, state, e))
			}
		}
	}
	if g.Capture != nil && g.world.trails && reach > 5 {
		for e := range w.Shown.Live {
			for _, p := range w.ShownTrails.Of(e) {
				consider(e, p.At, l.place(p.X, p.Y))
			}
		}
	}
	if packet >= 0 {
		g.Seek(packet)
	}
	if best >= 0 {
		g.SelectEntity(best)
	}
}
