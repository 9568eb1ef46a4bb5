// Package browse is an open capture: its packets, a filter over them, the one
// on show, and the entities that its flow has replayed up to there.
package browse

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/doctor"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/job"
	"bitlens/inspector/internal/tap"
)

// A Capture is packets, from a file, a tap or a lesson's values, and a place in them.
// It is empty until it has been configured.
type Capture struct {
	*loader
	List
	// Marked is the packet that others are compared with, or -1.
	Marked int
	// Range is the bits that were dragged over.
	Range BitRange
	Audit Audit
	// Err is a filter that does not suit the schema and is left out, or values that it cannot write.
	Err error

	open    func() (*input.Input, error)
	tap     *tap.Tap
	values  []string // the JSON values that the packets are written from
	options Options

	reading     capture.Options
	recognition job.Job[flow.Protocol]
	recognizing bool
	layer       int // the step of the path that is on show, from 1, or 0 for the message
	layerOf     int // the message that it was chosen in

	at         cursor
	seen       *scan // as of the last Update
	diagnosis  job.Job[doctor.Diagnosis]
	diagnosed  int // how many packets the doctor was given
	plot       job.Job[Plot]
	plotted    plotKey
	comparison *Comparison
}

// FromInput returns the capture in a file, which it opens again whenever that must be read another way.
func FromInput(open func() (*input.Input, error)) *Capture { return &Capture{open: open, Marked: -1} }

// Empty returns a capture with no packets.
func Empty() *Capture {
	return &Capture{loader: load(func(context.Context, *loader) ([]string, error) { return nil, nil }), Marked: -1}
}

// FromTap returns a capture that grows as a tap relays.
func FromTap(tap *tap.Tap) *Capture { return &Capture{loader: loadTap(tap), tap: tap, Marked: -1} }

// FromValues returns packets that are written from JSON objects, again whenever the schema changes.
func FromValues(objects []string) *Capture { return &Capture{values: objects, Marked: -1} }

// Tap returns the live tap that feeds the capture, or nil.
func (b *Capture) Tap() *tap.Tap { return b.tap }

// Live tells whether packets are still coming as a game sends them.
func (b *Capture) Live() bool { return b.tap != nil || b.piped && !b.store.Ended() }

// Rereadable tells whether the packets come from a file, which can be read another way.
func (b *Capture) Rereadable() bool { return b.open != nil }

// Written tells whether the packets were written from values, and not captured.
func (b *Capture) Written() bool { return b.values != nil }

// Configure decodes the capture again, if the schema or the options are new, and tells whether they were.
func (b *Capture) Configure(s *schema.Schema, o Options) (changed bool, err error) {
	if b.messages != nil && s == b.messages.Schema && o == b.options {
		return false, nil
	}
	if b.Written() && s == nil {
		return false, errors.New("these packets are written from a lesson's values, so they need a schema")
	}
	b.Err = nil
	if err := b.reload(s, o); err != nil {
		return false, err
	}
	if o.Skip != b.options.Skip {
		b.Range, b.recognizing = BitRange{}, false
	}
	reading := flow.Options{Layout: flow.Layout{Schema: s, Skip: o.Skip}, Filter: o.Filter}
	messages, err := flow.NewStored(b.store, reading)
	if err != nil {
		b.Err, reading.Filter = err, ""
		if messages, err = flow.NewStored(b.store, reading); err != nil {
			return false, err
		}
	}
	b.keepPlace(s)
	b.options, b.messages, b.filtered = o, messages, reading.Filter != "" || o.Flow > 0
	b.at, b.plotted, b.diagnosed = cursor{}, plotKey{}, 0
	b.diagnosis.Stop()
	b.scanning.Start(func(ctx context.Context, publish func(*scan)) { scanMessages(ctx, messages, o.Flow-1, publish) })
	return true, nil
}

// reload reads the packets again, if they would now be other ones.
func (b *Capture) reload(s *schema.Schema, o Options) error {
	if b.Written() {
		b.release()
		b.loader, b.Err = loadValues(s, b.values)
	}
	same := o.reading(s)
	if b.loader != nil && b.reading.Polling && !slices.ContainsFunc(b.store.Flows(), func(f capture.FlowCount) bool { return f.Flow.Transport == "http" }) {
		same.Polling = true // which has made no difference
	}
	if b.open == nil || b.loader != nil && same == b.reading {
		return nil
	}
	in, err := b.open()
	byFlags := b.loader == nil || o.reading(nil) != b.options.reading(nil)
	if err != nil && !byFlags { // a stream's packets are the only ones to be had
		return nil
	} else if err != nil {
		return err
	}
	if byFlags {
		b.index, b.Marked, b.placed = 0, -1, false
	}
	b.recognizing = b.recognizing && !byFlags && b.recognition.Result() != nil
	b.release()
	b.loader, b.reading = loadInput(in, o.reading(s)), o.reading(s)
	return nil
}

// keepPlace stays with the datagram on show, if a new schema numbers the messages otherwise.
func (b *Capture) keepPlace(next *schema.Schema) {
	layers := func(s *schema.Schema) (names []string) {
		for ; s != nil && s.Connected(); s = s.Over() {
			names = append(names, s.Name)
		}
		return names
	}
	if b.messages != nil && !slices.Equal(layers(b.messages.Schema), layers(next)) {
		if payload := b.messages.PayloadOf(b.index); b.placed && payload >= 0 && b.wantedPayload == 0 {
			b.wantedPayload = payload + 1
		}
		b.index, b.Marked = 0, -1
	}
}

// Update takes in what background work has finished, and tells whether that
// changes the packet on show. The doctor starts only once edits have settled.
func (b *Capture) Update(settled bool) (changed bool) {
	b.findPlace()
	s := b.scanning.Result()
	if changed, b.seen = s != b.seen, s; changed && b.filtered && b.Rows() > 0 && (b.Row() < b.Rows() || !b.scanning.Busy()) {
		b.index = b.RowIndex(min(b.Row(), b.Rows()-1))
	}
	if b.Audit.update(b.store, b.messages, settled); settled {
		b.diagnose()
	}
	return changed
}

// Scanning tells whether packets are still to be checked.
func (b *Capture) Scanning() bool { return b.scanning.Busy() || b.seen != b.scanning.Result() }

// Busy tells whether background work will still change what is on show. That of live packets does not count.
func (b *Capture) Busy() bool {
	if !b.store.Ended() {
		return !b.Live()
	}
	return b.Scanning() || b.recognition.Busy() || b.diagnosis.Busy() || b.plot.Busy() || b.Audit.busy() || !b.Loading().Done
}

// Close stops that work.
func (b *Capture) Close() {
	b.scanning.Stop()
	b.diagnosis.Stop()
	b.plot.Stop()
	b.Audit.work.Stop()
	b.recognition.Stop()
	b.release()
}

// Packets returns the number of packets, each of which may hold any number of messages.
func (b *Capture) Packets() int { return b.store.Len() }

// ServerPort returns the lower port of the packet on show, or 0.
func (b *Capture) ServerPort() int { return int(min(b.at.last.Src.Port(), b.at.last.Dst.Port())) }

var inputFlag = regexp.MustCompile(`--input ([a-z0-9,-]*[a-z0-9])`)

// OtherFormats returns the formats that the reader's notes offer for an ambiguous paste.
func (b *Capture) OtherFormats() (formats []string) {
	for _, m := range inputFlag.FindAllStringSubmatch(strings.Join(b.Loading().Notes, " "), -1) {
		formats = append(formats, m[1])
	}
	return formats
}
