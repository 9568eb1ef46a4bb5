package replication

import (
	"cmp"
	"errors"
	"slices"

	"bitlens/codec/schema"
	"bitlens/scenes"
)

// previewSeconds is how far Inspect carries on a velocity that was changed.
const previewSeconds = 0.5

// Inspect decodes data into p in place of one packet of the latest tick, and
// changes nothing in the run. The entity of p.Entries[i] is entities[i], or -1.
// The State landed is what a receiver that got every packet would then draw; if
// the schema has velocities and no positions, an entity whose velocity differs
// from the original's is carried on for half a second. On a decode error, the
// results are filled as far as it got.
func (r *Run) Inspect(packet int, data []byte, p *schema.Packet) (entities []int, landed *scenes.State, err error) {
	if packet < 0 || packet >= len(r.tick.Packets) {
		return nil, nil, errors.New("the latest tick has no such packet")
	}
	b, sent := r.binding, &r.sent
	err = r.schema.Decode(p, data)
	if r.packer.relative {
		err = cmp.Or(err, r.packer.history.Clone().Resolve(p))
	}
	entities = extend(nil, len(p.Entries), -1)
	var updates []update
	for place, rec := range b.appendRecords(nil, p) {
		if e := r.entity(rec, sent.deliveries[packet].first+place); e >= 0 {
			rec.mark(entities, e)
			updates = b.appendUpdates(updates, p, rec, e, sent.life[e])
		}
	}
	replayed := b.newReceiver(r.info.Entities)
	all := indices(r.info.Entities)
	b.copyCarried(replayed.state, r.ideal.state, all)
	b.copyCarried(replayed.state, sent.before, sent.active)
	for i, d := range sent.deliveries {
		if i == packet {
			d.updates = updates
		}
		replayed.apply(d.updates, int64(d.seq))
	}
	b.complete(replayed.state, r.tick.Truth, all)
	if b.integrates {
		r.preview(replayed.state)
	}
	return entities, replayed.state, err
}

// WatchPackets has each called with every packet that is sent from now on, as a
// receiver that loses nothing decodes it. The entity of p.Entries[i] is
// entities[i], or -1. Both are reused.
func (r *Run) WatchPackets(each func(p *schema.Packet, entities []int)) {
	var entities []int
	r.watch = func(p *packer) {
		entities = extend(entities[:0], len(p.decoded.Entries), -1)
		for i, rec := range p.records {
			rec.mark(entities, p.batch[i])
		}
		each(&p.decoded, entities)
	}
}

// entity returns whose record this is, by its id or else its place, or -1.
func (r *Run) entity(rec record, place int) int {
	switch {
	case rec.id != nil:
		return r.packer.roster.ids.entity(rec.id.Code, r.info.Entities)
	case r.binding.id != nil || place >= r.info.Entities:
		return -1
	}
	return place
}

func (r *Run) preview(landed *scenes.State) {
	original, axes := r.ideal.state, r.binding.axes
	for e := range landed.Live {
		r.binding.place(landed, original, e)
		if slices.ContainsFunc(axes, func(a scenes.Column) bool { return landed.Columns[scenes.VX+a][e] != original.Columns[scenes.VX+a][e] }) {
			for _, axis := range axes {
				landed.Columns[axis][e] += landed.Columns[scenes.VX+axis][e] * previewSeconds
			}
		}
	}
}
