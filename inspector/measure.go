package inspector

import (
	"context"
	"errors"
	"io"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/report"
	"bitlens/inspector/internal/simulate"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

var measureCommand = command{
	name:    "measure",
	summary: "Send motion through a layout, and report the error and the bandwidth.",
	examples: `
bitlens measure swarm --schema snapshot --set x.bits=10 --players 16
bitlens measure match.csv --schema game.yaml --link mobile --baseline acked
bitlens measure match.csv --schema game.yaml --max-error 0.05 --max-kbps 64 --json`,
	flags: func() runner { return &measureFlags{} },
}

type measureFlags struct {
	Source   string            `arg:"" optional:"" help:"A trace, - for standard input, or a scene: ${scenes}."`
	Layout   schemaFlags       `embed:""`
	JSON     bool              `name:"json" help:"Print the result as JSON."`
	Record   string            `placeholder:"FILE" help:"Write what the receiver got as a pcap or pcapng file."`
	Budget   budgetFlags       `embed:""`
	Settings simulate.Settings `embed:""`
}

// A trial is motion, with the layout and the settings that it is sent under.
type trial struct {
	source   scenes.Source
	schema   *schema.Schema
	settings replication.Settings
}

// A measurement is what --json prints.
type measurement struct {
	*replication.Report
	Read *report.Reading `json:"read,omitempty"`
}

func (f *measureFlags) run(c *console) error {
	t, limits, err := f.prepare(c)
	if err != nil {
		return err
	}
	result, err := t.record(c, f.Record)
	if err != nil {
		return err
	}
	c.notes(result.Notes)
	if !f.JSON {
		report.Read(c, t.source)
		report.Measurement(c, t.source, t.schema, result)
	} else if err := c.printJSON(measurement{result, report.ReadingOf(t.source)}); err != nil && c.writeErr == nil {
		return err
	}
	return limits.check(result)
}

// prepare checks all that it can before anything is run.
func (f *measureFlags) prepare(c *console) (trial, budget, error) {
	if f.Record == "-" {
		return trial{}, budget{}, errRecordNeedsFile
	}
	if err := checkOutput(f.Record, f.Source, f.Layout.Schema); err != nil {
		return trial{}, budget{}, err
	}
	in, err := input.Open(f.Source, c.stdin, false)
	if err != nil {
		return trial{}, budget{}, err
	}
	defer in.Close()
	t, err := newTrial(c, in, f.Layout, f.Settings)
	if err != nil {
		return trial{}, budget{}, err
	}
	limits, err := f.Budget.parse(t)
	return t, limits, err
}

var errRecordNeedsFile = errors.New("--record needs a file; standard output is for the results")

func newTrial(c *console, in *input.Input, layout schemaFlags, settings simulate.Settings) (t trial, err error) {
	if t.schema, err = layout.load(); err != nil {
		return t, err
	}
	if t.settings, err = settings.Replication(); err != nil {
		return t, err
	}
	if t.source, err = settings.Source(in); err != nil {
		return t, err
	}
	c.notes(t.source.Info().Notes)
	return t, nil
}

func (t trial) measure(watch func(*replication.Run)) (*replication.Report, error) {
	return replication.Measure(context.Background(), t.source, t.schema, t.settings, watch)
}

// record is measure, and also saves the packets unless path is empty.
func (t trial) record(c *console, path string) (result *replication.Report, err error) {
	if path == "" {
		return t.measure(nil)
	}
	err = c.save(path, func(w io.Writer) error {
		sink, err := newCaptureSink(w, path)
		if err != nil {
			return err
		}
		received := arrivals{sink: sink}
		if result, err = t.measure(received.watch); err != nil {
			return err
		}
		return received.finish()
	})
	return result, err
}
