package breakdown

import (
	"cmp"
	"slices"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/flow"
)

// A poolKey is a place in the layers: a schema, and the opened field that its
// messages came out of, if any. The zero key is the payloads themselves.
type poolKey struct {
	layer  *schema.Schema
	within *schema.Field
}

func keyOf(m *schema.Message) poolKey {
	if m == nil {
		return poolKey{}
	}
	return poolKey{m.Schema, m.Values.Context.Within()}
}

// A pool holds the cost of bytes that have been opened and are not yet a message.
type pool struct {
	bits float64
	// rate is what a bit of the latest cost, and kind the type of message that they were in.
	rate float64
	kind *account
}

func (t *Tally) pool(key poolKey) *pool {
	if t.pools[key] == nil {
		t.pools[key] = &pool{}
	}
	return t.pools[key]
}

func (p *pool) draw(bits float64) float64 {
	bits = min(bits, p.bits)
	p.bits -= bits
	return bits
}

// enter finds what a bit of any layer's message costs, and charges the lower layers.
func (t *Tally) enter(m *schema.Message, top bool) {
	from, bits := t.pool(keyOf(m.Parent)), 8*float64(len(m.Data))
	cost := bits * from.rate
	// A parent that waited for an earlier message has no entries left, so there the pool must do.
	if rate, known := t.rates[m.Parent]; known && m.Entry < len(m.Parent.Values.Entries) {
		e := &m.Parent.Values.Entries[m.Entry]
		if cost = bits * rate; decompresses(e.Field) && m.Pieces <= 1 {
			cost = float64(e.Width) * rate
		}
	}
	if t.rates[m] = from.draw(cost) / max(bits, 1); !top {
		t.chargeLayer(m)
	}
}

// opens reports whether an entry's bytes become messages of their own.
func opens(e *schema.Entry, lower, fits bool) bool {
	return fits && e.Kind == schema.Value && e.Field.Opened() && (lower || len(e.Field.Fields) > 0)
}

// chargeLayer charges a transport for its own headers.
func (t *Tally) chargeLayer(m *schema.Message) {
	rate, own := t.rates[m], 8*len(m.Data)
	for i := range m.Values.Entries {
		if e := &m.Values.Entries[i]; opens(e, true, m.Err == nil) {
			t.handOn(m, e, nil)
			own -= e.Width
		}
	}
	t.chargeTransport("("+cmp.Or(m.Schema.Name, "transport")+")", float64(own)*rate, m.Time)
}

func (t *Tally) handOn(m *schema.Message, e *schema.Entry, kind *account) {
	to := t.pool(keyOf(m))
	to.rate, to.kind = t.rates[m], kind
	to.bits += float64(e.Width) * to.rate
}

func (t *Tally) chargeTransport(name string, bits, time float64) {
	kind := t.messages.account(name)
	t.charge(kind, t.entities.account(name), t.fields.account(name), bits, t.second(time))
	kind.count++
	t.transport += bits
}

func (t *Tally) charge(kind, entity, field *account, bits float64, when *second) {
	kind.bits, entity.bits, field.bits, t.spent = kind.bits+bits, entity.bits+bits, field.bits+bits, t.spent+bits
	when.add(kind, bits)
}

// take charges a message of the top layer to its type, entities and fields.
func (t *Tally) take(m *flow.Message, visit func(*flow.Message)) {
	t.summary.Add(m)
	if m.Lower() {
		return
	}
	visit(m)
	layers, rate := m.Layers(), 1.0
	if layers != nil {
		rate = t.rates[layers]
	} else {
		t.pool(poolKey{}).draw(8 * float64(len(m.Data)))
	}
	rest := t.findKinds(m)
	t.places = t.names.find(t.places[:0], m)
	nobody, when, left := t.entities.account(noEntity), t.second(m.Time), 8*len(m.Data)
	owner, entity, followed := -1, nobody, t.follow(m)
	for i := range m.Values.Entries {
		e := &m.Values.Entries[i]
		if !e.IsSpan() {
			continue
		}
		if left -= e.Width; layers != nil && opens(e, false, m.Fault == nil) {
			t.handOn(layers, e, t.kinds[i])
			continue
		}
		if m.Entities != nil && m.Entities[i] != owner {
			if owner, entity = m.Entities[i], nobody; owner >= 0 {
				entity = t.entities.account(m.Replay.ID(owner))
			}
		}
		field := t.places[i].account
		t.charge(t.kinds[i], entity, field, float64(e.Width)*rate, when)
		if e.Field != nil && e.Kind != schema.Framing && e.Kind != schema.Presence && e.Kind != schema.DeltaFlag {
			if field.see(&m.Values, e, entity, owner >= 0); owner >= 0 {
				entity.findID(m, i, t.places)
			}
		}
		if followed != nil && owner >= 0 && e.Field != nil {
			followed.charge(m, e.Field, field, float64(e.Width)*rate)
		}
	}
	if left > 0 { // there is no schema, or it failed
		t.charge(rest, nobody, t.fields.account(unread), float64(left)*rate, when)
	}
}

func decompresses(f *schema.Field) bool {
	_, passages := f.Opening()
	return slices.ContainsFunc(passages, func(p schema.Passage) bool { return p.Kind == "decompress" })
}
