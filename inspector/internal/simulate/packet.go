package simulate

import (
	"slices"
	"sort"
	"strconv"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/view"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

// This file is the packet on show, and the world after it.

func (m *Simulation) world(t *layoutRun) *view.World {
	if m.Err != nil || t.run == nil {
		return nil
	}
	w := &view.World{
		Schema: t.run.Schema(), Axes: m.Info.Ground, Binding: t.run, Clamped: t.run.Clamped, Name: m.name,
		Truth: t.run.Truth(), Sent: t.run.Tick().Truth, TruthTrails: &m.truth, Shown: t.run.Shown(), Held: t.run.Held(), ShownTrails: &t.trails,
	}
	for i, axis := range w.Axes {
		w.Min[i], w.Max[i] = m.Info.Min[axis], m.Info.Max[axis]
	}
	w.Radius, w.Viewer = m.setup.Settings.Radius, t.run.Viewer()
	w.FindFields()
	return w
}

// PinnedWorld returns the world as the pinned layout gives it, or nil.
func (m *Simulation) PinnedWorld() *view.World { return m.world(&m.pinned) }

// Datagrams returns which packet of the tick is on show, and how many it has.
func (m *Simulation) Datagrams() (shown, count int) {
	if m.Err != nil {
		return 0, 0
	}
	count = len(m.main.run.Tick().Packets)
	return min(m.datagram, max(0, count-1)), count
}

// TurnDatagram shows another of the packets that the tick was split into.
func (m *Simulation) TurnDatagram(by int) {
	if shown, count := m.Datagrams(); count > 0 {
		m.datagram = (shown + by + count) % count
	}
}

// Place implements [view.Source].
func (m *Simulation) Place() (place [2]int) {
	if m.Err == nil {
		place[0] = m.main.run.Tick().Frame
		place[1], _ = m.Datagrams()
	}
	return place
}

// Inspect implements [view.Source].
func (m *Simulation) Inspect(v *view.Packet, selected int) *view.World {
	m.selected = selected
	w := m.world(&m.main)
	index, count := m.Datagrams()
	if count == 0 {
		v.Clear()
		return w
	}
	run := m.main.run
	datagram := run.Tick().Packets[index]
	v.Load(run.Schema(), datagram.Data)
	v.Number, v.Time, v.Lost = datagram.Seq, run.Tick().Time, datagram.Lost
	if len(v.Flipped) > 0 {
		_, intact, _ := run.Inspect(index, datagram.Data, &v.Values)
		w.Intact = copyState(intact)
	}
	entities, landed, err := run.Inspect(index, v.Data, &v.Values)
	if v.Entities, v.Err = append(v.Entities[:0], entities...), err; len(v.Flipped) > 0 {
		w.Landed = copyState(landed)
	}
	return w
}

func (m *Simulation) name(entity int) string {
	if entity < len(m.Info.IDs) {
		return m.Info.IDs[entity]
	}
	return strconv.Itoa(entity)
}

func copyState(s *scenes.State) *scenes.State {
	c := &scenes.State{Live: slices.Clone(s.Live), Jumped: slices.Clone(s.Jumped)}
	for _, column := range s.Columns {
		c.Columns = append(c.Columns, slices.Clone(column))
	}
	return c
}

// FindDatagram turns to the packet of this tick that holds an entity, if one does.
func (m *Simulation) FindDatagram(entity int) {
	_, count := m.Datagrams()
	if count < 2 {
		return
	}
	var p schema.Packet
	// Entities go out in order, so the packet is the first that reaches this far.
	m.datagram = min(count-1, sort.Search(count, func(i int) bool {
		entities, _, _ := m.main.run.Inspect(i, m.main.run.Tick().Packets[i].Data, &p)
		return len(entities) > 0 && slices.Max(entities) >= entity
	}))
}

// SeekSeq goes back to the packet with a sequence number, and tells whether it is within reach.
func (m *Simulation) SeekSeq(seq uint64) bool {
	if m.Err != nil || m.main.run.Schema().Seq == nil {
		return false
	}
	period, start := m.main.run.Schema().Seq.Top+1, m.frame
	for range schema.HistoryDepth {
		tick := m.main.run.Tick()
		if i := slices.IndexFunc(tick.Packets, func(p replication.Datagram) bool { return uint64(p.Seq)&(period-1) == seq }); i >= 0 {
			m.datagram = i
			return true
		} else if tick.Frame == 0 {
			break
		}
		if m.Seek(tick.Frame - 1); m.Err != nil {
			return false
		}
	}
	m.Seek(start)
	return false
}
