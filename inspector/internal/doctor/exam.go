package doctor

import (
	"slices"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/flow"
)

const sampleBytes = 64 << 20 // of huge messages, fewer are kept

// An Exam goes over a whole input: it counts the messages that match the
// filter, and keeps the first of them for [Diagnose]. The zero value is ready to use.
type Exam struct {
	flow.Summary
	Sample   []Packet
	Sequence SequenceCounter

	flows map[capture.Flow]int
	kept  int // bytes in Sample
}

// Add takes the next message.
func (e *Exam) Add(m *flow.Message) {
	e.Summary.Add(m)
	if e.flows == nil {
		e.flows = map[capture.Flow]int{}
	}
	number, known := e.flows[m.Flow()]
	if !known {
		if number = len(e.flows); number < MaxSequenceFlows {
			e.flows[m.Flow()] = number
		}
	}
	if m.Lower() || m.Values.Context.Within() != nil {
		return // it is not a message that the schema's fields read from the top
	}
	e.Sequence.Add(number, &m.Values, m.Matches)
	if m.Matches && len(e.Sample) < MaxPackets && e.kept < sampleBytes {
		p := Packet{number, slices.Clone(m.Data), m.Missing, m.Values.Context.Keep(schema.Context{})}
		if m.Schema == nil || !m.Schema.Connected() {
			p.Data = slices.Concat(m.Header, m.Data)
		}
		e.Sample, e.kept = append(e.Sample, p), e.kept+len(p.Data)
	}
}
