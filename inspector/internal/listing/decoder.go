package listing

import (
	"errors"
	"fmt"
	"slices"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/workspace"
)

// A packet is a captured packet, less the skipped bytes, with what it decoded to.
type packet struct {
	capture.Packet
	values schema.Packet
	fault  *schema.PacketError
	// unread counts the whole bytes that no field claimed in a packet with no fault.
	unread int
	// unresolved is the first entry whose baseline is missing, or -1.
	unresolved int
}

// A Decoder skips, decodes and filters one packet at a time. Of a flow with
// relative fields it must see every packet, in order.
type Decoder struct {
	schema    *schema.Schema
	skip      int
	filter    *schema.Filter
	histories *Histories
	current   packet
}

// NewDecoder checks the options' Skip and compiles their Filter.
func NewDecoder(o Options) (*Decoder, error) {
	if o.Skip < 0 {
		return nil, fmt.Errorf("--skip is %d; give the bytes to skip, 0 or more", o.Skip)
	}
	d := &Decoder{schema: o.Schema, skip: o.Skip, histories: NewHistories(o.Schema)}
	if o.Filter != "" {
		var err error
		if d.filter, err = schema.NewFilter(o.Schema, o.Filter); err != nil {
			return nil, fmt.Errorf("--filter: %w", err)
		}
	}
	return d, nil
}

// Decode returns a packet's values, valid until the next call, and whether it
// passes the filter. It counts the packet in the summary.
func (d *Decoder) Decode(captured *capture.Packet, summary *Summary) (values *schema.Packet, matches bool) {
	p := &d.current
	p.Packet = *captured
	d.decode(p)
	summary.Read++
	if matches = d.matches(p); matches {
		summary.add(p)
	}
	return &p.values, matches
}

func (d *Decoder) decode(p *packet) {
	size := len(p.Data)
	p.Data, p.fault, p.unread, p.unresolved = p.Data[min(size, d.skip):], nil, 0, -1
	if size < d.skip {
		p.values.Reset()
		p.fault = &schema.PacketError{Path: "(skipped)", Message: fmt.Sprintf("needs %s, %d left", workspace.Count(d.skip, "byte"), size)}
		return
	}
	if d.schema == nil {
		return
	}
	err := errors.Join(d.schema.Decode(&p.values, p.Data), d.histories.Resolve(p.Flow(), &p.values))
	if err == nil {
		p.unread = p.values.Unread() / 8
	} else if !errors.As(err, &p.fault) {
		p.fault = &schema.PacketError{Path: "(flow)", Message: err.Error()}
	}
	if d.histories != nil {
		p.unresolved = slices.IndexFunc(p.values.Entries, func(e schema.Entry) bool { return e.Kind == schema.Unresolved })
	}
}

func (d *Decoder) matches(p *packet) bool {
	if d.filter == nil {
		return true
	}
	return d.filter.Match(&p.values, workspace.Envelope(&p.Packet, p.Data))
}
