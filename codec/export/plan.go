package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bitlens/codec/schema"
)

// A plan says where a Sender gets each value of a packet, as package
// replication's does for a simulation.
type plan struct {
	*model
	records, id, removed, count *member
	// removals says whether a packet has a removed record. age or baseline names its baseline.
	removals, age, baseline *member
	selectors               map[*member]uint64 // the codes that pick the header's cases
	channels                []*member          // the records' fields that a game gives values
	gates                   []*schema.Gate     // within a record, which itself is the first, nil
	required                []int              // the gates that are open in every record
	maxAge                  int                // of a baseline, in packets
}

var (
	componentRoles = strings.Fields("qx qy qz qw")
	motionRoles    = append(strings.Fields("x y z vx vy vz speed heading sx sy sz rotation"), componentRoles...)
)

func (m *member) moves() bool { return slices.Contains(motionRoles, m.Role) }

// axis is 0 to 3 for a component of the rotation, 4 for all of it, and otherwise -1.
func (m *member) axis() int {
	return slices.Index(append(slices.Clip(componentRoles), "rotation"), m.Role)
}

func refusal(m *member, what, remedy string) error {
	return fmt.Errorf("%s: %s cannot be exported with replication; %s", m.Path, what, remedy)
}

func newPlan(m *model) (*plan, error) {
	p := &plan{model: m, selectors: map[*member]uint64{}, gates: []*schema.Gate{nil}}
	if err := p.findRecords(); err != nil {
		return nil, err
	}
	if err := p.findBaseline(); err != nil {
		return nil, err
	}
	if err := p.pickCases(m.root); err != nil {
		return nil, err
	}
	if err := p.visit(m.root); err != nil {
		return nil, err
	}
	seq := m.s.Seq
	switch {
	case seq == nil && (len(p.gates) > 1 || p.removed != nil || !slices.ContainsFunc(p.channels, p.always)):
		return nil, refusal(p.records, "a layout that needs acknowledgements and has no seq", "begin it with {name: seq, type: uint, bits: 16}")
	case seq != nil && (seq.Min != 0 || seq.Top != ones(seq.Bits) || seq.Bits < 2 || !m.of(seq).sure() || seq.Derived()):
		return nil, refusal(m.of(seq), "this kind of seq", "make it a plain uint of some bits, or a varint")
	}
	return p, nil
}

// findRecords takes the list that has most of the motion, in which position outweighs all else.
func (p *plan) findRecords() error {
	best := 0
	for _, group := range p.groups() {
		score := 0
		for _, m := range group.flatten() {
			if i := slices.Index(motionRoles, m.Role); i >= 3 {
				score++
			} else if i >= 0 {
				score += 16
			}
		}
		if group.list != nil && score > best {
			p.records, best = group, score
		}
	}
	if p.records == nil {
		return fmt.Errorf("%s: a layout with no list of records that hold motion cannot be exported with replication; repeat a group of an id and x, y or the like", title(p.s))
	}
	for _, m := range slices.Backward(p.records.flatten()) {
		switch m.Role {
		case "id":
			p.id = m
		case "removed":
			p.removed = m
		}
	}
	if e := p.records.count(); e != nil && e.Field != nil {
		p.count = p.of(e.Field)
	}
	if p.removed != nil && p.removed.condition != nil {
		if f := p.removed.condition.Expr.Field; f != nil && !f.Within(p.records.Field) && !f.Derived() {
			p.removals = p.of(f)
		}
	}
	switch list := p.records.list; {
	case p.id == nil || p.id.Derived():
		return refusal(p.records, "a record without an id", "begin it with {name: id, type: uint, bits: 10}")
	case list.Op != schema.OpRepeat || list.Expr != nil && (p.count == nil || p.count.value.Origin != schema.Length || p.count.Min > 1 || len(p.count.Counts) > 1):
		return refusal(p.records, "this kind of repeat", "repeat it by a count of its own that can be 1, or to the end")
	}
	return nil
}

func (p *plan) findBaseline() error {
	seq, e := p.s.Seq, p.s.Baseline()
	i := slices.IndexFunc(p.all, (*member).relative)
	if i < 0 {
		return nil
	}
	for e != nil && e.Field != nil && e.Field.Shape == schema.Computed {
		e = e.Field.Value
	}
	free := func(f *schema.Field) bool { return f != nil && f != seq && !f.Derived() }
	switch {
	case e != nil && free(e.Field) && e.Field.Top >= seq.Top:
		p.baseline, p.maxAge = p.of(e.Field), schema.HistoryDepth
	case e != nil && e.Op == "-" && e.Y != nil && e.X.Field == seq && free(e.Y.Field) && e.Y.Field.Min <= 0:
		p.age, p.maxAge = p.of(e.Y.Field), int(min(schema.HistoryDepth, e.Y.Field.Max))
	default:
		return refusal(p.all[i], "this kind of baseline", "use a field outside the records that is as wide as seq, or seq minus one")
	}
	// Beyond half its range, a receiver cannot tell an old number from a new one.
	p.maxAge = int(min(uint64(p.maxAge), schema.HistoryDepth-1, seq.Top/2))
	return nil
}

