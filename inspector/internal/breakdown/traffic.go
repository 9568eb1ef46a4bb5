package breakdown

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/flow"
)

// A meter follows the size and the rate of some payloads.
type meter struct {
	Part
	Traffic
	timed, estimated bool
	measured         bool // its packets say what they took on the wire
	first, last      float64
	// recent holds the payloads of the last second, which have so many bytes.
	recent       []arrival
	window, peak int64
}

type arrival struct {
	time  float64
	bytes int64
}

func (t *Tally) count(p *capture.Packet) {
	key := p.Flow()
	if t.flows[key] == nil && len(t.flows) >= flow.MaxFlows {
		key = capture.Flow{Transport: Others}
	}
	m := t.flows[key]
	if m == nil {
		m = &meter{Part: Part{Name: key.String()}}
		if t.flows[key] = m; key.Transport == Others {
			m.Name = Others
		} else if key.Src.IsValid() {
			m.Filter = fmt.Sprintf("src == %q && dst == %q", key.Src, key.Dst)
		}
	}
	// Of several messages in one segment, the first has all its bytes.
	wire, exact := int64(p.Wire), true
	if m.measured = m.measured || p.Wire > 0; !m.measured {
		wire, exact = estimateWire(p)
	}
	for _, m := range []*meter{m, &t.all} {
		m.add(p, wire)
		m.estimated = m.estimated || !exact
	}
	when := t.second(p.Time)
	when.wire, when.payload = when.wire+wire, when.payload+int64(len(p.Data))
}

// estimateWire is the size of a payload with its headers from IP up. Bytes that
// came with none are taken for UDP, as the simulation's are.
func estimateWire(p *capture.Packet) (bytes int64, exact bool) {
	const ipv4, ipv6, udp, tcp, mask = 20, 40, 8, 20, 4
	size, headers := len(p.Data)+p.Missing, ipv4
	if p.Src.Addr().Unmap().Is6() {
		headers = ipv6
	}
	switch p.Transport {
	case "udp", "":
		return int64(size + headers + udp), p.Transport != ""
	case "ws":
		if headers += 2; size > 125 {
			headers += 2
		}
		if !p.FromServer {
			headers += mask
		}
	}
	return int64(size + headers + tcp), false
}

func (m *meter) add(p *capture.Packet, wire int64) {
	m.Packets, m.PayloadBytes, m.WireBytes = m.Packets+1, m.PayloadBytes+int64(len(p.Data)), m.WireBytes+wire
	if !p.Timed {
		return
	}
	if !m.timed {
		m.timed, m.first, m.last = true, p.Time, p.Time
	}
	m.first, m.last = min(m.first, p.Time), max(m.last, p.Time)
	m.recent, m.window = append(m.recent, arrival{m.last, wire}), m.window+wire
	const rounding = 1e-7 // so that a second holds 20 packets of 20 a second, and not 21
	for m.recent[0].time <= m.last-1+rounding {
		m.recent, m.window = m.recent[1:], m.window-m.recent[0].bytes
	}
	m.peak = max(m.peak, m.window)
}

func (m *meter) traffic(seconds float64) Traffic {
	traffic := m.Traffic
	if seconds > 0 {
		traffic.Kbps, traffic.PeakKbps = float64(m.WireBytes)*8/1000/seconds, float64(m.peak)*8/1000
	}
	if seconds < 1 {
		traffic.PeakKbps = traffic.Kbps
	}
	return traffic
}

// A second is what was sent in one second of the capture.
type second struct {
	wire, payload int64
	bits          map[*account]float64
	// kind has pending bits more than the map says. Most spans are of the same type as the one before.
	kind    *account
	pending float64
}

func (t *Tally) second(time float64) *second {
	key := int64(math.Floor(time))
	if t.seconds[key] == nil {
		t.seconds[key] = &second{bits: map[*account]float64{}}
	}
	return t.seconds[key]
}

func (s *second) add(kind *account, bits float64) {
	if kind != s.kind {
		if s.kind != nil {
			s.bits[s.kind] += s.pending
		}
		s.kind, s.pending = kind, 0
	}
	s.pending += bits
}

// A Timeline is the rate of each type of message, over equal steps of time.
type Timeline struct {
	// Start is the second at which the first step begins, and Step a whole number of seconds.
	Start, Step float64
	// Series are the largest types first, then the others together, then the network's headers.
	Series []Series
}

// A Series is one band of a stacked chart.
type Series struct {
	Part
	Kbps []float64
}

// timeline has no Series if the payloads have no times.
func (t *Tally) timeline() Timeline {
	const mostSteps, mostTypes = 600, 6
	if !t.all.timed {
		return Timeline{}
	}
	keys := slices.Sorted(maps.Keys(t.seconds))
	start, length := keys[0], keys[len(keys)-1]-keys[0]+1
	step := (length + mostSteps - 1) / mostSteps
	line, index := Timeline{Start: float64(start), Step: float64(step)}, map[*account]int{}
	add := func(part Part) {
		line.Series = append(line.Series, Series{part, make([]float64, (length+step-1)/step)})
	}
	for a := range t.messages.whole(8, t.all.PayloadBytes) {
		if len(index) < mostTypes && a.Name != unclaimed {
			index[a] = len(index)
			add(a.Part)
		}
	}
	add(Part{Name: Others})
	add(Part{Name: Network})
	for _, key := range keys {
		s, at, scale := t.seconds[key], (key-start)/step, 1/float64(1000*step)
		s.add(nil, 0)
		rest := 8 * float64(s.payload)
		for a, i := range index {
			line.Series[i].Kbps[at] += s.bits[a] * scale
			rest -= s.bits[a]
		}
		line.Series[len(index)].Kbps[at] += math.Round(max(rest, 0)) * scale
		line.Series[len(index)+1].Kbps[at] += 8 * float64(max(s.wire-s.payload, 0)) * scale
	}
	line.Series = slices.DeleteFunc(line.Series, func(s Series) bool { return slices.Max(s.Kbps) == 0 })
	return line
}
