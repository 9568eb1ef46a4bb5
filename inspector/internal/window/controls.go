package window

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ebitengine/debugui"

	"bitlens/assets"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/samples"
	"bitlens/inspector/internal/workspace"
	"bitlens/scenes"
)

// The tabs of the column of controls.
const (
	mainTab = iota // the layout of a run, or the packets of a capture
	linkTab        // for a capture, its layout
	tuneTab
)

const noSchema = "none"

// controls is the left column: what is open, then one tab that scrolls.
func (g *game) controls(area box) {
	g.clip(area)
	g.followLesson()
	g.docked(area, true, &g.layers.dock, func() {
		g.pickers()
		if g.Motion != nil {
			g.runSliders()
			g.tabs("Layout", "Link", "Tune")
		} else {
			g.tabs("Packets", "Layout")
		}
		g.ctx.SetGridLayout(nil, []int{1})
		top := g.cell().y
		if g.Capture != nil && g.dock.tab == mainTab {
			g.packetList(area)
			return
		}
		g.ctx.SetGridLayout(nil, []int{int(area.bottom()-top) - 2*uiPadding})
		g.ctx.IDScope(strconv.Itoa(g.dock.tab), func() {
			g.ctx.Panel(func(layout debugui.ContainerLayout) {
				g.clip(boxOf(layout.BodyBounds))
				switch {
				case g.Capture != nil:
					g.captureLayout()
				case g.dock.tab == linkTab:
					g.linkControls()
				case g.dock.tab == tuneTab:
					g.tuneControls()
				default:
					g.fieldControls()
				}
			})
		})
	})
}

// followLesson opens the tab that holds what a new page points at.
func (g *game) followLesson() {
	if g.dock.source != g.Opened && g.dock.capture != (g.Capture != nil) {
		g.dock.tab, g.dock.capture = mainTab, g.Capture != nil
	}
	if l := g.Lesson; l != nil && g.dock.source != g.Opened {
		g.dock.tab, g.scrolls.lesson, g.scrolls.challenge, g.editor.id = mainTab, scroller{}, scroller{}, ""
		if g.Capture != nil && g.Capture.Written() {
			g.dock.tab = linkTab
		}
		for _, name := range l.Page().Highlight {
			ofField := strings.Contains(name, ".") || name == "bit order"
			if g.Motion != nil && slices.Contains(linkControlNames, name) || g.Capture != nil && ofField {
				g.dock.tab = linkTab
			}
		}
	}
	g.dock.source = g.Opened
}

func (g *game) pickers() {
	sources, about := input.SceneNames(), "What is open. Open, on the toolbar, takes your own trace or capture."
	for _, scene := range scenes.List() {
		if scene.Name == g.Source {
			about = scene.About
		}
	}
	if sources = append(sources, samples.List()[0].Name); g.TapName() != "" {
		sources = slices.Insert(sources, 0, g.TapName())
	}
	if name, ok := g.dropdown("source", about, baseName(g.Source), sources); ok && name != baseName(g.Source) {
		g.Open(name)
	}
	current, about := noSchema, "The packet layout."
	if s := g.Doc.Schema; s != nil {
		if current = baseName(g.Doc.Name()); s.About != "" {
			about = s.About
		}
	}
	presets := workspace.MotionPresets()
	if g.Capture != nil {
		presets = append([]string{noSchema}, assets.Presets()...)
	}
	if name, ok := g.dropdown("schema", about, current, presets); ok && name == noSchema {
		g.DropSchema()
	} else if ok {
		g.Open(name)
	}
}

func baseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// setting is a slider for the run setting that has its id.
func (g *game) setting(s slider, unit string) {
	if v, ok := g.sliderRow(s); ok {
		g.Set(map[string]string{s.id: strconv.FormatFloat(v, 'f', -1, 64) + unit})
	}
}

func (g *game) runSliders() {
	if m := g.Motion; m.IsScene() {
		g.setting(slider{
			id: "entities", label: "entities", hint: "How many entities the scene has.",
			value: float64(m.Info.Entities), lo: 1, hi: 10000, whole: true, log: true,
		}, "")
	}
	g.setting(slider{
		id: "rate", label: "packets/s", hint: "The send rate. A packet carries the state of one frame.",
		value: g.Rate(), lo: 1, hi: 60, whole: true,
	}, "")
}

func (g *game) tabs(labels ...string) {
	g.gap(1)
	g.ctx.SetGridLayout(slices.Repeat([]int{-1}, len(labels)), []int{22})
	g.dock.tab = min(g.dock.tab, len(labels)-1)
	for i, label := range labels {
		if g.button(label, "") {
			g.dock.tab = i
		}
		if b := g.spots[label]; g.dock.tab == i {
			g.fill(box{b.x - 1, b.bottom() + 1, b.w + 2, 3}, accent)
		}
	}
}
