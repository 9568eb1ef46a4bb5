package tune

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/internal/resend"
	"bitlens/scenes/replication"
)

// A model plays the replication rule on a motion, without making packets. Its cost
// is exact for whole codes in one packet a tick on a perfect link.
type model struct {
	*motion
	ctx      context.Context
	quantity *quantity
	// roundTrip is how many ticks old the newest acknowledged packet is.
	roundTrip int
	acked     bool
	// limitScale scales the limits, down from 1 once a real run has shown the model wrong.
	limitScale float64

	axes     []axis    // by variable
	gates    [][]*axis // the same, by gate
	tickBits []int
	// By sample of one track: the squared error, and whether a record is sent.
	squares []float64
	sent    []bool
}

// An axis is one axis under one layout.
type axis struct {
	grid             *grid
	threshold, limit float64
	// By sample of one track.
	values, decoded, held []float64
	// differences counts a relative field's values by the bits that they differ
	// from their baselines in. The last count is of those that have none.
	differences [66]int
}

// canModel tells whether a quantity is position or one plain number, and is sent apart from other fields.
func (t *tuner) canModel(q *quantity) bool {
	var seen [scenes.Z + 1]bool
	for _, v := range q.variables {
		f := v.field
		switch {
		case f.Varint != 0 || f.Classes != nil || t.settings.DeadReckoning:
			return false
		case isPosition(v.column) && !seen[v.column]:
			seen[v.column] = true
		case !q.guaranteed || len(q.variables) > 1 || isComponent(v.column) || v.column >= scenes.FirstExtra || v.column == scenes.Heading && f.Period == 0:
			return false
		}
	}
	return !slices.ContainsFunc(q.schema.Fields, func(f *schema.Field) bool {
		key := q.gateSteps[f.Index].Gate
		shared := key != nil && slices.ContainsFunc(q.gates, func(g gate) bool { return g.step.Gate == key })
		return shared && f.Fields == nil && q.variableOf(f) < 0
	})
}

// newModel returns nil for a quantity that has no recorded motion.
func (t *tuner) newModel(q *quantity) *model {
	if q.motion == nil {
		return nil
	}
	ticks, report := len(q.motion.otherBits), t.start.report
	roundTrip := 2 * t.settings.Link.Latency.Seconds() * float64(report.Ticks) / report.Seconds
	m := &model{
		motion: q.motion, limitScale: 1, ctx: t.ctx, quantity: q, acked: t.settings.Baseline == replication.Acked,
		roundTrip: max(1, int(math.Ceil(roundTrip-0.01))),
		axes:      make([]axis, len(q.variables)), gates: make([][]*axis, len(q.gates)),
		tickBits: make([]int, ticks), squares: make([]float64, ticks), sent: make([]bool, ticks),
	}
	for i, v := range q.variables {
		m.axes[i].held = make([]float64, ticks)
		m.gates[v.gate] = append(m.gates[v.gate], &m.axes[i])
	}
	return m
}

// passes is how many layouts can be evaluated in the time of some samples.
func (m *model) passes(samples int) int {
	const overhead = 1000 // of evaluating one, in samples
	return samples / (m.samples*len(m.axes) + overhead)
}

