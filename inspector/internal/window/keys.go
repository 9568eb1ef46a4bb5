package window

import (
	"strings"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"bitlens/inspector/internal/host"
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
	{name: "Esc", about: "Cancel, or put flipped bits back"},
}

func (g *game) showKeys() { g.open(&dialog{title: "Keys", items: keyList}) }

func (g *game) handleKeys() {
	pressed := inpututil.IsKeyJustPressed
	if command() && pressed(ebiten.KeyV) && !host.Browser {
		if text, err := host.Paste(); !g.Failed(err) {
			g.paste(text)
		}
	}
	switch {
	case pressed(ebiten.KeyEscape):
		g.escape()
	case g.dialog != nil && g.editor.id == "" && strings.Contains(string(g.in.typed), "?"):
		g.dialog = nil
	case g.dialog != nil || g.editor.id != "":
	case command():
		g.commandKeys()
	default:
		g.moveKeys()
		for _, r := range g.in.typed {
			g.letterKey(r)
		}
		g.in.typed = g.in.typed[:0] // or a box that a key has just opened would get the key
	}
}

func (g *game) escape() {
	g.dock.picks++ // closes any dropdown
	switch {
	case g.dialog != nil || g.editor.id != "":
		g.dialog, g.editor.id = nil, ""
	case g.Capture != nil && g.Capture.Range.Width > 0:
		g.Capture.Range = workspace.BitRange{}
	default:
		g.Status = workspace.Status{}
		g.Unflip()
	}
}

func (g *game) commandKeys() {
	shift, pressed := ebiten.IsKeyPressed(ebiten.KeyShift), inpututil.IsKeyJustPressed
	switch {
	case pressed(ebiten.KeyS):
		g.save(shift, nil)
	case pressed(ebiten.KeyO):
		g.askToOpen()
	case pressed(ebiten.KeyE):
		g.askToExport()
	case pressed(ebiten.KeyQ) && !host.Browser:
		g.askToQuit()
	case g.in.repeats(ebiten.KeyY), shift && g.in.repeats(ebiten.KeyZ):
		g.Redo()
	case g.in.repeats(ebiten.KeyZ):
		g.Undo()
	}
}

func (g *game) moveKeys() {
	if g.Steerable() && g.Playing {
		axis := func(less, more ebiten.Key) (d float64) {
			if ebiten.IsKeyPressed(less) {
				d--
			}
			if ebiten.IsKeyPressed(more) {
				d++
			}
			return d
		}
		g.Steer(axis(ebiten.KeyLeft, ebiten.KeyRight), axis(ebiten.KeyDown, ebiten.KeyUp))
		return
	}
	const page, all = 20, 1 << 30
	for key, by := range map[ebiten.Key]int{ebiten.KeyLeft: -1, ebiten.KeyRight: 1} {
		if g.in.repeats(key) {
			g.step(by)
		}
	}
	for key, by := range map[ebiten.Key]int{
		ebiten.KeyUp: -1, ebiten.KeyDown: 1, ebiten.KeyPageUp: -page, ebiten.KeyPageDown: page, ebiten.KeyHome: -all, ebiten.KeyEnd: all,
	} {
		if !g.in.repeats(key) {
			continue
		}
		if g.Capture != nil {
			g.Step(by)
		} else {
			g.SelectEntity(clamp(g.Selection.Entity+by, 0, g.Motion.Info.Entities-1))
		}
	}
}

func (g *game) step(by int) {
	if g.Stage == workspace.StepByStep {
		g.GoToStep(g.Steps.At + by)
	} else {
		g.Step(by)
	}
}

// letterKey goes by the character typed, so it holds on any keyboard layout.
func (g *game) letterKey(r rune) {
	flip := func(on *bool) func() { return func() { *on = !*on } }
	keys := map[rune]func(){
		' ': g.TogglePlay, ',': func() { g.step(-1) }, '.': func() { g.step(1) }, '?': g.showKeys,
		'w': g.SeekWorst, 'x': func() { g.Flip(g.Selection.Bit) }, 'f': func() { g.world.camera = camera{} },
		'b': flip(&g.packet.wireOrder), 't': flip(&g.world.trails), 'v': flip(&g.world.arrows), 'l': flip(&g.world.loupe),
		'p': flip(&g.picture.wanted),
		'+': func() { g.rescale(1) }, '=': func() { g.rescale(1) }, '-': func() { g.rescale(-1) }, '0': func() { g.zoom = 1 },
	}
	if g.Capture != nil {
		keys['n'], keys['N'] = func() { g.SeekFailure(1) }, func() { g.SeekFailure(-1) }
		keys['m'] = g.Mark
		keys['/'] = func() {
			g.dock.tab = mainTab
			g.editor.focus("filter", g.Capture.Filter)
		}
	} else {
		keys['i'] = g.toggleSmoothing
		keys['o'] = func() {
			if g.Stage == workspace.Overlay {
				g.Show(workspace.SideBySide)
			} else {
				g.Show(workspace.Overlay)
			}
		}
	}
	if run := keys[r]; run != nil && g.dialog == nil && g.editor.id == "" {
		run()
	}
}

// rescale enlarges the interface in quarters, as far as the panels still fit.
func (g *game) rescale(by float64) {
	if by > 0 && min(g.size.x/minWidth, g.size.y/minHeight) < 1.01 {
		g.Sayf("The panels just fit. Make the window larger to scale them up further.")
		return
	}
	g.zoom = clamp(g.zoom+by/4, 1, 4)
}
