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
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/score"
)

// MaxPackets is how many packets Diagnose looks at. It ignores any more.
const MaxPackets = 500

// A Packet is a whole payload, before any skip. Under a schema that needs a
// connection it is one message of the top layer, with its Context.
type Packet struct {
	Flow int // any number that tells its flow from the others
	Data []byte
	// Missing counts the bytes that the capture did not keep.
	Missing int
	Context schema.Context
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

	unit           string // what is counted: packets, or messages above a transport
	finding, rough string
	cutShort       bool
}

// Diagnose looks for changes to s, or to the bytes skipped before it, that
// explain the packets better. They are in the order of the capture. Its work is
// bounded by count and not by the clock, so the same input gives the same result.
func Diagnose(ctx context.Context, s *schema.Schema, skip int, packets []Packet) (Diagnosis, error) {
	if skip < 0 {
		return Diagnosis{}, fmt.Errorf("skip is %d; it counts bytes, so it cannot be below 0", skip)
	}
	packets = packets[:min(len(packets), MaxPackets)]
	now, unit := flow.Layout{Schema: s, Skip: skip}, "packets"
	if s.Connected() {
		now.Skip, unit = 0, "messages" // the skip has come off the datagrams
	}
	search := newSearch(ctx, now, packets)
	fixes, noise := search.run(), score.Noise{}
	if len(search.large) > 0 {
		noise = score.FindNoise(search.large[0])
	}
	if noise.Found() {
		fixes = slices.DeleteFunc(fixes, func(fix *trial) bool { return !accountsFor(fix.score) })
	}
	d := Diagnosis{Suggestions: []Suggestion{}, unit: unit, finding: search.finding(fixes, noise), cutShort: search.cutShort}
	if f := search.before.Roughest(); f != nil && (f.Role != "" || !s.Connected()) { // a whole protocol has places that are no entity's
		d.rough = s.ShortName(f)
	}
	counts := summarize(ctx, now, packets)
	for _, fix := range fixes {
		if fix.swap != 0 {
			break // what ranks below it only imitates it
		}
		flags := describe.Flags(fix.edits, nil)
		if fix.moreSkip != 0 {
			flags = slices.Insert(flags, 0, "--skip", strconv.Itoa(fix.Skip))
		}
		fitting := summarize(ctx, fix.Layout, packets).With[flow.Fits]
		d.Suggestions = append(d.Suggestions, Suggestion{
			Flags:  flags,
			Reason: fix.reason(search.before, counts.With[flow.Fits], fitting, len(packets), unit),
			Edits:  fix.edits,
			Skip:   skip + fix.moreSkip,
		})
	}
	if err := ctx.Err(); err != nil {
		return Diagnosis{}, err
	}
	return d.Over(counts), nil
}

// accountsFor tells whether a layout deals with bytes that look like noise: it
// leaves them opaque, or finds motion in them after all.
func accountsFor(s *score.Score) bool {
	return 3*s.Opaque >= s.Raw && 2*s.Fitting >= s.Packets || len(s.Motion()) > 0 && faultless(s)
}

// summarize counts the packets as the packet list would.
func summarize(ctx context.Context, l flow.Layout, packets []Packet) *flow.Summary {
	var counts flow.Summary
	alone := flow.Message{Matches: true}
	decoders := map[int]*flow.Decoder{}
	for _, p := range packets {
		if ctx.Err() != nil {
			break
		}
		if l.Schema.Connected() {
			alone.Values.Context = p.Context
			l.Decode(&alone, p.Data)
			counts.Add(&alone)
			continue
		}
		if decoders[p.Flow] == nil {
			decoders[p.Flow], _ = flow.NewDecoder(flow.Options{Layout: l}) // only a skip or a filter can be wrong
		}
		for m := range decoders[p.Flow].Decode(&capture.Packet{Data: p.Data, Missing: p.Missing}) {
			counts.Add(m)
		}
	}
	return &counts
}
