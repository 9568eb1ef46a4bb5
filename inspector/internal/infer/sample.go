package infer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/flow"
)

// The limits of what is kept of each flow, and of all together.
const (
	MaxPackets     = 1000
	maxFlowBytes   = 256 << 10
	maxPacketBytes = 64 << 10
	maxSampleBytes = 64 << 20
)

// A Sample keeps the start of each flow of an input, so that the busiest can be
// explained. The zero value is ready to use.
type Sample struct {
	flows map[capture.Flow]*sampledFlow
	kept  int
}

type sampledFlow struct {
	name, over  string
	number      int
	bytes, kept int
	packets     []Packet
}

// Add takes the next message, if it matches the filter and is a whole one of the top layer.
func (s *Sample) Add(m *flow.Message) {
	if !m.Matches || m.Lower() || m.Values.Context.Within() != nil || m.Missing > 0 || len(m.Data) == 0 || len(m.Data) > maxPacketBytes {
		return
	}
	f := s.flows[m.Flow()]
	if f == nil {
		if len(s.flows) == flow.MaxFlows {
			return
		} else if s.flows == nil {
			s.flows = map[capture.Flow]*sampledFlow{}
		}
		f = &sampledFlow{number: len(s.flows)}
		if m.Src.IsValid() {
			f.name = m.Flow().String()
		}
		if m.Schema != nil && m.Schema.Over() != nil {
			f.over = m.Schema.Over().Name
		}
		s.flows[m.Flow()] = f
	}
	f.bytes += len(m.Data)
	if len(f.packets) < MaxPackets && (f.kept < maxFlowBytes || len(f.packets) < MinPackets) && s.kept < maxSampleBytes {
		f.packets = append(f.packets, Packet{slices.Clone(m.Data), m.Time, m.Timed})
		f.kept, s.kept = f.kept+len(m.Data), s.kept+len(m.Data)
	}
}

// Infer drafts a schema for the flow with the most bytes, as [Infer] does. By
// default it goes over the transport that the messages came out of.
func (s *Sample) Infer(ctx context.Context, o Options) (*Draft, error) {
	if len(s.flows) == 0 {
		return nil, Refusal("there is no whole packet to examine")
	}
	f := slices.MinFunc(slices.Collect(maps.Values(s.flows)), func(a, b *sampledFlow) int { return cmp.Or(b.bytes-a.bytes, a.number-b.number) })
	o.Over = cmp.Or(o.Over, f.over)
	d, err := Infer(ctx, f.packets, o)
	if err == nil {
		if o.Over != "" {
			d.Summary = "The transport is " + o.Over + ". " + d.Summary
		}
		if d.Flow = f.name; len(s.flows) > 1 && f.name != "" {
			d.Summary += fmt.Sprintf(" That is for %s, the busiest of %d flows.", f.name, len(s.flows))
		}
	}
	return d, err
}
