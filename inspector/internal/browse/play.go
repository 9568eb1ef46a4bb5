package browse

import (
	"maps"
	"slices"

	"bitlens/inspector/internal/flow"
)

// Play moves along the capture's own time, and tells whether there is more. It
// keeps to one flow, or the world would flicker between the two directions.
func (b *Capture) Play(seconds float64) bool {
	if !b.store.Ended() && (b.tap != nil || b.Row() >= b.Rows()-1) {
		b.followLive()
		return true
	}
	if b.findPlace(); b.scanning.Busy() && (b.index >= b.Len() || !b.placed && len(b.scanned().statuses) < enoughToPlace) {
		return true // a new schema has yet to give the packet to play from
	}
	b.clock, b.placed = b.clock+seconds, true
	current := b.messages.FlowOf(b.index)
	for row, steps := b.Row()+1, 0; steps < 2000; row++ {
		if row >= b.Rows() {
			return b.scanning.Busy()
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
func (b *Capture) followLive() {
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
	b.Seek(newest[best])
}

// RewindAtEnd goes to the first packet of the flow on show, if that has been played to its end.
func (b *Capture) RewindAtEnd() {
	if b.tap != nil || b.Play(0) {
		return
	}
	shown := b.messages.FlowOf(b.index)
	for row := range b.Rows() {
		if b.Seek(b.RowIndex(row)); b.messages.FlowOf(b.index) == shown {
			return
		}
	}
}
