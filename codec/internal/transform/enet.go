package transform

import (
	"errors"
	"sync"
)

// ENet's compressor is a carryless range coder over an adaptive model. A byte
// is sought among those that have followed the last two bytes, then the last
// one, then among all 256. Each context codes a miss as an escape.
const (
	enetStep       = 2   // what a count gains
	enetEscapeStep = 5   // what the escape gains with each new value
	enetRootStep   = 3   // what a count gains at the root
	enetHalveCount = 251 // a count above this halves its context
	enetHalveRoot  = 249
	enetHalveTotal = 1<<16 - 256
	enetCounts     = 4093 // the model starts afresh once it has this many
)

var (
	errENetCode = errors.New("the range coder's code matches no value")
	enetModels  = sync.Pool{New: func() any { return new(enetModel) }}
)

// An enetContext is a list of entries, in order of value. Its slots are the
// escape and then each entry.
type enetContext struct {
	first, escape, total uint16
}

// An enetEntry counts one value in one context. Entry 0 stands for none.
type enetEntry struct {
	value, count uint8
	next         uint16
	shorter      uint16      // in a context of two bytes: this value's entry in that of one
	longer       enetContext // in a context of one byte: that byte and then this value
}

// enetRoot has a slot for the escape, 1 wide, and one for each value, 1 wider than its count.
type enetRoot struct {
	counts [256]uint8
	groups [16]uint32 // sums of 16 counts each
	sum    uint32
}

type enetModel struct {
	root    enetRoot
	after   [256]enetContext
	entries [enetCounts + 3]enetEntry
	used    uint16 // entries
	counts  int    // entries, and counts at the root that are not 0

	last *enetContext // of the last byte; nil at the start
	pair uint16       // the entry that holds the context of the last two
}

func decodeENet(dst, src []byte, limit int) ([]byte, error) {
	m := enetModels.Get().(*enetModel)
	defer enetModels.Put(m)
	m.reset()
	r := rangeDecoder{src: src, width: 1<<32 - 1}
	for range 4 {
		r.shift()
	}
	for start := len(dst); ; {
		// The encoder ends by writing out its low bound, less any zeros at the
		// end. It writes no escape for the end: that is where its low bound leads.
		finished := r.code == r.low && r.at >= len(src)
		value, ok := m.decode(&r)
		switch {
		case r.failed:
			return dst, errENetCode
		case !ok && finished && len(dst) > start:
			return dst, nil
		case !ok:
			return dst, errTrailing
		case r.at > len(src)+4:
			return dst, errShort
		case len(dst)-start == limit:
			return dst, ErrLimit
		}
		dst = append(dst, value)
	}
}

func (m *enetModel) reset() {
	m.root, m.after = enetRoot{}, [256]enetContext{}
	m.used, m.counts, m.last, m.pair = 0, 0, nil, 0
}

// decode reads one byte and learns from it. It returns false at the end.
func (m *enetModel) decode(r *rangeDecoder) (value byte, ok bool) {
	var two *enetContext
	if m.pair != 0 {
		two = &m.entries[m.pair].longer
	}
	if hit := m.read(r, two); hit != 0 {
		value, m.pair = m.entries[hit].value, m.entries[hit].shorter
	} else {
		if m.pair = m.read(r, m.last); m.pair != 0 {
			value = m.entries[m.pair].value
		} else {
			if value, ok = m.root.read(r); !ok {
				return 0, false
			}
			if m.root.count(value) {
				m.counts++
			}
			m.pair = m.insert(r, m.last, value)
		}
		m.entries[m.insert(r, two, value)].shorter = m.pair
	}
	m.last = &m.after[value]
	if m.counts >= enetCounts {
		m.reset()
	}
	return value, true
}

