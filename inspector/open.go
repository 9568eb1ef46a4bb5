package inspector

import (
	"errors"
	"fmt"

	"github.com/alecthomas/kong"

	"bitlens/inspector/internal/browse"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/report"
	"bitlens/inspector/internal/simulate"
	"bitlens/inspector/internal/terminal"
	"bitlens/inspector/internal/workspace"
	"bitlens/scenes/replication"
)

var openCommand = command{
	summary: "A visual packet inspector for multiplayer games.",
	examples: `
bitlens                                    the window, on the default scene
bitlens match.csv --schema game.yaml       your motion through your layout
bitlens game.pcapng --schema game.yaml     a capture, bit by bit
bitlens measure swarm --loss 5 --json      error and bandwidth, for a script`,
	flags: func() runner { return &openFlags{} },
}

type openFlags struct {
	Source   string            `arg:"" optional:"" help:"A trace, a capture, - for standard input, or a scene: ${scenes}."`
	Version  kong.VersionFlag  `help:"Print the version."`
	Layout   schemaFlags       `embed:""`
	Settings simulate.Settings `embed:""`
	Capture  captureFlags      `embed:""`
	Packets  packetFlags       `embed:""`
	Log      truthFlags        `embed:""`
}

func (f *openFlags) run(c *console) error {
	options, err := f.Capture.options()
	if err != nil {
		return err
	}
	in, err := input.Open(f.Source, c.stdin, f.Source != "" && options.Format != "")
	if err != nil {
		return err
	}
	defer in.Close()
	var names map[string]string
	if in.Kind == input.Capture {
		names = f.Log.names(f.Settings)
	} else if f.Log.Truth != "" {
		return fmt.Errorf("--truth is for a capture, and %s is motion", in.Name)
	}
	log, err := f.Log.log(c, f.Settings)
	if err != nil {
		return err
	}
	layout, err := f.Packets.layer(f.Layout, names)
	if err != nil {
		return err
	}
	err = openWindow(workspace.Start{
		Input: in, Schema: layout.Schema, Sets: layout.Set, Settings: f.Settings, Truth: log,
		Options: browse.Options{Format: options.Format, Prefix: options.Prefix, Port: options.Port, Server: options.Server, Skip: f.Packets.Skip, Filter: f.Packets.Filter},
	})
	if !errors.Is(err, errNoDisplay) {
		return err
	}
	if log != nil {
		return fmt.Errorf("%w; bitlens measure, with the same capture and --truth, prints the comparison", err)
	}
	if in.Kind == input.Capture {
		c.note("%v, so the packets are printed", err)
		decode := decodeFlags{Layout: f.Packets.orAuto(f.Layout), Capture: f.Capture, Output: listingFlags{Format: "text", Map: names, Packets: f.Packets}}
		return decode.decode(c, in)
	}
	c.note("%v, so here is a report", err)
	return f.report(c, in)
}

// report prints what the window would open on: the first packet, and what the whole run costs.
func (f *openFlags) report(c *console, in *input.Input) error {
	t, err := newTrial(c, in, f.Layout, f.Settings)
	if err != nil {
		return err
	}
	report.Read(c, t.source)
	previewed := false
	result, err := t.measure(func(run *replication.Run) {
		if !previewed && len(run.Tick().Packets) > 0 {
			report.Preview(c, t.source, run, terminal.HasColour(c.stdout))
			previewed = true
		}
	})
	if err != nil {
		return err
	}
	c.notes(result.Notes)
	report.Measurement(c, t.source, t.schema, result)
	return nil
}
