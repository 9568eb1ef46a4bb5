package inspector

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"bitlens/inspector/internal/breakdown"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/report"
	"bitlens/inspector/internal/simulate"
	"bitlens/inspector/internal/truth"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

// truthFlags belong to the commands that set a capture beside the game's own log.
type truthFlags struct {
	Truth string `group:"Packets" placeholder:"LOG" help:"A trace that the game logged during the capture, to compare it with. --map and --fps are then the log's."`
}

// log reads the trace, or returns nil if none was named.
func (f truthFlags) log(c *console, settings simulate.Settings) (scenes.Source, error) {
	if f.Truth == "" {
		return nil, nil
	}
	in, err := input.Open(f.Truth, c.stdin, true)
	if err != nil {
		return nil, fmt.Errorf("--truth: %w", err)
	}
	defer in.Close()
	log, err := scenes.ReadTrace(in, scenes.TraceOptions{Name: in.Name, FPS: settings.FPS, Columns: settings.Map, Ground: settings.Ground})
	if err == nil {
		c.notes(log.Info().Notes)
	}
	return log, err
}

// names returns the pairs of --map that are for the capture's messages.
func (f truthFlags) names(settings simulate.Settings) map[string]string {
	if f.Truth != "" {
		return nil
	}
	return settings.Map
}

// A captureResult is what measure finds in a capture, and what --json prints of it.
type captureResult struct {
	*breakdown.Result
	Redesign *breakdown.Saving `json:"redesign,omitempty"`
	*comparison
}

// comparison is a pointer in captureResult, so that all its keys go without --truth.
type comparison struct {
	Offset   float64         `json:"clock_offset"`
	Error    truth.Stats     `json:"error"`
	OverTime []truth.Point   `json:"error_over_time"`
	Compared int             `json:"compared"`
	Skipped  int             `json:"skipped"`
	Read     *report.Reading `json:"read"`
}

// measureCapture says where a capture's bytes go, and how far it is from the game's log.
func (f *measureCommandFlags) measureCapture(c *console, in *input.Input) error {
	limits, r, err := f.prepareCapture()
	if err != nil {
		return err
	}
	log, err := f.Log.log(c, f.Measure.Settings)
	if err != nil {
		return err
	}
	var positions truth.Collector
	visit := func(*flow.Message) {}
	if log != nil {
		visit = positions.Add
	}
	var tally *breakdown.Tally
	damage := c.readPackets(in, f.Capture, &r, func(next capture.Source) (err error) {
		if tally, err = breakdown.New(r.Options); err != nil {
			return err
		}
		return next.Each(func(p *capture.Packet) error {
			tally.Add(p, visit)
			return nil
		})
	})
	if isFatal(damage) {
		return damage
	}
	result, summary := tally.Finish(visit)
	found, misfit := captureResult{Result: result}, c.summarize(summary)
	if found.Redesign, err = tally.Redesign(context.Background()); err != nil {
		c.note("no redesign was tried: %v", err)
	}
	var compared *truth.Comparison
	if log != nil {
		if positions.Full {
			c.warn("the capture is past the limit on positions, so only its start is compared with the log")
		}
		if compared, err = truth.Compare(context.Background(), log, positions.Updates()); err != nil {
			return errors.Join(misfit, err)
		}
		found.comparison = &comparison{compared.Offset, compared.Error, compared.OverTime(100), compared.Compared, compared.Skipped, report.ReadingOf(log)}
	}
	if !f.Measure.JSON {
		report.Breakdown(c, in.Name, r.Schema, result, found.Redesign)
		report.Truth(c, compared)
	} else if err := c.printJSON(found); err != nil {
		return err
	}
	return errors.Join(damage, misfit, limits.check(found.worst()))
}

// prepareCapture checks the flags before any input is read.
func (f *measureCommandFlags) prepareCapture() (limits budget, r reading, err error) {
	m := f.Measure
	simulated := m.Settings.Changed()
	if m.Record != "" {
		simulated["record"] = m.Record
	}
	delete(simulated, "fps")
	delete(simulated, "ground")
	if names := slices.Sorted(maps.Keys(simulated)); names != nil {
		return limits, r, fmt.Errorf("--%s is for motion that is sent, and this is a capture; decode --format entities turns it into a trace", names[0])
	}
	if f.Packets.Filter != "" {
		return limits, r, errors.New("measure counts every byte, so it takes no --filter; --port keeps one client's traffic")
	}
	if limits, err = m.Budget.parse(nil); err != nil {
		return limits, r, err
	}
	if m.Budget.MaxError != nil && f.Log.Truth == "" {
		return limits, r, errors.New("--max-error needs --truth, since a capture alone does not say where things really were")
	}
	r, err = f.Packets.reading(f.Packets.orAuto(m.Layout), f.Log.names(m.Settings))
	return limits, r, err
}

// worst has the figures that a budget limits: the error, and the rates of the busiest flows.
func (found captureResult) worst() *replication.Report {
	r := &replication.Report{}
	for _, f := range found.Flows {
		r.Kbps, r.PeakKbps = max(r.Kbps, f.Kbps), max(r.PeakKbps, f.PeakKbps)
	}
	if found.comparison != nil {
		r.Error.Max = found.Error.Max
	}
	return r
}
