package browse

import (
	"context"
	"fmt"
	"strings"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/job"
	"bitlens/inspector/internal/simulate"
	"bitlens/scenes"
)

// Motion returns the work that turns the flow on show into a trace.
func (b *Capture) Motion(name string) func(context.Context, *job.Progress, simulate.Settings) (scenes.Source, error) {
	messages, shown, count := b.messages, b.messages.FlowOf(b.index), b.Len()
	return func(ctx context.Context, progress *job.Progress, _ simulate.Settings) (scenes.Source, error) {
		recording, to := &scenes.Recording{Name: name, Changes: true}, messages.Start(shown)
		var m flow.Message
		for i := 0; i < count && ctx.Err() == nil; i++ {
			if progress.Set(float64(i) / float64(count)); messages.FlowOf(i) == shown && messages.Read(&m, i, to) && m.Fault == nil {
				record(recording, &m)
			}
		}
		source, err := recording.Source()
		if err != nil {
			return nil, fmt.Errorf("%w (only packets that fit the schema count)", err)
		}
		return source, nil
	}
}

// record adds what the receiver now holds of each entity in the packet.
func record(recording *scenes.Recording, m *flow.Message) {
	state, at := m.Replay.State(), m.Seconds()
	recording.Tick(at)
	for i, entity := range m.Entities {
		e := &m.Values.Entries[i]
		if entity < 0 || e.Kind != schema.Value {
			continue
		}
		id := m.Replay.ID(entity)
		column, moves := m.Replay.Column(e.Field)
		switch {
		case !state.Live[entity]:
			recording.Remove(at, id)
		case e.Field.Shape == schema.Rotation && moves:
			for c := scenes.QX; c <= scenes.QW; c++ {
				recording.Add(at, id, c.String(), state.Columns[c][entity])
			}
		case moves && column < scenes.FirstExtra:
			recording.Add(at, id, column.String(), state.Columns[column][entity])
		case e.Field.Shape == schema.Number && e.Field.Role == "" && e.Field.Holds != schema.Flags:
			recording.Add(at, id, strings.ToLower(e.Field.Name), e.Number)
		}
	}
}
