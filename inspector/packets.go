package inspector

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/schollz/progressbar/v3"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/terminal"
)

const progressFrom = 16 << 20 // bytes; a smaller file is done too soon for a bar to help

// A reading is how a command decodes its packets.
type reading struct {
	flow.Options
	auto  bool
	quiet bool          // auto does not say what it took
	edits []schema.Edit // of the schemas that auto finds
}

// recognize hands use the payloads. Under --schema auto it first gives the reading
// its schemas, that of the busiest flow for its own, and afterwards says what it took.
func (c *console) recognize(r *reading, next capture.Source, use func(capture.Source) error) error {
	if !r.auto {
		return use(next)
	}
	r.Auto = flow.NewRecognizer(next, r.Skip, r.edits)
	busiest, err := r.Auto.Busiest()
	if err != nil {
		return err
	}
	r.Schema = busiest.Schema
	if err = use(r.Auto.Next); !r.quiet {
		c.note("%s", r.Auto)
	}
	return err
}

// readPackets is recognize for the payloads of an input, and reports on how that was read.
// If it was damaged but gave some, the error is a failure: see [isFatal].
func (c *console) readPackets(in *input.Input, flags captureFlags, r *reading, use func(capture.Source) error) error {
	options, err := flags.options()
	if err != nil {
		return err
	}
	options = r.Capture(options)
	options.Polling = options.Polling || r.auto
	source, endProgress := c.showProgress(in)
	reader, err := capture.NewReader(source, options)
	if err != nil {
		endProgress()
		return fmt.Errorf("%s: %w", in.Name, err)
	}
	err = c.recognize(r, reader.Next, use)
	endProgress()
	if c.writeErr != nil {
		return c.writeErr // the reader may still be waiting for input, so it cannot be closed
	}
	defer reader.Close()
	for _, note := range reader.Notes() {
		c.note("%s: %s", in.Name, note)
	}
	if damage, ok := errors.AsType[*capture.DamageError](err); ok && damage.Packets > 0 {
		return failure{fmt.Errorf("%s: %w", in.Name, err)}
	} else if err != nil {
		return fmt.Errorf("%s: %w", in.Name, err)
	}
	return nil
}

// readMessages opens a file, or "-", and is [flow.Decoder.Each] over its packets.
func (c *console) readMessages(name string, flags captureFlags, r *reading, summary *flow.Summary, visit func(*flow.Message)) error {
	in, err := input.Open(name, c.stdin, true)
	if err != nil {
		return err
	}
	defer in.Close()
	return c.readPackets(in, flags, r, func(next capture.Source) error {
		decoder, err := flow.NewDecoder(r.Options)
		if err != nil {
			return err
		}
		return decoder.Each(next, summary, visit)
	})
}

// summarize prints the warnings about the messages that were read, and returns their failure.
func (c *console) summarize(summary *flow.Summary) error {
	c.warnings(summary.Warnings())
	if summary.Matched == 0 && summary.Payloads > 0 {
		c.note("%v", errNoMessages(summary))
	}
	if err := summary.Failure(); err != nil {
		return failure{err}
	}
	return nil
}

// errNoMessages says why no message matched.
func errNoMessages(summary *flow.Summary) error {
	if summary.Read == 0 {
		return fmt.Errorf("the %s hold no message above the transport", describe.Count(summary.Payloads, "packet"))
	}
	return fmt.Errorf("the filter matches none of the %s", describe.Count(summary.Read, "packet"))
}

// showProgress draws a bar as a big file is read, unless results are scrolling past.
func (c *console) showProgress(in *input.Input) (r io.Reader, end func()) {
	if in.Size < progressFrom || !terminal.Is(c.stderr) || terminal.Is(c.stdout) {
		return in, func() {}
	}
	bar := progressbar.NewOptions64(in.Size,
		progressbar.OptionSetWriter(c.stderr),
		progressbar.OptionShowBytes(true),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish())
	reader := progressbar.NewReader(in, bar)
	return &reader, func() { _ = bar.Finish() } // only the bar could be lost
}