// pickCases fixes the fields that the header's groups switch on.
func (p *plan) pickCases(group *member) error {
	if s := group.value; s.Op == schema.OpSwitch && s.Expr.Field != nil && !s.Expr.Field.Derived() && s.Expr.Field != p.s.Seq {
		selector := p.of(s.Expr.Field)
		code, ok := p.selector(group, selector)
		if !ok {
			return refusal(selector, "a value that picks no case with the records", "change its sample, or remove that")
		}
		p.selectors[selector] = code
	} else if s.Op == schema.OpSwitch && p.records.Within(group.Field) {
		return refusal(group, "a switch around the records that is not on one free field", "switch on a field such as kind")
	}
	for _, m := range group.members {
		if m.plainGroup() && p.sends(m) {
			if err := p.pickCases(m); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *plan) selector(group, selector *member) (code uint64, ok bool) {
	var tries []float64
	if code, picked := p.selectors[selector]; picked {
		tries = append(tries, selector.Coding.Decode(code))
	}
	for _, c := range group.Cases {
		for _, v := range c.Values { // the default case is one step from a listed value, if anywhere
			tries = append(tries, float64(v), float64(v+1), float64(v-1))
		}
	}
	if selector.Sample != nil {
		tries = []float64{selector.Sample.Number}
	}
	holder := slices.IndexFunc(group.members, func(m *member) bool { return p.records.Within(m.Field) })
	for _, v := range tries {
		code, clamped := selector.Coding.Encode(v)
		if taken := group.CaseOf(int64(v)); !clamped && taken != nil && (holder < 0 || taken == group.members[holder].Case) {
			return code, true
		}
	}
	return 0, false
}

// fixedCase returns the case that a switch of the header always takes, or nil.
func (p *plan) fixedCase(group *member) *schema.Case {
	if s := group.value; s.Op == schema.OpSwitch && s.Expr.Field != nil {
		if code, ok := p.selectors[p.of(s.Expr.Field)]; ok {
			return group.CaseOf(int64(p.of(s.Expr.Field).Coding.Decode(code)))
		}
	}
	return nil
}

func (p *plan) sends(m *member) bool { return cmp.Or(p.fixedCase(m.parent), m.Case) == m.Case }

func (p *plan) inRecord(m *member) bool { return m != p.records && m.Within(p.records.Field) }

// gateOf returns the number of the innermost gate around a field of the records.
func (p *plan) gateOf(m *member) int {
	for ; p.inRecord(m); m = m.parent {
		if s := cmp.Or(m.flag, m.bit); s != nil {
			return p.number(s.Gate)
		}
	}
	return 0
}

func (p *plan) number(gate *schema.Gate) int { return max(0, slices.Index(p.gates, gate)) }

// always tells whether a channel is sent on every tick, whatever the receiver holds.
func (p *plan) always(m *member) bool { return m.moves() && p.gateOf(m) == 0 && m.Classes == nil }

// visit finds the gates and the channels of a group, and refuses what a Sender cannot fill.
func (p *plan) visit(group *member) error {
	for _, m := range group.members {
		if !p.sends(m) {
			continue
		}
		if err := p.check(m); err != nil {
			return err
		}
		for _, s := range []*schema.Step{m.bit, m.flag} {
			if s != nil && p.inRecord(m) && !slices.Contains(p.gates, s.Gate) {
				p.gates = append(p.gates, s.Gate)
			}
		}
		switch {
		case m == p.id || m.Role == "seq":
			p.required = append(p.required, p.gateOf(m))
		case m.Shape != schema.Group && p.inRecord(m) && !m.Derived() && m != p.removed:
			p.channels = append(p.channels, m)
		}
		if err := p.visit(m); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) check(m *member) error {
	size := m.value.Size
	turned := slices.ContainsFunc(p.channels, func(c *member) bool { return c.axis() >= 0 && (c.axis() == m.axis() || max(c.axis(), m.axis()) == 4) })
	switch {
	case m.list != nil && m != p.records:
		return refusal(m, "a list other than the records", "send it in a message of its own")
	case m.condition != nil && looks(m.condition.Expr):
		return refusal(m, "an if that looks ahead", "use optional: true")
	case m.condition != nil && p.records.Within(m.Field):
		return refusal(m, "an if around the records", "remove it")
	case size != nil && (m.Shape == schema.Group || size.Op != "number" || size.Value > 4096):
		return refusal(m, "this size", "remove it, or give a string a terminator")
	case m.value.Origin == schema.Length && m != p.count:
		return refusal(m, "a count of anything but the records", "send that in a message of its own")
	case m.value.Op == schema.OpDifference && m.value.Body == nil:
		return refusal(m, "a difference that can never be sent whole", "add flag: true under relative")
	case m.relative() && m.value.Expr.String() != p.s.Baseline().String():
		return refusal(m, "a second baseline", "give all relative fields the same one")
	case !p.inRecord(m):
	case m.moves() && m.Radians:
		return refusal(m, "motion in radians", "remove its unit, and give degrees")
	case m.Holds == schema.Bytes || m.Holds == schema.Text && m.Terminator < 0:
		return refusal(m, "a record's bytes", "use numbers, or a string with a terminator")
	case m.axis() >= 0 && turned || m.Holds == schema.Rotations && (m.axis() < 0 || m.Bits > 53):
		return refusal(m, "a second rotation, or one of over 17 bits a component", "keep one, with the role rotation")
	}
	return nil
}
