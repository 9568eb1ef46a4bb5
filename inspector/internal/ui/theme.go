package ui

import (
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/goregular"
)

// A Colour is red, green, blue and alpha from 0 to 1, not premultiplied.
type Colour [4]float32

// RGB takes a colour as CSS writes it.
func RGB(hex uint32) Colour {
	return Colour{float32(hex>>16) / 255, float32(hex>>8&255) / 255, float32(hex&255) / 255, 1}
}

// Alpha returns the colour with a share of its opacity.
func (c Colour) Alpha(a float64) Colour {
	c[3] *= float32(a)
	return c
}

// The palette.
var (
	Background = RGB(0x161920)
	Raised     = RGB(0x1f232c)
	Face       = RGB(0x2f3541) // of a button
	Rule       = RGB(0x313743)
	Ink        = RGB(0xe6e9ef)
	Muted      = RGB(0xa3abb9)
	Faint      = RGB(0x7d8696)
	Black      = RGB(0x0f1116)
	Accent     = RGB(0x7cc4ff)
	Warning    = RGB(0xff8a70)
	Good       = RGB(0x5fd3ae)
)

// The spacing, in layout units.
const (
	Pad            = 8
	ScrollbarWidth = 8
	labelWidth     = 76
	cornerRadius   = 4
)

// A Style is a typeface at a size.
type Style uint8

// The styles.
const (
	Small Style = iota
	Body
	Strong
	Mono
	Prose   // lessons, for the back of a room
	Heading // and headline figures
	Digits  // the bits of a worked step
	Brief   // lessons, on a phone
	styles
)

var typefaces = [styles]struct {
	ttf  []byte
	size float64
}{
	Small: {goregular.TTF, 11}, Body: {goregular.TTF, 13}, Strong: {gobold.TTF, 13}, Mono: {gomono.TTF, 12},
	Prose: {goregular.TTF, 17}, Heading: {gobold.TTF, 19}, Digits: {gomono.TTF, 17}, Brief: {goregular.TTF, 14},
}

// Spacing gives the sizes that depend on the pointer.
type Spacing struct {
	// Roomy makes controls large enough for a finger.
	Roomy bool
}

// RowHeight returns the height of a control, which is more where fingers are likely.
func (s Spacing) RowHeight() float64 {
	if s.Roomy {
		return 30
	}
	return 21
}

// HeaderHeight returns the height of a row of buttons.
func (s Spacing) HeaderHeight() float64 { return s.RowHeight() + 7 }
