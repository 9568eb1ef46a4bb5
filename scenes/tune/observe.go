package tune

import (
	"fmt"
	"math/rand/v2"

	"bitlens/codec/schema"
	"bitlens/scenes/replication"
)

const (
	// maxObservations is how many of a field's codes its table is trained on.
	maxObservations = 1 << 13
	// The run is cut into stretches of a second, or into minStretches, and
	// training is kept from the last of every heldOutEvery.
	minStretches = 16
	heldOutEvery = 4
)

// heldOut tells whether training is kept from a moment of a run.
func heldOut(time float64, run *replication.Report) bool {
	return int(time/min(1, run.Seconds/minStretches))%heldOutEvery == heldOutEvery-1
}

// An observer keeps a fair sample of the codes that each field of a run sends.
type observer struct {
	schema *schema.Schema
	fields []observed // by Field.Index
	random *rand.Rand
	tables map[string]table
}

type observed struct {
	sample   []observation
	count    int
	previous uint64 // in this packet
}

// observe runs some edits of the given schema.
func (t *tuner) observe(edits []schema.Edit) (*observer, error) {
	s, err := t.given.Apply(edits...)
	if err != nil {
		return nil, err
	}
	o := &observer{schema: s, fields: make([]observed, len(s.Fields)), random: rand.New(rand.NewPCG(1, 1)), tables: map[string]table{}}
	_, err = t.play(s, func(run *replication.Run) func() {
		run.WatchPackets(func(p *schema.Packet, _ []int) {
			if !heldOut(run.Tick().Time, t.start.report) {
				o.packet(p, run.Schema())
			}
		})
		o.schema = run.Schema()
		return func() {}
	})
	if err != nil {
		return nil, err
	}
	return o, nil
}

func (o *observer) packet(p *schema.Packet, s *schema.Schema) {
	for i, f := range s.Fields {
		o.fields[i].previous = f.Top
	}
	for i := range p.Entries {
		e := &p.Entries[i]
		if e.Kind != schema.Value || !takesClasses(e.Field) {
			continue
		}
		seen := &o.fields[e.Field.Index]
		if seen.count++; len(seen.sample) < maxObservations {
			seen.sample = append(seen.sample, observationOf(p, i, seen.previous))
		} else if at := o.random.IntN(seen.count); at < maxObservations {
			seen.sample[at] = observationOf(p, i, seen.previous)
		}
		seen.previous = e.Code
	}
}

func observationOf(p *schema.Packet, entry int, previous uint64) (o observation) {
	e := &p.Entries[entry]
	o.numbers[schema.NoBase], o.usable[schema.NoBase] = int64(e.Code), true
	add := func(base schema.Base, code uint64) {
		var differences [3]int64
		differences, o.usable[base] = e.Field.Differences(e.Code, code)
		for _, d := range differences {
			if width(d) > width(o.numbers[base]) {
				o.numbers[base] = d
			}
		}
	}
	add(schema.BasePrevious, previous)
	if c := p.Classed(entry); c != nil {
		for base := schema.BaseBaseline; base <= schema.BasePrediction; base++ {
			if code, known := c.Base(base); known {
				add(base, code)
			}
		}
	}
	return o
}

// takesClasses tells whether the schema allows a field classes.
func takesClasses(f *schema.Field) bool {
	return (f.Shape == schema.Number && f.Bits <= 32 || f.Shape == schema.Rotation && f.Quaternion.Bits <= 16) && f.Const == nil && f.List() == nil && f.Takes("classes")
}

// table returns the classes of a field, and whether they are cheaper than its plain codes.
func (o *observer) table(name string, bases ...schema.Base) (fitted table, pays bool) {
	f, err := o.schema.Find(name)
	if err != nil || !takesClasses(f) {
		return table{}, false
	}
	seen, key := o.fields[f.Index].sample, fmt.Sprintf("%s %d", name, bases)
	if _, known := o.tables[key]; !known {
		o.tables[key] = train(f, seen, bases...)
	}
	return o.tables[key], o.tables[key].bits < float64(len(seen)*f.Bits)
}
