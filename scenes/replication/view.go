package replication

import (
	"slices"

	"bitlens/scenes"
	"bitlens/scenes/internal/geometry"
	"bitlens/scenes/internal/resend"
)

// A view is a receiver, and what it draws.
type view struct {
	binding  *binding
	roster   *roster
	held     *receiver
	smoother smoother
	shown    *scenes.State
	life     []int32 // of the entities as drawn
}

// A smoother is one way of drawing between packets.
type smoother interface {
	// receive is called once the receiver has applied d.
	receive(d *delivery)
	// draw fills and completes shown for some entities, and returns the lives that it drew.
	draw(shown, known *scenes.State, now float64, entities []int) (lives []int32)
}

func newView(b *binding, r *roster, set Settings, c *clock) *view {
	entities := len(r.isActive)
	v := &view{binding: b, roster: r, held: b.newReceiver(entities), shown: b.newState(entities), life: make([]int32, entities)}
	switch {
	case set.Smoothing == Interpolate:
		v.smoother = &interpolator{binding: b, lag: lag(set, c), from: b.newReceiver(entities), to: b.newReceiver(entities)}
	case set.Smoothing == Extrapolate && !b.integrates:
		v.smoother = newExtrapolator(b, v.held, set, c)
	default:
		v.smoother = latest{b, v.held}
	}
	return v
}

// lag is how far behind the sender an interpolating receiver draws. By default
// it waits out the gap to the next packet, its jitter, and one loss.
func lag(set Settings, c *clock) float64 {
	delay := set.Delay.Seconds()
	if delay == 0 {
		delay = c.period + set.Link.Jitter.Seconds()
		if set.Link.Loss > 0 {
			delay += c.period
		}
	}
	return set.Link.Latency.Seconds() + delay
}

func (v *view) receive(d *delivery) {
	v.held.apply(d.updates, int64(d.seq))
	v.smoother.receive(d)
}

// draw moves on to a frame, elapsed seconds of the source after the last.
func (v *view) draw(now, elapsed float64, truth, known *scenes.State) {
	active := v.roster.active
	v.binding.integrate(v.shown, elapsed, active)
	lives := v.smoother.draw(v.shown, known, now, active)
	for _, e := range active {
		life := lives[e]
		fresh := life != v.life[e] && life > 0
		if fresh && v.binding.integrates {
			v.binding.place(v.shown, truth, e)
		}
		v.shown.Jumped[e], v.life[e] = fresh, life
	}
}

// latest draws what the receiver holds.
type latest struct {
	binding *binding
	held    *receiver
}

func (latest) receive(*delivery) {}

func (l latest) draw(shown, known *scenes.State, _ float64, entities []int) []int32 {
	l.binding.copyCarried(shown, l.held.state, entities)
	l.binding.complete(shown, known, entities)
	return l.held.life
}

// An interpolator draws the past, between the two received ticks around it.
type interpolator struct {
	binding          *binding
	lag              float64
	from, to         *receiver
	fromTime, toTime float64
	started          bool
	// waiting holds what has arrived and is not yet in to, oldest first.
	waiting []delivery
	spare   [][]update
}

func (in *interpolator) receive(d *delivery) {
	var updates []update
	if n := len(in.spare); n > 0 {
		updates, in.spare = in.spare[n-1], in.spare[:n-1]
	}
	at := len(in.waiting)
	for at > 0 && in.waiting[at-1].seq > d.seq {
		at--
	}
	in.waiting = slices.Insert(in.waiting, at, delivery{seq: d.seq, sent: d.sent, updates: append(updates[:0], d.updates...)})
}

// advance plays ticks until to is ahead of the time to draw, or none is left.
// A packet that comes after its tick was played goes straight into to.
func (in *interpolator) advance(at float64, entities []int) {
	played := 0
	for _, d := range in.waiting {
		if !in.started || d.sent > in.toTime {
			if in.started && at < in.toTime-instant {
				break
			}
			in.binding.copyCarried(in.from.state, in.to.state, entities)
			gather(in.from.life, in.to.life, entities)
			in.fromTime, in.toTime, in.started = in.toTime, d.sent, true
		}
		in.to.apply(d.updates, int64(d.seq))
		in.spare = append(in.spare, d.updates)
		played++
	}
	in.waiting = slices.Delete(in.waiting, 0, played)
}

