package infer

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"

	"bitlens/inspector/internal/truth"
)

// This file finds a log's very positions among the bytes of messages. They
// anchor records that are too irregular to be found by themselves.

// An encoding is a way to write a coordinate in whole bytes.
type encoding struct {
	size int
	big  bool
	step float64 // 0 for a float
	// unsigned is set if the log has values that a sign would not leave room for.
	unsigned bool
}

func (e encoding) read(data []byte) float64 {
	var order binary.ByteOrder = binary.LittleEndian
	if e.big {
		order = binary.BigEndian
	}
	switch {
	case e.step == 0:
		return float64(math.Float32frombits(order.Uint32(data)))
	case e.size == 4:
		return float64(int32(order.Uint32(data))) * e.step
	case e.unsigned:
		return float64(order.Uint16(data)) * e.step
	}
	return float64(int16(order.Uint16(data))) * e.step
}

// readAll returns the value that starts at each byte.
func (e encoding) readAll(data []byte) (values []float64) {
	for at := 0; at+e.size <= len(data); at++ {
		values = append(values, e.read(data[at:]))
	}
	return values
}

func (e encoding) keys() string {
	keys := "type: float, bits: 32"
	if e.step > 0 {
		keys = fmt.Sprintf("type: fixed, bits: %d, step: %s", 8*e.size, number(e.step))
	}
	if e.unsigned {
		keys += ", signed: false"
	}
	if e.big {
		keys += ", endian: big"
	}
	return keys
}

// encodings returns floats, and the powers of two and of ten in which a log's positions would fit.
func encodings(log *gameLog) (list []encoding) {
	low, high := slices.Min(log.Min[:]), slices.Max(log.Max[:])
	steps := []float64{0.1, 0.01, 0.001, 0.0001}
	for power := range 17 {
		steps = append(steps, math.Exp2(float64(-power)))
	}
	for _, big := range []bool{false, true} {
		list = append(list, encoding{size: 4, big: big})
		for _, step := range steps {
			switch codes := max(-low, high) / step; {
			case codes < 1<<8 || codes >= 1<<31:
			case codes < 1<<15 || codes < 1<<16 && low >= 0:
				list = append(list, encoding{2, big, step, codes >= 1<<15})
			default:
				list = append(list, encoding{4, big, step, false})
			}
		}
	}
	return list
}

// An anchor is an entity's position, found in a message.
type anchor struct {
	message int
	id      uint64
	at      [3]int // the byte of each axis, or -1
}

type anchorSearch struct {
	encoding
	log *gameLog
}

func (s anchorSearch) tolerance(v float64) float64 {
	rounding := 0.0
	if s.log.Rounding != nil {
		rounding = s.log.Rounding[0]
	}
	return max(s.step, 1e-6*math.Abs(v)) + rounding
}

// followAnchors lays out the records around a log's positions, and returns the
// offset of its clock. The result is nil if they are not there, or no rule leads to them.
func followAnchors(ctx context.Context, messages []message, log *gameLog) (*result, float64) {
	const probes = 8
	all, first := encodings(log), messages[0].time
	var misses []truth.Miss
	for _, e := range all {
		var times [probes]float64
		var sorted [probes][]float64
		for k := range probes {
			m := &messages[(2*k+1)*len(messages)/(2*probes)]
			times[k], sorted[k] = m.time-first, slices.Sorted(slices.Values(e.readAll(m.raw)))
		}
		misses = append(misses, func(second, _ float64) (cost float64) {
			for k := range probes {
				cost -= anchorSearch{e, log}.matches(sorted[k], second+times[k])
			}
			return cost
		})
	}
	starts := truth.Align(ctx, log.source, messages[len(messages)-1].time-first, maxShifts, misses...)
	start := slices.MinFunc(starts, func(a, b truth.Start) int { return cmp.Compare(a.Miss, b.Miss) })
	if start.Miss > -probes || ctx.Err() != nil {
		return nil, 0
	}
	best, offset := anchorSearch{all[slices.Index(starts, start)], log}, start.Second-first
	var anchors []anchor
	for i := range messages {
		anchors = append(anchors, best.anchorsIn(i, &messages[i], offset)...)
	}
	return bestRecordRule(messages, anchors, best.encoding), offset
}

// matches counts the entities that have two of their coordinates among some sorted values.
func (s anchorSearch) matches(values []float64, time float64) (n float64) {
	const mostEntities = 12
	at, ok := s.log.at(time)
	for e, tried := 0, 0; ok && e < s.log.Entities && tried < mostEntities; e++ {
		found := 0
		for axis := 0; axis < 3 && found >= min(axis, 1); axis++ {
			v := s.log.value(e, axis, at.nearest())
			if axis == 0 && !math.IsNaN(v) {
				tried++
			}
			if slack := s.tolerance(v); math.Abs(v) > 4*slack {
				if i, _ := slices.BinarySearch(values, v-slack); i < len(values) && values[i] <= v+slack {
					found++
				}
			}
		}
		if found >= 2 {
			n++
		}
	}
	return n
}

// anchorsIn returns those of a message in order, going by the frame near its time that gives the most.
func (s anchorSearch) anchorsIn(index int, m *message, offset float64) (best []anchor) {
	at, ok := s.log.at(m.time + offset)
	values := s.readAll(m.raw)
	for _, more := range []int{0, -1, 1} {
		var anchors []anchor
		for e := 0; ok && e < s.log.Entities; e++ {
			id, err := strconv.ParseUint(s.log.id(e), 10, 16)
			if a, found := s.find(values, e, moment{frame: at.nearest().frame + more}); found && err == nil {
				anchors = append(anchors, anchor{index, id, a})
			}
		}
		if len(anchors) > len(best) {
			best = anchors
		}
	}
	slices.SortFunc(best, func(a, b anchor) int { return a.at[0] - b.at[0] })
	return best
}

// find returns where an entity's x is, with at least one other axis soon after it.
func (s anchorSearch) find(values []float64, entity int, when moment) (at [3]int, found bool) {
	const reach = 12
	is := func(i, axis int) bool {
		v := s.log.value(entity, axis, when)
		return math.Abs(values[i]-v) <= s.tolerance(v) && s.log.Min[axis] < s.log.Max[axis]
	}
	for i := 0; i < len(values) && !math.IsNaN(s.log.value(entity, 0, when)); i++ {
		if !is(i, 0) {
			continue
		}
		at = [3]int{i, -1, -1}
		for j := i + s.size; j < min(len(values), i+reach); j++ {
			for axis := 1; axis < 3; axis++ {
				if at[axis] < 0 && j < len(values) && is(j, axis) {
					at[axis], found = j, true
					j += s.size - 1
					break
				}
			}
		}
		if found {
			break
		}
	}
	return at, found
}
