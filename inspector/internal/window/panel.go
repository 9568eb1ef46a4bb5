package window

import (
	"slices"
	"time"

	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
)

// A frame is what every panel works with: the widgets, and the workspace to
// read. A panel changes nothing there. It hands back actions, which run once the frame is laid out.
type frame struct {
	*ui.Context
	*workspace.Workspace // nil until the window has opened
	actions              []workspace.Action
	dialog               *dialog

	typedAt time.Time // in the schema's text

	// The user's choices of view, which hold in every tab.
	trails, arrows, loupe bool
	wireOrder             bool // each byte's bits run in the order they are sent, not as its hex reads
	editingText           bool // the schema's text has the place of the controls
	maximised             slot
	splits                [noSlot]ui.Split
	firstRun              bool // no slider has been moved yet
}

func (f *frame) do(a workspace.Action) { f.actions = append(f.actions, a) }

// A panel holds its own state, for one tab. It is given what is left of its title row, and its body.
type panel interface {
	show(title, body ui.Box)
}

// A sizer is a panel that needs no more than some height, at a width.
type sizer interface {
	height(width float64) float64
}

// A slot is a place in the window. Panels that share one take turns, under tabs.
type slot int

const (
	stageSlot slot = iota // the largest
	packetSlot
	timelineSlot
	fieldsSlot
	summarySlot
	lessonSlot
	setupSlot
	controlsSlot
	textSlot
	noSlot
)

// A kind says where and when a panel is shown.
type kind struct {
	name        string // as lessons highlight it
	label, hint string // its title or its tab. With none, it writes its own
	tab         string // on a phone, if it has no label
	slot        slot
	buttons     bool // it has several, which get a row of their own if the tabs leave no room
	order       int
	stage       workspace.Stage           // in stageSlot, the one that shows it
	applies     func(*workspace.Tab) bool // nil for always
	holds       func(control string) bool // so that a lesson can bring it forward
	create      func(*frame) panel
}

var kinds []kind

// register adds a panel to the window. Its file calls this from init.
func register(create func(*frame) panel, as ...kind) {
	for _, k := range as {
		k.create = create
		kinds = append(kinds, k)
	}
	slices.SortStableFunc(kinds, func(a, b kind) int { return a.order - b.order })
}

func simulated(t *workspace.Tab) bool { return t.Motion != nil }

// captured leaves out a lesson's few bytes, which have nothing to diagnose.
func captured(t *workspace.Tab) bool { return t.Capture != nil && !t.Capture.Written() }

// captureStage offers a stage for a capture. A lesson's few bytes have it only while it is on show.
func captureStage(stage workspace.Stage) func(*workspace.Tab) bool {
	return func(t *workspace.Tab) bool { return captured(t) || t.Capture != nil && t.Stage == stage }
}

// panels are those of one tab.
type panels struct {
	*frame
	made    map[string]panel
	chosen  map[slot]string // by label
	guesses int             // that have been shown
	pane    slot            // on a phone, the one beneath the stage
}

// newPanels brings forward whatever a lesson's page points at.
func newPanels(f *frame) *panels {
	p := &panels{frame: f, made: map[string]panel{}, chosen: map[slot]string{}, pane: controlsSlot}
	if p.Lesson == nil {
		return p
	}
	if f.editingText, f.maximised = false, noSlot; p.Stage == workspace.StepByStep {
		p.pane = noSlot
	}
	for _, name := range slices.Backward(p.Lesson.Page().Highlight) {
		for _, k := range kinds {
			if k.slot != stageSlot && (k.name == name || k.holds != nil && k.holds(name)) {
				p.chosen[k.slot], p.pane = k.label, k.slot
			}
		}
	}
	return p
}

// in returns the kinds that a slot offers, and the one of them on show.
func (p *panels) in(s slot) (offered []kind, shown kind) {
	for _, k := range kinds {
		if k.slot == s && (k.applies == nil || k.applies(p.Tab)) {
			if offered = append(offered, k); len(offered) == 1 || k.stage == p.Stage || k.stage == "" && k.label == p.chosen[s] {
				shown = k
			}
		}
	}
	return offered, shown
}

func (p *panels) has(s slot) bool {
	offered, _ := p.in(s)
	return len(offered) > 0
}

func (p *panels) of(k kind) panel {
	if p.made[k.name] == nil {
		p.made[k.name] = k.create(p.frame)
	}
	return p.made[k.name]
}

// height returns what a slot's panel needs, up to some most.
func (p *panels) height(s slot, width, most float64) float64 {
	_, k := p.in(s)
	if sized, ok := p.of(k).(sizer); ok {
		return min(most, sized.height(width))
	}
	return most
}

// show draws a slot's title row and its panel.
func (p *panels) show(s slot, area ui.Box) {
	offered, shown := p.in(s)
	p.Clip(area)
	body, title := area, ui.Box{}
	if s != setupSlot {
		title = p.titleRow(&body)
		if !p.Roomy || s != lessonSlot {
			p.maximiseButton(&title, s, shown)
		}
		p.tabs(&title, offered, shown)
	}
	if shown.buttons && title.W < 230 {
		title = p.titleRow(&body)
	}
	p.of(shown).show(title, body)
	p.Clip(area)
	p.Fill(ui.Rect(area.X, area.Y, area.W, 1), ui.Rule)
	if area.X > 0 {
		p.Fill(ui.Rect(area.X, area.Y, 1, area.H), ui.Rule)
	}
	if p.Places[shown.name] = area; p.Tab.Highlighted(shown.name) || s == stageSlot && p.Tab.Highlighted("world") {
		p.Glow(area.Inset(3, 3))
	}
}

func (p *panels) titleRow(body *ui.Box) ui.Box {
	title := body.CutTop(p.HeaderHeight())
	p.Fill(title, ui.Raised)
	title.CutLeft(ui.Pad)
	title.CutRight(4)
	return title
}

func (p *panels) maximiseButton(title *ui.Box, s slot, k kind) {
	if !p.Maximise(title, "maximise "+k.name, p.maximised == s) {
		return
	} else if p.maximised == s {
		s = noSlot
	}
	p.maximised = s
}

func (p *panels) tabs(title *ui.Box, offered []kind, shown kind) {
	if len(offered) == 1 && shown.stage == "" {
		if shown.label != "" {
			p.Write(title, ui.Strong, ui.Ink, shown.label)
		}
		return
	}
	title.CutLeft(-6)
	for _, k := range offered {
		if p.Button(title, ui.Button{Label: k.label, Hint: k.hint, Tab: true, On: k.label == shown.label}) {
			if p.chosen[k.slot] = k.label; k.stage != "" {
				p.do(workspace.Show(k.stage))
			}
		}
	}
}
