package truth

import (
	"math"

	"bitlens/inspector/internal/flow"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

// maxSamples bounds the positions that a Collector keeps.
const maxSamples = 2_000_000

// A Collector gathers the positions in a capture's messages, which must be decoded with a Replay.
type Collector struct {
	receivers []*receiver
	byReplay  map[*replication.Replay]*receiver
	samples   int
	// Full is set once later positions have been left out.
	Full bool
}

// A receiver is what one flow was told.
type receiver struct {
	fromServer bool
	updates    []Update
	samples    int
}

// Add takes the entities that a message has placed, but for those whose position is unresolved.
func (c *Collector) Add(m *flow.Message) {
	if m.Replay == nil || !m.Timed || len(m.Replay.Changed()) == 0 {
		return
	}
	if c.Full = c.samples >= maxSamples; c.Full {
		return
	}
	u := Update{Time: m.Time}
	for _, e := range m.Replay.Changed() {
		s, axes := Sample{ID: m.Replay.ID(e)}, 0
		for axis := range scenes.Column(3) {
			s.Position[axis] = math.NaN()
			if v, known := m.Replay.Value(e, axis); known && math.Abs(v) < math.MaxFloat32 {
				s.Position[axis], axes = v, axes+1
			}
		}
		if axes >= 2 {
			u.Samples = append(u.Samples, s)
		}
	}
	if u.Samples == nil {
		return
	}
	r := c.byReplay[m.Replay]
	if r == nil {
		if c.byReplay == nil {
			c.byReplay = map[*replication.Replay]*receiver{}
		}
		r = &receiver{fromServer: m.FromServer}
		c.byReplay[m.Replay], c.receivers = r, append(c.receivers, r)
	}
	r.updates, r.samples, c.samples = append(r.updates, u), r.samples+len(u.Samples), c.samples+len(u.Samples)
}

// Updates returns those of the busiest flow, and of all others that go the same
// way. What goes the other way is mostly input, though it may be called x and y.
func (c *Collector) Updates() (updates []Update) {
	var busiest *receiver
	for _, r := range c.receivers {
		if busiest == nil || r.samples > busiest.samples {
			busiest = r
		}
	}
	for _, r := range c.receivers {
		if r.fromServer == busiest.fromServer {
			updates = append(updates, r.updates...)
		}
	}
	return updates
}
