package replication

import (
	"cmp"
	"fmt"
	"slices"

	"bitlens/scenes"
)

// A budget keeps a tick to one packet of some size. Entities that do not fit
// wait, and gain priority until they do.
type budget struct {
	bytes    int
	priority []float64 // by entity
	// waiting tells the entities that had a record due on the latest tick, and no room.
	waiting []bool
	ranked  []int
	fitted  int // how many records the last packet held
}

func newBudget(bytes, entities int) *budget {
	return &budget{bytes: bytes, priority: make([]float64, entities), waiting: make([]bool, entities)}
}

// fitBudget cuts the pending records down to those of highest priority that fit the budget.
func (p *packer) fitBudget(truth *scenes.State, keyframe bool) error {
	b := p.budget
	for _, e := range p.roster.active {
		b.waiting[e] = false
	}
	b.ranked = append(b.ranked[:0], p.pending...)
	for _, e := range b.ranked {
		if p.interest != nil && p.live[e] {
			b.priority[e] += p.interest.priority(truth, e)
		} else {
			b.priority[e]++
		}
	}
	slices.SortStableFunc(b.ranked, func(x, y int) int { return cmp.Compare(b.priority[y], b.priority[x]) })

	// Packets are much alike, so the search starts at the size of the last and widens from there.
	fits, over := 0, min(len(b.ranked), p.capacity)+1
	for n, stride := b.fitted, 1; over-fits > 1; stride *= 2 {
		if n <= fits || n >= over {
			n = (fits + over) / 2
		}
		p.takeRanked(n)
		data, err := p.encode()
		switch {
		case err == nil && len(data) <= b.bytes:
			fits, n = n, n+stride
		case n > 1:
			over, n = n, n-stride
		case err != nil:
			return err
		default:
			return fmt.Errorf("--packet-budget is %d, and a packet of one record takes %d bytes; raise it", b.bytes, len(data))
		}
	}
	p.takeRanked(fits)
	b.fitted = fits
	for _, e := range p.pending {
		b.priority[e] = 0
	}
	for _, e := range b.ranked[fits:] {
		if b.waiting[e] = true; keyframe {
			p.renew(e) // so that it gets all of the keyframe when its turn comes
		}
	}
	return nil
}

func (p *packer) takeRanked(n int) {
	p.pending = append(p.pending[:0], p.budget.ranked[:n]...)
	slices.SortFunc(p.pending, p.roster.compare)
	p.batch, p.split = p.pending, false
}

// waits tells whether the budget kept an entity's record out of the latest tick.
func (b *budget) waits(entity int) bool { return b != nil && b.waiting[entity] }
