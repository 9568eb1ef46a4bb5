package workspace

import (
	"fmt"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/flow"
)

// A Comparison sets the packet on show against the marked one.
type Comparison struct {
	Marked View
	Lines  []ComparedLine
	Bytes  []int // the offsets of those that differ
	// Fields and Bits count what differs.
	Fields, Bits int

	of comparisonKey
}

type comparisonKey struct {
	messages *flow.Stored
	marked   int
	loads    int
}

// A ComparedLine is one value, in each of the two packets.
type ComparedLine struct {
	Name, Marked, Shown string
	Field               *schema.Field
	Entry               int // in the packet on show, or -1
}

// Compare returns the comparison with the marked packet, or nil if there is none.
func (w *Workspace) Compare() *Comparison {
	b := w.Capture
	if b == nil || b.Marked < 0 || !w.View.Present {
		return nil
	}
	key := comparisonKey{b.messages, b.Marked, w.View.loads}
	if w.comparison != nil && w.comparison.of == key {
		return w.comparison
	}
	c := &Comparison{of: key}
	c.Marked.Order = w.View.Order
	var at cursor
	b.view(&at, b.Marked, &c.Marked, -1)
	c.Marked.index()
	c.addLines(&c.Marked, &at, &w.View, &b.at)
	for bit := range max(c.Marked.Bits(), w.View.Bits()) {
		if c.Differs(&w.View, bit) {
			if c.Bits++; len(c.Bytes) == 0 || c.Bytes[len(c.Bytes)-1] != bit/8 {
				c.Bytes = append(c.Bytes, bit/8)
			}
		}
	}
	w.comparison = c
	return c
}

// Differs tells whether a bit of the packet on show is otherwise, or missing, in the marked one.
func (c *Comparison) Differs(shown *View, bit int) bool {
	return bit >= c.Marked.Bits() || bit >= shown.Bits() || c.Marked.Bit(bit) != shown.Bit(bit)
}

// addLines pairs the values of an entity by its id, wherever its record is in each packet.
func (c *Comparison) addLines(marked *View, markedAt *cursor, shown *View, shownAt *cursor) {
	const absent = "not sent"
	lineOf := map[string]int{}
	add := func(v *View, at *cursor, set func(line *ComparedLine, entry int)) {
		for i := range v.Packet.Entries {
			e := &v.Packet.Entries[i]
			if e.Kind != schema.Value && e.Kind != schema.Unresolved && e.Kind != schema.Invalid {
				continue
			}
			name := v.Packet.Path(i)
			if entity := v.Entities[i]; entity >= 0 && e.Index < 0 && entity < len(at.last.Replay.State().Live) {
				name = fmt.Sprintf("entity %s: %s", at.last.Replay.ID(entity), v.Schema.ShortName(e.Field))
			}
			if _, ok := lineOf[name]; !ok {
				lineOf[name] = len(c.Lines)
				c.Lines = append(c.Lines, ComparedLine{name, absent, absent, e.Field, -1})
			}
			set(&c.Lines[lineOf[name]], i)
		}
	}
	add(shown, shownAt, func(line *ComparedLine, i int) { line.Shown, line.Entry = describe.Value(&shown.Packet, i), i })
	add(marked, markedAt, func(line *ComparedLine, i int) { line.Marked = describe.Value(&marked.Packet, i) })
	for _, line := range c.Lines {
		if line.Marked != line.Shown {
			c.Fields++
		}
	}
}
