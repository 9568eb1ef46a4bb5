package workspace

import (
	"bitlens/inspector/internal/describe"
	"bitlens/scenes"
)

// This file moves through time, in a run or in a capture.

// TogglePlay plays or pauses.
func (w *Workspace) TogglePlay() {
	w.Playing = !w.Playing
	if w.Playing && w.Stage == StepByStep {
		w.Stage = SideBySide
	}
	if b := w.Capture; b != nil && w.Playing && b.tap == nil && !b.play(0) { // at the end of its flow
		flow := b.messages.FlowOf(b.index)
		for row := 0; row < b.Rows(); row++ {
			if b.turnTo(b.RowIndex(row)); b.messages.FlowOf(b.index) == flow {
				break
			}
		}
	}
	w.Unflip()
}

// Step pauses, and goes some packets on or back.
func (w *Workspace) Step(packets int) {
	w.Playing = false
	if b := w.Capture; b != nil {
		b.turnTo(b.RowIndex(max(0, min(b.Row()+packets, b.Rows()-1))))
	} else {
		w.Motion.stepTick(packets > 0)
	}
	w.refresh()
}

// Seek pauses at a frame of a run, or at a packet of a capture.
func (w *Workspace) Seek(at int) {
	w.Playing = false
	if w.Capture != nil {
		w.Capture.turnTo(at)
	} else {
		w.Motion.seek(at)
	}
	w.refresh()
}

// TurnDatagram shows another of the packets that the tick was split into.
func (w *Workspace) TurnDatagram(by int) {
	if shown, count := w.Motion.Datagrams(); count > 0 {
		w.Motion.datagram = (shown + by + count) % count
		w.refresh()
	}
}

// SeekWorst goes to the moment and the entity that look most wrong.
func (w *Workspace) SeekWorst() {
	if b := w.Capture; b != nil {
		if jump := b.scanned().jump; jump.size > 0 {
			w.Seek(jump.index)
			w.SelectEntity(jump.entity)
			if w.World != nil && w.World.Fields[jump.axis] != nil {
				w.SelectField(w.World.Fields[jump.axis])
			}
			w.Sayf("The largest jump: entity %s moves %s in one packet.", w.EntityName(jump.entity), describe.Number(jump.size))
		}
	} else if report := w.Motion.Report(); report != nil {
		w.Seek(report.WorstFrame)
		w.SelectEntity(report.WorstEntity)
		w.Sayf("The worst moment: entity %s is drawn %s from where it is.", w.EntityName(report.WorstEntity), describe.Number(report.Shown.Max))
	}
}

// Steerable tells whether the keyboard drives an entity.
func (w *Workspace) Steerable() bool {
	return w.Motion != nil && w.Motion.isScene && w.Source == "steer"
}

// Steer sets the direction in which the steered entity goes from now on.
func (w *Workspace) Steer(dx, dy float64) {
	if !w.Steerable() || w.steering == [2]float64{dx, dy} {
		return
	}
	m := w.Motion
	w.steering, w.steered = [2]float64{dx, dy}, true
	m.source, m.main.run = scenes.Steer(m.source, m.frame, dx, dy), nil
	m.seek(m.frame)
	w.refresh()
}

// Pin keeps the current layout to compare the next ones with, or lets go of it.
func (w *Workspace) Pin(pin bool) {
	m := w.Motion
	if m == nil || m.Err != nil {
		return
	}
	m.pinned.measure.stop()
	m.pinned, w.Stage = track{}, SideBySide
	if pin {
		m.pinned.schema, w.Stage = w.Doc.Schema, Versus
		w.Sayf("Pinned. Change the layout, and compare the two on the same motion.")
	}
	w.rerun()
}

// Show changes what the largest panel shows.
func (w *Workspace) Show(stage Stage) {
	if w.Stage = stage; stage == StepByStep {
		w.Playing = false
		w.Steps.rewind()
		w.Unflip()
		w.GoToStep(0)
	}
}
