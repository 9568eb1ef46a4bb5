package window

import (
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"bitlens/inspector/internal/host"
)

// devices are the mouse and the keyboard on this frame.
//
// A press reaches our own widgets one frame late, once debugui has said that
// none of its own took it. Otherwise a click on an open dropdown would fall
// through to whatever lies beneath.
type devices struct {
	at, moved point
	movedAt   time.Time
	down      bool
	pressed   bool
	pressAt   point
	secondary bool // the right button was pressed
	wheel     float64
	typed     []rune
	// dragging names the widget that took the press, until the button is let go.
	dragging string

	waiting  bool // a press that debugui has yet to pass on
	touches  []ebiten.TouchID
	repeatAt map[ebiten.Key]time.Time
}

func (in *devices) read(scale float64) {
	x, y := ebiten.CursorPosition()
	in.down = ebiten.IsMouseButtonPressed(ebiten.MouseButtonLeft)
	press := inpututil.IsMouseButtonJustPressed(ebiten.MouseButtonLeft)
	if in.touches = ebiten.AppendTouchIDs(in.touches[:0]); len(in.touches) > 0 {
		x, y = ebiten.TouchPosition(in.touches[0])
		in.down, press = true, inpututil.TouchPressDuration(in.touches[0]) == 1
	}
	at := point{float64(x), float64(y)}.times(1 / scale)
	if in.at, in.moved = at, at.sub(in.at); in.moved != (point{}) {
		in.movedAt = time.Now()
	}
	if in.pressed, in.waiting = in.waiting && !press, press; press {
		in.pressAt, in.dragging = at, ""
	}
	in.secondary = inpututil.IsMouseButtonJustPressed(ebiten.MouseButtonRight)
	if _, in.wheel = ebiten.Wheel(); host.Browser {
		in.wheel /= 100 // pixels to a notch
	}
	in.wheel = clamp(in.wheel, -3, 3)
	in.typed = ebiten.AppendInputChars(in.typed[:0])
}

// finish ends the frame. taken tells whether a debugui widget has the mouse.
func (in *devices) finish(taken bool) {
	in.waiting = in.waiting && !taken
	if !in.down {
		in.dragging = ""
	}
}

// repeats is true when a key goes down, and then again and again while it is held.
func (in *devices) repeats(key ebiten.Key) bool {
	now := time.Now()
	if in.repeatAt == nil {
		in.repeatAt = map[ebiten.Key]time.Time{}
	}
	switch next, held := in.repeatAt[key]; {
	case inpututil.IsKeyJustPressed(key):
		in.repeatAt[key] = now.Add(400 * time.Millisecond)
	case held && inpututil.KeyPressDuration(key) > 3 && now.After(next):
		in.repeatAt[key] = now.Add(40 * time.Millisecond)
	default:
		return false
	}
	return true
}

// command is Ctrl, or the Command key. AltGr, which types letters, also reports Ctrl.
func command() bool {
	return ebiten.IsKeyPressed(ebiten.KeyControl) && !ebiten.IsKeyPressed(ebiten.KeyAlt) || ebiten.IsKeyPressed(ebiten.KeyMeta)
}
