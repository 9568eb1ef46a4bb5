package ui

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A Slider is a label, a track and a box for a typed value. It is our own
// because debugui's is never logarithmic, and changes a value that lies outside
// its limits just by being shown.
type Slider struct {
	ID, Label, Hint string
	Value, Lo, Hi   float64
	Whole           bool
	// Log spreads decades evenly. From a lo of 0 it starts at 0 and then covers
	// five decades; from a negative one it is the same both sides of 0.
	Log     bool
	Choices []float64
	Tint    Colour
}

// offShare is the part of a track that stands for 0.
const offShare = 0.05

// position returns where a value is along the track, from 0 to 1.
func (s Slider) position(v float64) float64 {
	t := (v - s.Lo) / (s.Hi - s.Lo)
	switch {
	case !s.Log:
	case s.Lo < 0:
		t = 0.5 + math.Asinh(v)/math.Asinh(s.Hi)/2
	case v <= 0:
		t = 0
	case s.Lo == 0:
		t = max(offShare, 1+math.Log10(v/s.Hi)/5*(1-offShare))
	default:
		t = math.Log(v/s.Lo) / math.Log(s.Hi/s.Lo)
	}
	if math.IsNaN(t) {
		return 0
	}
	return Clamp(t, 0, 1)
}

// valueAt returns the value at a position, rounded to something a person would type.
func (s Slider) valueAt(t float64) float64 {
	v := s.Lo + t*(s.Hi-s.Lo)
	switch {
	case !s.Log:
	case s.Lo < 0:
		v = math.Round(math.Sinh((2*t-1)*math.Asinh(s.Hi))*10) / 10
	case s.Lo == 0 && t < offShare:
		v = 0
	case s.Lo == 0:
		v = s.Hi * math.Pow(10, (t-1)/(1-offShare)*5)
	default:
		v = s.Lo * math.Pow(s.Hi/s.Lo, t)
	}
	if s.Choices != nil {
		nearest := s.Choices[0]
		for _, choice := range s.Choices {
			if math.Abs(choice-v) < math.Abs(nearest-v) {
				nearest = choice
			}
		}
		return nearest
	}
	if s.Log || !s.Whole {
		v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', 1, 64), 64)
	}
	if s.Whole {
		return math.Round(v)
	}
	return v + 0 // no negative zero
}

const (
	sliderValue = 52
	thumbWidth  = 12
)

// Slider returns a new value when it is dragged or typed to one.
func (c *Context) Slider(row Box, s Slider) (v float64, changed bool) {
	c.Name(s.ID, row)
	c.Tip(row, s.Hint)
	c.Text(row.CutLeft(labelWidth), Body, Muted, s.Label)
	text, entered := c.TextBox(row.CutRight(sliderValue), TextBox{ID: s.ID + " value", Value: strconv.FormatFloat(s.Value, 'g', 6, 64)})
	row.CutRight(4)
	travel := row.Inset(thumbWidth/2, 0)
	c.Places[s.ID+" track"] = travel

	v = s.Value
	if c.Dragged(s.ID, row) {
		v = s.valueAt(Clamp((c.In.At.X-travel.X)/travel.W, 0, 1))
	} else if entered {
		typed, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
		if err != nil || math.IsNaN(typed) || math.IsInf(typed, 0) || s.Whole && typed != math.Floor(typed) ||
			strings.Contains(text, ",") && len(text)-strings.Index(text, ",") == 4 { // 1,000 could be either
			c.Err = fmt.Errorf("%s cannot be %q; type a number such as %g", s.Label, text, s.valueAt(0.5))
		} else {
			v = typed
		}
	}
	if s.Tint == (Colour{}) {
		s.Tint = Muted
	}
	x := math.Round(travel.X + s.position(v)*travel.W)
	track := Rect(row.X, math.Round(row.Centre().Y)-2, row.W, 3)
	c.Fill(track, Face)
	c.Fill(Rect(track.X, track.Y, x-track.X, track.H), s.Tint.Alpha(0.6))
	if c.In.Dragging == s.ID || c.Hovering(row) {
		s.Tint = Ink
	}
	c.Disc(Pt(x, track.Centre().Y), thumbWidth/2, s.Tint)
	return v, v != s.Value
}
