package workspace

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/doctor"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/tap"
)

// A Browser is an open capture, and a place in it.
type Browser struct {
	Skip   int
	Filter string
	Flow   int // the one flow that is listed, or -1
	// Marked is the packet that others are compared with, or -1.
	Marked int
	// Range is the bits that were dragged over.
	Range BitRange

	feed     *feed
	tap      *tap.Tap
	messages *flow.Stored
	narrow   bool // a filter or a flow leaves packets out
	index    int
	clock    float64 // how long the packet on show has been playing
	at       cursor

	scanning  job[scan]
	diagnosis job[doctor.Diagnosis]
	diagnosed int // how many packets the doctor was given
	plot      job[Plot]
	plotted   plotKey
	last      *scan // as the window last saw it
	announced bool

	given []string // the JSON values that the packets were written from, if any
	draft draft
	text  []byte // a small input, kept so that it can be read another way
}

func (b *Browser) close() {
	b.feed.loading.stop()
	b.scanning.stop()
	b.diagnosis.stop()
	b.plot.stop()
	_ = b.feed.store.Close() // only a temporary file goes
}

func (b *Browser) options(s *schema.Schema) flow.Options {
	return flow.Options{Layout: flow.Layout{Schema: s, Skip: b.Skip}, Filter: b.Filter}
}

// restart decodes the capture again. A filter that no longer compiles is dropped.
func (b *Browser) restart(s *schema.Schema) (err error) {
	if b.Filter != "" {
		if _, err = schema.NewFilter(s, b.Filter); err != nil {
			b.Filter = ""
		}
	}
	if b.given != nil && s != nil {
		err = b.rewrite(s)
	}
	messages, _ := flow.NewStored(b.feed.store, b.options(s)) // the options are checked
	only := b.Flow
	b.messages, b.narrow, b.at, b.plotted, b.diagnosed = messages, b.Filter != "" || only >= 0, cursor{}, plotKey{}, 0
	b.diagnosis.stop()
	b.scanning.start(func(ctx context.Context, publish func(*scan)) { scanMessages(ctx, messages, only, publish) })
	return err
}

func (b *Browser) scanned() *scan {
	if s := b.scanning.result(); s != nil {
		return s
	}
	return &scan{}
}

func (b *Browser) busy() bool {
	if !b.feed.store.Ended() {
		return b.tap == nil
	}
	return b.scanning.busy() || b.last != b.scanning.result() || b.diagnosis.busy() || b.plot.busy() || !b.announced
}

// Loading returns how far the capture has been read.
func (b *Browser) Loading() Loading {
	if l := b.feed.loading.result(); l != nil {
		return *l
	}
	return Loading{}
}

// Tap returns the live tap that feeds the capture, or nil.
func (b *Browser) Tap() *tap.Tap { return b.tap }

// Len returns the number of packets, listed or not.
func (b *Browser) Len() int { return b.messages.Len() }

// Flows returns the capture's flows.
func (b *Browser) Flows() []capture.FlowCount { return b.feed.store.Flows() }

// FlowCount returns the number of flows.
func (b *Browser) FlowCount() int { return b.feed.store.FlowCount() }

// Index returns the packet on show, counted from 0.
func (b *Browser) Index() int { return b.index }

// Rows returns the number of packets listed.
func (b *Browser) Rows() int {
	if b.narrow {
		return len(b.scanned().rows)
	}
	return b.Len()
}

// RowIndex returns the packet in a row of the list.
func (b *Browser) RowIndex(row int) int {
	if rows := b.scanned().rows; b.narrow && row >= 0 && row < len(rows) {
		return int(rows[row])
	} else if b.narrow {
		return b.index
	}
	return row
}

// Row returns the row of the packet on show, or of the next one listed.
func (b *Browser) Row() int {
	if !b.narrow {
		return b.index
	}
	row, _ := slices.BinarySearch(b.scanned().rows, int32(b.index))
	return row
}

func (b *Browser) turnTo(index int) { b.index, b.clock = max(0, min(index, b.Len()-1)), 0 }

// A Tally counts the listed packets that have been checked so far.
type Tally struct {
	flow.Summary
	Sequence doctor.Sequence
}

// Tally returns how the listed packets fit the schema.
func (b *Browser) Tally() Tally { return b.scanned().Tally }

// Fit returns how a packet went through the schema.
func (b *Browser) Fit(index int) flow.Status {
	if fits := b.scanned().statuses; index < len(fits) {
		return fits[index]
	}
	return flow.Unchecked
}

// A Row is one line of the packet list.
type Row struct {
	flow.Message
	Index, FlowNumber int
	Fit               flow.Status
	Summary           string
}

// ReadRow fills a Row, which can be reused, with a row of the list.
func (b *Browser) ReadRow(row int, r *Row) bool {
	r.Index = b.RowIndex(row)
	if !b.messages.Read(&r.Message, r.Index, nil) {
		return false
	}
	r.FlowNumber, r.Fit, r.Summary = b.messages.FlowOf(r.Index), b.Fit(r.Index), describe.Summary(&r.Values)
	if b.messages.Schema == nil {
		r.Summary = fmt.Sprintf("% x", r.Data[:min(len(r.Data), 24)])
	}
	return true
}

// Diagnosis returns what the doctor makes of the capture, or nil until it is known.
func (b *Browser) Diagnosis() *doctor.Diagnosis { return b.diagnosis.result() }

// Diagnosable tells whether there will be a Diagnosis. A schema that is
// being drafted from the bits is unfinished, not mistaken.
func (b *Browser) Diagnosable() bool {
	s := b.messages.Schema
	return s != nil && b.given == nil && b.Rows() > 0 && !bytes.Equal(s.Text(), b.draft.text)
}

// diagnose starts the doctor once there are enough packets, and again when a stream has doubled.
func (b *Browser) diagnose() {
	sample, layout := b.scanned().sample, b.messages.Layout
	growing := b.scanning.busy() && len(sample) < doctor.MaxPackets
	if !b.Diagnosable() || len(sample) == b.diagnosed || growing && len(sample) < max(20, 2*b.diagnosed) {
		return
	}
	b.diagnosed = len(sample)
	b.diagnosis.start(func(ctx context.Context, publish func(*doctor.Diagnosis)) {
		d, err := doctor.Diagnose(ctx, layout.Schema, layout.Skip, sample)
		if err != nil {
			d.Verdict = err.Error()
		}
		publish(&d)
	})
}
