// Package pcapfile reads the frames of pcap and pcapng files.
//
// It stands in for gopacket's pcapgo readers, which lose packets that
// Wireshark shows: they refuse pcapng 1.2 and a captured length above the
// original one, take a file cut after a record's header for a clean end, and
// cannot go on after one bad block.
package pcapfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// MaxFrame is the size limit of one captured frame, in bytes.
const MaxFrame = 1 << 20

// MagicSize is how many bytes HasMagic needs.
const MagicSize = 4

// A Frame is one packet as it was captured.
type Frame struct {
	Number int   // as Wireshark counts
	Nanos  int64 // since the Unix epoch
	Timed  bool
	Link   int    // LINKTYPE_ value
	Data   []byte // valid until the next call of Next
}

// A Reader streams frames, holding one at a time.
type Reader struct {
	in         lookahead
	order      binary.ByteOrder
	ng         bool
	classic    classicHeader
	interfaces []ngInterface
	comment    string
	frames     int
	firstFault error
	faults     int
}

// HasMagic reports whether head starts like a pcap or pcapng file.
func HasMagic(head []byte) bool {
	if len(head) < MagicSize {
		return false
	}
	order, _ := classicMagic(head)
	return order != nil || binary.LittleEndian.Uint32(head) == blockSection
}

// NewReader reads the file header of r.
func NewReader(r io.Reader) (*Reader, error) {
	reader := &Reader{in: lookahead{src: r}, order: binary.LittleEndian}
	head := reader.in.peek(MagicSize)
	if !HasMagic(head) {
		return nil, errors.Join(errors.New("this is not a pcap or pcapng file: it starts with neither's magic number"), reader.in.failure())
	}
	reader.ng = binary.LittleEndian.Uint32(head) == blockSection
	if !reader.ng && !reader.readClassicHeader() {
		return nil, fmt.Errorf("the capture is cut short at byte %d, inside its file header", len(reader.in.peek(classicHeaderSize)))
	}
	return reader, nil
}

// Next fills f with the next frame, passing over damage. It returns io.EOF at
// the end of a sound file, and otherwise an error that places the first fault.
func (r *Reader) Next(f *Frame) error {
	if r.ng && r.nextBlockFrame(f) || !r.ng && r.nextRecord(f) {
		return nil
	}
	err := r.firstFault
	if r.faults > 1 {
		err = fmt.Errorf("%w (the first of %d faults)", err, r.faults)
	}
	switch failure := r.in.failure(); {
	case failure != nil && err != nil:
		return fmt.Errorf("%w: %w", err, failure)
	case failure != nil:
		return fmt.Errorf("the capture stops at byte %d, after frame %d: %w", r.in.offset, r.frames, failure)
	case err != nil:
		return err
	}
	return io.EOF
}

// Comment returns the last comment in the header of the current pcapng section.
func (r *Reader) Comment() string { return r.comment }

// errCut is the fault of a record that runs past the end of the file.
var errCut = errors.New("a record runs past the end of the file")

// resync notes a fault at the read position, then moves to the next place
// where atRecord holds, or to the end.
func (r *Reader) resync(fault error, atRecord func() bool) {
	start := r.in.offset
	found := false
	for !found && len(r.in.peek(1)) > 0 {
		r.in.skip(1)
		found = atRecord()
	}
	switch {
	case found:
		r.noteFault(start, fmt.Errorf("%w; reading went on at byte %d", fault, r.in.offset))
	case errors.Is(fault, errCut) && r.faults == 0:
		r.faults++
		r.firstFault = fmt.Errorf("the capture is cut short at byte %d, inside the record after frame %d", r.in.offset, r.frames)
	default:
		r.noteFault(start, fmt.Errorf("%w; nothing after it can be read", fault))
	}
}

func (r *Reader) noteFault(offset int64, fault error) {
	r.faults++
	if r.firstFault == nil {
		r.firstFault = fmt.Errorf("the capture is damaged at byte %d, after frame %d: %w", offset, r.frames, fault)
	}
}

func errFrameLimit(size uint32) error {
	return fmt.Errorf("a record claims %d bytes, over the limit of %d MiB a frame", size, MaxFrame>>20)
}
