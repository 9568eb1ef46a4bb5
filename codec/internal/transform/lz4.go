package transform

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/pierrec/lz4/v4"
)

// lz4Ratio is the most that one byte of a block can yield.
const lz4Ratio = 255

var (
	errLZ4Block = errors.New("a length or an offset is out of range")
	errLZ4Magic = errors.New("the frame's magic number is missing")

	lz4Buffers = sync.Pool{New: func() any { return new([]byte) }}
	lz4Readers = streamPool[*lz4.Reader]{
		create: func() *lz4.Reader { return lz4.NewReader(nil) },
		reset:  func(r *lz4.Reader, source *bytes.Reader) error { r.Reset(source); return nil },
	}
)

// A block does not give its plain size, so it is decoded into room for the worst case.
func decodeLZ4Block(dst, src []byte, limit int) ([]byte, error) {
	buffer := lz4Buffers.Get().(*[]byte)
	defer lz4Buffers.Put(buffer)
	room := min(limit, lz4Ratio*len(src))
	*buffer = slices.Grow((*buffer)[:0], room)[:room]
	n, err := lz4.UncompressBlock(src, *buffer)
	switch {
	case err == nil:
		return append(dst, (*buffer)[:n]...), nil
	case room == limit: // the library has one error for both
		return dst, fmt.Errorf("%w, or %w", errLZ4Block, ErrLimit)
	}
	return dst, errLZ4Block
}

func decodeLZ4Frame(dst, src []byte, limit int) ([]byte, error) {
	if err := checkLZ4FrameSize(src); err != nil {
		return dst, err
	}
	return lz4Readers.decode(dst, src, limit)
}

// checkLZ4FrameSize sees that src is exactly one frame. The library takes a
// frame that is cut between blocks for a whole one.
func checkLZ4FrameSize(src []byte) error {
	if len(src) < 5 || binary.LittleEndian.Uint32(src) != 0x184d2204 {
		return errLZ4Magic
	}
	flag := func(bit int) int { return int(src[4] >> bit & 1) }
	dictionaryID, contentChecksum, contentSize, blockChecksum := 4*flag(0), 4*flag(2), 8*flag(3), 4*flag(4)
	for at := 7 + contentSize + dictionaryID; at+4 <= len(src); {
		header := binary.LittleEndian.Uint32(src[at:])
		at += 4
		switch {
		case header != 0:
			at += min(int(header&^(1<<31)), len(src)) + blockChecksum
		case at+contentChecksum < len(src):
			return errTrailing
		case at+contentChecksum == len(src):
			return nil
		}
	}
	return errShort
}
