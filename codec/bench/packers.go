package main

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"

	"github.com/flanglet/kanzi-go/v2/bitstream"
	"github.com/icza/bitio"

	"bitlens/assets"
	"bitlens/codec"
	"bitlens/codec/schema"
)

// A record is one entity of the snapshot preset.
type record struct {
	id           uint8
	x, y, vx, vy float64
}

// Every packer quantizes with these, so that they differ only in moving bits.
var (
	position = codec.Quantize(-1000, 1000, 12)
	velocity = codec.Quantize(-20, 20, 10)
)

func randomize(records []record, rng *rand.Rand) {
	around := func(limit float64) float64 { return (2*rng.Float64() - 1) * limit }
	for i := range records {
		records[i] = record{uint8(i), around(1000), around(1000), around(20), around(20)}
	}
}

// A packer writes records as a packet, which is valid until its next write,
// and reads them back. Each reuses all that its library lets it.
type packer interface {
	write(records []record) ([]byte, error)
	read(records []record, data []byte) error
}

type codecPacker struct {
	order codec.Order
	w     codec.Writer
	r     codec.Reader
}

func (p *codecPacker) write(records []record) ([]byte, error) {
	w := &p.w
	w.Reset(p.order)
	for i := range records {
		e := &records[i]
		x, _ := position.Encode(e.x)
		y, _ := position.Encode(e.y)
		vx, _ := velocity.Encode(e.vx)
		vy, _ := velocity.Encode(e.vy)
		w.Uint(uint64(e.id), 8)
		w.Uint(x, 12)
		w.Uint(y, 12)
		w.Uint(vx, 10)
		w.Uint(vy, 10)
	}
	return w.Bytes(), w.Err()
}

func (p *codecPacker) read(records []record, data []byte) error {
	r := &p.r
	r.Reset(data, p.order)
	for i := range records {
		e := &records[i]
		e.id = uint8(r.Uint(8))
		e.x, e.y = position.Decode(r.Uint(12)), position.Decode(r.Uint(12))
		e.vx, e.vy = velocity.Decode(r.Uint(10)), velocity.Decode(r.Uint(10))
	}
	return r.Err()
}

// loadSnapshot loads the snapshot preset, with the high bit first.
func loadSnapshot() (*schema.Schema, error) {
	text, _ := assets.Preset("snapshot")
	s, err := schema.Parse("snapshot", text)
	if err != nil {
		return nil, err
	}
	return s.Apply(schema.Edit{Path: "bit_order", Value: "msb"})
}

// A rowsPacker takes only the values through a loaded schema.
type rowsPacker struct {
	rows   *schema.Rows
	values []float64
}

func (p *rowsPacker) write(records []record) ([]byte, error) {
	values := p.values[:0]
	for i := range records {
		e := &records[i]
		values = append(values, float64(e.id), e.x, e.y, e.vx, e.vy)
	}
	p.values = values
	data, _, err := p.rows.Encode(values)
	return data, err
}

func (p *rowsPacker) read(records []record, data []byte) error {
	values, err := p.rows.Decode(p.values[:0], data)
	if err != nil {
		return err
	}
	for i := range records {
		e, v := &records[i], values[5*i:5*i+5]
		e.id, e.x, e.y, e.vx, e.vy = uint8(v[0]), v[1], v[2], v[3], v[4]
	}
	return nil
}

// A packetPacker builds, and gets back, the tree with every field's bits.
type packetPacker struct {
	schema         *schema.Schema
	sent, received schema.Packet
}

func (p *packetPacker) write(records []record) ([]byte, error) {
	entities, packet := p.schema.Root.Fields[0], &p.sent
	id, x, y, vx, vy := entities.Fields[0], entities.Fields[1], entities.Fields[2], entities.Fields[3], entities.Fields[4]
	packet.Reset()
	packet.BeginList(entities)
	for i := range records {
		e := &records[i]
		packet.Begin(entities)
		packet.AddCode(id, uint64(e.id))
		packet.Add(x, e.x)
		packet.Add(y, e.y)
		packet.Add(vx, e.vx)
		packet.Add(vy, e.vy)
		packet.End()
	}
	packet.End()
	return p.schema.Encode(packet, nil)
}

