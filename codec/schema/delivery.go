package schema

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"bitlens/codec"
	"bitlens/codec/internal/transform"
)

// This file takes a piece through the passages of its field.

const (
	// holeSeconds is how long messages wait for an earlier one. A sender repeats
	// what was lost well within that, so the capture alone has missed it.
	holeSeconds = 2
	// joinSeconds is how long fragments wait for the next one.
	joinSeconds = 30
	// A channel whose first number is further than this from the start began before the capture.
	startReach = 32
	// A channel knows at least this many recent numbers, to drop their repeats.
	recentNumbers = 2048

	forever = math.MaxFloat64
)

// delivery is what one direction's transports hold.
type delivery struct {
	channels  map[channelKey]*channel
	waiting   []*channel // the ordered ones, in the order in which they were met
	joins     map[channelKey]*joining
	joined    recent[channelKey]
	held      int // pieces that wait for an earlier one
	heldBytes int // of those, and of fragments
}

// Passages of one kind in one layer share their channels, whichever field they belong to.
type channelKey struct {
	layer int
	kind  string
	key   int64
}

type channel struct {
	next  int64 // the number after the newest that was delivered, counted on past any wrap
	seen  recent[int64]
	early map[int64]piece
	// holes are the runs of numbers that an ordered channel has gone on without. It has had all others before next.
	holes [][2]int64
	time  float64 // of the last delivery
	since float64 // when it last moved on, or began to wait
}

type joining struct {
	parts    map[int64][]byte
	count    int64 // 0 if only the last piece will say
	size     int
	time     float64
	doubtful bool // its first pieces may be missing
}

// A recent is a set that forgets its oldest members.
type recent[K comparable] struct{ now, before map[K]bool }

func (r *recent[K]) has(k K) bool { return r.now[k] || r.before[k] }

func (r *recent[K]) add(k K, room int) {
	if len(r.now) >= room {
		r.now, r.before = r.before, r.now
		clear(r.now)
	}
	if r.now == nil {
		r.now = map[K]bool{}
	}
	r.now[k] = true
}

// lacksReliable tells whether an ordered channel has a hole, or is in the middle of a message.
func (d *delivery) lacksReliable() bool {
	for _, j := range d.joins {
		if j.count == 0 {
			return true
		}
	}
	return d.held > 0
}

// pass takes a piece through its remaining passages.
func (d *Direction) pass(p piece) {
	for passages := p.field.opening.passages; p.passage < len(passages); {
		step := &passages[p.passage]
		p.passage++
		goes, err := d.through(step, &p)
		if err != nil {
			d.refuse(p, fmt.Sprintf("%s: %v", step.Kind, err))
		}
		if !goes || err != nil {
			return
		}
	}
	d.deliver(p)
}

// through tells whether a piece goes on from a passage now.
func (d *Direction) through(step *Passage, p *piece) (goes bool, err error) {
	value := func(e *Expr, otherwise int64) int64 {
		if e != nil && err == nil {
			otherwise, err = e.eval(p.values)
		}
		return otherwise
	}
	if value(step.When, 1) == 0 {
		return true, err
	}
	number, index, count, last := value(step.number, 0), value(step.index, 0), value(step.Count, 0), value(step.Last, 0)
	at := channelKey{layer: p.layer, kind: step.Kind}
	if err == nil {
		at.key, err = key(step.channel, p.values, nil)
	}
	switch {
	case err != nil:
		return false, err
	case step.Kind == openDecompress:
		return true, d.decompress(step, p)
	case step.Kind == openJoin && step.Last == nil && count <= 1:
		return true, nil
	case d.probing:
		return step.Kind != openJoin, nil
	case p.Cut && (step.Kind == openJoin || step.Kind == openOrdered):
		return false, errors.New("the capture did not keep all of it")
	case step.Kind == openJoin && step.Last != nil:
		return d.joinInOrder(step, at, p, last != 0)
	case step.Kind == openJoin:
		return d.joinByIndex(at, p, index, count)
	}
	p.numbered = true
	return d.number(step, at, p, number)
}

