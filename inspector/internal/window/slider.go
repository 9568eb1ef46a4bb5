package window

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A slider is a label, a track and a box for a typed value. It is our own
// because debugui's is never logarithmic, and changes a value that lies outside
// its limits just by being shown.
type slider struct {
	id, label, hint string
	value, lo, hi   float64
	whole           bool
	// log spreads decades evenly. From a lo of 0 it starts at 0 and then covers
	// five decades; from a negative one it is the same both sides of 0.
	log     bool
	choices []float64
	tint    colour
}

// offShare is the part of a track that stands for 0.
const offShare = 0.05

// position returns where a value is along the track, from 0 to 1.
func (s slider) position(v float64) float64 {
	t := (v - s.lo) / (s.hi - s.lo)
	switch {
	case !s.log:
	case s.lo < 0:
		t = 0.5 + math.Asinh(v)/math.Asinh(s.hi)/2
	case v <= 0:
		t = 0
	case s.lo == 0:
		t = max(offShare, 1+math.Log10(v/s.hi)/5*(1-offShare))
	default:
		t = math.Log(v/s.lo) / math.Log(s.hi/s.lo)
	}
	if math.IsNaN(t) {
		return 0
	}
	return clamp(t, 0, 1)
}

// valueAt returns the value at a position, rounded to something a person would type.
func (s slider) valueAt(t float64) float64 {
	v := s.lo + t*(s.hi-s.lo)
	switch {
	case !s.log:
	case s.lo < 0:
		v = math.Round(math.Sinh((2*t-1)*math.Asinh(s.hi))*10) / 10
	case s.lo == 0 && t < offShare:
		v = 0
	case s.lo == 0:
		v = s.hi * math.Pow(10, (t-1)/(1-offShare)*5)
	default:
		v = s.lo * math.Pow(s.hi/s.lo, t)
	}
	if s.choices != nil {
		nearest := s.choices[0]
		for _, choice := range s.choices {
			if math.Abs(choice-v) < math.Abs(nearest-v) {
				nearest = choice
			}
		}
		return nearest
	}
	if s.log || !s.whole {
		v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', 1, 64), 64)
	}
	if s.whole {
		return math.Round(v)
	}
	return v + 0 // no negative zero
}

const (
	sliderLabel = 66
	sliderValue = 50
	thumbWidth  = 8
)

// slider returns a new value when it is dragged or typed to one.
func (g *game) slider(row box, s slider) (v float64, changed bool) {
	g.spot(s.id, row)
	g.explain(row, s.hint)
	g.text(row.cutLeft(sliderLabel), control, ink, s.label)
	text, entered := g.textBox(row.cutRight(sliderValue), textBox{id: s.id + " value", value: strconv.FormatFloat(s.value, 'g', 6, 64), style: control})
	row.cutRight(4)
	travel := row.inset(thumbWidth/2, 0)
	g.spots[s.id+" track"] = travel

	v = s.value
	if g.dragged(s.id, row) {
		v = s.valueAt(clamp((g.in.at.x-travel.x)/travel.w, 0, 1))
	} else if entered {
		typed, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
		if err != nil || math.IsNaN(typed) || math.IsInf(typed, 0) || s.whole && typed != math.Floor(typed) ||
			strings.Contains(text, ",") && len(text)-strings.Index(text, ",") == 4 { // 1,000 could be either
			g.Failed(fmt.Errorf("%s cannot be %q; type a number such as %g", s.label, text, s.valueAt(0.5)))
		} else {
			v = typed
		}
	}
	if s.tint == (colour{}) {
		s.tint = muted
	}
	x := math.Round(travel.x + s.position(v)*travel.w)
	track := row.inset(0, row.h/2-2)
	g.fill(track, black)
	g.fill(box{track.x, track.y, x - track.x, track.h}, s.tint.alpha(0.6))
	if g.in.dragging == s.id || g.hovering(row) {
		s.tint = ink
	}
	g.fill(box{x - thumbWidth/2, row.y + 2, thumbWidth, row.h - 4}, s.tint)
	return v, v != s.value
}
