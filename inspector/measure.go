package inspector

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"unicode"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/report"
	"bitlens/inspector/internal/simulate"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

var measureCommand = command{
	name:    "measure",
	summary: "Report the error and the bandwidth of motion through a layout, or where a capture's bytes go.",
	examples: `
bitlens measure swarm --schema snapshot --set x.bits=10 --players 16
bitlens measure match.csv --schema game.yaml --link mobile --baseline acked
bitlens measure match.csv --schema game.yaml --max-error 0.05 --max-kbps 64 --json
bitlens measure match.pcap --schema game.yaml --truth server.csv`,
	flags: func() runner { return &measureCommandFlags{} },
}

// measureCommandFlags add those for a capture to the flags that tune shares.
type measureCommandFlags struct {
	Measure measureFlags `embed:""`
	Capture captureFlags `embed:""`
	Packets packetFlags  `embed:""`
	Log     truthFlags   `embed:""`
}

type measureFlags struct {
	Source   string            `arg:"" optional:"" help:"A trace, for measure also a capture, - for standard input, or a scene: ${scenes}."`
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

func (f *measureCommandFlags) run(c *console) error {
	in, err := input.Open(f.Measure.Source, c.stdin, f.Measure.Source != "" && f.Capture.Format != "")
	if err != nil {
		return err
	}
	defer in.Close()
	switch isCapture, err := holdsPackets(in); {
	case err != nil:
		return err
	case isCapture || f.Capture.Format != "" && in.Kind == input.Capture:
		return f.measureCapture(c, in)
	case f.Capture != captureFlags{} || f.Packets != packetFlags{} || f.Log.Truth != "":
		return fmt.Errorf("%s is motion, so it takes neither --truth nor the other flags for packets", in.Name)
	}
	return f.Measure.measureMotion(c, in)
}

// holdsPackets looks further into what did not start as a trace, since one may
// have a long preamble or only names that --map explains.
func holdsPackets(in *input.Input) (bool, error) {
	if in.Kind != input.Capture || in.Head == nil {
		return false, nil
	}
	const reach = 16 << 20
	head, err := io.ReadAll(io.LimitReader(in, reach))
	if err != nil {
		return false, fmt.Errorf("%s: %w", in.Name, err)
	}
	in.Head, in.ReadCloser = head, struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(head), in.ReadCloser), in.ReadCloser}
	if scenes.IsTrace(head) {
		in.Kind = input.Trace
		return false, nil
	} else if capture.IsCapture(head) {
		return true, nil
	}
	// Bare decimals are more likely a table that lacks its header than pasted bytes.
	reader, err := capture.NewReader(bytes.NewReader(head), capture.Options{})
	if err != nil || !bytes.ContainsFunc(head, unicode.IsLetter) && bytes.ContainsAny(head, ",;") {
		return false, nil
	}
	defer reader.Close()
	return reader.Next(&capture.Packet{}) == nil, nil
}

func (f *measureFlags) measureMotion(c *console, in *input.Input) error {
	t, limits, err := f.prepareFrom(c, in)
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
	} else if err := c.printJSON(measurement{result, report.ReadingOf(t.source)}); err != nil {
		return err
	}
	return limits.check(result)
}

// prepare checks all that it can before anything is run.
func (f *measureFlags) prepare(c *console) (trial, budget, error) {
	in, err := input.Open(f.Source, c.stdin, false)
	if err != nil {
		return trial{}, budget{}, err
	}
	defer in.Close()
	if _, err := holdsPackets(in); err != nil {
		return trial{}, budget{}, err
	}
	return f.prepareFrom(c, in)
}

func (f *measureFlags) prepareFrom(c *console, in *input.Input) (trial, budget, error) {
	if f.Record == "-" {
		return trial{}, budget{}, errRecordNeedsFile
	}
	if err := checkOutput(f.Record, f.Source, f.Layout.Schema); err != nil {
		return trial{}, budget{}, err
	}
	t, err := newTrial(c, in, f.Layout, f.Settings)
	if err != nil {
		return trial{}, budget{}, err
	}
	var run *replication.Run
	if f.Budget.MaxError != nil {
		if run, err = replication.New(t.source, t.schema, t.settings, 0); err != nil {
			return trial{}, budget{}, err
		}
	}
	limits, err := f.Budget.parse(run)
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
