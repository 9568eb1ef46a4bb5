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
	// DeadReckoning takes the place of Threshold when it is on, and Budget does
	// for an entity whose record had no room.
	DeadReckoning float64 `json:"dead_reckoning"`
	Budget        float64 `json:"budget"`
	// Relevance is all the error of an entity that is drawn although it has left the radius.
	Relevance float64 `json:"relevance"`
}

// Sum returns the mean shown error.
func (c Causes) Sum() float64 {
	return c.Quantization + c.Clamping + c.Threshold + c.Delay + c.Loss + c.DeadReckoning + c.Budget + c.Relevance
}

func (c *Causes) add(d *Causes, weight float64) {
	c.Quantization += d.Quantization * weight
	c.Clamping += d.Clamping * weight
	c.Threshold += d.Threshold * weight
	c.Delay += d.Delay * weight
	c.Loss += d.Loss * weight
	c.DeadReckoning += d.DeadReckoning * weight
	c.Budget += d.Budget * weight
	c.Relevance += d.Relevance * weight
}

// A causeSum gathers a mean.
type causeSum struct {
	total Causes
	count int64
}

func (s *causeSum) mean() (mean Causes) {
	if s.count > 0 {
		mean.add(&s.total, 1/float64(s.count))
	}
	return mean
}

// stages holds where each step of encoding leaves the entities on the latest tick.
type stages struct {
	binding                            *binding
	sampled, clamped, quantized, ideal *scenes.State
	life                               []int32
	time                               float64
	reckons                            bool
	encoding                           []tickLengths // by entity
}

// tickLengths are those of the stages that a tick decides.
type tickLengths struct {
	clamping, quantization float64
	// withheld is from what was not sent: for want of room if the entity waits.
	withheld float64
	waits    bool
}

func newStages(b *binding, ideal *scenes.State) *stages {
	n := len(ideal.Live)
	return &stages{
		binding: b, sampled: b.newState(n), clamped: b.newState(n), quantized: b.newState(n), ideal: ideal,
		life: make([]int32, n), encoding: make([]tickLengths, n),
	}
}

// update takes a tick that has been sent, at a time of the source.
func (s *stages) update(p *packer, truth, before *scenes.State, life []int32, time float64) {
	b, entities := s.binding, p.relevant
	if b.integrates {
		s.integrate(before, time-s.time, entities)
	}
	for _, c := range p.channels {
		if c.column >= 0 && c.column <= scenes.Z || b.integrates && c.column >= 0 && c.column <= scenes.Heading {
			s.take(c, entities)
		}
	}
	if b.integrates {
		s.restart(truth, life, entities)
	}
	s.time, s.reckons = time, p.reckons
	for _, e := range entities {
		tick := &s.encoding[e]
		tick.clamping, tick.quantization = b.distance(s.clamped, s.sampled, e), b.distance(s.quantized, s.clamped, e)
		tick.withheld, tick.waits = max(0, b.distance(s.ideal, s.clamped, e)-tick.quantization), p.budget.waits(e)
	}
}

// integrate moves each stage on at the velocities of the tick before.
func (s *stages) integrate(before *scenes.State, seconds float64, entities []int) {
	b := s.binding
	for _, stage := range [...]*scenes.State{s.sampled, s.clamped, s.quantized} {
		b.integrate(stage, seconds, entities)
	}
	for _, axis := range b.axes {
		// The ideal receiver already has this tick's values, but not what is derived from them.
		velocities := s.ideal.Columns[scenes.VX+axis]
		if b.sends[scenes.VX+axis] {
			velocities = before.Columns[scenes.VX+axis]
		}
		for _, e := range entities {
			s.ideal.Columns[axis][e] += velocities[e] * seconds
		}
	}
}

func (s *stages) take(c *channel, entities []int) {
	sampled, clamped, quantized := s.sampled.Columns[c.column], s.clamped.Columns[c.column], s.quantized.Columns[c.column]
	for _, e := range entities {
		if sampled[e], clamped[e], quantized[e] = c.value[e], c.value[e], c.decoded[e]; c.clamped[e] {
			clamped[e] = c.decoded[e]
		}
	}
}

// restart derives velocities, and puts entities with a new life at their true positions.
func (s *stages) restart(truth *scenes.State, life []int32, entities []int) {
	for _, stage := range [...]*scenes.State{s.sampled, s.clamped, s.quantized, s.ideal} {
		s.binding.deriveVelocity(stage, truth, entities)
		for _, e := range entities {
			if life[e] != s.life[e] {
				s.binding.place(stage, truth, e)
			}
		}
	}
	gather(s.life, life, entities)
}

// share adds the causes of one entity's shown error to a sum.
func (s *stages) share(sum *Causes, shownError float64, truth, lossless, shown *scenes.State, e int) {
	var squares, loss float64
	for _, axis := range s.binding.axes {
		d := s.sampled.Columns[axis][e] - truth.Columns[axis][e] + (lossless.Columns[axis][e] - s.ideal.Columns[axis][e])
		squares += d * d
	}
	if lossless != shown {
		loss = s.binding.distance(shown, lossless, e)
	}
	tick, delay := &s.encoding[e], finite(math.Sqrt(squares))
	total := tick.quantization + tick.clamping + tick.withheld + delay + loss
	if !(total > 1/largest) {
		sum.Delay += shownError
		return
	}
	weight := shownError / total
	sum.Quantization += tick.quantization * weight
	sum.Clamping += tick.clamping * weight
	sum.Delay += delay * weight
	sum.Loss += loss * weight
	switch withheld := tick.withheld * weight; {
	case tick.waits:
		sum.Budget += withheld
	case s.reckons:
		sum.DeadReckoning += withheld
	default:
		sum.Threshold += withheld
	}
}
