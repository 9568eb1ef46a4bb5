package inspector

import (
	"cmp"
	"context"
	"errors"
	"io"

	"bitlens/inspector/internal/report"
	"bitlens/inspector/internal/simulate"
	"bitlens/scenes/replication"
	"bitlens/scenes/tune"
)

var tuneCommand = command{
	name:    "tune",
	summary: "Find the fewest bits for an error, or the least error for a bandwidth.",
	examples: `
bitlens tune match.csv --schema game.yaml --max-error 0.05 -o tuned.yaml
bitlens tune match.csv --schema game.yaml --max-error 0.05 --max-error heading=2 --keep x.range
bitlens tune match.csv --schema game.yaml --max-error 0.05 --redesign -o small.yaml
bitlens tune swarm --max-kbps 40`,
	flags: func() runner { return &tuneFlags{} },
}

type tuneFlags struct {
	Measure  measureFlags     `embed:""`
	Output   string           `short:"o" placeholder:"FILE" help:"Save the tuned schema, if it is within the budget; - for standard output."`
	Headroom simulate.Percent `group:"Budget" default:"10" placeholder:"PERCENT" help:"How much wider than the data to make the bounds (10). 0 fits the error to this motion alone."`
	Redesign bool             `group:"Budget" help:"Change the structure of the records too: differences, size classes, prediction and gaps."`
	Keep     []string         `group:"Budget" placeholder:"x.range" help:"Leave this as it is: a field, or its range, bits or threshold; or keep out a change of --redesign. Repeatable."`
}

func (f *tuneFlags) run(c *console) error {
	if b := f.Measure.Budget; b.MaxError == nil && b.MaxKbps == nil && b.MaxPeakKbps == nil {
		return errors.New("tune needs a goal: --max-error E or --max-kbps K")
	}
	if f.Output == "-" && f.Measure.JSON {
		return errJSONAndOutput
	}
	if err := checkOutput(f.Output, f.Measure.Source); err != nil {
		return err
	}
	progress := startTuneProgress(c)
	defer progress.stop()
	t, limits, err := f.Measure.prepare(c)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	c.onInterrupt(cancel)
	result, err := tune.Search(ctx, t.source, t.schema, t.settings, tune.Goal{
		MaxError: limits.maxError, MaxKbps: limits.maxKbps, MaxPeakKbps: limits.maxPeakKbps,
		Headroom: float64(f.Headroom), Keep: f.Keep, Redesign: f.Redesign, Progress: progress.take,
	})
	progress.stop()
	if errors.Is(err, context.Canceled) {
		if result = progress.best.Load(); result == nil || !result.Met {
			return failure{errors.New("interrupted before any layout met the goal, so nothing was saved")}
		}
		c.note("interrupted; this is the best layout so far")
	} else if err != nil {
		return err
	}
	c.notes(result.After.Notes)
	if err := f.print(c, t, result); err != nil {
		return err
	}
	if !result.Met {
		missed := cmp.Or(limits.check(result.After), errors.New("over budget: other motion within the bounds can pass --max-error; --headroom 0 fits to this motion alone"))
		return failure{errors.Join(missed, errors.New("that is the best possible layout, so nothing was saved"))}
	}
	t.schema = result.Schema
	return f.save(c, t)
}

func (f *tuneFlags) print(c *console, t trial, result *tune.Result) error {
	if !f.Measure.JSON {
		var w io.Writer = c
		if f.Output == "-" {
			w = c.stderr
		}
		report.Tuning(w, t.source, result)
		return nil
	}
	edits := make([]string, len(result.Edits))
	for i, edit := range result.Edits {
		edits[i] = edit.String()
	}
	guarantees := map[string]float64{}
	for name, bound := range result.Guarantees {
		guarantees[cmp.Or(name, "position")] = bound
	}
	return c.printJSON(struct {
		Met        bool                `json:"met"`
		Set        []string            `json:"set"`
		Before     *replication.Report `json:"before"`
		After      *replication.Report `json:"after"`
		Guarantees map[string]float64  `json:"guarantees"`
		Notes      []string            `json:"notes"`
		Ladder     []tune.Change       `json:"ladder,omitempty"`
		Trained    tune.Part           `json:"trained,omitzero"`
		HeldOut    tune.Part           `json:"held_out,omitzero"`
		Read       *report.Reading     `json:"read,omitempty"`
	}{
		result.Met, edits, result.Before, result.After, guarantees, append([]string{}, result.Notes...),
		result.Ladder, result.Trained, result.HeldOut, report.ReadingOf(t.source),
	})
}

func (f *tuneFlags) save(c *console, tuned trial) error {
	if f.Output != "" {
		if err := c.saveText(f.Output, tuned.schema.Text()); err != nil {
			return err
		}
	}
	if f.Measure.Record == "" {
		return nil
	}
	_, err := tuned.record(c, f.Measure.Record)
	return err
}
