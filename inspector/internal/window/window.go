// Package window draws the inspector and takes its input, one file per panel.
//
// Panels are immediate: on each Update a panel reads the workspace, calls its
// actions, and adds triangles to a canvas. Draw only plays the canvases back.
// debugui provides the toolbar and the column of controls; dock.go says how its
// floating windows are held in place.
package window

import (
	"errors"
	"fmt"
	"image/color"
	"math"
	"strings"
	"time"

	"github.com/ebitengine/debugui"
	"github.com/hajimehoshi/ebiten/v2"

	"bitlens/inspector/internal/host"
	"bitlens/inspector/internal/workspace"
)

// ErrNoDisplay is a window that could not be opened. Nothing of the input has been read.
var ErrNoDisplay = errors.New("there is no display for the window")

// Run shows the window until it is closed. It must be called on the main goroutine.
func Run(start workspace.Start) error {
	g := newGame(start)
	return g.run(g)
}

type game struct {
	*workspace.Workspace // nil until the window has opened
	*canvas              // the layer being drawn on

	start   workspace.Start
	opened  bool // Update has been called, so there is a display
	quit    bool
	started time.Time
	last    time.Time

	size  point   // of the window, in layout units
	scale float64 // whole pixels to a unit
	zoom  float64 // the user's enlargement

	atlas  atlas
	layers struct{ panels, dock, top canvas }
	ui     debugui.DebugUI
	ctx    *debugui.Context
	in     devices
	editor editor
	dialog *dialog
	spots  map[string]box // named places of the last frame
	lit    []box          // panels that a lesson points at
	hint   string         // about what is under the mouse

	source   int // which of the workspace's sources the panels were set up for
	dock     dockState
	world    worldPanel
	packet   packetPanel
	fields   fieldsPanel
	list     packetList
	scrolls  struct{ cost, doctor, compare, changes, steps, lesson, challenge scroller }
	picture  picture
	address  address
	untaught bool // the user has not moved a slider yet
}

func newGame(start workspace.Start) *game {
	g := &game{start: start, started: time.Now(), zoom: 1, spots: map[string]box{}, untaught: true}
	g.world = worldPanel{trails: true, arrows: true, loupe: true}
	g.fields.bound = 100
	return g
}

// run shows the window with a game that is g, or a test's wrapper around it.
func (g *game) run(wrapped ebiten.Game) error {
	ebiten.SetWindowTitle("bitlens")
	ebiten.SetWindowSize(1280, 800)
	ebiten.SetWindowSizeLimits(minWidth, minHeight, -1, -1)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetWindowClosingHandled(true)
	ebiten.SetTPS(ebiten.SyncWithFPS) // Update lays out a picture, so more than one a frame is waste
	ebiten.SetScreenClearedEveryFrame(false)
	err := ebiten.RunGame(wrapped)
	if g.Workspace != nil {
		g.Close()
	}
	if err != nil && !g.opened {
		return fmt.Errorf("%w (%s)", ErrNoDisplay, strings.Join(strings.Fields(err.Error()), " "))
	}
	return err
}

func (g *game) begin() (err error) {
	g.opened, g.last = true, time.Now()
	if monitor := ebiten.Monitor(); monitor != nil && !host.Browser {
		if w, h := monitor.Size(); w < 1280 || h < 800 {
			ebiten.SetWindowSize(max(minWidth, min(w, 1280)), max(minHeight, min(h-60, 800)))
		}
	}
	if g.Workspace, err = workspace.New(g.start); err == nil && g.start.ChooseLesson {
		g.chooseLesson()
	}
	return err
}

// Update implements [ebiten.Game].
func (g *game) Update() error {
	if !g.opened {
		if err := g.begin(); err != nil {
			return err
		}
	}
	now := time.Now()
	g.Workspace.Update(min(now.Sub(g.last).Seconds(), 0.25))
	g.last = now
	g.in.read(g.scale)
	g.serveHost()
	g.handleKeys()
	if g.in.dragging == "" {
		g.Release()
	}
	if err := g.layOut(); err != nil {
		return err
	}
	if g.quit {
		return ebiten.Termination
	}
	return nil
}

// Draw implements [ebiten.Game].
func (g *game) Draw(screen *ebiten.Image) {
	if g.canvas == nil {
		return
	}
	screen.Fill(color.RGBA{uint8(background[0] * 255), uint8(background[1] * 255), uint8(background[2] * 255), 255})
	g.layers.panels.draw(screen)
	g.ui.Draw(screen)
	g.layers.top.draw(screen)
	g.picture.take(screen)
}

// Layout implements [ebiten.Game]. debugui scales only by whole numbers, so
// the picture is drawn at the next one up, and Ebitengine shrinks it to fit.
func (g *game) Layout(width, height int) (int, int) {
	w, h := float64(max(width, 1)), float64(max(height, 1))
	zoom := min(g.zoom, w/minWidth, h/minHeight)
	device := 1.0
	if monitor := ebiten.Monitor(); monitor != nil {
		device = monitor.DeviceScaleFactor()
	}
	g.size = point{math.Round(min(w/zoom, 4096)), math.Round(min(h/zoom, 4096))}
	g.scale = max(1, math.Ceil(zoom*device-0.01))
	return int(g.size.x * g.scale), int(g.size.y * g.scale)
}
