package inspector

import (
	"errors"

	"bitlens/inspector/internal/workspace"
)

var errNoDisplay = errors.New("there is no display for the window")

// openWindow runs the window until it is closed. When it returns errNoDisplay
// it has read nothing of the input or the tap, and has closed neither.
func openWindow(_ workspace.Start) error { return errNoDisplay }
