package export

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"bitlens/codec/schema"
)

// Limits of exported replication.
const (
	maxPayload  = 1200 // bytes, where a tick is split
	maxReplicas = 1 << 16
	// maxWhole is the largest integer that a Sender or a Receiver carries, since they keep values as float64s.
	maxWhole = 1<<52 - 1
)

// replicationNames are those of the types that come with a Sender and a Receiver.
const replicationNames = " EntityState Sender Receiver Batch Bytes Candidate Cell Channel Ordered Replica SentPacket Shown Tracked Update Updates "

// A replication is what a runtime's Sender and Receiver are given. Their code
// is the same for every layout, and works on numbered channels: the fields of a
// record that a game gives values.
type replication struct {
	State    declaration // of EntityState
	Channels []channel
	// Gates holds the gate around each mask bit or presence bit. Gate 0 is the record.
	Gates, Required []int
	// Removal is the gate around the field removed, or -1 without that.
	Removal                           int
	Capacity, MaxAge, SeqBits         int
	MaxPayload, MaxReplicas           int
	NeedsOne, Texts, Components, HasW bool
	Rotation                          string // the member of EntityState, or empty
	// Signs is set if q and -q have other codes, so that the one nearer to the last sent is taken.
	Signs bool
	// IDWrap is added to a negative id to sort it by its code.
	IDMin, IDMax, IDWrap string

	// Expressions: state's id as a float64, and the rotation whose code is the float64 code.
	ID, RotationOfCode string
	// Bodies: Load takes state into the entity e, and Write the batch b into the stream w.
	// Read takes the packet p into the updates u, and Store the values v into state.
	Load, Write, Read, Store string
}

type channel struct {
	Name              string
	Gate, Axis        int
	Threshold, Period string
	Always, Moves     bool
}

// A replicator writes the functions that are particular to a layout.
type replicator struct {
	*function
	plan  *plan
	state map[*member]*member // each field's member of EntityState
}

func (g *generator) replicate() (*replication, error) {
	p, err := newPlan(g.model)
	if err != nil {
		return nil, err
	}
	r := &replication{
		Required: p.required, Removal: -1, Capacity: math.MaxInt32, MaxAge: p.maxAge, MaxPayload: maxPayload, MaxReplicas: maxReplicas,
		IDMin: float(max(p.id.bounds.lo, -maxWhole)), IDMax: float(min(p.id.bounds.hi, maxWhole)), IDWrap: "0",
	}
	if p.id.Coding.(schema.Integer).Signed {
		r.IDWrap = float(1 << 53)
	}
	if p.removed != nil {
		r.Removal = p.gateOf(p.removed)
	}
	if p.count != nil {
		r.Capacity, r.NeedsOne = int(min(p.count.Max, math.MaxInt32)), p.count.Min > 0
	}
	if g.s.Seq != nil {
		r.SeqBits = min(g.s.Seq.Bits, 32)
	}
	for _, gate := range p.gates {
		if r.Gates = append(r.Gates, 0); gate != nil {
			r.Gates[len(r.Gates)-1] = p.number(gate.Outer)
		}
	}
	state := g.declareState(p, r)
	for _, m := range p.channels {
		r.addChannel(p, m, state[m].name)
		if m.Holds == schema.Rotations {
			r.RotationOfCode = g.decoded(m, g.spell.cast(codeType, "code"))
		}
	}
	r.ID = g.toReal(p.id, g.spell.member("state", state[p.id]))
	body := func(write func(replicator)) string {
		return g.function("w", func(f *function) {
			maps.Copy(f.locals, newNamespace("state e b u v q life"))
			write(replicator{f, p, state})
		})
	}
	r.Load, r.Read, r.Store = body(replicator.load), body(replicator.receive), body(replicator.store)
	r.Write = body(func(r replicator) { packer{newEncoder(r.function), p}.packet() })
	return r, nil
}

func (r *replication) addChannel(p *plan, m *member, name string) {
	c := channel{Name: name, Gate: p.gateOf(m), Axis: m.axis(), Threshold: float(m.Threshold), Period: float(m.Period), Always: p.always(m), Moves: m.moves()}
	switch {
	case m.Role == "heading" && m.Period == 0:
		c.Period = "360"
	case m.Holds == schema.Text:
		r.Texts, c.Threshold = true, "0"
	case c.Axis >= 0:
		r.Rotation, r.Components, r.HasW = name, c.Axis < 4, r.HasW || c.Axis >= 3
		r.Signs = r.Signs || c.Axis == 3 || m.Quaternion.Unity
	}
	r.Channels = append(r.Channels, c)
}

// Life is the number of the channel that says whether an entity exists. A
// Receiver keeps the rotation in four more, and so Width values in all.
func (r *replication) Life() int { return len(r.Channels) }

func (r *replication) Width() int { return len(r.Channels) + 1 + 4*min(1, len(r.Rotation)) }

