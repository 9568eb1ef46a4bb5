package scenes

import (
	"math"
	"slices"
	"sort"

	"bitlens/scenes/internal/tracefile"
)

// A playback is recorded motion as a Source. It keeps only the rows that were
// recorded, in order of time, and derives the other columns as a frame is read.
// A frame costs as much as its live entities.
type playback struct {
	info Info
	// times and starts have each frame's second and first row. The last start is the count of rows.
	times  []float64
	starts []int32

	// These are indexed by row.
	entities []int32
	rows     []row
	seconds  tracefile.Numbers
	// columns is indexed by Column. Nil is derived, or else the column's default.
	columns []*tracefile.Numbers

	checkpoints []checkpoint
	// changes says that rows are only changes. The rates in stopping are then 0
	// once an entity's next row is overdue.
	changes  bool
	stopping columnSet
	// derived marks the motion that Frame works out; unwanted, that which it may leave.
	derived, unwanted columnSet
}

// A row is one entity at one time.
type row struct {
	// before and after are the entity's neighbouring rows, or none.
	before, after int32
	// It shows from frame up to, but not including, until.
	frame, until int32
	// facing is the entity's latest row that moves on the ground, or none.
	facing          int32
	removed, jumped bool
	// broken marks a row that the one before it does not lead to.
	broken bool
}

const none = -1

// A checkpoint lists the rows of earlier frames that still show on its own.
type checkpoint struct {
	frame int32
	held  []int32
}

// A columnSet has a bit for each motion column.
type columnSet uint16

func setOf(columns ...Column) (set columnSet) {
	for _, c := range columns {
		if c >= 0 && c < FirstExtra {
			set |= 1 << c
		}
	}
	return set
}

func (s columnSet) has(c Column) bool { return c < FirstExtra && s>>c&1 != 0 }

const (
	positions columnSet = 1<<X | 1<<Y | 1<<Z
	velocity  columnSet = 1<<VX | 1<<VY | 1<<VZ
	rotation  columnSet = 1<<QX | 1<<QY | 1<<QZ | 1<<QW
)

func defaultValue(c Column) float64 {
	if c == QW || c >= SX && c <= SZ {
		return 1
	}
	return 0
}

// value reads a column that is not derived.
func (p *playback) value(c Column, r int32) float64 {
	if values := p.columns[c]; values != nil {
		return values.At(int(r))
	}
	return defaultValue(c)
}

func (p *playback) second(r int32) float64 { return p.seconds.At(int(r)) }

func (p *playback) Info() Info { return p.info }

func (p *playback) clamp(frame int) int { return max(0, min(frame, len(p.times)-1)) }

// Time goes on at the typical rate beyond either end.
func (p *playback) Time(frame int) float64 {
	nearest := p.clamp(frame)
	return p.times[nearest] + float64(frame-nearest)/p.info.FPS
}

// Frame leaves the columns of entities that are not live as they were.
func (p *playback) Frame(frame int, into *State) {
	now := int32(p.clamp(frame))
	clear(into.Live)
	clear(into.Jumped)
	// Rows are filled in a batch at a time, so that each column is one tight loop.
	var buffer [128]int32
	batch := buffer[:0]
	show := func(r int32) {
		if row := &p.rows[r]; row.until > now {
			e := p.entities[r]
			into.Live[e], into.Jumped[e] = true, row.jumped && row.frame == now
			if batch = append(batch, r); len(batch) == len(buffer) {
				p.fill(into, batch, now)
				batch = buffer[:0]
			}
		}
	}
	c := p.checkpoints[sort.Search(len(p.checkpoints), func(i int) bool { return p.checkpoints[i].frame > now })-1]
	for _, r := range c.held {
		show(r)
	}
	for r := p.starts[c.frame]; r < p.starts[now+1]; r++ {
		show(r)
	}
	p.fill(into, batch, now)
}

func (p *playback) fill(into *State, rows []int32, now int32) {
	for i, values := range p.columns {
		c, out := Column(i), into.Columns[i]
		switch {
		case p.unwanted.has(c):
		case values != nil:
			for _, r := range rows {
				out[p.entities[r]] = values.At(int(r))
			}
		case !p.derived.has(c):
			for _, r := range rows {
				out[p.entities[r]] = defaultValue(c)
			}
		case c < Heading:
			for _, r := range rows {
				out[p.entities[r]] = p.shownRate(c, r, now)
			}
		}
	}
	if p.derived&^p.unwanted&(1<<Heading|rotation) != 0 {
		for _, r := range rows {
			p.turn(into, r)
		}
	}
}

// shownRate is a derived velocity or speed, on a frame that shows its row.
func (p *playback) shownRate(c Column, r, now int32) float64 {
	switch {
	case p.stopping.has(c) && now >= p.still(r):
		return 0
	case c == Speed:
		return math.Hypot(p.groundVelocity(r))
	}
	return p.velocity(c-VX, r)
}

// given returns the motion columns that are stored.
func (p *playback) given() (set columnSet) {
	for c, values := range p.columns[:FirstExtra] {
		if values != nil {
			set |= 1 << c
		}
	}
	return set
}

// setCheckpoints makes one whenever as many rows have passed as the last one
// held. So they take no more room than the rows, and a frame is never far from one.
func (p *playback) setCheckpoints() {
	last := checkpoint{}
	p.checkpoints = []checkpoint{last}
	for frame := int32(1); int(frame) < len(p.times); frame++ {
		from, to := p.starts[last.frame], p.starts[frame]
		if int(to-from) <= len(last.held) {
			continue
		}
		held := slices.DeleteFunc(slices.Clone(last.held), func(r int32) bool { return p.rows[r].until <= frame })
		for r := from; r < to; r++ {
			if p.rows[r].until > frame {
				held = append(held, r)
			}
		}
		last = checkpoint{frame, held}
		p.checkpoints = append(p.checkpoints, last)
	}
}
