package inspector

import (
	"cmp"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"bitlens/inspector/internal/browse"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/tap"
	"bitlens/inspector/internal/workspace"
)

var tapCommand = command{
	name:    "tap",
	summary: "Relay a game's UDP, and show both directions live.",
	examples: `
bitlens tap --listen 127.0.0.1:7778 --to 127.0.0.1:7777 --schema game.yaml
bitlens tap --to 7777 --record session.pcapng --no-window`,
	flags: func() runner { return &tapFlags{} },
}

// A tap ends within a second of an interrupt, however much it has yet to print.
const (
	printGrace = 200 * time.Millisecond // to start on the packets that wait
	writeGrace = 600 * time.Millisecond // for standard output to take what was started
	noteGrace  = 200 * time.Millisecond // then, for standard error to take the totals
)

type tapFlags struct {
	Listen   string       `placeholder:"ADDR" help:"Where the game's clients connect: HOST:PORT, or a port on loopback (7778)."`
	To       string       `required:"" placeholder:"ADDR" help:"The game's server."`
	Record   string       `placeholder:"FILE" help:"Also write the packets to a pcapng file."`
	NoWindow bool         `help:"Print the packets, as decode does."`
	Layout   schemaFlags  `embed:""`
	Output   listingFlags `embed:""`
}

func (f *tapFlags) run(c *console) error {
	options, err := f.Output.reading(f.Layout)
	if err != nil {
		return err
	}
	if f.Record == "-" {
		return errRecordNeedsFile
	}
	if err := checkOutput(f.Record, f.Layout.Schema, f.Output.Packets.Over); err != nil {
		return err
	}
	relay, err := tap.Listen(tap.Options{Listen: f.Listen, To: f.To, Record: f.Record})
	if err != nil {
		return err
	}
	finish := sync.OnceValue(func() error { return f.finish(c, relay) })
	if !f.NoWindow {
		c.onInterrupt(func() { os.Exit(c.status(finish())) })
		if err := openWindow(f.start(relay)); !errors.Is(err, errNoDisplay) {
			return cmp.Or(err, finish())
		}
		c.note("%v, so the packets are printed", errNoDisplay)
	}
	var late atomic.Bool
	c.onInterrupt(func() {
		time.AfterFunc(printGrace, func() { late.Store(true) })
		stalled := time.After(writeGrace)
		relay.Close()
		<-stalled
		time.AfterFunc(noteGrace, func() { os.Exit(1) }) // standard error may be as stalled
		c.warn("the output is not being read fast enough, so its last packets were not written")
		os.Exit(c.status(finish()))
	})
	c.note("relaying %s to %s; Ctrl+C stops", relay.Addr(), f.To)
	relayed := func(p *capture.Packet) error {
		open := !late.Load()
		if open {
			*p, open = <-relay.Packets()
		}
		if !open {
			return io.EOF
		}
		return nil
	}
	summary := &flow.Summary{}
	err = c.recognize(&options, relayed, func(next capture.Source) (err error) {
		summary, err = f.Output.print(c, options, next)
		return err
	})
	return cmp.Or(finish(), err, c.summarize(summary))
}

func (f *tapFlags) start(relay *tap.Tap) workspace.Start {
	layout, _ := f.Output.Packets.layer(f.Layout, f.Output.Map) // run has checked it
	return workspace.Start{
		Tap: relay, Schema: layout.Schema, Sets: layout.Set,
		Options: browse.Options{Skip: f.Output.Packets.Skip, Filter: f.Output.Packets.Filter},
	}
}

// finish closes the tap and its recording, and says what it did.
func (f *tapFlags) finish(c *console, relay *tap.Tap) error {
	err := relay.Close()
	stats := relay.Stats()
	c.note("relayed %s, %s", describe.Count(stats.Packets, "packet"), describe.Count(stats.Bytes, "byte"))
	for _, trouble := range []struct {
		packets int
		what    string
	}{
		{stats.Unseen + len(relay.Packets()), "relayed but not shown, as the display could not keep up"},
		{stats.Unrecorded, "relayed but not recorded"},
		{stats.Refused, "refused, from clients past the limit"},
		{stats.Failed, "not delivered; is the server listening on " + f.To + "?"},
	} {
		if trouble.packets > 0 {
			c.warn("%s %s", describe.Count(trouble.packets, "packet"), trouble.what)
		}
	}
	return err
}
