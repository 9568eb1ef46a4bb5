package inspector

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"sort"

	"bitlens/inspector/internal/capture"
	"bitlens/scenes/replication"
)

// arrivals records a run as its receiver saw it: without the packets that
// were lost, and in the order in which the others arrived.
type arrivals struct {
	sink     packetSink
	inFlight []capture.Packet // by time of arrival
	err      error
}

func (a *arrivals) watch(run *replication.Run) {
	tick := run.Tick()
	if tick.Frame != run.Frame() {
		return
	}
	for _, d := range tick.Packets {
		if !d.Lost {
			at := sort.Search(len(a.inFlight), func(i int) bool { return a.inFlight[i].Time > d.Arrival })
			a.inFlight = slices.Insert(a.inFlight, at, capture.Packet{Time: d.Arrival, Data: bytes.Clone(d.Data)})
		}
	}
	a.deliver(tick.Time) // nothing sent later can arrive before now
}

func (a *arrivals) deliver(now float64) {
	for ; len(a.inFlight) > 0 && a.inFlight[0].Time <= now; a.inFlight = a.inFlight[1:] {
		if a.err == nil {
			a.err = a.sink.add(a.inFlight[0])
		}
	}
}

func (a *arrivals) finish() error {
	a.deliver(math.Inf(1))
	return cmp.Or(a.err, a.sink.Flush())
}
