package replication

import (
	"container/heap"
	"math/rand/v2"
)

// A path is one direction of a Link. Losses in bursts follow Gilbert's model:
// the chance of losing a packet depends on whether the one before was lost.
type path struct {
	random                  *rand.Rand
	afterArrival, afterLoss float64
	chance                  float64 // of losing the next packet
	latency, jitter         float64 // seconds
}

func newPath(l Link, seed, direction uint64) path {
	loss := l.Loss / 100
	p := path{
		random:       rand.New(rand.NewPCG(seed, direction)),
		afterArrival: loss, afterLoss: loss, chance: loss,
		latency: l.Latency.Seconds(), jitter: l.Jitter.Seconds(),
	}
	if l.Burst > 1 && loss > 0 && loss < 1 {
		// Heavy loss needs bursts of some length, whatever was asked.
		burst := max(l.Burst, loss/(1-loss))
		p.afterArrival, p.afterLoss = loss/(1-loss)/burst, 1-1/burst
	}
	return p
}

// cross decides the fate of a packet that leaves at a time. A lost one has the
// arrival that it would have had.
func (p *path) cross(now float64) (arrival float64, lost bool) {
	lost = p.random.Float64() < p.chance
	if p.chance = p.afterArrival; lost {
		p.chance = p.afterLoss
	}
	return now + max(0, p.latency+float64(p.jitter*(2*p.random.Float64()-1))), lost
}

// A delivery is what one datagram tells a receiver.
type delivery struct {
	seq  int
	sent float64
	// covers are the entities that the datagram speaks for: those that have no
	// record in it had nothing to send. Only extrapolation needs them.
	covers []int
	// first is the entity of its first record.
	first   int
	updates []update
}

// A flight is a datagram on its way, and then its acknowledgement on the way back.
type flight struct {
	delivery
	due       float64
	lost      bool
	returning bool
	data      []byte
	entities  []int   // by record
	lives     []int32 // likewise
	cells     []int32 // of the beliefs
}

// A network holds the flights under way, as a heap by the time they are due.
type network struct {
	down, up path
	flights  flights
	spare    []*flight
}

func (n *network) newFlight() *flight {
	if len(n.spare) == 0 {
		return &flight{}
	}
	f := n.spare[len(n.spare)-1]
	n.spare, f.returning = n.spare[:len(n.spare)-1], false
	return f
}

func (n *network) launch(f *flight) { heap.Push(&n.flights, f) }

func (n *network) retire(f *flight) { n.spare = append(n.spare, f) }

// landed returns the next flight that is due by now, or nil.
func (n *network) landed(now float64) *flight {
	if len(n.flights) == 0 || n.flights[0].due > now+instant {
		return nil
	}
	return heap.Pop(&n.flights).(*flight)
}

type flights []*flight

func (h flights) Len() int      { return len(h) }
func (h flights) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *flights) Push(f any)   { *h = append(*h, f.(*flight)) }

func (h flights) Less(i, j int) bool {
	return h[i].due < h[j].due || h[i].due == h[j].due && h[i].seq < h[j].seq
}

func (h *flights) Pop() any {
	f := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return f
}
