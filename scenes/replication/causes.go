package replication

import (
	"math"

	"bitlens/scenes"
)

// Causes are the parts of the mean shown error. None is negative, and they sum to it.
//
// The way from the true position to the drawn one is walked in stages: sampled
// on the last tick, clamped, quantized, held back by thresholds, drawn by a
// receiver that loses nothing, and drawn by the real one. Stages may cancel, so
// each entity's error on each frame is shared in proportion to their lengths.
type Causes struct {
	Quantization float64 `json:"quantization"`
	Clamping     float64 `json:"clamping"`
	Threshold    float64 `json:"threshold"`
	// Delay is from the send rate, latency, jitter and smoothing.
	Delay float64 `json:"delay"`
	Loss  float64 `json:"loss"`
}

func (c Causes) sum() float64 { return c.Quantization + c.Clamping + c.Threshold + c.Delay + c.Loss }

func (c *Causes) add(d Causes, weight float64) {
	c.Quantization += d.Quantization * weight
	c.Clamping += d.Clamping * weight
	c.Threshold += d.Threshold * weight
	c.Delay += d.Delay * weight
	c.Loss += d.Loss * weight
}

// A causeSum gathers a mean.
type causeSum struct {
	total Causes
	count int64
}

func (s *causeSum) mean() (mean Causes) {
	if s.count > 0 {
		mean.add(s.total, 1/float64(s.count))
	}
	return mean
}

// stages holds where each step of encoding leaves the entities on the latest tick.
type stages struct {
	binding                            *binding
	sampled, clamped, quantized, ideal *scenes.State
	life                               []int32
	time                               float64
	// encoding has, by entity, the lengths of the stages that the tick decides.
	encoding []Causes
}

func newStages(b *binding, ideal *scenes.State) *stages {
	n := len(ideal.Live)
	return &stages{
		binding: b, sampled: b.newState(n), clamped: b.newState(n), quantized: b.newState(n), ideal: ideal,
		life: make([]int32, n), encoding: make([]Causes, n),
	}
}

// update takes a tick that has been sent, at a time of the source.
func (s *stages) update(channels []*channel, truth, before *scenes.State, life []int32, time float64) {
	b := s.binding
	if b.integrates {
		s.integrate(before, time-s.time)
	}
	for _, c := range channels {
		if c.column >= 0 && c.column <= scenes.Z || b.integrates && c.column >= 0 && c.column <= scenes.Heading {
			s.take(c)
		}
	}
	if b.integrates {
		s.restart(truth, life)
	}
	s.time = time
	for e := range s.encoding {
		quantization := b.distance(s.quantized, s.clamped, e)
		s.encoding[e] = Causes{
			Clamping:     b.distance(s.clamped, s.sampled, e),
			Quantization: quantization,
			Threshold:    max(0, b.distance(s.ideal, s.clamped, e)-quantization),
		}
	}
}

// integrate moves each stage on at the velocities of the tick before.
func (s *stages) integrate(before *scenes.State, seconds float64) {
	b := s.binding
	for _, stage := range [...]*scenes.State{s.sampled, s.clamped, s.quantized} {
		b.integrate(stage, seconds)
	}
	for _, axis := range b.axes {
		// The ideal receiver already has this tick's values, but not what is derived from them.
		velocities := s.ideal.Columns[scenes.VX+axis]
		if b.sends[scenes.VX+axis] {
			velocities = before.Columns[scenes.VX+axis]
		}
		for e, v := range velocities {
			s.ideal.Columns[axis][e] += v * seconds
		}
	}
}

func (s *stages) take(c *channel) {
	copy(s.sampled.Columns[c.column], c.value)
	copy(s.clamped.Columns[c.column], c.value)
	copy(s.quantized.Columns[c.column], c.decoded)
	for e, clamped := range c.clamped {
		if clamped {
			s.clamped.Columns[c.column][e] = c.decoded[e]
		}
	}
}

// restart derives velocities, and puts entities with a new life at their true positions.
func (s *stages) restart(truth *scenes.State, life []int32) {
	for _, stage := range [...]*scenes.State{s.sampled, s.clamped, s.quantized, s.ideal} {
		s.binding.deriveVelocity(stage, truth)
		for e := range life {
			if life[e] != s.life[e] {
				s.binding.place(stage, truth, e)
			}
		}
	}
	copy(s.life, life)
}

// share adds the causes of one entity's shown error to a sum.
func (s *stages) share(sum *causeSum, shownError float64, truth, lossless, shown *scenes.State, e int) {
	sum.count++
	if shownError == 0 {
		return
	}
	lengths := s.encoding[e]
	var squares float64
	for _, axis := range s.binding.axes {
		d := s.sampled.Columns[axis][e] - truth.Columns[axis][e] + (lossless.Columns[axis][e] - s.ideal.Columns[axis][e])
		squares += d * d
	}
	lengths.Delay = finite(math.Sqrt(squares))
	if lossless != shown {
		lengths.Loss = s.binding.distance(shown, lossless, e)
	}
	if total := lengths.sum(); total > 1/largest {
		sum.total.add(lengths, shownError/total)
	} else {
		sum.total.Delay += shownError
	}
}
