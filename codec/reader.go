package codec

import (
	"encoding/binary"
	"fmt"
	"math"
)

// A Reader takes values of any width from a packet. After a failed read it
// stays where it was, returns zeros, and [Reader.Err] says what happened.
type Reader struct {
	data  []byte
	pos   uint
	order Order
	fault Error
}

// An Error is a read that failed.
type Error struct {
	Bit     int // where the read began
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("bit %d: %s", e.Bit, e.Message) }

// NewReader returns a Reader at the first bit of data, which it does not copy.
func NewReader(data []byte, order Order) *Reader { return &Reader{data: data, order: order} }

// Reset starts the Reader on another packet.
func (r *Reader) Reset(data []byte, order Order) { *r = Reader{data: data, order: order} }

// Uint reads an unsigned value of the given number of bits.
func (r *Reader) Uint(bits int) uint64 { return r.take(bits, load, (*Reader).general) }

// take chooses how to read. Like [Writer.put], it has the ways as parameters
// so that it is inlined. So is load, because it is not a method.
func (r *Reader) take(bits int, load, general func(*Reader, int) uint64) uint64 {
	if uint(bits) > 56 || r.pos>>3+8 > uint(len(r.data)) {
		return general(r, bits)
	}
	return load(r, bits)
}

func load(r *Reader, bits int) uint64 {
	pos, width := r.pos, uint(bits)
	word := r.data[pos>>3 : pos>>3+8 : pos>>3+8]
	r.pos = pos + width
	if r.order == MSB {
		return binary.BigEndian.Uint64(word) << (pos & 7) >> (64 - width)
	}
	return binary.LittleEndian.Uint64(word) >> (pos & 7) & (1<<width - 1)
}

// general reads what load cannot: a wide value, or one near the end.
func (r *Reader) general(bits int) uint64 {
	if uint(bits) > 64 {
		panic(badWidth)
	}
	if left := r.Left(); bits > left {
		r.fail(r.Pos(), fmt.Sprintf("needs %d bits, %d left", bits, left))
		return 0
	}
	if at := len(r.data) - 8; at >= 0 && r.Pos() >= at*8 {
		word, skip := r.data[at:], r.Pos()-at*8
		if r.pos += uint(bits); r.order == MSB {
			return binary.BigEndian.Uint64(word) << uint(skip) >> uint(64-bits)
		}
		return binary.LittleEndian.Uint64(word) >> uint(skip) & ones(bits)
	}
	var v uint64
	for got := 0; got < bits; {
		b, skip := uint64(r.data[r.pos>>3]), int(r.pos&7)
		take := min(8-skip, bits-got)
		if r.order == MSB {
			v = v<<take | b>>(8-skip-take)&ones(take)
		} else {
			v |= b >> skip & ones(take) << got
		}
		got += take
		r.pos += uint(take)
	}
	return v
}

// Int reads a two's complement value.
func (r *Reader) Int(bits int) int64 { return Signed(r.Uint(bits), bits) }

// Bool reads one bit.
func (r *Reader) Bool() bool { return r.Uint(1) == 1 }

// Float32 reads 32 bits as a float.
func (r *Reader) Float32() float32 { return math.Float32frombits(uint32(r.Uint(32))) }

// Float64 reads 64 bits as a float.
func (r *Reader) Float64() float64 { return math.Float64frombits(r.Uint(64)) }

// Skip passes over any number of bits.
func (r *Reader) Skip(bits int) {
	if left := r.Left(); bits < 0 || bits > left {
		r.fail(r.Pos(), fmt.Sprintf("needs %d bits, %d left", bits, left))
		return
	}
	r.pos += uint(bits)
}

// Align skips to the next whole byte.
func (r *Reader) Align() { r.Skip(-r.Pos() & 7) }

// Pos returns the number of bits read.
func (r *Reader) Pos() int { return int(r.pos) }

// Left returns the number of bits that can still be read.
func (r *Reader) Left() int { return max(0, len(r.data)*8-int(r.pos)) }

// Err returns the first failed read as an [*Error], or nil.
func (r *Reader) Err() error {
	if r.fault.Message == "" {
		return nil
	}
	fault := r.fault
	return &fault
}

// fail drops the data, which makes the error stick at no cost to good reads.
func (r *Reader) fail(bit int, message string) {
	if r.fault.Message == "" {
		r.fault = Error{Bit: bit, Message: message}
		r.data = nil
	}
}
