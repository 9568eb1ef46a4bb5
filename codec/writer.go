package codec

import (
	"encoding/binary"
	"fmt"
	"math"
)

// A Writer appends values of any width to a packet. The zero value is an empty
// packet in [LSB] order. Once its buffer has grown, it does not allocate.
type Writer struct {
	buf     []byte
	pending uint64 // bits not yet in buf: at the low end under LSB, the high end under MSB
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
func (w *Writer) Uint(v uint64, bits int) {
	used := w.used
	end := used + uint(bits)
	if uint(bits) > 63 || end > 63 || v>>(uint(bits)&63) != 0 {
		w.spill(v, bits)
		return
	}
	if w.order == MSB {
		used = -end
	}
	w.pending |= v << (used & 63)
	w.used = end
}

// spill is the general write, which may fill the pending word.
func (w *Writer) spill(v uint64, bits int) {
	width := uint(bits)
	if width > 64 {
		panic(badWidth)
	}
	if v>>width != 0 {
		w.fail(fmt.Sprint(v), bits)
		w.Uint(v&ones(bits), bits)
		return
	}
	free := 64 - w.used
	w.used = width - free
	if w.order == MSB {
		w.buf = binary.BigEndian.AppendUint64(w.buf, w.pending|v>>w.used)
		w.pending = v << (64 - w.used)
	} else {
		w.buf = binary.LittleEndian.AppendUint64(w.buf, w.pending|v<<(64-free))
		w.pending = v >> free
	}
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
		whole = binary.BigEndian.AppendUint64(w.buf, w.pending)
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
