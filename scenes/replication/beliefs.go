package replication

import "iter"

// maxCandidates bounds the values kept for one field of one entity. Past it the
// sender no longer knows what the receiver holds, and sends until acknowledged.
const maxCandidates = 128

// beliefs are what the sender knows of the receiver: for each field of each
// entity, a cell with every value that the receiver may hold.
type beliefs struct {
	acked bool
	cells []cell
	// candidates are the links of all the cells' lists. Index 0 ends a list.
	candidates []candidate
	free       int32
}

type cell struct {
	// since is the first packet whose acknowledgement makes the cell sure.
	since                 int
	oldest, newest, count int32
	// sure says that the receiver holds one of the candidates.
	sure bool
	// blocked says that an `if` or a `switch` kept the field out of its last record.
	blocked bool

	// The rest is for findings; a real sender could not know it.
	arrived     uint64 // the last code that was not lost
	everArrived bool
	stale       bool // the last code sent was lost, and differs from that
}

type candidate struct {
	seq   int // the last packet that carried it
	code  uint64
	value float64
	// Under dead reckoning, the receiver moves the value on at velocity from time.
	velocity, time float64
	next           int32
}

func newBeliefs(cells int, baseline Baseline) beliefs {
	return beliefs{acked: baseline == Acked, cells: make([]cell, cells), candidates: make([]candidate, 1)}
}

// sent notes a value that went out in packet seq. If it begins a line of dead
// reckoning, it is a new candidate even with the code of the last.
func (b *beliefs) sent(c *cell, seq int, code uint64, value float64, line, lost bool) {
	c.stale = lost && (!c.everArrived || c.arrived != code)
	if !lost {
		c.arrived, c.everArrived = code, true
	}
	c.blocked, c.sure = false, c.sure || !b.acked
	if c.newest == 0 || b.acked && (line || b.candidates[c.newest].code != code) {
		b.push(c)
	}
	b.candidates[c.newest] = candidate{seq: seq, code: code, value: value}
	if c.count > maxCandidates {
		c.sure, c.since = false, b.candidates[c.oldest].seq+1
		b.pop(c)
	}
}

// acknowledge notes that the receiver has packet seq, which carried the cell,
// and so can no longer hold anything older.
func (b *beliefs) acknowledge(c *cell, seq int) {
	if seq < c.since {
		return
	}
	c.sure = true
	for c.count > 1 && b.candidates[c.oldest].seq < seq {
		b.pop(c)
	}
}

// forget makes a cell new again, from packet seq on.
func (b *beliefs) forget(c *cell, seq int) {
	for c.count > 0 {
		b.pop(c)
	}
	c.since, c.newest, c.sure, c.blocked = seq, 0, false, false
}

func (b *beliefs) push(c *cell) {
	link := b.free
	if link == 0 {
		link = int32(len(b.candidates))
		b.candidates = append(b.candidates, candidate{})
	}
	b.free = b.candidates[link].next
	if c.count == 0 {
		c.oldest = link
	} else {
		b.candidates[c.newest].next = link
	}
	c.newest = link
	c.count++
}

func (b *beliefs) pop(c *cell) {
	link := c.oldest
	c.oldest = b.candidates[link].next
	b.candidates[link].next, b.free = b.free, link
	c.count--
}

// values yields what the receiver may hold, oldest first.
func (b *beliefs) values(c *cell) iter.Seq[*candidate] {
	return func(yield func(*candidate) bool) {
		for link := c.oldest; link != 0 && yield(&b.candidates[link]); {
			link = b.candidates[link].next
		}
	}
}
