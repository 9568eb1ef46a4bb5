package export

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"bitlens/codec"
	"bitlens/codec/schema"
)

// An encoder writes the function that puts the record p into the stream w.
type encoder struct {
	*function
	records map[*member]string     // of the groups that are being written
	guessed map[*schema.Field]bool // counters that are written before their groups are measured
}

func newEncoder(f *function) encoder {
	return encoder{f, map[*member]string{f.root: "p"}, map[*schema.Field]bool{}}
}

func (e encoder) packet() {
	e.pass(nil, e.place, func() { e.members(e.root) })
	e.inheritBaseline()
}

func (e encoder) slotOf(m *member) slot { return e.slot(e.records[m.parent], m) }

func (e encoder) failWhen(condition string, at *schema.Field, message string) {
	e.when(condition, func() { e.fail(at, message) })
}

// members also reports the values of a case that was not taken, which would be lost.
func (e encoder) members(group *member) {
	e.branches(group.value, e.run)
	for _, c := range group.Cases {
		var given []string
		for _, m := range group.members {
			given = append(given, only(m.Case == c && !m.Derived(), e.slotOf(m).present()))
		}
		if some := e.join("||", given...); some != "" {
			e.failWhen(e.join("&&", e.not(e.takes(group.value, c.Values)), some), group.Field, "has a value that is only sent when "+describeCase(group, c))
		}
	}
}

func (e encoder) run(steps []*schema.Step) {
	for _, s := range steps {
		switch from := e.slotOf(e.of(s.Field)); {
		case s.Op != schema.OpWord:
			e.step(s, from, !from.nullable() || e.soleCounter(from.member) != nil)
		case e.joins(s) && !from.nullable():
			e.word(s)
		default:
			e.run(s.Body)
		}
	}
}

func (e encoder) word(w *schema.Step) {
	var codes []string
	for _, s := range w.Body {
		m := e.of(s.Field)
		code := e.remember(m, e.estimated(m, e.slotOf(m).get()))
		if s.Shift > 0 {
			code = e.spell.binary(operation{op: "<<", x: code, y: strconv.Itoa(s.Shift), codes: true})
		}
		codes = append(codes, code)
	}
	e.do(e.call("w.write", e.let("word", strings.Join(codes, " |\n"+e.indent)), strconv.Itoa(w.Bits)))
}

// estimated is encoded, but divides only where an estimate cannot tell the code. The
// estimate is in 65536ths of a step, and is off by under 2 of them.
func (e encoder) estimated(m *member, value string) string {
	q, ok := m.Coding.(*codec.Quantizer)
	if !ok || !e.words || m.Call().EncodeConstants != nil || max(-q.Min, q.Max)/q.Step() > 1<<30 {
		return e.encoded(m, value)
	}
	scale := q.Steps / (q.Max - q.Min) * 65536
	fine := e.variable(m.Name+" fine", e.call("estimate", value, float(scale), float(math.Round(32770-float64(q.Min*scale)))))
	e.when(e.call("unsure", fine, e.spell.codeLiteral(m.Top, exact)), func() { e.do(assign(fine, e.encoded(m, value)+" << 16")) })
	return e.op(fine, ">>", "16", exact)
}

// step writes a member, which is known to be there if checked is set.
func (e encoder) step(s *schema.Step, from slot, checked bool) {
	inner := func(checked bool) func() { return func() { e.step(s.Body[0], from, checked) } }
	switch {
	case s.Op == schema.OpIf && looks(s.Expr): // it is there if it has a value
		e.when(from.present(), inner(true))
	case s.Op == schema.OpIf && from.Derived():
		e.when(e.condition(s.Expr, s.Field), inner(true))
	case s.Op == schema.OpIf && e.decidesItsBit(from.member):
		e.when(from.present(), inner(true))
	case s.Op == schema.OpIf:
		e.either(e.condition(s.Expr, s.Field), inner(false), func() {
			e.failWhen(from.present(), s.Field, "has a value, but its if or mask leaves it out")
		})
	case s.Op == schema.OpFlag:
		e.do(e.call("w.flag", from.present()))
		e.when(from.present(), inner(true))
	case from.Derived():
		e.derived(s, from)
		e.expect(s)
	case !checked:
		e.failWhen(e.spell.has(from, false), s.Field, "has no value")
		fallthrough
	default:
		e.value(s, from.member, from.get())
	}
}

// decidesItsBit tells whether a field is sent exactly when it has a value.
func (e encoder) decidesItsBit(m *member) bool {
	mask, _ := m.mask()
	return mask != nil && m.condition == nil && m.flag == nil && e.of(mask).sure() &&
		!slices.ContainsFunc(m.parent.members, func(other *member) bool { return other != m && other.gate() == m.gate() })
}

