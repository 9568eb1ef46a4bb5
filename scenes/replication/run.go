package replication

import (
	"errors"
	"fmt"
	"slices"

	"bitlens/codec/schema"
	"bitlens/scenes"
)

// maxCells bounds entities times the fields of a record.
const maxCells = 1 << 23

// A Tick is one round of sending.
type Tick struct {
	Index, Frame int
	Time         float64 // seconds
	Packets      []Datagram
	// Truth is the motion as it was sent.
	Truth *scenes.State
}

// A Datagram is one packet, and what the link did to it.
type Datagram struct {
	// Seq counts from 0 and never wraps, whatever the schema sends.
	Seq  int
	Data []byte
	Lost bool
	// Arrival is the second at which it arrives, or would have.
	Arrival float64
}

// A Run is a sender, a link and a receiver, stepped through the frames of a
// source. It is not safe for concurrent use.
type Run struct {
	source   scenes.Source
	info     scenes.Info
	schema   *schema.Schema
	settings Settings
	binding  *binding
	notes    []string
	err      error

	clock        clock
	start, frame int
	now          float64
	truth        *scenes.State
	columns      []scenes.Column // of the truth, that are filled
	lives        lives

	packer  *packer
	network network
	tick    Tick
	sent    sentTick
	// ideal gets every packet at once. The player's view gets what the link
	// lets through, and lossless, nil on a link without loss, gets the rest too.
	ideal            *receiver
	player, lossless *view
	// reckoned, under dead reckoning, is what ideal extrapolates on each tick.
	reckoned *view
	// history, packet, records and updates are the player's own, for decoding
	// differences against the packets that really arrived.
	history schema.History
	packet  schema.Packet
	records []record
	updates []update

	meter *meter
	watch func(*packer) // nil, or called with each packet
}

// New returns a Run whose first step is to the frame start.
func New(src scenes.Source, s *schema.Schema, set Settings, start int) (*Run, error) {
	set = set.withDefaults()
	if err := set.check(); err != nil {
		return nil, err
	}
	info := src.Info()
	if start < 0 || start >= info.Frames || info.Entities < 1 {
		return nil, fmt.Errorf("cannot start at frame %d: %s has %d frames of %d entities", start, info.Name, info.Frames, info.Entities)
	}
	r := &Run{source: src, info: info, settings: set, start: start, frame: start - 1, clock: newClock(src, set)}
	if err := r.adopt(s); err != nil {
		return nil, err
	}
	n, b := info.Entities, r.binding
	r.truth, r.lives = scenes.NewState(n, len(info.Extra)), newLives(n)
	for c := range r.truth.Columns {
		r.columns = append(r.columns, scenes.Column(c))
	}
	r.tick = Tick{Index: -1, Frame: start, Truth: scenes.NewState(n, len(info.Extra))}
	r.sent = sentTick{before: b.newState(n), life: make([]int32, n)}
	r.network = network{down: newPath(set.Link, set.Seed, 0), up: newPath(set.Link, set.Seed, 1)}
	view := func() *view { return newView(b, r.packer.roster, set, &r.clock) }
	if r.player = view(); set.Link.Loss > 0 {
		r.lossless = view()
	}
	if set.DeadReckoning {
		r.reckoned = view()
		r.ideal = r.reckoned.held
	} else {
		r.ideal = b.newReceiver(n)
	}
	r.meter = newMeter(r)
	r.noteSource()
	return r, nil
}

// readOnly spares the source and the ticks all columns but some.
func (r *Run) readOnly(columns []scenes.Column) {
	r.source, r.columns = scenes.Only(r.source, columns...), columns
}

// adopt fits a schema to the source.
func (r *Run) adopt(s *schema.Schema) error {
	if err := checkSupported(s); err != nil {
		return err
	}
	b := bind(s, r.info.Extra, false)
	if b == nil {
		return errors.New("the schema has no motion to send; name a field x, y, z, vx, vy, vz, speed, heading or rotation, or give one such a role")
	}
	s, widened, err := makeRoom(s, b, r.info.Entities)
	if err != nil {
		return err
	}
	b = bind(s, r.info.Extra, false)
	b.orient(r.info.Ground)
	p, err := newPlan(s, b, r.info.Entities)
	if err != nil {
		return err
	}
	if (len(p.channels)+len(p.gates))*r.info.Entities > maxCells {
		return fmt.Errorf("%d entities of %d fields are past the limit of %d values; use fewer entities", r.info.Entities, len(p.channels), maxCells)
	}
	set := r.settings
	switch {
	case set.DeadReckoning && (b.axes == nil || b.integrates):
		return errors.New("--dead-reckoning decides when a position is sent, and the schema has none; add a field x")
	case set.PacketBudget > 0 && (b.id == nil || p.fixed):
		return errors.New("--packet-budget leaves records out, which needs an id in each and a list of any length; add an id, and repeat by a count")
	}
	in, err := newInterest(set, r.info)
	if err != nil {
		return err
	}
	ids, renumbered := identify(b.id, r.info)
	linger := set.Link.Jitter.Seconds() + lag(set, &r.clock) + r.clock.period
	r.schema, r.binding = s, b
	r.packer = &packer{sender: newSender(p, newRoster(r.info.Entities, ids, linger), in, set)}
	r.packer.history.Window, r.history.Window = baselineWindow, baselineWindow
	if set.PacketBudget > 0 {
		r.packer.budget = newBudget(set.PacketBudget, r.info.Entities)
	}
	r.notes = slices.DeleteFunc([]string{widened, renumbered}, func(note string) bool { return note == "" })
	return nil
}