func (in *interpolator) draw(shown, known *scenes.State, now float64, entities []int) []int32 {
	at := now - in.lag
	in.advance(at, entities)
	in.binding.copyCarried(shown, in.to.state, entities)
	if at < in.toTime-instant && in.toTime > in.fromTime {
		back := min(1, (in.toTime-at)/(in.toTime-in.fromTime))
		for _, c := range in.binding.carried {
			if c < scenes.QX || c > scenes.QW {
				in.blend(shown, c, back, entities)
			}
		}
		if in.binding.rotates {
			in.blendRotations(shown, back, entities)
		}
	}
	in.binding.complete(shown, known, entities)
	return in.to.life
}

// blend takes a column a share of the way back from to towards from. An entity
// that has appeared or teleported in between stays where it is.
func (in *interpolator) blend(shown *scenes.State, c scenes.Column, back float64, entities []int) {
	values := shown.Columns[c]
	for _, e := range entities {
		switch from := in.from.state.Columns[c][e]; {
		case in.from.life[e] != in.to.life[e]:
		case c >= scenes.FirstExtra:
			values[e] = from // nothing lies between two animations
		case c == scenes.Heading:
			values[e] = geometry.WrapDegrees(values[e] + back*resend.Difference(from, values[e], 360))
		default:
			values[e] += back * (from - values[e])
		}
	}
}

func (in *interpolator) blendRotations(shown *scenes.State, back float64, entities []int) {
	b := in.binding
	for _, e := range entities {
		if in.to.life[e] != in.from.life[e] {
			continue
		}
		q := b.rotation(quaternionOf(in.to.state, e))
		for i, from := range b.rotation(quaternionOf(in.from.state, e)).Near(q) {
			q[i] += back * (from - q[i])
		}
		if !b.sends[scenes.QW] {
			q = q.Unit().Near(quaternion{3: 1})
		}
		storeQuaternion(shown, e, q)
	}
}

// An extrapolator carries positions on from the last tick that it heard of.
type extrapolator struct {
	latest
	horizon float64   // the most seconds that it guesses ahead
	heard   []float64 // by entity, when the newest word of it was sent
	// before has the positions as of then, and the velocities that led to them,
	// for schemas that send none.
	before *receiver
	pace   float64 // of the clock
}

func newExtrapolator(b *binding, held *receiver, set Settings, c *clock) *extrapolator {
	n := len(held.life)
	horizon := (set.Link.Latency + set.Link.Jitter).Seconds() + max(0.25, 2*c.period)
	if set.DeadReckoning {
		horizon = largest // silence means that the guess is good
	}
	return &extrapolator{latest: latest{b, held}, pace: c.pace, heard: extend(nil, n, -largest), before: b.newReceiver(n), horizon: horizon}
}

func (x *extrapolator) receive(d *delivery) {
	for _, e := range d.covers {
		if d.sent < x.heard[e] {
			continue
		}
		for _, axis := range x.binding.axes {
			position, last := x.held.state.Columns[axis][e], &x.before.state.Columns[axis][e]
			var velocity float64
			if x.before.life[e] == x.held.life[e] && d.sent > x.heard[e] {
				velocity = (position - *last) / (d.sent - x.heard[e])
			}
			*last, x.before.state.Columns[scenes.VX+axis][e] = position, velocity
		}
		x.heard[e], x.before.life[e] = d.sent, x.held.life[e]
	}
}

func (x *extrapolator) draw(shown, known *scenes.State, now float64, entities []int) []int32 {
	lives := x.latest.draw(shown, known, now, entities)
	for _, axis := range x.binding.axes {
		velocities, pace := x.velocities(shown, axis)
		for _, e := range entities {
			shown.Columns[axis][e] += velocities[e] * min(now-x.heard[e], x.horizon) / pace
		}
	}
	return lives
}

// velocities returns those along an axis, and the seconds of the run that they are per.
func (x *extrapolator) velocities(shown *scenes.State, axis scenes.Column) (byEntity []float64, pace float64) {
	if x.binding.hasVelocity(axis) {
		return shown.Columns[scenes.VX+axis], x.pace
	}
	return x.before.state.Columns[scenes.VX+axis], 1
}
