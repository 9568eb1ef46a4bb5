//go:build unix

package inspector

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
)

var interrupts = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}

// surviveClosedPipes turns SIGPIPE into a failed write, so that files can still be finished.
func surviveClosedPipes() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

func isClosedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }
