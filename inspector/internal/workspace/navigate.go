package workspace

import (
	"errors"
	"fmt"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/browse"
	"bitlens/inspector/internal/describe"
)

// This file holds the actions that change what is on show, and not what is saved.
// A key's action can arrive just after a click has turned to another kind of tab, and then does nothing.

// TogglePlay plays or pauses.
type TogglePlay struct{}

func (TogglePlay) apply(w *Workspace) error {
	if w.Playing = !w.Playing; w.Playing && w.Stage == StepByStep {
		w.show(SideBySide)
	}
	if w.Playing && w.Capture != nil {
		w.Capture.RewindAtEnd()
	}
	w.Unflip()
	return nil
}

// SetSpeed sets the speed of play, where 1 is real time.
type SetSpeed float64

func (a SetSpeed) apply(w *Workspace) error {
	w.Speed = float64(a)
	return nil
}

// Step pauses, and goes some packets on or back.
type Step int

func (a Step) apply(w *Workspace) error {
	w.Playing = false
	w.source.Step(int(a))
	w.Refresh()
	return nil
}

// Seek pauses at a frame of a simulation, or at a packet of a capture.
type Seek int

func (a Seek) apply(w *Workspace) error {
	w.seek(int(a))
	return nil
}

// TurnDatagram shows another of the packets that a tick was split into.
type TurnDatagram int

func (a TurnDatagram) apply(w *Workspace) error {
	w.Motion.TurnDatagram(int(a))
	w.Refresh()
	return nil
}

// SeekWorst goes to the moment and the entity that look most wrong.
type SeekWorst struct{}

func (SeekWorst) apply(w *Workspace) error {
	if w.Capture != nil {
		if jump := w.Capture.LargestJump(); jump.Size > 0 {
			w.seek(jump.Index)
			w.SelectEntity(w.EntityNamed(jump.ID))
			if w.World != nil && w.World.Fields[jump.Axis] != nil {
				w.SelectField(w.World.Fields[jump.Axis])
			}
			w.Sayf("The largest jump: entity %s moves %s in one packet.", jump.ID, describe.Number(jump.Size))
		}
	} else if report := w.Motion.Report(); report != nil {
		w.seek(report.WorstFrame)
		w.Sayf("The worst moment: entity %s is drawn %s from where it is.", w.EntityName(report.WorstEntity), describe.Number(report.Shown.Max))
		return SelectEntity(report.WorstEntity).apply(w)
	}
	return nil
}

// SeekFailure goes to the next packet that does not fit, or with -1 to the one before.
type SeekFailure int

func (a SeekFailure) apply(w *Workspace) error {
	if w.Capture == nil {
		return nil
	} else if !w.Capture.SeekFailure(int(a)) {
		w.Sayf("No packet %s this one fails to fit.", map[SeekFailure]string{1: "after", -1: "before"}[a])
		return nil
	}
	w.seek(w.Capture.Index())
	if fault, ok := errors.AsType[*schema.PacketError](w.View.Err); ok {
		w.SelectBit(fault.Bit)
	}
	return nil
}

// SeekBaseline goes back to the packet with a sequence number.
type SeekBaseline uint64

func (a SeekBaseline) apply(w *Workspace) error {
	if !w.source.SeekSeq(uint64(a)) {
		return fmt.Errorf("no packet before this one has sequence number %d", a)
	}
	w.Playing = false
	w.Refresh()
	return nil
}

// Steer sets the direction of the entity that the keyboard drives.
type Steer [2]float64

func (a Steer) apply(w *Workspace) error {
	if w.Steerable() {
		w.Motion.Steer(a)
		w.Refresh()
	}
	return nil
}

// Show changes what the largest panel shows.
type Show Stage

func (a Show) apply(w *Workspace) error {
	w.show(Stage(a))
	return nil
}

// Mark makes the packet on show the one that others are compared with.
type Mark struct{}

func (Mark) apply(w *Workspace) error {
	if w.Capture != nil {
		w.Capture.Marked = w.Capture.Index()
		w.show(Difference)
	}
	return nil
}

// SelectEntity picks an entity, and keeps the field.
type SelectEntity int

func (a SelectEntity) apply(w *Workspace) error {
	if w.Motion != nil && a >= 0 && len(w.View.Flipped) == 0 {
		w.Motion.FindDatagram(int(a))
	}
	w.SelectEntity(int(a))
	return nil
}

// SelectField picks a field of the selected entity.
type SelectField struct{ Field *schema.Field }

func (a SelectField) apply(w *Workspace) error {
	w.SelectField(a.Field)
	return nil
}

// SelectEntry picks an entry of the packet.
type SelectEntry int

func (a SelectEntry) apply(w *Workspace) error {
	if int(a) < len(w.View.Values.Entries) {
		w.SelectEntry(int(a))
	}
	return nil
}

// SelectBit picks a bit, and the field and entity that own it.
type SelectBit int

func (a SelectBit) apply(w *Workspace) error {
	w.SelectBit(int(a))
	return nil
}

// SelectRange picks a run of a capture's bits. The zero value lets go of them.
type SelectRange browse.BitRange

// Between returns the action that picks two bits and those between them.
func Between(a, b int) SelectRange { return SelectRange{min(a, b), max(a, b) - min(a, b) + 1} }

func (a SelectRange) apply(w *Workspace) error {
	if w.Capture != nil {
		w.Playing, w.Capture.Range = w.Playing && a.Width == 0, browse.BitRange(a)
	}
	return nil
}

// Flip inverts a bit of the packet on show, or puts it back.
type Flip int

func (a Flip) apply(w *Workspace) error {
	w.Playing = w.Playing && a < 0
	w.Flip(int(a))
	return nil
}

// Unflip puts every flipped bit back.
type Unflip struct{}

func (Unflip) apply(w *Workspace) error {
	w.Unflip()
	return nil
}

// GoToStep shows a step of the writer or the reader.
type GoToStep int

func (a GoToStep) apply(w *Workspace) error {
	w.GoToStep(int(a))
	return nil
}

// Predict hides each step's result until it has been guessed.
type Predict bool

func (a Predict) apply(w *Workspace) error {
	w.Steps.Predict = bool(a)
	return nil
}

// Guess checks a step's Code, or the packet's Bytes. With neither, it shows the answer.
type Guess struct{ Code, Bytes string }

func (a Guess) apply(w *Workspace) error {
	switch {
	case a.Code != "":
		w.GuessCode(a.Code)
	case a.Bytes != "":
		w.GuessBytes(a.Bytes)
	default:
		w.Reveal()
	}
	return nil
}

// ShowLayer shows the bytes of one step of a message's path, from 1.
type ShowLayer int

func (a ShowLayer) apply(w *Workspace) error {
	if int(a) == len(w.View.Path) {
		a = 0
	}
	w.Playing, w.Capture.Range = false, browse.BitRange{}
	w.Capture.ShowLayer(int(a))
	w.Refresh()
	return nil
}
