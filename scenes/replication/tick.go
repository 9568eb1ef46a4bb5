package replication

import (
	"errors"
	"slices"

	"bitlens/codec/schema"
	"bitlens/scenes"
)

// This file sends a tick's packets and delivers those that are due.

// A sentTick is what Inspect needs to play the latest tick again.
type sentTick struct {
	active     []int
	before     *scenes.State // the ideal receiver's values of those entities
	life       []int32
	bytes      []byte
	updates    []update
	deliveries []delivery
}

var errNoRecords = errors.New("an `if` or a `switch` leaves the motion out of the packet; give the fields that it reads a `sample:` that lets it in")

func (r *Run) send() error {
	p, keyframe := r.packer, r.clock.keyframes.fires(r.now)
	p.begin(r.now, r.lives.relevant, keyframe)
	r.beginTick()
	p.choose(r.tick.Truth, r.ideal.state, keyframe)
	if p.budget != nil {
		if err := p.fitBudget(r.tick.Truth, keyframe); err != nil {
			return err
		}
	}
	if len(p.pending) == 0 && p.needsOne {
		return nil
	}
	for rest, uncovered := p.pending, p.roster.active; ; {
		data, n, err := p.pack(rest)
		if err != nil {
			return err
		}
		if len(p.records) != n {
			return errNoRecords
		}
		if rest = rest[n:]; len(rest) == 0 {
			r.launch(data, uncovered)
			return nil
		}
		covered := slices.Index(uncovered, rest[0])
		r.launch(data, uncovered[:covered])
		uncovered = uncovered[covered:]
	}
}

func (r *Run) beginTick() {
	t, sent, active := &r.tick, &r.sent, r.packer.roster.active
	t.Index, t.Frame, t.Time, t.Packets = t.Index+1, r.frame, r.now, t.Packets[:0]
	gather(t.Truth.Live, r.truth.Live, active)
	gather(t.Truth.Jumped, r.truth.Jumped, active)
	for _, c := range r.columns {
		gather(t.Truth.Columns[c], r.truth.Columns[c], active)
	}
	r.binding.copyCarried(sent.before, r.ideal.state, active)
	gather(sent.life, r.lives.count, active)
	sent.active = append(sent.active[:0], active...)
	sent.bytes, sent.updates, sent.deliveries = sent.bytes[:0], sent.updates[:0], sent.deliveries[:0]
}

// launch sends the packet that the packer has just made, from among some entities.
func (r *Run) launch(data []byte, among []int) {
	p, sent, f := r.packer, &r.sent, r.network.newFlight()
	f.seq, f.sent, f.covers = p.seq, r.now, f.covers[:0]
	f.due, f.lost = r.network.down.cross(r.now)
	f.data, f.entities, f.lives, f.cells = append(f.data[:0], data...), append(f.entities[:0], p.batch...), f.lives[:0], f.cells[:0]
	for i, e := range p.batch {
		f.first, f.lives = p.batch[0], append(f.lives, r.lives.count[e])
		f.cells = p.note(f.cells, &p.decoded, p.records[i], e, f.lost)
	}
	if r.settings.Smoothing == Extrapolate {
		for _, e := range among {
			if !p.budget.waits(e) && (r.reckoned == nil || p.carriesLine(e)) {
				f.covers = append(f.covers, e)
			}
		}
	}
	f.updates = r.read(f.updates[:0], &p.decoded, p.records, f)
	if r.reckoned != nil {
		r.reckoned.receive(&f.delivery)
	} else {
		r.ideal.apply(f.updates, int64(f.seq))
	}
	if r.meter.countBits(&p.decoded); r.watch != nil {
		r.watch(p)
	}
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
	for i, rec := range records {
		if e := f.entities[i]; r.binding.id == nil || rec.id != nil && rec.id.Code == r.packer.roster.ids.code(e) {
			updates = r.binding.appendUpdates(updates, p, rec, e, f.lives[i])
		}
	}
	return updates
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
