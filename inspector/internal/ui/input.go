package ui

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
)

// Input is the pointer and the keyboard on this frame.
//
// A press reaches the widgets one frame late, so that a text box has handed over
// its text by then. A finger presses only once it is known not to scroll.
type Input struct {
	At, Moved Point
	MovedAt   time.Time
	Down      bool
	Pressed   bool
	PressAt   Point
	Secondary bool // the right button was pressed
	Wheel     float64
	// Dragging names the widget that took the press, until the button is let go.
	Dragging string
	// Touched tells whether a finger was the last pointer.
	Touched bool

	keys     []string // named as for Context.Key, in order
	given    []string
	waiting  bool // a press that the widgets get on the next frame
	mouse    Point
	finger   bool // one is down, and has yet to tap, drag or scroll
	swiping  bool // it is going up or down
	scrolled bool // and something scrolls with it
	repeatAt map[ebiten.Key]time.Time
}

func (in *Input) read(scale float64) {
	place := func(x, y int) Point { return Pt(float64(x), float64(y)).Times(1 / scale) }
	before, press := in.At, inpututil.IsMouseButtonJustPressed(ebiten.MouseButtonLeft)
	if mouse := place(ebiten.CursorPosition()); mouse != in.mouse || press { // else it stays where a finger lifted
		in.At, in.mouse, in.Touched = mouse, mouse, false
	}
	if in.Down = ebiten.IsMouseButtonPressed(ebiten.MouseButtonLeft); press {
		in.PressAt = in.At
	}
	if touches := ebiten.AppendTouchIDs(nil); len(touches) > 0 {
		if in.At, in.Down, in.Touched = place(ebiten.TouchPosition(touches[0])), true, true; inpututil.TouchPressDuration(touches[0]) == 1 {
			before, in.PressAt, in.finger, in.swiping, in.scrolled = in.At, in.At, true, false, false
		}
	}
	if in.Moved = in.At.Sub(before); in.Moved != (Point{}) {
		in.MovedAt = time.Now()
	}
	if press = in.gesture() || press; press {
		in.Dragging = ""
	}
	in.Pressed, in.waiting = in.waiting && !press, press
	in.Secondary = inpututil.IsMouseButtonJustPressed(ebiten.MouseButtonRight)
	if _, in.Wheel = ebiten.Wheel(); runtime.GOOS == "js" {
		in.Wheel /= 100 // pixels to a click of the wheel
	}
	in.Wheel = Clamp(in.Wheel, -3, 3)
	in.readKeys()
}

// gesture tells whether a finger has just turned out to press: it has tapped,
// or gone sideways, or gone up or down over something that does not scroll.
func (in *Input) gesture() (press bool) {
	const slop = 8
	switch d := in.At.Sub(in.PressAt); {
	case in.swiping:
		press, in.swiping = !in.scrolled && in.Down, in.scrolled && in.Down
	case in.finger && (!in.Down || d.Length() > slop):
		in.finger, in.swiping = false, in.Down && math.Abs(d.Y) > math.Abs(d.X)
		press = !in.swiping
	}
	return press
}

var keyNames = map[ebiten.Key]string{
	ebiten.KeyLeft: "Left", ebiten.KeyRight: "Right", ebiten.KeyUp: "Up", ebiten.KeyDown: "Down",
	ebiten.KeyHome: "Home", ebiten.KeyEnd: "End", ebiten.KeyPageUp: "PageUp", ebiten.KeyPageDown: "PageDown",
	ebiten.KeyBackspace: "Backspace", ebiten.KeyDelete: "Delete", ebiten.KeyEnter: "Enter", ebiten.KeyNumpadEnter: "Enter",
	ebiten.KeyTab: "Tab", ebiten.KeyEscape: "Escape", ebiten.KeyF2: "F2",
}

func (in *Input) readKeys() {
	in.keys, in.given = in.given, nil
	prefix := ""
	// AltGr, which types letters, also reports Ctrl.
	command := ebiten.IsKeyPressed(ebiten.KeyControl) && !ebiten.IsKeyPressed(ebiten.KeyAlt) || ebiten.IsKeyPressed(ebiten.KeyMeta)
	if command {
		prefix = "Ctrl+"
	} else {
		for _, r := range ebiten.AppendInputChars(nil) {
			in.keys = append(in.keys, string(r))
		}
	}
	if ebiten.IsKeyPressed(ebiten.KeyShift) {
		prefix += "Shift+"
	}
	for key := range ebiten.KeyMax {
		if !in.repeats(key) {
			continue
		}
		if name := keyNames[key]; name != "" {
			in.keys = append(in.keys, prefix+name)
		} else if command {
			in.keys = append(in.keys, prefix+letterOf(key))
		}
	}
}

// letterOf goes by the user's layout. Where that is not Latin, it goes by the key's place.
func letterOf(key ebiten.Key) string {
	if name := ebiten.KeyName(key); len(name) == 1 {
		return strings.ToUpper(name)
	}
	return key.String()
}

// repeats is true when a key goes down, and then again and again while it is held.
func (in *Input) repeats(key ebiten.Key) bool {
	if in.repeatAt == nil {
		in.repeatAt = map[ebiten.Key]time.Time{}
	}
	switch next, held := in.repeatAt[key]; {
	case inpututil.IsKeyJustPressed(key):
		in.repeatAt[key] = time.Now().Add(400 * time.Millisecond)
	case held && inpututil.KeyPressDuration(key) > 3 && time.Now().After(next):
		in.repeatAt[key] = time.Now().Add(40 * time.Millisecond)
	default:
		return false
	}
	return true
}

// Give adds keys that came another way, as from a web page, to the next frame.
func (in *Input) Give(keys ...string) { in.given = append(in.given, keys...) }

// take hands each key to use, in order, and keeps those that it does not want.
func (in *Input) take(use func(key string) bool) {
	keys := in.keys
	in.keys = nil
	for _, key := range keys {
		if !use(key) {
			in.keys = append(in.keys, key)
		}
	}
}

// Key takes a key if it was pressed on this frame: a character as typed, or a
// name such as Left, Ctrl+Z or Ctrl+Shift+S. Characters go first to a text box that has the focus.
func (c *Context) Key(name string) bool {
	i := slices.Index(c.In.keys, name)
	if i < 0 || !c.awake() || c.Focused() != "" && isCharacter(name) {
		return false
	}
	c.In.keys = slices.Delete(c.In.keys, i, i+1)
	return true
}

func isCharacter(key string) bool { return utf8.RuneCountInString(key) == 1 }