// read returns the entry that comes next and counts it, or 0 for an escape.
func (m *enetModel) read(r *rangeDecoder, c *enetContext) uint16 {
	if c == nil || c.first == 0 {
		return 0
	}
	target, start := r.target(uint32(c.total)), uint32(c.escape)
	if target < start {
		r.take(0, start)
		return 0
	}
	i := c.first
	for target >= start+uint32(m.entries[i].count) {
		start += uint32(m.entries[i].count)
		i = m.entries[i].next
	}
	e := &m.entries[i]
	r.take(start, uint32(e.count))
	e.count += enetStep
	c.total += enetStep
	if e.count > enetHalveCount+enetStep || c.total > enetHalveTotal {
		m.halve(c)
	}
	return i
}

// insert adds a value to a context that it escaped from, and returns its entry.
func (m *enetModel) insert(r *rangeDecoder, c *enetContext, value byte) uint16 {
	if c == nil {
		return 0
	}
	link := &c.first
	for *link != 0 && m.entries[*link].value < value {
		link = &m.entries[*link].next
	}
	if *link != 0 && m.entries[*link].value == value {
		r.failed = true // the encoder would not have escaped
		return 0
	}
	m.used++
	m.counts++
	m.entries[m.used] = enetEntry{value: value, count: enetStep, next: *link}
	*link = m.used
	c.escape += enetEscapeStep
	c.total += enetEscapeStep + enetStep
	if c.total > enetHalveTotal {
		m.halve(c)
	}
	return m.used
}

func (m *enetModel) halve(c *enetContext) {
	c.escape -= c.escape / 2
	c.total = c.escape
	for i := c.first; i != 0; i = m.entries[i].next {
		e := &m.entries[i]
		e.count -= e.count / 2
		c.total += uint16(e.count)
	}
}

func (c *enetRoot) total() uint32 { return 1 + 256 + c.sum }

// read returns the value that comes next, or false for the escape.
func (c *enetRoot) read(r *rangeDecoder) (byte, bool) {
	target := r.target(c.total())
	if target == 0 {
		return 0, false
	}
	start, value := uint32(1), 0
	for ; target >= start+c.groups[value/16]+16; value += 16 {
		start += c.groups[value/16] + 16
	}
	for ; target > start+uint32(c.counts[value]); value++ {
		start += uint32(c.counts[value]) + 1
	}
	r.take(start, uint32(c.counts[value])+1)
	return byte(value), true
}

// count adds to a value's count, and reports whether that was 0.
func (c *enetRoot) count(value byte) bool {
	before := c.counts[value]
	c.counts[value] += enetRootStep
	c.groups[value/16] += enetRootStep
	c.sum += enetRootStep
	if before > enetHalveRoot || c.total() > enetHalveTotal {
		c.groups, c.sum = [16]uint32{}, 0
		for i := range c.counts {
			c.counts[i] -= c.counts[i] / 2
			c.groups[i/16] += uint32(c.counts[i])
			c.sum += uint32(c.counts[i])
		}
	}
	return before == 0
}

// A rangeDecoder narrows the interval [low, low+width) around code.
type rangeDecoder struct {
	src              []byte
	at               int // may pass the end, where the input reads as zeros
	low, width, code uint32
	failed           bool
}

// target divides the interval into total parts and returns the one that holds the code.
func (r *rangeDecoder) target(total uint32) uint32 {
	r.width /= total
	part := (r.code - r.low) / r.width
	if part >= total {
		r.failed = true
		return 0
	}
	return part
}

// take narrows the interval to the given parts.
func (r *rangeDecoder) take(start, parts uint32) {
	r.low += start * r.width
	r.width *= parts
	for {
		if r.low^(r.low+r.width) >= 1<<24 {
			if r.width >= 1<<16 {
				return
			}
			r.width = -r.low & (1<<16 - 1)
		}
		r.low <<= 8
		r.width <<= 8
		r.shift()
	}
}

func (r *rangeDecoder) shift() {
	r.code <<= 8
	if r.at < len(r.src) {
		r.code |= uint32(r.src[r.at])
	}
	r.at++
}
