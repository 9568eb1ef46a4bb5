package export

import (
	"fmt"
	"strconv"

	"bitlens/codec/schema"
)

// This file writes relative fields, against a History like package schema's.

func (g *generator) hasHistory() bool { return g.blanks["COLUMNS"] != "" }

func (g *generator) prepareHistory() error {
	columns := 0
	for _, f := range g.s.Fields {
		column, _ := f.Column()
		columns = max(columns, column+1)
	}
	if columns == 0 || g.lang.dissects {
		return nil
	}
	g.blanks["COLUMNS"], g.blanks["SEQBITS"] = strconv.Itoa(columns), strconv.Itoa(g.s.Seq.Bits)
	g.blanks["DEPTH"] = strconv.Itoa(schema.HistoryDepth)
	// This baseline is also worked out for packets that have no relative field, which must not fail.
	for _, f := range g.s.Fields {
		if f.Relative != nil && f.Relative.Baseline == g.s.Baseline() && g.boundsOf(f.Relative.Baseline).fallible {
			return fmt.Errorf("%s: its baseline, %s, may divide by zero or shift too far, which cannot be exported; divide and shift by constants",
				f.Path, f.Relative.Baseline)
		}
	}
	return nil
}

// inheritBaseline lets the packet stand for what its own baseline held, too.
func (g *generator) inheritBaseline() {
	if baseline := g.s.Baseline(); baseline != nil && g.hasHistory() {
		g.do("history.inherit", g.amount(baseline, g.s.Seq))
	}
}

// entity spells whose value a field is: its record's id, or else its place.
func (g *generator) entity(f *schema.Field) string {
	if _, id := f.Column(); id != nil {
		return g.valueOf(id)
	}
	return g.form("place", g.place)
}

func (g *generator) findBase(f *schema.Field) string {
	column, _ := f.Column()
	return g.form("history.find", g.amount(f.Relative.Baseline, f), g.entity(f), strconv.Itoa(column))
}

func (g *generator) decodeRelative(s slot) {
	f := s.field
	if f.Relative.Flag {
		g.either(g.form("r.flag", g.path(f)), func() { g.decodeDifference(s) }, func() { g.accept(s, g.readCode(f)) })
	} else {
		g.decodeDifference(s)
	}
}

func (g *generator) decodeDifference(s slot) {
	f, n, width := s.field, g.sizeOf(s.field), strconv.Itoa(s.field.Relative.Bits)
	difference := g.sized(n, "signed", g.sized(n, "r.read", g.path(f), width), width)
	if g.lang.dissects {
		g.do("r.difference", s.text, difference, g.amount(f.Relative.Baseline, f))
		return
	}
	difference = g.let(f.Name+" difference", difference)
	g.either(g.findBase(f), func() {
		g.accept(s, g.sized(n, "history.add", difference, strconv.Itoa(f.Bits)))
	}, func() {
		column, _ := f.Column()
		g.do("history.lose", g.entity(f), strconv.Itoa(column))
		g.do("countUnresolved")
	})
}

// encodeRelative writes a difference if there is a baseline and it fits, else the whole code.
func (g *generator) encodeRelative(f *schema.Field, code string) {
	n, width, whole := g.sizeOf(f), strconv.Itoa(f.Relative.Bits), strconv.Itoa(f.Bits)
	code = g.remember(f, code)
	fits := g.join("&&", g.findBase(f), g.sized(n, "history.fits", code, whole, width))
	if f.Relative.Flag {
		fits = g.form("w.flag", fits)
	}
	g.either(fits, func() {
		g.statement(g.sized(n, "w.write", g.sized(n, "history.difference", code, whole, width), width))
	}, func() {
		if f.Relative.Flag {
			g.writeCode(f, code)
		} else {
			g.fail(f, "has no value in its baseline, or is too far from it for "+width+" bits")
		}
	})
}
