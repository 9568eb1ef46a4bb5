// Package ui is the theme and the widgets of the window. It knows nothing of packets.
//
// Widgets are immediate: one call draws a widget and says what was done to it.
// They add triangles to a canvas during [Context.Frame], and [Context.Draw] only plays those back.
package ui

import (
	"image"
	"image/color"
	"math"

	"github.com/ebitengine/debugui"
	"github.com/hajimehoshi/ebiten/v2"
)

// A Context is the screen, the pointer and the keyboard. The zero value is ready for Resize.
type Context struct {
	*Canvas // the layer being drawn on
	keyboard
	In   Input
	Size Point // in layout units
	// Modal leaves only what is drawn after Above within reach.
	Modal bool
	Spacing
	// Highlighted tells whether a named place is to glow.
	Highlighted func(name string) bool
	// Copy puts text on the clipboard.
	Copy func(text string) error

	// These are made afresh on each frame.
	Places     map[string]Box // by name
	TextPlaces []Box          // where a tap should bring up a keyboard
	Hint       string         // about what is under the pointer
	Err        error          // in something that was typed

	scale  float64 // whole pixels to a unit
	atlas  atlas
	layers [layers]Canvas
	forms  map[string]*debugui.DebugUI
	menu   menu
	drawn  image.Rectangle
	cursor ebiten.CursorShapeType
}

const (
	baseLayer = iota
	topLayer
	menuLayer
	layers
)

// Resize takes the size in layout units and the screen's pixels to each, and
// returns the size in pixels. debugui scales only by whole numbers, so the
// picture is drawn at the next one up, and Ebitengine shrinks it to fit.
func (c *Context) Resize(size Point, density float64) (width, height int) {
	c.Size, c.scale = size, max(1, math.Ceil(density-0.01))
	return int(size.X * c.scale), int(size.Y * c.scale)
}

// Frame reads the devices, and lets contents lay out one picture.
func (c *Context) Frame(contents func(whole Box)) {
	whole := Box{W: c.Size.X, H: c.Size.Y}
	c.In.read(c.scale)
	c.atlas.prepare(c.scale)
	for i := range c.layers {
		c.layers[i].reset(&c.atlas, whole)
	}
	if clear(c.Places); c.Places == nil {
		c.Places, c.forms = map[string]Box{}, map[string]*debugui.DebugUI{}
	}
	c.Canvas, c.TextPlaces = &c.layers[baseLayer], c.TextPlaces[:0]
	c.Hint, c.Err, c.focus.seen, c.cursor = "", nil, false, ebiten.CursorShapeDefault
	c.menu.show(c)
	if contents(whole); !c.focus.seen {
		c.Blur()
	}
	if ebiten.CursorShape() != c.cursor {
		ebiten.SetCursorShape(c.cursor)
	}
	if !c.In.Down {
		c.In.Dragging = ""
	}
}

// Above draws the rest of the frame over all that came before.
func (c *Context) Above() { c.Canvas = &c.layers[topLayer] }

// Draw plays the last frame back, unless the screen has it already.
func (c *Context) Draw(screen *ebiten.Image) {
	same := screen.Bounds() == c.drawn && !c.atlas.fresh
	for i := range c.layers {
		same = c.layers[i].remember() && same
	}
	if c.Canvas == nil || same {
		return
	}
	c.drawn, c.atlas.fresh = screen.Bounds(), false
	screen.Fill(color.RGBA{R: uint8(Background[0] * 255), G: uint8(Background[1] * 255), B: uint8(Background[2] * 255), A: 255})
	for i := range c.layers {
		c.layers[i].draw(screen)
	}
}

// Batches returns the draw calls of the last frame.
func (c *Context) Batches() (n int) {
	for i := range c.layers {
		n += len(c.layers[i].sections)
	}
	return n
}

// Reachable tells whether a point is on a box, on its visible part, and under nothing modal.
func (c *Context) Reachable(b Box, p Point) bool { return b.Has(p) && c.Area.Has(p) && c.awake() }

func (c *Context) awake() bool {
	if c.menu.open() {
		return c.Canvas == &c.layers[menuLayer]
	}
	return !c.Modal || c.Canvas != &c.layers[baseLayer]
}

// Hovering tells whether the pointer rests on a box.
func (c *Context) Hovering(b Box) bool { return c.In.Dragging == "" && c.Reachable(b, c.In.At) }

// Clicked takes this frame's press if it is on a box.
func (c *Context) Clicked(b Box) bool {
	hit := c.In.Pressed && c.Reachable(b, c.In.PressAt)
	c.In.Pressed = c.In.Pressed && !hit
	return hit
}

// Dragged is true from a press on a box until the button is let go.
func (c *Context) Dragged(id string, b Box) bool {
	if c.Clicked(b) {
		c.In.Dragging = id
	}
	return c.In.Dragging == id
}

// Interrupt lets go of the pointer and the keyboard, as when a dialog opens.
func (c *Context) Interrupt() {
	c.In.Dragging, c.In.waiting, c.In.Pressed, c.In.keys = "", false, false, nil
	c.menu = menu{}
	c.Blur()
}

// Tip sets the Hint while the pointer is on a box.
func (c *Context) Tip(b Box, text string) {
	if text != "" && c.Hovering(b) {
		c.Hint = text
	}
}

// Name notes a place on screen, and lights it up if it is highlighted.
func (c *Context) Name(name string, b Box) {
	if c.Places[name] = b; c.Highlighted(name) {
		c.Glow(b)
	}
}
