package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"bitlens/codec"
)

// contenders returns codec, a schema's two ways, bitio and kanzi. All write the
// high bit first, which is the only order that the peers have.
func contenders() ([]*trip, error) {
	loaded, err := loadSnapshot()
	if err != nil {
		return nil, err
	}
	rows, err := loaded.Rows()
	return []*trip{
		newTrip(&codecPacker{order: codec.MSB}), newTrip(&rowsPacker{rows: rows}), newTrip(&packetPacker{schema: loaded}),
		newTrip(newBitioPacker()), newTrip(&kanziPacker{}),
	}, err
}

func measureCodecs(*scratch) ([]row, error) {
	trips, err := contenders()
	if err != nil {
		return nil, err
	}
	times := race(trips)
	if err := agree(trips...); err != nil {
		return nil, err
	}
	direct, rows, packet, bitio, kanzi := times[0], times[1], times[2], times[3], times[4]
	against := func(what string, target, ours, theirs float64) row {
		return faster(what, target, ours, theirs, fmt.Sprintf("%.1f and %.1f ns a record", ours, theirs))
	}
	return []row{
		against("`codec` against icza/bitio", 3, direct, bitio),
		against("`codec` against kanzi-go", 2, direct, kanzi),
		allocations("`codec`, allocations", trips[0]),
		against("A loaded schema's `Rows` against icza/bitio", 1.5, rows, bitio),
		allocations("`Rows`, allocations", trips[1]),
		against("A loaded schema's `Packet` against icza/bitio", 1.5, packet, bitio),
		allocations("`Packet`, allocations", trips[2]),
	}, nil
}

// race returns each trip's nanoseconds a record. They take short turns, and
// are judged by the fifth percentile, which other work seldom disturbs.
func race(trips []*trip) (results []float64) {
	const rounds, packets = 4000, 20
	times := make([][]float64, len(trips))
	for range rounds {
		for i, t := range trips {
			start := time.Now()
			for range packets {
				t.run()
			}
			times[i] = append(times[i], float64(time.Since(start))/packets/float64(len(t.sent)))
		}
	}
	for _, turns := range times {
		slices.Sort(turns)
		results = append(results, turns[rounds/20])
	}
	return results
}

func allocations(what string, t *trip) row {
	n := testing.AllocsPerRun(100, t.run)
	return row{what, "0", fmt.Sprint(n), "a packet, once warm", n == 0}
}

// measureExport runs the benchmarks that lie beside the tests of exported code.
func measureExport(*scratch) (rows []row, err error) {
	for _, c := range []struct{ language, folder, time string }{{"Go", "/internal/snapshot", "2s"}, {"C++", "", "1x"}} {
		report, err := goTool("test", "-run", "MatchesAHandPacker", "-bench", "AgainstHand", "-benchtime", c.time, "./codec/export"+c.folder)
		if err != nil {
			return nil, err
		}
		exported, hand := metric(report, "exported-ns/record"), metric(report, "hand-ns/record")
		if exported == 0 || hand == 0 {
			return nil, fmt.Errorf("the benchmark gave no times:\n%s", report)
		}
		basis := fmt.Sprintf("%.1f and %.1f ns a record", exported, hand)
		rows = append(rows, within("Exported "+c.language+", time against a hand-unrolled packer", 1, exported/hand, basis))
	}
	for _, c := range []struct{ language, name string }{{"Go", "go"}, {"C++", "cpp"}, {"C#", "cs"}, {"TypeScript", "ts"}} {
		report, err := goTool("test", "-run", "^$", "-bench", "ExportedSender/^"+c.name+"$", "-benchtime", "1x", "./inspector")
		if err != nil {
			return nil, err
		}
		tick, made, held := metric(report, "ns/op"), metric(report, "allocs"), metric(report, "bytes-held")
		if tick == 0 {
			return nil, fmt.Errorf("the benchmark gave no time:\n%s", report)
		}
		r := row{"A `Sender` in " + c.language, "none", "not measured", fmt.Sprintf("%.0f µs a tick: %.0f clients a core", tick/1e3, 1e9/20/tick), true}
		if held > 0 {
			r.target, r.result, r.met = "no allocation, under 256 kB", fmt.Sprintf("%g, %.0f kB", made, held/1e3), made == 0 && held < 256e3
		}
		rows = append(rows, r)
	}
	return rows, nil
}

// metric returns the figure before a unit in a benchmark's report, or 0.
func metric(report, unit string) float64 {
	words := strings.Fields(report)
	v, _ := strconv.ParseFloat(words[max(0, slices.Index(words, unit)-1)], 64)
	return v
}
