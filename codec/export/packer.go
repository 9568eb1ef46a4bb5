package export

import (
	"slices"
	"strconv"

	"bitlens/codec/schema"
)

// A packer writes the function with which a Sender puts the batch b of entities into the stream w.
type packer struct {
	encoder
	plan *plan
}

func (p packer) packet() {
	p.pass(nil, p.place, func() { p.run(p.s.Program().Body) })
	p.inheritBaseline()
}

func (p packer) run(steps []*schema.Step) {
	for _, s := range steps {
		p.step(s)
	}
}

// open is the condition that the sender has chosen to send a field. In the header it always has.
func (p packer) open(m *member, gate *schema.Gate) string {
	return choose(p.plan.inRecord(m), p.call("b.open", strconv.Itoa(p.plan.number(gate))), "true")
}

func (p packer) step(s *schema.Step) {
	switch m, inner := p.of(s.Field), func() { p.run(s.Body) }; s.Op {
	case schema.OpWord:
		inner()
	case schema.OpIf:
		p.when(p.condition(s.Expr, s.Field), inner)
	case schema.OpFlag:
		p.when(p.call("w.flag", p.open(m, s.Gate)), inner)
	case schema.OpRepeat:
		index := p.locals.claim("i")
		p.block(p.spell.countWhile(index, p.call("b.next", p.call("w.position"))), func() { p.pass(s.Field, index, inner) })
	case schema.OpGroup, schema.OpSwitch:
		if c := p.plan.fixedCase(m); c != nil {
			p.run(s.Body[slices.Index(m.Cases, c)].Body)
		} else {
			p.branches(s, p.run)
		}
	case schema.OpAlign, schema.OpCompute:
		p.derived(s, slot{member: m})
	case schema.OpData:
		p.text(s, m)
	default:
		p.number(s, m)
	}
}

func (p packer) text(s *schema.Step, m *member) {
	if i := slices.Index(p.plan.channels, m); i >= 0 {
		p.data(s, p.call("b.text", strconv.Itoa(i)))
		return
	}
	var data []byte
	if m.Sample != nil {
		data = slices.Clone(m.Sample.Data)
	}
	size := len(data) + 1
	if s.Size != nil {
		size = int(s.Size.Value)
	}
	for len(data) < size {
		data = append(data, byte(max(0, m.Terminator)))
	}
	for _, b := range data[:size] {
		p.do(p.call("w.write", strconv.Itoa(int(b)), "8"))
	}
}

func (p packer) number(s *schema.Step, m *member) {
	value, plan := "", p.plan
	switch i := slices.Index(plan.channels, m); {
	case i >= 0 && m.Holds == schema.Rotations:
		p.value(s, m, p.call("b.rotation", strconv.Itoa(i)))
		return
	case i >= 0:
		value = p.let(m.Name, p.call("b.value", strconv.Itoa(i)))
	case m.Const != nil:
	case m == plan.id:
		value = p.call("b.identity")
	case m == plan.removed:
		value = p.call("b.removed")
	case m == plan.removals:
		value = p.call("b.removals")
	case m == plan.count:
		value = p.call("b.count")
	case m.Role == "seq":
		value = p.call("b.number", strconv.Itoa(min(m.Bits, 32)))
	case m == plan.baseline:
		value = p.call("b.baseline")
	case m == plan.age:
		value = p.call("b.age")
	}
	switch {
	case value != "":
		p.value(s, m, p.fromReal(m, value))
	case p.inBytes(m.Field):
		p.value(s, m, float(m.Coding.Decode(p.sample(m))))
	case s.Origin == schema.Presents:
		p.code(s, p.remember(m, p.mask(s, m)))
	default:
		p.code(s, p.remember(m, p.typedCode(p.sample(m), m.size)))
	}
}

// sample returns the code of a field that is the same in every packet.
func (p packer) sample(m *member) uint64 {
	code, picked := p.plan.selectors[m]
	switch {
	case m.Const != nil:
		code = *m.Const
	case picked:
	case m.Holds == schema.Rotations:
		code, _ = m.Quaternion.Encode([4]float64{3: 1})
	case m.Sample != nil:
		code, _ = m.Coding.Encode(m.Sample.Number)
	default:
		code, _ = m.Coding.Encode(0)
	}
	return code
}

func (p packer) mask(s *schema.Step, mask *member) string {
	code := p.variable(mask.Name+" code", p.typedCode(p.sample(mask)&s.Spare, mask.size))
	var done uint64
	for _, m := range mask.parent.members {
		if field, bit := m.mask(); field == s.Field && done&bit == 0 {
			done |= bit
			p.when(p.open(m, m.bit.Gate), func() { p.do(assign(code, p.op(code, "|", p.spell.codeLiteral(bit, mask.size), mask.size))) })
		}
	}
	return code
}
