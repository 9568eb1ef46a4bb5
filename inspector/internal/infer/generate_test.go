package infer

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"bitlens/codec"
	"bitlens/scenes"
)

// This file makes up protocols and matches from a seed. It shares no code with the search.

type body struct {
	id, kind, flags, animation uint64
	at, velocity, target       [3]float64
	health, speed, phase       float64
	restUntil, born, dies      int
	moved                      bool
	sent                       map[string]uint64
}

type wireField struct {
	name string
	bits int
	code func(b *body) uint64
	// maskBit is -1 for a field that is always sent.
	maskBit int
}

type family int

const (
	fixedWidth family = iota
	tagged
	masked
)

// A protocol is a made-up layout, and how its game behaves.
type protocol struct {
	*rand.Rand
	order          codec.Order
	header, record []wireField
	tagBits        int
	padTo, trailer int
	axes           int
	world, step    float64 // the size of the world, and the worst step of a position
	low            float64
	about          string

	aligned, shuffles, sendsAll, turnover, masked bool
	loss, rate, jitter, pace                      float64
	style                                         int

	tick, count int
	time        float64
}

func (p *protocol) between(lo, hi int) int  { return lo + p.IntN(hi-lo+1) }
func (p *protocol) chance(percent int) bool { return p.IntN(100) < percent }

// width is rounded up to a language's integer in a protocol of whole bytes.
func (p *protocol) width(lo, hi int) int {
	n := p.between(lo, hi)
	for _, word := range []int{8, 16, 32} {
		if p.aligned && n <= word {
			return word
		}
	}
	return n
}

func newProtocol(seed uint64, f family) *protocol {
	p := &protocol{Rand: rand.New(rand.NewPCG(seed, uint64(f))), padTo: 8, axes: 2, masked: f == masked}
	p.order, p.aligned = []codec.Order{codec.LSB, codec.MSB}[p.IntN(2)], p.chance(25)
	p.shuffles, p.sendsAll, p.turnover = p.chance(20) && !p.masked, p.chance(80), p.chance(75)
	p.loss, p.rate, p.jitter = []float64{0, 0, 0.05, 0.1}[p.IntN(4)], []float64{10, 20, 30, 60}[p.IntN(4)], []float64{0, 0.002, 0.005}[p.IntN(3)]
	p.world, p.style = []float64{20, 100, 1000, 4096, 50000}[p.IntN(5)], p.IntN(5)
	p.low, p.pace = []float64{0, -0.5, -0.5, -0.25}[p.IntN(4)]*p.world, 0.0007*math.Pow(20, p.Float64())
	if p.chance(35) {
		p.axes = 3
	}
	if f == fixedWidth && p.chance(5) {
		p.trailer = 16 << p.IntN(2)
	} else if f == fixedWidth && p.chance(5) {
		p.padTo = 32
	}
	if f == tagged {
		p.tagBits = p.width(2, 4)
	}
	p.makeHeader()
	p.makeRecord()
	p.about += fmt.Sprintf(" style %d pace %.4f shuffles %v sendsAll %v turnover %v trailer %d pad %d", p.style, p.pace, p.shuffles, p.sendsAll, p.turnover, p.trailer, p.padTo)
	return p
}

func (p *protocol) makeHeader() {
	add := func(percent int, name string, bits int, code func() uint64) {
		if p.chance(percent) {
			p.header = append(p.header, wireField{name, bits, func(*body) uint64 { return code() }, -1})
		}
	}
	magic, seq, tick, stride, ack := p.Uint64(), p.Uint64N(3)*p.Uint64N(1<<20), p.Uint64N(1<<20), p.Uint64N(4)+2, p.Uint64N(1<<16)
	add(35, "magic", p.width(8, 32), func() uint64 { return magic })
	add(85, "seq", p.width(8, 16), func() uint64 { return seq + uint64(p.tick) })
	add(35, "tick", p.width(12, 32), func() uint64 { return tick + stride*uint64(p.tick) })
	add(20, "milliseconds", p.width(16, 32), func() uint64 { return tick + uint64(1000*p.time) })
	add(25, "ack", p.width(10, 16), func() uint64 { ack += p.Uint64N(3); return ack })
	p.Shuffle(len(p.header), func(i, j int) { p.header[i], p.header[j] = p.header[j], p.header[i] })
	add(65, "count", p.width(6, 10), func() uint64 { return uint64(p.count) })
}

// number returns a coder of values between two bounds, its width and its step.
func (p *protocol) number(kind int, lo, hi float64, bits int) (code func(v float64) uint64, width int, step float64) {
	reach := max(-lo, hi)
	switch kind {
	case 0:
		return func(v float64) uint64 { return uint64(math.Float32bits(float32(v))) }, 32, reach / (1 << 16)
	case 1:
		return func(v float64) uint64 { c, _ := codec.Float{Bits: 16}.Encode(v); return c }, 16, reach / (1 << 10)
	case 2, 3:
		step = reach / float64(int(1)<<(bits-1)-1) * (1 + p.Float64())
		return func(v float64) uint64 { return uint64(int64(math.Round(v / step))) }, bits, step
	}
	step = (hi - lo) / float64(int(1)<<bits-1)
	return func(v float64) uint64 { return uint64(math.Round((min(hi, max(lo, v)) - lo) / step)) }, bits, step
}

