package workspace

import (
	"fmt"
	"slices"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/flow"
)

// This file shows packets that are written from values, as lessons do. They
// are written again whenever the schema changes.

func (w *Workspace) showValues(name string, values []string) {
	b := browsePayloads(nil)
	b.given = values
	w.showCapture(name, b)
}

// Written tells whether the packets were written from values, and not captured.
func (b *Browser) Written() bool { return b.given != nil }

func (b *Browser) rewrite(s *schema.Schema) (err error) {
	var payloads [][]byte
	encoder := flow.NewEncoder(s)
	for i, values := range b.given {
		var p capture.Packet
		if _, err = encoder.Encode(&p, []byte(values)); err != nil {
			err = fmt.Errorf("packet %d: %w", i+1, err)
			break
		}
		payloads = append(payloads, slices.Clone(p.Data))
	}
	b.feed.loading.stop()
	_ = b.feed.store.Close() // it is in memory
	b.feed = browsePayloads(payloads).feed
	return err
}

// givenValue returns the number that an entry was written from.
func (b *Browser) givenValue(v *View, entry int) ([]float64, bool) {
	f := v.Packet.Entries[entry].Field
	if _, integer := f.Coding.(schema.Integer); integer || f.Shape != schema.Number || b.index >= len(b.given) {
		return nil, false
	}
	var built schema.Packet
	if _, err := built.ReadJSON(v.Schema, []byte(b.given[b.index])); err != nil {
		return nil, false
	}
	earlier := 0
	for _, e := range v.Packet.Entries[:entry] {
		if e.Field == f && e.Kind == schema.Value {
			earlier++
		}
	}
	for _, e := range built.Entries {
		if e.Field == f && e.Kind == schema.Value {
			if earlier--; earlier < 0 {
				return []float64{e.Number}, true
			}
		}
	}
	return nil, false
}