func (d *Direction) decompress(step *Passage, p *piece) (err error) {
	m, limit := d.top(), min(step.limit, d.budget)
	var plain []byte
	if step.huffman != nil {
		plain, err = step.huffman.Decode(m.plain[:0], p.Data, limit)
	} else {
		plain, err = transform.Decompress(d.method(p.layer, step.method), m.plain[:0], p.Data, limit)
	}
	if d.budget -= len(plain); err == nil {
		m.plain, p.Data = plain, plain
	}
	return err
}

// method returns a compression method, or the one that a layer's variable of that name stands for.
func (d *Direction) method(layer int, name string) string {
	if d.layers[layer].variable(name) == nil {
		return name
	}
	if d.deferred.Data != nil {
		d.trial.compare(d, d.deferred)
		d.deferred = Datagram{}
	}
	return methodsByHash[d.variables[name]]
}

// number drops a repeat, marks a piece that is late, and holds one that is early on an ordered channel.
func (d *Direction) number(step *Passage, at channelKey, p *piece, number int64) (bool, error) {
	c := d.channels[at]
	if c == nil {
		if len(d.channels) == maxChannels {
			return false, fmt.Errorf("the flow is past the limit of %d channels", maxChannels)
		}
		c = &channel{next: step.first}
		if uint64(number-step.first)&ones(step.bits) > startReach {
			c.next, c.holes = number, [][2]int64{{math.MinInt64, number}}
			p.afterGap = p.afterGap || step.Kind == openOrdered
			d.lost = d.lost || step.Kind == openOrdered
		}
		if d.channels == nil {
			d.channels = map[channelKey]*channel{}
		}
		if d.channels[at] = c; step.Kind == openOrdered {
			d.waiting = append(d.waiting, c)
		}
	}
	number = c.next + codec.Signed(uint64(number-c.next), step.bits)
	if c.repeats(number, step.Kind) {
		return false, nil
	}
	switch {
	case number < c.next || step.Kind != openOrdered:
		c.seen.add(number, recentNumbers)
		p.late = p.late || number < c.next && step.Kind != openOnce
		c.next = max(c.next, number+1)
		return true, nil
	case number == c.next:
		d.advance(c, *p, p.Time)
		d.release(c, p.Time)
		return false, nil
	case c.early == nil:
		c.early = map[int64]piece{}
	}
	if len(c.early) == 0 {
		c.since = p.Time
	}
	c.early[number] = p.keep()
	d.held, d.heldBytes = d.held+1, d.heldBytes+len(p.Data)
	if d.held > maxHeld || d.heldBytes > maxHeldBytes {
		d.skip(c)
	}
	return false, nil
}

func (c *channel) repeats(number int64, kind string) bool {
	if number >= c.next {
		_, waits := c.early[number]
		return waits
	}
	return c.seen.has(number) || kind == openOrdered && !slices.ContainsFunc(c.holes, func(h [2]int64) bool { return h[0] <= number && number < h[1] })
}

func (d *Direction) advance(c *channel, p piece, now float64) {
	c.next, c.time, c.since = c.next+1, max(c.time, p.Time), now
	p.Time = c.time
	d.pass(p)
}

// release delivers the pieces that were waiting, up to the next hole.
func (d *Direction) release(c *channel, now float64) {
	for p, ok := c.early[c.next]; ok; p, ok = c.early[c.next] {
		delete(c.early, c.next)
		// A piece before it may have begun a new connection, which counts from 0 again.
		d.held, d.heldBytes = max(0, d.held-1), max(0, d.heldBytes-len(p.Data))
		d.advance(c, p, max(now, p.Time))
	}
}

// skip gives up on a channel's first hole.
func (d *Direction) skip(c *channel) {
	hole := [2]int64{c.next, slices.Min(slices.Collect(maps.Keys(c.early)))}
	c.next, c.holes = hole[1], append(c.holes[max(0, len(c.holes)-recentNumbers):], hole)
	first := c.early[c.next]
	first.afterGap, d.lost = true, true
	c.early[c.next] = first
	d.release(c, first.Time)
}

