package codec

import "math/bits"

// Varint is a way to write an integer in as many 8-bit groups as it needs. The
// groups need not be aligned to bytes. Signed dialects take and give the two's
// complement of an int64.
type Varint uint8

// The dialects. The zero Varint is none of them, and stands for a fixed width.
const (
	// LEB128 is unsigned: 7 bits a group, low first, the top bit meaning more.
	LEB128 Varint = iota + 1
	// ZigZag is LEB128 of 0, -1, 1, -2 ... as 0, 1, 2, 3 ...
	ZigZag
	// Mirror is unsigned: the first group tells the length.
	Mirror
	// MirrorSigned is Mirror after the mapping of ZigZag.
	MirrorSigned
	// Teeworlds is signed: more, sign and 6 bits, then groups as in LEB128.
	Teeworlds
)

// Signed tells whether the dialect holds negative numbers.
func (d Varint) Signed() bool { return d != LEB128 && d != Mirror }

// Varint writes v in a dialect.
func (w *Writer) Varint(d Varint, v uint64) {
	negative := uint64(int64(v) >> 63) // all ones, or 0
	switch d {
	case ZigZag:
		w.leb128(v<<1 ^ negative)
	case Mirror:
		w.mirror(v)
	case MirrorSigned:
		w.mirror(v<<1 ^ negative)
	case Teeworlds:
		v ^= negative
		w.leb128(v>>6<<7 | negative&0x40 | v&0x3f)
	default:
		w.leb128(v)
	}
}

// Varint reads a value in a dialect. One of over 64 bits is an error.
func (r *Reader) Varint(d Varint) uint64 {
	switch d {
	case ZigZag:
		return unzigzag(r.leb128())
	case Mirror:
		return r.mirror()
	case MirrorSigned:
		return unzigzag(r.mirror())
	case Teeworlds:
		v := r.leb128()
		return (v>>7<<6 | v&0x3f) ^ -(v >> 6 & 1)
	}
	return r.leb128()
}

func unzigzag(v uint64) uint64 { return v>>1 ^ -(v & 1) }

func (w *Writer) leb128(v uint64) {
	for ; v > 0x7f; v >>= 7 {
		w.Uint(v&0x7f|0x80, 8)
	}
	w.Uint(v, 8)
}

func (r *Reader) leb128() uint64 {
	start := r.Pos()
	var v uint64
	for shift := 0; ; shift += 7 {
		group := r.Uint(8)
		if shift == 63 && group > 1 {
			r.fail(start, "the varint runs past 64 bits")
			return 0
		}
		v |= group & 0x7f << shift
		if group < 0x80 {
			return v
		}
	}
}

func (w *Writer) mirror(v uint64) {
	switch {
	case v <= 240:
		w.Uint(v, 8)
	case v <= 2287:
		w.Uint(241+(v-240)>>8, 8)
		w.Uint((v-240)&0xff, 8)
	case v <= 67823:
		w.Uint(249, 8)
		w.Uint((v-2288)>>8, 8)
		w.Uint((v-2288)&0xff, 8)
	default:
		size := (bits.Len64(v) + 7) / 8
		w.Uint(uint64(247+size), 8)
		for i := range size {
			w.Uint(v>>(8*i)&0xff, 8)
		}
	}
}

func (r *Reader) mirror() uint64 {
	first := r.Uint(8)
	switch {
	case first <= 240:
		return first
	case first <= 248:
		return 240 + (first-241)<<8 + r.Uint(8)
	case first == 249:
		high := r.Uint(8)
		return 2288 + high<<8 + r.Uint(8)
	}
	var v uint64
	for i := range first - 247 {
		v |= r.Uint(8) << (8 * i)
	}
	return v
}
