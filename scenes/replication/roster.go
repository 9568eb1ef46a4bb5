package replication

import (
	"cmp"
	"slices"

	"bitlens/scenes"
)

// A roster follows which entities need work, so that a run's cost is that of
// the entities in play and not of all that ever exist.
type roster struct {
	ids identities
	// live are the entities of the current frame, by index.
	live []int
	// active adds those that have gone but may still be sent or drawn, and is in
	// the order of the ids' codes.
	active   []int
	isActive []bool
	// busyAt is when each entity was last live or in a packet.
	busyAt []float64
	// linger is how many seconds a packet can take to be drawn.
	linger float64
}

func newRoster(entities int, ids identities, linger float64) *roster {
	return &roster{ids: ids, isActive: make([]bool, entities), busyAt: make([]float64, entities), linger: linger}
}

// follow takes a new frame.
func (r *roster) follow(truth *scenes.State, now float64) {
	r.live = r.live[:0]
	const block = 64 // entities that one comparison can pass over
	for from := 0; from < len(truth.Live); from += block {
		flags := truth.Live[from:min(from+block, len(truth.Live))]
		if len(flags) == block && [block]bool(flags) == [block]bool{} {
			continue
		}
		for i, live := range flags {
			if live {
				r.live = append(r.live, from+i)
			}
		}
	}
	r.admit(r.live, now)
}

// admit makes entities active.
func (r *roster) admit(entities []int, now float64) {
	before := len(r.active)
	for _, e := range entities {
		if r.busyAt[e] = now; !r.isActive[e] {
			r.active, r.isActive[e] = append(r.active, e), true
		}
	}
	if len(r.active) > before {
		slices.SortFunc(r.active, r.compare)
	}
}

func (r *roster) compare(a, b int) int { return cmp.Compare(r.ids.code(a), r.ids.code(b)) }

// retire drops the entities that have been idle for so long that nothing more can come of them.
func (r *roster) retire(now float64) {
	if len(r.active) > len(r.live) {
		r.active = slices.DeleteFunc(r.active, func(e int) bool {
			r.isActive[e] = now-r.busyAt[e] <= r.linger
			return !r.isActive[e]
		})
	}
}

// indices returns 0 to n − 1.
func indices(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// gather copies the values of some entities.
func gather[T any](dst, src []T, entities []int) {
	if len(entities) == len(src) {
		copy(dst, src)
		return
	}
	for _, e := range entities {
		dst[e] = src[e]
	}
}

// lives follows the entities' appearances and teleports. Each begins a new
// life, which a receiver does not smooth into from the one before.
type lives struct {
	count []int32
	began []float64
	// relevant tells the entities that are live, and within the radius if there is one.
	relevant  []bool
	teleports int
}

func newLives(entities int) lives {
	return lives{count: make([]int32, entities), began: make([]float64, entities), relevant: make([]bool, entities)}
}

func (l *lives) follow(truth *scenes.State, entities []int, now float64, s *sender) {
	for _, e := range entities {
		was := l.relevant[e]
		is := truth.Live[e] && (s.interest == nil || s.interest.holds(truth, e, was))
		if is && (truth.Jumped[e] || !was) {
			if l.count[e] > 0 && truth.Jumped[e] {
				l.teleports++
			}
			if !was {
				s.renew(e)
			}
			l.count[e]++
			l.began[e] = now
		}
		l.relevant[e] = is
	}
}
