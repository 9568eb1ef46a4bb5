package browse

import (
	"bitlens/codec/schema"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/view"
	"bitlens/scenes"
)

// A cursor is one flow's receiver, brought up to the packet on show.
type cursor struct {
	receiver *flow.Receiver // nil until it has been brought anywhere
	flow     int
	next     int            // the first packet that it has not had
	before   *flow.Receiver // as it was before the last packet, to try flips on
	trails   view.Trails
	axes     [2]scenes.Column
	last     flow.Message
}

// bring moves a cursor to a packet.
func (b *Capture) bring(c *cursor, index, selected int) bool {
	of, axes := b.messages.FlowOf(index), b.axes()
	if of < 0 {
		return false
	}
	trailStart := index
	for n := 1; trailStart > max(0, index-flow.SeekReach) && n < view.TrailPoints; {
		if trailStart--; b.messages.FlowOf(trailStart) == of {
			n++
		}
	}
	if c.receiver == nil || c.flow != of || c.axes != axes || c.next > index+1 || c.next < trailStart {
		c.receiver, c.next = b.messages.Resume(index, trailStart)
		c.flow, c.axes = of, axes
		c.trails.Reset()
	}
	for ; c.next <= index; c.next++ {
		if c.next == index {
			c.before = c.receiver.Clone()
		}
		if b.messages.FlowOf(c.next) == of && b.messages.Read(&c.last, c.next, c.receiver) && c.last.Replay != nil && c.next >= trailStart {
			c.trails.Record(c.last.Replay.State(), axes, selected, c.next)
		}
	}
	return true
}

// axes picks x, and whichever of y and z moves more.
func (b *Capture) axes() [2]scenes.Column {
	if s := b.scanned(); s.hi[2]-s.lo[2] > s.hi[1]-s.lo[1] {
		return [2]scenes.Column{scenes.X, scenes.Z}
	}
	return [2]scenes.Column{scenes.X, scenes.Y}
}

// Place implements [view.Source].
func (b *Capture) Place() [2]int { return [2]int{b.index} }

// Inspect implements [view.Source].
func (b *Capture) Inspect(v *view.Packet, selected int) *view.World {
	landed, w := b.inspect(&b.at, b.index, v, selected), b.world()
	if w != nil {
		w.Landed, w.Intact = landed, w.Shown
	}
	if v.Given = nil; v.Present && b.index < len(b.given) {
		v.Given = &schema.Packet{}
		_, _ = v.Given.ReadJSON(v.Schema, []byte(b.given[b.index])) // the packet was written from them
	}
	return w
}

// inspect fills v with a packet, and returns where its flips would put the entities.
func (b *Capture) inspect(c *cursor, index int, v *view.Packet, selected int) (landed *scenes.State) {
	if v.Schema = b.messages.Schema; !b.bring(c, index, selected) {
		v.Clear()
		return nil
	}
	trial := flow.Message{Packet: c.last.Packet, Header: c.last.Header}
	v.Load(b.messages.Schema, trial.Data)
	v.Number, v.Time, v.Missing, v.Skip, trial.Data = trial.N, trial.Time, trial.Missing, len(trial.Header), v.Data
	c.before.Clone().Receive(&trial)
	if v.Values, v.Entities = trial.Values, trial.Entities; trial.Fault != nil {
		v.Err = trial.Fault
	}
	if len(v.Flipped) == 0 || trial.Replay == nil {
		return nil
	}
	return trial.Replay.State()
}

func (b *Capture) world() *view.World {
	c := &b.at
	if c.last.Replay == nil {
		return nil
	}
	w := &view.World{
		Schema: b.messages.Schema, Axes: c.axes, Binding: c.last.Replay, Name: c.last.Replay.ID, Clamped: func(int) bool { return false },
		Shown: c.last.Replay.State(), Held: c.last.Replay.State(), ShownTrails: &c.trails,
	}
	for i, axis := range w.Axes {
		if s := b.scanned(); s.lo[axis] <= s.hi[axis] {
			w.Min[i], w.Max[i] = s.lo[axis], s.hi[axis]
		}
	}
	w.FindFields()
	return w
}

// ReplayErr reports that the flow on show has more entities than can be drawn.
func (b *Capture) ReplayErr() error {
	if b.at.last.Replay == nil {
		return nil
	}
	return b.at.last.Replay.Err()
}
