package truth

import (
	"context"
	"math"
	"slices"
	"sort"

	"bitlens/scenes"
)

// A matcher compares updates with a log. Its offsets lead to the log's seconds since frame 0.
type matcher struct {
	ctx     context.Context
	log     scenes.Source
	info    scenes.Info
	updates []Update
	// axes are those that the log has, and positions is the log with only them.
	axes      []scenes.Column
	positions scenes.Source
	// world is the size of the logged motion, and step the seconds between its frames.
	world, step float64
}

func newMatcher(ctx context.Context, log scenes.Source, updates []Update) *matcher {
	m := &matcher{ctx: ctx, log: log, info: log.Info(), updates: updates}
	m.step = 1 / m.info.FPS
	for axis := range scenes.Column(3) {
		if m.info.Read == nil || slices.ContainsFunc(m.info.Read, func(r scenes.Reading) bool { return r.Role == axis.String() }) {
			m.axes, m.world = append(m.axes, axis), max(m.world, m.info.Max[axis]-m.info.Min[axis])
		}
	}
	m.positions = scenes.Only(log, m.axes...)
	return m
}

func (m *matcher) newState() *scenes.State {
	return scenes.NewState(m.info.Entities, len(m.info.Extra))
}

// eachFrame visits the log's frames, each with the one before it, or nil.
func (m *matcher) eachFrame(visit func(frame int, before, now *scenes.State)) {
	states := [2]*scenes.State{m.newState(), m.newState()}
	var before *scenes.State
	for frame := 0; frame < m.info.Frames && m.ctx.Err() == nil; frame++ {
		now := states[frame%2]
		m.positions.Frame(frame, now)
		visit(frame, before, now)
		before = now
	}
}

// square is the squared distance from a sample to a live entity.
func (m *matcher) square(s *Sample, state *scenes.State, e int) (sum float64) {
	for _, axis := range m.axes {
		if d := s.Position[axis] - state.Columns[axis][e]; !math.IsNaN(s.Position[axis]) {
			sum += d * d
		}
	}
	return sum
}

// nearest returns the live entity that is nearest to a sample, or -1.
func (m *matcher) nearest(s *Sample, state *scenes.State, live []int) (entity int, square float64) {
	entity, square = -1, math.Inf(1)
	for _, e := range live {
		if d := m.square(s, state, e); d < square {
			entity, square = e, d
		}
	}
	return entity, square
}

func liveEntities(live []int, state *scenes.State) []int {
	for e, is := range state.Live {
		if is {
			live = append(live, e)
		}
	}
	return live
}

// sameIDs pairs entities that are spelled alike.
func (m *matcher) sameIDs() map[string]int {
	entities := map[string]int{}
	for e, id := range m.info.IDs {
		entities[id] = e
	}
	return entities
}

// probes returns an even spread of the updates, each cut down to a few samples
// that have moved, since what stands still matches at any time.
func (m *matcher) probes(entities map[string]int) (probes []Update) {
	const mostProbes, mostSamples = 64, 4
	var moving []Update
	last := map[string]*Sample{}
	for _, u := range m.updates {
		moved := Update{Time: u.Time}
		for i := range u.Samples {
			s := &u.Samples[i]
			_, known := entities[s.ID]
			if before := last[s.ID]; before != nil && (known || entities == nil) && len(moved.Samples) < mostSamples && differ(before, s) {
				moved.Samples = append(moved.Samples, *s)
			}
			last[s.ID] = s
		}
		if moved.Samples != nil {
			moving = append(moving, moved)
		}
	}
	n := min(len(moving), mostProbes)
	for i := range n {
		probes = append(probes, moving[i*len(moving)/n])
	}
	return probes
}

func differ(a, b *Sample) bool {
	return slices.ContainsFunc([]int{0, 1, 2}, func(axis int) bool { return math.Abs(a.Position[axis]-b.Position[axis]) > 0 })
}

// misses prices each probe by its squared distances from the log's nearest frame.
// With no entities, a sample may be any of the log's.
func (m *matcher) misses(probes []Update, entities map[string]int) (misses []Miss) {
	state, stateAt := m.newState(), math.NaN()
	var live []int
	for _, probe := range probes {
		misses = append(misses, func(second, least float64) (cost float64) {
			if second != stateAt {
				frame := sort.Search(m.info.Frames-1, func(i int) bool { return 2*second <= m.log.Time(i)+m.log.Time(i+1) })
				m.positions.Frame(frame, state)
				if stateAt = second; entities == nil {
					live = liveEntities(live[:0], state)
				}
			}
			for i := 0; i < len(probe.Samples) && cost <= least; i++ {
				s, square := &probe.Samples[i], m.world*m.world
				if entities == nil {
					_, square = m.nearest(s, state, live)
				} else if e := entities[s.ID]; state.Live[e] {
					square = m.square(s, state, e)
				}
				cost += square
			}
			return cost
		})
	}
	return misses
}

// findOffset lets each probe vote for the frame that it is most like, and takes the offset that most agree on.
func (m *matcher) findOffset(entities map[string]int) (offset float64, ok bool) {
	probes := m.probes(entities)
	var votes []float64
	for i, start := range Align(m.ctx, m.log, 0, m.info.Frames, m.misses(probes, entities)...) {
		if !math.IsInf(start.Miss, 1) {
			votes = append(votes, start.Second-probes[i].Time)
		}
	}
	slices.Sort(votes)
	var most []float64
	for from, to := 0, 0; from < len(votes); from++ {
		for to < len(votes) && votes[to]-votes[from] <= slack/2+m.step {
			to++
		}
		if to-from > len(most) {
			most = votes[from:to]
		}
	}
	if most == nil {
		return 0, false
	}
	// Only the probes that the log reaches could have agreed.
	offset, reached := median(most), 0
	for _, probe := range probes {
		if second := probe.Time + offset; second > -slack && second < m.log.Time(m.info.Frames)+slack {
			reached++
		}
	}
	const fewest = 4
	return offset, len(most) >= min(fewest, len(probes)) && 3*len(most) > reached
}

// pairByPosition gives each id the entity that it is most often nearest to.
func (m *matcher) pairByPosition(offset float64) map[string]int {
	type pair struct {
		id     string
		entity int
	}
	const enough = 50
	counts, seen, entities := map[pair]int{}, map[string]int{}, map[string]int{}
	var live []int
	next := 0
	m.eachFrame(func(frame int, _, state *scenes.State) {
		live = liveEntities(live[:0], state)
		for ; next < len(m.updates) && m.updates[next].Time+offset < m.log.Time(frame)+m.step/2; next++ {
			u := &m.updates[next]
			for i := 0; i < len(u.Samples) && u.Time+offset > -m.step; i++ {
				s := &u.Samples[i]
				if seen[s.ID]++; seen[s.ID] > enough {
					continue
				}
				if e, square := m.nearest(s, state, live); e >= 0 && square < m.world*m.world/100 {
					if counts[pair{s.ID, e}]++; counts[pair{s.ID, e}] >= counts[pair{s.ID, entities[s.ID]}] {
						entities[s.ID] = e
					}
				}
			}
		}
	})
	return entities
}
