package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/breakdown"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/english"
	"bitlens/inspector/internal/truth"
)

// Breakdown prints where the bytes of a capture go.
func Breakdown(w io.Writer, name string, s *schema.Schema, r *breakdown.Result, saving *breakdown.Saving) {
	layout := "as bytes"
	if s != nil {
		layout = "through " + cmp.Or(s.Name, "the schema")
	}
	span := "with no times"
	if r.Seconds > 0 {
		span = "over " + describe.Number(r.Seconds) + " s"
	}
	paragraph(w, "", fmt.Sprintf("Read %s %s: %s in %s, %s.", name, layout, english.Count(r.Packets, "packet"), english.Count(len(r.Flows), "flow"), span))
	fmt.Fprintln(w)
	printTotals(w, r)
	share := func(bytes float64) string { return percent(bytes / float64(max(1, r.PayloadBytes))) }
	largest(w, []string{"Flow", "packets", "wire bytes", "kbit/s", "peak"}, r.Flows, 8, func(f breakdown.Flow) []string {
		return []string{f.Name, english.Thousands(f.Packets), whole(f.WireBytes), rate(f.Kbps), rate(f.PeakKbps)}
	})
	largest(w, []string{"Message", "bytes", "share", "count", "each"}, r.Messages, 16, func(m breakdown.Message) []string {
		row := []string{m.Name, whole(m.Bytes), share(float64(m.Bytes))}
		if m.Count > 0 {
			row = append(row, english.Thousands(m.Count), ratio(m.Bytes, int64(m.Count)))
		}
		return row
	})
	if entities := r.NamedEntities(); len(entities) > 0 {
		largest(w, []string{"Entity", "bytes", "share"}, entities, 8, func(e breakdown.Entity) []string {
			return []string{e.Name, whole(e.Bytes), share(float64(e.Bytes))}
		})
	}
	largest(w, []string{"Field", "bytes", "share"}, r.Fields, 16, func(f breakdown.Field) []string {
		return []string{f.Name, whole((f.Bits + 4) / 8), share(float64(f.Bits) / 8)}
	})
	if constant := slices.DeleteFunc(slices.Clone(r.Fields), func(f breakdown.Field) bool { return f.Constant == "" }); len(constant) > 0 {
		largest(w, []string{"Never changes", "bytes", "share", "value"}, constant, 8, func(f breakdown.Field) []string {
			if f.Constant == breakdown.PerEntity {
				f.Value = "each entity's own"
			}
			return []string{f.Name, whole((f.Bits + 4) / 8), share(float64(f.Bits) / 8), shorten(f.Value, 20)}
		})
	}
	if saving != nil {
		if paragraph(w, "", saving.String()); saving.After < saving.Before {
			paragraph(w, "", "For that layout, give tune --redesign the output of decode --format entities.")
		}
		fmt.Fprintln(w)
	}
}

func printTotals(w io.Writer, r *breakdown.Result) {
	row := func(name string, bytes int64) []string {
		share := float64(bytes) / float64(max(1, r.WireBytes))
		return []string{"  " + name, whole(bytes), percent(share), rate(share * r.Kbps)}
	}
	rows := [][]string{{"Bytes", "bytes", "share", "kbit/s", "peak"}, row("the game's messages", r.PayloadBytes-r.TransportBytes)}
	if r.TransportBytes > 0 {
		rows = append(rows, row("its transport", r.TransportBytes))
	}
	network := "network headers"
	if r.WireBytes < r.PayloadBytes {
		network += ", less compression"
	} else if r.Estimated {
		network += ", estimated"
	}
	table(w, append(rows, row(network, r.WireBytes-r.PayloadBytes), append(row("on the wire", r.WireBytes), rate(r.PeakKbps)))...)
}

// largest prints the first of some items, and counts the rest.
func largest[T any](w io.Writer, heading []string, items []T, most int, row func(T) []string) {
	rows := [][]string{heading}
	for _, item := range items[:min(len(items), most)] {
		cells := row(item)
		cells[0] = "  " + shorten(cells[0], 46)
		rows = append(rows, cells)
	}
	if len(items) > most {
		rows = append(rows, []string{fmt.Sprintf("  and %s more, in --json", english.Thousands(len(items)-most))})
	}
	table(w, rows...)
}

// shorten leaves out the middle of a long name, since paths differ at their ends.
func shorten(name string, most int) string {
	runes := []rune(name)
	if len(runes) <= most {
		return name
	}
	return string(runes[:most/3]) + "…" + string(runes[len(runes)-(most-most/3-1):])
}

// Truth prints how far the decoded positions are from the game's own log, over time.
// It prints nothing for nil.
func Truth(w io.Writer, c *truth.Comparison) {
	if c == nil {
		return
	}
	Read(w, c.Log)
	paragraph(w, "", c.String())
	fmt.Fprintln(w)
	table(w, []string{"Distance from the logged position", "max", "p99", "rms"}, []string{"  error", exact(c.Error.Max), exact(c.Error.P99), exact(c.Error.RMS)})
	if c.Error.Max == 0 {
		return
	}
	const spans, barWidth = 10, 30
	rows := [][]string{{"Error over time", "max"}}
	for _, p := range c.OverTime(spans) {
		bar := int(math.Round(barWidth * p.Max / c.Error.Max))
		rows = append(rows, []string{fmt.Sprintf("  from %.2f s", p.Time), exact(p.Max), strings.Repeat("#", bar) + strings.Repeat(" ", barWidth-bar)})
	}
	table(w, rows...)
	worst := c.Worst()
	paragraph(w, "", fmt.Sprintf("The worst moment is at %s s, for entity %s.", describe.Number(worst.Time), worst.ID))
}
