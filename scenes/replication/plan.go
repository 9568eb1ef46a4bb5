package replication

import (
	"fmt"
	"math"
	"slices"

	"bitlens/codec/schema"
	"bitlens/scenes"
)

// maxRepeats bounds the copies of one field in a packet's header or in a record.
const maxRepeats = 4096

// A plan says where each value of a packet comes from.
type plan struct {
	schema  *schema.Schema
	binding *binding
	root    []*node

	channels  []*channel
	channelOf []*channel // by Field.Index
	// gates holds the gate around each gate. A gate is a mask bit or a presence
	// bit within a record, and gate 0 is the record itself.
	gates []int
	// required are the gates that are open in every record; removal is the one
	// around the field `removed`.
	required []int
	removal  int
	unvalued []*node

	capacity   int  // the most records in a packet
	fixed      bool // a packet has exactly that many
	needsOne   bool // the count cannot say 0
	recordBits int  // the least that a record takes
	relative   bool
	maxAge     int // of a baseline, in packets

	origins   map[*schema.Field]origin // of fields that name a baseline
	selectors map[*schema.Field]uint64 // the codes that pick the cases of switches
	bitGates  map[maskBit]int
	maskGates map[*schema.Field]int
}

type maskBit struct {
	mask *schema.Field
	bit  int
}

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

func newPlan(s *schema.Schema, b *binding, entities int) (*plan, error) {
	p := &plan{
		schema: s, binding: b, gates: []int{0}, channelOf: make([]*channel, len(s.Fields)),
		origins: map[*schema.Field]origin{}, selectors: map[*schema.Field]uint64{},
		bitGates: map[maskBit]int{}, maskGates: map[*schema.Field]int{},
	}
	if err := p.countRecords(entities); err != nil {
		return nil, err
	}
	for _, f := range s.Fields {
		if p.excluded(f) {
			continue
		}
		if err := p.findBaseline(f); err != nil {
			return nil, err
		}
		if err := p.pickCase(f); err != nil {
			return nil, err
		}
	}
	var err error
	p.root, err = p.members(s.Root, scope{inRecord: b.records == nil, copies: 1})
	return p, err
}

func (p *plan) excluded(f *schema.Field) bool { return exclusive(f, p.binding.anchor) }

func (p *plan) refuse(f *schema.Field, format string, args ...any) error {
	return fmt.Errorf("line %d of the schema: %s: %s", f.Line, f.Name, fmt.Sprintf(format, args...))
}

// constant returns a count or size that is the same in every packet.
func constant(e *schema.Expr) (int, bool) {
	v := e.Value
	if f := e.Field; f != nil && f.Const != nil {
		v = f.Coding.(schema.Integer).Int(*f.Const)
	} else if e.Op != "number" {
		return 0, false
	}
	return int(max(0, min(v, math.MaxInt32))), true
}

func (p *plan) countRecords(entities int) error {
	records := p.binding.records
	if records == nil {
		p.capacity, p.needsOne = 1, true
		return nil
	}
	if records.Switch == nil {
		for _, f := range records.Fields {
			p.recordBits += f.MinBits()
		}
	}
	count := records.Repeat
	switch p.capacity, p.fixed = constant(count); {
	case p.fixed && entities != p.capacity && (p.binding.id == nil || p.capacity == 0 || entities%p.capacity != 0):
		return p.refuse(records, "a packet holds exactly %d records, and there are %d entities; use --entities %[1]d, or repeat by a count", p.capacity, entities)
	case p.fixed:
	case count.Op == "end":
		p.capacity = entities
	case count.Field != nil && count.Field.Counts != nil:
		p.capacity, p.needsOne = int(max(1, min(count.Field.Max, float64(entities)))), count.Field.Min > 0
	default:
		return p.refuse(records, "a simulation cannot work back from repeat: %s to a count; repeat by a field, a number or end", count)
	}
	return nil
}

// findBaseline finds the field by which a relative field names its baseline.
func (p *plan) findBaseline(f *schema.Field) error {
	if f.Relative == nil {
		return nil
	}
	seq, e := p.schema.Seq, f.Relative.Baseline
	if !p.relative {
		// Beyond half its range, a receiver cannot tell an old number from a new one.
		p.relative, p.maxAge = true, int(min(schema.HistoryDepth-1, seq.Top/2))
	}
	for e.Field != nil && e.Field.Shape == schema.Computed {
		e = e.Field.Value
	}
	free := func(g *schema.Field) bool { return g != nil && g != seq && !derived(g) }
	back := e.Op == "-" && e.Y != nil && e.X.Field == seq
	switch {
	case free(e.Field) && e.Field.Top >= seq.Top:
		p.origins[e.Field] = fromBaselineSeq
	case back && free(e.Y.Field) && e.Y.Field.Min <= 0:
		p.origins[e.Y.Field] = fromBaselineAge
		p.maxAge = int(min(float64(p.maxAge), e.Y.Field.Max))
	case !back || e.Y.Op != "number":
		return p.refuse(f, "a simulation cannot fill in baseline: %s; use a field as wide as %s, or %[2]s minus a field", f.Relative.Baseline, seq.Name)
	}
	return nil
}

// pickCase fixes the field that a group switches on. If the source or a longer
// expression decides, all cases are offered and the encoder takes one.
func (p *plan) pickCase(group *schema.Field) error {
	if group.Switch == nil {
		return nil
	}
	f := group.Switch.Field
	if f == nil || derived(f) || p.binding.meaning[f.Index] != unbound || f.Role == "seq" {
		return nil
	}
	var wanted *schema.Case
	for _, member := range group.Fields {
		if within(p.binding.anchor, member) || wanted == nil && p.holdsMotion(member) {
			wanted = member.Case
		}
	}
	coding := f.Coding.(schema.Integer)
	suits := func(code uint64) bool {
		taken := group.CaseOf(coding.Int(code))
		return taken != nil && (wanted == nil || taken == wanted)
	}
	if f.Sample != nil {
		code, _ := coding.Encode(f.Sample.Number)
		if p.selectors[f] = code; !suits(code) {
			return p.refuse(f, "its sample picks no case of %s that has motion; change the sample, or remove it", group.Name)
		}
		return nil
	}
	if code, picked := p.selectors[f]; picked && suits(code) {
		return nil
	}
	for _, c := range group.Cases {
		for _, v := range c.Values {
			// The default case is one step from a listed value, if anywhere.
			for _, near := range [...]int64{v, v + 1, v - 1} {
				if code, clamped := coding.Encode(float64(near)); !clamped && suits(code) {
					p.selectors[f] = code
					return nil
				}
			}
		}
	}
	return nil
}

func (p *plan) holdsMotion(f *schema.Field) bool {
	c := p.binding.meaning[f.Index]
	return c >= 0 && c < scenes.FirstExtra || slices.ContainsFunc(f.Fields, p.holdsMotion)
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