func (e encoder) value(s *schema.Step, m *member, value string) {
	switch {
	case s.Op == schema.OpRepeat:
		if s.Expr != nil && e.soleCounter(m) == nil {
			e.do(e.call("w.expect", e.path(s.Field), e.spell.length(value, true), e.amount(s.Expr, s.Field)))
		}
		e.each(value, func(index, item string) { e.pass(s.Field, index, func() { e.value(s.Body[0], m, item) }) })
	case s.Op == schema.OpUntil:
		e.until(s, m, value)
	case s.Op == schema.OpGroup || s.Op == schema.OpSwitch:
		e.group(s, m, value)
	case s.Op == schema.OpData:
		e.data(s, value)
	case e.inBytes(s.Field):
		e.do(e.call("w.float64", value, e.littleEndian(m)))
	case m.Const != nil: // one of a list
		code := e.let(m.Name+" code", e.encoded(m, value))
		e.failWhen(e.op(code, "!=", e.spell.codeLiteral(*m.Const, m.size), m.size), s.Field, "is not its constant")
		e.code(s, code)
	default:
		e.code(s, e.remember(m, e.estimated(m, value)))
	}
	e.expect(s)
}

// until checks that a list ends where a reader will take it to.
func (e encoder) until(s *schema.Step, m *member, list string) {
	length := e.spell.length(list, true)
	e.failWhen(e.op(length, "==", "0", exact), s.Field, "has no items; give it at least the one that ends it")
	e.each(list, func(index, item string) {
		e.pass(s.Field, index, func() {
			if e.value(s.Body[0], m, item); !looks(s.Expr) {
				last := e.op(e.op(e.spell.cast(integerType, index), "+", "1", exact), "==", length, exact)
				e.failWhen(e.op(e.condition(s.Expr, s.Field), "!=", last, exact), s.Field, "its until must hold for the last item and no other")
			}
		})
	})
}

// code writes a field's code, as a difference if it has a baseline and that fits.
func (e encoder) code(s *schema.Step, code string) {
	switch m := e.of(s.Field); {
	case s.Op == schema.OpDifference:
		e.difference(s, m, code)
	case s.Op == schema.OpClass:
		e.classed(m, code)
	case s.Op == schema.OpVarying:
		e.do(e.call("w.varying", e.path(s.Field), code, e.amount(s.Expr, s.Field), strconv.FormatBool(m.Min < 0)))
	case m.Varint != 0 && m.size != big:
		e.do(e.call("w.shortVarint", code, e.spell.quote(varintNames[m.Varint])))
	case m.Varint != 0:
		e.do(e.call("w."+varintNames[m.Varint], code))
	default:
		e.do(e.sized(m.size, "w.write", e.ordered(m, code), strconv.Itoa(m.Bits)))
	}
}

func (e encoder) difference(s *schema.Step, m *member, code string) {
	width, whole := strconv.Itoa(m.Relative.Bits), strconv.Itoa(m.Bits)
	fits := e.join("&&", e.findBase(m), e.sized(m.size, "history.fits", code, whole, width))
	otherwise := func() { e.fail(s.Field, "has no value in its baseline, or is too far from it for "+width+" bits") }
	if s.Body != nil {
		fits, otherwise = e.call("w.flag", fits), func() { e.code(s.Body[0], code) }
	}
	e.either(fits, func() {
		e.do(e.sized(m.size, "w.write", e.sized(m.size, "history.difference", code, whole, width), width))
	}, otherwise)
}

func (e encoder) group(s *schema.Step, m *member, value string) {
	start := ""
	if s.Size != nil {
		start = e.let("start", e.call("w.position"))
	}
	e.alias(m.itemName(), value, func(record string) {
		e.records[m] = record
		e.members(m)
		delete(e.records, m)
	})
	if s.Size == nil {
		return
	}
	written := e.call("w.bytesSince", start)
	if toEnd(s.Size) {
		e.do(written)
		return
	}
	written = e.let(m.Name+" size", written)
	unsettled := ""
	if counter := s.Size.Field; e.guessed[counter] {
		unsettled = e.not(e.call("w.settle", strconv.Itoa(counter.Index), written))
	}
	e.when(unsettled, func() { e.do(e.call("w.fill", e.path(s.Field), written, e.amount(s.Size, s.Field), "0")) })
}

func (e encoder) data(s *schema.Step, value string) {
	terminator := strconv.Itoa(s.Field.Terminator)
	written := e.call("w.data", e.path(s.Field), e.bytesOf(s.Field, value), terminator)
	switch {
	case s.Size == nil:
		e.do(written)
		e.do(e.call("w.write", terminator, "8"))
	case toEnd(s.Size):
		e.do(written)
	default:
		e.do(e.call("w.fill", e.path(s.Field), written, e.amount(s.Size, s.Field), terminator))
	}
}

func (e encoder) bytesOf(f *schema.Field, value string) string {
	return choose(f.Holds == schema.Text, e.call("utf8", value), value)
}
