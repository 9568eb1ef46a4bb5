package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os/exec"
)

const (
	matchPlayers = 64
	matchFrames  = 10 * 60 * 60
	// A shot lives for shotFrames, and one is fired every shotPeriod frames.
	shots, shotFrames, shotPeriod = 6000, 120, 3
)

// writeMatch returns a writer of a 60 Hz log, with a format for time, id, x, y and z.
func writeMatch(players int, header, format string) func(io.Writer, int) error {
	return func(out io.Writer, frames int) error {
		_, err := io.WriteString(out, header)
		for frame := 0; frame < frames && err == nil; frame++ {
			seconds := float64(frame) / 60
			for id := 0; id < players && err == nil; id++ {
				p := float64(id)
				turn, respawns := seconds*(0.05+p/500)+p, math.Floor(seconds/(40+p))
				_, err = fmt.Fprintf(out, format, seconds, id, (30+p)*math.Cos(turn+respawns), (20+p)*math.Sin(1.3*turn), 1+math.Sin(seconds+p))
			}
		}
		return err
	}
}

// writeShots writes short-lived entities that take turns with a number of ids.
func writeShots(out io.Writer, ids int) error {
	_, err := fmt.Fprintln(out, "time,id,x,y")
	for frame := 0; frame < shots*shotPeriod && err == nil; frame++ {
		for shot := max(0, (frame-shotFrames)/shotPeriod+1); shot*shotPeriod <= frame && err == nil; shot++ {
			y, x := math.Sincos(float64(shot))
			flown := float64(frame-shot*shotPeriod) / 2
			_, err = fmt.Fprintf(out, "%.4f,%d,%.4f,%.4f\n", float64(frame)/60, shot%ids, x*flown, y*flown)
		}
	}
	return err
}

func measureTraces(w *scratch) ([]row, error) {
	if _, err := exec.LookPath("mawk"); err != nil {
		return nil, errors.New("mawk is not on PATH; install it, or name the other sections")
	}
	table, tableErr := w.input("match.csv", matchFrames, writeMatch(matchPlayers, "time,id,x,y,z\n", "%.4f,%d,%.5f,%.5f,%.5f\n"))
	lines, linesErr := w.input("match.jsonl", matchFrames, writeMatch(matchPlayers, "", `{"time":%.4f,"id":%d,"x":%.5f,"y":%.5f,"z":%.5f}`+"\n"))
	fresh, freshErr := w.input("shots.csv", shots, writeShots)
	reused, reusedErr := w.input("shots.csv", 64, writeShots)
	if err := errors.Join(tableErr, linesErr, freshErr, reusedErr, w.build()); err != nil {
		return nil, err
	}
	measure := func(trace string) []string { return []string{w.bitlens, "measure", trace} }
	used, err := compare([]string{"mawk", "-F,", "{ x += $3; y += $4; z += $5 } END { print x, y, z }", table},
		measure(table), measure(lines), measure(reused), measure(fresh))
	if err != nil {
		return nil, err
	}
	against := func(what string, target float64, ours, peer usage) row {
		return within(what, target, ours.cpu/peer.cpu, fmt.Sprintf("%.2f and %.2f s of CPU", ours.cpu, peer.cpu))
	}
	peak := used[1].peak
	return []row{
		against("`measure` of a ten-minute match as CSV, time against mawk", 1.5, used[1], used[0]),
		{"Its memory", "at most 300 MiB", fmt.Sprintf("%.0f MiB", peak), "at the peak", peak <= 300},
		against("The same match as JSON Lines, time against the CSV", 3, used[2], used[1]),
		against("`measure` of 6,000 short lives, time with fresh ids against reused", 2, used[4], used[3]),
	}, nil
}
