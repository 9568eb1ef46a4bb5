package replication

import (
	"bitlens/scenes"
	"bitlens/scenes/internal/resend"
)

// This file is dead reckoning at the sender: a position is sent only when the
// receiver's extrapolation of it has gone wrong.

// reckons tells a field that every record carries under dead reckoning, so that
// each record starts the receiver on one whole line.
func (b *binding) reckons(c scenes.Column) bool {
	return c >= scenes.X && c <= scenes.VZ || b.polar && (c == scenes.Speed || c == scenes.Heading)
}

// strayed tells whether any line that the receiver may be following has left a
// position's threshold. Velocities are no reason for a record by themselves.
func (s *sender) strayed(c *channel, held *cell, entity int) bool {
	if c.column > scenes.Z {
		return false
	}
	for v := range s.beliefs.values(held) {
		reckoned := v.value + v.velocity*(s.now-v.time)
		if resend.Due(c.value[entity], c.decoded[entity], reckoned, resend.Bound(c.field), 0) {
			return true
		}
	}
	return false
}

// reckon moves the ideal receiver's extrapolation on to a tick that has been
// sent, and tells the sender which lines its records began.
func (r *Run) reckon() {
	p, v := r.packer, r.reckoned
	v.draw(r.now, 0, r.truth, r.tick.Truth)
	for _, c := range p.channels {
		if c.column < scenes.X || c.column > scenes.Z {
			continue
		}
		velocities, pace := v.smoother.(*extrapolator).velocities(v.shown, c.column)
		for _, e := range p.pending {
			if held := &p.beliefs.cells[p.cell(c, e)]; p.carriesLine(e) && held.newest != 0 {
				line := &p.beliefs.candidates[held.newest]
				line.velocity, line.time = velocities[e]/pace, r.now
			}
		}
	}
}

// carriesLine tells whether an entity has a reason for a record on this tick.
// Without ids, motion that cannot be left out is one.
func (s *sender) carriesLine(entity int) bool {
	return s.live[entity] && (s.gatesOf(entity)[0] || s.placed && s.repeatsRemovals)
}

// openLine makes a record carry position and velocity.
func (s *sender) openLine(gates []bool) {
	for _, c := range s.channels {
		if c.reckoned {
			s.openGate(gates, c.gate)
		}
	}
}
