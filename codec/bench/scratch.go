package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// A scratch is a temporary folder with the built program and its inputs.
type scratch struct {
	dir     string
	bitlens string // empty until it is built
}

func newScratch() (*scratch, error) {
	dir, err := os.MkdirTemp("", "bitlens-bench-")
	return &scratch{dir: dir}, err
}

func (w *scratch) close() { os.RemoveAll(w.dir) }

func (w *scratch) build() error {
	if w.bitlens != "" {
		return nil
	}
	w.bitlens = filepath.Join(w.dir, "bitlens.exe") // Windows needs the ending, and the others ignore it
	_, err := goTool("build", "-o", w.bitlens, ".")
	return err
}

func goTool(args ...string) (string, error) {
	out, err := exec.Command("go", append([]string{"-C", root}, args...)...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, out)
	}
	return string(out), nil
}

// A usage is what running a program took.
type usage struct {
	wall, cpu float64 // seconds
	peak      float64 // MiB resident, or 0 where the system does not say
}

// execute runs a command line. With no writer, its output goes to the null device.
func execute(line []string, stdout io.Writer) (usage, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return usage{}, fmt.Errorf("%v: %w\n%s", line, err, &stderr)
	}
	state := cmd.ProcessState
	return usage{time.Since(start).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), peakMiB(state)}, nil
}

// compare runs command lines in turn, several times over. It returns the best
// times of each, which other work disturbed least.
func compare(lines ...[]string) ([]usage, error) {
	const rounds = 3
	best := make([]usage, len(lines))
	for round := range rounds {
		for i, line := range lines {
			u, err := execute(line, nil)
			if err != nil {
				return nil, err
			}
			if b := best[i]; round > 0 {
				u.wall, u.cpu = min(u.wall, b.wall), min(u.cpu, b.cpu)
			}
			best[i] = u
		}
	}
	return best, nil
}

// compareSizes returns the mean CPU time and the highest memory of a command,
// and of one with ten times the work. The first is run ten times as often, or
// it would more easily find a quiet moment.
func compareSizes(smallLine, largeLine []string) (small, large usage, err error) {
	const rounds = 2
	add := func(to *usage, line []string, times int) {
		for i := 0; i < times && err == nil; i++ {
			var u usage
			u, err = execute(line, nil)
			to.cpu, to.peak = to.cpu+u.cpu/float64(rounds*times), max(to.peak, u.peak)
		}
	}
	for range rounds {
		add(&small, smallLine, 10)
		add(&large, largeLine, 1)
	}
	return small, large, err
}
