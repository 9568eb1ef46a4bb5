package inspector

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/schollz/progressbar/v3"

	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/terminal"
)

const progressFrom = 16 << 20 // bytes; a smaller file is done too soon for a bar to help

// readPackets hands the packets of an input to use, which returns how many it
// read and any error from next. It reports on the input itself: how it was
// read, and whether it was damaged or empty.
func (c *console) readPackets(in *input.Input, flags captureFlags, r reading, use func(next capture.Source) (int, error)) error {
	options, err := flags.options()
	if err != nil {
		return err
	}
	source, endProgress := c.showProgress(in)
	reader, err := capture.NewReader(source, r.capture(options))
	if err != nil {
		endProgress()
		return fmt.Errorf("%s: %w", in.Name, err)
	}
	count, err := use(reader.Next)
	endProgress()
	if c.writeErr != nil {
		return c.writeErr // the reader may still be waiting for input, so it cannot be closed
	}
	defer reader.Close()
	for _, note := range reader.Notes() {
		c.note("%s: %s", in.Name, note)
	}
	switch {
	case err != nil && count > 0 && errors.As(err, new(*capture.DamageError)):
		return failure{fmt.Errorf("%s: %w", in.Name, err)}
	case err != nil:
		return fmt.Errorf("%s: %w", in.Name, err)
	case count == 0:
		return fmt.Errorf("%s holds no packets", in.Name)
	}
	return nil
}

// readMessages is readPackets for a command that visits each message. Under
// --schema auto, r has the busiest flow's schema from the first visit on.
func (c *console) readMessages(in *input.Input, flags captureFlags, r *reading, visit func(*flow.Message)) error {
	return c.readPackets(in, flags, *r, func(next capture.Source) (payloads int, err error) {
		next, end, err := c.recognize(r, next)
		if err != nil {
			return 0, err
		}
		defer end()
		decoder, err := flow.NewDecoder(r.Options)
		if err != nil {
			return 0, err
		}
		err = next.Each(func(p *capture.Packet) error {
			payloads++
			for m := range decoder.Decode(p) {
				visit(m)
			}
			return nil
		})
		for m := range decoder.Flush() {
			visit(m)
		}
		return payloads, err
	})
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
