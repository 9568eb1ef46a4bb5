package export

import (
	"strconv"

	"bitlens/codec/schema"
)

func (g *generator) decodePacket() {
	g.clear(g.s.Root, "p")
	g.declareValues(nil)
	g.decodeMembers(g.s.Root, "p")
	g.inheritBaseline()
}

func (g *generator) decodeMembers(group *schema.Field, record string) {
	g.branches(group, func(fields []*schema.Field) {
		for _, run := range g.runs(fields) {
			if len(run) > 1 {
				_, width := g.shifts(run)
				path := g.lang.quote(run[0].Path + " to " + run[len(run)-1].Name)
				g.decodeRun(run, record, g.form("r.read", path, strconv.Itoa(width)))
			} else {
				g.decodeField(g.slot(record, run[0]))
			}
		}
	})
}

// decodeRun takes neighbouring fields out of one word.
func (g *generator) decodeRun(run []*schema.Field, record, word string) {
	shifts, _ := g.shifts(run)
	word = g.let("word", word)
	for i, f := range run {
		bits := word
		if shifts[i] > 0 {
			bits = g.form("shiftDown", word, strconv.Itoa(shifts[i]))
		}
		g.accept(g.slot(record, f), g.ordered(f, g.form("lowBits", bits, "0x"+strconv.FormatUint(ones(f.Bits), 16))))
	}
}

func (g *generator) decodeField(s slot) {
	f, condition := s.field, g.allowed(s.field)
	if f.Optional {
		condition = g.join("&&", condition, g.form("r.flag", g.path(f)))
	}
	g.when(condition, func() {
		if f.Repeat != nil {
			g.decodeList(s)
		} else {
			g.decodeValue(s)
		}
	})
}

func (g *generator) decodeList(s slot) {
	f, outer := s.field, g.place
	g.start(s, "List")
	if runs := g.runs(f.Fields); f.Size == nil && len(runs) == 1 && len(runs[0]) > 1 {
		g.decodeWords(s)
		return
	}
	g.place = g.locals.claim("i")
	header := g.form("untilEnd", g.place, strconv.Itoa(g.padding(f)))
	if !toEnd(f.Repeat) {
		count := g.amount(f.Repeat, f)
		if g.boundsOf(f.Repeat).lo < 0 {
			count = g.form("r.count", g.path(f), count)
		}
		header = g.form("times", g.place, count)
	}
	g.block(header, func() {
		if !mayBeEmpty(f) {
			g.decodeValue(s)
			return
		}
		start := g.let("start", g.form("r.position"))
		g.decodeValue(s)
		g.do("r.progress", g.path(f), start)
	})
	g.place = outer
}

// decodeWords reads a list whose records are one word each, checking its length once.
func (g *generator) decodeWords(s slot) {
	f, outer := s.field, g.place
	_, bits := g.shifts(f.Fields)
	width, count := strconv.Itoa(bits), ""
	if toEnd(f.Repeat) {
		count = g.form("r.untilPadding", strconv.Itoa(g.padding(f)), width)
	} else {
		count = g.amount(f.Repeat, f)
	}
	g.do("resize", s.value(), g.form("r.records", g.path(f), count, width))
	g.each(s.value(), func(index string) {
		g.place = index
		g.declareValues(f)
		g.alias(itemName(f), g.form("item", s.value(), index), func(record string) {
			g.decodeRun(f.Fields, record, g.form("r.take", width))
		})
	})
	g.place = outer
}

// start makes a member present: an empty List or Group, or a group to Merge into.
func (g *generator) start(s slot, what string) {
	if nullable(s.field) {
		what = "Nullable" + what
	}
	g.do("start"+what, s.text, g.memberType(s.field))
}

// padding is the number of bits left below which `repeat: end` stops.
func (g *generator) padding(f *schema.Field) int {
	for group := f.Parent; group != nil; group = group.Parent {
		if group.Size != nil {
			return 8
		}
	}
	return g.s.PadTo
}

// mayBeEmpty tells whether one of a list's items can take no bits.
func mayBeEmpty(list *schema.Field) bool {
	item := *list
	item.Repeat, item.If, item.Mask, item.Optional = nil, nil, nil, false
	return item.MinBits() == 0
}

