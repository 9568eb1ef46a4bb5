package inspector

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/infer"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/simulate"
)

var inferCommand = command{
	name:    "infer",
	summary: "Draft a schema from a capture that has none.",
	examples: `
bitlens infer game.pcapng -o game.yaml
bitlens infer game.pcapng --truth server.csv -o game.yaml
bitlens infer game.pcapng --over enet --filter 'time > 30' --json`,
	flags: func() runner { return &inferFlags{} },
}

// noTransport, given to --over, takes the payloads as they are.
const noTransport = "none"

type inferFlags struct {
	Input   string            `arg:"" help:"A capture or a paste, as for decode. A transport is recognised, unless --over names it or is none."`
	Output  string            `short:"o" placeholder:"FILE" help:"Save the schema here, in place of printing it."`
	JSON    bool              `name:"json" help:"Print the result as JSON, with each field's evidence."`
	Truth   truthFlags        `embed:""`
	Map     map[string]string `group:"Packets" mapsep:"," placeholder:"x=COLUMN" help:"The log's column for a role, or for time, frame or id."`
	FPS     float64           `group:"Packets" name:"fps" placeholder:"HZ" help:"Frames a second of a log that has only frame numbers."`
	Packets packetFlags       `embed:""`
	Capture captureFlags      `embed:""`
}

func (f *inferFlags) run(c *console) error {
	if f.Output == "-" && f.JSON {
		return errJSONAndOutput
	}
	if err := checkOutput(f.Output, f.Input, f.Truth.Truth, f.Packets.Over); err != nil {
		return err
	}
	if f.Truth.Truth == "" && (f.Map != nil || f.FPS != 0) {
		return errors.New("--map and --fps say how to read a log; give one with --truth")
	}
	var options infer.Options
	var err error
	if options.Truth, err = f.Truth.log(c, simulate.Settings{Map: f.Map, FPS: f.FPS}); err != nil {
		return err
	}
	sample, damage := f.readSample(c, &options)
	if isFatal(damage) {
		return damage
	}
	draft, err := sample.Infer(context.Background(), options)
	if err != nil {
		return errors.Join(failure{err}, damage)
	}
	return errors.Join(f.report(c, draft), damage)
}

// readSample takes the messages above the transport, and names that in the options if a flag did.
func (f *inferFlags) readSample(c *console, options *infer.Options) (*infer.Sample, error) {
	var layout schemaFlags
	switch f.Packets.Over {
	case "":
		layout.Schema = flow.Auto
	case noTransport:
		f.Packets.Over = ""
	default:
		name, _ := input.Over(f.Packets.Over, "", nil)
		_, options.Over, _ = strings.Cut(name, ":")
	}
	reading, err := f.Packets.reading(layout, nil)
	if err != nil {
		return nil, err
	}
	sample := &infer.Sample{}
	reading.quiet = true
	err = c.readMessages(f.Input, f.Capture, &reading, &flow.Summary{}, sample.Add)
	if reading.Auto != nil {
		if known, _ := reading.Auto.Busiest(); known.Schema != nil && !known.Transport {
			c.note("this is %s, which --schema %[1]s decodes already", known.Name)
		}
	}
	return sample, err
}

func (f *inferFlags) report(c *console, draft *infer.Draft) error {
	if !f.JSON || f.Output != "" {
		if err := c.saveText(f.Output, []byte(draft.Text)); err != nil {
			return err
		}
	}
	if f.JSON {
		return c.printJSON(draft)
	}
	c.note("%s", draft.Summary)
	if draft.ClockOffset != nil {
		c.note("The log's clock is the capture's plus %.3f s.", *draft.ClockOffset)
	}
	c.warnings(draft.Warnings)
	if draft.Fitting < draft.Packets {
		c.warn("only %d of the %d packets examined fit", draft.Fitting, draft.Packets)
	}
	if !isStandard(f.Output) {
		skip := ""
		if f.Packets.Skip > 0 {
			skip = fmt.Sprint(" --skip ", f.Packets.Skip)
		}
		c.note("Saved %s. To see it: bitlens %s --schema %[1]s%[3]s", f.Output, f.Input, skip)
	}
	return nil
}
