package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/english"
	"bitlens/scenes"
)

// A Reading is what was taken from a trace.
type Reading struct {
	Entities int `json:"entities"`
	Frames   int `json:"frames"`
	// FPS is 0 if the trace has only frame numbers.
	FPS     float64          `json:"fps"`
	Ground  string           `json:"ground"`
	Columns []scenes.Reading `json:"columns"`
}

// ReadingOf returns nil for motion that came from no file.
func ReadingOf(source scenes.Source) *Reading {
	info := source.Info()
	if info.Read == nil {
		return nil
	}
	r := &Reading{info.Entities, info.Frames, info.FPS, info.Ground[0].String() + info.Ground[1].String(), info.Read}
	if info.Untimed {
		r.FPS = 0
	}
	return r
}

var unitNames = map[string]string{
	"s": "seconds", "ms": "milliseconds", "us": "microseconds", "ns": "nanoseconds", "deg": "degrees", "rad": "radians",
}

// Read prints what was taken from a trace, so that a misreading shows before
// any figure does. It prints nothing for a scene.
func Read(w io.Writer, source scenes.Source) {
	r := ReadingOf(source)
	if r == nil {
		return
	}
	pace := "with no times, so each is one packet"
	if r.FPS > 0 {
		pace = fmt.Sprintf("%s a second, over %s s", describe.Number(r.FPS), describe.Number(source.Time(r.Frames)))
	}
	paragraph(w, "", fmt.Sprintf("Read %s: %s in %s, %s.",
		source.Info().Name, english.Count(r.Entities, "entity"), english.Count(r.Frames, "frame"), pace))
	var columns []string
	for _, c := range r.Columns {
		columns = append(columns, columnWords(c))
	}
	const most = 24
	if len(columns) > most {
		columns = append(columns[:most], fmt.Sprintf("and %d more", len(columns)-most))
	}
	paragraph(w, "Columns: ", strings.Join(columns, ", ")+".")
	paragraph(w, "", fmt.Sprintf("The ground is %s.%s", r.Ground, derivedWords(r.Columns)))
	fmt.Fprintln(w)
}

func columnWords(c scenes.Reading) string {
	var details []string
	if !strings.EqualFold(c.Column, c.Role) {
		details = append(details, "from "+c.Column)
	}
	if c.Unit != "" {
		details = append(details, "in "+cmp.Or(unitNames[c.Unit], c.Unit))
	}
	if details == nil {
		return c.Role
	}
	return fmt.Sprintf("%s (%s)", c.Role, strings.Join(details, ", "))
}

// derivedWords names the motion that no column gave.
func derivedWords(columns []scenes.Reading) string {
	var derived []string
	for _, roles := range [][]string{{"velocity", "vx", "vy", "vz"}, {"speed"}, {"heading"}, {"rotation", "qx", "qy", "qz", "qw"}} {
		if !slices.ContainsFunc(columns, func(c scenes.Reading) bool { return slices.Contains(roles, c.Role) }) {
			derived = append(derived, roles[0])
		}
	}
	if derived == nil {
		return ""
	}
	return " Derived from the motion: " + strings.Join(derived, ", ") + "."
}
