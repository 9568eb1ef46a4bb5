package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/doctor"
	"bitlens/inspector/internal/flow"
	"bitlens/scenes"
)

// This file holds the actions on an open capture.

func (w *Workspace) updateCapture(seconds float64) {
	b := w.Capture
	before := b.index
	if l := b.Loading(); l.Done && !b.announced {
		if b.announced = true; !w.Failed(l.Err) && len(l.Notes) > 0 {
			w.Sayf("%s", strings.Join(l.Notes, " "))
		}
	}
	if w.Playing {
		w.Playing = b.play(seconds)
	}
	if s := b.scanning.result(); s != b.last || b.index != before || !w.View.Present && b.Len() > 0 {
		b.last = s
		if b.narrow && b.Rows() > 0 && (b.Row() < b.Rows() || !b.scanning.busy()) {
			b.index = b.RowIndex(min(b.Row(), b.Rows()-1))
		}
		w.refresh()
	}
	if !w.Doc.dragging {
		b.diagnose()
	}
	w.updatePlot()
}

// play moves along the capture's own time, and tells whether there is more. It
// keeps to one flow, or the world would flicker between the two directions.
func (b *Browser) play(seconds float64) bool {
	if !b.feed.store.Ended() && (b.tap != nil || b.Row() >= b.Rows()-1) {
		b.followLive()
		return true
	}
	b.clock += seconds
	current := b.messages.FlowOf(b.index)
	for row, steps := b.Row()+1, 0; steps < 2000; row++ {
		if row >= b.Rows() {
			return false
		}
		next := b.RowIndex(row)
		if b.messages.FlowOf(next) != current {
			continue
		}
		gap := min(1, max(0, b.messages.TimeOf(next)-b.messages.TimeOf(b.index))) // long silences are skipped
		if !b.at.last.Timed {
			gap = 1.0 / flow.UntimedRate
		}
		if gap > b.clock {
			return true
		}
		b.index, b.clock, steps = next, b.clock-gap, steps+1
	}
	b.clock = 0
	return true
}

// followLive turns to the newest packet of the flow that has lately carried
// most, which is the server's. It stays with a flow until another carries twice as much.
func (b *Browser) followLive() {
	const lately = 64
	var p flow.Message
	bytes, newest := map[int]int{}, map[int]int{}
	best := b.messages.FlowOf(b.index)
	for row := max(0, b.Rows()-lately); row < b.Rows(); row++ {
		if index := b.RowIndex(row); b.messages.Read(&p, index, nil) {
			flow := b.messages.FlowOf(index)
			bytes[flow], newest[flow] = bytes[flow]+len(p.Header)+len(p.Data)+1, index
		}
	}
	for _, flow := range slices.Sorted(maps.Keys(bytes)) {
		if bytes[flow] > 2*bytes[best] {
			best = flow
		}
	}
	b.turnTo(newest[best])
}

// SetFilter lists only the packets for which an expression holds.
func (w *Workspace) SetFilter(expression string) {
	if expression = strings.TrimSpace(expression); expression != "" {
		if _, err := schema.NewFilter(w.Doc.Schema, expression); w.Failed(err) {
			return
		}
	}
	w.Capture.Filter, w.Status = expression, Status{}
	w.rerun()
}

// SetFlow lists only one flow, or all for -1.
func (w *Workspace) SetFlow(flow int) {
	w.Capture.Flow = flow
	w.rerun()
}

// SetSkip passes over a header of some bytes in every packet.
func (w *Workspace) SetSkip(bytes int) {
	w.Capture.Skip, w.Capture.Range = max(0, bytes), BitRange{}
	w.rerun()
}

// SeekFailure goes to the next listed packet that does not fit, or with -1 to the one before.
func (w *Workspace) SeekFailure(direction int) {
	b := w.Capture
	for row := b.Row() + direction; row >= 0 && row < b.Rows(); row += direction {
		if index := b.RowIndex(row); b.Fit(index) > flow.Fits {
			w.Seek(index)
			var fault *schema.PacketError
			if errors.As(w.View.Err, &fault) {
				w.SelectBit(fault.Bit)
			}
			return
		}
	}
	w.Sayf("No packet %s this one fails to fit.", map[int]string{1: "after", -1: "before"}[direction])
}

// Follow takes the doctor's suggestion.
func (w *Workspace) Follow(s doctor.Suggestion) {
	if w.edit(false, s.Edits) {
		w.SetSkip(s.Skip)
		w.Sayf("Applied %s", strings.Join(s.Flags, " "))
	}
}

// Mark makes the packet on show the one that others are compared with.
func (w *Workspace) Mark() {
	w.Capture.Marked, w.Stage = w.Capture.index, Difference
	w.refresh()
}

// TuneOnCapture turns the motion of the flow on show into a trace, and plays it.
func (w *Workspace) TuneOnCapture() {
	b := w.Capture
	if w.World == nil {
		w.Failed(errors.New("this schema gives no motion; name its fields x and y, or give them those roles"))
		return
	}
	messages, shown, count, name := b.messages, b.messages.FlowOf(b.index), b.Len(), "motion of "+w.Source
	w.Sayf("Reading the %s...", name)
	w.opening.start(func(ctx context.Context, publish func(*openedTrace)) {
		recording, to := &scenes.Recording{Name: name, Changes: true}, messages.Start(shown)
		var m flow.Message
		var err error
		for i := 0; i < count && err == nil; i++ {
			if err = ctx.Err(); messages.FlowOf(i) == shown && messages.Read(&m, i, to) && m.Fault == nil {
				record(recording, &m)
			}
		}
		source, sourceErr := recording.Source()
		if err = cmp.Or(err, sourceErr); err != nil {
			err = fmt.Errorf("%w (only packets that fit the schema count)", err)
		}
		publish(&openedTrace{name, source, err})
	})
}

// record adds what the receiver now holds of each entity in the packet.
func record(recording *scenes.Recording, m *flow.Message) {
	state, at := m.Replay.State(), m.Seconds()
	recording.Tick(at)
	for i, entity := range m.Entities {
		e := &m.Values.Entries[i]
		if entity < 0 || e.Kind != schema.Value {
			continue
		}
		id := m.Replay.ID(entity)
		column, moves := m.Replay.Column(e.Field)
		switch {
		case !state.Live[entity]:
			recording.Remove(at, id)
		case e.Field.Shape == schema.Rotation && moves:
			for c := scenes.QX; c <= scenes.QW; c++ {
				recording.Add(at, id, c.String(), state.Columns[c][entity])
			}
		case moves && column < scenes.FirstExtra:
			recording.Add(at, id, column.String(), state.Columns[column][entity])
		case e.Field.Shape == schema.Number && e.Field.Role == "" && e.Field.Type != "mask":
			recording.Add(at, id, strings.ToLower(e.Field.Name), e.Number)
		}
	}
}
