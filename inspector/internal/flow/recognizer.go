package flow

import (
	"cmp"
	"io"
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
	ahead []capture.Packet
	bytes int   // of those
	err   error // that follows them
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
	return &Recognizer{next: next, skip: max(0, skip), edits: edits, servers: map[server]*Protocol{}}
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
	for i := 0; (i < len(r.ahead) || r.read()) && i < 4*autoPayloads && seconds(&r.ahead[i]) < seconds(&r.ahead[0])+autoSeconds; i++ {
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
	r.ahead, r.bytes = append(r.ahead, *p), r.bytes+len(p.Data)
	r.ahead[len(r.ahead)-1].Data = slices.Clone(p.Data)
}

// due tells whether a payload's server is to be judged now.
func (r *Recognizer) due(p *capture.Packet) bool {
	found := r.servers[serverOf(p)]
	if found == nil {
		return len(r.servers) < MaxFlows
	}
	return found.Schema == nil && found.tries < autoTries && p.N >= found.retry
}

// settled counts a payload, unless its server is first to be judged.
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

// recognize judges the server of a payload that has been read ahead, by those from there on.
func (r *Recognizer) recognize(first int) {
	var sample []capture.Packet
	at, start := serverOf(&r.ahead[first]), seconds(&r.ahead[first])
	for i := first; len(sample) < autoPayloads && (i < len(r.ahead) || r.read()) && (!r.ahead[i].Timed || seconds(&r.ahead[i]) < start+autoSeconds); i++ {
		if serverOf(&r.ahead[i]) == at {
			sample = append(sample, r.ahead[i])
		}
	}
	found := Recognize(sample, r.skip)
	if found.Schema != nil {
		if edited, err := found.Schema.Apply(r.edits...); err != nil {
			r.refusal = err
		} else {
			found.Schema = edited
		}
	}
	found.Server, found.from, found.retry = at.address, sample[0].N, sample[len(sample)-1].N+1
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
	totals, unknown := map[string]*Protocol{}, 0
	var list []*Protocol
	for _, found := range r.servers {
		if found.Schema == nil {
			unknown += found.Payloads
			continue
		} else if totals[found.Name] == nil {
			totals[found.Name] = &Protocol{Name: found.Name, Transport: found.Transport}
			list = append(list, totals[found.Name])
		}
		totals[found.Name].Payloads += found.Payloads
	}
	if list == nil {
		return Protocol{}.String()
	}
	slices.SortFunc(list, func(a, b *Protocol) int { return cmp.Or(b.Payloads-a.Payloads, strings.Compare(a.Name, b.Name)) })
	var parts []string
	for _, p := range list {
		parts = append(parts, p.String())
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
