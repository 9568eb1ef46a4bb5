package listing

import (
	"io"
	"runtime"

	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/flow"
)

const (
	spillBytes = 1 << 20 // output that a worker holds before it waits for its turn
	maxWorkers = 4       // one reader cannot feed more
)

// A worker decodes and prints the batches that it takes from a stream.
type worker struct {
	stream  *stream
	decoder *flow.Decoder
	format  format

	batch *batch           // nil before the first and after the last
	left  []capture.Packet // of the batch
	// These hold what has not been delivered to the stream.
	out     output
	summary flow.Summary
}

func (s *stream) newWorkers(o Options) (workers []*worker, err error) {
	o.Replay = o.Format == "entities"
	for range min(runtime.GOMAXPROCS(0), maxWorkers) {
		w := &worker{stream: s}
		w.out.write = w.write
		if w.decoder, err = flow.NewDecoder(o.Options); err != nil {
			return nil, err
		}
		if w.format, err = newFormat(o); err != nil {
			return nil, err
		}
		if workers = append(workers, w); !w.decoder.Stateless() {
			break
		}
	}
	return workers, nil
}

func (w *worker) run() {
	_ = w.decoder.Each(w.next, &w.summary, func(m *flow.Message) { // next does not fail
		if w.summary.Add(m); m.Matches {
			w.format.print(&w.out, m)
			w.out.spill()
		}
	})
}

// next is a [capture.Source]. It delivers each batch before it waits for another.
func (w *worker) next(p *capture.Packet) error {
	if len(w.left) == 0 {
		if b := w.batch; b != nil {
			w.deliver()
			close(b.done)
			w.batch, b.packets, b.data = nil, b.packets[:0], b.data[:0]
			w.stream.spare.Put(b)
		}
		select {
		case w.batch = <-w.stream.full:
		case <-w.stream.ctx.Done():
		}
		if w.batch == nil {
			return io.EOF
		}
		w.left = w.batch.packets
	}
	*p, w.left = w.left[0], w.left[1:]
	return nil
}

// deliver waits for the worker's turn, and hands over its output and its counts.
func (w *worker) deliver() {
	w.out.flush()
	w.stream.summary.Merge(&w.summary)
	w.summary = flow.Summary{}
}

func (w *worker) write(text []byte) {
	if s := w.stream; w.batch != nil {
		<-w.batch.turn
		s.write(s.header)
		s.header = nil
	}
	w.stream.write(text)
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
