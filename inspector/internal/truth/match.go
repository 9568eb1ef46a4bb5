package truth

import (
	"math"
	"slices"

	"bitlens/scenes"
)

// slack is how many seconds a message may stray from the usual offset. Send
// rates, queues and jitter all delay one more than another.
const slack = 0.25

// A fit is the place in the log that an update is most like.
type fit struct {
	frame  int
	second float64
	// cost is the mean squared distance of the samples that were found.
	cost  float64
	found int
	// distances has one for each sample, NaN for those not found.
	distances []float64
}

// compare returns nil if no offset fits. With no entities it pairs them by position.
func (m *matcher) compare(entities map[string]int) *Comparison {
	offset, ok := m.findOffset(entities)
	if !ok {
		return nil
	}
	renamed := entities == nil
	if renamed {
		entities = m.pairByPosition(offset)
	}
	onFrames, between := m.fit(entities, offset)
	c, typical := m.sumUp(onFrames)
	if c == nil || typical > m.world/25 { // a likeness by chance
		return nil
	}
	// Sliding between frames always helps a little, by hiding error along the path.
	if other, less := m.sumUp(between); other != nil && less < typical/3 && typical > m.world/1e5 {
		c, other.Interpolated = other, true
	}
	c.Entities, c.Renamed = entities, renamed
	return c
}

// fit finds each update's best frame, and its best place on the lines between frames.
func (m *matcher) fit(entities map[string]int, offset float64) (onFrames, between []fit) {
	onFrames, between = make([]fit, len(m.updates)), make([]fit, len(m.updates))
	owners := make([][]int, len(m.updates))
	reach, first := slack+m.step, 0
	var distances []float64
	m.eachFrame(func(frame int, before, now *scenes.State) {
		second := m.log.Time(frame)
		for ; first < len(m.updates) && m.updates[first].Time+offset < second-reach; first++ {
			owners[first] = nil
		}
		for i := first; i < len(m.updates) && m.updates[i].Time+offset <= second+reach; i++ {
			u := &m.updates[i]
			// Beyond the log's ends, the right frame is missing.
			if at := u.Time + offset; at < -m.step/2 || at > m.log.Time(m.info.Frames-1)+m.step/2 {
				continue
			}
			if owners[i] == nil {
				owners[i] = ownersOf(u, entities)
			}
			distances = m.distances(distances[:0], u, owners[i], now, now, 1)
			onFrames[i].offer(frame, second, u.Time+offset, distances)
			share := 1.0
			if before != nil {
				share = m.bestShare(u, owners[i], before, now)
				distances = m.distances(distances[:0], u, owners[i], before, now, share)
			}
			between[i].offer(frame, second-(1-share)*(second-m.log.Time(frame-1)), u.Time+offset, distances)
		}
	})
	return onFrames, between
}

func ownersOf(u *Update, entities map[string]int) []int {
	owners := make([]int, len(u.Samples))
	for i, s := range u.Samples {
		var known bool
		if owners[i], known = entities[s.ID]; !known {
			owners[i] = -1
		}
	}
	return owners
}

// continuous reports whether an entity goes from one frame to the next in a line.
func continuous(e int, before, now *scenes.State) bool {
	return e >= 0 && before.Live[e] && now.Live[e] && !now.Jumped[e]
}

// bestShare is how far from one frame to the next an update fits best, by least squares.
func (m *matcher) bestShare(u *Update, owners []int, before, now *scenes.State) float64 {
	var along, length float64
	for i, e := range owners {
		for _, axis := range m.axes {
			if v := u.Samples[i].Position[axis]; continuous(e, before, now) && !math.IsNaN(v) {
				step := now.Columns[axis][e] - before.Columns[axis][e]
				along, length = along+step*(v-before.Columns[axis][e]), length+step*step
			}
		}
	}
	if length == 0 {
		return 1
	}
	return max(0, min(along/length, 1))
}

// distances appends each sample's, from a share of the way between two frames.
func (m *matcher) distances(out []float64, u *Update, owners []int, before, now *scenes.State, share float64) []float64 {
	for i, e := range owners {
		if e < 0 || !now.Live[e] || share < 1 && !continuous(e, before, now) {
			out = append(out, math.NaN())
			continue
		}
		sum := 0.0
		for _, axis := range m.axes {
			truth := now.Columns[axis][e]
			if share < 1 {
				truth -= (1 - share) * (truth - before.Columns[axis][e])
			}
			if v := u.Samples[i].Position[axis]; !math.IsNaN(v) {
				sum += (v - truth) * (v - truth)
			}
		}
		out = append(out, math.Sqrt(sum))
	}
	return out
}

// offer takes a place that fits better or, of equals, is nearer the expected second.
// One that lacks most of the entities does not count as fitting.
func (f *fit) offer(frame int, second, expected float64, distances []float64) {
	cost, found := 0.0, 0
	for _, d := range distances {
		if !math.IsNaN(d) {
			cost, found = cost+d*d, found+1
		}
	}
	if found == 0 || 2*found < f.found {
		return
	}
	cost /= float64(found)
	if found > 2*f.found || cost < f.cost || cost == f.cost && math.Abs(second-expected) < math.Abs(f.second-expected) {
		*f = fit{frame, second, cost, found, append(f.distances[:0], distances...)}
	}
}

// sumUp returns nil if no sample was found, and else the median distance too.
func (m *matcher) sumUp(fits []fit) (c *Comparison, typical float64) {
	c = &Comparison{Log: m.log}
	var all, offsets []float64
	for i, f := range fits {
		u := m.updates[i]
		if c.Skipped += len(u.Samples) - f.found; f.found == 0 {
			continue
		}
		moment := Moment{Time: u.Time, Frame: f.frame}
		for j, d := range f.distances {
			if d >= moment.Error {
				moment.Error, moment.ID = d, u.Samples[j].ID
			}
		}
		all = append(all, slices.DeleteFunc(f.distances, math.IsNaN)...)
		c.Moments, offsets = append(c.Moments, moment), append(offsets, f.second-u.Time)
	}
	if all == nil {
		return nil, 0
	}
	const microsecond = 1e6 // what a float64 keeps of a date
	c.Offset = math.Round((m.info.Start+median(offsets))*microsecond) / microsecond
	c.Compared, c.Error = len(all), statsOf(all)
	return c, all[len(all)/2]
}
