package inspector

import (
	"os"
	"runtime"
	"slices"

	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/window"
	"bitlens/inspector/internal/workspace"
)

var errNoDisplay = window.ErrNoDisplay

// openWindow runs the window until it is closed. When it returns errNoDisplay
// it has read nothing of the input or the tap, and has closed neither.
func openWindow(start workspace.Start) error {
	if usesX11 := !slices.Contains([]string{"windows", "darwin", "js"}, runtime.GOOS); usesX11 && os.Getenv("DISPLAY") == "" {
		return errNoDisplay
	}
	// A bad schema is reported before a window flashes up.
	if _, err := input.Schema(start.Schema, start.Sets); err != nil && start.Schema != flow.Auto && start.Schema != "" {
		return err
	}
	return window.Run(start)
}
