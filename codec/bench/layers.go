package main

import (
	"errors"
	"fmt"
)

func measureLayers(w *scratch) ([]row, error) {
	capture, err := w.input("layered.pcap", layeredPackets, writeLayered)
	long, longErr := w.input("layered.pcap", 10*layeredPackets, writeLayered)
	if err = errors.Join(err, longErr, w.build()); err != nil {
		return nil, err
	}
	entities := func(capture string) []string {
		return []string{w.bitlens, "decode", capture, "--schema", root + "/docs/examples/litenetlib.yaml", "--format", "entities"}
	}
	var lines lineCounter
	small, err := execute(entities(capture), &lines)
	if err == nil && lines != 1+layeredPackets*layeredEntities {
		err = fmt.Errorf("the trace has %d lines, not a header and one for each entity of each snapshot", lines)
	}
	large, longErr := execute(entities(long), nil)
	used, compareErr := compare([]string{"tshark", "-n", "-r", capture, "-T", "fields", "-e", "udp.payload"}, entities(capture))
	if err = errors.Join(err, longErr, compareErr); err != nil {
		return nil, err
	}
	const what = "`decode --format entities` over LiteNetLib"
	basis := fmt.Sprintf("%.3f and %.2f s of CPU", used[1].cpu, used[0].cpu)
	memory := within("Memory of "+what+", ten times the packets", 1.25, large.peak/small.peak, fmt.Sprintf("%.1f to %.1f MiB at the peak", small.peak, large.peak))
	return []row{faster(what+", against tshark", 5, used[1].cpu, used[0].cpu, basis), memory}, nil
}
