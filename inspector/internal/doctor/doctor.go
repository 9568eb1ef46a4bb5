// Package doctor finds out why a capture does not fit its schema.
//
// [Diagnose] decodes the packets under each of the usual mistakes in turn. A
// wrong layout often ends exactly too, so it ranks them with package score.
//
// [SequenceCounter] counts lost and late packets, and [ChangeRates] maps the
// bits of a flow that has no schema yet.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/flow"
)

// MaxPackets is how many packets Diagnose looks at. It ignores any more.
const MaxPackets = 500

// A Packet is a whole payload, before any skip.
type Packet struct {
	Flow int // any number that tells its flow from the others
	Data []byte
}

// A Suggestion is a change under which the packets make clearly more sense.
type Suggestion struct {
	// Flags are the words that make the change on a command line.
	Flags  []string      `json:"flags"`
	Reason string        `json:"reason"`
	Edits  []schema.Edit `json:"-"`
	// Skip is the number of bytes to skip with these edits, changed or not.
	Skip int `json:"-"`
}

// A Diagnosis is what Diagnose found.
type Diagnosis struct {
	Packets int `json:"packets"`
	// Fitting is how many packets decode now with nothing but padding left.
	Fitting int `json:"fitting"`
	// Suggestions are alternatives, best first. It is never nil.
	Suggestions []Suggestion `json:"suggestions"`
	Verdict     string       `json:"verdict"`
}

// Diagnose looks for changes to s, or to the bytes skipped before it, that
// explain the packets better. They are in the order of the capture. Its work is
// bounded by count and not by the clock, so the same input gives the same result.
func Diagnose(ctx context.Context, s *schema.Schema, skip int, packets []Packet) (Diagnosis, error) {
	if skip < 0 {
		return Diagnosis{}, fmt.Errorf("skip is %d; it counts bytes, so it cannot be below 0", skip)
	}
	packets = packets[:min(len(packets), MaxPackets)]
	now := flow.Layout{Schema: s, Skip: skip}
	search := newSearch(ctx, now, packets)
	fixes := search.run()
	d := Diagnosis{Packets: len(packets), Fitting: countFitting(ctx, now, packets), Suggestions: []Suggestion{}}
	for _, fix := range fixes {
		fitting, flags := countFitting(ctx, fix.Layout, packets), describe.Flags(fix.edits, nil)
		if fix.Skip != skip {
			flags = slices.Insert(flags, 0, "--skip", strconv.Itoa(fix.Skip))
		}
		d.Suggestions = append(d.Suggestions, Suggestion{
			Flags:  flags,
			Reason: fix.reason(search.before, d.Fitting, fitting, d.Packets),
			Edits:  fix.edits,
			Skip:   fix.Skip,
		})
	}
	if err := ctx.Err(); err != nil {
		return Diagnosis{}, err
	}
	d.Verdict = verdict(d, fixes, search)
	return d, nil
}

func countFitting(ctx context.Context, l flow.Layout, packets []Packet) (n int) {
	var m flow.Message
	for _, packet := range packets {
		if l.Decode(&m, packet.Data); ctx.Err() != nil {
			break
		} else if m.Status() == flow.Fits {
			n++
		}
	}
	return n
}
