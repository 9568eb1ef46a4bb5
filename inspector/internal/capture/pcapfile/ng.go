package pcapfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/bits"
)

const (
	blockSection        = 0x0a0d0d0a
	blockInterface      = 1
	blockObsoletePacket = 2
	blockSimplePacket   = 3
	blockNames          = 4
	blockPacket         = 6
	blockJournal        = 9
	blockSecrets        = 10
	blockCustom         = 0xbad
	blockCustomNoCopy   = 0x40000bad

	byteOrderMagic   = 0x1a2b3c4d
	optionComment    = 1
	optionResolution = 9
	optionOffset     = 14

	blockOverhead = 12                // type, length, and the length again
	maxBlock      = MaxFrame + 64<<10 // a frame and its options
	maxInterfaces = 1 << 16
)

var errBadLength = errors.New("a block's length is wrong")

type ngInterface struct {
	link           int
	snapLength     uint32
	ticksPerSecond uint64
	offsetSeconds  int64
}

type block struct {
	kind  uint32
	size  uint32
	order binary.ByteOrder // differs from the reader's only in a section header
	body  []byte
}

func (b block) isPacket() bool {
	return b.kind == blockPacket || b.kind == blockSimplePacket || b.kind == blockObsoletePacket
}

// isNumbered reports whether Wireshark gives the block a frame number.
func (b block) isNumbered() bool {
	return b.isPacket() || b.kind == blockJournal || b.kind == blockCustom || b.kind == blockCustomNoCopy
}

// mayBeHuge reports whether the block is of a kind that holds bulk data we do not need.
func (b block) mayBeHuge() bool {
	return b.kind == blockNames || b.kind == blockSecrets || b.kind == blockCustom || b.kind == blockCustomNoCopy
}

func (r *Reader) nextBlockFrame(f *Frame) bool {
	for len(r.in.peek(1)) > 0 {
		offset := r.in.offset
		b, fault := r.peekBlock()
		switch {
		case fault == nil:
			r.in.skip(int(b.size))
			if fault = r.readBlock(b, f); fault != nil {
				r.noteFault(offset, fault)
			}
		case b.size > maxBlock && b.mayBeHuge():
			if !r.in.discard(int64(b.size)) {
				r.noteFault(offset, errCut)
			}
		default:
			r.resync(fault, r.atBlock)
		}
		if b.isNumbered() {
			r.frames++
		}
		if fault == nil && b.isPacket() {
			f.Number = r.frames
			return true
		}
	}
	return false
}

func (r *Reader) peekBlock() (block, error) {
	head := r.in.peek(blockOverhead)
	if len(head) < blockOverhead {
		return block{}, errCut
	}
	b := block{kind: r.order.Uint32(head), order: r.order}
	if b.kind == blockSection {
		b.order = binary.LittleEndian
		if binary.BigEndian.Uint32(head[8:]) == byteOrderMagic {
			b.order = binary.BigEndian
		}
	}
	b.size = b.order.Uint32(head[4:])
	switch {
	case b.size < blockOverhead || b.size%4 != 0:
		return block{kind: b.kind}, errBadLength
	case b.size > maxBlock:
		return b, errFrameLimit(b.size)
	}
	whole := r.in.peek(int(b.size))
	if len(whole) < int(b.size) {
		return b, errCut
	}
	if b.order.Uint32(whole[b.size-4:]) != b.size {
		return b, errBadLength
	}
	b.body = whole[8 : b.size-4]
	return b, nil
}

func (r *Reader) atBlock() bool {
	head := r.in.peek(4)
	if len(head) < 4 {
		return false
	}
	if b := (block{kind: r.order.Uint32(head)}); !b.isNumbered() && b.kind != blockSection && b.kind != blockInterface {
		return false
	}
	_, fault := r.peekBlock()
	return fault == nil
}

