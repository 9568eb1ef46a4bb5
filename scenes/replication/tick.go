package replication

import (
	"errors"
	"slices"

	"bitlens/codec/schema"
)

// This file sends a tick's packets and delivers those that are due.

// A sentTick is what Inspect needs to play the latest tick again.
type sentTick struct {
	before     *receiver // the ideal receiver's values, less its stamps
	life       []int32
	bytes      []byte
	updates    []update
	deliveries []delivery
}

var errNoRecords = errors.New("an `if` or a `switch` leaves the motion out of the packet; give the fields that it reads a `sample:` that lets it in")

func (r *Run) send() error {
	r.beginTick()
	p := r.packer
	p.choose(r.tick.Truth, r.ideal.state, r.clock.keyframes.fires(r.now))
	if len(p.pending) == 0 && p.needsOne {
		return nil
	}
	for rest, first := p.pending, 0; first < r.info.Entities; {
		data, n, err := p.pack(rest)
		if err != nil {
			return err
		}
		if len(p.records) != n {
			return errNoRecords
		}
		last := r.info.Entities
		if rest = rest[n:]; len(rest) > 0 {
			last = rest[0]
		}
		r.launch(data, first, last)
		first = last
	}
	return nil
}

func (r *Run) beginTick() {
	t, sent := &r.tick, &r.sent
	t.Index, t.Frame, t.Time, t.Packets = t.Index+1, r.frame, r.now, t.Packets[:0]
	copy(t.Truth.Live, r.truth.Live)
	copy(t.Truth.Jumped, r.truth.Jumped)
	for c, values := range r.truth.Columns {
		copy(t.Truth.Columns[c], values)
	}
	r.binding.copyCarried(sent.before.state, r.ideal.state)
	copy(sent.before.life, r.ideal.life)
	copy(sent.life, r.lives.count)
	sent.bytes, sent.updates, sent.deliveries = sent.bytes[:0], sent.updates[:0], sent.deliveries[:0]
}

// launch sends the packet that the packer has just made.
func (r *Run) launch(data []byte, first, last int) {
	p, sent, f := r.packer, &r.sent, r.network.newFlight()
	f.seq, f.sent, f.first, f.last = p.seq, r.now, first, last
	f.due, f.lost = r.network.down.cross(r.now)
	f.data, f.lives = append(f.data[:0], data...), append(f.lives[:0], r.lives.count[first:last]...)
	f.updates, f.cells = r.read(f.updates[:0], &p.decoded, p.records, f), f.cells[:0]
	for i, rec := range p.records {
		f.cells = p.note(f.cells, &p.decoded, rec, p.batch[i], f.lost)
	}
	r.ideal.apply(f.updates, int64(f.seq))
	r.meter.countBits(&p.decoded)
	r.network.launch(f)
	p.seq++

	kept := f.delivery
	sent.updates, kept.updates = keep(sent.updates, f.updates)
	sent.bytes, data = keep(sent.bytes, data)
	sent.deliveries = append(sent.deliveries, kept)
	r.tick.Packets = append(r.tick.Packets, Datagram{Seq: f.seq, Data: data, Lost: f.lost, Arrival: f.due})
}

// keep appends items to a store, and returns the store and their copy in it.
func keep[T any](store, items []T) (grown, kept []T) {
	store = append(store, items...)
	return store, slices.Clip(store[len(store)-len(items):])
}

// read appends the updates of a flight's decoded packet.
func (r *Run) read(updates []update, p *schema.Packet, records []record, f *flight) []update {
	for place, rec := range records {
		if e := r.entity(rec, f.first+place); e >= f.first && e < f.last {
			updates = r.binding.appendUpdates(updates, p, rec, e, f.lives[e-f.first])
		}
	}
	return updates
}

// entity returns whose record this is, by its id or else its place, or -1.
func (r *Run) entity(rec record, place int) int {
	switch {
	case rec.id != nil:
		return r.packer.ids.entity(rec.id.Code, r.info.Entities)
	case r.binding.id != nil || place >= r.info.Entities:
		return -1
	}
	return place
}

// deliver hands over the datagrams and acknowledgements that are due.
func (r *Run) deliver() {
	for f := r.network.landed(r.now); f != nil; f = r.network.landed(r.now) {
		if f.returning {
			r.packer.acknowledge(f.seq, f.cells)
		} else if r.receive(f) && (r.packer.relative || r.settings.Baseline == Acked) {
			if f.due, f.lost = r.network.up.cross(f.due); !f.lost {
				f.returning = true
				r.network.launch(f)
				continue
			}
		}
		r.network.retire(f)
	}
}

// receive tells whether the player got all that a datagram carries.
func (r *Run) receive(f *flight) (whole bool) {
	if r.lossless != nil {
		r.lossless.receive(&f.delivery)
	}
	if f.lost {
		return false
	}
	// The bytes were decoded when they were sent. Only differences can read
	// otherwise here, and only if packets go missing or out of order.
	if link := r.settings.Link; !r.packer.relative || link.Loss == 0 && link.Jitter == 0 {
		r.player.receive(&f.delivery)
		return true
	}
	if r.schema.Decode(&r.packet, f.data) != nil || r.history.Resolve(&r.packet) != nil {
		return false
	}
	r.records = r.binding.appendRecords(r.records[:0], &r.packet)
	r.updates = r.read(r.updates[:0], &r.packet, r.records, f)
	own := f.delivery
	own.updates = r.updates
	r.player.receive(&own)
	return len(own.updates) == len(f.updates)
}
