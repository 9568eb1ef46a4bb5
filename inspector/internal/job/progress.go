package job

import (
	"context"
	"io"
	"math"
	"sync/atomic"
)

// Progress is the share of some work that is done, for any goroutine to read.
type Progress struct{ bits atomic.Uint64 }

// Set takes a share from 0 to 1.
func (p *Progress) Set(share float64) { p.bits.Store(math.Float64bits(share)) }

// Share is 0 while the length of the work is unknown.
func (p *Progress) Share() float64 { return math.Float64frombits(p.bits.Load()) }

// Reader counts the reading of so many bytes as the work, and fails once that is cancelled.
func (p *Progress) Reader(ctx context.Context, r io.Reader, size int64) io.Reader {
	return &reader{ctx: ctx, from: r, progress: p, size: size}
}

type reader struct {
	ctx        context.Context
	from       io.Reader
	progress   *Progress
	read, size int64
}

func (r *reader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.from.Read(p)
	if r.read += int64(n); r.size > 0 {
		r.progress.Set(float64(r.read) / float64(r.size))
	}
	return n, err
}
