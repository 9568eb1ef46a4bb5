package infer

import (
	"cmp"
	"maps"
	"slices"
)

const (
	maxTagOffset = 16 // bytes
	maxTypes     = 32
)

// A tag is the bits near the start of a message that give its type.
type tag struct {
	span // on the wire
	msb  bool
}

// value is -1 for a message that is too short.
func (t tag) value(raw []byte) int {
	at := t.low / 8
	switch {
	case at >= len(raw):
		return -1
	case t.msb:
		return int(raw[at]) >> (8 - t.bits)
	}
	return int(raw[at]) & (1<<t.bits - 1)
}

// findTag returns the byte, or the first bits of one, under which each message
// is most like the last of its type. The tag has no bits if none helps.
func findTag(messages []message) (best tag) {
	least, same := tagCost(messages, tag{}), -1
	least -= least / 200
	for at := range maxTagOffset + 1 {
		for _, n := range []int{1, 2, 3, 4, 5, 6, 8} {
			for _, msb := range []bool{false, true} {
				if t := (tag{span{8 * at, n}, msb}); n == 8 && !msb || n < 8 && at == 0 {
					// A whole byte is likelier than a part of it that does just as well.
					if cost := tagCost(messages, t); (cost < least || cost == same && n == 8 && at == 0) && tellsLengths(messages, t) {
						best, least, same = t, cost-cost/64, cost
					}
				}
			}
		}
	}
	return best
}

func tagCost(messages []message, t tag) (cost int) {
	const mostBytes = 96
	last := map[int][]byte{}
	for _, m := range messages {
		value := t.value(m.raw)
		before := last[value]
		cost += byteDistance(m.raw[:min(len(m.raw), len(before), mostBytes)], before[:min(len(m.raw), len(before), mostBytes)])
		cost += 4 * max(len(m.raw)-len(before), len(before)-len(m.raw))
		if last[value] = m.raw; len(last) > maxTypes || value < 0 {
			return 1 << 62
		}
	}
	return cost
}

// tellsLengths tells a tag from an id, whose messages would all be equally long,
// and from a count, whose value would give a length that rises with it.
func tellsLengths(messages []message, t tag) bool {
	var line regression
	values := map[int]bool{}
	for _, m := range messages {
		line.add(float64(t.value(m.raw)), float64(len(m.raw)))
		values[t.value(m.raw)] = true
	}
	return line.yy > 0 && (len(values) < 3 || line.correlation() < 0.995)
}

// A class is the messages of one type, from after their tag.
type class struct {
	value  int
	orders [][]message
	layout *layout // nil if they stay bytes
}

// split returns the classes, the one with the most bits first.
func (t tag) split(orders [][]message) []*class {
	classes := map[int]*class{}
	for order, messages := range orders {
		for _, m := range messages {
			value := t.value(m.raw)
			if classes[value] == nil {
				classes[value] = &class{value: value, orders: make([][]message, len(orders))}
			}
			m.start, m.size = t.end(), m.size-t.end()
			classes[value].orders[order] = append(classes[value].orders[order], m)
		}
	}
	return slices.SortedFunc(maps.Values(classes), func(a, b *class) int {
		return cmp.Or(cmp.Compare(rawBits(b.orders[0]), rawBits(a.orders[0])), cmp.Compare(a.value, b.value))
	})
}
