package browse

import (
	"bytes"
	"context"

	"bitlens/inspector/internal/doctor"
	"bitlens/inspector/internal/document"
	"bitlens/inspector/internal/flow"
)

// Diagnosis returns what the doctor makes of the capture, or nil until it is known.
func (b *Capture) Diagnosis() *doctor.Diagnosis {
	if d := b.diagnosis.Result(); d != nil {
		return new(d.Over(new(b.Counts().Summary)))
	}
	return nil
}

// Diagnosable tells whether there will be a Diagnosis. A schema that is
// being drafted from the bits is unfinished, not mistaken, and a recognised
// protocol that every message fits has nothing to mend.
func (b *Capture) Diagnosable() bool {
	s := b.messages.Schema
	if p := b.recognition.Result(); s != nil && p != nil && p.Schema != nil && bytes.Equal(p.Schema.Text(), s.Text()) && b.Counts().With[flow.Failed] == 0 {
		return false
	}
	return s != nil && b.values == nil && b.Rows() > 0 && !document.IsDraft(s)
}

// diagnose starts the doctor once there are enough packets, and again when a stream has doubled.
func (b *Capture) diagnose() {
	sample, layout := b.scanned().sample, b.messages.Layout
	growing := b.scanning.Busy() && len(sample) < doctor.MaxPackets
	if !b.Diagnosable() || len(sample) == b.diagnosed || growing && len(sample) < max(20, 2*b.diagnosed) {
		return
	}
	b.diagnosed = len(sample)
	b.diagnosis.Start(func(ctx context.Context, publish func(*doctor.Diagnosis)) {
		d, err := doctor.Diagnose(ctx, layout.Schema, layout.Skip, sample)
		if err != nil {
			d.Verdict = err.Error()
		}
		publish(&d)
	})
}
