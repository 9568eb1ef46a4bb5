package breakdown

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/flow"
)

// findKinds gives each entry its type of message, and counts the messages. A
// message is a case of the outermost switch: the whole packet, or each record
// of a list that holds the switch. It returns the type for bits in no entry.
func (t *Tally) findKinds(m *flow.Message) (rest *account) {
	entries := m.Values.Entries
	listed := false
	if layers := m.Layers(); layers != nil && layers.Values.Context.Within() != nil {
		rest = cmp.Or(t.pool(keyOf(layers.Parent)).kind, t.messages.account(header))
	} else if at := findSwitch(entries, 0, len(entries)); at >= 0 || !hasListedSwitch(entries) {
		rest = t.kind(m, 0, len(entries), at)
	} else {
		rest, listed = t.messages.account(header), true
	}
	t.kinds = slices.Grow(t.kinds[:0], len(entries))[:len(entries)]
	fill(t.kinds, rest)
	for i := 0; listed && i < len(entries); i++ {
		if e := &entries[i]; e.Kind == schema.Record && e.Index >= 0 && holdsSwitch(e.Field) {
			at := findSwitch(entries, i, e.End)
			if at < 0 && hasListedSwitch(entries[i+1:e.End]) {
				continue
			}
			fill(t.kinds[i:e.End], t.kind(m, i, e.End, at))
			i = e.End - 1
		}
	}
	return rest
}

func fill(kinds []*account, kind *account) {
	for i := range kinds {
		kinds[i] = kind
	}
}

// findSwitch returns the first switch among some entries that is in no list, or -1.
func findSwitch(entries []schema.Entry, from, to int) int {
	for i := from; i < to; i++ {
		if e := &entries[i]; e.Kind == schema.List {
			i = e.End - 1
		} else if e.Kind == schema.Record && e.Field.Switch != nil {
			return i
		}
	}
	return -1
}

func hasListedSwitch(entries []schema.Entry) bool {
	for i := range entries {
		if e := &entries[i]; e.Kind == schema.List && e.End > i+1 && holdsSwitch(e.Field) {
			return true
		}
	}
	return false
}

func holdsSwitch(f *schema.Field) bool {
	return f.Switch != nil || !f.Opened() && slices.ContainsFunc(f.Fields, holdsSwitch)
}

// kind counts the message that some entries are, given their switch or -1.
func (t *Tally) kind(m *flow.Message, from, to, choice int) *account {
	var name string
	var tag int
	group := -1
	if choice >= 0 {
		name, tag = caseOf(&m.Values, choice)
	} else if name, tag = tagOf(&m.Values, from, to); name == "" {
		name, group = nameOf(m, from, to)
	}
	a := t.messages.account(name)
	if a.count++; a.count == 1 && tag >= 0 {
		a.Filter = equals(m, tag)
	} else if a.count == 1 && group >= 0 {
		members := m.Values.Entries[group:m.Values.Entries[group].End]
		if i := slices.IndexFunc(members, func(e schema.Entry) bool { return e.Kind == schema.Value && !e.Field.Gated() && e.Field.If == nil }); i >= 0 {
			a.Filter = presence(m.Schema, members[i].Field)
		}
	}
	return a
}

// caseOf names the case that a switch took, and returns the entry that chose it, or -1.
func caseOf(p *schema.Packet, choice int) (name string, tag int) {
	group := p.Entries[choice].Field
	for tag = choice - 1; tag >= 0 && group.Switch.Op == "field"; tag-- {
		e := &p.Entries[tag]
		if e.Field != group.Switch.Field || e.Kind != schema.Value {
			continue
		}
		if label := e.Field.Label(e.Code); label != "" {
			return label, tag
		}
		if n, isInteger := e.Field.Coding.(schema.Integer); isInteger {
			if c := group.CaseOf(n.Int(e.Code)); c != nil && len(c.Values) == 0 {
				return "default", -1
			}
		}
		return spell(p, e), tag
	}
	for i := choice + 1; i < p.Entries[choice].End; i++ {
		if f := p.Entries[i].Field; f != nil && f.Case != nil && len(f.Case.Values) > 0 {
			return strconv.FormatInt(f.Case.Values[0], 10), -1
		}
	}
	return "default", -1
}

// tagKeys are what games call the type of a message that describes itself.
var tagKeys = []string{"type", "event", "op", "cmd", "kind", "action", "t"}

// tagOf finds a message's type where there is no switch: a text that opens its
// array or has a likely key, or else its last label outside any list.
func tagOf(p *schema.Packet, from, to int) (name string, tag int) {
	const depth, longest = 2, 40
	tag = -1
	for i := from; i < to; i++ {
		e := &p.Entries[i]
		if e.Kind == schema.List && e.Field.Node == nil || e.Field != nil && treeDepth(p, i) > depth {
			i = e.End - 1
		}
		switch {
		case e.Kind != schema.Value || treeDepth(p, i) > depth:
		case e.Field.Node == nil:
			if label := e.Field.Label(e.Code); label != "" {
				name, tag = label, i
			}
		case e.Field.Holds == schema.Text && e.Number > 0 && e.Number <= longest && isTag(e, treeDepth(p, i)):
			return spell(p, e), i
		}
	}
	return name, tag
}

// isTag knows ["state", ...], {"type": "state"}, and {"data": ["state", ...]} as Socket.IO packs it.
func isTag(e *schema.Entry, depth int) bool {
	if e.Index >= 0 {
		return e.Index == 0 && (depth == 1 || e.Field.Name == "data")
	}
	return depth == 1 && slices.Contains(tagKeys, strings.ToLower(e.Field.Name))
}

// treeDepth counts the containers round an entry that the data made.
func treeDepth(p *schema.Packet, i int) (depth int) {
	for i = p.Entries[i].Parent; i >= 0 && p.Entries[i].Field.Node != nil; i = p.Entries[i].Parent {
		depth++
	}
	return depth
}

// nameOf names a message with no tag: a record or a tree by the group in it, and a packet by its schema.
func nameOf(m *flow.Message, from, to int) (name string, group int) {
	entries := m.Values.Entries
	for i := from + 1; i < to; i++ {
		e := &entries[i]
		if (e.Kind == schema.Record || e.Kind == schema.List) && e.Parent == from && (entries[from].Index >= 0 || e.Field.Node != nil) {
			return e.Field.Name, i
		}
	}
	switch {
	case m.Schema == nil:
		return "bytes", -1
	case m.Fault != nil:
		return misfit, -1
	case len(entries) == 1 && entries[0].Kind == schema.Value:
		return entries[0].Field.Name, -1
	}
	return cmp.Or(m.Schema.Name, "message"), -1
}

func spell(p *schema.Packet, e *schema.Entry) string {
	if e.Field.Holds == schema.Text {
		return string(p.Bytes(e))
	}
	return strings.Trim(string(p.AppendValue(nil, e)), `"`)
}
