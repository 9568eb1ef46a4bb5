package listing

// Packets are read into batches, which several workers print at once. Each
// batch waits for the one before it to be written, so the order holds. A timer
// sends off a batch that is slow to fill, so a live pipe shows packets promptly.

import (
	"context"
	"io"
	"runtime"
	"sync"
	"time"

	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/flow"
)

const (
	batchPackets = 512
	batchBytes   = 32 << 10
	batchWait    = 20 * time.Millisecond
	spillBytes   = 1 << 20 // output that a worker holds before it waits for its turn
	maxWorkers   = 4       // one reader cannot feed more
)

// Stream prints every packet that next gives, until that returns an error. The
// error is next's, unless it is [io.EOF], or the writer's. After a failed write
// a last call of next may still be waiting for input.
func Stream(w io.Writer, o Options, next capture.Source) (*flow.Summary, error) {
	printers, err := newPrinters(o)
	if err != nil {
		return &flow.Summary{}, err
	}
	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	s := &stream{w: w, ctx: ctx, stop: stop, full: make(chan *batch), open: &batch{}, last: make(chan struct{})}
	close(s.last)
	if csv, ok := printers[0].format.(*treeCSV); ok {
		next = csv.sample(o.Options, next)
	}
	if t, ok := printers[0].format.(table); ok {
		s.header = t.heading()
	}
	go s.read(next)
	go s.hurry()
	var workers sync.WaitGroup
	for _, p := range printers {
		workers.Go(func() { s.work(p) })
	}
	workers.Wait()
	out := output{write: s.write}
	printers[0].print(&out, printers[0].Flush(), &s.summary)
	out.flush()
	s.summary.Incomplete = printers[0].Incomplete()
	if entities, ok := printers[0].format.(*entitiesFormat); ok {
		s.summary.Notes = entities.notes()
	}
	if ctx.Err() != nil {
		return &s.summary, context.Cause(ctx)
	}
	return &s.summary, s.readErr
}

// Print lists packets that are already in memory.
func Print(w io.Writer, o Options, packets ...capture.Packet) error {
	_, err := Stream(w, o, func(p *capture.Packet) error {
		if len(packets) == 0 {
			return io.EOF
		}
		*p, packets = packets[0], packets[1:]
		return nil
	})
	return err
}

func newPrinters(o Options) ([]*printer, error) {
	var printers []*printer
	for range min(runtime.GOMAXPROCS(0), maxWorkers) {
		p, err := newPrinter(o)
		if err != nil {
			return nil, err
		}
		if printers = append(printers, p); !p.Stateless() {
			break
		}
	}
	return printers, nil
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

func (s *stream) read(next capture.Source) {
	s.readErr = next.Each(func(p *capture.Packet) error {
		s.add(*p)
		return s.ctx.Err()
	})
	s.send()
	close(s.full)
}

func (s *stream) add(p capture.Packet) {
	s.filling.Lock()
	b := s.open
	b.data = append(b.data, p.Data...)
	p.Data = b.data[len(b.data)-len(p.Data):]
	b.packets = append(b.packets, p)
	full := len(b.packets) >= batchPackets || len(b.data) >= batchBytes
	s.filling.Unlock()
	if full {
		s.send()
	}
}

func (s *stream) hurry() {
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
		s.open = &batch{}
	}
	select {
	case s.full <- b:
	case <-s.ctx.Done():
	}
}

func (s *stream) work(p *printer) {
	var out output
	for {
		select {
		case b, ok := <-s.full:
			if !ok {
				return
			}
			s.printBatch(p, b, &out)
		case <-s.ctx.Done():
			return
		}
	}
}

func (s *stream) printBatch(p *printer, b *batch, out *output) {
	out.write = func(text []byte) {
		<-b.turn
		s.write(s.header)
		s.header = nil
		s.write(text)
	}
	summary := flow.Summary{Payloads: len(b.packets)}
	for i := range b.packets {
		p.print(out, p.Decode(&b.packets[i]), &summary)
	}
	out.flush()
	s.summary.Merge(&summary)
	close(b.done)
	b.packets, b.data = b.packets[:0], b.data[:0]
	s.spare.Put(b)
}

func (s *stream) write(text []byte) {
	if len(text) == 0 || s.ctx.Err() != nil {
		return
	}
	if _, err := s.w.Write(text); err != nil {
		s.stop(err)
	}
}

// An output is a buffer that formats append to. They call spill between lines,
// since one packet can print to far more than its own size.
type output struct {
	buf   []byte
	write func([]byte)
}

func (o *output) spill() {
	if len(o.buf) >= spillBytes {
		o.flush()
	}
}

func (o *output) flush() {
	o.write(o.buf)
	o.buf = o.buf[:0]
}