// declareState gives EntityState a plain member for the id and for each channel, but one for a whole rotation.
func (g *generator) declareState(p *plan, r *replication) map[*member]*member {
	state, taken := map[*member]*member{}, g.memberNames("EntityState")
	var rotation *member
	for _, m := range append([]*member{p.id}, p.channels...) {
		if state[m] = rotation; m.axis() >= 0 && rotation != nil {
			continue
		}
		plain := &member{Field: &schema.Field{Holds: m.Holds}, Coding: m.Coding, size: m.size, value: &schema.Step{}}
		name, doc := choose(m == p.id, "id", m.distinctName()), describeValue(m)
		if m.axis() >= 0 {
			rotation, plain.Holds, plain.Coding = plain, schema.Rotations, nil
			name, doc = choose(m.axis() < 4, "rotation", name), choose(m.axis() < 4, "x, y, z, w of unit length", doc)
		} else if m.moves() {
			plain.Holds, plain.Coding = schema.Reals, nil
		}
		if taken[g.spell.memberName(name)] && m.parent != p.records {
			name = m.parent.Name + " " + name
		}
		state[m], plain.name = plain, taken.claim(g.spell.memberName(name))
		r.State.Members = append(r.State.Members, declaration{Doc: g.spell.doc(oneLine("From "+m.Path+": "+doc) + "."), Text: g.spell.declaration(plain)})
	}
	return state
}

func (r replicator) given(m *member) string { return r.spell.member("state", r.state[m]) }

func (r replicator) load() {
	if i := slices.IndexFunc(r.plan.channels, func(m *member) bool { return m.axis() >= 0 }); i >= 0 {
		r.do(r.call("e.turn", r.given(r.plan.channels[i])))
	}
	for i, m := range r.plan.channels {
		switch channel := strconv.Itoa(i); {
		case m.Holds == schema.Text:
			r.do(r.call("e.setText", channel, r.given(m)))
		case m.Holds == schema.Rotations:
			r.do(r.call("e.set", channel, "0", "0", r.spell.cast(realType, r.nearestCode(m, r.call("e.rotation")))))
		case m.axis() >= 0:
			r.loadNumber(m, channel, r.call("e.component", strconv.Itoa(m.axis())))
		default:
			r.loadNumber(m, channel, r.call("e.finite", r.toReal(r.state[m], r.given(m))))
		}
	}
}

// loadNumber gives a channel its true value, that value as the encoder takes it, and what that decodes as.
func (r replicator) loadNumber(m *member, channel, value string) {
	if m.Role == "heading" && m.Period == 0 && m.Min < 0 && m.Max < 360 {
		value = r.call("e.signedHeading", value, float(max(180, m.Max)))
	}
	value = r.let(m.Name, value)
	switch call := m.Call(); {
	case m.Holds != schema.Reals:
		whole := r.let(m.Name+" sent", r.call("e.whole", value, float(max(m.bounds.lo, -maxWhole)), float(min(m.bounds.hi, maxWhole))))
		r.do(r.call("e.set", channel, value, whole, whole))
	case m.Period != 0:
		r.do(r.call("e.set", channel, value, value, r.arriving(m, value)))
	default: // a step past the range, a value gets the code that any further one would
		within := r.let(m.Name+" sent", r.call("e.within", value, float(m.Min), float(m.Max), choose(call.Strict, "0", float(m.Step))))
		r.do(r.call("e.set", channel, value, within, r.arriving(m, within)))
	}
}

func (r replicator) receive() {
	if r.s.Seq != nil {
		seq := r.of(r.s.Seq)
		value, present := r.reach("p", r.root, seq)
		r.when(present, func() { r.do(r.call("u.number", r.toReal(seq, value))) })
	}
	list, present := r.reach("p", r.root, r.plan.records)
	r.when(present, func() {
		r.each(list, func(_, item string) {
			r.alias(r.plan.records.itemName(), item, func(record string) {
				id, present := r.reach(record, r.plan.records, r.plan.id)
				r.when(present, func() {
					r.do(r.call("u.begin", r.toReal(r.plan.id, id)))
					r.receiveRecord(record)
				})
			})
		})
	})
}

func (r replicator) receiveRecord(record string) {
	if r.plan.removed != nil {
		value, present := r.reach(record, r.plan.records, r.plan.removed)
		r.when(r.join("&&", present, choose(r.plan.removed.Holds == schema.Booleans, value, r.op(r.toReal(r.plan.removed, value), "!=", "0", exact))),
			func() { r.do(r.call("u.remove")) })
	}
	for i, m := range r.plan.channels {
		value, present := r.reach(record, r.plan.records, m)
		r.when(present, func() {
			switch {
			case m.Holds == schema.Text:
				r.do(r.call("u.setText", strconv.Itoa(i), value))
			case m.Holds == schema.Rotations:
				r.do(r.call("u.turn", value))
			case m.axis() >= 0:
				r.do(r.call("u.set", strconv.Itoa(len(r.plan.channels)+1+m.axis()), r.toReal(m, value)))
			default:
				r.do(r.call(choose(m.Holds == schema.Reals, "u.set", "u.setWhole"), strconv.Itoa(i), r.toReal(m, value)))
			}
		})
	}
}

func (r replicator) store() {
	r.do(assign(r.given(r.plan.id), r.fromReal(r.plan.id, r.call("v.identity"))))
	for i, m := range r.plan.channels {
		if m.Holds == schema.Text {
			r.do(assign(r.given(m), r.call("v.text", strconv.Itoa(i))))
		} else if m.axis() < 0 {
			r.do(assign(r.given(m), r.fromReal(r.state[m], r.call("v.value", strconv.Itoa(i)))))
		}
	}
}
