package window

import (
	"slices"

	"github.com/hajimehoshi/ebiten/v2"

	"bitlens/inspector/internal/host"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
)

var keyList = []item{
	{name: "Space", about: "Play or pause"},
	{name: "Left, Right", about: "A packet back or on, or a field in Steps; also , and ."},
	{name: "Up, Down", about: "Another entity, or packet; also PgUp, PgDn, Home, End"},
	{name: "W", about: "Go to the worst moment, or to a capture's largest jump"},
	{name: "N, Shift+N", about: "The next or the previous packet that does not fit"},
	{name: "/", about: "Filter the packets"},
	{name: "M", about: "Mark a packet, to compare others with it"},
	{name: "X", about: "Flip the selected bit. A right click selects one without flipping it"},
	{name: "B", about: "Byte order or wire order"},
	{name: "O", about: "Side by side or overlay"},
	{name: "T, V, L", about: "Trails, velocity arrows, the loupe"},
	{name: "I", about: "Interpolate between packets"},
	{name: "F", about: "Fit the world in view. Drag pans, and the wheel zooms"},
	{name: "+, −, 0", about: "Scale the whole interface up, down, or back"},
	{name: "P", about: "Save the window as a PNG"},
	{name: "Ctrl+O, Ctrl+V", about: "Open a file; paste packets, a trace or a schema"},
	{name: "Ctrl+S, Ctrl+E", about: "Save the schema; export it as code"},
	{name: "Ctrl+Z, Ctrl+Y", about: "Undo, redo"},
	{name: "F2", about: "Edit the schema's text; Tab completes, Ctrl+Space offers"},
	{name: "[, ]", about: "The tab before, or the next"},
	{name: "Esc", about: "Cancel, dismiss an error, or put flipped bits back"},
}

func (w *window) showKeys() { w.open(&dialog{title: "Keys", items: keyList}) }

// handleKeys takes the keys that no panel has wanted.
func (w *window) handleKeys() {
	for key, a := range w.keyActions() {
		for w.Key(key) {
			w.do(a)
		}
	}
	for key, on := range map[string]*bool{"b": &w.wireOrder, "t": &w.trails, "v": &w.arrows, "l": &w.loupe, "p": &w.picture.wanted} {
		*on = *on != w.Key(key)
	}
	switch {
	case w.Key("["):
		w.turnTab(-1)
	case w.Key("]"):
		w.turnTab(1)
	case !host.Browser && w.Key("Ctrl+W"):
		w.askToClose(w.Tab, nil)
	case w.Key("?"):
		w.showKeys()
	case w.Key("+"), w.Key("="):
		w.rescale(1)
	case w.Key("-"):
		w.rescale(-1)
	case w.Key("0"):
		w.zoom = 1
	case w.Key("Ctrl+S"):
		w.save(false, nil)
	case w.Key("Ctrl+Shift+S"):
		w.save(true, nil)
	case w.Key("Ctrl+O"):
		w.askToOpen()
	case w.Key("Ctrl+E"):
		w.askToExport()
	case !host.Browser && w.Key("Ctrl+Q"):
		w.askToQuit()
	case w.Motion != nil && w.Key("i"):
		w.toggleSmoothing()
	case w.Capture != nil && w.Capture.Range.Width > 0 && w.Key("Escape"):
		w.do(workspace.SelectRange{})
	case w.Error == "" && w.maximised != noSlot && w.Key("Escape"):
		w.maximised = noSlot
	case w.Error != "" && w.Key("Escape"):
		w.do(workspace.Dismiss{})
	case w.Key("Escape"):
		w.do(workspace.Unflip{})
	}
}

// keyActions returns what each key does to the workspace as it now is.
func (w *window) keyActions() map[string]workspace.Action {
	step := func(by int) workspace.Action {
		if w.Stage == workspace.StepByStep {
			return workspace.GoToStep(w.Steps.At + by)
		}
		return workspace.Step(by)
	}
	keys := map[string]workspace.Action{
		"Ctrl+Z": workspace.Undo{}, "Ctrl+Y": workspace.Redo{}, "Ctrl+Shift+Z": workspace.Redo{},
		" ": workspace.TogglePlay{}, ",": step(-1), ".": step(1), "w": workspace.SeekWorst{}, "x": workspace.Flip(w.Selection.Bit),
	}
	switch {
	case w.Capture != nil:
		keys["n"], keys["N"], keys["m"] = workspace.SeekFailure(1), workspace.SeekFailure(-1), workspace.Mark{}
	case w.Stage == workspace.Overlay:
		keys["o"] = workspace.Show(workspace.SideBySide)
	default:
		keys["o"] = workspace.Show(workspace.Overlay)
	}
	if w.Focused() != "" || w.Modal {
		return keys
	} else if w.Steerable() && w.Playing {
		w.do(workspace.Steer{heldAxis(ebiten.KeyLeft, ebiten.KeyRight), heldAxis(ebiten.KeyDown, ebiten.KeyUp)})
		return keys
	}
	const page, all = 20, 1 << 30
	keys["Left"], keys["Right"] = step(-1), step(1)
	for key, by := range map[string]int{"Up": -1, "Down": 1, "PageUp": -page, "PageDown": page, "Home": -all, "End": all} {
		if keys[key] = workspace.Step(by); w.Motion != nil {
			keys[key] = workspace.SelectEntity(ui.Clamp(w.Selection.Entity+by, 0, w.Motion.Info.Entities-1))
		}
	}
	return keys
}

func heldAxis(less, more ebiten.Key) (d float64) {
	if ebiten.IsKeyPressed(less) {
		d--
	}
	if ebiten.IsKeyPressed(more) {
		d++
	}
	return d
}

// rescale enlarges the interface in quarters, as far as the panels still fit.
func (w *window) rescale(by float64) {
	if by > 0 && !w.Roomy && min(w.Size.X/minWidth, w.Size.Y/minHeight) < 1.01 {
		w.Sayf("The panels just fit. Make the window larger to scale them up further.")
		return
	}
	w.zoom = ui.Clamp(w.zoom+by/4, 1, 4)
}

func (w *window) turnTab(by int) {
	w.do(workspace.ShowTab{Tab: w.Tabs[(slices.Index(w.Tabs, w.Tab)+by+len(w.Tabs))%len(w.Tabs)]})
}
