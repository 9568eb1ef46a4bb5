package workspace

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/input"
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

// A feed fills a store in the background.
type feed struct {
	store   *capture.Store
	loading job[Loading]
}

type countingReader struct {
	io.Reader
	read atomic.Int64 // decompression may read from a goroutine of its own
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.read.Add(int64(n))
	return n, err
}

func browseInput(in *input.Input, options capture.Options) *Browser {
	f := &feed{store: capture.NewStore()}
	f.loading.start(func(ctx context.Context, publish func(*Loading)) {
		defer f.store.End()
		defer in.Close()
		counted := &countingReader{Reader: in}
		r, err := capture.NewReader(counted, options)
		if err != nil {
			publish(&Loading{Done: true, Err: err})
			return
		}
		defer r.Close()
		var p capture.Packet
		for n := 1; err == nil; n++ {
			if err = r.Next(&p); err == nil {
				err = f.store.Add(&p)
			}
			if n%1024 == 0 && err == nil {
				if err = ctx.Err(); in.Size > 0 {
					publish(&Loading{Share: float64(counted.read.Load()) / float64(in.Size)})
				}
			}
		}
		if errors.Is(err, io.EOF) && !errors.As(err, new(*capture.DamageError)) {
			err = nil
		}
		publish(&Loading{Done: true, Share: 1, Notes: r.Notes(), Err: err})
	})
	return &Browser{feed: f, Flow: -1, Marked: -1}
}

func browseTap(tap *tap.Tap) *Browser {
	f := &feed{store: capture.NewStore()}
	f.loading.start(func(ctx context.Context, publish func(*Loading)) {
		defer f.store.End()
		var err error
		for open := true; open && err == nil; {
			var p capture.Packet
			select {
			case <-ctx.Done():
				return
			case p, open = <-tap.Packets():
			}
			if open {
				err = f.store.Add(&p)
			}
		}
		publish(&Loading{Done: true, Err: err})
	})
	return &Browser{feed: f, tap: tap, Flow: -1, Marked: -1}
}

// browsePayloads shows packets that are already at hand.
func browsePayloads(payloads [][]byte) *Browser {
	f := &feed{store: capture.NewStore()}
	var err error
	for i, data := range payloads {
		err = errors.Join(err, f.store.Add(&capture.Packet{N: i + 1, Data: data}))
	}
	f.store.End()
	f.loading.start(func(_ context.Context, publish func(*Loading)) { publish(&Loading{Done: true, Err: err}) })
	return &Browser{feed: f, Flow: -1, Marked: -1}
}
