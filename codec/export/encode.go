package export

import (
	"strconv"
	"strings"

	"bitlens/codec/schema"
)

func (g *generator) encodePacket() {
	g.declareValues(nil)
	g.encodeMembers(g.s.Root, scope{g.s.Root: "p"})
	g.inheritBaseline()
}

// A scope spells the record of each group that is being written.
type scope map[*schema.Field]string

func (g *generator) encodeMembers(group *schema.Field, in scope) {
	g.branches(group, func(fields []*schema.Field) {
		for _, run := range g.runs(fields) {
			if len(run) > 1 {
				g.encodeRun(run, in[group])
			} else {
				g.encodeField(g.slot(in[group], run[0]), in)
			}
		}
	})
	for _, c := range group.Cases {
		g.refuseOtherCase(group, c, in[group])
	}
}

// refuseOtherCase reports the values of a case that was not taken, which would be lost.
func (g *generator) refuseOtherCase(group *schema.Field, c *schema.Case, record string) {
	var given, missed []string
	for _, f := range fieldsOf(group, c) {
		if f.Shape != schema.Align && !derived(f) {
			given = append(given, g.slot(record, f).present())
		}
	}
	if given == nil {
		return
	}
	op, between, cases := "!=", "&&", []*schema.Case{c}
	if len(c.Values) == 0 {
		op, between, cases = "==", "||", group.Cases
	}
	for _, c := range cases {
		for _, v := range c.Values {
			missed = append(missed, g.condition(&schema.Expr{Op: op, X: group.Switch, Y: number(v)}, group))
		}
	}
	g.failWhen(g.join("&&", g.join(between, missed...), g.join("||", given...)),
		group, "has a value that is only sent when "+describeCase(group, c))
}

// encodeRun writes neighbouring fields as one word.
func (g *generator) encodeRun(run []*schema.Field, record string) {
	shifts, width := g.shifts(run)
	var codes []string
	for i, f := range run {
		code := g.ordered(f, g.remember(f, g.encoded(f, g.slot(record, f).value())))
		if shifts[i] > 0 {
			code = g.form("shiftUp", code, strconv.Itoa(shifts[i]))
		}
		codes = append(codes, code)
	}
	g.do("w.write", g.let("word", strings.Join(codes, g.form("betweenCodes"))), strconv.Itoa(width))
}

func (g *generator) encodeField(s slot, in scope) {
	f, write := s.field, func() { g.encodeValues(s, in) }
	switch {
	case f.Shape == schema.Align || derived(f):
		condition := g.allowed(f)
		if f.Optional {
			condition = g.join("&&", condition, g.form("w.flag", s.present()))
		}
		g.when(condition, write)
	case decidesItsBit(f):
		g.when(s.present(), write)
	case f.Optional && (f.If != nil || f.Mask != nil):
		g.either(g.allowed(f), func() { g.do("w.flag", s.present()) }, func() {
			g.failWhen(s.present(), f, "has a value, but its if or mask leaves it out")
		})
		g.when(s.present(), write)
	case f.Optional:
		g.do("w.flag", s.present())
		g.when(s.present(), write)
	case f.If != nil || f.Mask != nil:
		g.failWhen(g.form("!=", s.present(), g.allowed(f)), f, "must have a value when its if or mask sends it, and only then")
		g.when(s.present(), write)
	case nullable(f) && !counted(f):
		g.failWhen(s.absent(), f, "has no value")
		fallthrough
	default:
		write()
	}
}

// decidesItsBit tells whether a field is sent exactly when it has a value.
func decidesItsBit(f *schema.Field) bool {
	if f.Mask == nil || f.If != nil || f.Optional || f.Mask.If != nil || gated(f.Mask) {
		return false
	}
	for _, other := range f.Parent.Fields {
		if other != f && other.Mask == f.Mask && other.MaskBit == f.MaskBit {
			return false
		}
	}
	return true
}

func (g *generator) encodeValues(s slot, in scope) {
	f, outer := s.field, g.place
	if derived(f) {
		g.encodeDerived(s, in)
		return
	}
	if f.Repeat == nil {
		g.encodeValue(f, s.value(), in)
		return
	}
	if !toEnd(f.Repeat) && !counted(f) {
		g.do("w.expect", g.path(f), g.form("listLength", s.value()), g.amount(f.Repeat, f))
	}
	g.each(s.value(), func(index string) {
		g.place = index
		g.declareValues(f)
		g.encodeValue(f, g.form("item", s.value(), g.place), in)
	})
	g.place = outer
}

func (g *generator) encodeValue(f *schema.Field, value string, in scope) {
	switch {
	case f.Shape == schema.Group:
		g.encodeGroup(f, value, in)
	case f.Shape == schema.Data:
		g.encodeData(f, value)
	case f.Shape == schema.Align:
		g.do("w.align", strconv.Itoa(f.Bits))
	case f.Relative != nil:
		g.encodeRelative(f, g.encoded(f, value))
	case g.inBytes(f):
		g.do("w.float64", value, g.littleEndian(f))
	case f.Const != nil: // one of a list
		code := g.let(f.Name+" code", g.encoded(f, value))
		g.failWhen(g.form("!=", code, g.codeLiteral(*f.Const, g.sizeOf(f))), f, "is not its constant")
		g.writeCode(f, code)
	default:
		g.writeCode(f, g.remember(f, g.encoded(f, value)))
	}
}

func (g *generator) writeCode(f *schema.Field, code string) {
	if f.Varint != 0 {
		g.do("w."+varintNames[f.Varint], code)
		return
	}
	g.statement(g.sized(g.sizeOf(f), "w.write", g.ordered(f, code), strconv.Itoa(f.Bits)))
}

func (g *generator) encodeGroup(f *schema.Field, value string, in scope) {
	start := ""
	if f.Size != nil {
		start = g.let("start", g.form("w.position"))
	}
	g.alias(itemName(f), value, func(record string) {
		in[f] = record
		g.encodeMembers(f, in)
		delete(in, f)
	})
	if f.Size == nil {
		return
	}
	written := g.form("w.bytesSince", start)
	if toEnd(f.Size) {
		g.statement(written)
		return
	}
	written = g.let(f.Name+" size", written)
	unsettled := ""
	if counter := f.Size.Field; g.guessed[counter] {
		unsettled = g.form("!", g.form("w.settle", strconv.Itoa(counter.Index), written))
	}
	g.when(unsettled, func() { g.do("w.fill", g.path(f), written, g.amount(f.Size, f), "0") })
}

func (g *generator) encodeData(f *schema.Field, value string) {
	if f.Type == "string" {
		value = g.form("utf8", value)
	}
	terminator := strconv.Itoa(f.Terminator)
	written := g.form("w.data", g.path(f), value, terminator)
	switch {
	case f.Size == nil:
		g.statement(written)
		g.do("w.write", terminator, "8")
	case toEnd(f.Size):
		g.statement(written)
	default:
		g.do("w.fill", g.path(f), written, g.amount(f.Size, f), terminator)
	}
}
