//go:build !unix

package inspector

import (
	"errors"
	"os"
	"runtime"
	"syscall"
)

var interrupts = []os.Signal{os.Interrupt, syscall.SIGTERM}

func surviveClosedPipes() {}

// What Windows says of a pipe whose reader has gone.
const (
	errorBrokenPipe = syscall.Errno(109)
	errorNoData     = syscall.Errno(232)
)

func isClosedPipe(err error) bool {
	return runtime.GOOS == "windows" && (errors.Is(err, errorBrokenPipe) || errors.Is(err, errorNoData))
}
