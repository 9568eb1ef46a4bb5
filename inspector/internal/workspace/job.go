package workspace

import (
	"context"
	"sync/atomic"

	"bitlens/inspector/internal/host"
)

// A job is background work on immutable inputs. Starting it again cancels the
// earlier run, whose results then go nowhere. Only one goroutine may use it.
type job[T any] struct {
	run *jobRun[T]
}

type jobRun[T any] struct {
	cancel context.CancelFunc
	latest atomic.Pointer[T]
	done   chan struct{}
}

// start runs work, which may publish any number of ever better results.
func (j *job[T]) start(work func(ctx context.Context, publish func(*T))) {
	j.stop()
	ctx, cancel := context.WithCancel(context.Background())
	run := &jobRun[T]{cancel: cancel, done: make(chan struct{})}
	j.run = run
	go func() {
		defer close(run.done)
		work(yielding{ctx}, run.latest.Store)
	}()
}

func (j *job[T]) stop() {
	if j.run != nil {
		j.run.cancel()
		j.run = nil
	}
}

// result returns what the current run published last, or nil.
func (j *job[T]) result() *T {
	if j.run == nil {
		return nil
	}
	return j.run.latest.Load()
}

func (j *job[T]) busy() bool {
	if j.run == nil {
		return false
	}
	select {
	case <-j.run.done:
		return false
	default:
		return true
	}
}

// yielding gives the window a turn wherever work checks for cancellation, so
// that the work need not know when it runs in a browser's single thread.
type yielding struct {
	context.Context
}

func (y yielding) Err() error {
	host.Yield()
	return y.Context.Err()
}
