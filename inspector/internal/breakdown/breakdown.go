// Package breakdown says where a capture's bytes go: by flow, message type,
// entity and field, and over time.
//
// Every bit of payload is charged once. A layer keeps the cost of its own
// headers, and passes that of the bytes it opens on to the messages that come
// out of them. So a compressed message costs its share of the compressed size,
// and what never becomes a message, as a repeat does not, is left over at the end.
package breakdown

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/flow"
)

// Rows in brackets stand for bytes that belong to nothing named.
const (
	unclaimed = "(repeated or incomplete)"
	unread    = "(unread)"
	padding   = "(padding)"
	misfit    = "(did not fit)"
	header    = "(header)"
	noEntity  = "(no entity)"
	// Others stands for rows that are too small, or too many, to name.
	Others = "(others)"
	// Network is the name in a Timeline for the headers under the payloads.
	Network = "(network headers)"
)

// A Result is a capture's bytes, summed in several ways. Flows, Messages,
// Entities and Fields each add up to PayloadBytes, and have the largest first.
type Result struct {
	Traffic
	Seconds float64 `json:"seconds"`
	// TransportBytes is the part of the payloads that is in no message of the game's.
	TransportBytes int64 `json:"transport_bytes"`
	// Estimated says that the size of some headers under the payloads is not known exactly.
	Estimated bool `json:"wire_estimated"`

	Flows    []Flow    `json:"flows"`
	Messages []Message `json:"messages"`
	Entities []Entity  `json:"entities"`
	Fields   []Field   `json:"fields"`

	Timeline Timeline `json:"-"`
}

// NamedEntities leaves out the rows for bytes that are about no entity.
func (r *Result) NamedEntities() []Entity {
	return slices.DeleteFunc(slices.Clone(r.Entities), func(e Entity) bool { return strings.HasPrefix(e.Name, "(") })
}

// Traffic is the size and the rate of some payloads. Rates are 0 if they have no times.
type Traffic struct {
	Packets      int   `json:"packets"`
	PayloadBytes int64 `json:"payload_bytes"`
	// WireBytes adds the headers of IP, and of UDP or of TCP and WebSocket. Rates count them.
	WireBytes int64   `json:"wire_bytes"`
	Kbps      float64 `json:"kbps"`
	// PeakKbps is the most in any one second.
	PeakKbps float64 `json:"peak_kbps"`
}

// A Part names a row.
type Part struct {
	Name string `json:"name"`
	// Filter picks the row's packets, or is empty if no expression can.
	Filter string `json:"-"`
}

// A Flow is one direction of a conversation.
type Flow struct {
	Part
	Traffic
}

// A Message is one type of message, or one layer of transport.
type Message struct {
	Part
	Count int   `json:"count"`
	Bytes int64 `json:"bytes"`
}

// An Entity is all that was sent about one id, to any receiver.
type Entity struct {
	Part
	Bytes int64 `json:"bytes"`
}

// A Field is all the values of one name.
type Field struct {
	Part
	Bits int64 `json:"bits"`
	// Constant is Always, PerEntity or empty. Value spells a value that is Always the same.
	Constant string `json:"constant,omitempty"`
	Value    string `json:"value,omitempty"`
}

// How a field never changes.
const (
	Always    = "always"
	PerEntity = "per entity"
)

// A Tally sums up payloads as they are decoded.
type Tally struct {
	decoder *flow.Decoder
	summary flow.Summary

	all   meter
	flows map[capture.Flow]*meter

	pools map[poolKey]*pool
	// rates has what a bit costs in each message that is being read.
	rates map[*schema.Message]float64
	// spent is the bits that have been charged, and transport those of them in lower layers.
	spent, transport float64

	messages, entities, fields ledger
	names                      fieldNames
	seconds                    map[int64]*second
	motions                    []*motion // as they were met
	// places and kinds are reused for the entries of each message.
	places []*place
	kinds  []*account
}

// New returns a Tally that decodes with some options. It takes no filter.
func New(o flow.Options) (*Tally, error) {
	o.Replay, o.Filter = true, ""
	decoder, err := flow.NewDecoder(o)
	if err != nil {
		return nil, err
	}
	t := &Tally{
		decoder: decoder, flows: map[capture.Flow]*meter{}, pools: map[poolKey]*pool{},
		rates: map[*schema.Message]float64{}, seconds: map[int64]*second{},
	}
	t.names = fieldNames{byField: map[*schema.Field]*place{}, fields: &t.fields}
	decoder.Watch = t.enter
	return t, nil
}

// Add counts a payload, and shows each message that it completes to visit.
func (t *Tally) Add(p *capture.Packet, visit func(*flow.Message)) {
	t.summary.Payloads++
	t.count(p)
	root := t.pool(poolKey{})
	root.bits, root.rate = root.bits+8*float64(len(p.Data)), 1
	if skipped := min(t.decoder.Skip, len(p.Data)); skipped > 0 {
		t.chargeTransport("(skipped)", root.draw(8*float64(skipped)), p.Time)
	}
	for m := range t.decoder.Decode(p) {
		t.take(m, visit)
	}
}

// Finish takes the messages that were still waiting, and sums up.
func (t *Tally) Finish(visit func(*flow.Message)) (*Result, *flow.Summary) {
	for m := range t.decoder.Flush() {
		t.take(m, visit)
	}
	t.summary.Incomplete = t.decoder.Incomplete()
	bits := 8 * t.all.PayloadBytes
	if left := float64(bits) - t.spent; left >= 1 {
		t.transport += left
		for _, l := range []*ledger{&t.messages, &t.entities, &t.fields} {
			l.account(unclaimed).bits += left
		}
	}
	r := &Result{Seconds: t.all.last - t.all.first, Estimated: t.all.estimated, TransportBytes: int64(math.Round(t.transport / 8))}
	r.Traffic, r.Timeline = t.all.traffic(r.Seconds), t.timeline()
	r.Flows, r.Messages, r.Entities, r.Fields = []Flow{}, []Message{}, []Entity{}, []Field{}
	for _, m := range t.flows {
		// A flow that is over in a moment, such as one HTTP request, is spread over a second.
		r.Flows = append(r.Flows, Flow{m.Part, m.traffic(max(m.last-m.first, min(r.Seconds, 1)))})
	}
	slices.SortFunc(r.Flows, func(a, b Flow) int { return cmp.Or(cmp.Compare(b.WireBytes, a.WireBytes), cmp.Compare(a.Name, b.Name)) })
	for a, bytes := range t.messages.whole(8, t.all.PayloadBytes) {
		r.Messages = append(r.Messages, Message{a.Part, a.count, bytes})
	}
	for a, bytes := range t.entities.whole(8, t.all.PayloadBytes) {
		r.Entities = append(r.Entities, Entity{a.Part, bytes})
	}
	for a, bits := range t.fields.whole(1, bits) {
		f := Field{Part: a.Part, Bits: bits}
		f.Constant, f.Value = a.history.verdict()
		r.Fields = append(r.Fields, f)
	}
	return r, &t.summary
}
