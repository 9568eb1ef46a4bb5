package listing

// Packets are read into batches, which several workers print at once. Each
// batch waits for the one before it to be written, so the order holds. A timer
// sends off a batch that is slow to fill, so a live pipe shows packets promptly.

import (
	"context"
	"io"
	"sync"
	"time"

	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/flow"
)

const (
	batchPackets = 512
	batchBytes   = 32 << 10
	batchWait    = 20 * time.Millisecond
	batchesAhead = 4 // of the workers, so that the reader does not sleep and wake for each
)

// Stream prints every packet that next gives, until that returns an error. The
// error is next's, unless it is [io.EOF], or the writer's. After a failed write
// a last call of next may still be waiting for input.
func Stream(w io.Writer, o Options, next capture.Source) (*flow.Summary, error) {
	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	s := &stream{w: w, ctx: ctx, stop: stop, full: make(chan *batch, batchesAhead), open: newBatch(), last: make(chan struct{})}
	close(s.last)
	workers, err := s.newWorkers(o)
	if err != nil {
		return &s.summary, err
	}
	first := workers[0] // and the only one, unless the decoder is stateless
	if csv, ok := first.format.(*treeCSV); ok {
		next = csv.sample(o.Options, next)
	}
	if t, ok := first.format.(table); ok {
		s.header = t.heading()
	}
	go s.read(next)
	go s.sendPeriodically()
	var working sync.WaitGroup
	for _, worker := range workers {
		working.Go(worker.run)
	}
	working.Wait()
	first.deliver() // what its decoder held back to the end
	if entities, ok := first.format.(*entitiesFormat); ok {
		s.summary.Notes = entities.notes()
	}
	if ctx.Err() != nil {
		return &s.summary, context.Cause(ctx)
	}
	return &s.summary, s.readErr
}

// Print lists packets that are already in memory.
func Print(w io.Writer, o Options, packets ...capture.Packet) error {
	_, err := Stream(w, o, capture.Prepend(packets, nil))
	return err
}

type stream struct {
	w       io.Writer
	ctx     context.Context // ends when a write fails
	stop    context.CancelCauseFunc
	full    chan *batch
	spare   sync.Pool
	readErr error // set before full is closed

	filling sync.Mutex
	open    *batch
	last    chan struct{} // closed once the newest full batch is written

	// These belong to the batch whose turn it is.
	header  []byte
	summary flow.Summary
}

type batch struct {
	packets    []capture.Packet
	data       []byte // of all the packets
	turn, done chan struct{}
}

func newBatch() *batch {
	return &batch{packets: make([]capture.Packet, 0, batchPackets), data: make([]byte, 0, 2*batchBytes)}
}

func (s *stream) read(next capture.Source) {
	s.readErr = next.Each(func(p *capture.Packet) error {
		s.add(p)
		return s.ctx.Err()
	})
	s.send()
	close(s.full)
}

func (s *stream) add(p *capture.Packet) {
	s.filling.Lock()
	b := s.open
	b.packets, b.data = append(b.packets, *p), append(b.data, p.Data...)
	b.packets[len(b.packets)-1].Data = b.data[len(b.data)-len(p.Data):]
	full := len(b.packets) >= batchPackets || len(b.data) >= batchBytes
	s.filling.Unlock()
	if full {
		s.send()
	}
}

func (s *stream) sendPeriodically() {
	ticker := time.NewTicker(batchWait)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			s.send()
		case <-s.ctx.Done():
			return
		}
	}
}

// send hands the open batch to a worker, unless it is empty.
func (s *stream) send() {
	s.filling.Lock()
	defer s.filling.Unlock()
	b := s.open
	if len(b.packets) == 0 || s.ctx.Err() != nil {
		return
	}
	b.turn, b.done = s.last, make(chan struct{})
	s.last = b.done
	if s.open, _ = s.spare.Get().(*batch); s.open == nil {
		s.open = newBatch()
	}
	select {
	case s.full <- b:
	case <-s.ctx.Done():
	}
}

func (s *stream) write(text []byte) {
	if len(text) == 0 || s.ctx.Err() != nil {
		return
	}
	if _, err := s.w.Write(text); err != nil {
		s.stop(err)
	}
}
