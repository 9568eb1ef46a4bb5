package pcapfile

import (
	"encoding/binary"
	"errors"
)

const (
	classicHeaderSize = 24
	nanosPerSecond    = 1_000_000_000

	// After damage, bytes pass for a record only if their time is this near the last.
	resyncSeconds = 24 * 60 * 60
)

var errBadRecord = errors.New("a record's header makes no sense")

type classicHeader struct {
	tick        int64 // nanoseconds in one unit of a timestamp's fraction
	recordSize  int   // of a record's header
	link        int
	lastSeconds uint32
}

type record struct {
	seconds, fraction, captured, original uint32
}

// classicMagic returns a nil order if head is no pcap magic number.
func classicMagic(head []byte) (binary.ByteOrder, classicHeader) {
	for _, order := range [...]binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		switch order.Uint32(head) {
		case 0xa1b2c3d4:
			return order, classicHeader{tick: 1000, recordSize: 16}
		case 0xa1b23c4d:
			return order, classicHeader{tick: 1, recordSize: 16}
		case 0xa1b2cd34: // the "modified" format that some routers write
			return order, classicHeader{tick: 1000, recordSize: 24}
		}
	}
	return nil, classicHeader{}
}

func (r *Reader) readClassicHeader() bool {
	head := r.in.peek(classicHeaderSize)
	if len(head) < classicHeaderSize {
		return false
	}
	order, header := classicMagic(head)
	if order == nil {
		return false
	}
	header.link = int(order.Uint32(head[20:]) & 0xffff) // the upper bits describe the FCS
	r.order, r.classic = order, header
	r.in.skip(classicHeaderSize)
	return true
}

func (r *Reader) nextRecord(f *Frame) bool {
	for len(r.in.peek(1)) > 0 {
		rec, data, fault := r.peekRecord()
		if fault != nil {
			if !r.readClassicHeader() { // files joined with cat have a header in the middle
				r.resync(fault, r.atRecord)
				r.frames++
			}
			continue
		}
		r.in.skip(r.classic.recordSize + len(data))
		r.frames++
		r.classic.lastSeconds = rec.seconds
		nanos := int64(rec.seconds)*nanosPerSecond + int64(rec.fraction)*r.classic.tick
		*f = Frame{Number: r.frames, Nanos: nanos, Timed: true, Link: r.classic.link, Data: data}
		return true
	}
	return false
}

func (r *Reader) peekRecord() (record, []byte, error) {
	rec, ok := r.recordAt(0)
	switch {
	case !ok:
		return rec, nil, errCut
	case rec.captured > MaxFrame:
		return rec, nil, errFrameLimit(rec.captured)
	case rec.captured == 0 && rec.original == 0 && rec.seconds == 0, rec.fraction > nanosPerSecond:
		return rec, nil, errBadRecord
	case rec.captured == 0 && r.atClassicMagic():
		return rec, nil, errBadRecord
	}
	size := r.classic.recordSize + int(rec.captured)
	if len(r.in.peek(size)) < size {
		return rec, nil, errCut
	}
	// Some writers do store more than the original length, but so does a damaged length.
	if rec.captured > rec.original && !r.isFollowedSoundly(rec) {
		return rec, nil, errBadRecord
	}
	return rec, r.in.peek(size)[r.classic.recordSize:], nil
}

func (r *Reader) atClassicMagic() bool {
	order, _ := classicMagic(r.in.peek(MagicSize))
	return order != nil
}

func (r *Reader) recordAt(offset int) (record, bool) {
	b := r.in.peek(offset + r.classic.recordSize)
	if len(b) < offset+r.classic.recordSize {
		return record{}, false
	}
	b = b[offset:]
	return record{r.order.Uint32(b), r.order.Uint32(b[4:]), r.order.Uint32(b[8:]), r.order.Uint32(b[12:])}, true
}

// atRecord is strict, since a pcap record has no mark of its own to search for.
func (r *Reader) atRecord() bool {
	rec, ok := r.recordAt(0)
	last := r.classic.lastSeconds
	if r.frames == 0 {
		last = rec.seconds
	}
	return ok && r.isPlausible(rec, last) && rec.captured <= rec.original && r.isFollowedSoundly(rec)
}

func (r *Reader) isFollowedSoundly(rec record) bool {
	size := r.classic.recordSize + int(rec.captured)
	if next, ok := r.recordAt(size); ok {
		return r.isPlausible(next, rec.seconds)
	}
	return len(r.in.peek(size+1)) == size
}

func (r *Reader) isPlausible(rec record, nearSeconds uint32) bool {
	apart := int64(rec.seconds) - int64(nearSeconds)
	return rec.captured > 0 && rec.captured <= MaxFrame && rec.original <= MaxFrame &&
		int64(rec.fraction)*r.classic.tick < nanosPerSecond && max(apart, -apart) <= resyncSeconds
}
