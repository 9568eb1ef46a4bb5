package inspector

import (
	"os"
	"os/signal"
	"syscall"

	"bitlens/inspector/internal/host"
)

// catchInterrupts sees that an interrupt leaves no unfinished file, until stop is called.
func (c *console) catchInterrupts() (stop func()) {
	caught, done := make(chan os.Signal, 2), make(chan struct{})
	for _, s := range interrupts {
		if s == os.Interrupt || !signal.Ignored(s) { // nohup ignores the hangup
			signal.Notify(caught, s)
		}
	}
	surviveClosedPipes()
	go func() {
		for {
			select {
			case s := <-caught:
				c.interrupt(s)
			case <-done:
				return
			}
		}
	}()
	return func() {
		signal.Stop(caught)
		close(done)
	}
}

func (c *console) interrupt(s os.Signal) {
	if windDown := c.windDown.Swap(nil); windDown != nil {
		go (*windDown)()
		return
	}
	number, _ := s.(syscall.Signal)
	host.AbortAll(func() { os.Exit(128 + int(number)) }) // as a shell reports it
}

// onInterrupt has the next interrupt call windDown, on a goroutine of its own.
// A second one ends the process as usual.
func (c *console) onInterrupt(windDown func()) { c.windDown.Store(&windDown) }
