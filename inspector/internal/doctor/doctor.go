// Package doctor finds out why a capture does not fit its schema.
//
// [Diagnose] decodes the packets under each of the usual mistakes in turn. A
// wrong layout often ends exactly too, so it also asks how many bits it would
// take to predict every value from the one before: under the right layout ids
// recur, seq counts and entities move a little at a time, and under a wrong one
// they are noise.
//
// [SequenceCounter] counts lost and late packets, and [ChangeRates] maps the
// bits of a flow that has no schema yet.
package doctor

import (
	"context"
	"fmt"
	"strconv"

	"bitlens/codec/schema"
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
	now := layout{s, skip}
	search := newSearch(ctx, now, packets)
	fixes := search.run()
	d := Diagnosis{Packets: len(packets), Fitting: now.countFitting(ctx, packets), Suggestions: []Suggestion{}}
	for _, fix := range fixes {
		fitting := fix.countFitting(ctx, packets)
		d.Suggestions = append(d.Suggestions, Suggestion{
			Flags:  fix.flags(skip),
			Reason: fix.reason(search.before, d.Fitting, fitting, d.Packets),
			Edits:  fix.edits,
			Skip:   fix.skip,
		})
	}
	if err := ctx.Err(); err != nil {
		return Diagnosis{}, err
	}
	d.Verdict = verdict(d, fixes, search)
	return d, nil
}

// A layout is one way to read a payload.
type layout struct {
	schema *schema.Schema
	skip   int
}

// decode reads a payload into p, and tells whether it ends where the schema does.
func (l layout) decode(p *schema.Packet, data []byte) (fits bool) {
	err := l.schema.Decode(p, data[min(l.skip, len(data)):])
	return err == nil && len(data) >= l.skip && p.Unread() == 0
}

func (l layout) countFitting(ctx context.Context, packets []Packet) (n int) {
	var p schema.Packet
	for _, packet := range packets {
		if ctx.Err() == nil && l.decode(&p, packet.Data) {
			n++
		}
	}
	return n
}

func (t *trial) flags(skipNow int) (words []string) {
	if t.skip != skipNow {
		words = append(words, "--skip", strconv.Itoa(t.skip))
	}
	for _, edit := range t.edits {
		words = append(words, "--set", edit.String())
	}
	return words
}
