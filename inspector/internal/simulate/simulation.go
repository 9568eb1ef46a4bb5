// Package simulate plays a scene or a trace through a schema, beside a pinned
// one, and searches for a cheaper layout.
package simulate

import (
	"context"
	"sort"
	"time"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/job"
	"bitlens/inspector/internal/view"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

// A Simulation plays a scene or a trace through a schema. A run is a pure function
// of its inputs, so going back, or changing a slider, is running it again up
// to the frame on show, and its figures are those of `measure`.
type Simulation struct {
	Info scenes.Info
	// Err says why nothing runs, such as a schema with no motion in it.
	Err error

	Search Search

	setup    Setup
	source   scenes.Source // that of the setup, as it has been steered
	steering [2]float64
	steered  bool // the report does not know the latest steering
	main     layoutRun
	pinned   layoutRun // a layout to compare with; its schema is nil if there is none
	truth    view.Trails
	frame    int
	clock    float64 // seconds of the source that have been played
	selected int
	datagram int // which of the tick's packets is on show
}

// A Setup is all that a Simulation depends on.
type Setup struct {
	Source         scenes.Source
	Settings       replication.Settings
	Schema, Pinned *schema.Schema // Pinned may be nil
}

// A layoutRun is one schema's run, and its figures.
type layoutRun struct {
	schema  *schema.Schema
	run     *replication.Run
	trails  view.Trails
	measure job.Job[replication.Report]
	report  *replication.Report // the newest, perhaps still of the schema before
}

// rerunBudget is how many entity-frames a seek may simulate. A larger run
// starts late, so its thresholds see a shorter past than `measure` does.
const rerunBudget = 100_000

// Frame returns the frame on show.
func (m *Simulation) Frame() int { return m.frame }

// Time returns the second of a frame.
func (m *Simulation) Time(frame int) float64 { return m.source.Time(frame) }

// FrameAt returns the last frame at or before a time.
func (m *Simulation) FrameAt(seconds float64) int {
	return max(0, sort.Search(m.Info.Frames, func(f int) bool { return m.source.Time(f) > seconds+1e-9 })-1)
}

// Report returns the figures of the whole run so far as they are known, or nil.
func (m *Simulation) Report() *replication.Report { return m.main.report }

// Measuring tells whether the Report is still partial, or out of date.
func (m *Simulation) Measuring() bool { return m.main.measuring() || m.pinned.measuring() }

// Pinned returns the layout kept for comparison, and its report. Either may be nil.
func (m *Simulation) Pinned() (*schema.Schema, *replication.Report) {
	return m.pinned.schema, m.pinned.report
}

func (t *layoutRun) measuring() bool {
	return t.measure.Busy() || t.measure.Result() != nil && t.measure.Result() != t.report
}

func (m *Simulation) layouts() []*layoutRun {
	if m.pinned.schema == nil {
		return []*layoutRun{&m.main}
	}
	return []*layoutRun{&m.main, &m.pinned}
}

// Configure runs again up to the frame on show, if the setup is a new one, and tells whether it was.
func (m *Simulation) Configure(setup Setup) bool {
	if setup == m.setup {
		return false
	}
	if setup.Source != m.setup.Source {
		m.source = setup.Source
	}
	if setup.Pinned != m.pinned.schema {
		m.pinned.measure.Stop()
		m.pinned = layoutRun{schema: setup.Pinned}
	}
	m.setup, m.Info, m.main.schema, m.main.run = setup, m.source.Info(), setup.Schema, nil
	m.Seek(m.frame)
	for _, t := range m.layouts() {
		if m.Err != nil {
			t.measure.Stop()
			t.report = nil
		} else {
			t.startMeasuring(m.source, m.setup.Settings)
		}
	}
	return true
}

func (t *layoutRun) startMeasuring(source scenes.Source, settings replication.Settings) {
	s := t.schema
	t.measure.Start(func(ctx context.Context, publish func(*replication.Report)) {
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

// Update takes in what background work has finished.
func (m *Simulation) Update() {
	if m.steered && !m.Measuring() {
		m.steered = false
		m.main.startMeasuring(m.source, m.setup.Settings)
	}
	for _, t := range m.layouts() {
		if report := t.measure.Result(); report != nil {
			t.report = report
		}
	}
}

// Busy tells whether background work will still change the figures.
func (m *Simulation) Busy() bool { return m.steered || m.Measuring() || m.Search.Busy() }

// Close stops that work.
func (m *Simulation) Close() {
	m.Search.Cancel()
	m.main.measure.Stop()
	m.pinned.measure.Stop()
}

// Seek goes to a frame.
func (m *Simulation) Seek(frame int) {
	frame = max(0, min(frame, m.Info.Frames-1))
	reach := max(4, rerunBudget/max(1, m.Info.Entities))
	if m.main.run == nil || frame < m.frame || frame-m.frame > reach {
		m.rewind(max(0, frame-reach))
	}
	for m.Err == nil && m.frame < frame {
		m.advance(frame)
	}
	m.frame, m.clock = frame, m.source.Time(frame)
}

func (m *Simulation) rewind(start int) {
	m.Err, m.frame = nil, start-1
	m.truth.Reset()
	for _, t := range m.layouts() {
		t.trails.Reset()
		if t.run, m.Err = replication.New(m.source, t.schema, m.setup.Settings, start); m.Err != nil {
			m.main.run = nil
			return
		}
	}
}

// advance runs one frame on the way to a target.
func (m *Simulation) advance(target int) {
	m.frame++
	stride := max(1, int(m.Info.FPS/20+0.5))
	trail := m.frame%stride == 0 && target-m.frame <= view.TrailPoints*stride
	for _, t := range m.layouts() {
		if !t.run.Step() {
			m.Err, m.main.run = t.run.Err(), nil
			return
		}
		if trail {
			t.trails.Record(t.run.Shown(), m.Info.Ground, m.selected, m.frame)
		}
	}
	if trail {
		m.truth.Record(m.main.run.Truth(), m.Info.Ground, m.selected, m.frame)
	}
}

// Play moves on by some seconds, and starts again at the end.
func (m *Simulation) Play(seconds float64) (more bool) {
	clock := m.clock + seconds
	most := max(1, 20_000/max(1, m.Info.Entities)) // frames for one picture; past that, it slows down
	switch frame := m.FrameAt(clock); {
	case m.Err != nil:
	case m.frame == m.Info.Frames-1:
		m.Seek(0)
	case frame-m.frame > most:
		m.Seek(m.frame + most)
	default:
		m.Seek(frame)
		m.clock = clock
	}
	return true
}

// Step goes to the next or, by less than 0, the previous send tick.
func (m *Simulation) Step(by int) {
	if m.Err != nil {
		return
	}
	at := m.main.run.Tick().Frame
	if by > 0 {
		for m.Err == nil && m.frame < m.Info.Frames-1 && m.main.run.Tick().Frame == at {
			m.Seek(m.frame + 1)
		}
		return
	}
	if at == m.frame {
		m.Seek(at - 1)
	}
	if m.Err == nil {
		m.Seek(m.main.run.Tick().Frame)
	}
}

// Widened returns the bits that the run gave a field, to hold every entity, or
// 0 if it has those of the schema.
func (m *Simulation) Widened(f *schema.Field) int {
	if m.Err == nil {
		if used, err := m.main.run.Schema().Find(f.Path); err == nil && used.Bits > f.Bits {
			return used.Bits
		}
	}
	return 0
}

// Steer sets the direction in which the steered entity goes from now on.
func (m *Simulation) Steer(direction [2]float64) {
	if m.steering != direction {
		m.steering, m.steered = direction, true
		m.source, m.main.run = scenes.Steer(m.source, m.frame, direction[0], direction[1]), nil
		m.Seek(m.frame)
	}
}

// Timed returns a trace of frame numbers with the frame rate that it is shown
// at, so that a lower send rate skips frames and does not stretch them.
func Timed(source scenes.Source) scenes.Source { return &timed{source} }

type timed struct{ scenes.Source }

func (t *timed) Info() scenes.Info {
	info := t.Source.Info()
	info.Untimed = false
	return info
}
