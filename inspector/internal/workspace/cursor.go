package workspace

import (
	"slices"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/flow"
	"bitlens/scenes"
)

// A cursor is one flow's receiver, brought up to the packet on show.
type cursor struct {
	receiver *flow.Receiver // nil until it has been brought anywhere
	flow     int
	next     int            // the first packet that it has not had
	before   *flow.Receiver // as it was before the last packet, to try flips on
	trails   Trails
	axes     [2]scenes.Column
	last     flow.Message
}

// bring moves a cursor to a packet.
func (b *Browser) bring(c *cursor, index, selected int) bool {
	of, axes := b.messages.FlowOf(index), b.axes()
	if of < 0 {
		return false
	}
	trailStart := index
	for n := 1; trailStart > max(0, index-flow.SeekReach) && n < trailPoints; {
		if trailStart--; b.messages.FlowOf(trailStart) == of {
			n++
		}
	}
	if c.receiver == nil || c.flow != of || c.axes != axes || c.next > index+1 || c.next < trailStart {
		c.receiver, c.next = b.messages.Resume(index, trailStart)
		c.flow, c.axes = of, axes
		c.trails.reset()
	}
	for ; c.next <= index; c.next++ {
		if c.next == index {
			c.before = c.receiver.Clone()
		}
		if b.messages.FlowOf(c.next) == of && b.messages.Read(&c.last, c.next, c.receiver) && c.last.Replay != nil && c.next >= trailStart {
			c.trails.record(c.last.Replay.State(), axes, selected, c.next)
		}
	}
	return true
}

// axes picks x, and whichever of y and z moves more.
func (b *Browser) axes() [2]scenes.Column {
	if s := b.scanned(); s.hi[2]-s.lo[2] > s.hi[1]-s.lo[1] {
		return [2]scenes.Column{scenes.X, scenes.Z}
	}
	return [2]scenes.Column{scenes.X, scenes.Y}
}

// inspect fills the view with the packet on show, and returns where its flips would put the entities.
func (b *Browser) inspect(v *View, selected int) (landed *scenes.State) {
	return b.view(&b.at, b.index, v, selected)
}

func (b *Browser) view(c *cursor, index int, v *View, selected int) (landed *scenes.State) {
	if v.Schema = b.messages.Schema; !b.bring(c, index, selected) {
		v.clear()
		return nil
	}
	trial := flow.Message{Packet: c.last.Packet, Header: c.last.Header}
	v.load(b.messages.Schema, trial.Data)
	v.Number, v.Time, v.Missing, v.Skip, trial.Data = trial.N, trial.Time, trial.Missing, len(trial.Header), v.Data
	c.before.Clone().Receive(&trial)
	if v.Packet, v.Entities = trial.Values, trial.Entities; trial.Fault != nil {
		v.Err = trial.Fault
	}
	if len(v.Flipped) == 0 || trial.Replay == nil {
		return nil
	}
	return trial.Replay.State()
}

func (b *Browser) world() *World {
	c := &b.at
	if c.last.Replay == nil {
		return nil
	}
	w := &World{
		Schema: b.messages.Schema, Axes: c.axes, binding: c.last.Replay,
		Shown: c.last.Replay.State(), Held: c.last.Replay.State(), ShownTrails: &c.trails,
	}
	for i, axis := range w.Axes {
		if s := b.scanned(); s.lo[axis] <= s.hi[axis] {
			w.Min[i], w.Max[i] = s.lo[axis], s.hi[axis]
		}
	}
	w.findFields()
	return w
}

// ReplayErr reports that the flow on show has more entities than can be drawn.
func (b *Browser) ReplayErr() error {
	if b.at.last.Replay == nil {
		return nil
	}
	return b.at.last.Replay.Err()
}

func carriesMotion(s *schema.Schema) bool { return slices.ContainsFunc(s.Fields, isMotion) }