func (p *protocol) makeRecord() {
	var groups [][]wireField
	add := func(percent int, fields ...wireField) {
		if p.chance(percent) {
			groups = append(groups, fields)
		}
	}
	kind := []int{0, 0, 0, 0, 1, 2, 2, 2, 2, 2, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4}[p.IntN(20)]
	var position, velocity []wireField
	place, bits, step := p.number(kind, p.low, p.low+p.world, p.width(9, 22))
	fastest := 3 * p.pace * p.world * p.rate
	speed, speedBits, _ := p.number([]int{kind, 2, 4}[p.IntN(3)], -fastest, fastest, p.width(7, 14))
	for axis := range p.axes {
		name := "xyz"[axis : axis+1]
		position = append(position, wireField{name, bits, func(b *body) uint64 { return place(b.at[axis]) }, -1})
		velocity = append(velocity, wireField{"v" + name, speedBits, func(b *body) uint64 { return speed(b.velocity[axis] * p.rate) }, -1})
	}
	if p.step = step; p.chance(15) && !p.masked {
		for axis := range position {
			add(100, position[axis], velocity[axis])
		}
		groups = [][]wireField{slices.Concat(groups...)}
	} else {
		add(100, position...)
		add(40, velocity...)
	}
	turn := p.width(6, 16)
	add(50, wireField{"heading", turn, func(b *body) uint64 {
		return uint64(int64(math.Round(math.Atan2(b.target[1], b.target[0]) / 2 / math.Pi * float64(int(1)<<turn))))
	}, -1})
	add(50, wireField{"health", p.width(7, 10), func(b *body) uint64 { return uint64(b.health) }, -1})
	add(35, wireField{"flags", p.width(2, 6), func(b *body) uint64 { return b.flags }, -1})
	add(25, wireField{"animation", p.width(3, 5), func(b *body) uint64 { return b.animation }, -1})
	add(15, wireField{"type", p.width(2, 4), func(b *body) uint64 { return b.kind }, -1})
	id := wireField{"id", p.width(7, 18), func(b *body) uint64 { return b.id }, -1}
	if p.chance(30) {
		p.Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	}
	switch {
	case p.masked:
		p.record = p.behindMask(id, groups)
	case p.chance(60):
		p.record = slices.Concat(slices.Insert(groups, 0, []wireField{id})...)
	default:
		p.record = slices.Concat(slices.Insert(groups, p.IntN(len(groups)+1), []wireField{id})...)
	}
	for _, f := range slices.Concat(p.header, p.record) {
		p.about += fmt.Sprintf(" %s:%d", f.name, f.bits)
		if f.maskBit >= 0 {
			p.about += fmt.Sprint("@", f.maskBit)
		}
	}
	p.about = fmt.Sprint([]string{"lsb", "msb"}[p.order], p.about, " coding ", kind)
}

// behindMask gives each field a bit, or each vector one.
func (p *protocol) behindMask(id wireField, groups [][]wireField) (record []wireField) {
	bit, apart := 0, p.chance(60)
	for _, group := range groups {
		for i, f := range group {
			f.maskBit = bit
			if record = append(record, f); apart || i == len(group)-1 {
				bit++
			}
		}
	}
	prefix := []wireField{id, {"mask", p.width(bit, bit), nil, -1}}
	if p.chance(25) {
		slices.Reverse(prefix)
	}
	return append(prefix, record...)
}

func (p *protocol) newBody(id uint64, born, ticks int) *body {
	b := &body{id: id, kind: p.Uint64N(4), health: 100, born: born, dies: ticks, phase: 7 * p.Float64(), sent: map[string]uint64{}}
	b.speed = p.pace * p.world * (0.4 + 1.2*p.Float64())
	for axis := range p.axes {
		b.at[axis] = p.low + p.world*(0.05+0.9*p.Float64())
	}
	if b.target = [3]float64{math.Cos(b.phase), math.Sin(b.phase)}; p.turnover && p.chance(40) {
		b.dies = born + p.between(60, ticks)
	}
	return b
}

// move takes one tick. The styles wander, circle, run straight, dash between rests, and dodge.
func (p *protocol) move(b *body) {
	turn := []float64{0.06 * p.NormFloat64(), 0.02 + 0.01*math.Sin(b.phase), 0, 0, 0}[p.style]
	if p.style == 4 && p.chance(6) || p.style == 3 && p.tick == b.restUntil {
		turn = 7 * p.Float64()
	}
	if p.IntN([]int{300, 2000, 2000, 40, 100}[p.style]) == 0 {
		b.restUntil = p.tick + p.between(10, 90)
	}
	sin, cos := math.Sincos(turn)
	if b.moved = p.tick >= b.restUntil; b.moved {
		b.target[0], b.target[1] = b.target[0]*cos-b.target[1]*sin, b.target[0]*sin+b.target[1]*cos
		b.target[2] = 0.3 * math.Sin(b.phase+float64(p.tick)/25)
	}
	for axis := range p.axes {
		if b.velocity[axis] = 0; b.moved {
			if next := b.at[axis] + b.target[axis]*b.speed; next < p.low || next > p.low+p.world {
				b.target[axis] = -b.target[axis]
			}
			b.velocity[axis] = b.target[axis] * b.speed
			b.at[axis] += b.velocity[axis]
		}
	}
	switch p.IntN(50) {
	case 0:
		if b.health -= float64(p.between(1, 25)); b.health <= 0 {
			b.health = 100
		}
	case 1:
		b.flags ^= 1 << p.IntN(6)
	case 2:
		b.animation = p.Uint64N(7)
	}
}

