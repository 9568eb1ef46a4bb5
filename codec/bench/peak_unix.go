//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

// peakMiB is never too low. On Linux it is at least this program's own peak,
// which a child inherits, so inputs are written as streams.
func peakMiB(state *os.ProcessState) float64 {
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return peak / (1 << 20)
	}
	return peak / (1 << 10)
}
