package window

import (
	"cmp"
	"path/filepath"
	"slices"

	"bitlens/assets"
	"bitlens/inspector/internal/document"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/samples"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
	"bitlens/scenes"
)

const noSchema = "none"

func init() {
	register(func(f *frame) panel { return &setupPanel{frame: f} }, kind{
		name: "setup", label: "Setup", slot: setupSlot,
		holds: func(name string) bool { return slices.Contains([]string{"source", "schema", "entities", "rate"}, name) },
	})
}

// setupPanel says what is open, above the other controls.
type setupPanel struct {
	*frame
	scroll ui.Scroll
}

func (p *setupPanel) height(float64) float64 {
	rows := 2.0
	if p.IsScene {
		rows = 4
	} else if p.Motion != nil {
		rows = 3
	}
	return rows*(p.RowHeight()+4) + 9
}

func (p *setupPanel) show(_, body ui.Box) {
	p.ScrollForm("setup", &p.scroll, body, func(form *ui.Form) {
		if p.pickers(form); p.Motion != nil {
			p.runSliders(form)
		}
	})
}

func (p *setupPanel) pickers(form *ui.Form) {
	sources, about := input.SceneNames(), "What is open. Open, on the toolbar, takes your own trace or capture."
	for _, scene := range scenes.List() {
		if scene.Name == p.Source {
			about = scene.About
		}
	}
	if sources = append(sources, samples.List()[0].Name); p.ClosedTap() != "" {
		sources = append(sources, p.ClosedTap())
	}
	if name, ok := form.Dropdown("source", about, filepath.Base(p.Source), sources); ok && name != filepath.Base(p.Source) {
		p.do(workspace.Open(name))
	}
	current, about := noSchema, "The packet layout."
	if p.Doc.Name() != "" {
		if current = filepath.Base(p.Doc.Name()); p.Doc.Schema != nil {
			about = cmp.Or(p.Doc.Schema.About, about)
		}
	}
	presets := document.MotionPresets()
	if captured(p.Tab) {
		presets = append([]string{noSchema, flow.Auto}, assets.Presets()...)
	} else if p.Capture != nil {
		presets = assets.Presets()
	}
	if name, ok := form.Dropdown("schema", about, current, presets); ok && name == noSchema {
		p.do(workspace.DropSchema{})
	} else if ok {
		p.do(workspace.Open(name))
	}
}

func (p *setupPanel) runSliders(form *ui.Form) {
	if p.IsScene {
		p.setting(form, ui.Slider{
			ID: "entities", Label: "entities", Hint: "How many entities the scene has.",
			Value: float64(p.Motion.Info.Entities), Lo: 1, Hi: 10000, Whole: true, Log: true,
		}, "")
	}
	p.setting(form, ui.Slider{
		ID: "rate", Label: "packets/s", Hint: "The send rate. A packet carries the state of one frame.",
		Value: p.Rate(), Lo: 1, Hi: 60, Whole: true,
	}, "")
}
