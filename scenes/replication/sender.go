package replication

import (
	"math"

	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/internal/resend"
)

// baselineWindow is how many packets older than the newest acknowledged one a
// baseline can be, so that both ends can forget what lies before.
const baselineWindow = 64

// A sender decides, on each tick, which fields of which entities to send.
type sender struct {
	*plan
	entities int
	roster   *roster
	interest *interest // nil if there is no radius
	// beliefs has a cell for each entity in each channel, and then one for each
	// entity's existence, whose code is 1 once it is removed.
	beliefs    beliefs
	components []*channel
	// placed is set if every entity has a record in every tick. With repeatsRemovals
	// such a record has motion, and would revive its entity unless it said `removed`.
	placed, repeatsRemovals bool
	reckons                 bool

	// On the latest tick: its time, and the entities that are relevant, as flags and as a list.
	now       float64
	live      []bool
	relevant  []int
	rotations []quaternion

	open    []bool // by entity, then by gate
	pending []int  // the entities that have a record on this tick
	seq     int    // of the next packet

	// newestAcked is the newest acknowledged packet, and ackedFor the newest that
	// carried each entity. They are -1 until there is one.
	newestAcked int
	ackedFor    []int
	// known are the entities that have had a record, whose removal a keyframe repeats.
	known []int
	// staleRemovals counts the ticks of entities whose removal was lost.
	staleRemovals int
}

func newSender(p *plan, r *roster, in *interest, set Settings) *sender {
	entities := len(r.isActive)
	s := &sender{
		plan: p, entities: entities, roster: r, interest: in, newestAcked: -1,
		beliefs:  newBeliefs((len(p.channels)+1)*entities, set.Baseline),
		reckons:  set.DeadReckoning,
		placed:   p.binding.id == nil || p.fixed,
		live:     make([]bool, entities),
		open:     make([]bool, len(p.gates)*entities),
		ackedFor: extend(nil, entities, -1),
	}
	s.repeatsRemovals = p.binding.id != nil
	for _, c := range p.channels {
		if c.allocate(entities); c.isComponent() {
			s.components = append(s.components, c)
		}
		s.repeatsRemovals = s.repeatsRemovals || c.gate == 0 && isMotion(c.column)
		c.reckoned = set.DeadReckoning && p.binding.reckons(c.column)
		c.always = c.always && !c.reckoned
	}
	if p.binding.rotates {
		s.rotations = make([]quaternion, entities)
	}
	if s.placed {
		s.known = indices(entities)
	}
	return s
}

func (s *sender) cell(c *channel, entity int) int { return c.index*s.entities + entity }

func (s *sender) existence(entity int) int { return len(s.channels)*s.entities + entity }

// renew makes an entity send every field, as a new one does.
func (s *sender) renew(entity int) {
	for _, c := range s.channels {
		s.beliefs.forget(&s.beliefs.cells[s.cell(c, entity)], s.seq)
	}
}

// begin starts a tick, and makes active all the entities that it can send.
func (s *sender) begin(now float64, relevant []bool, keyframe bool) {
	if s.placed || keyframe && s.binding.removed != nil {
		s.roster.admit(s.known, now)
	}
	s.now, s.relevant = now, s.relevant[:0]
	for _, e := range s.roster.active {
		if s.live[e] = relevant[e]; relevant[e] {
			s.relevant = append(s.relevant, e)
		}
		clear(s.gatesOf(e))
	}
}

// choose fills open and pending. The state last is what was last sent.
func (s *sender) choose(truth, last *scenes.State, keyframe bool) {
	if s.rotations != nil {
		s.orient(truth, last)
	}
	for _, c := range s.channels {
		c.quantize(truth, s.rotations, s.relevant)
		s.chooseChannel(c, keyframe)
	}
	s.pending = s.pending[:0]
	for _, e := range s.roster.active {
		gates, due := s.gatesOf(e), s.existenceDue(e, keyframe)
		if gates[0] = gates[0] || due; !gates[0] && !s.placed {
			continue
		}
		s.pending, s.roster.busyAt[e] = append(s.pending, e), s.now
		if !s.live[e] && (due || s.repeatsRemovals) {
			s.openGate(gates, s.removal)
		}
		for _, gate := range s.required {
			s.openGate(gates, gate)
		}
		if s.reckons && s.carriesLine(e) {
			s.openLine(gates)
		}
	}
}

// orient makes the true rotations unit, and picks their signs.
func (s *sender) orient(truth, last *scenes.State) {
	for _, e := range s.relevant {
		toward := quaternion{3: 1}
		if s.binding.sends[scenes.QW] {
			toward = quaternionOf(last, e)
		}
		s.rotations[e] = quaternionOf(truth, e).Unit().Near(toward)
	}
}

func (s *sender) gatesOf(entity int) []bool {
	return s.open[entity*len(s.gates):][:len(s.gates)]
}

// openGate opens a gate and those around it, but not the record itself.
func (s *sender) openGate(gates []bool, gate int) {
	for ; gate != 0; gate = s.gates[gate] {
		gates[gate] = true
	}
}

