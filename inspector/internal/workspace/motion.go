package workspace

import (
	"context"
	"slices"
	"sort"
	"time"

	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

// Motion plays a scene or a trace through a schema. A run is a pure function
// of its inputs, so going back, or changing a slider, is running it again up
// to the frame on show, and its figures are those of `measure`.
type Motion struct {
	Info scenes.Info
	// Err says why nothing runs, such as a schema with no motion in it.
	Err error

	source   scenes.Source
	isScene  bool
	settings replication.Settings
	main     track
	pinned   track // a layout to compare with; its schema is nil if there is none
	truth    Trails
	frame    int
	clock    float64 // seconds of the source that have been played
	selected int
	datagram int // which of the tick's packets is on show
}

// A track is one schema's run.
type track struct {
	schema  *schema.Schema
	run     *replication.Run
	trails  Trails
	measure job[replication.Report]
	report  *replication.Report // the newest, perhaps still of the schema before
}

// rerunBudget is how many entity-frames a seek may simulate. A larger run
// starts late, so its thresholds see a shorter past than `measure` does.
const rerunBudget = 100_000

// Frame returns the frame on show.
func (m *Motion) Frame() int { return m.frame }

// Time returns the second of a frame.
func (m *Motion) Time(frame int) float64 { return m.source.Time(frame) }

// FrameAt returns the last frame at or before a time.
func (m *Motion) FrameAt(seconds float64) int {
	return max(0, sort.Search(m.Info.Frames, func(f int) bool { return m.source.Time(f) > seconds+1e-9 })-1)
}

// IsScene tells a built-in scene from a trace.
func (m *Motion) IsScene() bool { return m.isScene }

// Report returns the figures of the whole run so far as they are known, or nil.
func (m *Motion) Report() *replication.Report { return m.main.report }

// Measuring tells whether the Report is still partial, or out of date.
func (m *Motion) Measuring() bool { return m.main.measuring() || m.pinned.measuring() }

// Pinned returns the layout kept for comparison, and its report. Either may be nil.
func (m *Motion) Pinned() (*schema.Schema, *replication.Report) {
	return m.pinned.schema, m.pinned.report
}

func (t *track) measuring() bool {
	return t.measure.busy() || t.measure.result() != nil && t.measure.result() != t.report
}

func (m *Motion) tracks() []*track {
	if m.pinned.schema == nil {
		return []*track{&m.main}
	}
	return []*track{&m.main, &m.pinned}
}

// restart follows a change of the source, the schema or the settings.
func (m *Motion) restart() {
	m.Info = m.source.Info()
	m.main.run = nil
	m.seek(m.frame)
	for _, t := range m.tracks() {
		if m.Err != nil {
			t.measure.stop()
			t.report = nil
		} else {
			t.startMeasuring(m.source, m.settings)
		}
	}
}

func (t *track) startMeasuring(source scenes.Source, settings replication.Settings) {
	s := t.schema
	t.measure.start(func(ctx context.Context, publish func(*replication.Report)) {
		last := time.Now()
		report, err := replication.Measure(ctx, source, s, settings, func(run *replication.Run) {
			if time.Since(last) > 400*time.Millisecond {
				publish(run.Report())
				last = time.Now()
			}
		})
		if err == nil { // the run on show meets the same error, and reports it
			publish(report)
		}
	})
}

func (m *Motion) poll() {
	for _, t := range m.tracks() {
		if report := t.measure.result(); report != nil {
			t.report = report
		}
	}
}

func (m *Motion) close() {
	m.main.measure.stop()
	m.pinned.measure.stop()
}

func (m *Motion) seek(frame int) {
	frame = max(0, min(frame, m.Info.Frames-1))
	reach := max(4, rerunBudget/max(1, m.Info.Entities))
	if m.main.run == nil || frame < m.frame || frame-m.frame > reach {
		m.rewind(max(0, frame-reach))
	}
	for m.Err == nil && m.frame < frame {
		m.step(frame)
	}
	m.frame, m.clock = frame, m.source.Time(frame)
}

func (m *Motion) rewind(start int) {
	m.Err, m.frame = nil, start-1
	m.truth.reset()
	for _, t := range m.tracks() {
		t.trails.reset()
		if t.run, m.Err = replication.New(m.source, t.schema, m.settings, start); m.Err != nil {
			m.main.run = nil
			return
		}
	}
}

// step runs one frame on the way to a target.
func (m *Motion) step(target int) {
	m.frame++
	stride := max(1, int(m.Info.FPS/20+0.5))
	trail := m.frame%stride == 0 && target-m.frame <= trailPoints*stride
	for _, t := range m.tracks() {
		if !t.run.Step() {
			m.Err, m.main.run = t.run.Err(), nil
			return
		}
		if trail {
			t.trails.record(t.run.Shown(), m.Info.Ground, m.selected, m.frame)
		}
	}
	if trail {
		m.truth.record(m.main.run.Truth(), m.Info.Ground, m.selected, m.frame)
	}
}

// play moves on by some seconds, and starts again at the end.
func (m *Motion) play(seconds float64) {
	clock := m.clock + seconds
	switch frame := m.FrameAt(clock); {
	case m.frame == m.Info.Frames-1:
		m.seek(0)
	case frame-m.frame > max(1, 20_000/m.Info.Entities): // too much for one picture: slow down
		m.seek(m.frame + max(1, 20_000/m.Info.Entities))
	default:
		m.seek(frame)
		m.clock = clock
	}
}

// stepTick goes to the next or the previous send tick.
func (m *Motion) stepTick(forward bool) {
	if m.Err != nil {
		return
	}
	at := m.main.run.Tick().Frame
	if forward {
		for m.Err == nil && m.frame < m.Info.Frames-1 && m.main.run.Tick().Frame == at {
			m.seek(m.frame + 1)
		}
		return
	}
	if at == m.frame {
		m.seek(at - 1)
	}
	if m.Err == nil {
		m.seek(m.main.run.Tick().Frame)
	}
}

func (m *Motion) world(t *track) *World {
	if m.Err != nil || t.run == nil {
		return nil
	}
	w := &World{
		Schema: t.run.Schema(), Axes: m.Info.Ground, binding: t.run, clamped: t.run.Clamped,
		Truth: t.run.Truth(), Sent: t.run.Tick().Truth, TruthTrails: &m.truth, Shown: t.run.Shown(), Held: t.run.Held(), ShownTrails: &t.trails,
	}
	for i, axis := range w.Axes {
		w.Min[i], w.Max[i] = m.Info.Min[axis], m.Info.Max[axis]
	}
	w.findFields()
	return w
}

// PinnedWorld returns the world as the pinned layout gives it, or nil.
func (m *Motion) PinnedWorld() *World {
	if m.pinned.schema == nil {
		return nil
	}
	return m.world(&m.pinned)
}

// Datagrams returns which packet of the tick is on show, and how many it has.
func (m *Motion) Datagrams() (shown, count int) {
	if m.Err != nil {
		return 0, 0
	}
	count = len(m.main.run.Tick().Packets)
	return min(m.datagram, max(0, count-1)), count
}

// inspect fills the view with the packet on show. If bits of it are flipped, it
// returns where the entities would be with the flips and without.
func (m *Motion) inspect(v *View) (landed, intact *scenes.State) {
	index, count := m.Datagrams()
	if count == 0 {
		v.clear()
		return nil, nil
	}
	run := m.main.run
	datagram := run.Tick().Packets[index]
	v.load(run.Schema(), datagram.Data)
	v.Number, v.Time, v.Lost = datagram.Seq, run.Tick().Time, datagram.Lost
	if len(v.Flipped) > 0 {
		_, intact, _ = run.Inspect(index, datagram.Data, &v.Packet)
		intact = copyState(intact)
	}
	entities, landed, err := run.Inspect(index, v.Data, &v.Packet)
	v.Entities, v.Err = append(v.Entities[:0], entities...), err
	if len(v.Flipped) == 0 {
		return nil, nil
	}
	return copyState(landed), intact
}

func copyState(s *scenes.State) *scenes.State {
	c := &scenes.State{Live: slices.Clone(s.Live), Jumped: slices.Clone(s.Jumped)}
	for _, column := range s.Columns {
		c.Columns = append(c.Columns, slices.Clone(column))
	}
	return c
}

// findDatagram turns to the packet of this tick that holds an entity, if one does.
func (m *Motion) findDatagram(entity int) {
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
