package workspace

import (
	"context"
	"time"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/scenes/replication"
)

// A reading is the immutable recipe for decoding a capture's packets.
type reading struct {
	*feed
	schema *schema.Schema // may be nil
	skip   int
}

// A receiver is what one flow's earlier packets have left behind.
type receiver struct {
	history *schema.History
	replay  *replication.Replay // nil if the schema has no motion
}

func (r reading) newReceiver() receiver {
	if r.schema == nil {
		return receiver{}
	}
	return receiver{&schema.History{}, replication.NewReplay(r.schema)}
}

func (r receiver) clone() receiver {
	if r.history != nil {
		r.history = r.history.Clone()
	}
	if r.replay != nil {
		r.replay = r.replay.Clone()
	}
	return r
}

// receive decodes a payload, whose header is already skipped, into p.
func (r receiver) receive(s *schema.Schema, p *schema.Packet, data []byte, at float64) (entities []int, err error) {
	if s == nil {
		return nil, nil
	}
	err = s.Decode(p, data)
	if resolveErr := r.history.Resolve(p); err == nil {
		err = resolveErr
	}
	if r.replay != nil {
		entities = r.replay.Apply(p, at)
	}
	return entities, err
}

// A decoded is one packet on its way through a pass.
type decoded struct {
	index    int
	raw      capture.Packet
	payload  []byte // after the skipped header
	packet   schema.Packet
	entities []int
	err      error
}

// read fetches a packet and gives it to its flow's receiver.
func (r reading) read(d *decoded, index int, to receiver) bool {
	if r.store.At(index, &d.raw) != nil { // the store has been closed
		return false
	}
	d.index, d.payload = index, d.raw.Data[min(r.skip, len(d.raw.Data)):]
	d.entities, d.err = to.receive(r.schema, &d.packet, d.payload, d.time())
	return true
}

// untimedRate spaces out packets that came with no times, as pasted ones do.
const untimedRate = 20

func (d *decoded) time() float64 {
	if d.raw.Timed {
		return d.raw.Time
	}
	return float64(d.index) / untimedRate
}

// each visits every packet's index, waiting for more while the feed goes on.
// It calls rest now and then, and whenever it has caught up.
func (r reading) each(ctx context.Context, visit func(index int), rest func()) {
	for next := 0; ctx.Err() == nil; {
		ended := r.ended.Load()
		end := min(r.store.Len(), next+2048)
		for ; next < end; next++ {
			visit(next)
		}
		if rest(); next == r.store.Len() && ended {
			return
		} else if next == r.store.Len() {
			time.Sleep(30 * time.Millisecond)
		}
	}
}
