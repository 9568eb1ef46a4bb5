package browse

import (
	"context"

	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/infer"
)

// Guess returns the work that drafts a layout for the flow on show, over the transport in use.
func (b *Capture) Guess() func(context.Context) (*infer.Draft, error) {
	messages, shown, count, log := b.messages, b.messages.FlowOf(b.index), b.Len(), b.Audit.Log
	return func(ctx context.Context) (*infer.Draft, error) {
		var sample infer.Sample
		var m flow.Message
		for i, taken := 0, 0; i < count && taken < infer.MaxPackets && ctx.Err() == nil; i++ {
			if messages.FlowOf(i) == shown && messages.Read(&m, i, nil) {
				m.Matches, taken = true, taken+1
				sample.Add(&m)
			}
		}
		return sample.Infer(ctx, infer.Options{Truth: log})
	}
}
