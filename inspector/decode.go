package inspector

import (
	"errors"
	"fmt"

	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/listing"
	"bitlens/inspector/internal/terminal"
)

var decodeCommand = command{
	name:    "decode",
	summary: "Show the packets of a capture or a paste, bit by bit or as data.",
	examples: `
bitlens decode game.pcapng --schema auto --format entities
bitlens decode game.pcapng --schema game.yaml --port 7777
bitlens decode game.pcapng --schema game.yaml --format csv --filter 'id == 3'
echo 01fc08 | bitlens decode -
tcpdump -U -w - udp | bitlens decode - --schema rtp --format json`,
	flags: func() runner { return &decodeFlags{} },
}

type decodeFlags struct {
	Input   string       `arg:"" help:"A pcap or pcapng file, pasted bytes, raw bytes, or - for standard input."`
	Layout  schemaFlags  `embed:""`
	Output  listingFlags `embed:""`
	Capture captureFlags `embed:""`
}

// listingFlags belong to the commands that print packets.
type listingFlags struct {
	Format  string            `enum:"text,json,csv,hex,entities" default:"text" placeholder:"FORMAT" help:"text (the default), json, csv, hex, or entities: the motion, as a trace."`
	Map     map[string]string `mapsep:"," placeholder:"x=NAME" help:"With JSON, protobuf and the like, what the messages call id, x, y or z."`
	Spans   bool              `help:"With --format json, give the bits of every field."`
	Packets packetFlags       `embed:""`
}

func (f *decodeFlags) run(c *console) error {
	in, err := input.Open(f.Input, c.stdin, true)
	if err != nil {
		return err
	}
	defer in.Close()
	return f.decode(c, in)
}

func (f *decodeFlags) decode(c *console, in *input.Input) error {
	options, err := f.Output.reading(f.Layout)
	if err != nil {
		return err
	}
	summary := &flow.Summary{}
	err = c.readPackets(in, f.Capture, &options, func(next capture.Source) (err error) {
		summary, err = f.Output.print(c, options, next)
		return err
	})
	if c.writeErr != nil {
		return err
	}
	failed := c.summarize(summary)
	if failed != nil && err != nil {
		c.note("%v", failed)
	}
	if err != nil {
		return err
	}
	if failed != nil && options.Schema != nil {
		return errors.Join(failed, errors.New("bitlens doctor, with the same input and schema, looks for the cause"))
	}
	return failed
}

func (f listingFlags) reading(layout schemaFlags) (reading, error) {
	if f.Spans && f.Format != "json" && f.Format != "text" {
		return reading{}, fmt.Errorf("--format %s has no place for --spans; use --format json", f.Format)
	}
	if f.Format == "entities" && !layout.given() {
		return reading{}, errors.New("--format entities needs a layout; add --schema auto, or your own")
	}
	return f.Packets.reading(layout, f.Map)
}

func (f listingFlags) print(c *console, r reading, next capture.Source) (*flow.Summary, error) {
	return listing.Stream(c, listing.Options{Options: r.Options, Format: f.Format, Spans: f.Spans, Colour: terminal.HasColour(c.stdout)}, next)
}
