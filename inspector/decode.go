package inspector

import (
	"errors"
	"fmt"

	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/listing"
	"bitlens/inspector/internal/terminal"
)

var decodeCommand = command{
	name:    "decode",
	summary: "Show the packets of a capture or a paste, bit by bit or as data.",
	examples: `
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
	Format  string      `enum:"text,json,csv,hex" default:"text" placeholder:"FORMAT" help:"text (the default), json, csv or hex."`
	Spans   bool        `help:"With --format json, give the bits of every field."`
	Packets packetFlags `embed:""`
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
	options, err := f.Output.options(c, f.Layout)
	if err != nil {
		return err
	}
	summary := &flow.Summary{}
	err = c.readPackets(in, f.Capture, func(next capture.Source) (count int, err error) {
		summary, err = listing.Stream(c, options, next)
		return summary.Read, err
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

func (f listingFlags) options(c *console, layout schemaFlags) (listing.Options, error) {
	if f.Spans && f.Format != "json" && f.Format != "text" {
		return listing.Options{}, fmt.Errorf("--format %s has no place for --spans; use --format json", f.Format)
	}
	s, err := layout.loadIfGiven()
	if err != nil {
		return listing.Options{}, err
	}
	options := listing.Options{Options: f.Packets.options(s), Format: f.Format, Spans: f.Spans, Colour: terminal.HasColour(c.stdout)}
	_, err = flow.NewDecoder(options.Options) // finds a bad filter before any input is awaited
	return options, err
}

// summarize prints a listing's warnings, and returns its failure.
func (c *console) summarize(summary *flow.Summary) error {
	for _, warning := range summary.Warnings() {
		c.warn("%s", warning)
	}
	if summary.Read > 0 && summary.Matched == 0 {
		c.note("the filter matches none of the %s", describe.Count(summary.Read, "packet"))
	}
	if err := summary.Failure(); err != nil {
		return failure{err}
	}
	return nil
}
