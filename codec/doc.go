// Package codec packs numbers into bits. It needs only the standard library,
// so a Go game can use it on its own.
//
// To write a packet, turn each float into an integer code with a [Quantizer]
// (or [Fixed], [Angle], [Quaternion] and the others) and hand the code to a
// [Writer]. To read it, take the same widths from a [Reader] in the same order.
//
// Bad data sets a sticky error, to be checked once at the end of a packet.
// Only a width outside 0 to 64, which is a mistake in the program, panics.
//
// Every product below is wrapped in a conversion such as float64(a*b). That
// stops arm64 from fusing it with an addition, which would round differently
// and give other codes than amd64 does.
package codec

// Order says which end of a byte, and of a value, goes first.
type Order uint8

const (
	// LSB fills each byte from its least significant bit, as most games do.
	LSB Order = iota
	// MSB fills each byte from its most significant bit, as network headers do.
	MSB
)

// String returns "lsb" or "msb".
func (o Order) String() string {
	if o == MSB {
		return "msb"
	}
	return "lsb"
}

// Mask returns the byte with only the given bit of a stream set, so that
// data[bit/8]&o.Mask(bit) tests that bit.
func (o Order) Mask(bit int) byte {
	if o == MSB {
		return 0x80 >> (bit & 7)
	}
	return 1 << (bit & 7)
}

// Signed reads the low bits of a code as two's complement.
func Signed(code uint64, bits int) int64 {
	unused := uint(64 - bits)
	return int64(code<<unused) >> unused
}

// ones is the largest code of a width.
func ones(bits int) uint64 { return 1<<uint(bits) - 1 }

const badWidth = "codec: a width must be 0 to 64 bits"
