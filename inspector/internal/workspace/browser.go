package workspace

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/doctor"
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

	feed    *feed
	tap     *capture.Tap
	reading reading
	narrow  bool // a filter or a flow leaves packets out
	index   int
	clock   float64 // how long the packet on show has been playing
	at      cursor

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

// restart decodes the capture again. A filter that no longer compiles is dropped.
func (b *Browser) restart(s *schema.Schema) (err error) {
	var filter *schema.Filter
	if b.Filter != "" {
		if filter, err = schema.NewFilter(s, b.Filter); err != nil {
			b.Filter = ""
		}
	}
	if b.given != nil && s != nil {
		err = b.rewrite(s)
	}
	r, flow := reading{b.feed, s, b.Skip}, b.Flow
	b.reading, b.narrow, b.at, b.plotted, b.diagnosed = r, filter != nil || flow >= 0, cursor{}, plotKey{}, 0
	b.diagnosis.stop()
	b.scanning.start(func(ctx context.Context, publish func(*scan)) { r.scan(ctx, filter, flow, publish) })
	return err
}

func (b *Browser) scanned() *scan {
	if s := b.scanning.result(); s != nil {
		return s
	}
	return &scan{}
}

func (b *Browser) busy() bool {
	if !b.feed.ended.Load() {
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
func (b *Browser) Tap() *capture.Tap { return b.tap }

// Len returns the number of packets, listed or not.
func (b *Browser) Len() int { return b.feed.store.Len() }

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
	Checked, Fitting, LeftOver, Failed int
	Sequence                           doctor.Sequence
}

// Tally returns how the listed packets fit the schema.
func (b *Browser) Tally() Tally {
	s := b.scanned()
	checked := len(s.fits)
	if b.narrow {
		checked = len(s.rows)
	}
	return Tally{checked, s.fitting, s.leftOver, s.failures, s.sequence}
}

// Fit returns how a packet went through the schema.
func (b *Browser) Fit(index int) Fit {
	if fits := b.scanned().fits; index < len(fits) {
		return fits[index]
	}
	return Unchecked
}

// A Row is one line of the packet list.
type Row struct {
	Index, Flow int
	Packet      capture.Packet
	Fit         Fit
	Summary     string

	values schema.Packet
}

// ReadRow fills a Row, which can be reused, with a row of the list.
func (b *Browser) ReadRow(row int, r *Row) bool {
	r.Index = b.RowIndex(row)
	if b.feed.store.At(r.Index, &r.Packet) != nil {
		return false
	}
	r.Flow, r.Fit = b.feed.store.FlowOf(r.Index), b.Fit(r.Index)
	payload := r.Packet.Data[min(b.Skip, len(r.Packet.Data)):]
	if b.reading.schema == nil {
		r.Summary = hexSummary(payload)
		return true
	}
	_ = b.reading.schema.Decode(&r.values, payload) // Fit has the outcome
	var parts []string
	for i := 0; i < len(r.values.Entries) && len(parts) < 5; i++ {
		switch e := &r.values.Entries[i]; {
		case e.Kind == schema.List:
			parts = append(parts, e.Field.Name+" ×"+strings.Fields(Describe(&r.values, i))[0])
			i = e.End - 1
		case e.Kind != schema.Value || e.Field.Counts != nil || e.Field.Const != nil:
		case e.Field.Label(e.Code) != "":
			parts = append(parts, e.Field.Label(e.Code))
		case e.Field.Type == "bool" && e.Code == 1:
			parts = append(parts, e.Field.Name)
		case e.Field.Type != "bool" && (e.Code != 0 || e.Field.Role != "" || e.Field.Shape == schema.Data):
			parts = append(parts, e.Field.Name+" "+Describe(&r.values, i))
		}
	}
	r.Summary = strings.Join(parts, ", ")
	return true
}

func hexSummary(data []byte) string {
	const digits = "0123456789abcdef"
	var text []byte
	for _, b := range data[:min(len(data), 24)] {
		text = append(text, digits[b>>4], digits[b&15], ' ')
	}
	return string(text)
}

// Diagnosis returns what the doctor makes of the capture, or nil until it is known.
func (b *Browser) Diagnosis() *doctor.Diagnosis { return b.diagnosis.result() }

// Diagnosable tells whether there will be a Diagnosis. A schema that is
// being drafted from the bits is unfinished, not mistaken.
func (b *Browser) Diagnosable() bool {
	s := b.reading.schema
	return s != nil && b.given == nil && b.Rows() > 0 && !bytes.Equal(s.Text(), b.draft.text)
}

// diagnose starts the doctor once there are enough packets, and again when a stream has doubled.
func (b *Browser) diagnose() {
	s := b.scanned()
	have := min(b.Rows(), len(s.fits), doctor.MaxPackets)
	growing := b.scanning.busy() && have < doctor.MaxPackets
	if !b.Diagnosable() || have == b.diagnosed || growing && have < max(20, 2*b.diagnosed) {
		return
	}
	var packets []doctor.Packet
	for row := range have {
		var p capture.Packet
		if index := b.RowIndex(row); b.feed.store.At(index, &p) == nil && p.Missing == 0 {
			packets = append(packets, doctor.Packet{Flow: b.feed.store.FlowOf(index), Data: p.Data})
		}
	}
	r := b.reading
	b.diagnosed = have
	b.diagnosis.start(func(ctx context.Context, publish func(*doctor.Diagnosis)) {
		d, err := doctor.Diagnose(ctx, r.schema, r.skip, packets)
		if err != nil {
			d.Verdict = err.Error()
		}
		publish(&d)
	})
}
