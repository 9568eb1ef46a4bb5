package report

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/english"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

// Measurement prints what a run cost in bytes and in error, and what to fix.
func Measurement(w io.Writer, source scenes.Source, s *schema.Schema, r *replication.Report) {
	paragraph(w, "", fmt.Sprintf("%s through %s: %s for %s s, in %s, of which %s lost.",
		source.Info().Name, cmp.Or(s.Name, "the schema"), english.Count(r.Entities, "entity"), describe.Number(r.Seconds),
		english.Count(r.Packets, "packet"), english.Thousands(r.Lost)))
	fmt.Fprintln(w)
	printCost(w, r)
	printErrors(w, source, r)
	printFields(w, r)
	printFindings(w, r.Findings)
}

func printCost(w io.Writer, r *replication.Report) {
	row := func(name string, size int64) []string {
		return []string{name, whole(size), ratio(size, int64(r.Packets)), ratio(size, r.PayloadBytes) + "×"}
	}
	table(w, []string{"Cost", "bytes", "a packet", "size"},
		row("  payload", r.PayloadBytes), row("  with IP and UDP", r.WireBytes),
		row("  payload as floats", r.FloatBytes), row("  payload as JSON", r.JSONBytes))
	table(w, []string{"Bandwidth", "kbit/s"},
		[]string{"  to each client", describe.Number(r.Kbps)},
		[]string{"  in its busiest second", describe.Number(r.PeakKbps)},
		[]string{"  from a server with " + english.Count(r.Players, "player"), describe.Number(r.ServerKbps)})
}

func printErrors(w io.Writer, source scenes.Source, r *replication.Report) {
	row := func(name string, s replication.Stats) []string {
		return []string{name, exact(s.Max), exact(s.P99), exact(s.RMS), exact(s.Final)}
	}
	table(w, []string{"Distance from the true position", "max", "p99", "rms", "final"},
		row("  error: what the encoding costs", r.Error), row("  shown: what a player sees", r.Shown))
	c := r.Causes
	total := c.Sum()
	if total == 0 {
		return
	}
	cause := func(name string, mean float64) []string {
		return []string{"  " + name, describe.Number(mean), percent(mean / total)}
	}
	rows := [][]string{
		{"Causes of what is shown", "mean", "share"},
		cause("quantization", c.Quantization), cause("clamping", c.Clamping), cause("threshold", c.Threshold),
		cause("send rate and delay", c.Delay), cause("loss", c.Loss),
	}
	for i, mean := range []float64{c.DeadReckoning, c.Budget, c.Relevance} {
		if mean > 0 {
			rows = append(rows, cause([]string{"dead reckoning", "packet budget", "out of the radius"}[i], mean))
		}
	}
	table(w, rows...)
	paragraph(w, "", fmt.Sprintf("The worst moment is at %s s, for entity %s.",
		describe.Number(source.Time(r.WorstFrame)), entityName(source, r.WorstEntity)))
	if r.Teleports > 0 {
		fmt.Fprintf(w, "Not counted as error: %s.\n", english.Count(r.Teleports, "teleport"))
	}
	fmt.Fprintln(w)
}

func printFields(w io.Writer, r *replication.Report) {
	rows := [][]string{{"Field", "bits a packet", "share", "max error", "clamped"}}
	for _, f := range r.Fields {
		row := []string{"  " + f.Name, ratio(f.Bits, int64(r.Packets)), percent(float64(f.Bits) / float64(max(1, 8*r.PayloadBytes)))}
		if f.Error.Max > 0 || f.Min != f.Max {
			row = append(row, describe.Number(f.Error.Max), english.Thousands(f.Clamped))
		}
		rows = append(rows, row)
	}
	table(w, rows...)
}

func printFindings(w io.Writer, findings []replication.Finding) {
	if len(findings) == 0 {
		fmt.Fprintln(w, "No findings.")
		return
	}
	fmt.Fprintln(w, "Findings")
	for _, f := range findings {
		paragraph(w, "  ! ", f.Message)
		if fix := describe.Flags(f.Set, f.Settings); len(fix) > 0 {
			fmt.Fprintln(w, "    fix:", shellWords(fix))
		}
	}
}

func entityName(source scenes.Source, entity int) string {
	if ids := source.Info().IDs; entity >= 0 && entity < len(ids) {
		return ids[entity]
	}
	return strconv.Itoa(entity)
}
