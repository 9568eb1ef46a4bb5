package listing

import (
	"fmt"
	"slices"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
)

const maxFlows = 4096

// Histories keeps the baselines of each flow apart. It is nil, and still
// usable, for a schema with no relative field.
type Histories struct {
	flows map[capture.Flow]*schema.History
}

// NewHistories returns the empty histories of a schema, which may be nil.
func NewHistories(s *schema.Schema) *Histories {
	if s == nil || !slices.ContainsFunc(s.Fields, func(f *schema.Field) bool { return f.Relative != nil }) {
		return nil
	}
	return &Histories{flows: map[capture.Flow]*schema.History{}}
}

// Of returns a flow's history, or nil if it has none.
func (h *Histories) Of(flow capture.Flow) *schema.History {
	if h == nil {
		return nil
	}
	return h.flows[flow]
}

// Resolve is [schema.History.Resolve] in the packet's own flow.
func (h *Histories) Resolve(flow capture.Flow, p *schema.Packet) error {
	if h == nil {
		return nil
	}
	history := h.flows[flow]
	if history == nil {
		if len(h.flows) == maxFlows {
			return fmt.Errorf("past the limit of %d flows with baselines; take fewer, as with --port", maxFlows)
		}
		history = &schema.History{}
		h.flows[flow] = history
	}
	return history.Resolve(p)
}