// noteSource says where the source is too coarse for what is asked of it.
func (r *Run) noteSource() {
	if !r.info.Untimed && r.settings.Rate > r.info.FPS*1.05 {
		r.notes = append(r.notes, fmt.Sprintf("there are only %.4g frames a second, so that is the send rate, not %g", r.info.FPS, r.settings.Rate))
	}
	for _, c := range r.packer.channels {
		if f := c.field; isMotion(c.column) && f.Shape == schema.Number && int(c.column) < len(r.info.Rounding) {
			if rounding := r.info.Rounding[c.column]; f.Step > 0 && rounding > f.Step*(1+1e-9) {
				r.notes = append(r.notes, fmt.Sprintf("the trace's %s is rounded to %g, coarser than its step of %.3g; log more decimals for a true error",
					r.schema.ShortName(f), rounding, f.Step))
			}
		}
	}
}

// Step goes to the next frame, and sends if that is a tick, as the first always
// is. It returns false at the end of the source, or after an error.
func (r *Run) Step() bool {
	if r.err != nil || r.frame+1 >= r.info.Frames {
		return false
	}
	r.frame++
	now := r.clock.time(r.frame)
	elapsed := (now - r.now) / r.clock.pace
	r.now = now
	r.source.Frame(r.frame, r.truth)
	p := r.packer
	if p.roster.follow(r.truth, now); p.interest != nil {
		p.interest.follow(r.truth)
	}
	r.lives.follow(r.truth, p.roster.active, now, p.sender)
	r.deliver()
	ticks := r.clock.isTick(now)
	if ticks {
		if err := r.send(); err != nil {
			r.err = fmt.Errorf("sending frame %d: %w", r.frame, err)
			return false
		}
		if r.reckoned != nil {
			r.reckon()
		}
		r.meter.measureTick()
		r.deliver()
	}
	r.player.draw(now, elapsed, r.truth, r.tick.Truth)
	if r.lossless != nil {
		r.lossless.draw(now, elapsed, r.truth, r.tick.Truth)
	}
	if r.meter.measureFrame(); ticks {
		p.roster.retire(now)
	}
	return true
}

// Err returns what stopped the run early, or nil.
func (r *Run) Err() error { return r.err }

// Frame returns the current frame: one less than the start before the first step.
func (r *Run) Frame() int { return r.frame }

// Schema returns the schema in use, whose id may have been widened. Its fields
// have the same Index as in the one given.
func (r *Run) Schema() *schema.Schema { return r.schema }

// Notes say how the run was adjusted to its source. They do not repeat the source's own.
func (r *Run) Notes() []string { return slices.Clone(r.notes) }

// Truth returns the motion on the current frame. The State is reused.
func (r *Run) Truth() *scenes.State { return r.truth }

// Held returns the newest values that the receiver has decoded. The State is reused.
func (r *Run) Held() *scenes.State { return r.player.held.state }

// Shown returns what the receiver draws on the current frame, after smoothing
// and integration. Columns that it knows nothing of are 0, but for a scale of 1
// and no rotation. The State is reused.
func (r *Run) Shown() *scenes.State { return r.player.shown }

// Sends tells whether the schema has a field for a column.
func (r *Run) Sends(c scenes.Column) bool { return r.binding.carries(c) }

// Reads returns the columns of the source that the run depends on, for [scenes.Only].
func (r *Run) Reads() []scenes.Column { return r.binding.reads() }

// Column returns the column that a field sends: QX for a whole rotation.
func (r *Run) Column(f *schema.Field) (scenes.Column, bool) { return r.binding.column(f) }

// Clamped tells whether any value of an entity was out of range on the latest tick.
func (r *Run) Clamped(entity int) bool {
	return entity >= 0 && entity < r.info.Entities && r.packer.live[entity] &&
		slices.ContainsFunc(r.packer.channels, func(c *channel) bool { return c.clamped[entity] })
}

// Tick returns the latest send tick, valid until the next. Before the first
// step it has no packets.
func (r *Run) Tick() *Tick { return &r.tick }
