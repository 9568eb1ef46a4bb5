package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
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

// measureExport runs the benchmark beside the exported snapshot codec, which
// the tests of package export keep current.
func measureExport(*scratch) ([]row, error) {
	report, err := goTool("test", "-run", "MatchesAHandPacker", "-bench", "AgainstHand", "./codec/export/internal/snapshot")
	if err != nil {
		return nil, err
	}
	times := map[string]float64{}
	for _, metric := range regexp.MustCompile(`([\d.]+) (\w+)-ns/record`).FindAllStringSubmatch(report, -1) {
		times[metric[2]], _ = strconv.ParseFloat(metric[1], 64) // 0 is refused below
	}
	exported, hand := times["exported"], times["hand"]
	if exported == 0 || hand == 0 {
		return nil, fmt.Errorf("the benchmark gave no times:\n%s", report)
	}
	basis := fmt.Sprintf("%.1f and %.1f ns a record", exported, hand)
	return []row{within("Exported Go, time against a hand-unrolled packer", 1.15, exported/hand, basis)}, nil
}
