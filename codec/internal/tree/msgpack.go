package tree

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"time"
)

// MessagePack reads one value of MessagePack. A map is an Object, whose keys
// become text. An extension is Bytes with a Type such as "ext 7", but for
// those that JavaScript's encoders write unasked: a timestamp is Text in
// RFC 3339 of Type "timestamp", undefined is Null of Type "undefined", and
// a record of msgpackr is an Object.
type MessagePack struct {
	b builder

	// msgpackr defines a record where a message first uses it. From there on,
	// its id stands for it and not for an integer.
	defined uint64 // a bit for each id
	records [64][][]byte
	keys    [][]byte // holds the records' keys
}

const (
	firstRecordID = 0x40

	extTimestamp = 0xff
	extNotepack  = 0 // undefined, or a Date in notepack.io 2
	extRecord    = 0x72
)

var extensionNames = func() (names [256]string) {
	for i := range names {
		names[i] = "ext " + strconv.Itoa(int(int8(i)))
	}
	return names
}()

// Decode implements Decoder.
func (m *MessagePack) Decode(nodes []Node, data []byte) ([]Node, int, error) {
	m.b.begin(nodes, data)
	m.defined, m.keys = 0, m.keys[:0]
	m.value(place{})
	return m.b.finish()
}

// big reads an unsigned big-endian integer.
func (m *MessagePack) big(size int) uint64 {
	return bits.ReverseBytes64(m.b.little(size)) >> (64 - 8*size)
}

func (m *MessagePack) value(p place) {
	b := &m.b
	switch c := b.byte(); {
	case c&0xc0 == firstRecordID && m.defined>>(c-firstRecordID)&1 != 0:
		m.record(p, m.records[c-firstRecordID])
	case c < 0x80 || c >= 0xe0:
		b.integer(p, Int, signed(uint64(c), 1))
	case c < 0x90:
		m.object(p, uint64(c&15))
	case c < 0xa0:
		m.array(p, uint64(c&15))
	case c < 0xc0:
		b.text(p, b.take(uint64(c&31)))
	case c == 0xc0:
		b.leaf(p, Null)
	case c == 0xc1:
		b.fail(b.at-1, "no MessagePack value starts with 0xc1")
	case c <= 0xc3:
		b.boolean(p, c == 0xc3)
	case c <= 0xc6:
		b.bytes(p, Bytes, b.take(m.big(1<<(c-0xc4))))
	case c <= 0xc9:
		m.extension(p, m.big(1<<(c-0xc7)), false)
	case c <= 0xcb:
		b.float(p, m.big(4<<(c-0xca)), 4<<(c-0xca))
	case c <= 0xcf:
		b.natural(p, m.big(1<<(c-0xcc)))
	case c <= 0xd3:
		b.integer(p, Int, signed(m.big(1<<(c-0xd0)), 1<<(c-0xd0)))
	case c <= 0xd8:
		m.extension(p, 1<<(c-0xd4), true)
	case c <= 0xdb:
		b.text(p, b.take(m.big(1<<(c-0xd9))))
	case c <= 0xdd:
		m.array(p, m.big(2<<(c-0xdc)))
	default:
		m.object(p, m.big(2<<(c-0xde)))
	}
}

func (m *MessagePack) array(p place, count uint64) {
	b := &m.b
	index := b.open(p, Array, "")
	for ; count > 0 && b.err == nil; count-- {
		m.value(b.here(nil))
	}
	b.close(index)
}

func (m *MessagePack) object(p place, count uint64) {
	b := &m.b
	index := b.open(p, Object, "")
	for ; count > 0 && b.err == nil; count-- {
		m.value(m.key())
	}
	b.close(index)
}

func (m *MessagePack) key() place {
	b := &m.b
	index := len(b.nodes)
	m.value(b.here(nil))
	return b.key(index)
}

// extension reads size bytes after a type. fixed says that the first byte gave the size.
func (m *MessagePack) extension(p place, size uint64, fixed bool) {
	b := &m.b
	kind, data := b.byte(), b.take(size)
	arrayFollows := b.more() && (b.data[b.at]&0xf0 == 0x90 || b.data[b.at]&0xfe == 0xdc)
	switch {
	case b.err != nil:
	case kind == extRecord && fixed && size == 1 && data[0]&0xc0 == firstRecordID && arrayFollows:
		m.define(p, data[0]-firstRecordID)
	case kind == extRecord && fixed && size == 2 && arrayFollows:
		b.fail(b.at-4, "msgpackr's records with ids of two bytes are not read")
	case kind == extNotepack && fixed && size == 1 && data[0] == 0:
		b.leaf(p, Null).Type = "undefined"
	case kind == extNotepack && fixed && size == 8:
		m.timestamp(p, time.UnixMilli(int64(binary.BigEndian.Uint64(data))))
	case kind == extTimestamp && size == 4:
		m.timestamp(p, time.Unix(int64(binary.BigEndian.Uint32(data)), 0))
	case kind == extTimestamp && size == 8:
		both := binary.BigEndian.Uint64(data)
		m.timestamp(p, time.Unix(int64(both%(1<<34)), int64(both>>34)))
	case kind == extTimestamp && size == 12:
		m.timestamp(p, time.Unix(int64(binary.BigEndian.Uint64(data[4:])), int64(binary.BigEndian.Uint32(data))))
	default:
		b.bytes(p, Bytes, data).Type = extensionNames[kind]
	}
}

func (m *MessagePack) timestamp(p place, t time.Time) {
	b := &m.b
	from := len(b.made)
	b.made = t.UTC().AppendFormat(b.made, time.RFC3339Nano)
	b.bytes(p, Text, b.made[from:]).Type = "timestamp"
}

// define reads an array of keys, and then the first record that has them.
func (m *MessagePack) define(p place, id byte) {
	b := &m.b
	index, from := len(b.nodes), len(m.keys)
	m.value(b.here(nil))
	for i := index + 1; i < len(b.nodes) && b.err == nil; i = b.nodes[i].Next {
		if len(m.keys) == maxNodes {
			b.fail(p.start, "records have more keys than the limit of %d", maxNodes)
		}
		name := len(b.made)
		b.spell(i)
		m.keys = append(m.keys, b.made[name:])
	}
	b.nodes = b.nodes[:index]
	m.records[id] = m.keys[from:]
	m.defined |= 1 << id
	m.record(p, m.records[id])
}

func (m *MessagePack) record(p place, keys [][]byte) {
	b := &m.b
	index := b.open(p, Object, "")
	for i := 0; i < len(keys) && b.err == nil; i++ {
		m.value(b.here(keys[i]))
	}
	b.close(index)
}
