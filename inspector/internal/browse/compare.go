package browse

import (
	"fmt"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/view"
)

// A Comparison sets the packet on show against the marked one.
type Comparison struct {
	Marked view.Packet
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
func (b *Capture) Compare(shown *view.Packet) *Comparison {
	if b.Marked < 0 || !shown.Present {
		return nil
	}
	key := comparisonKey{b.messages, b.Marked, shown.Loads}
	if b.comparison != nil && b.comparison.of == key {
		return b.comparison
	}
	c := &Comparison{of: key}
	c.Marked.Order = shown.Order
	var at cursor
	b.inspect(&at, b.Marked, &c.Marked, -1)
	c.Marked.Index()
	c.addLines(&c.Marked, &at, shown, &b.at)
	for bit := range max(c.Marked.Bits(), shown.Bits()) {
		if c.Differs(shown, bit) {
			if c.Bits++; len(c.Bytes) == 0 || c.Bytes[len(c.Bytes)-1] != bit/8 {
				c.Bytes = append(c.Bytes, bit/8)
			}
		}
	}
	b.comparison = c
	return c
}

// Differs tells whether a bit of the packet on show is otherwise, or missing, in the marked one.
func (c *Comparison) Differs(shown *view.Packet, bit int) bool {
	return bit >= c.Marked.Bits() || bit >= shown.Bits() || c.Marked.Bit(bit) != shown.Bit(bit)
}

// addLines pairs the values of an entity by its id, wherever its record is in each packet.
func (c *Comparison) addLines(marked *view.Packet, markedAt *cursor, shown *view.Packet, shownAt *cursor) {
	const absent = "not sent"
	lineOf := map[string]int{}
	add := func(v *view.Packet, at *cursor, set func(line *ComparedLine, entry int)) {
		for i := range v.Values.Entries {
			e := &v.Values.Entries[i]
			if e.Kind != schema.Value && e.Kind != schema.Unresolved && e.Kind != schema.Invalid {
				continue
			}
			name := v.Values.Path(i)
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
	add(shown, shownAt, func(line *ComparedLine, i int) { line.Shown, line.Entry = describe.Value(&shown.Values, i), i })
	add(marked, markedAt, func(line *ComparedLine, i int) { line.Marked = describe.Value(&marked.Values, i) })
	for _, line := range c.Lines {
		if line.Marked != line.Shown {
			c.Fields++
		}
	}
}
