package replication

import (
	"fmt"
	"math"
	"slices"

	"bitlens/codec/schema"
)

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

	count      *schema.Field // of the records, or nil
	capacity   int           // the most records in a packet
	fixed      bool          // a packet has exactly that many
	needsOne   bool          // the count cannot say 0
	recordBits int           // the least that a record takes
	elastic    bool          // the header's size depends on the records
	relative   bool
	maxAge     int // of a baseline, in packets

	origins   map[*schema.Field]origin // of fields that name a baseline, or announce removals
	selectors map[*schema.Field]uint64 // the codes that pick the cases of switches
	gateOf    map[*schema.Gate]int
}

func newPlan(s *schema.Schema, b *binding, entities int) (*plan, error) {
	p := &plan{
		schema: s, binding: b, gates: []int{0}, channelOf: make([]*channel, len(s.Fields)),
		origins: map[*schema.Field]origin{}, selectors: map[*schema.Field]uint64{},
		gateOf: map[*schema.Gate]int{},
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
	p.findRemovalFlag()
	var err error
	p.root, err = p.nodes(s.Program().Body, scope{inRecord: b.records == nil, copies: 1})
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

// counter returns the field that counts a list, or the list's fixed length. One
// that runs to the end of the packet has neither.
func (p *plan) counter(list *schema.Step) (count *schema.Field, n int, fixed bool, err error) {
	if list.Expr == nil {
		return nil, 0, false, nil
	}
	if n, fixed = constant(list.Expr); fixed {
		return nil, n, true, nil
	}
	if count = list.Expr.Field; count == nil || count.Counts == nil {
		err = p.refuse(list.Field, "a simulation cannot work back from repeat: %s to a count; repeat by a field, a number or end", list.Expr)
	}
	return count, 0, false, err
}

func (p *plan) countRecords(entities int) (err error) {
	list := p.binding.list
	if list == nil {
		p.capacity, p.needsOne = 1, true
		return nil
	}
	p.recordBits = list.Bits
	switch p.count, p.capacity, p.fixed, err = p.counter(list); {
	case p.fixed && entities != p.capacity && (p.binding.id == nil || p.capacity == 0 || entities%p.capacity != 0):
		return p.refuse(list.Field, "a packet holds exactly %d records, and there are %d entities; use --entities %[1]d, or repeat by a count", p.capacity, entities)
	case p.count != nil:
		p.capacity, p.needsOne = int(max(1, min(p.count.Max, float64(entities)))), p.count.Min > 0
		p.elastic = p.count.Varint != 0 || p.count.Classes != nil
	case !p.fixed:
		p.capacity = entities
	}
	return err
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
	free := func(g *schema.Field) bool { return g != nil && g != seq && !g.Derived() }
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

// findRemovalFlag finds a field of the header that says whether the records have `removed`.
func (p *plan) findRemovalFlag() {
	if removed := p.binding.removed; removed != nil && removed.If != nil {
		if f := removed.If.Field; f != nil && f.Record() != removed.Record() && f.Sample == nil && !f.Derived() {
			p.origins[f], p.elastic = fromAnyRemoved, true
		}
	}
}

// pickCase fixes the field that a group switches on. If the source, a string or a
// longer expression decides, all cases are offered and the encoder takes one.
func (p *plan) pickCase(group *schema.Field) error {
	if group.Switch == nil {
		return nil
	}
	f := group.Switch.Field
	if f == nil || f.Shape != schema.Number || f.Derived() || p.binding.meaning[f.Index] != unbound || f.Role == "seq" {
		return nil
	}
	var wanted *schema.Case
	for _, member := range group.Fields {
		if p.binding.anchor.Within(member) || wanted == nil && p.holdsMotion(member) {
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
	return isMotion(p.binding.meaning[f.Index]) || slices.ContainsFunc(f.Fields, p.holdsMotion)
}
