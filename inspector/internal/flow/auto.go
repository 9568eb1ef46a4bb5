package flow

import (
	"cmp"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"bitlens/assets"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/english"
	"bitlens/inspector/internal/input"
)

// Auto is the name that asks for each flow's protocol to be recognised.
const Auto = "auto"

const (
	// A server is judged by up to so many payloads, from so many seconds and bytes of the capture.
	autoPayloads = 400
	autoSeconds  = 4
	autoBytes    = 32 << 20
	// One that is not recognised is tried so many times, on later payloads.
	autoTries = 3
	// Of its messages, so many in ten must fit a layout.
	autoTenths = 9
)

// SchemaName returns the name by which [input.Schema] gives the protocol's schema.
func (p Protocol) SchemaName() string {
	if p.Transport {
		name, _ := input.Over(p.Name, "", nil)
		return name
	}
	return p.Name
}

// A Protocol is what some flows were recognised as.
type Protocol struct {
	// Name is a preset. If it is a Transport, the Schema only opens its messages.
	Name      string
	Transport bool
	Schema    *schema.Schema
	Server    netip.AddrPort
	Payloads  int

	from, tries, retry int // the N at which it holds, and before which it is not tried again
}

// candidates are the presets that say how to recognise them, those with most layers first.
var candidates = sync.OnceValue(func() (list []Protocol) {
	for _, name := range assets.Presets() {
		text, _ := assets.Preset(name)
		s, err := schema.Parse(name, text)
		if err != nil || !s.Recognized(func(string) bool { return true }) {
			continue
		}
		p := Protocol{Name: name, Schema: s}
		if bare, err := schema.Parse(name+".yaml", input.Bare(name)); err == nil {
			p.Transport, p.Schema = true, bare
		}
		list = append(list, p)
	}
	// A format that any game might use comes after the protocols that use it.
	detail := func(p Protocol) (n int) {
		for s := p.Schema; s != nil; s = s.Over() {
			n += len(s.Fields)
		}
		return n
	}
	slices.SortStableFunc(list, func(a, b Protocol) int { return detail(b) - detail(a) })
	return list
})

// Recognize returns the protocol of some payloads to and from one server. Its Schema is nil if none fits.
func Recognize(payloads []capture.Packet, skip int) Protocol {
	size := 0
	for i := range payloads {
		size += len(payloads[i].Data)
	}
	for _, p := range candidates() {
		if size >= 16 && p.explains(payloads, skip) {
			return p
		}
	}
	return Protocol{}
}

// explains tells whether nearly all payloads fit, and each layer has met the fields that mark it.
func (p Protocol) explains(payloads []capture.Packet, skip int) bool {
	d, _ := NewDecoder(Options{Layout: Layout{Schema: p.Schema, Skip: skip}}) // the caller has checked the skip
	met, fitting, failed := map[*schema.Schema]map[string]bool{}, map[*schema.Schema]int{}, 0
	d.Watch = func(m *schema.Message, _ bool) {
		if m.Cut {
			return
		} else if m.Err != nil || m.Values.Unread() >= 8 {
			failed++
			return
		}
		if fitting[m.Schema]++; met[m.Schema] == nil {
			met[m.Schema] = map[string]bool{}
		}
		for i := range m.Values.Entries {
			// Almost any byte is some value of MessagePack, so only a value with several members counts.
			if e := &m.Values.Entries[i]; e.Field != nil && e.Field.Node == nil && e.Width > 0 || e.Kind == schema.Value && e.Field.Shape == schema.Computed {
				met[m.Schema][e.Field.Name] = true
			} else if e.Field != nil && e.Field.Node != nil && e.End > i+3 {
				met[m.Schema][e.Field.Node.Source.Name] = true
			}
		}
	}
	ignore := func(*Message) bool { return true }
	for i := range payloads {
		if d.decode(&payloads[i], 0, ignore); failed > len(payloads)/2 {
			return false
		}
	}
	d.Flush()(ignore)
	s := p.Schema
	if p.Transport {
		s = s.Over()
	}
	for ; s != nil; s = s.Over() {
		if 10*fitting[s] < autoTenths*(fitting[s]+failed) || !s.Recognized(func(name string) bool { return met[s][name] }) {
			return false
		}
	}
	return true
}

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

// String says what was recognised.
func (p Protocol) String() string {
	switch {
	case p.Name == "":
		return "no known protocol was recognised, so the packets are shown as bytes"
	case p.Transport:
		return fmt.Sprintf("recognised the transport %s; the game's messages are shown as bytes, and a schema with over: %[1]s reads them", p.Name)
	}
	return "recognised " + p.Name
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
