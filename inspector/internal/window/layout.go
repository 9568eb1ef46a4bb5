package window

import (
	"math"

	"github.com/ebitengine/debugui"

	"bitlens/inspector/internal/workspace"
)

// The least room that the panels need. A smaller window shows them shrunk.
const (
	minWidth  = 1024
	minHeight = 640
)

// layOut runs every panel for one frame.
func (g *game) layOut() error {
	whole := box{0, 0, g.size.x, g.size.y}
	g.atlas.prepare(g.scale)
	for _, layer := range []*canvas{&g.layers.top, &g.layers.dock, &g.layers.panels} {
		layer.reset(&g.atlas, whole)
		g.canvas = layer
	}
	clear(g.spots)
	g.hint, g.lit, g.editor.seen = "", g.lit[:0], false

	width := 252.0
	if g.Capture != nil && g.Lesson == nil {
		width = math.Round(clamp(g.size.x*0.29, 300, 460))
	}
	rest := whole
	column, toolbar := rest.cutLeft(width), rest.cutTop(30)

	g.canvas = &g.layers.dock
	state, err := g.ui.Update(func(ctx *debugui.Context) error {
		g.ctx = ctx
		ctx.SetScale(int(g.scale))
		g.toolbar(toolbar)
		g.controls(column)
		return nil
	})
	g.canvas = &g.layers.panels
	status := rest.cutBottom(statusRow)
	g.panels(rest)

	g.canvas = &g.layers.top
	for _, b := range g.lit {
		g.glow(b)
	}
	g.learnButton(toolbar)
	g.showDialog(whole)
	g.status(status)
	if !g.editor.seen {
		g.editor.id = ""
	}
	g.in.finish(state&debugui.InputCapturingStateFocus != 0 && g.dialog == nil)
	return err
}

// panels lays out all but the toolbar, the controls and the status bar. An
// action in one panel may open another source, so each asks afresh what is open.
func (g *game) panels(rest box) {
	if g.Lesson != nil {
		g.lesson(&rest)
	}
	if g.source != g.Opened {
		g.source, g.world.camera, g.world.solid, g.list = g.Opened, camera{}, false, packetList{}
	}
	right := rest.cutRight(math.Round(clamp(g.size.x*0.23, 256, 380)))
	if g.Stage != workspace.StepByStep {
		g.timeline(rest.cutBottom(clamp(math.Round(rest.h*0.17), 104, 150)))
	}
	rows := clamp(math.Floor(rest.h*0.32/packetRow), 1, 8)
	written := g.Capture != nil && g.Capture.Written() // a lesson's few bytes, with nothing to diagnose
	if written {
		rows = min(rows, math.Ceil(float64(len(g.View.Data)+1)/5))
	}
	packet := rest.cutBottom(headerRow + rows*packetRow + 6)
	g.stage(rest)
	g.packetPanel(packet)

	if written {
		g.fieldsPanel(right)
		return
	}
	fields := math.Round(right.h * 0.52)
	if g.Motion != nil { // its lines keep still, so it can give Cost the room it does not need
		fields = min(fields, headerRow+float64(max(len(g.fields.lines), 4))*fieldRow+4+detailHeight)
	}
	g.fieldsPanel(right.cutTop(fields))
	if g.Motion != nil {
		g.cost(right)
	} else {
		g.doctor(right)
	}
}

// stage is the largest panel, which shows one of several things.
func (g *game) stage(b box) {
	title, rest := g.panel("world", b)
	tab := func(label, hint string, stage workspace.Stage) {
		if g.chip(&title, chip{label: label, hint: hint, on: g.Stage == stage}) {
			g.Show(stage)
		}
	}
	if m := g.Motion; m != nil {
		tab("Side by side", "The true motion beside what a client receives.", workspace.SideBySide)
		tab("Overlay", "Both in one picture, with a line for each error. (O)", workspace.Overlay)
		if pinned, _ := m.Pinned(); pinned != nil {
			tab("Pinned", "The pinned layout beside the current one.", workspace.Versus)
		}
	} else if !g.Capture.Written() {
		tab("World", "The decoded entities, replayed along the capture.", workspace.SideBySide)
		tab("Changes", "How often each bit changes from one packet to the next.", workspace.ChangeMap)
		tab("Compare", "Two packets, field by field and bit by bit.", workspace.Difference)
	}
	tab("Steps", "Watch the writer pack each field, and the reader undo it.", workspace.StepByStep)
	switch {
	case g.Stage == workspace.StepByStep:
		g.steps(title, rest)
	case g.Stage == workspace.ChangeMap && g.Capture != nil:
		g.changes(rest)
	case g.Stage == workspace.Difference && g.Capture != nil:
		g.compare(title, rest)
	default:
		g.worldPanel(title, rest)
	}
}