// expire gives up on the holes that were there before a time.
func (d *Direction) expire(before float64) {
	for i := 0; d.held > 0 && i < len(d.waiting); i++ {
		for c := d.waiting[i]; len(c.early) > 0 && c.since < before; {
			d.skip(c)
		}
	}
}

// pending returns the fragments so far of a message, and makes room for more.
func (d *Direction) pending(at channelKey, p *piece) (*joining, error) {
	j := d.joins[at]
	if j == nil {
		for old, other := range d.joins {
			if other.time < p.Time-joinSeconds {
				d.abandon(old)
			}
		}
		if len(d.joins) == maxJoins {
			d.abandon(slices.MinFunc(slices.Collect(maps.Keys(d.joins)), func(a, b channelKey) int {
				return cmp.Or(cmp.Compare(d.joins[a].time, d.joins[b].time), cmp.Compare(a.key, b.key))
			}))
		}
		if d.joins == nil {
			d.joins = map[channelKey]*joining{}
		}
		j = &joining{parts: map[int64][]byte{}}
		d.joins[at] = j
	}
	if j.time = p.Time; j.size+len(p.Data) > maxMessage || d.heldBytes+len(p.Data) > maxHeldBytes || len(j.parts) == maxFragments {
		d.abandon(at)
		return nil, fmt.Errorf("it is past the limit of %d MiB or %d fragments for a message, or of %d MiB waiting", maxMessage>>20, maxFragments, maxHeldBytes>>20)
	}
	return j, nil
}

func (d *Direction) abandon(at channelKey) {
	d.heldBytes -= d.joins[at].size
	delete(d.joins, at)
	d.Incomplete++
}

func (d *Direction) add(j *joining, index int64, data []byte) {
	j.parts[index] = slices.Clone(data)
	j.size, d.heldBytes = j.size+len(data), d.heldBytes+len(data)
}

// finish makes p the whole message.
func (d *Direction) finish(at channelKey, j *joining, p *piece) {
	p.Data, p.pieces = make([]byte, 0, j.size), len(j.parts)
	for i := range int64(len(j.parts)) {
		p.Data = append(p.Data, j.parts[i]...)
	}
	d.heldBytes -= j.size
	delete(d.joins, at)
}

func (d *Direction) joinByIndex(at channelKey, p *piece, index, count int64) (bool, error) {
	if index < 0 || index >= count || count > maxFragments {
		return false, fmt.Errorf("it is fragment %d of %d; they count from 0, up to the limit of %d", index, count, maxFragments)
	}
	if d.joined.has(at) && !p.numbered {
		return false, nil
	}
	if j := d.joins[at]; j != nil && j.count != count {
		d.abandon(at)
	}
	j, err := d.pending(at, p)
	if err != nil {
		return false, err
	}
	if _, repeat := j.parts[index]; !repeat {
		d.add(j, index, p.Data)
	}
	if j.count = count; int64(len(j.parts)) < count {
		return false, nil
	}
	d.finish(at, j, p)
	d.joined.add(at, recentJoins)
	return true, nil
}

// recentJoins is how many whole messages are known, so that a repeated fragment starts no other.
const recentJoins = 16

// joinInOrder joins pieces that say only which is last. After a gap, the first
// that come may be the end of a message whose start was lost.
func (d *Direction) joinInOrder(step *Passage, at channelKey, p *piece, last bool) (bool, error) {
	if p.late {
		d.Incomplete++
		return false, nil
	}
	if p.afterGap && d.joins[at] != nil {
		d.abandon(at)
	}
	doubtful := p.afterGap
	if d.joins[at] != nil || !last {
		j, err := d.pending(at, p)
		if err != nil {
			return false, err
		}
		d.add(j, int64(len(j.parts)), p.Data)
		if j.doubtful = j.doubtful || doubtful; !last {
			return false, nil
		}
		d.finish(at, j, p)
		doubtful = j.doubtful
	}
	if p.afterGap = doubtful; doubtful && (!step.verify || !d.fits(*p)) {
		d.Incomplete++
		return false, nil
	}
	return true, nil
}
