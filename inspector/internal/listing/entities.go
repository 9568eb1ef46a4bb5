package listing

import (
	"slices"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/flow"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

// An entitiesFormat prints a row of CSV for each entity that a message sets or removes.
type entitiesFormat struct {
	columns  []scenes.Column
	envelope []byte
	rows     int
	replays  map[*replication.Replay]float64 // with the time of each one's newest row
}

func newEntitiesFormat(s *schema.Schema) *entitiesFormat {
	f := &entitiesFormat{replays: map[*replication.Replay]float64{}}
	replay := replication.NewReplay(s)
	for c := range scenes.FirstExtra {
		if c <= scenes.Z || replay != nil && replay.Sends(c) {
			f.columns = append(f.columns, c)
		}
	}
	return f
}

func (f *entitiesFormat) heading() []byte {
	b := []byte("n,time,src,dst,id,")
	for _, c := range f.columns {
		b = append(append(b, c.String()...), ',')
	}
	return append(b, "removed\n"...)
}

func (f *entitiesFormat) print(out *output, p *flow.Message) {
	if p.Replay == nil || len(p.Replay.Changed()) == 0 {
		return
	}
	// A message that waited in vain for an earlier one comes after newer rows. Its
	// positions are out of date by then, and its removals take effect from there.
	newest := max(p.Time, f.replays[p.Replay])
	overtaken := p.Index > 0 && p.Time < newest-1
	if f.replays[p.Replay] = newest; overtaken {
		p.Time = newest
	}
	f.envelope = appendEnvelopeCells(f.envelope[:0], p)
	for _, entity := range p.Replay.Changed() {
		removed := p.Replay.Removed(entity)
		if overtaken && !removed {
			continue
		}
		b := append(appendID(append(out.buf, f.envelope...), p.Replay.ID(entity)), ',')
		for _, c := range f.columns {
			if v, known := p.Replay.Value(entity, c); known {
				b = appendCoordinate(b, v)
			}
			b = append(b, ',')
		}
		if b = append(b, "0\n"...); removed {
			b[len(b)-2] = '1'
		}
		out.buf, f.rows = b, f.rows+1
		out.spill()
	}
}

// appendID leaves alone a number, and a plain word such as a session's id, which may start with a hyphen.
func appendID(b []byte, id string) []byte {
	for i := range len(id) {
		if c := id[i]; c != '_' && c != '-' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z') {
			return appendText(b, id)
		}
	}
	return append(b, id...)
}

// notes says why there are no rows, or why they may mislead.
func (f *entitiesFormat) notes() (notes []string) {
	if f.rows == 0 {
		return []string{"no entities were found: each needs an id and a position. --format text shows the messages, and --map id=NAME,x=NAME,y=NAME says what they call those; id=key takes an object's key or place"}
	}
	for replay := range f.replays {
		if err := replay.Err(); err != nil {
			notes = append(notes, err.Error())
		} else if doubt := replay.Doubt(); doubt != "" {
			notes = append(notes, doubt)
		}
	}
	slices.Sort(notes)
	return notes[:min(1, len(notes))]
}
