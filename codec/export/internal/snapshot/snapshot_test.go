package snapshot

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func records() []Entity {
	rng, entities := rand.New(rand.NewPCG(1, 2)), make([]Entity, 128)
	within := func(limit float64) float64 { return (2*rng.Float64() - 1) * limit }
	for i := range entities {
		entities[i] = Entity{uint8(i), within(1000), within(1000), within(20), within(20)}
	}
	return entities
}

func handCode(v, limit, steps float64) uint64 {
	if v < -limit {
		v = -limit
	} else if v > limit {
		v = limit
	}
	return uint64(int64(float64((v+limit)/(2*limit)*steps) + 0.5))
}

func handValue(code uint64, limit, steps float64) float64 {
	return float64(float64(int64(code))/steps*(2*limit)) - limit
}

// handEncode is the yardstick: this one layout, unrolled, with no checks and no calls.
func handEncode(dst []byte, entities []Entity) []byte {
	var pending uint64
	var used uint
	for i := range entities {
		e := &entities[i]
		word := uint64(e.ID) | handCode(e.X, 1000, 4095)<<8 | handCode(e.Y, 1000, 4095)<<20 |
			handCode(e.Vx, 20, 1023)<<32 | handCode(e.Vy, 20, 1023)<<42
		pending |= word << (used & 63)
		if used += 52; used >= 64 {
			dst = binary.LittleEndian.AppendUint64(dst, pending)
			used -= 64
			pending = word >> ((52 - used) & 63)
		}
	}
	return binary.LittleEndian.AppendUint64(dst, pending)[:len(dst)+int(used+7)/8]
}

// handDecode needs 8 spare bytes of capacity after data, and room in dst.
func handDecode(dst []Entity, data []byte) []Entity {
	dst, data = dst[:len(data)*8/52], data[:len(data)+8]
	for i := range dst {
		e, word := &dst[i], binary.LittleEndian.Uint64(data[i*52>>3:])>>(i*52&7)
		e.ID = uint8(word)
		e.X, e.Y = handValue(word>>8&4095, 1000, 4095), handValue(word>>20&4095, 1000, 4095)
		e.Vx, e.Vy = handValue(word>>32&1023, 20, 1023), handValue(word>>42&1023, 20, 1023)
	}
	return dst
}

// A trip writes and reads one packet, reusing its buffers.
type trip struct {
	sent, received Packet
	data           []byte
	err            error
}

func newTrip() *trip {
	return &trip{sent: Packet{records()}, received: Packet{make([]Entity, 128)}, data: make([]byte, 0, 1024)}
}

func (t *trip) exported() {
	if t.data, t.err = t.sent.Encode(t.data[:0]); t.err == nil {
		t.err = t.received.Decode(t.data)
	}
}

func (t *trip) byHand() {
	t.data = handEncode(t.data[:0], t.sent.Entities)
	t.received.Entities = handDecode(t.received.Entities, t.data)
}

func TestExportedGoMatchesAHandPackerWithoutAllocating(t *testing.T) {
	got, want := newTrip(), newTrip()
	want.byHand()
	if n := testing.AllocsPerRun(10, got.exported); n != 0 || got.err != nil {
		t.Errorf("%v allocations, error %v", n, got.err)
	}
	if !bytes.Equal(got.data, want.data) || !slices.Equal(got.received.Entities, want.received.Entities) {
		t.Errorf("wrote %x, want %x", got.data, want.data)
	}
}

// BenchmarkAgainstHand takes turns between the two and reports medians, so
// that whatever else the machine is doing falls on both alike.
func BenchmarkAgainstHand(b *testing.B) {
	const batch = 20
	var exported, byHand []float64
	t := newTrip()
	perRecord := func(run func()) float64 {
		start := time.Now()
		for range batch {
			run()
		}
		return float64(time.Since(start)) / batch / 128
	}
	for b.Loop() {
		exported, byHand = append(exported, perRecord(t.exported)), append(byHand, perRecord(t.byHand))
	}
	median := func(times []float64) float64 { slices.Sort(times); return times[len(times)/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(exported), "exported-ns/record")
	b.ReportMetric(median(byHand), "hand-ns/record")
	b.ReportMetric(median(exported)/median(byHand), "ratio")
}
