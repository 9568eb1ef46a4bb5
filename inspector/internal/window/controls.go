package window

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"bitlens/assets"
	"bitlens/inspector/internal/document"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/samples"
	"bitlens/inspector/internal/ui"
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

// controlsPanel is the left column: what is open, then one tab that scrolls.
type controlsPanel struct {
	*frame
	tab    int
	list   listPanel
	layout layoutPanel
	link   linkPanel
	tune   tunePanel
}

func newControls(f *frame) *controlsPanel {
	p := &controlsPanel{frame: f, list: listPanel{frame: f}, layout: layoutPanel{frame: f}, link: linkPanel{frame: f}, tune: newTunePanel(f)}
	if p.Lesson == nil {
		return p
	}
	if p.Capture != nil && p.Capture.Written() {
		p.tab = linkTab
	}
	for _, name := range p.Lesson.Page().Highlight {
		ofField := strings.Contains(name, ".") || name == "bit order"
		if p.Motion != nil && slices.Contains(linkControlNames, name) || p.Capture != nil && ofField {
			p.tab = linkTab
		}
	}
	return p
}

func (p *controlsPanel) show(_, area ui.Box) {
	if p.Capture != nil && p.Key("/") {
		p.tab = mainTab
		p.Edit("filter", p.Options.Filter, true)
	}
	p.Dock(area, true, func(form *ui.Form) {
		p.pickers(form)
		if p.Motion != nil {
			p.runSliders(form)
			p.tabs(form, "Layout", "Link", "Tune")
		} else {
			p.tabs(form, "Packets", "Layout")
		}
		if p.Capture != nil && p.tab == mainTab {
			form.Space(1)
			p.list.fill(form, area)
			return
		}
		form.Scrolled(strconv.Itoa(p.tab), area, func() {
			switch {
			case p.Capture != nil || p.tab == mainTab:
				p.layout.fill(form)
			case p.tab == linkTab:
				p.link.fill(form)
			default:
				p.tune.fill(form)
			}
		})
	})
}

func (p *controlsPanel) pickers(form *ui.Form) {
	sources, about := input.SceneNames(), "What is open. Open, on the toolbar, takes your own trace or capture."
	for _, scene := range scenes.List() {
		if scene.Name == p.Source {
			about = scene.About
		}
	}
	sources = append(sources, samples.List()[0].Name)
	if first := p.Tabs[0]; first.Capture != nil && first.Capture.Tap() != nil {
		sources = slices.Insert(sources, 0, first.Source)
	}
	if name, ok := form.Dropdown("source", about, filepath.Base(p.Source), sources); ok && name == p.Tabs[0].Source {
		p.do(workspace.ShowTab{Tab: p.Tabs[0]})
	} else if ok && name != filepath.Base(p.Source) {
		p.do(workspace.Open(name))
	}
	current, about := noSchema, "The packet layout."
	if s := p.Doc.Schema; s != nil {
		if current = filepath.Base(p.Doc.Name()); s.About != "" {
			about = s.About
		}
	}
	presets := document.MotionPresets()
	if p.Capture != nil {
		presets = append([]string{noSchema}, assets.Presets()...)
	}
	if name, ok := form.Dropdown("schema", about, current, presets); ok && name == noSchema {
		p.do(workspace.DropSchema{})
	} else if ok {
		p.do(workspace.Open(name))
	}
}

func (p *controlsPanel) runSliders(form *ui.Form) {
	if m := p.Motion; p.IsScene {
		p.setting(form, ui.Slider{
			ID: "entities", Label: "entities", Hint: "How many entities the scene has.",
			Value: float64(m.Info.Entities), Lo: 1, Hi: 10000, Whole: true, Log: true,
		}, "")
	}
	p.setting(form, ui.Slider{
		ID: "rate", Label: "packets/s", Hint: "The send rate. A packet carries the state of one frame.",
		Value: p.Rate(), Lo: 1, Hi: 60, Whole: true,
	}, "")
}

func (p *controlsPanel) tabs(form *ui.Form, labels ...string) {
	form.Space(1)
	form.Columns(22, slices.Repeat([]int{-1}, len(labels))...)
	p.tab = min(p.tab, len(labels)-1)
	for i, label := range labels {
		if form.Button(label, "") {
			p.tab = i
		}
		if b := p.Places[label]; p.tab == i {
			p.Fill(ui.Rect(b.X-1, b.Bottom()+1, b.W+2, 3), ui.Accent)
		}
	}
}

// setting is a slider for the run setting that has its id.
func (f *frame) setting(form *ui.Form, s ui.Slider, unit string) {
	if v, ok := form.Slider(s); ok {
		f.do(workspace.Set{s.ID: strconv.FormatFloat(v, 'f', -1, 64) + unit})
	}
}
