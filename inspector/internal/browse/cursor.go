package browse

import (
	"math"
	"slices"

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
	recorded float64 // when their newest point was begun
	axes     [2]scenes.Column
	last     flow.Message
}

// burst is the seconds within which the messages of one tick arrive.
const burst = 0.004

// sameTick is false for packets without times, which are all at 0.
func sameTick(a, b float64) bool { return a != 0 && math.Abs(a-b) <= burst }

// replayTo moves a cursor to a packet.
func (b *Capture) replayTo(c *cursor, index, selected int) bool {
	of, axes := b.messages.FlowOf(index), b.axes(index)
	if of < 0 {
		return false
	}
	trailStart := index
	for n, at := 1, b.messages.TimeOf(index); trailStart > max(0, index-flow.SeekReach) && n < view.TrailPoints; {
		if trailStart--; b.messages.FlowOf(trailStart) == of && !sameTick(at, b.messages.TimeOf(trailStart)) {
			n, at = n+1, b.messages.TimeOf(trailStart)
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
		if b.messages.FlowOf(c.next) == of && b.messages.Read(&c.last, c.next, c.receiver) && c.last.Replay != nil && c.next >= trailStart && len(c.last.Replay.Changed()) > 0 {
			if sameTick(c.recorded, c.last.Time) {
				c.trails.Retract()
			} else {
				c.recorded = c.last.Time
			}
			c.trails.Record(c.last.Replay.State(), axes, selected, c.next)
		}
	}
	return true
}

// axes picks x, and whichever of y and z moves more.
func (b *Capture) axes(index int) [2]scenes.Column {
	if s := b.scanned().motionOf(b.messages.FlowOf(index)); s.hi[2]-s.lo[2] > s.hi[1]-s.lo[1] {
		return [2]scenes.Column{scenes.X, scenes.Z}
	}
	return [2]scenes.Column{scenes.X, scenes.Y}
}

// Place implements [view.Source].
func (b *Capture) Place() [2]int {
	if b.layerOf != b.index {
		b.layer = 0
	}
	return [2]int{b.index, b.layer}
}

// ShowLayer shows the bytes of one step of the message's path, from 1, or with 0 the message.
func (b *Capture) ShowLayer(step int) { b.layer, b.layerOf = step, b.index }

// inspectLayer fills in the path, and puts a step of it in the place of the message if one was chosen.
func (b *Capture) inspectLayer(v *view.Packet, flips []int) {
	path := b.messages.Path(b.index)
	v.Path, v.Step = v.Path[:0], len(path)-1
	for _, step := range path {
		v.Path = append(v.Path, step.Name)
	}
	if layer := b.Place()[1]; layer > 0 && layer < len(path) {
		v.Step = layer - 1
	} else if len(path) == 0 || !b.at.last.Lower() {
		return
	}
	step := path[v.Step]
	v.Flipped = flips
	v.Load(step.Schema, step.Data)
	if v.Values, v.Entities = step.Values, nil; len(v.Flipped) > 0 {
		v.Err = step.Schema.Decode(&v.Values, v.Data)
	} else if step.Fault != nil {
		v.Err = step.Fault
	}
}

// Inspect implements [view.Source].
func (b *Capture) Inspect(v *view.Packet, selected int) *view.World {
	flips := slices.Clone(v.Flipped)
	if b.Place()[1] > 0 { // they are that layer's
		v.Flipped = nil
	}
	landed, w := b.inspect(&b.at, b.index, v, selected), b.world()
	if v.Path = v.Path[:0]; v.Present {
		b.inspectLayer(v, flips)
	}
	if w != nil {
		w.Landed, w.Intact = landed, w.Shown
	}
	if v.Given = nil; v.Present && b.index < len(b.values) {
		v.Given = &schema.Packet{}
		_, _ = v.Given.ReadJSON(v.Schema, []byte(b.values[b.index])) // the packet was written from them
	}
	return w
}

// inspect fills v with a packet, and returns where its flips would put the entities.
func (b *Capture) inspect(c *cursor, index int, v *view.Packet, selected int) (landed *scenes.State) {
	if v.Schema = b.messages.Schema; !b.replayTo(c, index, selected) {
		v.Clear()
		return nil
	}
	trial := flow.Message{Packet: c.last.Packet, Header: c.last.Header, Index: c.last.Index}
	trial.Values.Context = c.last.Values.Context
	v.Load(b.messages.Schema, trial.Data)
	v.Number, v.Time, v.Missing, v.Skip, trial.Data = trial.N, trial.Time, trial.Missing, len(trial.Header), v.Data
	if c.before.Clone().Receive(&trial); len(v.Flipped) == 0 && c.last.Fault != nil {
		trial.Fault = c.last.Fault // which may be in how the bytes were opened
	}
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
		if s := b.scanned().motionOf(c.flow); s.lo[axis] <= s.hi[axis] {
			w.Min[i], w.Max[i] = s.lo[axis], s.hi[axis]
		}
	}
	w.Doubt, w.Hidden = c.last.Replay.Doubt(), c.last.Replay.Hidden()
	w.FindFields()
	return w
}

// ReplayErr reports that some messages, or some entities of the flow on show, are left out.
func (b *Capture) ReplayErr() error {
	if b.at.last.Replay == nil || b.messages.Err() != nil {
		return b.messages.Err()
	}
	return b.at.last.Replay.Err()
}