func (s *sender) chooseChannel(c *channel, keyframe bool) {
	always, cells := c.always, s.beliefs.cells[s.cell(c, 0):]
	for _, e := range s.relevant {
		switch held := &cells[e]; {
		case always || keyframe || !held.sure || s.drifted(c, held, e):
			gates := s.gatesOf(e)
			s.openGate(gates, c.gate)
			// A field that its condition keeps out is no reason for a record.
			gates[0] = gates[0] || always || keyframe || !held.blocked
		case held.stale:
			c.staleTicks++
		}
	}
}

// drifted tells whether the receiver may hold a value that is more than the
// threshold from the true one, and is not what the true one would decode as.
func (s *sender) drifted(c *channel, held *cell, entity int) bool {
	if c.reckoned {
		return s.strayed(c, held, entity)
	}
	f := c.field
	for v := range s.beliefs.values(held) {
		switch {
		case v.code == c.code[entity]:
		case f.Shape == schema.Rotation:
			if f.Threshold == 0 || s.rotations[entity].Degrees(quaternion(f.Quaternion.Decode(v.code)).Unit()) > f.Threshold {
				return true
			}
		case c.isComponent() && c.decoded[entity] != v.value:
			return f.Threshold == 0 || s.widestTurn(entity) > f.Threshold
		case resend.Due(c.value[entity], c.decoded[entity], v.value, f.Threshold, c.period):
			return true
		}
	}
	return false
}

// widestTurn is the most degrees by which the receiver's qx to qw may be off.
// Components arrive apart, so it may hold any mix of their candidates; the
// worst mix is a corner of the box around them.
func (s *sender) widestTurn(entity int) (widest float64) {
	var low, high quaternion
	for _, c := range s.components {
		i, held := c.column-scenes.QX, &s.beliefs.cells[s.cell(c, entity)]
		low[i], high[i] = c.decoded[entity], c.decoded[entity]
		if held.count > 0 {
			low[i], high[i] = math.Inf(1), math.Inf(-1)
		}
		for v := range s.beliefs.values(held) {
			low[i], high[i] = min(low[i], v.value), max(high[i], v.value)
		}
	}
	spread := 0
	for i := range low {
		if low[i] != high[i] {
			spread |= 1 << i
		}
	}
	for corner := spread; ; corner = (corner - 1) & spread {
		q := low
		for i := range q {
			if corner>>i&1 != 0 {
				q[i] = high[i]
			}
		}
		if widest = max(widest, s.rotations[entity].Degrees(s.binding.rotation(q))); corner == 0 {
			return widest
		}
	}
}

// existenceDue tells whether the receiver may be wrong about whether an entity exists.
func (s *sender) existenceDue(entity int, keyframe bool) bool {
	held, live := &s.beliefs.cells[s.existence(entity)], s.live[entity]
	if !live && (s.binding.removed == nil || held.count == 0) {
		return false
	}
	if keyframe || !held.sure || held.count > 1 || s.beliefs.candidates[held.newest].code != removedCode(!live) {
		return true
	}
	if !live && held.stale {
		s.staleRemovals++
		s.roster.busyAt[entity] = s.now
	}
	return false
}

func removedCode(removed bool) uint64 {
	if removed {
		return 1
	}
	return 0
}

// note enters in the beliefs what a packet really carried for one entity, and
// appends the cells that its acknowledgement will settle.
func (s *sender) note(cells []int32, p *schema.Packet, r record, entity int, lost bool) []int32 {
	enter := func(cell int, code uint64, value float64, line bool) {
		s.beliefs.sent(&s.beliefs.cells[cell], s.seq, code, value, line, lost)
		cells = append(cells, int32(cell))
	}
	if !s.placed && s.beliefs.cells[s.existence(entity)].count == 0 {
		s.known = append(s.known, entity)
	}
	if !r.silent {
		enter(s.existence(entity), removedCode(r.removed), 0, false)
	}
	if !s.live[entity] {
		return cells
	}
	gates := s.gatesOf(entity)
	for _, c := range s.channels {
		if c.conditional && (c.gate == 0 || gates[c.gate]) {
			s.beliefs.cells[s.cell(c, entity)].blocked = true // unless it is found below
		}
	}
	for i := r.from; i < r.to; i++ {
		if e := &p.Entries[i]; e.Kind == schema.Value {
			if c := s.channelOf[e.Field.Index]; c != nil && !c.always {
				enter(s.cell(c, entity), c.code[entity], c.decoded[entity], c.reckoned)
			}
		}
	}
	return cells
}

// acknowledge takes the receiver's word that it has a packet.
func (s *sender) acknowledge(seq int, cells []int32) {
	s.newestAcked = max(s.newestAcked, seq)
	for _, cell := range cells {
		if entity := int(cell) - s.existence(0); entity >= 0 {
			s.ackedFor[entity] = max(s.ackedFor[entity], seq)
		}
		if s.beliefs.acked {
			s.beliefs.acknowledge(&s.beliefs.cells[cell], seq)
		}
	}
}

// baseline returns the packet that the next one's differences are from: its own
// number if there is none. It prefers one that carried an entity, unless that is -1.
func (s *sender) baseline(entity int) int {
	usable := func(seq int) bool { return seq >= 0 && s.seq-seq <= s.maxAge }
	switch {
	case entity >= 0 && usable(s.ackedFor[entity]) && s.newestAcked-s.ackedFor[entity] <= baselineWindow:
		return s.ackedFor[entity]
	case usable(s.newestAcked):
		return s.newestAcked
	}
	return s.seq
}
