package infer

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// A message is a string of bits in one bit order. Under msb its bytes are kept
// reversed, so that either way a field is a run of bits of one little-endian number.
type message struct {
	raw         []byte // as on the wire
	data        []byte // with a word to spare
	msb         bool
	start, size int // the bits in sight
	time        float64
}

func newMessage(raw []byte, time float64, msb bool) message {
	m := message{raw: raw, data: append(make([]byte, 0, len(raw)+8), raw...), msb: msb, size: 8 * len(raw), time: time}
	if msb {
		slices.Reverse(m.data)
	}
	m.data = m.data[:len(raw)+8]
	return m
}

// place returns where the low end of a field lies in data.
func (m *message) place(at, n int) int {
	if m.msb {
		return 8*len(m.raw) - m.start - at - n
	}
	return m.start + at
}

// uint reads up to 56 bits, which must be there.
func (m *message) uint(at, n int) uint64 { return load(m.data, m.place(at, n), n) }

func load(data []byte, at, n int) uint64 {
	return binary.LittleEndian.Uint64(data[at>>3:]) >> (at & 7) & ones(n)
}

// zerosAtEnd counts the last bits that are 0, up to a limit.
func (m *message) zerosAtEnd(most int) (n int) {
	for n < min(most, m.size) && m.uint(m.size-n-1, 1) == 0 {
		n++
	}
	return n
}

func ones(n int) uint64 { return 1<<n - 1 }

// A span is some columns of a table.
type span struct{ low, bits int }

func (s span) end() int { return s.low + s.bits }

func (s span) overlaps(other span) bool { return s.low < other.end() && other.low < s.end() }

// A table is rows of bits of one width: headers, or records. Its columns count
// from the least significant, so under msb they run against the wire.
type table struct {
	width, stride int
	msb           bool
	words         []uint64
	rows          []row
	// misread is how many rows may be misread, as after a bit of a mask that was not found.
	misread int
}

type row struct {
	message, place int
	// record is the same in each table that has a part of the record.
	record int
	time   float64
	entity uint64
	// prev is the entity's row before this one, or -1.
	prev int
}

func newTable(width int, msb bool) *table {
	return &table{width: width, stride: width/64 + 1, msb: msb}
}

// add appends the row that starts at a bit of a message.
func (t *table) add(m *message, at int, r row) {
	r.time, r.prev = m.time, -1
	t.rows = append(t.rows, r)
	for low, i := m.place(at, t.width), 0; i < t.stride; i++ {
		var word uint64
		for half := 0; half < 64 && 64*i+half < t.width; half += 32 {
			word |= load(m.data, low+64*i+half, min(32, t.width-64*i-half)) << half
		}
		t.words = append(t.words, word)
	}
}

func (t *table) reset() { t.words, t.rows = t.words[:0], t.rows[:0] }

func (t *table) row(i int) []uint64 { return t.words[i*t.stride:][:t.stride] }

// code reads up to 64 columns of a row.
func (t *table) code(i int, s span) uint64 {
	at, shift := i*t.stride+s.low>>6, s.low&63
	code := t.words[at] >> shift
	if shift+s.bits > 64 {
		code |= t.words[at+1] << (64 - shift)
	}
	return code & ones(s.bits)
}

// wire returns the bit of a row at which a span starts on the wire. The reverse is the same sum.
func (t *table) wire(s span) int {
	if t.msb {
		return t.width - s.end()
	}
	return s.low
}

// spanAt returns the columns of a field that starts at a bit of the row on the wire.
func (t *table) spanAt(at, n int) span { return span{t.wire(span{at, n}), n} }

// link ties each row to its entity's row in an earlier message.
func (t *table) link() {
	last := map[uint64]int{}
	for i := range t.rows {
		r := &t.rows[i]
		prev, ok := last[r.entity]
		if !ok || t.rows[prev].message == r.message {
			prev = -1
		}
		r.prev, last[r.entity] = prev, i
	}
}

// A column is what one bit of a table does.
type column struct {
	flips int // from an entity's row to its next
	set   int
}

// columns counts flips over the links that pass a test.
func (t *table) columns(counts func(r *row) bool) []column {
	columns := make([]column, t.width)
	for i := range t.rows {
		r := &t.rows[i]
		eachBit(t.row(i), nil, func(c int) { columns[c].set++ })
		if r.prev >= 0 && (counts == nil || counts(r)) {
			eachBit(t.row(i), t.row(r.prev), func(c int) { columns[c].flips++ })
		}
	}
	return columns
}

func (t *table) constant(c column) bool { return c.set == 0 || c.set == len(t.rows) }

// eachBit visits the columns in which two rows differ. A nil b is all 0.
func eachBit(a, b []uint64, visit func(column int)) {
	for i, word := range a {
		if b != nil {
			word ^= b[i]
		}
		for ; word != 0; word &= word - 1 {
			visit(64*i + bits.TrailingZeros64(word))
		}
	}
}

func distance(a, b []uint64) (n int) {
	for i, word := range a {
		n += bits.OnesCount64(word ^ b[i])
	}
	return n
}

// byteDistance counts the bits in which two messages differ, with half of those that only one has.
func byteDistance(a, b []byte) (n int) {
	for i := range min(len(a), len(b)) {
		n += bits.OnesCount8(a[i] ^ b[i])
	}
	return n + 4*max(len(a)-len(b), len(b)-len(a))
}