// A session is a capture of a protocol, with its answers.
type session struct {
	*protocol
	packets []Packet
	// states has, for each packet that is a snapshot, its entities in wire order.
	states [][]body
	log    scenes.Source
}

func play(t testing.TB, seed uint64, f family, ticks int) *session {
	t.Helper()
	p := newProtocol(seed, f)
	s := &session{protocol: p}
	bodies := p.population(ticks)
	var log scenes.Recording
	clock := 1000 * p.Float64()
	for p.tick = range ticks {
		p.time = float64(p.tick)/p.rate + p.jitter*p.Float64()
		var listed []*body
		for _, b := range bodies {
			if b.born <= p.tick && p.tick < b.dies {
				if p.move(b); b.moved || p.sendsAll || p.tick == b.born {
					listed = append(listed, b)
				}
				for axis := range p.axes {
					log.Add(clock+float64(p.tick)/p.rate, strconv.FormatUint(b.id, 10), "xyz"[axis:axis+1], b.at[axis])
				}
			}
		}
		if p.shuffles {
			p.Shuffle(len(listed), func(i, j int) { listed[i], listed[j] = listed[j], listed[i] })
		}
		if data := p.snapshot(listed); p.Float64() >= p.loss && p.tick >= 20 && len(data) > 0 {
			state := []body{}
			for _, b := range listed {
				state = append(state, *b)
			}
			s.packets, s.states = append(s.packets, Packet{data, p.time, true}), append(s.states, state)
		}
		if p.tagBits > 0 && p.chance(30) {
			s.packets, s.states = append(s.packets, Packet{p.otherMessage(), p.time, true}), append(s.states, nil)
		}
	}
	var err error
	if s.log, err = log.Source(); err != nil {
		t.Fatal(err)
	}
	return s
}

func (p *protocol) population(ticks int) (bodies []*body) {
	bits := p.record[slices.IndexFunc(p.record, func(f wireField) bool { return f.name == "id" })].bits
	n, dense, used := p.between(3, 30), p.chance(55), map[uint64]bool{}
	first := p.Uint64N(2) * p.Uint64N(1<<bits-64)
	for i := 0; i < n || p.turnover && i < n+n/3+1; i++ {
		id, born := first+uint64(i), 0
		for !dense {
			if id = p.Uint64N(1 << bits); !used[id] {
				break
			}
		}
		if used[id] = true; i >= n {
			born = p.IntN(ticks)
		}
		bodies = append(bodies, p.newBody(id, born, ticks))
	}
	p.about += fmt.Sprintf(" entities %d dense %v", n, dense)
	return bodies
}

func (p *protocol) snapshot(listed []*body) []byte {
	w := codec.NewWriter(p.order)
	w.Uint(1&ones(p.tagBits), p.tagBits)
	p.count = len(listed)
	for _, f := range p.header {
		w.Uint(f.code(nil)&ones(f.bits), f.bits)
	}
	for _, b := range listed {
		var mask uint64
		for _, f := range p.record {
			if f.maskBit >= 0 {
				if was, ok := b.sent[f.name]; !ok || was != f.code(b)&ones(f.bits) {
					mask |= 1 << f.maskBit
				}
			}
		}
		for _, f := range p.record {
			if f.name == "mask" {
				w.Uint(mask, f.bits)
			} else if f.maskBit < 0 || mask>>f.maskBit&1 != 0 {
				b.sent[f.name] = f.code(b) & ones(f.bits)
				w.Uint(b.sent[f.name], f.bits)
			}
		}
	}
	data := slices.Clone(w.Bytes())
	for 8*len(data)%p.padTo != 0 {
		data = append(data, 0)
	}
	for range p.trailer / 8 {
		data = append(data, byte(p.Uint32()))
	}
	return data
}

// otherMessage is a ping, an event or a line of chat.
func (p *protocol) otherMessage() []byte {
	w := codec.NewWriter(p.order)
	kind := []uint64{0, 0, 0, 2, 2, 3}[p.IntN(6)]
	switch w.Uint(kind, p.tagBits); kind {
	case 0:
		w.Uint(uint64(1000*p.time), 32)
	case 2:
		w.Uint(p.Uint64N(5), 8)
		w.Uint(p.Uint64N(300), 16)
		w.Uint(uint64(p.tick), 16)
	default:
		for range p.between(2, 40) {
			w.Uint('a'+p.Uint64N(26), 8)
		}
	}
	return slices.Clone(w.Bytes())
}
