package main

import (
	"errors"
	"fmt"
	"slices"
)

// The search is timed on two minutes of a match.
const tunePlayers, tuneFrames = 32, 2 * 60 * 60

func measureTune(w *scratch) ([]row, error) {
	trace, err := w.input("arena.csv", tuneFrames, writeMatch(tunePlayers, "time,id,x,y,z\n", "%.4f,%d,%.5f,%.5f,%.5f\n"))
	if err = errors.Join(err, w.build()); err != nil {
		return nil, err
	}
	run := []string{trace, "--schema", "shooter", "--baseline", "acked", "--latency", "50ms"}
	tune := slices.Concat([]string{w.bitlens, "tune", "--max-error", "0.02", "--max-error", "heading=1"}, run)
	used, err := compare(slices.Concat([]string{w.bitlens, "measure"}, run), tune, append(slices.Clip(tune), "--redesign"))
	if err != nil {
		return nil, err
	}
	against := func(what string, target float64, ours usage) row {
		return within(what, target, ours.cpu/used[0].cpu, fmt.Sprintf("%.2f and %.2f s of CPU", ours.cpu, used[0].cpu))
	}
	return []row{
		against("`tune` of 32 players, time against `measure`", 8, used[1]),
		against("`tune --redesign` of them, time against `measure`", 20, used[2]),
	}, nil
}