func (p *packetPacker) read(records []record, data []byte) error {
	if err := p.schema.Decode(&p.received, data); err != nil {
		return err
	}
	entries := p.received.Entries
	for i, at := 0, 1; i < len(records); i, at = i+1, entries[at].End {
		e, values := &records[i], entries[at+1:at+6]
		e.id = uint8(values[0].Code)
		e.x, e.y, e.vx, e.vy = values[1].Number, values[2].Number, values[3].Number, values[4].Number
	}
	return nil
}

// A bitioPacker keeps one Writer and one Reader, and aligns them between packets.
type bitioPacker struct {
	out bytes.Buffer
	in  bytes.Reader
	w   *bitio.Writer
	r   *bitio.Reader
}

func newBitioPacker() *bitioPacker {
	p := &bitioPacker{}
	p.w, p.r = bitio.NewWriter(&p.out), bitio.NewReader(&p.in)
	return p
}

func (p *bitioPacker) write(records []record) ([]byte, error) {
	w := p.w
	p.out.Reset()
	for i := range records {
		e := &records[i]
		x, _ := position.Encode(e.x)
		y, _ := position.Encode(e.y)
		vx, _ := velocity.Encode(e.vx)
		vy, _ := velocity.Encode(e.vy)
		w.TryWriteBits(uint64(e.id), 8)
		w.TryWriteBits(x, 12)
		w.TryWriteBits(y, 12)
		w.TryWriteBits(vx, 10)
		w.TryWriteBits(vy, 10)
	}
	w.TryAlign()
	return p.out.Bytes(), w.TryError
}

func (p *bitioPacker) read(records []record, data []byte) error {
	r := p.r
	p.in.Reset(data)
	for i := range records {
		e := &records[i]
		e.id = uint8(r.TryReadBits(8))
		e.x, e.y = position.Decode(r.TryReadBits(12)), position.Decode(r.TryReadBits(12))
		e.vx, e.vy = velocity.Decode(r.TryReadBits(10)), velocity.Decode(r.TryReadBits(10))
	}
	r.Align()
	return r.TryError
}

// A kanziPacker opens its streams for each packet, with the smallest buffer
// that they take: they cannot be reset, and only closing one flushes it.
type kanziPacker struct {
	out closableBuffer
	in  bytes.Reader
}

const kanziBuffer = 1024

type closableBuffer struct{ bytes.Buffer }

func (*closableBuffer) Close() error { return nil }

func (p *kanziPacker) write(records []record) ([]byte, error) {
	p.out.Reset()
	w, err := bitstream.NewDefaultOutputBitStream(&p.out, kanziBuffer)
	if err != nil {
		return nil, err
	}
	for i := range records {
		e := &records[i]
		x, _ := position.Encode(e.x)
		y, _ := position.Encode(e.y)
		vx, _ := velocity.Encode(e.vx)
		vy, _ := velocity.Encode(e.vy)
		w.WriteBits(uint64(e.id), 8)
		w.WriteBits(x, 12)
		w.WriteBits(y, 12)
		w.WriteBits(vx, 10)
		w.WriteBits(vy, 10)
	}
	err = w.Close()
	return p.out.Bytes(), err
}

func (p *kanziPacker) read(records []record, data []byte) error {
	p.in.Reset(data)
	r, err := bitstream.NewDefaultInputBitStream(io.NopCloser(&p.in), kanziBuffer)
	if err != nil {
		return err
	}
	for i := range records {
		e := &records[i]
		e.id = uint8(r.ReadBits(8))
		e.x, e.y = position.Decode(r.ReadBits(12)), position.Decode(r.ReadBits(12))
		e.vx, e.vy = velocity.Decode(r.ReadBits(10)), velocity.Decode(r.ReadBits(10))
	}
	return r.Close()
}

// A trip sends one packet of 128 records through a packer.
type trip struct {
	packer
	sent, received [128]record
	data           []byte
	err            error
}

func newTrip(p packer) *trip {
	t := &trip{packer: p}
	randomize(t.sent[:], rand.New(rand.NewPCG(1, 2)))
	return t
}

func (t *trip) run() {
	if t.data, t.err = t.write(t.sent[:]); t.err == nil {
		t.err = t.read(t.received[:], t.data)
	}
}

// agree checks that trips which have run gave the same bytes and the same values.
func agree(trips ...*trip) error {
	for _, t := range trips {
		if t.err != nil {
			return t.err
		}
		if !bytes.Equal(t.data, trips[0].data) || t.received != trips[0].received {
			return errors.New("the packers disagree, so their times cannot be compared")
		}
	}
	return nil
}