func (g *generator) decodeValue(s slot) {
	switch f := s.field; {
	case f.Shape == schema.Group:
		g.decodeGroup(s)
	case f.Shape == schema.Data:
		g.decodeData(s)
	case f.Shape == schema.Align:
		g.do("r.align", g.path(f), strconv.Itoa(f.Bits))
	case f.Shape == schema.Computed:
		value := g.integer(f.Value, f, g.sizeOf(f))
		if g.read[f] {
			g.do("assign", g.values[f], value)
			value = g.values[f]
		}
		s.store(g.sized(g.sizeOf(f), "computed", value))
	case f.Relative != nil:
		g.decodeRelative(s)
	case g.inBytes(f):
		s.store(g.form("r.float64", g.path(f), g.littleEndian(f)))
	default:
		g.accept(s, g.readCode(f))
	}
}

func (g *generator) decodeGroup(s slot) {
	f, outer := s.field, ""
	if f.Size != nil {
		outer = g.let("outer end", g.form("r.enter", g.path(f), g.sizeToRead(f)))
	}
	record := s.value()
	if f.Repeat != nil {
		record = g.newLocal(itemName(f))
		g.do("appendGroup", s.value(), g.typeOf(f), record, g.place)
		g.clear(f, record)
		g.declareValues(f)
		g.decodeMembers(f, record)
	} else {
		g.start(s, "Group")
		g.alias(f.Name, record, func(record string) { g.decodeMembers(f, record) })
	}
	if f.Size != nil {
		g.do("r.leave", outer)
	}
	g.do("endGroup")
}

// clear empties a record that is being reused, unless every member is about to be set.
func (g *generator) clear(group *schema.Field, record string) {
	if needsReset(group) {
		g.do("reset", record)
	}
}

func needsReset(group *schema.Field) bool {
	for _, f := range group.Fields {
		if nullable(f) || f.Repeat != nil || f.Type == "bytes" || f.Shape == schema.Group && needsReset(f) {
			return true
		}
	}
	return len(members(group)) == 0 // nothing else would use its variable
}

func (g *generator) sizeToRead(f *schema.Field) string {
	if toEnd(f.Size) {
		return g.form("r.bytesLeft")
	}
	return g.amount(f.Size, f)
}

func (g *generator) decodeData(s slot) {
	f := s.field
	terminator := strconv.Itoa(f.Terminator)
	switch {
	case f.Size == nil:
		s.store(g.form("r.terminated", g.path(f), terminator))
	case f.Type == "string":
		s.store(g.form("r.text", g.path(f), g.sizeToRead(f), terminator))
	case f.Repeat != nil:
		s.store(g.form("r.bytes", g.path(f), g.sizeToRead(f)))
	default:
		s.store(g.form("refill", g.path(f), g.sizeToRead(f), s.value()))
	}
}

func (g *generator) readCode(f *schema.Field) string {
	if f.Varint != 0 {
		return g.form("r."+varintNames[f.Varint], g.path(f))
	}
	return g.ordered(f, g.sized(g.sizeOf(f), "r.read", g.path(f), strconv.Itoa(f.Bits)))
}

// accept checks a code that was read, and stores its value.
func (g *generator) accept(s slot, code string) {
	f, n := s.field, g.sizeOf(s.field)
	if f.Const != nil {
		code = g.sized(n, "r.exactly", g.path(f), code, g.codeLiteral(*f.Const, n))
	} else if f.Top < ones(f.Bits) {
		code = g.sized(n, "r.atMost", g.path(f), code, g.codeLiteral(f.Top, n))
	}
	s.store(g.decoded(f, g.remember(f, code)))
}

// remember keeps a code for the expressions and the history that need it, and
// returns how to spell it again.
func (g *generator) remember(f *schema.Field, code string) string {
	column, _ := f.Column()
	numbers, noted := g.hasHistory() && f == g.s.Seq, g.hasHistory() && column >= 0
	if !g.read[f] && !numbers && !noted {
		return code
	}
	if !identifier.MatchString(code) {
		code = g.let(f.Name+" code", code)
	}
	if g.read[f] {
		g.do("assign", g.values[f], g.integerOf(f, code))
	}
	if numbers {
		g.do("history.number", g.sized(g.sizeOf(f), "amount", g.valueOf(f)))
	}
	if noted {
		g.do("history.note", g.entity(f), strconv.Itoa(column), code)
	}
	return code
}
