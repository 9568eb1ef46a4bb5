package inspector

import (
	"sync"
	"sync/atomic"
	"time"

	"bitlens/inspector/internal/describe"
	"bitlens/scenes/tune"
)

// A search that is over at once says nothing, and a long one does not flood a log.
const (
	firstProgress = 700 * time.Millisecond
	laterProgress = 3 * time.Second
)

// A tuneProgress keeps a search's best result so far, and tells how it is going.
type tuneProgress struct {
	best atomic.Pointer[tune.Result]
	runs atomic.Int64
	stop func()
}

func startTuneProgress(c *console) *tuneProgress {
	p, stopped := &tuneProgress{}, make(chan struct{})
	p.stop = sync.OnceFunc(func() { stopped <- struct{}{} })
	go func() {
		for wait := firstProgress; ; wait = laterProgress {
			select {
			case <-time.After(wait):
				c.note("searching: %s", p.status())
			case <-stopped:
				return
			}
		}
	}()
	return p
}

func (p *tuneProgress) take(best *tune.Result) {
	p.best.Store(best)
	p.runs.Add(1)
}

func (p *tuneProgress) status() string {
	best, runs := p.best.Load(), describe.Count(int(p.runs.Load()), "layout")
	switch {
	case best == nil:
		return "reading and measuring the motion"
	case !best.Met:
		return runs + " tried, and none meets the goal yet"
	}
	return runs + " tried, the best at " + describe.Number(best.Kbps) + " kbit/s; Ctrl+C stops with that"
}
