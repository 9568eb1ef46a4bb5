package browse

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/doctor"
	"bitlens/inspector/internal/document"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/job"
)

// A List is the messages that pass the filter, and the one of them on show. Without layers, each packet is one message.
type List struct {
	messages *flow.Stored
	filtered bool // a filter or a flow leaves packets out
	index    int
	// wanted is the message to go to once it is read, and wantedPayload the packet, each from 1.
	wanted, wantedPayload int
	foundMotion           bool
	placed                bool    // the user or the motion has chosen where to be
	clock                 float64 // how long the packet on show has been playing
	scanning              job.Job[scan]
}

func (b *List) scanned() *scan {
	if s := b.scanning.Result(); s != nil {
		return s
	}
	return &scan{}
}

// Len returns the number of messages, listed or not.
func (b *List) Len() int { return b.messages.Len() }

// Index returns the packet on show, counted from 0.
func (b *List) Index() int { return b.index }

// Rows returns the number of packets listed.
func (b *List) Rows() int {
	if b.filtered {
		return len(b.scanned().rows)
	}
	return b.Len()
}

// RowIndex returns the packet in a row of the list.
func (b *List) RowIndex(row int) int {
	if rows := b.scanned().rows; b.filtered && row >= 0 && row < len(rows) {
		return int(rows[row])
	} else if b.filtered {
		return b.index
	}
	return row
}

// Row returns the row of the packet on show, or of the next one listed.
func (b *List) Row() int {
	if !b.filtered {
		return b.index
	}
	row, _ := slices.BinarySearch(b.scanned().rows, int32(b.index))
	return row
}

// Counts are of the listed packets that have been checked so far.
type Counts struct {
	flow.Summary
	Sequence doctor.Sequence
}

// Counts returns how the listed packets fit the schema.
func (b *List) Counts() Counts { return b.scanned().Counts }

// Fit returns how a packet went through the schema.
func (b *List) Fit(index int) flow.Status {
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
func (b *List) ReadRow(row int, r *Row) bool {
	r.Index = b.RowIndex(row)
	if !b.messages.Read(&r.Message, r.Index, nil) {
		return false
	}
	r.FlowNumber, r.Fit, r.Summary = b.messages.FlowOf(r.Index), b.Fit(r.Index), describe.Summary(&r.Values)
	if r.Lower() && r.Fault != nil {
		r.Summary = r.Fault.Error()
	} else if titles := b.scanned().titles; r.Index < len(titles) {
		r.Summary = titles[r.Index]
	} else if s := b.messages.Schema; s == nil || document.IsBare(s) {
		r.Summary = fmt.Sprintf("% x", r.Data[:min(len(r.Data), 24)])
	}
	return true
}

// Seek goes to a packet.
func (b *List) Seek(index int) {
	b.index, b.clock, b.wanted, b.wantedPayload, b.placed = max(0, min(index, b.Len()-1)), 0, 0, 0, true
}

// SeekWhenRead is Seek for a packet that may be still to come.
func (b *List) SeekWhenRead(index int) { b.wanted, b.placed = index+1, true }

const enoughToPlace = 20_000 // messages that tell which flow is busiest

// findPlace goes where it was asked to, once that has been read, or else to the busiest motion.
func (b *List) findPlace() {
	s, done := b.scanned(), !b.scanning.Busy()
	switch n := b.Len(); {
	case b.wanted > 0 && b.wanted <= n:
		b.Seek(b.wanted - 1)
	case b.wantedPayload > 0 && (done || b.messages.PayloadOf(n-1) >= b.wantedPayload-1):
		b.Seek(sort.Search(n, func(i int) bool { return b.messages.PayloadOf(i) >= b.wantedPayload-1 }))
	case !b.placed && (len(s.flows) > 1 || len(s.flows) == 1 && b.messages.Schema != nil && b.messages.Schema.Connected()) && (done || len(s.statuses) >= enoughToPlace):
		if busiest := slices.MaxFunc(s.flows, func(a, b motion) int { return cmp.Or(a.moves-b.moves, a.bytes-b.bytes) }); busiest.moves > 0 {
			b.Seek(busiest.first)
			b.foundMotion = true
		} else { // and a later schema may still find motion
			b.index = busiest.first
		}
	case done && n > 0 && b.index >= n:
		b.index = n - 1
	}
}

// FoundMotion tells, once, that the list has gone to the busiest flow with motion.
func (b *List) FoundMotion() bool {
	defer func() { b.foundMotion = false }()
	return b.foundMotion
}

// Step goes some rows on or back.
func (b *List) Step(rows int) { b.Seek(b.RowIndex(max(0, min(b.Row()+rows, b.Rows()-1)))) }

// SeekFailure goes to the next listed packet that does not fit, or with -1 to the one before, if there is one.
func (b *List) SeekFailure(direction int) bool {
	for row := b.Row() + direction; row >= 0 && row < b.Rows(); row += direction {
		if index := b.RowIndex(row); b.Fit(index) > flow.Fits {
			b.Seek(index)
			return true
		}
	}
	return false
}

// LargestJump returns the furthest move so far. Its Size is 0 if nothing moves.
func (b *List) LargestJump() Jump { return b.scanned().jump }

// SeekSeq goes back to the packet of this flow with a sequence number, and tells whether there is one.
func (b *List) SeekSeq(seq uint64) bool {
	var m flow.Message
	shown := b.messages.FlowOf(b.index)
	for i := b.index - 1; i >= max(0, b.index-flow.SeekReach); i-- {
		if b.messages.FlowOf(i) == shown && b.messages.Read(&m, i, nil) && slices.ContainsFunc(m.Values.Entries, func(e schema.Entry) bool {
			return e.Kind == schema.Value && e.Field == b.messages.Schema.Seq && e.Code == seq
		}) {
			b.Seek(i)
			return true
		}
	}
	return false
}
