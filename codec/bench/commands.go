package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os/exec"
)

func (w *scratch) decode(capture, format string) []string {
	if format == "hex" {
		return []string{w.bitlens, "decode", capture, "--format", format}
	}
	return []string{w.bitlens, "decode", capture, "--format", format, "--schema", "snapshot"}
}

func measureDecode(w *scratch) ([]row, error) {
	if _, err := exec.LookPath("tshark"); err != nil {
		return nil, errors.New("tshark is not on PATH; install it, or name the other sections")
	}
	capture, err := w.input("pcap", capturePackets, writeCapture)
	if err = errors.Join(err, w.build()); err != nil {
		return nil, err
	}
	tshark := []string{"tshark", "-n", "-r", capture, "-T", "fields", "-e", "udp.payload"}
	hex, csv := w.decode(capture, "hex"), w.decode(capture, "csv")
	if err := checkOutputs(tshark, hex, csv); err != nil {
		return nil, err
	}
	used, err := compare(tshark, hex, csv)
	if err != nil {
		return nil, err
	}
	against := func(what string, target float64, ours usage) row {
		basis := fmt.Sprintf("%.3f and %.2f s; %.1f× in CPU time", ours.wall, used[0].wall, used[0].cpu/ours.cpu)
		return faster(what, target, ours.wall, used[0].wall, basis)
	}
	return []row{
		against("`decode --format hex` against tshark", 25, used[1]),
		against("`decode --format csv` against tshark", 10, used[2]),
	}, nil
}

// checkOutputs sees that the commands do all the work that they are timed on.
func checkOutputs(tshark, hex, csv []string) error {
	theirs, ours := sha256.New(), sha256.New()
	var lines lineCounter
	_, tsharkErr := execute(tshark, theirs)
	_, hexErr := execute(hex, ours)
	_, csvErr := execute(csv, &lines)
	switch err := errors.Join(tsharkErr, hexErr, csvErr); {
	case err != nil:
		return err
	case !bytes.Equal(theirs.Sum(nil), ours.Sum(nil)):
		return errors.New("tshark and decode print different payloads")
	case lines != 1+capturePackets*packetRecords:
		return fmt.Errorf("the CSV has %d lines, not a header and one for each record", lines)
	}
	return nil
}

type lineCounter int

func (n *lineCounter) Write(text []byte) (int, error) {
	*n += lineCounter(bytes.Count(text, []byte("\n")))
	return len(text), nil
}

func measureGrowth(w *scratch) ([]row, error) {
	capture, captureErr := w.input("pcap", capturePackets, writeCapture)
	longCapture, longCaptureErr := w.input("pcap", 10*capturePackets, writeCapture)
	trace, traceErr := w.input("csv", 4_000, writeTrace)
	longTrace, longTraceErr := w.input("csv", 40_000, writeTrace)
	if err := errors.Join(captureErr, longCaptureErr, traceErr, longTraceErr, w.build()); err != nil {
		return nil, err
	}
	swarm := func(entities, duration string) []string {
		return []string{w.bitlens, "measure", "swarm", "--entities", entities, "--duration", duration}
	}
	var times, memory []row
	for _, g := range []struct {
		what, more   string
		small, large []string
		flat         bool // in memory
	}{
		{"`measure`", "1,000 to 10,000 entities", swarm("1000", "20s"), swarm("10000", "20s"), false},
		{"`measure`", "1 to 10 minutes of frames", swarm("200", "1m"), swarm("200", "10m"), false},
		{"`measure`", "a trace of 4,000 to 40,000 frames", []string{w.bitlens, "measure", trace}, []string{w.bitlens, "measure", longTrace}, false},
		{"`decode --format hex`", "ten times the packets", w.decode(capture, "hex"), w.decode(longCapture, "hex"), true},
		{"`decode --format csv`", "ten times the packets", w.decode(capture, "csv"), w.decode(longCapture, "csv"), true},
	} {
		small, large, err := compareSizes(g.small, g.large)
		if err != nil {
			return nil, err
		}
		basis := fmt.Sprintf("%.3f to %.2f s of CPU", small.cpu, large.cpu)
		times = append(times, within("Time of "+g.what+", "+g.more, 12, large.cpu/small.cpu, basis))
		if g.flat && small.peak > 0 {
			memory = append(memory, flatMemory("Memory of "+g.what+", "+g.more, small.peak, large.peak))
		}
	}
	return append(memory, times...), nil
}

// flatMemory allows a quarter more, since a longer run gives the garbage collector more cycles to peak in.
func flatMemory(what string, small, large float64) row {
	r := within(what, 1.25, large/small, fmt.Sprintf("%.1f to %.1f MiB at the peak", small, large))
	r.target, r.met = r.target+", and under 64 MiB", r.met && max(small, large) < 64
	return r
}
