// Package job runs slow work behind the window.
package job

import (
	"context"
	"sync/atomic"

	"bitlens/inspector/internal/host"
)

// A Job is background work on immutable inputs. Starting it again cancels the
// earlier run, whose results then go nowhere. Only one goroutine may use it.
type Job[T any] struct {
	run *run[T]
}

type run[T any] struct {
	cancel context.CancelFunc
	latest atomic.Pointer[T]
	done   chan struct{}
}

// Start runs work, which may publish any number of ever better results.
func (j *Job[T]) Start(work func(ctx context.Context, publish func(*T))) {
	j.Stop()
	ctx, cancel := context.WithCancel(context.Background())
	r := &run[T]{cancel: cancel, done: make(chan struct{})}
	j.run = r
	go func() {
		defer close(r.done)
		work(yielding{ctx}, r.latest.Store)
	}()
}

// Stop cancels the work and forgets its result.
func (j *Job[T]) Stop() {
	if j.run != nil {
		j.run.cancel()
		j.run = nil
	}
}

// Result returns what the current run published last, or nil.
func (j *Job[T]) Result() *T {
	if j.run == nil {
		return nil
	}
	return j.run.latest.Load()
}

// Busy tells whether the work is still running.
func (j *Job[T]) Busy() bool {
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
