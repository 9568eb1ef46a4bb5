package flow

import (
	"cmp"
	"io"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/english"
)

// A Recognizer finds each server's protocol by reading ahead in a stream of payloads.
type Recognizer struct {
	next  capture.Source
	skip  int
	edits []schema.Edit
	// edited has each protocol's schema with the edits, by name, so that all its servers share one.
	edited map[string]*schema.Schema
	ahead  []capture.Packet
	bytes  int   // of those
	err    error // that follows them
	// refusal is why a schema did not take the edits, and so is used without them.
	refusal error

	mu      sync.Mutex
	servers map[server]*Protocol
}

type server struct {
	address netip.AddrPort
	udp     bool
}

func serverOf(p *capture.Packet) server {
	if fromClient(p) {
		return server{p.Dst, p.Transport == "udp"}
	}
	return server{p.Src, p.Transport == "udp"}
}

// NewRecognizer returns one that has read nothing, and that makes some edits to each
// schema that it finds. A Decoder must get its payloads from [Recognizer.Next].
func NewRecognizer(next capture.Source, skip int, edits []schema.Edit) *Recognizer {
	return &Recognizer{next: next, skip: max(0, skip), edits: edits, edited: map[string]*schema.Schema{}, servers: map[server]*Protocol{}}
}

// Next is a [capture.Source].
func (r *Recognizer) Next(p *capture.Packet) error {
	if len(r.ahead) == 0 {
		if r.err == nil {
			r.err = r.next(p)
		}
		if r.err != nil {
			return r.err
		} else if r.settled(p) {
			return nil
		}
		r.keep(p)
	} else if *p = r.ahead[0]; r.settled(p) {
		r.ahead, r.bytes = r.ahead[1:], r.bytes-len(p.Data)
		return nil
	}
	r.recognize(0)
	return r.Next(p)
}

// Busiest reads ahead, and returns the protocol that most of the first payloads have.
func (r *Recognizer) Busiest() (Protocol, error) {
	for i := 0; (i < len(r.ahead) || r.read()) && i < 4*autoPayloads && r.isSoonAfter(i, 0); i++ {
		if r.due(&r.ahead[i]) {
			r.recognize(i)
		}
	}
	var busiest Protocol
	counts := map[*Protocol]int{}
	for i := range r.ahead {
		if found := r.servers[serverOf(&r.ahead[i])]; found != nil && found.Schema != nil {
			if counts[found]++; counts[found] > busiest.Payloads {
				busiest, busiest.Payloads = *found, counts[found]
			}
		}
	}
	return busiest, r.refusal
}

func (r *Recognizer) read() bool {
	var p capture.Packet
	if r.err == nil && r.bytes < autoBytes && len(r.ahead) < 100*autoPayloads {
		if r.err = r.next(&p); r.err == nil {
			r.keep(&p)
			return true
		}
	}
	return false
}

func (r *Recognizer) keep(p *capture.Packet) {
	r.ahead, r.bytes = append(r.ahead, p.Clone()), r.bytes+len(p.Data)
}

// isSoonAfter subtracts, since adding a few seconds to a huge time would not change it.
func (r *Recognizer) isSoonAfter(i, first int) bool {
	return seconds(&r.ahead[i])-seconds(&r.ahead[first]) < autoSeconds
}

// due tells whether a payload's server is to be recognised now.
func (r *Recognizer) due(p *capture.Packet) bool {
	found := r.servers[serverOf(p)]
	if found == nil {
		return len(r.servers) < MaxFlows
	}
	return found.Schema == nil && found.tries < autoTries && p.N >= found.retry
}

// settled counts a payload, unless its server is first to be recognised.
func (r *Recognizer) settled(p *capture.Packet) bool {
	if r.due(p) {
		return false
	}
	if found := r.servers[serverOf(p)]; found != nil {
		r.mu.Lock()
		found.Payloads++
		r.mu.Unlock()
	}
	return true
}

// recognize finds the protocol of the server of a payload that has been read ahead, by those from there on.
func (r *Recognizer) recognize(first int) {
	var sample []capture.Packet
	at := serverOf(&r.ahead[first])
	for i := first; len(sample) < autoPayloads && (i < len(r.ahead) || r.read()) && (!r.ahead[i].Timed || r.isSoonAfter(i, first)); i++ {
		if serverOf(&r.ahead[i]) == at {
			sample = append(sample, r.ahead[i])
		}
	}
	found := Recognize(sample, r.skip)
	if found.Schema != nil && r.edited[found.Name] == nil {
		edited, err := found.Schema.Apply(r.edits...)
		r.edited[found.Name], r.refusal = cmp.Or(edited, found.Schema), cmp.Or(err, r.refusal)
	}
	found.Schema, found.from, found.retry = r.edited[found.Name], sample[0].N, sample[len(sample)-1].N+1
	r.mu.Lock()
	defer r.mu.Unlock()
	if before := r.servers[at]; before != nil {
		found.Payloads, found.tries = before.Payloads, before.tries
	}
	if len(sample) >= autoPayloads/10 { // a few stray payloads use up no try
		found.tries++
	}
	r.servers[at] = &found
}

func (r *Recognizer) schemaOf(p *capture.Packet) *schema.Schema {
	r.mu.Lock()
	defer r.mu.Unlock()
	if found := r.servers[serverOf(p)]; found != nil && p.N >= found.from {
		return found.Schema
	}
	return nil
}

// String says in one line what was taken for the payloads so far.
func (r *Recognizer) String() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	protocols, payloads, unknown := map[string]*Protocol{}, map[string]int{}, 0
	for _, found := range r.servers {
		if found.Schema == nil {
			unknown += found.Payloads
		} else {
			protocols[found.Name] = found
			payloads[found.Name] += found.Payloads
		}
	}
	if len(protocols) == 0 {
		return Protocol{}.String()
	}
	busiestFirst := func(a, b string) int { return cmp.Or(payloads[b]-payloads[a], strings.Compare(a, b)) }
	var parts []string
	for _, name := range slices.SortedFunc(maps.Keys(protocols), busiestFirst) {
		parts = append(parts, protocols[name].String())
	}
	if unknown > 0 {
		parts = append(parts, english.Count(unknown, "packet")+" of no known protocol, shown as bytes")
	}
	return strings.Join(parts, "; ")
}

// RecognizeStore returns the protocol that most of a kept capture's payloads have.
func RecognizeStore(store *capture.Store, skip int) Protocol {
	next := 0
	r := NewRecognizer(func(p *capture.Packet) error {
		if next++; next > min(store.Len(), 500*autoPayloads) {
			return io.EOF
		}
		return store.At(next-1, p)
	}, skip, nil)
	if err := capture.Source(r.Next).Each(func(*capture.Packet) error { return nil }); err != nil {
		return Protocol{}
	}
	var busiest Protocol
	for _, found := range r.servers {
		if found.Schema != nil && cmp.Or(found.Payloads-busiest.Payloads, busiest.from-found.from) > 0 {
			busiest = *found
		}
	}
	return busiest
}
