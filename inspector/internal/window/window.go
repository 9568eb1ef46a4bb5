// Package window draws the inspector and takes its input.
//
// A panel is a type in a file of its own; panel.go says what it is given. On
// each Update it reads the workspace, draws with package ui, and hands back actions.
package window

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"bitlens/inspector/internal/host"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
)

// ErrNoDisplay is a window that could not be opened. Nothing of the input has been read.
var ErrNoDisplay = errors.New("there is no display for the window")

// Run shows the window until it is closed. It must be called on the main goroutine.
func Run(start workspace.Start) error {
	w := newWindow(start)
	return w.run(w)
}

// A window is the toolbar, the panels of each tab, and what goes in and out.
type window struct {
	frame
	start      workspace.Start
	opened     bool // Update has been called, so there is a display
	quit       bool
	last       time.Time
	zoom       float64 // the user's enlargement
	tabs       map[*workspace.Tab]*panels
	picture    picture
	lastFolder string
	address    address
}

func newWindow(start workspace.Start) *window {
	w := &window{start: start, zoom: 1, tabs: map[*workspace.Tab]*panels{}}
	w.frame = frame{trails: true, arrows: true, loupe: true, firstRun: true, maximised: noSlot}
	w.Context = &ui.Context{Highlighted: func(name string) bool { return w.Tab.Highlighted(name) }, Copy: host.Copy}
	return w
}

// run shows the window with a game that is w, or a test's wrapper around it.
func (w *window) run(wrapped ebiten.Game) error {
	ebiten.SetWindowTitle("bitlens")
	ebiten.SetWindowSize(1280, 800)
	ebiten.SetWindowSizeLimits(360, 480, -1, -1)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetWindowClosingHandled(true)
	ebiten.SetTPS(ebiten.SyncWithFPS) // Update lays out a picture, so more than one a frame is waste
	ebiten.SetScreenClearedEveryFrame(false)
	err := ebiten.RunGame(wrapped)
	if w.Workspace != nil {
		w.Close()
	}
	if err != nil && !w.opened {
		return fmt.Errorf("%w (%s)", ErrNoDisplay, strings.Join(strings.Fields(err.Error()), " "))
	}
	return err
}

func (w *window) begin() (err error) {
	w.opened, w.last = true, time.Now()
	if monitor := ebiten.Monitor(); monitor != nil && !host.Browser {
		if width, height := monitor.Size(); width < 1280 || height < 800 {
			ebiten.SetWindowSize(max(minWidth, min(width, 1280)), max(minHeight, min(height-60, 800)))
		}
	}
	if w.Workspace, err = workspace.New(w.start); err == nil && w.start.ChooseLesson {
		w.chooseLesson()
	}
	return err
}

// Update implements [ebiten.Game].
func (w *window) Update() error {
	if !w.opened {
		if err := w.begin(); err != nil {
			return err
		}
	}
	now := time.Now()
	w.Workspace.Update(min(now.Sub(w.last).Seconds(), 0.25))
	w.last = now
	w.Modal = w.dialog != nil
	w.Frame(w.layOut)
	w.Failed(w.Err)
	w.Hold(w.In.Dragging != "" || time.Since(w.typedAt) < typingPause)
	for _, a := range w.actions {
		w.Do(a)
	}
	if w.actions = nil; host.Browser {
		w.syncPage()
	}
	if w.quit {
		return ebiten.Termination
	}
	return nil
}

// Draw implements [ebiten.Game].
func (w *window) Draw(screen *ebiten.Image) {
	w.Context.Draw(screen)
	w.picture.take(screen)
}

// Layout implements [ebiten.Game].
func (w *window) Layout(width, height int) (int, int) {
	outer := ui.Pt(float64(max(width, 1)), float64(max(height, 1)))
	zoom, device := min(w.zoom, outer.X/minWidth, outer.Y/minHeight), 1.0
	if w.Roomy = zoom < leastZoom; w.Roomy {
		zoom = 1
	}
	if monitor := ebiten.Monitor(); monitor != nil {
		device = monitor.DeviceScaleFactor()
	}
	return w.Resize(ui.Pt(math.Round(min(outer.X/zoom, 4096)), math.Round(min(outer.Y/zoom, 4096))), zoom*device)
}
