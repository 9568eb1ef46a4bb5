package export

import (
	"strconv"

	"bitlens/codec/schema"
)

// A decoder writes the function that reads a packet from the stream r into the record p.
type decoder struct{ *function }

func (d decoder) packet() {
	d.clear(d.root, "p")
	d.pass(nil, d.place, func() { d.members(d.s.Program(), "p") })
	d.inheritBaseline()
}

func (d decoder) members(group *schema.Step, record string) {
	d.branches(group, func(steps []*schema.Step) { d.run(steps, record) })
}

func (d decoder) run(steps []*schema.Step, record string) {
	for _, s := range steps {
		switch {
		case s.Op != schema.OpWord:
			d.step(s, d.slot(record, d.of(s.Field)))
		case d.joins(s):
			path := d.spell.quote(s.Field.Path + " to " + s.Body[len(s.Body)-1].Field.Name)
			d.word(s, record, d.call("r.read", path, strconv.Itoa(s.Bits)))
		default:
			d.run(s.Body, record)
		}
	}
}

// joins tells whether a step is a word of several fields, which the language moves at once.
func (s *source) joins(step *schema.Step) bool {
	return s.words && step.Op == schema.OpWord && len(step.Body) > 1
}

func (d decoder) word(w *schema.Step, record, word string) {
	word = d.let("word", word)
	for _, s := range w.Body {
		bits := word
		if s.Shift > 0 {
			bits = d.op(word, ">>", strconv.Itoa(s.Shift), exact)
		}
		d.accept(d.slot(record, d.of(s.Field)), d.op(bits, "&", "0x"+strconv.FormatUint(ones(s.Field.Bits), 16), exact))
	}
}

func (d decoder) step(s *schema.Step, to slot) {
	inner, path := func() { d.step(s.Body[0], to) }, d.path(s.Field)
	switch s.Op {
	case schema.OpIf:
		d.when(d.condition(s.Expr, s.Field), inner)
	case schema.OpFlag:
		d.when(d.call("r.flag", path), inner)
	case schema.OpRepeat, schema.OpUntil:
		d.list(s, to)
	case schema.OpGroup, schema.OpSwitch:
		d.group(s, to)
	case schema.OpData:
		if d.opens && to.Opened() {
			defer d.open(to, d.let("start", d.call("r.position")))
		}
		d.data(s, to)
	case schema.OpAlign:
		d.do(d.call("r.align", path, strconv.Itoa(s.Field.Bits)))
	case schema.OpCompute:
		d.store(to, d.compute(to.member))
	case schema.OpDifference:
		if s.Body == nil {
			d.difference(s, to)
		} else {
			d.either(d.call("r.flag", path), func() { d.difference(s, to) }, inner)
		}
	case schema.OpChange:
		d.difference(s, to)
	case schema.OpClass:
		d.classed(to)
	case schema.OpVarying:
		d.accept(to, d.call("r.varying", path, d.amount(s.Expr, s.Field), strconv.FormatBool(to.Min < 0)))
	case schema.OpCode:
		d.code(to)
	}
	d.expect(s)
}

// store sets a member, or adds to it if it is a list.
func (d decoder) store(to slot, value string) {
	if to.list != nil && !d.dissects {
		d.do(d.spell.push(to.get(), bare(value)))
	} else {
		d.do(d.spell.store(to, value))
	}
}

func (d decoder) list(s *schema.Step, to slot) {
	item, path := s.Body[0], d.path(s.Field)
	d.do(d.spell.start(to, false))
	if word := d.wordOf(to.member); word != nil {
		d.listOfWords(s, word, to)
		return
	}
	index := d.locals.claim("i")
	more := d.op(d.call("r.left"), ">=", strconv.Itoa(s.Padding), exact)
	if s.Op == schema.OpUntil {
		more = choose(d.sticky, d.call("r.ok"), "true")
	} else if s.Expr != nil {
		count := d.amount(s.Expr, s.Field)
		if looks(s.Expr) {
			count = d.let(to.Name+" count", count)
		}
		if d.boundsOf(s.Expr).lo < 0 {
			count = d.call("r.count", path, count)
		}
		if more = d.op(index, "<", count, exact); d.sticky {
			more = d.join("&&", more, d.call("r.ok"))
		}
	}
	d.block(d.spell.countWhile(index, bare(more)), func() {
		d.pass(s.Field, index, func() {
			if s.Bits > 0 {
				d.step(item, to)
			} else {
				start := d.let("start", d.call("r.position"))
				d.step(item, to)
				d.do(d.call("r.progress", path, start))
			}
			if s.Op == schema.OpUntil {
				d.block(d.spell.ifThen(d.condition(s.Expr, s.Field)), func() { d.do("break") })
			}
		})
	})
}

