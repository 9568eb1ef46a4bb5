package infer

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"bitlens/inspector/internal/english"
)

// maxExplainedTypes is how many types of message get fields. Rarer ones stay bytes.
const maxExplainedTypes = 8

// A plan explains all the messages: as one type, or as several behind a tag.
type plan struct {
	tag    tag
	prefix *layout // the bytes before the tag, if there is one
	// classes has the one that carries the motion first.
	classes []*class
	cost    float64
}

// main is the layout of the type that matters most, or nil.
func (p *plan) main() *layout { return p.classes[0].layout }

// bestPlan tries fixed widths with and without a tag, and masks if neither finds motion.
func bestPlan(ctx context.Context, orders [][]message) *plan {
	tags := []tag{{}}
	if t := findTag(orders[0]); t.bits > 0 {
		tags = append(tags, t)
	}
	var best *plan
	for round, explain := range []func(context.Context, [][]message) *layout{bestLayout, maskedLayout} {
		for _, t := range tags {
			if best != nil && best.sound(rawBits(orders[0])) && (round > 0 || best.main().fitting == len(orders[0])) {
				break
			}
			if p := newPlan(ctx, orders, t, explain); best == nil || p.cost < best.cost {
				best = p
			}
		}
	}
	return best
}

// sound tells a plan that has found entities in most of the bits, or has no room for any.
func (p *plan) sound(raw float64) bool {
	l := p.main()
	return l != nil && 50*l.fitting >= 49*l.messages && l.raw >= 0.6*raw && (l.positions != nil && (l.id != nil || l.cost < l.raw/2) || l.record == nil)
}

// worthwhile tells whether a layout shows structure that chance would not. Narrow records divide any length.
func (l *layout) worthwhile() bool {
	return l != nil && l.cost < 0.9*l.raw && (l.record == nil || l.positions != nil || l.id != nil && l.cost < 0.6*l.raw || l.count.bits > 0)
}

// newPlan explains the largest class in a given way, and the others by fixed widths.
func newPlan(ctx context.Context, orders [][]message, t tag, explain func(context.Context, [][]message) *layout) *plan {
	if t.bits > 0 && t.bits < 8 {
		orders = [][]message{inOrder(orders, t.msb)}
	}
	p := &plan{tag: t, classes: []*class{{orders: orders}}}
	if t.bits > 0 {
		p.classes = t.split(orders)
	}
	var msb *bool // once a class has settled it
	for i, c := range p.classes {
		if msb != nil {
			c.orders = [][]message{inOrder(c.orders, *msb)}
		}
		if i < maxExplainedTypes && len(c.orders[0]) >= MinPackets {
			if l := explain(ctx, c.orders); l.worthwhile() && (i == 0 || l.padTo == 8 && l.mask == nil) {
				c.layout, msb = l, &l.msb
			}
		}
		if explain = bestLayout; c.layout != nil {
			p.cost += c.layout.cost
		} else {
			p.cost += rawBits(c.orders[0])
		}
	}
	slices.SortStableFunc(p.classes, func(a, b *class) int { return a.rank() - b.rank() })
	if t.bits > 0 && msb != nil {
		var starts []message
		for _, m := range inOrder(orders, *msb) {
			m.size = t.low
			starts = append(starts, m)
		}
		p.prefix = framing{msb: *msb, header: t.low}.explainHeader(starts)
		p.cost += p.prefix.cost + 4*fieldCost
		for _, c := range p.classes {
			p.cost += entropy(len(c.orders[0]), len(starts)) / 2
		}
	}
	return p
}

func (c *class) rank() int {
	switch {
	case c.layout == nil:
		return 3
	case c.layout.positions == nil:
		return 2
	case c.layout.id == nil:
		return 1
	}
	return 0
}

// explainHeader cuts the start of each message, which is about no entity.
func (f framing) explainHeader(messages []message) *layout {
	l := &layout{framing: f, header: newPart(f.header, f.msb), record: []*part{}}
	for i := range messages {
		l.header.add(&messages[i], 0, row{message: i, record: i})
	}
	l.cutAll()
	return l
}

func (p *plan) nodes() []node {
	if p.tag.bits == 0 {
		return p.main().nodes()
	}
	message := node{name: "message", keys: "switch: kind"}
	others := 0
	for i, c := range p.classes {
		if c.layout == nil {
			others += len(c.orders[0])
			continue
		}
		members := c.layout.nodes()
		if i > 0 {
			withoutRoles(members)
		}
		message.cases = append(message.cases, node{name: strconv.Itoa(c.value), members: members})
	}
	unexplained := "a type that this capture does not have"
	if others > 0 {
		unexplained = english.Count(others, "packet") + " of types that are too rare or too irregular to explain"
	}
	message.cases = append(message.cases, node{members: []node{rest(unexplained)}})
	kind := node{name: "kind", keys: fmt.Sprintf("type: uint, bits: %d", p.tag.bits), bits: p.tag.bits}
	kind.evidence = fmt.Sprintf("%d values, each with packets that are alike", len(p.classes))
	return append(p.prefix.header.nodes(), kind, message)
}

// withoutRoles keeps a lesser type of message out of the world view.
func withoutRoles(nodes []node) {
	for i := range nodes {
		n := &nodes[i]
		if withoutRoles(n.members); slices.Contains([]string{"seq", "id", "x", "y", "z"}, n.name) {
			n.name = "other_" + n.name
		}
	}
}
