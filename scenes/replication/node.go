package replication

import (
	"bitlens/codec/schema"
	"bitlens/scenes"
)

// maxRepeats bounds the copies of one field in a packet's header or in a record.
const maxRepeats = 4096

// An origin is where a node's value comes from.
type origin uint8

const (
	fromPlan origin = iota // the node's own code or data
	fromMembers
	fromEntities
	fromSource
	fromID
	fromRemoved
	fromSeq
	fromBaselineSeq
	fromBaselineAge
)

// A node is a field that is given a value.
type node struct {
	field    *schema.Field
	origin   origin
	gate     int
	repeats  int
	inRecord bool
	members  []*node
	channel  *channel
	code     uint64
	data     []byte
}

// A scope is what a group passes on to its members.
type scope struct {
	inRecord, conditional bool
	gate, copies          int
}

func (p *plan) members(group *schema.Field, in scope) (nodes []*node, err error) {
	var taken *schema.Case
	if group.Switch != nil {
		if code, ok := p.selectors[group.Switch.Field]; ok {
			taken = group.CaseOf(group.Switch.Field.Coding.(schema.Integer).Int(code))
		} else {
			in.conditional = true
		}
	}
	for _, f := range group.Fields {
		if p.excluded(f) || taken != nil && f.Case != taken || f.Shape == schema.Computed || f.Shape == schema.Align {
			continue
		}
		n, err := p.node(f, in)
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, n)
	}
	return nodes, nil
}

func (p *plan) node(f *schema.Field, in scope) (n *node, err error) {
	n = &node{field: f, inRecord: in.inRecord}
	if f == p.binding.records {
		n.origin = fromEntities
		n.members, err = p.members(f, scope{inRecord: true, copies: 1})
		return n, err
	}
	if n.repeats, err = p.repeats(f); err != nil {
		return nil, err
	}
	if n.repeats > maxRepeats || in.copies*n.repeats > maxRepeats {
		return nil, p.refuse(f, "it is repeated past a simulation's limit of %d times", maxRepeats)
	}
	in.copies *= n.repeats
	in.conditional = in.conditional || f.If != nil
	if in.inRecord {
		in.gate = p.gate(f, in.gate)
	}
	n.gate = in.gate
	if f.Shape == schema.Group {
		n.origin = fromMembers
		n.members, err = p.members(f, in)
		return n, err
	}
	return n, p.leaf(n, in)
}

// repeats says how often to send a field that is not the records.
func (p *plan) repeats(f *schema.Field) (int, error) {
	if f.Repeat == nil {
		return 1, nil
	}
	records, count := p.binding.records, f.Repeat.Field
	n, fixed := constant(f.Repeat)
	switch {
	case !fixed && f.Repeat.Op != "end" && (count == nil || count.Counts == nil):
		return 0, p.refuse(f, "a simulation cannot work back from repeat: %s to a count; repeat by a field, a number or end", f.Repeat)
	case !fixed && count != nil && records != nil && count == records.Repeat.Field:
		return 0, p.refuse(f, "a simulation cannot fill a second list by the count of %s; move its fields into those records", records.Name)
	case within(records, f) && fixed && n != 1:
		return 0, p.refuse(f, "a simulation cannot spread entities over %d lists; repeat it by a count", n)
	case within(records, f):
		return 1, nil
	case fixed || count == nil:
		return n, nil
	case count.Sample != nil:
		return int(max(0, min(count.Sample.Number, maxRepeats+1))), nil
	}
	return int(max(0, min(count.Min, maxRepeats+1))), nil
}

// gate returns the innermost gate of a field, adding any that are its own.
func (p *plan) gate(f *schema.Field, outer int) int {
	add := func(outer int) int {
		p.gates = append(p.gates, outer)
		return len(p.gates) - 1
	}
	if f.Mask != nil {
		key := maskBit{f.Mask, f.MaskBit}
		if p.bitGates[key] == 0 {
			p.bitGates[key] = add(p.maskGates[f.Mask])
		}
		outer = p.bitGates[key]
	}
	if f.Optional {
		outer = add(outer)
	}
	if f.Type == "mask" {
		p.maskGates[f] = outer
	}
	return outer
}

func (p *plan) leaf(n *node, in scope) error {
	f := n.field
	column := p.binding.meaning[f.Index]
	switch {
	case f.Const != nil:
		n.code = *f.Const
	case column == removedColumn:
		n.origin, p.removal = fromRemoved, n.gate
	case column == idColumn:
		n.origin = fromID
	case f.Role == "seq":
		n.origin = fromSeq
	case p.origins[f] != fromPlan:
		n.origin = p.origins[f]
	case column >= 0:
		n.origin, n.channel = fromSource, p.addChannel(n, column, in)
		return nil
	default:
		if err := p.sample(n); err != nil {
			return err
		}
		if in.inRecord && in.copies > 0 && !derived(f) {
			p.addChannel(n, unbound, in)
		}
	}
	if n.gate != 0 && (n.origin != fromPlan && n.origin != fromRemoved || f.Counts != nil) {
		p.required = append(p.required, n.gate)
	}
	return nil
}

// sample gives a node the value that it has in every packet.
func (p *plan) sample(n *node) error {
	f := n.field
	code, selects := p.selectors[f]
	if f.Sample == nil && !selects && !derived(f) {
		p.unvalued = append(p.unvalued, n)
	}
	switch {
	case selects:
		n.code = code
	case f.Shape == schema.Rotation:
		n.code, _ = f.Quaternion.Encode(quaternion{3: 1})
	case f.Shape == schema.Number && f.Sample != nil:
		n.code, _ = f.Coding.Encode(f.Sample.Number)
	case f.Shape == schema.Number:
		n.code, _ = f.Coding.Encode(0)
	case f.Sample != nil:
		n.data = f.Sample.Data
	case f.Size != nil && f.Terminator < 0:
		size, _ := constant(f.Size)
		if size > maxRepeats {
			return p.refuse(f, "its size is past a simulation's limit of %d bytes", maxRepeats)
		}
		n.data = make([]byte, size)
	}
	return nil
}

func (p *plan) addChannel(n *node, column scenes.Column, in scope) *channel {
	f := n.field
	c := &channel{field: f, index: len(p.channels), column: column, gate: n.gate, period: f.Period, conditional: in.conditional}
	if column == scenes.Heading && c.period == 0 {
		c.period = 360
	}
	if n.gate != 0 && !in.conditional {
		c.leastBits = leastBits(n) * in.copies
	}
	p.channels, p.channelOf[f.Index] = append(p.channels, c), c
	return c
}

// leastBits is the fewest bits that a value takes when it is sent.
func leastBits(n *node) int {
	switch f := n.field; {
	case f.Shape == schema.Data:
		return 8 * len(n.data)
	case f.Relative != nil:
		return min(f.Relative.Bits, f.Bits, 8)
	case f.Varint != 0:
		return 8
	default:
		return f.Bits
	}
}
