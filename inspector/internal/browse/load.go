package browse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"sync/atomic"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/job"
	"bitlens/inspector/internal/tap"
)

// Loading is how far the reading of a capture has got.
type Loading struct {
	Done bool
	// Share is from 0 to 1, or 0 when the input's size is unknown.
	Share float64
	Notes []string
	Err   error
}

// A loader fills a store in the background.
type loader struct {
	store    *capture.Store
	work     job.Job[Loading]
	progress job.Progress
	piped    bool // so its end may be far off
	stopped  atomic.Bool
	names    []string // of its flows
}

func load(fill func(ctx context.Context, l *loader) (notes []string, err error)) *loader {
	l := &loader{store: capture.NewStore()}
	l.work.Start(func(ctx context.Context, publish func(*Loading)) {
		defer l.store.End()
		notes, err := fill(ctx, l)
		publish(&Loading{Done: true, Share: 1, Notes: notes, Err: err})
	})
	return l
}

func loadInput(in *input.Input, options capture.Options) *loader {
	l := load(func(ctx context.Context, l *loader) ([]string, error) {
		defer in.Close()
		return readPackets(l.progress.Reader(ctx, in, in.Size), options, func(p *capture.Packet) error {
			if l.stopped.Load() {
				return fmt.Errorf("the reading was cancelled after %s", describe.Count(l.store.Len(), "packet"))
			}
			return l.store.Add(p)
		})
	})
	l.piped = in.Size == 0
	return l
}

// readPackets hands over the packets of an input, and returns the reader's notes. add may stop it with io.EOF.
func readPackets(from io.Reader, options capture.Options, add func(*capture.Packet) error) (notes []string, err error) {
	r, err := capture.NewReader(from, options)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	err = capture.Source(r.Next).Each(add)
	return r.Notes(), err
}

func loadTap(tap *tap.Tap) *loader {
	return load(func(ctx context.Context, l *loader) (_ []string, err error) {
		for open := true; open && err == nil; {
			var p capture.Packet
			select {
			case <-ctx.Done():
				return nil, ctx.Err()
			case p, open = <-tap.Packets():
			}
			if open {
				err = l.store.Add(&p)
			}
		}
		return nil, err
	})
}

// loadValues writes a packet from each JSON object, at once.
func loadValues(s *schema.Schema, objects []string) (*loader, error) {
	l, encoder := &loader{store: capture.NewStore()}, flow.NewEncoder(s)
	defer l.store.End()
	l.work.Start(func(_ context.Context, publish func(*Loading)) { publish(&Loading{Done: true}) })
	for i, object := range objects {
		p := capture.Packet{N: i + 1}
		_, err := encoder.Encode(&p, []byte(object))
		if err == nil {
			err = l.store.Add(&p)
		}
		if err != nil {
			return l, fmt.Errorf("packet %d: %w", i+1, err)
		}
	}
	return l, nil
}

func (l *loader) release() {
	if l != nil {
		l.work.Stop()
		_ = l.store.Close() // only a temporary file goes
	}
}

// Loading returns how far the capture has been read.
func (l *loader) Loading() Loading {
	return *cmp.Or(l.work.Result(), &Loading{Share: l.progress.Share()})
}

// StopLoading keeps the packets that have been read, and reads no more.
func (l *loader) StopLoading() { l.stopped.Store(true) }

const namedFlows = 200 // the filter reaches the rest

// FlowNames returns the number and the ends of each of the first flows.
func (l *loader) FlowNames() []string {
	if count := min(l.store.FlowCount(), namedFlows); len(l.names) < count {
		for _, f := range l.store.Flows()[len(l.names):count] {
			l.names = append(l.names, fmt.Sprintf("%d: %s", len(l.names)+1, f.Flow))
		}
	}
	return l.names
}

// Check tells why an input gives no packet at all, or returns nil.
func Check(from io.Reader, head []byte, s *schema.Schema, o Options) error {
	found := capture.IsCapture(head) // a schema or a flag may yet find packets in it
	notes, err := readPackets(from, o.reading(s), func(p *capture.Packet) error {
		if found = true; o.Format == "" && !p.Src.IsValid() && len(p.Data) > math.MaxUint16 {
			return errors.New("it is no capture, trace or schema that bitlens knows, and it is too large to be one packet")
		}
		return io.EOF
	})
	if err == nil && !found {
		err = errors.New(strings.TrimSpace("it holds no packets. " + strings.Join(notes, " ")))
	}
	return err
}
