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
	fromAnyRemoved
	fromSeq
	fromBaselineSeq
	fromBaselineAge
)

// A node is a field that is given a value.
type node struct {
	field    *schema.Field
	origin   origin
	gate     int
	list     bool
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

// nodes returns those of some steps, less what the packets never hold.
func (p *plan) nodes(steps []*schema.Step, in scope) (nodes []*node, err error) {
	for _, s := range steps {
		var more []*node
		switch {
		case s.Op == schema.OpCompute || s.Op == schema.OpAlign || s.Op != schema.OpCase && p.excluded(s.Field):
		case s.Op == schema.OpWord || s.Op == schema.OpCase || s.Op == schema.OpIf || s.Op == schema.OpFlag:
			more, err = p.nodes(s.Body, p.enter(s, in))
		case s.Op == schema.OpRepeat:
			more, err = p.list(s, in)
		default:
			more = []*node{{field: s.Field, gate: in.gate, inRecord: in.inRecord}}
			err = p.fill(more[0], s, in)
		}
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, more...)
	}
	return nodes, nil
}

// enter returns the scope within a step. Outside the records, every gate is open.
func (p *plan) enter(s *schema.Step, in scope) scope {
	if s.Gate != nil && in.inRecord {
		if in.gate = p.gateOf[s.Gate]; in.gate == 0 {
			in.gate = len(p.gates)
			p.gates, p.gateOf[s.Gate] = append(p.gates, p.gateOf[s.Gate.Outer]), in.gate
		}
	}
	in.conditional = in.conditional || s.Op == schema.OpIf && s.Gate == nil
	return in
}

func (p *plan) fill(n *node, s *schema.Step, in scope) (err error) {
	if s.Op != schema.OpGroup && s.Op != schema.OpSwitch {
		return p.leaf(n, s, in)
	}
	members := s.Body
	if s.Op == schema.OpSwitch {
		if code, ok := p.selectors[s.Expr.Field]; ok {
			members, _ = s.Members(s.Expr.Field.Coding.(schema.Integer).Int(code))
		} else {
			in.conditional = true
		}
	}
	n.origin = fromMembers
	n.members, err = p.nodes(members, in)
	return err
}

func (p *plan) list(s *schema.Step, in scope) (nodes []*node, err error) {
	records, repeats := s == p.binding.list, 0
	if records {
		in = scope{inRecord: true, copies: 1}
	} else if repeats, err = p.repeats(s); err != nil {
		return nil, err
	} else if in.copies *= repeats; max(repeats, in.copies) > maxRepeats {
		return nil, p.refuse(s.Field, "it is repeated past a simulation's limit of %d times", maxRepeats)
	}
	if nodes, err = p.nodes(s.Body, in); err != nil {
		return nil, err
	}
	if nodes[0].list, nodes[0].repeats = true, repeats; records {
		nodes[0].origin = fromEntities
	}
	return nodes, nil
}

// repeats says how often to send a field that is not the records.
func (p *plan) repeats(s *schema.Step) (int, error) {
	count, n, fixed, err := p.counter(s)
	switch records := p.binding.records; {
	case err != nil:
		return 0, err
	case count != nil && records != nil && count == p.count:
		return 0, p.refuse(s.Field, "a simulation cannot fill a second list by the count of %s; move its fields into those records", records.Name)
	case records.Within(s.Field) && fixed && n != 1:
		return 0, p.refuse(s.Field, "a simulation cannot spread entities over %d lists; repeat it by a count", n)
	case records.Within(s.Field):
		return 1, nil
	case count == nil:
		return n, nil
	case count.Sample != nil:
		return int(max(0, min(count.Sample.Number, maxRepeats+1))), nil
	}
	return int(max(0, min(count.Min, maxRepeats+1))), nil
}

func (p *plan) leaf(n *node, s *schema.Step, in scope) error {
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
		n.origin, n.channel = fromSource, p.addChannel(n, s, column, in)
		return nil
	default:
		if err := p.sample(n); err != nil {
			return err
		}
		if in.inRecord && in.copies > 0 && !f.Derived() {
			p.addChannel(n, s, unbound, in)
		}
	}
	if n.gate != 0 && (n.origin != fromPlan && n.origin != fromRemoved || s.Origin == schema.Length) {
		p.required = append(p.required, n.gate)
	}
	return nil
}

// sample gives a node the value that it has in every packet.
func (p *plan) sample(n *node) error {
	f := n.field
	code, selects := p.selectors[f]
	if f.Sample == nil && !selects && !f.Derived() {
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

func (p *plan) addChannel(n *node, s *schema.Step, column scenes.Column, in scope) *channel {
	f := n.field
	c := &channel{field: f, index: len(p.channels), column: column, gate: n.gate, period: f.Period, conditional: in.conditional}
	c.always = n.gate == 0 && isMotion(column) && f.Classes == nil
	if column == scenes.Heading && c.period == 0 {
		c.period = 360
	}
	if n.gate != 0 && !in.conditional {
		if c.leastBits = max(s.MinBits(), 8*len(n.data)); s.Op == schema.OpDifference {
			c.leastBits = min(f.Relative.Bits, f.Bits, 8)
		}
		c.leastBits *= in.copies
	}
	p.channels, p.channelOf[f.Index] = append(p.channels, c), c
	return c
}
