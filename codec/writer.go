package codec

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

// A Writer appends values of any width to a packet. The zero value is an empty
// packet in [LSB] order. Once its buffer has grown, it does not allocate.
type Writer struct {
	buf     []byte
	pending uint64 // its low bits are not yet in buf
	used    uint   // how many bits of pending are taken, always below 64
	order   Order
	err     error
}

// NewWriter returns an empty Writer.
func NewWriter(order Order) *Writer { return &Writer{order: order} }

// Reset empties the Writer and keeps its buffer.
func (w *Writer) Reset(order Order) { *w = Writer{buf: w.buf[:0], order: order} }

// Uint writes v in the given number of bits. If v needs more, its low bits are
// written and [Writer.Err] reports it.
func (w *Writer) Uint(v uint64, bits int) { w.put(v, uint(bits), spill) }

// put is the write that stays within the pending word. The other kind is a
// parameter because the compiler counts a call of one as cheap: put is inlined,
// which it would not be if it called spill by name.
func (w *Writer) put(v uint64, width uint, spill func(*Writer, uint64, uint)) {
	end := w.used + width
	if end|width > 63 || v > 1<<width-1 {
		spill(w, v, width)
		return
	}
	if w.order == MSB {
		w.pending = w.pending<<width | v
	} else {
		w.pending |= v << (w.used & 63)
	}
	w.used = end
}

// spill is the write that fills the pending word.
func spill(w *Writer, v uint64, width uint) {
	n, used := len(w.buf), w.used
	if width > 64 || v>>width != 0 || cap(w.buf)-n < 8 {
		w.retry(v, width)
		return
	}
	word, rest := w.buf[n:n+8], (used+width)&63
	w.buf, w.used = w.buf[:n+8], rest
	if w.order == MSB {
		binary.BigEndian.PutUint64(word, w.pending<<1<<(^used&63)|v>>rest)
		w.pending = v // its bits that are in word will be shifted out
	} else {
		binary.LittleEndian.PutUint64(word, w.pending|v<<(used&63))
		w.pending = v >> 1 >> (^used & 63)
	}
}

// retry writes a value that is too wide, or that the buffer has no room for.
func (w *Writer) retry(v uint64, width uint) {
	if width > 64 {
		panic(badWidth)
	}
	bits := int(width)
	if v > ones(bits) {
		w.fail(fmt.Sprint(v), bits)
	}
	w.buf = slices.Grow(w.buf, 8)
	w.Uint(v&ones(bits), bits)
}

// Int writes v in two's complement, like [Writer.Uint].
func (w *Writer) Int(v int64, bits int) {
	code := uint64(v) & ones(bits)
	if Signed(code, bits) != v {
		w.fail(fmt.Sprint(v), bits)
	}
	w.Uint(code, bits)
}

// Bool writes one bit.
func (w *Writer) Bool(v bool) {
	var bit uint64
	if v {
		bit = 1
	}
	w.Uint(bit, 1)
}

// Float32 writes the 32 bits of v.
func (w *Writer) Float32(v float32) { w.Uint(uint64(math.Float32bits(v)), 32) }

// Float64 writes the 64 bits of v.
func (w *Writer) Float64(v float64) { w.Uint(math.Float64bits(v), 64) }

// Align writes zeros up to the next whole byte.
func (w *Writer) Align() { w.Uint(0, -w.Len()&7) }

// Len returns the number of bits written.
func (w *Writer) Len() int { return len(w.buf)*8 + int(w.used) }

// Bytes returns the packet so far, its last byte padded with zeros. There is
// nothing to flush. The slice is valid until the next write or Reset.
func (w *Writer) Bytes() []byte {
	var whole []byte
	if w.order == MSB {
		whole = binary.BigEndian.AppendUint64(w.buf, w.pending<<(64-w.used))
	} else {
		whole = binary.LittleEndian.AppendUint64(w.buf, w.pending)
	}
	w.buf = whole[:len(w.buf)]
	return whole[:(w.Len()+7)/8]
}

// Err reports the first value that did not fit its width.
func (w *Writer) Err() error { return w.err }

func (w *Writer) fail(value string, bits int) {
	if w.err == nil {
		w.err = fmt.Errorf("bit %d: %s does not fit in %d bits", w.Len(), value, bits)
	}
}
