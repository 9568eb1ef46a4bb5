package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/english"
	"bitlens/scenes"
	"bitlens/scenes/tune"
)

// Tuning prints a layout's cost before and after a search, and the edits between the two.
func Tuning(w io.Writer, source scenes.Source, result *tune.Result) {
	Read(w, source)
	before, after, title := result.Before, result.After, "after"
	if !result.Met {
		title = "best possible"
	}
	rows := [][]string{
		{"", "before", title},
		{"payload bytes", whole(before.PayloadBytes), whole(after.PayloadBytes)},
		{"kbit/s", describe.Number(before.Kbps), describe.Number(after.Kbps)},
		{"  in the busiest second", describe.Number(before.PeakKbps), describe.Number(after.PeakKbps)},
		{"largest error", exact(before.Error.Max), exact(after.Error.Max)},
	}
	for _, was := range before.Fields {
		for _, is := range after.Fields {
			if is.Name == was.Name && is.Error.Max != was.Error.Max {
				rows = append(rows, []string{"  of " + is.Name, exact(was.Error.Max), exact(is.Error.Max)})
			}
		}
	}
	table(w, append(rows, []string{"largest shown", exact(before.Shown.Max), exact(after.Shown.Max)})...)
	switch {
	case len(result.Edits) == 0:
		fmt.Fprintln(w, "The layout needs no change.")
	case result.Ladder != nil:
		printLadder(w, result)
	default:
		fmt.Fprintln(w, shellWords(describe.Flags(result.Edits, nil)))
	}
	printGuarantees(w, result)
	if len(after.Findings) > 0 {
		fmt.Fprintln(w)
		printFindings(w, after.Findings)
	}
}

func printGuarantees(w io.Writer, result *tune.Result) {
	var bounds []string
	for _, name := range slices.Sorted(maps.Keys(result.Guarantees)) {
		bounds = append(bounds, exact(result.Guarantees[name])+" in "+cmp.Or(name, "position"))
	}
	if result.Ladder == nil && (bounds != nil || result.Notes != nil) {
		fmt.Fprintln(w)
	}
	if bounds != nil {
		paragraph(w, "", "Any motion within the bounds is off by at most "+strings.Join(bounds, ", and ")+".")
	}
	for _, note := range result.Notes {
		paragraph(w, "  ! ", note)
	}
}

func printLadder(w io.Writer, result *tune.Result) {
	fmt.Fprintln(w, "Changes, and the bytes that each saved (--keep NAME leaves one out)")
	for _, c := range result.Ladder {
		saved := whole(c.Saved)
		if c.KeptOut {
			saved = "kept out"
		}
		paragraph(w, fmt.Sprintf("  %-11s %10s  ", c.Name, saved), c.Sentence)
	}
	fmt.Fprintln(w)
	row := func(name string, p tune.Part) []string {
		return []string{name, english.Thousands(p.Ticks), whole(p.Before), whole(p.After), percent(float64(p.After) / float64(max(1, p.Before)))}
	}
	table(w, []string{"Payload bytes", "ticks", "before", "after", "left"},
		row("  trained on", result.Trained), row("  not trained on", result.HeldOut))
}
