package flow

import (
	"fmt"
	"slices"
	"sync"

	"bitlens/assets"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/input"
)

// Auto is the name that asks for each flow's protocol to be recognised.
const Auto = "auto"

const (
	// A server is recognised by up to so many payloads, from so many seconds and bytes of the capture.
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