// evaluate costs a layout in bytes, and gives it the best widths of differences.
func (m *model) evaluate(l layout) (cost float64, fits bool) {
	if m.ctx.Err() != nil {
		return 0, false
	}
	m.begin(l)
	for i, t := range m.tracks {
		if !m.play(t) {
			// What one layout fails on, its neighbours mostly do too.
			copy(m.tracks[1:], m.tracks[:i])
			m.tracks[0] = t
			return 0, false
		}
	}
	saved := 0
	for i, v := range m.quantity.variables {
		if v.field.Relative != nil {
			saved += m.axes[i].fitDifference(&l.differences[i], v.tunesDifference())
		}
	}
	if saved != 0 { // then where the padding falls is not known
		return float64(sum(m.tickBits)-saved) / 8, true
	}
	var bytes int64
	for _, n := range m.tickBits {
		bytes += int64(n+7) / 8
	}
	return costOf(bytes, int64(sum(m.tickBits))), true
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

func (m *model) begin(l layout) {
	copy(m.tickBits, m.otherBits)
	for i, v := range m.quantity.variables {
		a := &m.axes[i]
		a.grid, a.limit, a.threshold = v.grid(l.choices[i]), v.limit*m.limitScale, v.threshold(l)
		clear(a.differences[:])
	}
}

// play adds up the bits of a track, and tells whether it stays within the limits.
func (m *model) play(t *track) bool {
	samples := len(t.sentAnyway)
	squares, sent, tickBits := m.squares[:samples], m.sent[:samples], m.tickBits[t.firstTick:][:samples]
	clear(squares)
	clear(sent)
	for i := range m.axes {
		a := &m.axes[i]
		a.values, a.decoded = t.values[i], t.decode(i, a.grid)
	}
	for g, axes := range m.gates {
		m.send(t, axes, m.quantity.gates[g].step.Gate == nil)
		for _, a := range axes {
			if !m.quantity.guaranteed && !a.addErrors(squares, m.quantity.limit*m.limitScale) {
				return false
			}
		}
	}
	for i, sentAnyway := range t.sentAnyway {
		if sent[i] && !sentAnyway {
			tickBits[i] += m.recordBits
		}
	}
	return true
}

// send works out what the receiver holds of the axes behind one gate.
func (m *model) send(t *track, axes []*axis, always bool) {
	width, memory := 0, 1
	for _, a := range axes {
		width += a.grid.field.Bits
		if r := a.grid.field.Relative; r != nil && r.Flag {
			width++
		}
	}
	if m.acked {
		memory = m.roundTrip
	}
	for i, keyframe := range m.keyframes[t.firstTick:][:len(t.sentAnyway)] {
		due := always || keyframe || i < memory
		for _, a := range axes {
			due = due || a.drifted(i, i-1) || memory > 1 && a.drifted(i, i-memory)
		}
		if !due {
			for _, a := range axes {
				a.held[i] = a.held[i-1]
			}
			continue
		}
		m.sent[i] = true
		m.tickBits[t.firstTick+i] += width
		for _, a := range axes {
			if a.held[i] = a.decoded[i]; a.grid.field.Relative != nil {
				a.countDifference(i, i-m.roundTrip)
			}
		}
	}
}

// drifted tells whether a sample must be sent to a receiver that holds an earlier one.
func (a *axis) drifted(i, earlier int) bool {
	return resend.Due(a.values[i], a.decoded[i], a.held[earlier], a.threshold, a.grid.field.Period)
}

func (a *axis) addErrors(squares []float64, limit float64) (fits bool) {
	held, values := a.held[:len(squares)], a.values[:len(squares)]
	// A limit that is a run's own error must not fail by the rounding of its square.
	limit *= limit * (1 + 1e-15)
	for i := range squares {
		off := values[i] - held[i]
		if squares[i] += off * off; squares[i] > limit || math.Abs(off) > a.limit {
			return false
		}
	}
	return true
}

func (a *axis) countDifference(i, baseline int) {
	width := len(a.differences) - 1
	if baseline >= 0 {
		codes := int64(math.Floor(resend.Difference(a.held[i], a.held[baseline], a.grid.field.Period)/a.grid.field.Step + 0.5))
		width = 1 + bits.Len64(uint64(codes^codes>>63))
	}
	a.differences[width]++
}

// fitDifference returns the bits that differences save on whole codes. If the
// width is free, it sets that to the one that saves most.
func (a *axis) fitDifference(width *int, free bool) (saved int) {
	whole := a.grid.field.Bits
	savings := func(width int) int { return sum(a.differences[:width+1]) * (whole - width) }
	for w := 1; free && w <= whole; w++ {
		if savings(w) > savings(*width) {
			*width = w
		}
	}
	return savings(*width)
}