func (r *Reader) readBlock(b block, f *Frame) error {
	switch b.kind {
	case blockSection:
		r.order, r.interfaces, r.comment = b.order, r.interfaces[:0], ""
		if len(b.body) < 8 || r.order.Uint32(b.body) != byteOrderMagic || r.order.Uint16(b.body[4:]) != 1 {
			return errors.New("a section header is not that of pcapng version 1")
		}
		for code, value := range r.options(b.body[min(16, len(b.body)):]) {
			if code == optionComment {
				r.comment = string(value)
			}
		}
	case blockInterface:
		return r.readInterface(b.body)
	case blockSimplePacket:
		return r.readSimplePacket(b.body, f)
	case blockPacket, blockObsoletePacket:
		return r.readPacket(b, f)
	}
	return nil
}

func (r *Reader) readInterface(body []byte) error {
	if len(body) < 8 {
		return errBadLength
	}
	if len(r.interfaces) == maxInterfaces {
		return fmt.Errorf("a section is over the limit of %d interfaces", maxInterfaces)
	}
	in := ngInterface{link: int(r.order.Uint16(body)), snapLength: r.order.Uint32(body[4:]), ticksPerSecond: 1e6}
	for code, value := range r.options(body[8:]) {
		switch {
		case code == optionResolution && len(value) == 1:
			in.ticksPerSecond = ticksPerSecond(value[0])
		case code == optionOffset && len(value) == 8:
			in.offsetSeconds = int64(r.order.Uint64(value))
		}
	}
	r.interfaces = append(r.interfaces, in)
	return nil
}

// options gives the code and the value of each whole option in b.
func (r *Reader) options(b []byte) iter.Seq2[uint16, []byte] {
	return func(yield func(uint16, []byte) bool) {
		for len(b) >= 4 {
			size := int(r.order.Uint16(b[2:]))
			if 4+size > len(b) || !yield(r.order.Uint16(b), b[4:4+size]) {
				return
			}
			b = b[min(4+(size+3)&^3, len(b)):]
		}
	}
}

// ticksPerSecond reads if_tsresol: a power of two if its top bit is set, else of ten.
func ticksPerSecond(resolution byte) uint64 {
	if resolution&0x80 != 0 {
		return 1 << min(resolution&0x7f, 63)
	}
	return uint64(math.Pow10(int(min(resolution, 18))))
}

func (in ngInterface) nanos(ticks uint64) int64 {
	high, low := bits.Mul64(ticks%in.ticksPerSecond, nanosPerSecond)
	fraction, _ := bits.Div64(high, low, in.ticksPerSecond)
	return (int64(ticks/in.ticksPerSecond)+in.offsetSeconds)*nanosPerSecond + int64(fraction)
}

var errNoInterface = errors.New("a packet names an interface that the file does not describe")

func (r *Reader) readPacket(b block, f *Frame) error {
	const header = 20
	if len(b.body) < header {
		return errBadLength
	}
	id, captured := r.order.Uint32(b.body), r.order.Uint32(b.body[12:])
	if b.kind == blockObsoletePacket {
		id = uint32(r.order.Uint16(b.body))
	}
	if id >= uint32(len(r.interfaces)) {
		return errNoInterface
	}
	if captured > uint32(len(b.body)-header) {
		return errors.New("a packet is longer than its block")
	}
	in := r.interfaces[id]
	ticks := uint64(r.order.Uint32(b.body[4:]))<<32 | uint64(r.order.Uint32(b.body[8:]))
	*f = Frame{Nanos: in.nanos(ticks), Timed: true, Link: in.link, Data: b.body[header : header+captured]}
	return nil
}

func (r *Reader) readSimplePacket(body []byte, f *Frame) error {
	if len(body) < 4 {
		return errBadLength
	}
	if len(r.interfaces) == 0 {
		return errNoInterface
	}
	in := r.interfaces[0]
	captured := min(r.order.Uint32(body), uint32(len(body)-4))
	if in.snapLength != 0 {
		captured = min(captured, in.snapLength)
	}
	*f = Frame{Link: in.link, Data: body[4 : 4+captured]}
	return nil
}