// wordOf returns the one word that each record of a list is, or nil.
func (s *source) wordOf(m *member) *schema.Step {
	if item := m.value; m.list != nil && m.list.Op == schema.OpRepeat && item.Op == schema.OpGroup && item.Size == nil &&
		m.Expect() == nil && len(item.Body) == 1 && s.joins(item.Body[0]) {
		return item.Body[0]
	}
	return nil
}

// listOfWords reads records that are one word each, checking their length once.
func (d decoder) listOfWords(s, word *schema.Step, to slot) {
	width := strconv.Itoa(word.Bits)
	count := d.call("r.untilPadding", strconv.Itoa(s.Padding), width)
	if s.Expr != nil {
		count = d.amount(s.Expr, s.Field)
	}
	d.do(d.call("resize", d.spell.byReference(to.get()), d.call("r.records", d.path(s.Field), count, width)))
	d.each(to.get(), func(index, item string) {
		d.pass(s.Field, index, func() {
			d.alias(to.itemName(), item, func(record string) { d.word(word, record, d.call("r.take", width)) })
		})
	})
}

func (d decoder) group(s *schema.Step, to slot) {
	outer := ""
	if s.Size != nil {
		outer = d.let("outer end", d.call("r.enter", d.path(s.Field), d.size(s)))
	}
	if to.list != nil {
		record := d.newLocal(to.itemName())
		d.do(d.spell.addRecord(to, record, d.place))
		d.clear(to.member, record)
		d.members(s, record)
	} else {
		d.do(d.spell.start(to, false))
		d.alias(to.Name, to.get(), func(record string) { d.members(s, record) })
	}
	if s.Size != nil {
		d.do(d.call("r.leave", outer))
	}
	d.do(d.spell.endGroup())
}

// clear empties a record that is being reused, unless every member is about to be set.
func (d decoder) clear(group *member, record string) {
	if d.reuses && group.needsReset() {
		d.do(record + ".reset()")
	}
}

func (d decoder) size(s *schema.Step) string {
	if toEnd(s.Size) {
		return d.call("r.bytesLeft")
	}
	return d.amount(s.Size, s.Field)
}

func (d decoder) data(s *schema.Step, to slot) {
	switch path, terminator := d.path(s.Field), strconv.Itoa(to.Terminator); {
	case s.Size == nil:
		d.store(to, d.call("r.terminated", path, terminator))
	case to.Holds == schema.Text:
		d.store(to, d.call("r.text", path, d.size(s), terminator))
	case to.list == nil && d.provides("r.refill"):
		d.store(to, d.call("r.refill", path, d.size(s), to.get()))
	default:
		d.store(to, d.call("r.bytes", path, d.size(s)))
	}
}

func (d decoder) code(to slot) {
	switch path := d.path(to.Field); {
	case d.inBytes(to.Field):
		d.store(to, d.call("r.float64", path, d.littleEndian(to.member)))
	case to.Varint != 0 && to.size != big:
		d.accept(to, d.call("r.shortVarint", path, d.spell.quote(varintNames[to.Varint])))
	case to.Varint != 0:
		d.accept(to, d.call("r."+varintNames[to.Varint], path))
	default:
		d.accept(to, d.ordered(to.member, d.sized(to.size, "r.read", path, strconv.Itoa(to.Bits))))
	}
}

// accept checks a code that was read, and stores its value.
func (d decoder) accept(to slot, code string) {
	if to.Const != nil {
		code = d.sized(to.size, "r.exactly", d.path(to.Field), code, d.spell.codeLiteral(*to.Const, to.size))
	} else if to.Top < ones(to.Bits) {
		code = d.sized(to.size, "r.atMost", d.path(to.Field), code, d.spell.codeLiteral(to.Top, to.size))
	}
	d.keep(to, code)
}

func (d decoder) keep(to slot, code string) {
	value := d.decoded(to.member, d.remember(to.member, code))
	d.store(to, choose(to.Holds == schema.Rotations && d.provides("r.keep"), d.call("r.keep", value), value))
}

func (d decoder) difference(s *schema.Step, to slot) {
	width := strconv.Itoa(to.Relative.Bits)
	difference := d.sized(to.size, "signed", d.sized(to.size, "r.read", d.path(s.Field), width), width)
	if s.Op == schema.OpChange {
		difference = d.call("r."+varintNames[to.Varint], d.path(s.Field))
	}
	if d.dissects {
		baseline := "nil"
		if !to.Relative.Last() {
			baseline = d.amount(s.Expr, s.Field)
		}
		d.do(d.call("r.difference", to.text, difference, baseline))
		return
	}
	difference = d.let(to.Name+" difference", difference)
	d.either(d.findBase(to.member), func() {
		d.accept(to, d.sized(to.size, "history.add", difference, strconv.Itoa(to.Bits)))
	}, func() { d.lose(to.member) })
}

func (d decoder) lose(m *member) {
	entity, column := d.cell(m)
	d.do(d.call("history.lose", entity, column))
}
