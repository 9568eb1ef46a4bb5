package workspace

import (
	"slices"

	"bitlens/codec/schema"
	"bitlens/scenes"
)

// A cursor is one flow's receiver, brought up to the packet on show.
type cursor struct {
	receiver
	valid  bool
	flow   int
	next   int      // the first packet that it has not had
	before receiver // as it was before the last packet, to try flips on
	trails Trails
	axes   [2]scenes.Column
	last   decoded
}

// seekReach is how many packets a seek may replay when the scan has left no
// checkpoint nearer. Further back than that, it starts from nothing.
const seekReach = 40_000

// bring moves a cursor to a packet.
func (b *Browser) bring(c *cursor, index, selected int) bool {
	store, axes := b.feed.store, b.axes()
	flow := store.FlowOf(index)
	if flow < 0 {
		return false
	}
	trailStart := index
	for n := 1; trailStart > max(0, index-seekReach) && n < trailPoints; {
		if trailStart--; store.FlowOf(trailStart) == flow {
			n++
		}
	}
	if !c.valid || c.flow != flow || c.axes != axes || c.next > index+1 || c.next < trailStart {
		mark, ok := b.scanned().marks.before(flow, trailStart)
		if reach := max(seekReach, b.Len()/16); !ok || mark.next < index-reach || b.reading.schema == nil {
			mark = checkpoint{max(0, index-seekReach), b.reading.newReceiver()}
		}
		if b.reading.schema == nil {
			mark.next = index
		}
		c.receiver, c.next, c.flow, c.axes, c.valid = mark.receiver, mark.next, flow, axes, true
		c.trails.reset()
	}
	for ; c.next <= index; c.next++ {
		if c.next == index {
			c.before = c.clone()
		}
		if store.FlowOf(c.next) == flow && b.reading.read(&c.last, c.next, c.receiver) && c.replay != nil && c.next >= trailStart {
			c.trails.record(c.replay.State(), axes, selected, c.next)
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
	if v.Schema = b.reading.schema; !b.bring(c, index, selected) {
		v.clear()
		return nil
	}
	raw := &c.last.raw
	v.load(b.reading.schema, raw.Data, b.Skip)
	v.Number, v.Time, v.Missing = raw.N, raw.Time, raw.Missing
	trial := c.before.clone()
	entities, err := trial.receive(v.Schema, &v.Packet, v.Data, c.last.time())
	v.Entities, v.Err = append(v.Entities[:0], entities...), err
	if len(v.Flipped) == 0 || trial.replay == nil {
		return nil
	}
	return trial.replay.State()
}

func (b *Browser) world() *World {
	c := &b.at
	if !c.valid || c.replay == nil {
		return nil
	}
	w := &World{
		Schema: b.reading.schema, Axes: c.axes, binding: c.replay,
		Shown: c.replay.State(), Held: c.replay.State(), ShownTrails: &c.trails,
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
	if b.at.replay == nil {
		return nil
	}
	return b.at.replay.Err()
}

func carriesMotion(s *schema.Schema) bool { return slices.ContainsFunc(s.Fields, isMotion) }
